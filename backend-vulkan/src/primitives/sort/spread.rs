//! One pass of the sort, which moves the rows of each tile to their places by one digit.

use std::cell::LazyCell;

use zipwise_core::ir::Ty;

use super::chain::{BoardArgs, Chain};
use super::keys::{self, RowWords};
use crate::launch::{Pass, Region, Tile, arguments};
use crate::spirv::{Array, Val};
use crate::tuning::sort::SortPolicy;
use crate::tuning::{Cost, Tiling};
use crate::workgroup::exchange::Exchange;
use crate::workgroup::rank::Ranking;
use crate::workgroup::ticket::{self, Ticket};
use crate::workgroup::words::join;

/// Larger elements go straight to their place: they would take too many registers.
const LARGEST_EXCHANGED: u32 = 8;
/// A key of up to this many operations is computed again, in place of exchanging its digit.
const CHEAP_KEY: u32 = 32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Spread(pub(super) SortPolicy);

arguments! {
    pub(super) struct SpreadArgs<'a> => SpreadVals {
        /// The digit's lowest bit.
        bit: u32,
        /// The length of the columns.
        rows: usize,
        from: &'a [Region<'a>],
        to: &'a [Region<'a>],
        /// For each value of the digit, where the first such row of this dispatch goes, and of the next.
        starts: Region<'a>,
        next_starts: Region<'a>,
        groups: u32,
        board: BoardArgs<'a>,
        ticket: Option<Ticket<'a>>,
    }
}

impl Pass for Spread {
    const NAME: &'static str = "spread rows";
    type Args<'a> = SpreadArgs<'a>;

    fn tiling(&self) -> Tiling {
        self.0.tiling
    }

    fn computes_rows(&self) -> bool {
        false
    }

    fn write<'s>(&self, tile: &Tile<'s, '_>, args: SpreadVals<'s>) {
        let (tile, radix) = (&ticket::draw(tile, args.ticket.clone()), self.0.radix());
        let ranking = Ranking::new(tile, self.0.teams, radix);
        let chain = Chain::new(tile, args.board.clone(), radix, ranking.thread());
        let mover = Mover { tile, policy: self.0, args, items: ranking.items(), ranking, chain };
        let rows: Vec<_> =
            mover.items.iter().map(|&item| keys::load(tile, &mover.args.from, item)).collect();
        // Items past the end get the highest digit, and so the last slots.
        let digit =
            |(row, item): (_, &Val<'s>)| item.lt(tile.end).select(mover.digit(row), radix - 1);
        let digits: Vec<_> = rows.iter().zip(&mover.items).map(digit).collect();
        let (slots, own) = mover.ranking.slots(&digits, |count| mover.chain.publish(count));

        let (narrow, wide): (Vec<_>, Vec<_>) = (0..mover.args.from.len())
            .partition(|&column| mover.args.from[column].size <= LARGEST_EXCHANGED);
        let shifts = LazyCell::new(|| mover.look_back(own));
        if !wide.is_empty() {
            for (&item, place) in mover.items.iter().zip(mover.places(*shifts, &slots, &digits)) {
                wide.iter()
                    .for_each(|&column| mover.store(column, [mover.load(column, item)], &[place]));
            }
        }
        if !narrow.is_empty() {
            mover.exchange(narrow, &rows, &digits, slots, || *shifts);
        }
    }
}

/// Where a row goes, and whether it exists.
type Destination<'s> = (Val<'s>, Val<'s>);

struct Mover<'s, 'a> {
    tile: &'a Tile<'s, 'a>,
    policy: SortPolicy,
    args: SpreadVals<'s>,
    ranking: Ranking<'s, 'a>,
    chain: Chain<'s, 'a>,
    /// This thread's.
    items: Vec<Val<'s>>,
}

