//! Keys and digits of stored rows.

use zipwise_core::ir::{Function, Program, Role};

use crate::launch::{Tile, View};
use crate::spirv::Val;
use crate::workgroup::words::{self, key_layout, unpack};

/// The words of a row, by column. A column that is not at hand has none.
pub(super) type RowWords<'s> = Vec<Vec<Val<'s>>>;

/// The key function of a sort.
pub(super) fn function(program: &Program) -> &Function {
    program.function(Role::Key)
}

/// The bits of a key.
pub(super) fn bits(program: &Program) -> u32 {
    let key = function(program);
    8 * key_layout(key.results.iter().map(|&value| key.ty(value))).size
}

/// For each output column, whether the key depends on it.
pub(super) fn inputs(program: &Program) -> Vec<bool> {
    let mut leaves = function(program).inputs_read().into_iter();
    let needed = |count| leaves.by_ref().take(count).fold(false, |any, used| any | used);
    program.outputs.iter().map(|layout| layout.leaves.len()).map(needed).collect()
}

/// Loads the columns that the key depends on. An item past the end gets those of the last row.
pub(super) fn load<'s>(tile: &Tile<'s, '_>, columns: &[View<'s>], item: Val<'s>) -> RowWords<'s> {
    let index = tile.position(item.min(tile.end - 1));
    let columns = columns.iter().zip(inputs(tile.context.program()));
    columns.map(|(view, needed)| if needed { view.load(index) } else { Vec::new() }).collect()
}

/// The words of a row's key, lowest first.
pub(super) fn compute<'s>(tile: &Tile<'s, '_>, row: &RowWords<'s>) -> Vec<Val<'s>> {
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

/// `count` words of `key`, from the one that has `bit` on. Those past its end are garbage.
pub(super) fn words_from<'s>(key: &[Val<'s>], bit: Val<'s>, count: u32) -> Vec<Val<'s>> {
    if key.len() == count as usize {
        return key.to_vec();
    }
    let word = |offset: usize| {
        let higher = (1..).zip(&key[offset + 1..]);
        higher.fold(key[offset], |word, (at, &other)| (bit >> 5).eq(at).select(other, word))
    };
    (0..count as usize).map(word).collect()
}

/// The digit of `key` that starts at `bit`.
pub(super) fn digit<'s>(key: &[Val<'s>], bit: Val<'s>, radix: u32) -> Val<'s> {
    (words_from(key, bit, 1)[0] >> bit) & (radix - 1)
}
