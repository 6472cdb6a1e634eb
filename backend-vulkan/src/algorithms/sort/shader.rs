//! The two shaders of a pass of the sort. Their first word is the digit's lowest bit.

use zipwise_core::ir::{Ty, Unary};

use super::exchange::{Exchange, sum_before};
use super::keys::{self, Columns};
use super::offsets::{self, LEVELS};
use crate::algorithms::step::Tile;
use crate::algorithms::tiling::TEAM;
use crate::spirv::{Array, Opcode, Val};
use crate::tiling::Cost;

/// Larger elements go straight to their place: they would take too many registers.
const LARGEST_EXCHANGED: u32 = 8;
/// A key of up to this many operations is computed again, in place of exchanging its digit.
const CHEAP_KEY: u32 = 32;

/// Counts the digits of a tile into the first region. The columns are the regions from the third on.
///
/// If the second word is not 0, it also notes in the second region which bits of the keys it has
/// seen set, and which clear: a word of each for every word of the key.
pub(super) fn count(tile: &Tile, radix: u32) {
    let (s, thread, threads) = (tile.s, tile.s.thread(), tile.tiling.threads);
    let items = (0..tile.tiling.run).map(|at| tile.start + thread + at * threads);
    let rows: Vec<_> = items.map(|item| (item, keys::load(tile, &tile.views[2..], item))).collect();
    let keys: Vec<_> = rows.iter().map(|(_, row)| keys::compute(tile, row)).collect();

    let seen_words = 2 * keys[0].len() as u32;
    let (counts, seen) = (s.shared(Ty::U32, radix), s.shared(Ty::U32, seen_words));
    for_each_below(tile, radix, |digit| counts.at(digit).set(s.u32(0)));
    for_each_below(tile, seen_words, |at| seen.at(at).set(s.u32(0)));
    s.barrier();
    for ((item, _), key) in rows.iter().zip(&keys) {
        s.when(item.lt(tile.end), || {
            counts.at(keys::digit(tile, key, radix)).atomic(Opcode::AtomicIAdd, s.u32(1));
        });
    }
    let surveys = tile.word(1).ne(0);
    s.when(surveys, || {
        for at in 0..seen_words {
            let words = keys.iter().map(|key| key[at as usize / 2]);
            let bits =
                words.fold(s.u32(0), |bits, word| bits | if at % 2 == 0 { word } else { !word });
            seen.at(s.u32(at)).atomic(Opcode::AtomicOr, bits);
        }
    });
    s.barrier();
    for_each_below(tile, radix, |digit| {
        let cell = offsets::cell(tile, radix, tile.number(), digit);
        tile.views[0].store(cell, &[counts.at(digit).get()]);
    });
    s.when(surveys, || {
        for_each_below(tile, seen_words, |at| {
            tile.views[1].word(at, 0).atomic(Opcode::AtomicOr, seen.at(at).get());
        });
    });
}

/// Shares the numbers below `len` among the threads.
fn for_each_below<'s>(tile: &Tile<'s, '_>, len: u32, visit: impl Fn(Val<'s>)) {
    let (s, threads) = (tile.s, tile.tiling.threads);
    for first in (0..len).step_by(threads as usize) {
        let at = s.thread() + first;
        s.when(if first + threads <= len { s.bool(true) } else { at.lt(len) }, || visit(at));
    }
}

