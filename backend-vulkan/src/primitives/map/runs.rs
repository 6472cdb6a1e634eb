//! A map whose threads each take a run of consecutive rows.
//!
//! The rows before the first run, the *head*, and those after the last one get a thread each. The
//! head is chosen so that stores are aligned.

use zipwise_core::call::Memory;
use zipwise_core::error::Result;

use super::{Map, Shares, compute, edges, one_row};
use crate::launch::{Launcher, MAX_PIECE_ROWS, Tile, arguments};
use crate::runtime::{Access, Lane, Walk};
use crate::tuning::Tiling;

/// The size of a cache line, which a head aligns to. It also bounds the rows of a head.
const LINE: u32 = 128;

arguments! {
    pub(crate) struct Split => SplitVals {
        /// The rows of the head, and the threads that are set aside for those.
        head: u32,
        head_threads: u32,
        /// The threads that take a run.
        run_threads: u32,
    }
}

pub(super) fn launch(launcher: &Launcher<Map>, together: bool) -> Result<()> {
    let (call, Tiling { threads, run, .. }) = (launcher.call, launcher.pass.0.tiling);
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
        let runs = Some(Split { head, head_threads, run_threads });
        launcher.dispatch(piece, 0, groups, &Shares { runs, ..Shares::default() })
    })
}

/// The head that aligns the first lane that is written.
pub(super) fn head_of(lanes: &[Lane]) -> u32 {
    match lanes.iter().find(|lane| lane.access != Access::Read) {
        Some(&Lane { memory: Memory::Device(_, offset), stride, .. }) => head(offset, stride),
        _ => 0,
    }
}

/// The fewest elements to skip so that the next is as well aligned as any, up to a cache line.
fn head(offset: usize, stride: usize) -> u32 {
    let line = LINE as usize;
    let step = 1 << (stride | line).trailing_zeros();
    (0..LINE).find(|&rows| (offset + rows as usize * stride) % line < step).unwrap_or(0)
}

pub(super) fn write<'s>(tile: &Tile<'s, '_>, split: SplitVals<'s>, together: bool) {
    let Tile { s, context, end: rows, tiling: Tiling { run, .. }, .. } = *tile;
    let SplitVals { head, head_threads, run_threads } = split;
    let thread = s.global_thread();
    if run == 1 && !together {
        return s.when(thread.lt(rows), || match context.source(thread, 1).interior() {
            Some((inside, interior)) => s.branch(
                inside,
                || compute(context, vec![interior], false),
                || one_row(context, thread),
            ),
            None => one_row(context, thread),
        });
    }
    // This wraps for the threads of the head.
    let index = thread - head_threads;
    let edge = || {
        let in_head = thread.lt(head_threads);
        let item = in_head.select(thread, head + run_threads * (run - 1) + index);
        s.when(item.lt(in_head.select(head, rows)), || one_row(context, item));
    };
    let (item, is_left) = (head + index * run, s.var(s.bool(false)));
    let whole = || {
        let source = context.source(item, run);
        match source.interior() {
            Some((inside, interior)) => {
                s.when(inside, || compute(context, vec![interior], false));
                is_left.set(!inside);
            }
            None => compute(context, vec![source], together),
        }
    };
    s.branch(index.lt(run_threads), whole, edge);
    if context.traced.interior.is_some() {
        edges::finish(tile, is_left.get(), (item, run), |item, at| one_row(context, item + at));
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
