//! The scan of one tile.
//!
//! Each item gets the *block* that ends at it: the tree of as many items as the largest power of two
//! that divides its position plus one. The prefix that ends at an item is the prefix before that
//! block, merged with the block. Blocks within a thread's run are in registers, and those of whole
//! runs in shared memory.

use zipwise_core::ir::{Ty, Unary};

use super::node::{Format, Node, choose};
use crate::algorithms::step::Tile;
use crate::spirv::{Array, Place, Val};

pub(super) struct Tree<'s, 'a> {
    tile: &'a Tile<'s, 'a>,
    format: &'a Format,
    /// This thread's first item.
    item: Val<'s>,
    /// The items before this one stand for source rows that all exist.
    live: Val<'s>,
    /// The block of each of this thread's items, but only within its run.
    blocks: Vec<Node<'s>>,
    /// The block of each thread's last item, word by word.
    shared: Array<'s>,
}

impl<'s, 'a> Tree<'s, 'a> {
    /// Builds the blocks from a node for each of this thread's items.
    pub(super) fn new(
        tile: &'a Tile<'s, 'a>,
        format: &'a Format,
        item: Val<'s>,
        live: Val<'s>,
        leaves: Vec<Node<'s>>,
    ) -> Self {
        let (s, threads) = (tile.s, tile.tiling.threads);
        let words = (format.words(leaves[0].count.ty) * threads).max(1);
        let shared = if threads == 1 { s.array(Ty::U32, words) } else { s.shared(Ty::U32, words) };
        let mut tree = Tree { tile, format, item, live, blocks: Vec::new(), shared };
        for (at, mut block) in (0_u32..).zip(leaves) {
            for level in 0..at.trailing_ones() {
                block = tree.merge(&tree.blocks[(at - (1 << level)) as usize], &block, item + at);
            }
            tree.blocks.push(block);
        }

        // A block is the work of its last thread, so a fault in it outranks those that it causes.
        let thread = s.thread();
        tree.publish(&tree.blocks[tree.blocks.len() - 1]);
        s.barrier();
        for half in (0..threads.ilog2()).map(|level| 1 << level) {
            s.when(((thread + 1) & (2 * half - 1)).eq(0), || {
                let [left, right] = [thread - half, thread].map(|thread| tree.block(thread));
                tree.publish(&tree.merge(&left, &right, tree.last_item(thread)));
            });
            s.barrier();
        }
        tree
    }

    /// The node of the whole tile.
    pub(super) fn root(&self) -> Node<'s> {
        self.block(self.tile.s.u32(self.tile.tiling.threads - 1))
    }

    /// The prefix before each of this thread's items, and the one after the last. `before` and
    /// `after` are those around the tile.
    pub(super) fn prefixes(&self, before: &Node<'s>, after: &Node<'s>) -> Vec<Node<'s>> {
        let (s, thread) = (self.tile.s, self.tile.s.thread());
        // Even where every row is kept, a prefix may be empty.
        let flagged = Format { flagged: true, ..self.format.clone() };
        let unpack = |words: &[Val<'s>]| flagged.unpack(s, before.count.ty, words);
        let get = |places: &[Place<'s>]| places.iter().map(|place| place.get()).collect::<Vec<_>>();
        let set = |places: &[Place<'s>], words: Vec<Val<'s>>| {
            places.iter().zip(words).for_each(|(place, word)| place.set(word));
        };

        // Fold the blocks of the threads before this one, largest first. On the way lies the prefix
        // before this thread's own block.
        let variables = || flagged.pack(before).into_iter().map(|word| s.var(word)).collect();
        let (prefix, outer): (Vec<_>, Vec<_>) = (variables(), variables());
        let covered = s.var(s.u32(0));
        s.repeat_rolled(|| {
            let left = thread - covered.get();
            s.break_if(left.eq(0));
            let end = covered.get() + (s.u32(1 << 31) >> left.unary(Unary::LeadingZeros));
            let (block, last) = (self.block(end - 1), self.last_item(end - 1));
            let merged = flagged.pack(&self.merge(&unpack(&get(&prefix)), &block, last));
            set(&outer, choose(end.eq(thread & (thread + 1)), &merged, &get(&outer)));
            set(&prefix, merged);
            covered.set(end);
        });

        let mut prefixes = vec![unpack(&get(&prefix))];
        for (at, block) in (0_u32..).zip(&self.blocks[..self.blocks.len() - 1]) {
            prefixes.push(self.merge(&prefixes[(at & (at + 1)) as usize], block, self.item + at));
        }
        // The last thread's block may be larger than the tile.
        let inside = thread.ne(self.tile.tiling.threads - 1);
        let (sides, last) = ([&unpack(&get(&outer)), &self.block(thread)], self.last_item(thread));
        let own = self.format.merge(self.tile.context, sides, last, inside & last.lt(self.live));
        prefixes.push(unpack(&choose(inside, &flagged.pack(&own), &flagged.pack(after))));
        prefixes
    }

    fn merge(&self, left: &Node<'s>, right: &Node<'s>, last: Val<'s>) -> Node<'s> {
        self.format.merge(self.tile.context, [left, right], last, last.lt(self.live))
    }

    fn last_item(&self, thread: Val<'s>) -> Val<'s> {
        self.tile.start + (thread + 1) * self.tile.tiling.run - 1
    }

    fn places(&self, thread: Val<'s>) -> impl Iterator<Item = Place<'s>> {
        let words = 0..self.format.words(self.blocks[0].count.ty);
        words.map(move |at| self.shared.at(thread + at * self.tile.tiling.threads))
    }

    fn publish(&self, block: &Node<'s>) {
        let places = self.places(self.tile.s.thread());
        places.zip(self.format.pack(block)).for_each(|(place, word)| place.set(word));
    }

    fn block(&self, thread: Val<'s>) -> Node<'s> {
        let words: Vec<_> = self.places(thread).map(Place::get).collect();
        self.format.unpack(self.tile.s, self.blocks[0].count.ty, &words)
    }
}
