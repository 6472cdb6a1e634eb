//! The scan of one tile.
//!
//! Each item gets the *block* that ends at it: the tree of as many items as the largest power of two
//! that divides its position plus one. The prefix that ends at an item is the prefix before that
//! block, merged with the block.
//!
//! Blocks within a run are in registers. The others are in shared memory, where *slot* `n` stands
//! for the end of the first `n` runs. Each *stage* gives a few slots to each of a few threads, first
//! to build blocks, and then in reverse order to replace them by prefixes.

use zipwise_core::ir::Ty;

use super::node::{Format, Node};
use crate::algorithms::step::Tile;
use crate::spirv::{Array, Place, Val};

/// The length of an array for `slots` words. A spare one after every 32 spreads strided accesses over
/// the banks.
fn padded(slots: u32) -> u32 {
    slots + slots / 32
}

#[derive(Clone, Copy)]
enum Direction {
    Up,
    Down,
}

pub(super) struct Tree<'s, 'a> {
    tile: &'a Tile<'s, 'a>,
    format: &'a Format,
    /// The type of a node's count.
    count: Ty,
    /// The most slots that a thread takes in a stage.
    fan: u32,
    /// The slots, word by word. It is free for other uses once the prefixes have been read.
    pub(super) shared: Array<'s>,
    /// The blocks of each of this thread's runs.
    blocks: Vec<Vec<Node<'s>>>,
}

impl<'s, 'a> Tree<'s, 'a> {
    /// Builds the blocks from a node for each of this thread's items. Its shared memory has at least
    /// `room` words. The step's first word is the number of items whose source rows all exist.
    pub(super) fn new(
        tile: &'a Tile<'s, 'a>,
        format: &'a Format,
        fan: u32,
        room: u32,
        leaves: Vec<Node<'s>>,
    ) -> Self {
        let (s, tiling, count) = (tile.s, tile.tiling, leaves[0].count.ty);
        let words = room.max(format.words(count) * padded(tiling.threads * tiling.runs + 1));
        let alone = tiling.threads == 1;
        let shared = if alone { s.array(Ty::U32, words) } else { s.shared(Ty::U32, words) };
        let mut tree = Tree { tile, format, count, fan, shared, blocks: Vec::new() };
        for (run, leaves) in (0..).zip(leaves.chunks(tiling.run as usize)) {
            let before = s.thread() + run * tiling.threads;
            let blocks = tree.build(leaves.to_vec(), before * tiling.run, s.u32(1));
            tree.set(before + 1, &blocks[blocks.len() - 1]);
            tree.blocks.push(blocks);
        }
        tree.for_stages(Direction::Up, |stride, fan| {
            s.barrier();
            tree.stage(stride, fan, |first, blocks| {
                let blocks = tree.build(blocks, first * tiling.run, stride * tiling.run);
                let merged = (1..).zip(&blocks).filter(|(at, _): &(u32, _)| at % 2 == 0);
                merged.for_each(|(at, block)| tree.set(first + stride * at, block));
            });
        });
        tree
    }

    /// Has one thread visit the node of the whole tile.
    pub(super) fn with_root(&self, visit: impl FnOnce(Node<'s>)) {
        let s = self.tile.s;
        s.when(s.thread().eq(0), || visit(self.get(s.u32(self.slots()))));
    }

    /// The prefixes before and after each of this thread's items. `around` gives those of the tile
    /// from its node.
    pub(super) fn prefixes(
        &self,
        around: impl FnOnce(Node<'s>) -> [Node<'s>; 2],
    ) -> Vec<[Node<'s>; 2]> {
        let (s, tiling) = (self.tile.s, self.tile.tiling);
        self.with_root(|root| {
            let ends = [0, self.slots()].into_iter().zip(around(root));
            ends.for_each(|(slot, prefix)| self.set(s.u32(slot), &prefix));
        });
        self.for_stages(Direction::Down, |stride, fan| {
            self.stage(stride, fan, |first, blocks| {
                let prefixes =
                    (1_u32..).zip(self.fold(first, &blocks, stride * tiling.run).split_off(1));
                prefixes.for_each(|(at, prefix)| self.set(first + stride * at, &prefix));
            });
            s.barrier();
        });
        let mut pairs = Vec::new();
        for (run, blocks) in (0..).zip(&self.blocks) {
            let before = s.thread() + run * tiling.threads;
            let mut prefixes = self.fold(before, blocks, s.u32(1));
            prefixes.push(self.get(before + 1));
            pairs.extend(prefixes.windows(2).map(|pair| [pair[0].clone(), pair[1].clone()]));
        }
        pairs
    }

    /// After [`Tree::prefixes`], the count before each run of the first thread, and after the tile.
    pub(super) fn counts_at_rounds(&self) -> Vec<Val<'s>> {
        let slots = (0..=self.slots()).step_by(self.tile.tiling.threads as usize);
        slots.map(|slot| self.get(self.tile.s.u32(slot)).count).collect()
    }

