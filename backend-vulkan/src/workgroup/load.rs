//! A thread's source rows, which may reach past the last one.

use zipwise_core::ir::{Layout, Ty};

use super::words::{pack, unpack};
use crate::launch::{Tile, View};
use crate::spirv::{Place, Val};
use crate::tuning::Tiling;

/// The result of the row function.
pub(crate) struct Row<'s> {
    /// Garbage unless `kept`.
    pub(crate) leaves: Vec<Val<'s>>,
    /// Whether the row exists, and passed its filters.
    pub(crate) kept: Val<'s>,
}

/// Computes the rows of [`Tile::items`].
pub(crate) fn rows<'s>(tile: &Tile<'s, '_>) -> Vec<Row<'s>> {
    rows_from(tile, tile.start, tile.tiling.runs)
}

/// Computes `runs` runs of each thread, from the item `start` on. They update no column.
pub(crate) fn rows_from<'s>(tile: &Tile<'s, '_>, start: Val<'s>, runs: u32) -> Vec<Row<'s>> {
    let (s, context, Tiling { threads, run, .. }) = (tile.s, tile.context, tile.tiling);
    let (function, first) = (&context.program().row, start + s.thread() * run);
    let types = function.results.iter().map(|&value| function.ty(value)).chain([Ty::Bool]);
    let variables = |_| types.clone().map(|ty| s.var(s.constant(ty, 0))).collect();
    let rows: Vec<Vec<Place>> = (0..run * runs).map(variables).collect();
    let set = |row: &[Place<'s>], (leaves, kept): (Vec<Val<'s>>, Val<'s>)| {
        row.iter()
            .zip(leaves.into_iter().chain([kept]))
            .for_each(|(place, value)| place.set(value));
    };
    let whole = || {
        let sources: Vec<_> =
            (0..runs).map(|at| context.source(first + at * threads * run, run)).collect();
        for (mut source, rows) in sources.into_iter().zip(rows.chunks(run as usize)) {
            rows.iter().for_each(|row| set(row, source.next_row()));
        }
    };
    let last = &rows[rows.len() - 1];
    let alone =
        |item: Val<'s>| s.when(item.lt(tile.end), || set(last, context.source(item, 1).next_row()));
    // Rows enter at the back and move forward, so the loop needs no indexed array.
    let one_by_one = || {
        let done = s.var(s.u32(0));
        s.repeat_rolled(|| {
            let at = done.get();
            for pair in rows.windows(2) {
                pair[0].iter().zip(&pair[1]).for_each(|(to, from)| to.set(from.get()));
            }
            last[function.results.len()].set(s.bool(false));
            alone(first + at / run * (threads * run) + (at & (run - 1)));
            done.set(at + 1);
            s.break_if(at.eq(run * runs - 1));
        });
    };
    match rows.len() {
        1 => alone(first),
        _ => s.branch((start + threads * run * runs).le(tile.end), whole, one_by_one),
    }

    let row = |(at, places): (u32, &Vec<Place<'s>>)| {
        let mut leaves: Vec<_> = places.iter().map(|place| place.get()).collect();
        let passed = leaves.pop().filter(|_| function.keep.is_some());
        let exists = || (first + (at / run * threads * run + at % run)).lt(tile.end);
        Row { leaves, kept: passed.unwrap_or_else(exists) }
    };
    (0..).zip(&rows).map(row).collect()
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