impl<'s> Mover<'s, '_> {
    /// Moves `columns` through shared memory, so that neighbouring threads write neighbouring rows.
    /// `rows` has what this thread's keys read. It asks for the `shifts` as late as it can.
    fn exchange(
        &self,
        columns: Vec<usize>,
        rows: &[RowWords<'s>],
        digits: &[Val<'s>],
        slots: Vec<Val<'s>>,
        shifts: impl FnOnce() -> Array<'s>,
    ) {
        let Tiling { threads, run, .. } = self.tile.tiling;
        let received = (0..run).map(|at| self.ranking.thread() + at * threads).collect();
        let exchange = Exchange { words: self.ranking.table, sent: slots, received };
        let cost = Cost::of(keys::function(self.tile.context.program()));
        let key_bytes: u32 = rows[0].iter().map(|words| 4 * words.len() as u32).sum();
        let recomputes =
            !cost.heavy && cost.operations <= CHEAP_KEY && key_bytes <= LARGEST_EXCHANGED;
        let (at_hand, others): (Vec<_>, Vec<_>) =
            columns.into_iter().partition(|&column| recomputes && !rows[0][column].is_empty());

        let mut sorted: Vec<RowWords> = vec![vec![Vec::new(); rows[0].len()]; rows.len()];
        for &column in &at_hand {
            let elements: Vec<_> = rows.iter().map(|row| row[column].clone()).collect();
            sorted
                .iter_mut()
                .zip(exchange.pass(&elements))
                .for_each(|(row, words)| row[column] = words);
        }
        let digits: Vec<_> = match recomputes {
            true => sorted.iter().map(|row| self.digit(row)).collect(),
            false => {
                exchange.pass(&Vec::from_iter(digits.iter().map(|&digit| vec![digit]))).concat()
            }
        };
        let load = |column| Vec::from_iter(self.items.iter().map(|&item| self.load(column, item)));
        // The next column is on its way during the wait.
        let mut ahead = others.first().map(|&column| load(column));
        let places = self.places(shifts(), &exchange.received, &digits);
        for column in at_hand {
            self.store(column, sorted.iter().map(|row| row[column].clone()), &places);
        }
        for column in others {
            self.store(
                column,
                exchange.pass(&ahead.take().unwrap_or_else(|| load(column))),
                &places,
            );
        }
    }

    /// For each digit, what turns the slot of a row into its place. A thread gives the count and the
    /// first slot of its own digit.
    fn look_back(&self, [count, first_slot]: [Val<'s>; 2]) -> Array<'s> {
        let (Mover { tile, args, chain, .. }, own, radix) =
            (self, self.ranking.thread(), self.policy.radix());
        let s = tile.s;
        let start = join(Ty::U64, &mut args.starts.load(own & (radix - 1)).into_iter());
        let before = self.policy.patience.map_or(s.u32(0), |patience| {
            chain.before(count, patience, |item| self.digit(&keys::load(tile, &args.from, item)))
        });
        let (start, shifts) =
            (start.cast(tile.index) + before.cast(tile.index), s.shared(tile.index, radix));
        s.when(own.lt(radix), || {
            shifts.at(own).set(start - first_slot.cast(tile.index));
            let next = (start + count.cast(tile.index)).cast(Ty::U64);
            s.when((chain.number() + 1).eq(args.groups), || {
                args.next_starts.store(own, &next.halves())
            });
        });
        s.barrier();
        shifts
    }

    fn places(
        &self,
        shifts: Array<'s>,
        slots: &[Val<'s>],
        digits: &[Val<'s>],
    ) -> Vec<Destination<'s>> {
        let Tile { start, end, index, .. } = *self.tile;
        let place = |(&slot, &digit): (&Val<'s>, _)| {
            let at = shifts.at(digit).get() + slot.cast(index);
            (at, slot.lt(end - start) & at.lt(self.args.rows.cast(index)))
        };
        slots.iter().zip(digits).map(place).collect()
    }

    fn digit(&self, row: &RowWords<'s>) -> Val<'s> {
        keys::digit(&keys::compute(self.tile, row), self.args.bit, self.policy.radix())
    }

    fn load(&self, column: usize, item: Val<'s>) -> Vec<Val<'s>> {
        self.args.from[column].load(self.tile.position(item.min(self.tile.end - 1)))
    }

    fn store(
        &self,
        column: usize,
        elements: impl IntoIterator<Item = Vec<Val<'s>>>,
        places: &[Destination<'s>],
    ) {
        for (words, &(at, exists)) in elements.into_iter().zip(places) {
            self.tile.s.when(exists, || self.args.to[column].store(at, &words));
        }
    }
}
