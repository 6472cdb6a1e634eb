//! Keys and digits of stored rows.

use zipwise_core::ir::{Function, Op, Program, Role, Stmt};

use crate::algorithms::region::View;
use crate::algorithms::step::Tile;
use crate::algorithms::words::{self, unpack};
use crate::spirv::Val;

/// The words of a row, by column. A column that is not at hand has none.
pub(super) type Columns<'s> = Vec<Vec<Val<'s>>>;

/// The key function of a sort.
pub(super) fn function(program: &Program) -> &Function {
    program.function(Role::Key)
}

/// For each output column, whether the key depends on it.
pub(super) fn inputs(program: &Program) -> Vec<bool> {
    let key = function(program);
    let mut used = vec![false; key.values.len()];
    let operands = key.values.iter().flat_map(|(_, op)| op.operands());
    operands.chain(key.results.iter().copied()).for_each(|value| used[value.0 as usize] = true);
    key.any_stmt(|stmt| {
        let values = match *stmt {
            Stmt::Store { index, value, .. } => vec![index, value],
            Stmt::If { cond, .. } => vec![cond],
            Stmt::Check { failed, details: [a, b], .. } => vec![failed, a, b],
            Stmt::Let(_) | Stmt::Loop(_) | Stmt::Break => Vec::new(),
        };
        values.into_iter().for_each(|value| used[value.0 as usize] = true);
        false
    });
    let mut leaves = vec![false; key.inputs.len()];
    for (&(_, op), used) in key.values.iter().zip(used) {
        if let Op::Input(at) = op {
            leaves[at as usize] |= used;
        }
    }
    let mut leaves = leaves.into_iter();
    let needed = |count| leaves.by_ref().take(count).fold(false, |any, used| any | used);
    program.outputs.iter().map(|layout| layout.leaves.len()).map(needed).collect()
}

/// Loads the columns that the key depends on. An item past the end gets those of the last row.
pub(super) fn load<'s>(tile: &Tile<'s, '_>, columns: &[View<'s>], item: Val<'s>) -> Columns<'s> {
    let index = tile.position(item.min(tile.end - 1));
    let columns = columns.iter().zip(inputs(tile.context.program()));
    columns.map(|(view, needed)| if needed { view.load(index) } else { Vec::new() }).collect()
}

/// The words of a row's key, lowest first.
pub(super) fn compute<'s>(tile: &Tile<'s, '_>, row: &Columns<'s>) -> Vec<Val<'s>> {
    let (s, layouts) = (tile.s, &tile.context.program().outputs);
    let leaves = layouts.iter().zip(row).flat_map(|(layout, words)| match words[..] {
        [] => layout.leaves.iter().map(|&(_, ty)| s.constant(ty, 0)).collect(),
        _ => unpack(layout, words),
    });
    words::key(
        s,
        &tile.context.call(Role::Key, &leaves.collect::<Vec<_>>(), s.bool(true), tile.start),
    )
}

/// The digit of `key` that starts at the bit which the step's first word names.
pub(super) fn digit<'s>(tile: &Tile<'s, '_>, key: &[Val<'s>], radix: u32) -> Val<'s> {
    let bit = tile.word(0);
    let higher = (1..).zip(&key[1..]);
    let word = higher.fold(key[0], |word, (at, &other)| (bit >> 5).eq(at).select(other, word));
    (word >> bit) & (radix - 1)
}