/// Moves the rows of a tile to their places. The regions are the levels of the offsets, the columns
/// that it reads and those that it writes. After the digit's bit, the words are the offsets'
/// `middle_shift` and the number of rows.
pub(super) fn spread<'s>(tile: &Tile<'s, '_>, radix: u32) {
    let (s, thread, program) = (tile.s, tile.s.thread(), tile.context.program());
    let (threads, run) = (tile.tiling.threads, tile.tiling.run);
    let (sources, targets) = tile.views[LEVELS..].split_at(program.outputs.len());

    // A team has consecutive rows, and takes one for each of its threads at a time.
    let first = tile.start + thread / TEAM * (TEAM * run) + (thread & (TEAM - 1));
    let items: Vec<_> = (0..run).map(|at| first + at * TEAM).collect();
    let rows: Vec<_> = items.iter().map(|&item| keys::load(tile, sources, item)).collect();
    let offset = offsets::lookup(tile, radix, thread & (radix - 1), tile.word(1));
    let digit = |row: &Columns<'s>| keys::digit(tile, &keys::compute(tile, row), radix);
    // Items past the end get the highest digit, and so the last slots.
    let own = |(row, item): (_, &Val<'s>)| item.lt(tile.end).select(digit(row), radix - 1);
    let digits: Vec<_> = rows.iter().zip(&items).map(own).collect();

    let table = s.shared(Ty::U32, (threads / TEAM * radix).max(threads * run));
    // For each digit, what turns the slot of a row into its place.
    let shifts = s.shared(tile.index, radix);
    let slots = rank(tile, radix, table, &digits, |start| {
        shifts.at(thread).set(offset - start.cast(tile.index));
    });
    let (filled, len) = (tile.end - tile.start, tile.wide_word(2).cast(tile.index));
    let places = |slots: &[Val<'s>], digits: &[Val<'s>]| {
        let place = |(&slot, &digit): (&Val<'s>, _)| {
            let index = shifts.at(digit).get() + slot.cast(tile.index);
            (index, slot.lt(filled) & index.lt(len))
        };
        slots.iter().zip(digits).map(place).collect::<Vec<_>>()
    };
    let store = |column: usize, elements: &[Vec<Val<'s>>], places: &[(Val<'s>, Val<'s>)]| {
        for (words, &(index, exists)) in elements.iter().zip(places) {
            s.when(exists, || targets[column].store(index, words));
        }
    };
    let load =
        |column: usize, item: Val<'s>| sources[column].load(tile.position(item.min(tile.end - 1)));

    let (narrow, wide): (Vec<_>, Vec<_>) =
        (0..sources.len()).partition(|&column| sources[column].size <= LARGEST_EXCHANGED);
    if !wide.is_empty() {
        for (&item, place) in items.iter().zip(places(&slots, &digits)) {
            wide.iter().for_each(|&column| store(column, &[load(column, item)], &[place]));
        }
    }
    if narrow.is_empty() {
        return;
    }

    let received: Vec<_> = (0..run).map(|at| thread + at * threads).collect();
    let exchange = Exchange { words: table, sent: slots, received: received.clone() };
    let cost = Cost::of(keys::function(program));
    let key_bytes: u32 = rows[0].iter().map(|words| 4 * words.len() as u32).sum();
    let recomputes = !cost.heavy && cost.operations <= CHEAP_KEY && key_bytes <= LARGEST_EXCHANGED;

    let mut sorted: Vec<Columns> = vec![vec![Vec::new(); sources.len()]; run as usize];
    let digits: Vec<_> = if recomputes {
        for column in (0..sources.len()).filter(|&column| !rows[0][column].is_empty()) {
            let elements: Vec<_> = rows.iter().map(|row| row[column].clone()).collect();
            let arrived = sorted.iter_mut().zip(exchange.pass(&elements));
            arrived.for_each(|(row, words)| row[column] = words);
        }
        sorted.iter().map(digit).collect()
    } else {
        exchange.pass(&digits.iter().map(|&digit| vec![digit]).collect::<Vec<_>>()).concat()
    };
    let places = places(&received, &digits);
    let (at_hand, others): (Vec<_>, Vec<_>) =
        narrow.into_iter().partition(|&column| !sorted[0][column].is_empty());
    for column in at_hand {
        store(column, &sorted.iter().map(|row| row[column].clone()).collect::<Vec<_>>(), &places);
    }
    for column in others {
        let elements: Vec<_> = items.iter().map(|&item| load(column, item)).collect();
        store(column, &exchange.pass(&elements), &places);
    }
}

/// The *slot* of each of this thread's items: its position in the tile, once that is stably sorted
/// by digit. The thread with a digit's number calls `first_slot` with the first slot of that digit.
///
/// `table` has a word for each team and digit. A thread adds 1 to the low half of it, and its own bit
/// to the high half. So the word before a round tells how many earlier items had the digit, and its
/// change tells which threads have it now.
fn rank<'s>(
    tile: &Tile<'s, '_>,
    radix: u32,
    table: Array<'s>,
    digits: &[Val<'s>],
    first_slot: impl FnOnce(Val<'s>),
) -> Vec<Val<'s>> {
    let (s, thread, teams) = (tile.s, tile.s.thread(), tile.tiling.threads / TEAM);
    for_each_below(tile, teams * radix, |at| table.at(at).set(s.u32(0)));
    s.barrier();

    let (row, bit) = (thread / TEAM * radix, s.u32(1 << TEAM) << (thread & (TEAM - 1)));
    let rank_in_team = |(round, &digit): (usize, &Val<'s>)| {
        let cell = table.at(row + digit);
        let mut before = s.u32(0);
        if round > 0 {
            before = cell.get();
            s.barrier();
        }
        cell.atomic(Opcode::AtomicIAdd, bit | 1);
        s.barrier();
        let lower_peers = (cell.get() - before) & (bit - (1 << TEAM));
        (before & 0xffff) + lower_peers.unary(Unary::CountOnes)
    };
    let ranks: Vec<_> = digits.iter().enumerate().map(rank_in_team).collect();
    s.barrier();

    let cells = || (0..teams).map(|team| table.at((thread & (radix - 1)) + team * radix));
    let counts: Vec<_> = cells().map(|cell| cell.get() & 0xffff).collect();
    let mut start = sum_before(s, counts.iter().fold(s.u32(0), |sum, &count| sum + count), radix);
    s.when(thread.lt(radix), || {
        first_slot(start);
        for (cell, count) in cells().zip(counts) {
            cell.set(start);
            start = start + count;
        }
    });
    s.barrier();
    digits.iter().zip(ranks).map(|(&digit, rank)| table.at(row + digit).get() + rank).collect()
}
