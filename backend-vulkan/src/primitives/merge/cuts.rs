//! Finds the rows of both runs that make each tile of a merge's outputs.

use zipwise_core::ir::{Role, Ty};
use zipwise_core::plan::comparing::TILE;

use super::{RunVals, Runs};
use crate::launch::{Pass, Tile, View};
use crate::spirv::{Opcode, Val};
use crate::tuning::Tiling;
use crate::workgroup::load;

/// A pass with a thread for each tile.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Cuts {
    /// Finds the splits.
    Find,
    /// Notes whether those of neighbouring tiles contradict each other.
    Check,
}

impl Pass for Cuts {
    const NAME: &'static str = "cut a merge";
    type Args<'a> = Runs<'a>;

    fn tiling(&self) -> Tiling {
        Tiling { threads: 64, run: 1, runs: 1 }
    }

    fn computes_rows(&self) -> bool {
        false
    }

    fn write<'s>(&self, tile: &Tile<'s, '_>, runs: RunVals<'s>) {
        let (s, item) = (tile.s, tile.start + tile.s.thread());
        s.when(item.lt(tile.end), || {
            let number = tile.position(item);
            let pair = Pair::of(tile, &runs, number);
            if *self == Cuts::Check {
                let [start, end] = pair.splits(&runs, number);
                let contradicts = end.lt(start) | (end - start).gt(pair.outputs);
                return s.when(contradicts, || {
                    _ = runs.flags.word(s.u32(0), 0).atomic(Opcode::AtomicOr, s.u32(1))
                });
            }
            s.when(number.eq(0), || runs.flags.store(s.u32(0), &[s.u32(0); 2]));
            let low = pair.before - pair.before.min(pair.lens[1]);
            let split = search([low, pair.before.min(pair.lens[0])], |at| {
                let rows = [(1, pair.before - 1 - at), (0, at)];
                let [b, a] = rows
                    .map(|(run, at)| load::stored(tile, runs.columns(run), pair.starts[run] + at));
                precedes(tile, [b, a], s.bool(true))
            });
            runs.splits.store(number, &split.cast(Ty::U64).halves());
        });
    }
}

impl<'s> RunVals<'s> {
    /// The columns that hold the first or the second runs.
    pub(super) fn columns(&self, run: usize) -> &[View<'s>] {
        self.second.as_ref().filter(|_| run == 1).unwrap_or(&self.first)
    }
}

/// The runs that a tile is merged from.
pub(super) struct Pair<'s> {
    /// Where each starts in its columns, and its rows.
    pub(super) starts: [Val<'s>; 2],
    pub(super) lens: [Val<'s>; 2],
    /// The pair's outputs before the tile, and in it.
    pub(super) before: Val<'s>,
    pub(super) outputs: Val<'s>,
}

impl<'s> Pair<'s> {
    pub(super) fn of(tile: &Tile<'s, '_>, runs: &RunVals<'s>, number: Val<'s>) -> Self {
        let first = number.cast(Ty::U64) * TILE as u32;
        let start = first & !(runs.pair - 1);
        let (left, len) = (runs.len - start, runs.width.min(runs.len - start));
        let second = if runs.second.is_some() { start } else { start + len };
        let narrow = |wide: Val<'s>| wide.cast(tile.index);
        Pair {
            starts: [start, second].map(narrow),
            lens: [len, left.min(runs.pair) - len].map(narrow),
            before: narrow(first - start),
            outputs: narrow((runs.len - first).min(TILE as u32)),
        }
    }

    /// How many rows of the first run come before the tile, and before the next.
    pub(super) fn splits(&self, runs: &RunVals<'s>, number: Val<'s>) -> [Val<'s>; 2] {
        let is_last = (self.before + self.outputs).eq(self.lens[0] + self.lens[1]);
        let [own, next] = [number, is_last.select(number, number + 1)].map(|at| {
            let words = runs.splits.load(at);
            Val::join(words[0], words[1]).cast(number.ty)
        });
        [own, is_last.select(self.lens[0], next)]
    }
}

/// Whether the first row belongs before the second. It is garbage unless `active`.
pub(super) fn precedes<'s>(
    tile: &Tile<'s, '_>,
    rows: [Vec<Val<'s>>; 2],
    active: Val<'s>,
) -> Val<'s> {
    tile.context.call(Role::Compare, &rows.concat(), active, tile.s.u32(0))[0]
}

/// The first position from `low` on whose row of the first run is `passed` by the second run, or `high`.
pub(super) fn search<'s>(bounds: [Val<'s>; 2], passed: impl FnOnce(Val<'s>) -> Val<'s>) -> Val<'s> {
    let s = bounds[0].shader;
    let [low, high] = bounds.map(|bound| s.var(bound));
    s.repeat(|| {
        s.break_if(low.get().ge(high.get()));
        let at = low.get() + ((high.get() - low.get()) >> 1);
        let is_passed = passed(at);
        low.set(is_passed.select(low.get(), at + 1));
        high.set(is_passed.select(at, high.get()));
    });
    low.get()
}
