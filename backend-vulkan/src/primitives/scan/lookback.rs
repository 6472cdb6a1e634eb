//! How a tile learns the prefix before it, in the promised order and without an unbounded wait.
//!
//! The prefix of `n` tiles folds a block of tiles for each set bit of `n`. Tiles are grouped in
//! *windows*, and each publishes one node on the *board*: its own, or if it *closes* its window, the
//! block that ends at it. So a tile needs the nodes before it in its window, and one for each higher
//! bit of its number. No prefix is passed on, and no chain of waits is longer than two or three tiles.
//!
//! Vulkan does not promise that a workgroup that is waited for runs. So one that lacks a node for too
//! long *visits* that tile, publishes its node, and then starts afresh. A tile that closes a window
//! first visits itself, so that its block waits only for the nodes under it.

use zipwise_core::ir::{Role, Ty, Unary};

use super::node::{Merger, Node};
use crate::launch::{Tile, View};
use crate::spirv::{Opcode, Place, Val};
use crate::tuning::scan::ScanPolicy;
use crate::workgroup::load::Row;
use crate::workgroup::nodes::{Nodes, Slots, Variables};
use crate::workgroup::scan::Sweep;

/// Each word on the board says whether it is there, so that no access needs an order. It also says
/// whether its node is spoilt, since two workgroups may publish one node. The bits that this
/// displaces follow in further words.
const PUBLISHED: u32 = 1 << 30;
const SPOILT: u32 = 1 << 31;
const DISPLACED_PER_WORD: usize = 15;

/// The words on the board for a node of `words`.
pub(super) fn published_words(words: u32) -> u32 {
    words + words.div_ceil(DISPLACED_PER_WORD as u32)
}

pub(super) struct Lookback<'s, 'a> {
    /// The workgroup's own tile.
    own: Tile<'s, 'a>,
    policy: ScanPolicy,
    board: View<'s>,
    /// The prefix before the tile, the window, a block for each higher bit, and the prefix after it.
    slots: Slots<'s, Merger<'s, 'a>>,
    /// The number of a tile whose node is lacking, plus one.
    lacking: Place<'s>,
}

impl<'s, 'a> Lookback<'s, 'a> {
    pub(super) fn new(
        own: &Tile<'s, 'a>,
        rows: Merger<'s, 'a>,
        policy: ScanPolicy,
        board: View<'s>,
    ) -> Self {
        let (s, len) = (own.s, policy.window + policy.window_bits + 2);
        let slots = Slots::new(s, Merger { count: Ty::U64, ..rows }, len, 0);
        Lookback { own: *own, policy, board, slots, lacking: s.shared(Ty::U32, 1).at(s.u32(0)) }
    }

