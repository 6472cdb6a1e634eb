//! The shaders of a scan. The first region of each is the level above its items, which has a node
//! for each tile. Its first word is the number of its items whose source rows all exist.

use zipwise_core::ir::Ty;

use super::Prefix;
use super::node::{Counts, Format, Node, choose};
use super::output::{self, Compacted, Output};
use super::tree::Tree;
use crate::algorithms::rows::{self, Row};
use crate::algorithms::step::Tile;
use crate::algorithms::words;
use crate::spirv::Val;

/// Nodes up to this size are loaded while the rows are. Larger ones would take too many registers.
const PREFETCHED_WORDS: u32 = 8;

/// Writes the node of each tile to the level above. The items are source rows, or else the nodes in
/// the second region.
pub(super) fn summarise(tile: &Tile, format: &Format, fan: u32, source: bool) {
    let leaves = match source {
        true => source_nodes(tile, format, &rows::of_tile(tile)),
        false => stored_nodes(tile, format),
    };
    Tree::new(tile, format, fan, 0, leaves).with_root(|root| {
        tile.views[0].store(tile.number(), &format.pack(&widened(root)));
    });
}

/// Replaces each node in the second region by the prefix that ends at it. The level above has had
/// that done.
pub(super) fn scan_level(tile: &Tile, format: &Format, fan: u32) {
    let around = around(tile, format);
    let tree = Tree::new(tile, format, fan, 0, stored_nodes(tile, format));
    let prefixes = tree.prefixes(around);
    for (item, [_, prefix]) in tile.items().zip(&prefixes) {
        let store = || tile.views[1].store(tile.position(item), &format.pack(prefix));
        tile.s.when(item.lt(tile.end), store);
    }
}

/// The words of [`emit`]. After the first come the length of the outputs, in two, and the item of
/// the very last row.
pub(super) const EMIT_WORDS: u32 = 4;

/// Scans a tile of source rows, and writes its share of the outputs, which are the other regions.
pub(super) fn emit(tile: &Tile, format: &Format, fan: u32, prefix: Prefix) {
    let (s, around) = (tile.s, around(tile, format));
    let base = stored_prefixes(tile, format)[0].count;
    let (rows, len) = (rows::of_tile(tile), tile.wide_word(1));
    let staging = output::staging_words(tile).filter(|_| format.counts != Counts::Nothing);
    let tree =
        Tree::new(tile, format, fan, staging.unwrap_or(0), source_nodes(tile, format, &rows));
    let prefixes = tree.prefixes(|root| {
        // Within the tile, counts start from zero.
        around(widened(root)).map(|node| Node { count: (node.count - base).cast(Ty::U32), ..node })
    });

    let outputs = rows.iter().zip(&prefixes).map(|(row, [before, after])| {
        let leaves = match prefix {
            Prefix::Compact | Prefix::UniqueByKey => &row.leaves,
            Prefix::ReduceByKey => &before.value,
            Prefix::ExclusiveScan if format.counts == Counts::Nothing => &before.value,
            _ => &after.value,
        };
        let starts_run = || before.count.ne(after.count);
        let exists = if format.counts == Counts::Runs { starts_run() } else { row.kept };
        Output { columns: rows::columns(tile, leaves), rank: before.count, exists }
    });
    let outputs: Vec<_> = outputs.collect();
    if format.counts == Counts::Nothing {
        return output::in_place(tile, &outputs, len);
    }
    let (base, skipped) = match prefix {
        Prefix::ExclusiveScan => (base + 1, s.u32(0)),
        // The start of a run writes the run before it.
        Prefix::ReduceByKey => (base - 1, base.eq(0).cast(Ty::U32)),
        _ => (base, s.u32(0)),
    };
    Compacted { base, skipped, len }.write(tile, &outputs, tree.shared, &tree.counts_at_rounds());

    if prefix == Prefix::ReduceByKey {
        let (mut ends, mut value) = (s.bool(false), prefixes[0][1].value.clone());
        for (item, [_, after]) in tile.items().zip(&prefixes) {
            let is_last = item.eq(tile.word(3));
            (ends, value) = (ends | is_last, choose(is_last, &after.value, &value));
        }
        s.when(ends & len.ne(0), || {
            let columns = tile.views[1..].iter().zip(rows::columns(tile, &value));
            columns.for_each(|(view, words)| view.store(len - 1, &words));
        });
    }
}

fn widened(node: Node<'_>) -> Node<'_> {
    Node { count: node.count.cast(Ty::U64), ..node }
}

fn source_nodes<'s>(tile: &Tile<'s, '_>, format: &Format, rows: &[Row<'s>]) -> Vec<Node<'s>> {
    let (s, context) = (tile.s, tile.context);
    let node = |(item, row): (Val<'s>, &Row<'s>)| {
        let key = |function| context.call(function, &row.leaves, row.kept, item);
        let key = format.key.map_or(Vec::new(), |function| words::key(s, &key(function)));
        Node {
            count: if format.counts == Counts::Nothing { s.u32(0) } else { row.kept.cast(Ty::U32) },
            present: if format.flagged { row.kept } else { s.bool(true) },
            broken: s.bool(false),
            spoilt: format.spoils(context),
            keys: [key.clone(), key],
            value: row.leaves[..format.value.len()].to_vec(),
        }
    };
    tile.items().zip(rows).map(node).collect()
}

fn stored_nodes<'s>(tile: &Tile<'s, '_>, format: &Format) -> Vec<Node<'s>> {
    let node = |item: Val<'s>| {
        let words = tile.views[1].load(tile.position(item.min(tile.end - 1)));
        let (node, exists) = (format.unpack(tile.s, Ty::U64, &words), item.lt(tile.end));
        let present = if format.flagged { node.present & exists } else { node.present };
        Node { count: exists.select(node.count, 0), present, ..node }
    };
    tile.items().map(node).collect()
}

/// The prefixes before and after this tile. In the first tile, the latter is garbage.
fn stored_prefixes<'s>(tile: &Tile<'s, '_>, format: &Format) -> [Node<'s>; 2] {
    let (number, follows) = (tile.number(), tile.number().ne(0));
    let [before, after] = [number - number.min(1), number].map(|at| tile.views[0].load(at));
    // A node of zeros has no rows.
    let before = before.into_iter().map(|word| follows.select(word, 0)).collect();
    [before, after].map(|words: Vec<_>| format.unpack(tile.s, Ty::U64, &words))
}

/// What gives the prefixes before and after this tile, from the tile's own node.
fn around<'s>(tile: &Tile<'s, '_>, format: &Format) -> impl FnOnce(Node<'s>) -> [Node<'s>; 2] {
    let is_small = format.words(Ty::U64) <= PREFETCHED_WORDS;
    let prefetched = is_small.then(|| stored_prefixes(tile, format));
    move |root| {
        let [before, after] = prefetched.unwrap_or_else(|| stored_prefixes(tile, format));
        let after = choose(tile.number().ne(0), &format.pack(&after), &format.pack(&root));
        [before, format.unpack(tile.s, Ty::U64, &after)]
    }
}
