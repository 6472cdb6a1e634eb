//! A thread's run of source rows, which may reach past the last one.

use zipwise_core::ir::Ty;

use super::step::Tile;
use super::words::pack;
use crate::spirv::{Place, Val};

/// The result of the row function.
pub(super) struct Row<'s> {
    /// Garbage unless `kept`.
    pub(super) leaves: Vec<Val<'s>>,
    /// Whether the row exists, and passed its filters.
    pub(super) kept: Val<'s>,
}

/// Computes the run of rows from `item` on.
pub(super) fn compute<'s>(tile: &Tile<'s, '_>, item: Val<'s>) -> Vec<Row<'s>> {
    let (s, context, run) = (tile.s, tile.context, tile.tiling.run);
    let function = &context.program().row;
    let types = function.results.iter().map(|&value| function.ty(value)).chain([Ty::Bool]);
    let variables = |_| types.clone().map(|ty| s.var(s.constant(ty, 0))).collect();
    let rows: Vec<Vec<Place>> = (0..run).map(variables).collect();
    let fill = |item, rows: &[Vec<Place<'s>>]| {
        let mut source = context.source(item, rows.len() as u32);
        for row in rows {
            let (leaves, kept) = source.next_row();
            row.iter().zip(leaves.into_iter().chain([kept])).for_each(|(place, v)| place.set(v));
        }
    };
    // Rows enter at the back and move forward, so the loop needs no indexed array.
    let one_by_one = || {
        let (next, last) = (s.var(item), &rows[rows.len() - 1..]);
        s.repeat_rolled(|| {
            let at = next.get();
            for pair in rows.windows(2) {
                pair[0].iter().zip(&pair[1]).for_each(|(to, from)| to.set(from.get()));
            }
            last[0][function.results.len()].set(s.bool(false));
            s.when(at.lt(tile.end), || fill(at, last));
            next.set(at + 1);
            s.break_if((at + 1).eq(item + run));
        });
    };
    let ragged = || s.when(item.lt(tile.end) & s.bool(run > 1), one_by_one);
    s.branch((item + run).le(tile.end), || fill(item, &rows), ragged);

    let row = |(at, places): (u32, &Vec<Place<'s>>)| {
        let mut leaves: Vec<_> = places.iter().map(|place| place.get()).collect();
        let passed = leaves.pop().filter(|_| function.keep.is_some());
        Row { leaves, kept: passed.unwrap_or_else(|| (item + at).lt(tile.end)) }
    };
    (0..).zip(&rows).map(row).collect()
}

/// The words of each output column, for a row with these leaves.
pub(super) fn columns<'s>(tile: &Tile<'s, '_>, mut leaves: &[Val<'s>]) -> Vec<Vec<Val<'s>>> {
    let layouts = tile.context.program().outputs.iter();
    let column = |layout: &zipwise_core::ir::Layout| {
        let own =
            leaves.split_off(..layout.leaves.len()).expect("the row has each column's leaves");
        pack(tile.s, layout, own)
    };
    layouts.map(column).collect()
}
