//! How a tile learns how many rows before it have each digit, without an unbounded wait.
//!
//! On the *board* each tile has a word for each digit. It publishes its own count there, and later the
//! total up to it. The thread with a digit's number adds up the words before its own until it meets a
//! total. If one stays empty for too long, the workgroup counts that tile itself.

use std::cell::Cell;

use zipwise_core::error::Result;
use zipwise_core::ir::Ty;

use crate::launch::{Region, Tile, arguments};
use crate::primitives::columns::allocate;
use crate::runtime::{Buffer, Gpu};
use crate::spirv::{Array, Opcode, Val};

/// A word has a count, a bit that says it is a total, and the parity of the dispatch that wrote it.
/// So the board needs no clearing between dispatches.
const TOTAL: u32 = 1 << 30;
const PARITY: u32 = 1 << 31;
/// The words that a thread asks for at once.
const REACH: u32 = 4;

pub(super) struct Board {
    words: Buffer,
    radix: u32,
    /// The tiles of the last dispatch, and its parity.
    last: Cell<(usize, u32)>,
}

arguments! {
    pub(super) struct BoardArgs<'a> => BoardVals {
        words: Region<'a>,
        parity: u32,
    }
}

impl Board {
    pub(super) fn new(gpu: &Gpu, tiles: usize, radix: u32) -> Result<Board> {
        Ok(Board { words: allocate(gpu, 4 * radix, tiles)?, radix, last: Cell::new((1, 0)) })
    }

    /// The argument for the next dispatch, which has `tiles`.
    pub(super) fn next(&self, tiles: usize) -> Result<BoardArgs<'_>> {
        let (words, (written, last)) =
            (Region::of(&self.words, 4, tiles * self.radix as usize), self.last.get());
        if tiles > written {
            words.fill(last)?;
        }
        self.last.set((tiles, last ^ PARITY));
        Ok(BoardArgs { words, parity: last ^ PARITY })
    }
}

/// A tile's place on the board.
pub(super) struct Chain<'s, 'c> {
    tile: Tile<'s, 'c>,
    board: BoardVals<'s>,
    radix: u32,
    /// This thread's own digit, if it is below the radix.
    digit: Val<'s>,
}

impl<'s, 'c> Chain<'s, 'c> {
    pub(super) fn new(
        tile: &Tile<'s, 'c>,
        board: BoardVals<'s>,
        radix: u32,
        digit: Val<'s>,
    ) -> Self {
        Chain { tile: *tile, board, radix, digit }
    }

    /// The tile's position in its dispatch.
    pub(super) fn number(&self) -> Val<'s> {
        (self.tile.start - self.tile.context.start()) >> self.tile.tiling.tile().ilog2()
    }

    /// Publishes the count of this thread's digit.
    pub(super) fn publish(&self, count: Val<'s>) {
        self.set(count | self.number().eq(0).select(count.like(TOTAL.into()), 0));
    }

    /// How many rows of the dispatch before the tile have this thread's digit. `count` is what it
    /// published. `digit_of` gives the digit of an item.
    pub(super) fn before(
        &self,
        count: Val<'s>,
        patience: u32,
        digit_of: impl Fn(Val<'s>) -> Val<'s>,
    ) -> Val<'s> {
        let (s, radix) = (self.tile.s, self.radix);
        let has_digit = self.digit.lt(radix);
        // The number of tiles that are yet to be added, and the highest such number that is stuck.
        let (left, stuck) =
            (s.var(has_digit.select(self.number(), 0)), s.shared(Ty::U32, 1).at(s.u32(0)));
        let (sum, counts) = (s.var(s.u32(0)), s.shared(Ty::U32, radix));
        s.repeat_rolled(|| {
            s.when(s.thread().eq(0), || stuck.set(s.u32(0)));
            s.barrier();
            let polls = s.var(s.u32(0));
            s.repeat_rolled(|| {
                s.break_if(left.get().eq(0) | polls.get().gt(patience));
                let (added, still_left) = self.add_published(left.get());
                polls.set(polls.get() + still_left.eq(left.get()).cast(Ty::U32));
                sum.set(sum.get() + added);
                left.set(still_left);
                s.when(still_left.eq(0), || self.set((sum.get() + count) | TOTAL));
            });
            s.when(left.get().ne(0), || _ = stuck.atomic(Opcode::AtomicUMax, left.get()));
            s.barrier();
            let stuck = stuck.get();
            s.break_if(stuck.eq(0));
            self.count_tile(stuck - 1, counts, &digit_of);
            s.when(left.get().eq(stuck), || {
                sum.set(sum.get() + counts.at(self.digit).get());
                left.set(stuck - 1);
                s.when(stuck.eq(1), || self.set((sum.get() + count) | TOTAL));
            });
        });
        sum.get()
    }

    /// Adds up what is there of the last of the `left` tiles. Gives that, and how many are then left.
    fn add_published(&self, mut left: Val<'s>) -> (Val<'s>, Val<'s>) {
        let s = self.tile.s;
        let word = |back: u32| {
            let tile = left - (left.min(back + 1));
            self.board.words.word(tile * self.radix + self.digit, 0).get_atomically()
                ^ self.board.parity
        };
        let (words, mut sum, mut goes_on) =
            ((0..REACH).map(word).collect::<Vec<_>>(), s.u32(0), s.bool(true));
        for word in words {
            goes_on = goes_on & word.lt(PARITY) & left.ne(0);
            sum = sum + goes_on.select(word & (TOTAL - 1), 0);
            left = goes_on.select(word.lt(TOTAL).select(left - 1, 0), left);
        }
        (sum, left)
    }

    /// Counts the digits of the whole tile `number` into `counts`.
    fn count_tile(
        &self,
        number: Val<'s>,
        counts: Array<'s>,
        digit_of: impl Fn(Val<'s>) -> Val<'s>,
    ) {
        let (tile, s) = (&self.tile, self.tile.s);
        let first = tile.context.start() + number * tile.tiling.tile() as u32 + s.thread();
        tile.for_each_below(self.radix, |digit| counts.at(digit).set(s.u32(0)));
        s.barrier();
        s.for_each_rolled(tile.tiling.run, |done| {
            let digit = digit_of(first + done * tile.tiling.threads);
            counts.at(digit).atomic(Opcode::AtomicIAdd, s.u32(1));
        });
        s.barrier();
    }

    fn set(&self, word: Val<'s>) {
        let cell = self.number() * self.radix + self.digit;
        self.board.words.word(cell, 0).set_atomically(word | self.board.parity);
    }
}