    /// Calls `summarise` to compute a tile, and has the first thread take its node from that with
    /// `root`. Once the prefixes around the workgroup's own tile are known, `finish` gets those.
    pub(super) fn run<T>(
        &self,
        summarise: impl FnOnce(&Tile<'s, 'a>) -> T,
        root: impl FnOnce(&T) -> Node<'s>,
        finish: impl FnOnce(T, &dyn Fn() -> [Node<'s>; 2]),
    ) {
        let (own, s, tile_rows) = (&self.own, self.own.s, self.own.tiling.tile() as u32);
        let visit = |tile: &Tile<'s, 'a>, is_final: Val<'s>| {
            s.when(s.thread().eq(0), || self.lacking.set(s.u32(0)));
            let summary = summarise(tile);
            let lacking = self.exchange(tile, || root(&summary), is_final);
            (summary, lacking)
        };
        let finish = |summary| {
            self.fold();
            let ends = [0, self.last_slot()].map(|slot| s.u32(slot));
            finish(summary, &|| ends.map(|slot| self.slots.get(slot)));
        };
        if self.policy.patience.is_none() {
            let (summary, lacking) = visit(own, s.bool(true));
            return s.when(lacking.eq(0), || finish(summary));
        }
        let is_last = (own.start + tile_rows).ge(own.end);
        let (start, may_finish) = (s.var(own.start), s.var(!self.closes(number(own)) | is_last));
        let mut last = None;
        s.repeat_rolled(|| {
            let tile = Tile { start: start.get(), ..*own };
            let is_final = tile.start.eq(own.start) & may_finish.get();
            let (summary, lacking) = visit(&tile, is_final);
            last = Some(summary);
            s.break_if(is_final & lacking.eq(0));
            s.barrier();
            let behind = lacking.eq(0).select(s.u32(0), number(own) + 1 - lacking);
            start.set(own.start - behind * tile_rows);
            may_finish.set(s.bool(true));
        });
        // The loop has one exit, so the values before that are those of its last round.
        finish(last.expect("the loop has a body"));
    }

    /// Publishes the node of `tile`, and if the visit `is_final` gathers all blocks before it. Gives
    /// what is lacking for that.
    fn exchange(
        &self,
        tile: &Tile<'s, 'a>,
        root: impl FnOnce() -> Node<'s>,
        is_final: Val<'s>,
    ) -> Val<'s> {
        let (s, window, number) = (tile.s, self.policy.window, number(tile));
        let (within, closes) = (number & (window - 1), self.closes(number));
        s.when(s.thread().eq(0), || {
            let root = root();
            let root = Node { count: root.count.cast(Ty::U64), ..root };
            self.slots.set(within + 1, &root);
            s.when(!closes, || self.publish(number, &root));
        });
        let under_block = closes.select(number & !(number + 1), 0);
        self.gather(number, is_final.select(number, under_block));
        s.barrier();

        let lacking = self.lacking.get();
        let gathered = lacking.eq(0) & (is_final | closes);
        let whole = gathered.select(within + is_whole(tile).cast(Ty::U32), 0);
        let slots = self.slots.with(self.merger(tile, within + 1, whole));
        Sweep { slots, len: window, stages: self.policy.stages, start: s.u32(0), width: 1 }.up();
        s.when(s.thread().eq(0) & closes & gathered, || {
            let merger = self.merger(tile, s.u32(1), is_whole(tile).cast(Ty::U32));
            let joined = (!(number >> window.ilog2())).unary(Unary::TrailingZeros);
            let block = Variables::new(self.slots.get_words(s.u32(window)));
            s.for_each(joined, |bit| {
                let (left, right) =
                    (self.slots.get(bit + (window + 1)), merger.unpack(&block.get()));
                block.set(merger.pack(&merger.merge(&left, &right, [s.u32(0); 2])));
            });
            self.publish(number, &merger.unpack(&block.get()));
            self.slots.set_words(joined + (window + 1), block.get());
        });
        lacking
    }

