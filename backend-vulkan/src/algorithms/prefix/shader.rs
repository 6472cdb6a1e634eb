//! The shaders of a scan. The first region of each is the level above its items, which has a node
//! for each tile. Its first word is the number of its items whose source rows all exist.

use zipwise_core::ir::Ty;

use super::Prefix;
use super::node::{Counts, Format, Node, choose};
use super::tree::Tree;
use crate::algorithms::exchange::Exchange;
use crate::algorithms::rows::{self, Row};
use crate::algorithms::step::Tile;
use crate::algorithms::words;
use crate::spirv::Val;

/// Larger elements fill whole sectors of memory by themselves, and are not exchanged.
const LARGEST_EXCHANGED: u32 = 16;

/// Writes the node of each tile to the level above. The items are source rows, or else the nodes in
/// the second region.
pub(super) fn summarise(tile: &Tile, format: &Format, source: bool) {
    let item = first_item(tile);
    let leaves = if source {
        source_nodes(tile, format, item, &rows::compute(tile, item))
    } else {
        stored_nodes(tile, format, item)
    };
    let tree = Tree::new(tile, format, item, tile.word(0), leaves);
    tile.s.when(tile.s.thread().eq(0), || {
        let root = tree.root();
        let root = Node { count: root.count.cast(Ty::U64), ..root };
        tile.views[0].store(tile.number(), &format.pack(&root));
    });
}

/// Replaces each node in the second region by the prefix that ends at it. The level above has had
/// that done.
pub(super) fn scan_level(tile: &Tile, format: &Format) {
    let (item, around) = (first_item(tile), stored_prefixes(tile));
    let tree = Tree::new(tile, format, item, tile.word(0), stored_nodes(tile, format, item));
    let [before, after] = settle(tile, format, around, &tree.root());
    for (at, prefix) in (0..).zip(&tree.prefixes(&before, &after)[1..]) {
        let store = || tile.views[1].store(tile.position(item + at), &format.pack(prefix));
        tile.s.when((item + at).lt(tile.end), store);
    }
}

/// The words of [`emit`] after the first: the length of the outputs (two), what is added to each
/// position in them (two), and the item of the very last row.
pub(super) const EMIT_WORDS: u32 = 6;

/// Scans a tile of source rows, and writes its share of the outputs, which are the other regions.
pub(super) fn emit(tile: &Tile, format: &Format, prefix: Prefix) {
    let (s, item, around) = (tile.s, first_item(tile), stored_prefixes(tile));
    let rows = rows::compute(tile, item);
    let tree = Tree::new(tile, format, item, tile.word(0), source_nodes(tile, format, item, &rows));
    let root = tree.root();
    let [before, after] =
        settle(tile, format, around, &Node { count: root.count.cast(Ty::U64), ..root });

    // Within the tile, counts start from zero.
    let (base, total) = (before.count, (after.count - before.count).cast(Ty::U32));
    let prefixes =
        tree.prefixes(&Node { count: s.u32(0), ..before }, &Node { count: total, ..after });
    let output = |at: usize| {
        let [before, after] = [&prefixes[at], &prefixes[at + 1]];
        let leaves = match prefix {
            Prefix::Compact | Prefix::UniqueByKey => &rows[at].leaves,
            // The start of a run writes the run before it.
            Prefix::ReduceByKey => &before.value,
            _ => &after.value,
        };
        let (rank, exists) = match format.counts {
            Counts::Nothing => (item - tile.start + at as u32, s.bool(true)),
            Counts::KeptRows => (before.count, rows[at].kept),
            Counts::Runs => (before.count, before.count.ne(after.count)),
        };
        Output { columns: rows::columns(tile, leaves), rank, exists }
    };
    let outputs: Vec<_> = (0..rows.len()).map(output).collect();
    let [len, shift] = [1, 3].map(|at| tile.wide_word(at).cast(tile.index));
    match format.counts {
        Counts::Nothing => {
            write(tile, &outputs, tile.position(tile.start) + shift, tile.end - tile.start, len);
        }
        _ => write(tile, &outputs, base.cast(tile.index) + shift, total, len),
    }

    if prefix == Prefix::ReduceByKey {
        let last = tile.word(5) - item;
        s.when(last.lt(tile.tiling.run) & len.ne(0), || {
            let ends = (1..).zip(&prefixes[2..]);
            let value = ends.fold(prefixes[1].value.clone(), |value, (at, prefix)| {
                choose(last.eq(at), &prefix.value, &value)
            });
            let columns = tile.views[1..].iter().zip(rows::columns(tile, &value));
            columns.for_each(|(view, words)| view.store(len - 1, &words));
        });
    }
}

