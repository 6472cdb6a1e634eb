//! A thread's source rows, which may reach past the last one.

use zipwise_core::ir::Layout;

use super::nodes::Variables;
use super::words::{pack, unpack};
use crate::launch::{Tile, View};
use crate::spirv::Val;
use crate::tuning::Tiling;

/// The result of the row function.
pub(crate) struct Row<'s> {
    /// Garbage unless `kept`.
    pub(crate) leaves: Vec<Val<'s>>,
    /// Whether the row exists, and passed its filters.
    pub(crate) kept: Val<'s>,
}

/// Up to 32 rows of a thread.
pub(crate) struct Loaded<'s> {
    pub(crate) leaves: Vec<Vec<Val<'s>>>,
    /// A bit for each, as [`Row::kept`].
    pub(crate) kept: Val<'s>,
}

impl<'s> Loaded<'s> {
    pub(crate) fn row(&self, at: u32) -> Row<'s> {
        Row { leaves: self.leaves[at as usize].clone(), kept: (self.kept & (1 << at)).ne(0) }
    }
}

/// Computes the rows of [`Tile::items`]. They update no column.
pub(crate) fn rows<'s>(tile: &Tile<'s, '_>) -> Vec<Row<'s>> {
    let (start, Tiling { threads, run, runs }) = (tile.start, tile.tiling);
    let loaded = spaced_rows(tile, start + tile.s.thread() * run, threads * run);
    (0..run * runs).map(|at| loaded.row(at)).collect()
}

/// [`rows`], where this thread's runs lie `step` items apart from `first` on.
pub(crate) fn spaced_rows<'s>(tile: &Tile<'s, '_>, first: Val<'s>, step: u32) -> Loaded<'s> {
    let Tile { s, context, start, tiling: Tiling { threads, run, runs }, .. } = *tile;
    let (function, len) = (&context.program().row, run * runs);
    assert!(len <= u32::BITS, "a word has a bit for each row");
    let zeros = || function.results.iter().map(|&value| s.constant(function.ty(value), 0));
    let rows: Vec<_> = (0..len).map(|_| Variables::new(zeros())).collect();
    let kept = s.var(s.u32(0));
    let set = |at: u32, (leaves, passed): (Vec<Val<'s>>, Val<'s>)| {
        rows[at as usize].set(leaves);
        kept.set(kept.get() | passed.select(s.u32(1 << at), 0));
    };
    let whole = || {
        let sources: Vec<_> = (0..runs).map(|at| context.source(first + at * step, run)).collect();
        for (turn, mut source) in (0..).zip(sources) {
            (0..run).for_each(|at| set(turn * run + at, source.next_row()));
        }
    };
    let alone = |item: Val<'s>| {
        s.when(item.lt(tile.end), || set(len - 1, context.source(item, 1).next_row()));
    };
    // Rows enter at the back and move forward, so the loop needs no indexed array.
    let one_by_one = || {
        s.for_each_rolled(len, |at| {
            rows.array_windows().for_each(|[to, from]| to.set(from.get()));
            kept.set(kept.get() >> 1);
            alone(first + at / run * step + (at & (run - 1)));
        });
    };
    match len {
        1 => alone(first),
        _ if context.traced.traits(true).cost.heavy => one_by_one(),
        _ => s.branch((start + threads * len).le(tile.end), whole, one_by_one),
    }
    Loaded { leaves: rows.iter().map(Variables::get).collect(), kept: kept.get() }
}

/// The leaves of the row at `index` of `columns`, which hold the outputs of the program.
pub(crate) fn stored<'s>(
    tile: &Tile<'s, '_>,
    columns: &[View<'s>],
    index: Val<'s>,
) -> Vec<Val<'s>> {
    let columns = tile.context.program().outputs.iter().zip(columns);
    columns.flat_map(|(layout, column)| unpack(layout, &column.load(index))).collect()
}

/// The words of each output column, for a row with these leaves.
pub(crate) fn columns<'s>(tile: &Tile<'s, '_>, mut leaves: &[Val<'s>]) -> Vec<Vec<Val<'s>>> {
    let column = |layout: &Layout| {
        let own =
            leaves.split_off(..layout.leaves.len()).expect("the row has each column's leaves");
        pack(tile.s, layout, own)
    };
    tile.context.program().outputs.iter().map(column).collect()
}
