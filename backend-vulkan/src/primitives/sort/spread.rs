//! One pass of the sort, which moves the rows of each tile to their places by one digit.

use zipwise_core::ir::Ty;

use super::chain::{BoardArgs, Chain};
use super::keys::{self, RowWords};
use crate::launch::{Pass, Region, Tile, arguments};
use crate::spirv::Val;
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
        let SpreadVals { bit, from, to, starts, next_starts, groups, .. } = args;
        let (from, to) = (&from[..], &to[..]);
        let tile = &ticket::draw(tile, args.ticket);
        let (s, radix) = (tile.s, self.0.radix());
        let ranking = Ranking::new(tile, self.0.teams, radix);
        let (thread, chain) =
            (ranking.thread(), Chain::new(tile, args.board, radix, ranking.thread()));
        let digit = |row: &RowWords<'s>| keys::digit(&keys::compute(tile, row), bit, radix);

        let items = ranking.items();
        let rows: Vec<_> = items.iter().map(|&item| keys::load(tile, from, item)).collect();
        // Items past the end get the highest digit, and so the last slots.
        let own = |(row, item): (_, &Val<'s>)| item.lt(tile.end).select(digit(row), radix - 1);
        let digits: Vec<_> = rows.iter().zip(&items).map(own).collect();
        let (slots, [count, first_slot]) = ranking.slots(&digits, |count| chain.publish(count));

        // Gives, for each digit, what turns the slot of a row into its place.
        let look_back = || {
            let start =
                join(Ty::U64, &mut starts.load(thread & (radix - 1)).into_iter()).cast(tile.index);
            let before = self.0.patience.map_or(s.u32(0), |patience| {
                chain.before(count, patience, |item| digit(&keys::load(tile, from, item)))
            });
            let (start, shifts) = (start + before.cast(tile.index), s.shared(tile.index, radix));
            s.when(thread.lt(radix), || {
                shifts.at(thread).set(start - first_slot.cast(tile.index));
                let next = (start + count.cast(tile.index)).cast(Ty::U64);
                s.when((chain.number() + 1).eq(groups), || {
                    next_starts.store(thread, &next.halves())
                });
            });
            s.barrier();
            shifts
        };
        let (filled, len) = (tile.end - tile.start, args.rows.cast(tile.index));
        let places = |shifts: crate::spirv::Array<'s>, slots: &[Val<'s>], digits: &[Val<'s>]| {
            let place = |(&slot, &digit): (&Val<'s>, _)| {
                let index = shifts.at(digit).get() + slot.cast(tile.index);
                (index, slot.lt(filled) & index.lt(len))
            };
            slots.iter().zip(digits).map(place).collect::<Vec<_>>()
        };
        let store = |column: usize, elements: &[Vec<Val<'s>>], places: &[(Val<'s>, Val<'s>)]| {
            for (words, &(index, exists)) in elements.iter().zip(places) {
                s.when(exists, || to[column].store(index, words));
            }
        };
        let load =
            |column: usize, item: Val<'s>| from[column].load(tile.position(item.min(tile.end - 1)));
        let load_all = |column| items.iter().map(|&item| load(column, item)).collect::<Vec<_>>();

        let (narrow, wide): (Vec<_>, Vec<_>) =
            (0..from.len()).partition(|&column| from[column].size <= LARGEST_EXCHANGED);
        let mut shifts = None;
        if !wide.is_empty() {
            for (&item, place) in
                items.iter().zip(places(*shifts.insert(look_back()), &slots, &digits))
            {
                wide.iter().for_each(|&column| store(column, &[load(column, item)], &[place]));
            }
        }
        if narrow.is_empty() {
            return;
        }

        let received: Vec<_> =
            (0..tile.tiling.run).map(|at| thread + at * tile.tiling.threads).collect();
        let exchange = Exchange { words: ranking.table, sent: slots, received: received.clone() };
        let cost = Cost::of(keys::function(tile.context.program()));
        let key_bytes: u32 = rows[0].iter().map(|words| 4 * words.len() as u32).sum();
        let recomputes =
            !cost.heavy && cost.operations <= CHEAP_KEY && key_bytes <= LARGEST_EXCHANGED;
        let (at_hand, others): (Vec<_>, Vec<_>) =
            narrow.into_iter().partition(|&column| recomputes && !rows[0][column].is_empty());

        let mut sorted: Vec<RowWords> = vec![vec![Vec::new(); from.len()]; received.len()];
        for &column in &at_hand {
            let elements: Vec<_> = rows.iter().map(|row| row[column].clone()).collect();
            sorted
                .iter_mut()
                .zip(exchange.pass(&elements))
                .for_each(|(row, words)| row[column] = words);
        }
        let digits: Vec<_> = match recomputes {
            true => sorted.iter().map(digit).collect(),
            false => {
                exchange.pass(&digits.iter().map(|&digit| vec![digit]).collect::<Vec<_>>()).concat()
            }
        };
        // The next column is on its way during the wait.
        let mut ahead = others.first().map(|&column| load_all(column));
        let places = places(shifts.unwrap_or_else(look_back), &received, &digits);
        for column in at_hand {
            store(
                column,
                &sorted.iter().map(|row| row[column].clone()).collect::<Vec<_>>(),
                &places,
            );
        }
        for column in others {
            store(
                column,
                &exchange.pass(&ahead.take().unwrap_or_else(|| load_all(column))),
                &places,
            );
        }
    }
}