/// A row of the outputs.
struct Output<'s> {
    columns: Vec<Vec<Val<'s>>>,
    /// Its position among the tile's outputs.
    rank: Val<'s>,
    exists: Val<'s>,
}

/// Writes the tile's `total` outputs from `base` on, and drops those outside `0..len`.
fn write<'s>(
    tile: &Tile<'s, '_>,
    outputs: &[Output<'s>],
    base: Val<'s>,
    total: Val<'s>,
    len: Val<'s>,
) {
    let (s, threads, items) = (tile.s, tile.tiling.threads, tile.tiling.tile() as u32);
    let target = |rank: Val<'s>, exists: Val<'s>| {
        let index = base + rank.cast(tile.index);
        (index, exists & rank.lt(total) & index.lt(len))
    };
    let direct: Vec<_> = outputs.iter().map(|output| target(output.rank, output.exists)).collect();

    // Rotate the ranks, so that each 32 threads write from a multiple of 32 on.
    let skew = base.cast(Ty::U32) & 31;
    let rank = |at: u32| (s.thread() + at * threads - skew) & (items - 1);
    let ranks: Vec<_> = (0..tile.tiling.run).map(rank).collect();
    let exchanged: Vec<_> = ranks.iter().map(|&rank| target(rank, s.bool(true))).collect();
    // A spare word after every 32 spreads strided accesses over the banks.
    let slot = |rank: Val<'s>| rank + (rank >> 5);
    let exchange = std::cell::LazyCell::new(|| Exchange {
        words: s.shared(Ty::U32, items + items / 32 + 1),
        sent: outputs.iter().map(|output| (slot(output.rank), output.exists)).collect(),
        received: ranks.iter().copied().map(slot).collect(),
    });

    for (column, view) in tile.views[1..].iter().enumerate() {
        let mut elements: Vec<_> = outputs.iter().map(|row| row.columns[column].clone()).collect();
        let mut targets = &direct;
        if outputs.len() > 1 && threads > 1 && view.size <= LARGEST_EXCHANGED {
            (elements, targets) = (exchange.pass(&elements), &exchanged);
        }
        for (words, &(index, wanted)) in elements.iter().zip(targets) {
            s.when(wanted, || view.store(index, words));
        }
    }
}

fn first_item<'s>(tile: &Tile<'s, '_>) -> Val<'s> {
    tile.start + tile.s.thread() * tile.tiling.run
}

fn source_nodes<'s>(
    tile: &Tile<'s, '_>,
    format: &Format,
    item: Val<'s>,
    rows: &[Row<'s>],
) -> Vec<Node<'s>> {
    let (s, context) = (tile.s, tile.context);
    let node = |(at, row): (u32, &Row<'s>)| {
        let key = |function| context.call(function, &row.leaves, row.kept, item + at);
        let key = format.key.map_or(Vec::new(), |function| words::key(s, &key(function)));
        let node = Node {
            count: if format.counts == Counts::Nothing { s.u32(0) } else { row.kept.cast(Ty::U32) },
            present: if format.flagged { row.kept } else { s.bool(true) },
            broken: s.bool(false),
            keys: [key.clone(), key],
            value: row.leaves[..format.value.len()].to_vec(),
        };
        format.unless_faulted(context, node)
    };
    (0..).zip(rows).map(node).collect()
}

fn stored_nodes<'s>(tile: &Tile<'s, '_>, format: &Format, item: Val<'s>) -> Vec<Node<'s>> {
    let node = |at: u32| {
        let words = tile.views[1].load(tile.position((item + at).min(tile.end - 1)));
        let (node, exists) = (format.unpack(tile.s, Ty::U64, &words), (item + at).lt(tile.end));
        let present = if format.flagged { node.present & exists } else { node.present };
        Node { count: exists.select(node.count, 0), present, ..node }
    };
    (0..tile.tiling.run).map(node).collect()
}

/// The words of the prefixes before and after this tile. They are garbage in the first tile.
fn stored_prefixes<'s>(tile: &Tile<'s, '_>) -> [Vec<Val<'s>>; 2] {
    let number = tile.number();
    [number - number.min(1), number].map(|at| tile.views[0].load(at))
}

/// The prefixes before and after this tile, given its own node.
fn settle<'s>(
    tile: &Tile<'s, '_>,
    format: &Format,
    [before, after]: [Vec<Val<'s>>; 2],
    root: &Node<'s>,
) -> [Node<'s>; 2] {
    let follows = tile.number().ne(0);
    let [before, after] = [before, choose(follows, &after, &format.pack(root))]
        .map(|words| format.unpack(tile.s, Ty::U64, &words));
    let (count, present) = (follows.select(before.count, 0), before.present & follows);
    [Node { count, present, ..before }, after]
}
