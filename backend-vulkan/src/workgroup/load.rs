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

/// [`rows`], where this thread's runs lie `step` items apart from `first` on. That is a power of two.
///
/// The last tile takes the same code as the others, since a second path would cost them registers. Its
/// rows past the end are made of garbage, or else repeat the last one.
pub(crate) fn spaced_rows<'s>(tile: &Tile<'s, '_>, first: Val<'s>, step: u32) -> Loaded<'s> {
    let Tile { s, context, end, tiling: Tiling { run, runs, .. }, .. } = *tile;
    assert!(run * runs <= u32::BITS, "a word has a bit for each row");
    if context.traced.traits(true).cost.heavy {
        return one_by_one(tile, first, step);
    }
    let items = (0..run * runs).map(|at| first + (at / run * step + at % run));
    let sources: Vec<_> = match context.traced.takes_garbage() {
        true => items
            .clone()
            .step_by(run as usize)
            .map(|item| context.source_or_garbage(item, run))
            .collect(),
        false => items.clone().map(|item| context.source(item.min(end - 1), 1)).collect(),
    };
    let rows = sources
        .into_iter()
        .flat_map(|mut source| (0..source.count()).map(move |_| source.next_row()));
    let (leaves, passed): (Vec<_>, Vec<_>) = rows.unzip();
    let mask = |flags: Vec<Val<'s>>| {
        let constant = flags.iter().all(|flag| flag.known == Some(1));
        let bits = (0..).zip(flags).map(|(at, flag)| flag.select(s.u32(1 << at), 0));
        if constant { s.u32(u32::MAX) } else { bits.fold(s.u32(0), |mask, bit| mask | bit) }
    };
    let exist = if run == 1 {
        let count = ((end - first.min(end) + (step - 1)) / step).min(runs);
        count.ne(0).select(s.u32(u32::MAX) >> (s.u32(u32::BITS) - count), 0)
    } else {
        mask(items.map(|item| item.lt(end)).collect())
    };
    Loaded { leaves, kept: exist & mask(passed) }
}

/// [`spaced_rows`] with one copy of a row's code. Rows enter at the back and move forward, so the loop
/// needs no indexed array.
fn one_by_one<'s>(tile: &Tile<'s, '_>, first: Val<'s>, step: u32) -> Loaded<'s> {
    let Tile { s, context, end, tiling: Tiling { run, runs, .. }, .. } = *tile;
    let (function, last) = (&context.program().row, run * runs - 1);
    let zeros = || function.results.iter().map(|&value| s.constant(function.ty(value), 0));
    let (rows, kept) =
        (Vec::from_iter((0..=last).map(|_| Variables::new(zeros()))), s.var(s.u32(0)));
    s.for_each_rolled(last + 1, |at| {
        rows.array_windows().for_each(|[to, from]| to.set(from.get()));
        kept.set(kept.get() >> 1);
        let item = first + at / run * step + (at & (run - 1));
        s.when(item.lt(end), || {
            let (leaves, passed) = context.source(item, 1).next_row();
            rows[last as usize].set(leaves);
            kept.set(kept.get() | passed.select(s.u32(1 << last), 0));
        });
    });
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
