//! Where each item of a tile goes when the tile is stably sorted by a digit.
//!
//! A *team* of threads has consecutive items, and takes one for each of its threads in a round. It
//! has a cell for each digit in a shared table, which counts the items of the rounds before. Within a
//! round a thread finds its *peers*: the threads of its team that have the same digit.

use zipwise_core::ir::{Ty, Unary};

use super::scan::{sum_before, sum_before_in_subgroups};
use crate::launch::Tile;
use crate::spirv::{Array, Opcode, Place, Val};
use crate::tuning::sort::Teams;

pub(crate) struct Ranking<'s, 'c> {
    tile: Tile<'s, 'c>,
    teams: Teams,
    radix: u32,
    /// This thread's team, and its index in that.
    team: Val<'s>,
    member: Val<'s>,
    /// It has a word for each item too, and is free for other uses after a barrier.
    pub(crate) table: Array<'s>,
}

impl<'s, 'c> Ranking<'s, 'c> {
    /// There is at least a thread for each of the `radix` digits.
    pub(crate) fn new(tile: &Tile<'s, 'c>, teams: Teams, radix: u32) -> Self {
        let (s, size) = (tile.s, teams.size());
        let (team, member) = match teams {
            Teams::Subgroups(_) => (s.subgroup(), s.subgroup_thread()),
            Teams::HalfWords => (s.thread() / size, s.thread() & (size - 1)),
        };
        let words = (tile.tiling.threads / size * radix).max(tile.tiling.tile() as u32);
        Ranking { tile: *tile, teams, radix, team, member, table: s.shared(Ty::U32, words) }
    }

    /// This thread's index in the order of the teams. Below the radix, it is the thread's *own* digit.
    pub(crate) fn thread(&self) -> Val<'s> {
        match self.teams {
            Teams::Subgroups(size) => self.team * size + self.member,
            Teams::HalfWords => self.tile.s.thread(),
        }
    }

    /// This thread's item in each round.
    pub(crate) fn items(&self) -> Vec<Val<'s>> {
        let (size, run) = (self.teams.size(), self.tile.tiling.run);
        let first = self.tile.start + self.team * (size * run) + self.member;
        (0..run).map(|at| first + at * size).collect()
    }

    /// The *slot* of each of this thread's items, whose digits these are: its position in the sorted
    /// tile. As early as it can, a thread calls `counted` with the count of its own digit. It
    /// also gets that count and the digit's first slot.
    pub(crate) fn slots(
        &self,
        digits: &[Val<'s>],
        counted: impl FnOnce(Val<'s>),
    ) -> (Vec<Val<'s>>, [Val<'s>; 2]) {
        let (s, row) = (self.tile.s, self.team * self.radix);
        self.tile.for_each_below(self.len() * self.radix, |at| self.table.at(at).set(s.u32(0)));
        s.barrier();
        let numbers: Vec<_> = digits.iter().map(|&digit| row + digit).collect();
        let cells = numbers.iter().map(|&number| self.table.at(number));
        if self.teams != Teams::HalfWords {
            cells.clone().for_each(|cell| _ = cell.atomic(Opcode::AtomicIAdd, s.u32(1)));
            let own = self.accumulate(counted);
            // A cell's number ends in its digit. Its address is found again, and takes no register meanwhile.
            let slot = |&number: &Val<'s>| {
                let number = s.afresh(number);
                self.by_ballots(self.table.at(number), number)
            };
            let slots = numbers.iter().map(slot);
            return (slots.collect(), own);
        }
        let rank = |(round, cell)| self.by_masks(cell, round == 0);
        let ranks: Vec<_> = cells.clone().enumerate().map(rank).collect();
        let own = self.accumulate(counted);
        (cells.zip(ranks).map(|(cell, rank)| cell.get() + rank).collect(), own)
    }

    /// The number of teams.
    fn len(&self) -> u32 {
        self.tile.tiling.threads / self.teams.size()
    }

    /// Replaces the count in each cell by the first slot of those items. Gives the count and the first
    /// slot of this thread's digit.
    fn accumulate(&self, counted: impl FnOnce(Val<'s>)) -> [Val<'s>; 2] {
        let (s, radix) = (self.tile.s, self.radix);
        let has_digit =
            if radix == s.target.threads { s.bool(true) } else { self.thread().lt(radix) };
        s.barrier();
        let cells =
            (0..self.len()).map(|team| self.table.at((self.thread() & (radix - 1)) + team * radix));
        let counts: Vec<_> = cells.clone().map(|cell| cell.get() & 0xffff).collect();
        let count = counts.iter().fold(s.u32(0), |sum, &count| sum + count);
        s.when(has_digit, || counted(count));
        let first = match self.teams {
            Teams::Subgroups(size) => sum_before_in_subgroups(count, size),
            Teams::HalfWords => sum_before(s, &[count], radix, s.shared(Ty::U32, radix))[0],
        };
        s.when(has_digit, || {
            cells.zip(counts).fold(first, |start, (cell, count)| {
                cell.set(start);
                start + count
            });
        });
        s.barrier();
        [count, first]
    }

    /// Counts an item in its cell, and gives what the cell held before it. A ballot on each bit of the
    /// digit finds the peers, and the last of them writes.
    fn by_ballots(&self, cell: Place<'s>, digit: Val<'s>) -> Val<'s> {
        let (s, words) = (self.tile.s, self.teams.size().div_ceil(32));
        let mut peers = s.ballot(s.bool(true), words);
        if self.teams.size() >= 32 {
            peers.fill(s.u32(u32::MAX));
        }
        for bit in 0..self.radix.ilog2() {
            let is_set = (digit & (1 << bit)).ne(0);
            for (peers, votes) in peers.iter_mut().zip(s.ballot(is_set, words)) {
                *peers = *peers & is_set.select(votes, !votes);
            }
        }
        let (mut lower, mut is_last) = (s.u32(0), s.bool(true));
        for (word, &peers) in (0_u32..).zip(&peers) {
            let (own, bit) = (self.member >> 5, s.u32(1) << self.member);
            let mask = |in_own: Val<'s>, all: Val<'s>| match words {
                1 => in_own,
                _ => own.eq(word).select(in_own, all.select(s.u32(u32::MAX), 0)),
            };
            lower = lower + (peers & mask(bit - 1, own.gt(word))).unary(Unary::CountOnes);
            is_last = is_last & (peers & mask(!(bit * 2 - 1), own.lt(word))).eq(0);
        }
        let rank = cell.get() + lower;
        s.subgroup_barrier();
        s.when(is_last, || cell.set(rank + 1));
        s.subgroup_barrier();
        rank
    }

    /// [`Ranking::by_ballots`] without subgroups. A thread adds 1 to the low half of the cell, and its
    /// own bit to the high half, whose change then shows the peers.
    fn by_masks(&self, cell: Place<'s>, is_first: bool) -> Val<'s> {
        let s = self.tile.s;
        let (bit, mut before) = (s.u32(1 << 16) << self.member, s.u32(0));
        if !is_first {
            before = cell.get();
            s.barrier();
        }
        cell.atomic(Opcode::AtomicIAdd, bit | 1);
        s.barrier();
        let lower_peers = (cell.get() - before) & (bit - (1 << 16));
        (before & 0xffff) + lower_peers.unary(Unary::CountOnes)
    }
}