    /// Takes from the board the nodes for the `wanted` bits of a tile's `number`.
    fn gather(&self, number: Val<'s>, wanted: Val<'s>) {
        let (s, ScanPolicy { window, window_bits, tiling, .. }) = (self.own.s, self.policy);
        let request = |at: Val<'s>| {
            let (in_window, bit) = (at.lt(window), at - window + window.ilog2());
            let for_bit = !in_window & at.lt(window + window_bits) & ((wanted >> bit) & 1).ne(0);
            let tile = in_window.select((number & !(window - 1)) + at, (number >> bit << bit) - 1);
            s.when(at.lt(wanted & (window - 1)) | for_bit, || self.fetch(tile, at + 1));
        };
        match (window + window_bits).div_ceil(tiling.threads) {
            1 => request(s.thread()),
            rounds => {
                s.for_each(s.u32(rounds), |round| request(round * tiling.threads + s.thread()))
            }
        }
    }

    /// Puts the prefixes before and after the own tile in their slots, with a thread for each.
    fn fold(&self) {
        let (own, s, window) = (&self.own, self.own.s, self.policy.window);
        let fold = |after: Val<'s>| {
            let merger = self.merger(own, s.u32(1), (after.eq(0) | is_whole(own)).cast(Ty::U32));
            let (tiles, carry) = (number(own) + after, self.carry());
            let (begun, rest) = (s.var(s.bool(carry.is_some())), s.var(tiles));
            let prefix = match carry {
                Some(carry) => Variables::new(merger.pack(&carry)),
                None => Variables::zeros(s, merger.words()),
            };
            s.repeat_rolled(|| {
                s.break_if(rest.get().eq(0));
                let bit = s.u32(31) - rest.get().unary(Unary::LeadingZeros);
                let in_window = (tiles >> bit << bit) & (window - 1);
                let slot =
                    bit.lt(window.ilog2()).select(in_window, bit + (window + 1 - window.ilog2()));
                let before = merger.only_if(begun.get(), merger.unpack(&prefix.get()));
                prefix.set(merger.pack(&merger.merge(
                    &before,
                    &self.slots.get(slot),
                    [s.u32(0); 2],
                )));
                begun.set(s.bool(true));
                rest.set(rest.get() ^ (s.u32(1) << bit));
            });
            self.slots.set_words(after * self.last_slot(), prefix.get());
        };
        s.barrier();
        match own.tiling.threads {
            1 => s.for_each(s.u32(2), fold),
            _ => s.when(s.thread().lt(2), || fold(s.thread())),
        }
        s.barrier();
    }

    /// The prefix before the first row, if the program gives one.
    fn carry(&self) -> Option<Node<'s>> {
        let Tile { s, context, start, .. } = self.own;
        context.program().functions.contains_key(&Role::Carry).then(|| {
            let (leaves, kept) =
                (context.call(Role::Carry, &[], s.bool(true), start), s.bool(true));
            let leaf = self.slots.nodes.leaf(&Row { leaves, kept }, start);
            Node { count: leaf.count.like(0), ..leaf }
        })
    }

    fn publish(&self, tile: Val<'s>, node: &Node<'s>) {
        let (s, words) = (tile.shader, self.slots.nodes.pack(node));
        let state = node.spoilt.select(s.u32(PUBLISHED | SPOILT), PUBLISHED);
        let displaced = words.chunks(DISPLACED_PER_WORD).map(|words| {
            (0..).zip(words).fold(s.u32(0), |bits, (at, &word)| bits | (word >> 30 << (2 * at)))
        });
        for (at, word) in
            (0..).zip(words.iter().map(|&word| word & (PUBLISHED - 1)).chain(displaced))
        {
            self.board.word(tile, at).set_atomically(word | state);
        }
    }

    /// Puts the node of `tile` in `slot`, or notes that it is lacking.
    fn fetch(&self, tile: Val<'s>, slot: Val<'s>) {
        let (s, merger) = (tile.shader, &self.slots.nodes);
        let (polls, mut words) = (s.var(s.u32(0)), Vec::new());
        let is_there =
            |words: &[Val<'s>]| words.iter().fold(s.u32(PUBLISHED), |all, &word| all & word).ne(0);
        s.repeat_rolled(|| {
            let len = published_words(merger.words());
            words = (0..len).map(|at| self.board.word(tile, at).get_atomically()).collect();
            s.break_if(is_there(&words) | polls.get().ge(self.policy.patience.unwrap_or(0)));
            polls.set(polls.get() + 1);
        });
        let store = || {
            let (low, displaced) = words.split_at(merger.words() as usize);
            let restore = |(at, &low): (usize, &Val<'s>)| {
                let high =
                    displaced[at / DISPLACED_PER_WORD] >> (2 * (at % DISPLACED_PER_WORD) as u32);
                (low & (PUBLISHED - 1)) | (high << 30)
            };
            let node = merger.unpack(&low.iter().enumerate().map(restore).collect::<Vec<_>>());
            let spoilt = (words.iter().fold(s.u32(0), |any, &word| any | word) & SPOILT).ne(0);
            self.slots
                .set(slot, &Node { spoilt: spoilt & s.bool(merger.format.can_spoil), ..node });
        };
        s.branch(is_there(&words), store, || _ = self.lacking.atomic(Opcode::AtomicUMax, tile + 1));
    }

    /// What merges the nodes of tiles, up to `tile`. Those without `tile` were merged before, by the
    /// tile that ends them. So a fault here is either in the last row of `tile`, or has a lower twin.
    fn merger(&self, tile: &Tile<'s, 'a>, begun: Val<'s>, whole: Val<'s>) -> Merger<'s, 'a> {
        let last = (tile.start + tile.tiling.tile() as u32).min(tile.end) - 1;
        Merger { begun, whole, blamed: Some(last), ..self.slots.nodes }
    }

    fn closes(&self, number: Val<'s>) -> Val<'s> {
        (!number & (self.policy.window - 1)).eq(0)
    }

    fn last_slot(&self) -> u32 {
        self.policy.window + self.policy.window_bits + 1
    }
}

fn number<'s>(tile: &Tile<'s, '_>) -> Val<'s> {
    tile.number().cast(Ty::U32)
}

fn is_whole<'s>(tile: &Tile<'s, '_>) -> Val<'s> {
    (tile.start + tile.tiling.tile() as u32).le(tile.end)
}
