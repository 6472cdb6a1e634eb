//! How a tile of a scan writes its outputs, which are the regions after the first.

use zipwise_core::ir::Ty;

use crate::algorithms::step::Tile;
use crate::algorithms::words::concatenate;
use crate::spirv::{Array, Val};
use crate::tiling::Tiling;

/// More shared memory than this for lining outputs up leaves too few workgroups running.
const STAGING_BYTES: u32 = 10 << 10;

/// What one item writes.
pub(super) struct Output<'s> {
    pub(super) columns: Vec<Vec<Val<'s>>>,
    /// Its position among the tile's outputs, if those are compacted.
    pub(super) rank: Val<'s>,
    pub(super) exists: Val<'s>,
}

/// Writes each output at the position of its item, unless the `U64` `len` is 0.
pub(super) fn in_place<'s>(tile: &Tile<'s, '_>, outputs: &[Output<'s>], len: Val<'s>) {
    let (s, run) = (tile.s, tile.tiling.run);
    let write = |whole: bool| {
        for (item, outputs) in tile.items().step_by(run as usize).zip(outputs.chunks(run as usize))
        {
            for (column, view) in tile.views[1..].iter().enumerate() {
                let view = view.skip(tile.position(item));
                let elements = outputs.iter().map(|output| &output.columns[column][..]);
                if whole {
                    view.in_runs_of(run).store(s.u32(0), &concatenate(view.size, elements));
                    continue;
                }
                for (at, words) in (0..).zip(elements) {
                    s.when((item + at).lt(tile.end), || view.store(s.u32(at), words));
                }
            }
        }
    };
    let whole = (tile.start + tile.tiling.tile() as u32).le(tile.end) & s.bool(run > 1);
    s.when(len.ne(0), || s.branch(whole, || write(true), || write(false)));
}

/// The words of shared memory in which [`Compacted::write`] lines outputs up, if it does.
pub(super) fn staging_words(tile: &Tile) -> Option<u32> {
    let Tiling { threads, run, .. } = tile.tiling;
    let row: u32 = tile.views[1..].iter().map(|view| view.size.div_ceil(4)).sum();
    let room = STAGING_BYTES.min(tile.s.target.limits.shared_bytes) / 4;
    Some(threads * run * row).filter(|&words| run > 1 && words <= room)
}

/// Where the outputs of a tile go: to `base` plus their ranks.
pub(super) struct Compacted<'s> {
    /// A `U64`, which may be -1.
    pub(super) base: Val<'s>,
    /// 1 if it is, and the first output is dropped. Else 0.
    pub(super) skipped: Val<'s>,
    /// The `U64` length of the regions. Outputs beyond it are dropped.
    pub(super) len: Val<'s>,
}

impl<'s> Compacted<'s> {
    /// Writes the outputs in *rounds* of one run for each thread. `bounds` has the first rank of each
    /// round, and the end of the last.
    ///
    /// A round goes through `shared`, so that neighbouring threads write neighbouring elements. On an
    /// H200 that took 0.54 ms for 2^28 `u32`s that were all kept, against 0.82 ms without.
    pub(super) fn write(
        &self,
        tile: &Tile<'s, '_>,
        outputs: &[Output<'s>],
        shared: Array<'s>,
        bounds: &[Val<'s>],
    ) {
        let (s, Tiling { threads, run, .. }) = (tile.s, tile.tiling);
        let room = self.len - (self.base + self.skipped.cast(Ty::U64)).min(self.len);
        let end = room.min(tile.tiling.tile() as u32).cast(Ty::U32) + self.skipped;
        let views: Vec<_> = tile.views[1..].iter().map(|view| view.skip(self.base)).collect();
        if staging_words(tile).is_none() {
            for Output { columns, rank, exists } in outputs {
                s.when(*exists & rank.ge(self.skipped) & rank.lt(end), || {
                    views.iter().zip(columns).for_each(|(view, words)| view.store(*rank, words));
                });
            }
            return;
        }

        let place = |slot: Val<'s>, word: u32| shared.at(slot + word * threads * run);
        for (outputs, &[first, next]) in outputs.chunks(run as usize).zip(bounds.array_windows()) {
            s.barrier();
            for Output { columns, rank, exists } in outputs {
                let words = (0..).zip(columns.iter().flatten());
                s.when(*exists, || {
                    words.for_each(|(at, &word)| place(*rank - first, at).set(word))
                });
            }
            s.barrier();
            let (own, count) = (first + s.thread(), next.min(end) - first.min(end));
            let views: Vec<_> = views.iter().map(|view| view.skip(own)).collect();
            let steps = (0..run).map(|at| at * threads);
            let load = |step: u32| {
                let words = (0..).zip(outputs[0].columns.iter().flatten());
                (step, words.map(|(at, _)| place(s.thread() + step, at).get()).collect::<Vec<_>>())
            };
            for (step, words) in steps.map(load).collect::<Vec<_>>() {
                let is_dropped = if step == 0 { own.lt(self.skipped) } else { s.bool(false) };
                s.when((s.thread() + step).lt(count) & !is_dropped, || {
                    let mut rest = &words[..];
                    for view in &views {
                        view.store(s.u32(step), rest);
                        rest = &rest[view.size.div_ceil(4) as usize..];
                    }
                });
            }
        }
    }
}
