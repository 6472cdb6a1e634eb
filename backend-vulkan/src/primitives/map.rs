//! The map: one output element for each source row, and updates in place.
//!
//! Most threads take a run of rows. The rows before the first run, the *head*, and those after the
//! last one get a thread each. The head is chosen so that stores are aligned.

use smallvec::SmallVec;
use zipwise_core::call::{Job, Memory, Operand};
use zipwise_core::error::Result;
use zipwise_core::ir::Layout;

use crate::launch::{Call, Context, Launcher, MAX_PIECE_ROWS, Pass, Run, Tile, arguments};
use crate::runtime::{Access, Gpu, Lane, Walk};
use crate::spirv::{Rows, Val};
use crate::tuning::map::{self as tuning, Stride};
use crate::tuning::{Cost, Tiling};

/// The size of a cache line, which a head aligns to. It also bounds the rows of a head.
const LINE: u32 = 128;

impl Gpu {
    /// Computes every row of `job` into `outputs`, one for each of the program's.
    pub fn map(&self, job: &Job, outputs: &[Operand]) -> Result<()> {
        let call = Call::new(self, job)?;
        let outputs = outputs.iter().zip(&call.program().outputs);
        let lane = |(operand, layout): (_, &Layout)| {
            Lane::new(operand, layout.size as usize, Access::Write)
        };
        map(&call, outputs.map(lane))
    }
}

/// Computes every row of `call` into `outputs`.
pub(super) fn map<'a>(call: &'a Call<'a>, outputs: impl Iterator<Item = Lane<'a>>) -> Result<()> {
    if call.rows == 0 {
        return Ok(());
    }
    let lanes: SmallVec<[_; 8]> = call.columns.iter().copied().chain(outputs).collect();
    let launcher = launcher(call, &lanes);
    let Map { tiling: Tiling { threads, run, .. }, together, .. } = launcher.pass;
    // Threads that store together have to be whole workgroups.
    let bundle = if together { threads } else { 1 };

    // Leave threads for the head and the tail.
    let spare = LINE.max(bundle) + LINE.max(bundle * run);
    let run_threads = (launcher.max_groups() * threads - spare) as usize;
    let max_rows = (run_threads * run as usize).min(MAX_PIECE_ROWS);
    let faulted = || call.check();
    let walk = Walk { granule: 1, max_rows, ..launcher.tiles(call.rows, &faulted) };
    call.gpu.walk_in_runs(&walk, (launcher.head == 0).then_some(run as usize), &mut |piece| {
        let rows = piece.rows as u32;
        let head = launcher.head.min(rows);
        let run_threads = (rows - head) / run / bundle * bundle;
        let tail = rows - head - run_threads * run;
        let head_threads = head.next_multiple_of(LINE.max(bundle));
        let groups = (head_threads + run_threads + tail).div_ceil(threads);
        launcher.dispatch(piece, 0, groups, &Split { head, head_threads, run_threads })
    })?;
    call.check()
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Map {
    pub(crate) tiling: Tiling,
    /// Whether a workgroup passes its results through shared memory.
    together: bool,
}

arguments! {
    /// How the rows of a piece are shared among the threads.
    #[derive(Default)]
    pub(crate) struct Split => SplitVals {
        /// The rows of the head, and the threads that are set aside for those.
        head: u32,
        head_threads: u32,
        /// The threads that take a run.
        run_threads: u32,
    }
}

/// What launches a map of these lanes: the columns, then the outputs.
pub(crate) fn launcher<'a>(call: &'a Call<'a>, lanes: &'a [Lane<'a>]) -> Launcher<'a, Map> {
    let (strides, cost, limits) = (strides(lanes), cost(call), call.gpu.limits());
    let tiling = tuning::tiling(&strides, cost, limits);
    let together =
        tuning::stores_together(tiling, &strides, cost, limits) && call.traced.interior.is_none();
    let head = match lanes.iter().find(|lane| lane.access != Access::Read) {
        Some(&Lane { memory: Memory::Device(_, offset), stride, .. }) if tiling.run > 1 => {
            head(offset, stride)
        }
        _ => 0,
    };
    Launcher { lanes, head, ..call.launcher(Map { tiling, together }) }
}

fn strides(lanes: &[Lane]) -> SmallVec<[Stride; 20]> {
    let stride =
        |lane: &Lane| Stride { bytes: lane.stride as u32, written: lane.access != Access::Read };
    lanes.iter().map(stride).collect()
}

/// The cost of most rows.
fn cost(call: &Call) -> Cost {
    call.traced.interior.as_ref().map_or(call.traced.traits(true).cost, |interior| interior.cost)
}

/// The fewest elements to skip so that the next is as well aligned as any, up to a cache line.
fn head(offset: usize, stride: usize) -> u32 {
    let line = LINE as usize;
    let step = 1 << (stride | line).trailing_zeros();
    (0..LINE).find(|&rows| (offset + rows as usize * stride) % line < step).unwrap_or(0)
}

impl Pass for Map {
    const NAME: &'static str = "map";
    type Args<'a> = Split;

    fn tiling(&self) -> Tiling {
        self.tiling
    }

    fn write<'s>(&self, tile: &Tile<'s, '_>, split: SplitVals<'s>) {
        shader(tile, split, self.together);
    }
}

fn shader<'s>(tile: &Tile<'s, '_>, split: SplitVals<'s>, together: bool) {
    let Tile { s, context, end: rows, tiling: Tiling { run, .. }, .. } = *tile;
    let SplitVals { head, head_threads, run_threads } = split;
    let thread = s.global_thread();
    if run == 1 && !together {
        return s.when(thread.lt(rows), || one_row(context, thread));
    }
    // This wraps for the threads of the head.
    let index = thread - head_threads;
    let edge = || {
        let in_head = thread.lt(head_threads);
        let item = in_head.select(thread, head + run_threads * (run - 1) + index);
        s.when(item.lt(in_head.select(head, rows)), || one_row(context, item));
    };
    let whole = || {
        let item = head + index * run;
        let source = context.source(item, run);
        match source.interior() {
            Some((inside, interior)) => s.branch(
                inside,
                || compute(context, interior, false),
                || s.for_each(s.u32(run), |at| one_row(context, item + at)),
            ),
            None => compute(context, source, together),
        }
    };
    s.branch(index.lt(run_threads), whole, edge);
}

fn one_row<'s>(context: &Context<'s>, item: Val<'s>) {
    let source = context.source(item, 1);
    match source.interior() {
        Some((inside, interior)) => context.shader.branch(
            inside,
            || compute(context, interior, false),
            || compute(context, source, false),
        ),
        None => compute(context, source, false),
    }
}

/// Computes and stores the rows of `source`. `together` says that the whole workgroup does.
fn compute<'s>(context: &Context<'s>, mut source: Run<'s, '_>, together: bool) {
    let (program, item, count) = (context.program(), source.item(), source.count());
    let rows: Vec<_> = (0..count).map(|_| source.next_row().0).collect();
    let store = |place: Rows<'s, '_>, elements: &[&[Val<'s>]]| {
        if together { place.store_together(elements) } else { place.store(elements) }
    };
    source.store_updates_with(store);
    let mut leaves = 0..0;
    for (lane, layout) in (program.columns.len()..).zip(&program.outputs) {
        leaves = leaves.end..leaves.end + layout.leaves.len();
        let elements: Vec<_> = rows.iter().map(|row| &row[leaves.clone()]).collect();
        store(context.lane(lane, layout, item, count), &elements);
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
