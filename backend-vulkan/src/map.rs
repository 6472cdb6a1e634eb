//! The map: one output element for each source row, and updates in place.
//!
//! Most threads take a run of rows. The rows before the first run, the *head*, and those after the
//! last one get a thread each. The head is chosen so that stores are aligned.

use smallvec::SmallVec;
use zipwise_core::error::Result;
use zipwise_core::job::{Job, Memory, Operand};

use crate::kernel::{Call, Context, Launch, MAX_PIECE_ROWS, Pass, Stage};
use crate::runtime::{Access, Gpu, Lane, Walk};
use crate::spirv::Val;
use crate::tiling::Tiling;

/// The size of a cache line, which a head aligns to. It also bounds the rows of a head.
const LINE: u32 = 128;

impl Gpu {
    /// Computes every row of `job` into `outputs`, one for each of the program's.
    pub fn map(&self, job: &Job, outputs: &[Operand]) -> Result<()> {
        let call = Call::new(self, job)?;
        if job.args.rows == 0 {
            return Ok(());
        }
        let mut lanes = call.columns();
        for (operand, layout) in outputs.iter().zip(&call.traced.program.outputs) {
            lanes.push(Lane::new(operand, layout.size as usize, Access::Write));
        }
        let pass = pass(&call, &lanes);
        let Tiling { threads, run, .. } = pass.tiling;
        let kernel = call.kernel(&pass, |context| shader(context, run))?;

        // Leave threads for the head and the tail.
        let runs = (call.max_groups(&pass) * threads - 2 * LINE) as usize;
        let max_rows = (runs * run as usize).min(MAX_PIECE_ROWS);
        let walk = Walk {
            rows: job.args.rows,
            lanes: &lanes,
            granule: 1,
            max_rows,
            progress: job.progress,
        };
        self.walk(&walk, &mut |piece| {
            let rows = piece.rows as u32;
            let head = pass.head.min(rows);
            let (runs, tail) = ((rows - head) / run, (rows - head) % run);
            let head_threads = head.next_multiple_of(LINE);
            let groups = (head_threads + runs + tail).div_ceil(threads);
            let words = &[head, head_threads, runs, rows];
            let launch = Launch {
                piece,
                buffers: &[],
                words,
                groups,
                stage: Stage::default(),
                awaited: false,
            };
            call.launch(&pass, &kernel, &launch)
        })?;
        call.check()
    }
}

/// The pass for these lanes: the columns, then the outputs.
pub(crate) fn pass<'a>(call: &Call, lanes: &'a [Lane<'a>]) -> Pass<'a> {
    let strides: SmallVec<[u32; 20]> = lanes.iter().map(|lane| lane.stride as u32).collect();
    let tiling = Tiling::map(&strides, call.traced.traits(true).cost, call.gpu.limits());
    let head = match lanes.iter().find(|lane| lane.access != Access::Read) {
        Some(&Lane { memory: Memory::Device(_, offset), stride, .. }) if tiling.run > 1 => {
            head(offset, stride)
        }
        _ => 0,
    };
    Pass { name: "map", tiling, source: true, lanes, head, buffers: &[], words: 4 }
}

/// The fewest elements to skip so that the next is as well aligned as any, up to a cache line.
fn head(offset: usize, stride: usize) -> u32 {
    let line = LINE as usize;
    let step = 1 << (stride | line).trailing_zeros();
    (0..LINE).find(|&rows| (offset + rows as usize * stride) % line < step).unwrap_or(0)
}

fn shader<'s>(context: &Context<'s>, run: u32) {
    let s = context.shader;
    let [head, head_threads, runs, rows] = [0, 1, 2, 3].map(|at| s.word(at));
    let thread = s.global_thread();
    if run == 1 {
        return s.when(thread.lt(rows), || compute(context, thread, 1));
    }
    // This wraps for the threads of the head.
    let index = thread - head_threads;
    let edge = || {
        let in_head = thread.lt(head_threads);
        let item = in_head.select(thread, head + runs * (run - 1) + index);
        s.when(item.lt(in_head.select(head, rows)), || compute(context, item, 1));
    };
    s.branch(index.lt(runs), || compute(context, head + index * run, run), edge);
}

/// Computes `count` rows from `item` on, with all loads of columns before any store.
fn compute<'s>(context: &Context<'s>, item: Val<'s>, count: u32) {
    let program = context.program();
    let mut source = context.source(item, count);
    let rows: Vec<_> = (0..count).map(|_| source.next_row().0).collect();
    source.store_updates();
    let mut leaves = 0..0;
    for (lane, layout) in (program.columns.len()..).zip(&program.outputs) {
        leaves = leaves.end..leaves.end + layout.leaves.len();
        context.lane(lane, layout, item, count).store(rows.iter().map(|row| &row[leaves.clone()]));
    }
}

#[cfg(test)]
mod tests {
    use super::head;

    #[test]
    fn a_head_ends_at_the_best_aligned_element() {
        assert_eq!(head(0, 4), 0);
        assert_eq!(head(4, 4), 31);
        assert_eq!(head(257, 1), 127);
        assert_eq!(head(12, 12), 31);
        assert_eq!(head(256, 256), 0);
        assert_eq!(head(6, 4), 31);
    }
}
