//! Writes the outputs of a tile's items: in place, or compacted.

use zipwise_core::ir::Ty;

use super::words::concatenate;
use crate::launch::{Tile, View};
use crate::spirv::{Array, Val};

/// What one item writes.
pub(crate) struct Output<'s> {
    pub(crate) columns: Vec<Vec<Val<'s>>>,
    /// Its position among the tile's outputs, if those are compacted.
    pub(crate) rank: Val<'s>,
    pub(crate) exists: Val<'s>,
}

/// Writes each output at the position of its item.
pub(crate) fn in_place<'s>(tile: &Tile<'s, '_>, views: &[View<'s>], outputs: &[Output<'s>]) {
    let (s, run) = (tile.s, tile.tiling.run);
    let write = |whole: bool| {
        for (item, outputs) in tile.items().step_by(run as usize).zip(outputs.chunks(run as usize))
        {
            for (column, view) in views.iter().enumerate() {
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
    s.branch(whole, || write(true), || write(false));
}

/// Where the outputs of a tile go: to `base` plus their ranks.
pub(crate) struct Compacted<'s> {
    /// A `U64`, which may be -1.
    pub(crate) base: Val<'s>,
    /// 1 if it is, and the first output is dropped. Else 0.
    pub(crate) skipped: Val<'s>,
    /// The `U64` length of the regions. Outputs beyond it are dropped.
    pub(crate) len: Val<'s>,
}

impl<'s> Compacted<'s> {
    /// Has each thread write its own outputs.
    pub(crate) fn write(
        &self,
        tile: &Tile<'s, '_>,
        views: &[View<'s>],
        outputs: impl IntoIterator<Item = Output<'s>>,
    ) {
        let (end, views) = (self.end(tile), self.start(views));
        for Output { columns, rank, exists } in outputs {
            tile.s.when(exists & rank.ge(self.skipped) & rank.lt(end), || {
                views.iter().zip(&columns).for_each(|(view, words)| view.store(rank, words));
            });
        }
    }

    /// Writes the outputs in *rounds* through `shared`, so that neighbouring threads write neighbouring
    /// elements. `bounds` has the first rank of each round, and the end of the last. Each thread moves up
    /// to `steps` outputs at a time, so a round with many may take several turns.
    ///
    /// On an H200 that took 0.54 ms for 2^28 `u32`s that were all kept, against 0.82 ms without.
    pub(crate) fn write_staged(
        &self,
        tile: &Tile<'s, '_>,
        views: &[View<'s>],
        outputs: &[Output<'s>],
        (shared, steps, bounds): (Array<'s>, u32, &[Val<'s>]),
    ) {
        let (s, threads, end, views) =
            (tile.s, tile.tiling.threads, self.end(tile), self.start(views));
        let (round, slots) = (outputs.len() / (bounds.len() - 1), threads * steps);
        let place = |slot: Val<'s>, word: u32| shared.at(slot + word * slots);
        let turn = |outputs: &[Output<'s>], first: Val<'s>, next: Val<'s>| {
            s.barrier();
            for Output { columns, rank, exists } in outputs {
                let (words, slot) = ((0..).zip(columns.iter().flatten()), *rank - first);
                let fits = if round as u32 > steps { slot.lt(slots) } else { s.bool(true) };
                s.when(*exists & fits, || words.for_each(|(at, &word)| place(slot, at).set(word)));
            }
            s.barrier();
            let (own, count) = (first + s.thread(), next.min(end) - first.min(end));
            let views: Vec<_> = views.iter().map(|view| view.skip(own)).collect();
            let load = |step: u32| {
                let words = (0..).zip(outputs[0].columns.iter().flatten());
                (step, words.map(|(at, _)| place(s.thread() + step, at).get()).collect::<Vec<_>>())
            };
            for (step, words) in Vec::from_iter((0..steps).map(|at| load(at * threads))) {
                let is_dropped = if step == 0 { own.lt(self.skipped) } else { s.bool(false) };
                s.when((s.thread() + step).lt(count) & !is_dropped, || {
                    let mut rest = &words[..];
                    for view in &views {
                        view.store(s.u32(step), rest);
                        rest = &rest[view.size.div_ceil(4) as usize..];
                    }
                });
            }
        };
        for (outputs, &[first, next]) in outputs.chunks(round).zip(bounds.array_windows()) {
            if round as u32 == steps {
                turn(outputs, first, next);
                continue;
            }
            let first = s.var(first);
            s.repeat_rolled(|| {
                turn(outputs, first.get(), next);
                first.set(first.get() + slots);
                s.break_if(first.get().ge(next));
            });
        }
    }

    /// The first rank that has no room.
    fn end(&self, tile: &Tile<'s, '_>) -> Val<'s> {
        let room = self.len - (self.base + self.skipped.cast(Ty::U64)).min(self.len);
        room.min(tile.tiling.tile() as u32).cast(Ty::U32) + self.skipped
    }

    fn start(&self, views: &[View<'s>]) -> Vec<View<'s>> {
        views.iter().map(|view| view.skip(self.base)).collect()
    }
}