    /// The blocks of consecutive nodes of `width` items each, from the tile's item `first` on.
    fn build(&self, leaves: Vec<Node<'s>>, first: Val<'s>, width: Val<'s>) -> Vec<Node<'s>> {
        let mut blocks: Vec<Node> = Vec::new();
        for (at, mut block) in (0_u32..).zip(leaves) {
            for level in 0..at.trailing_ones() {
                let left = &blocks[(at - (1 << level)) as usize];
                block = self.merge(left, &block, first + width * (at + 1));
            }
            blocks.push(block);
        }
        blocks
    }

    /// The prefix before each of the `blocks` that follow `slot`, which are `width` items apart.
    fn fold(&self, slot: Val<'s>, blocks: &[Node<'s>], width: Val<'s>) -> Vec<Node<'s>> {
        let (mut start, first) = (self.get(slot), slot * self.tile.tiling.run);
        // Even where every row is kept, the very first prefix is empty.
        start.present = start.present & (slot.ne(0) | self.tile.number().ne(0));
        let mut prefixes = vec![start];
        for (at, block) in (0_u32..).zip(&blocks[..blocks.len() - 1]) {
            let before = &prefixes[(at & (at + 1)) as usize];
            prefixes.push(self.merge(before, block, first + width * (at + 1)));
        }
        prefixes
    }

    /// Merges two nodes that end before the tile's item `end`.
    fn merge(&self, left: &Node<'s>, right: &Node<'s>, end: Val<'s>) -> Node<'s> {
        let last = self.tile.start + end - 1;
        self.format.merge(self.tile.context, [left, right], last, last.lt(self.tile.word(0)))
    }

    fn slots(&self) -> u32 {
        self.tile.tiling.threads * self.tile.tiling.runs
    }

    /// Visits each stage with the distance between its slots, and how many of them a thread takes.
    fn for_stages(&self, direction: Direction, visit: impl Fn(Val<'s>, u32)) {
        let (s, slots, fan) = (self.tile.s, self.slots(), self.fan.max(self.tile.tiling.runs));
        // Large nodes and functions take two slots at a time, and their code is not repeated.
        if fan == 2 && !self.tile.context.loops_may_be_cut() {
            return s.for_each(s.u32(slots.ilog2()), |at| match direction {
                Direction::Up => visit(s.u32(1) << at, fan),
                Direction::Down => visit(s.u32(slots / 2) >> at, fan),
            });
        }
        let strides = std::iter::successors(Some(1), |stride| Some(stride * fan));
        let mut strides: Vec<_> = strides.take_while(|&stride| stride < slots).collect();
        if let Direction::Down = direction {
            strides.reverse();
        }
        strides.into_iter().for_each(|stride| visit(s.u32(stride), fan.min(slots / stride)));
    }

    /// Gives each thread of a stage the slot before its own, and the nodes in those.
    fn stage(&self, stride: Val<'s>, fan: u32, work: impl FnOnce(Val<'s>, Vec<Node<'s>>)) {
        let first = self.tile.s.thread() * (stride * fan);
        self.tile.s.when(first.lt(self.slots()), || {
            work(first, (1..=fan).map(|at| self.get(first + stride * at)).collect());
        });
    }

    fn places(&self, slot: Val<'s>) -> impl Iterator<Item = Place<'s>> {
        let (slot, plane) = (slot + (slot >> 5), padded(self.slots() + 1));
        (0..self.format.words(self.count)).map(move |at| self.shared.at(slot + at * plane))
    }

    fn set(&self, slot: Val<'s>, node: &Node<'s>) {
        self.places(slot).zip(self.format.pack(node)).for_each(|(place, word)| place.set(word));
    }

    fn get(&self, slot: Val<'s>) -> Node<'s> {
        let words: Vec<_> = self.places(slot).map(Place::get).collect();
        self.format.unpack(self.tile.s, self.count, &words)
    }
}
