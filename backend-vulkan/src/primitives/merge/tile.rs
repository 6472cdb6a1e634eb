//! Merges or sorts one tile in shared memory, where each row has a *slot*, and each thread a share.
//!
//! A slot holds its row's words if there is room. If not, it holds the slot where the row began, and
//! the row is read from there each time.

use zipwise_core::ir::Ty;
use zipwise_core::plan::comparing;

use super::cuts::{Pair, precedes, search};
use super::{RunVals, Runs};
use crate::launch::{Call, Pass, Tile, View};
use crate::spirv::{Array, Opcode, Place, Val};
use crate::tuning::Tiling;
use crate::workgroup::nodes::{Variables, choose};
use crate::workgroup::words::unpack;

const SHARE: u32 = comparing::SHARE as u32;
const TILE: u32 = comparing::TILE as u32;
const THREADS: u32 = TILE / SHARE;
/// The rounds of merges that sort a tile.
const ROUNDS: u32 = THREADS.ilog2();
/// The words of each plane of slots. A spare one after every 32 spreads the shares over the banks.
const PLANE: u32 = TILE + TILE / 32;
/// Rows of more words leave too few workgroups running.
const MOST_WORDS: u32 = 4;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Step {
    /// Sorts each tile on its own.
    Sort,
    /// Merges the rows that the cuts give each tile.
    Merge,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Tiles {
    step: Step,
    /// The words of a row, if slots hold those.
    words: Option<u32>,
}

impl Tiles {
    pub(super) fn new(call: &Call, step: Step) -> Tiles {
        let words: u32 = call.output_sizes().iter().map(|size| size.div_ceil(4)).sum();
        let fits =
            |words: u32| 4 * (words * PLANE + THREADS + ROUNDS) <= call.gpu.limits().shared_bytes;
        Tiles {
            step,
            words: Some(words).filter(|&words| (1..=MOST_WORDS).contains(&words) && fits(words)),
        }
    }
}

impl Pass for Tiles {
    const NAME: &'static str = "merge";
    type Args<'a> = Runs<'a>;

    fn tiling(&self) -> Tiling {
        Tiling { threads: THREADS, run: SHARE, runs: 1 }
    }

    fn computes_rows(&self) -> bool {
        false
    }

    fn write<'s>(&self, tile: &Tile<'s, '_>, runs: RunVals<'s>) {
        let (s, number) = (tile.s, tile.number().cast(tile.index));
        let pair = Pair::of(tile, &runs, number);
        // The rows as they lie, unless the cuts say otherwise.
        let mut splits = [pair.before, pair.before + pair.outputs].map(|at| at.min(pair.lens[0]));
        let mut is_cut = s.bool(true);
        if self.step == Step::Merge {
            is_cut = runs.flags.word(s.u32(0), 0).get().eq(0);
            let found = pair.splits(&runs, number);
            splits = [0, 1].map(|end| is_cut.select(found[end], splits[end]));
        }
        let slots = Slots {
            tile,
            runs: &runs,
            words: self.words,
            array: s.shared(Ty::U32, self.words.unwrap_or(1) * PLANE),
            starts: s.shared(Ty::U32, THREADS),
            contradicts: s.shared(Ty::U32, ROUNDS),
            firsts: [pair.starts[0] + splits[0], pair.starts[1] + (pair.before - splits[0])],
            middle: (splits[1] - splits[0]).cast(Ty::U32),
            len: pair.outputs.cast(Ty::U32),
        };
        tile.for_each_below(ROUNDS, |round| {
            slots.contradicts.at(round).set((!is_cut).cast(Ty::U32))
        });
        slots.fill();
        if self.step == Step::Sort {
            slots.sort();
        } else {
            let mask = slots.merge(s.u32(0), slots.middle, s.u32(TILE));
            let share = number * THREADS + s.thread().cast(tile.index);
            let store = |masks: View<'s>| {
                s.when((s.thread() * SHARE).lt(slots.len), || masks.store(share, &[mask]))
            };
            runs.masks.into_iter().for_each(store);
        }
        slots.store(number * TILE);
    }
}

struct Slots<'s, 'a> {
    tile: &'a Tile<'s, 'a>,
    runs: &'a RunVals<'s>,
    words: Option<u32>,
    array: Array<'s>,
    /// For each share, its first slot in the first run.
    starts: Array<'s>,
    /// For each round, whether the shares do not fit together.
    contradicts: Array<'s>,
    /// The first of the tile's rows in the columns of each run.
    firsts: [Val<'s>; 2],
    /// The slots that begin with the first run's rows, and with all.
    middle: Val<'s>,
    len: Val<'s>,
}

impl<'s> Slots<'s, '_> {
    fn get(&self, slot: Val<'s>) -> Vec<Val<'s>> {
        self.places(slot, 0).map(Place::get).collect()
    }

    fn set(&self, slot: Val<'s>, content: &[Val<'s>]) {
        self.set_ahead(slot, 0, content);
    }

    fn set_ahead(&self, slot: Val<'s>, ahead: u32, content: &[Val<'s>]) {
        self.places(slot, ahead).zip(content).for_each(|(place, &word)| place.set(word));
    }

    /// The words of the slot `ahead` of `slot`. That is a multiple of 32, or stays within the same 32.
    fn places(&self, slot: Val<'s>, ahead: u32) -> impl Iterator<Item = Place<'s>> {
        let (array, at) = (self.array, slot + (slot >> 5));
        (0..self.words.unwrap_or(1))
            .map(move |word| array.at(at + (ahead + ahead / 32 + word * PLANE)))
    }

    /// The words of the row that begins in `slot`, or of the one `back` rows before it in its run.
    fn fetch(&self, slot: Val<'s>, back: u32) -> Vec<Val<'s>> {
        let (is_first, index) = (slot.lt(self.middle), self.tile.index);
        let at = is_first.select(
            self.firsts[0] + slot.cast(index),
            self.firsts[1] + (slot - self.middle).cast(index),
        );
        let at = at - at.min(back);
        let column = |(first, second): (&View<'s>, &View<'s>)| match first.or(is_first, *second) {
            Some(view) => view.load(at),
            None if self.runs.second.is_none() => first.load(at),
            // Reading both takes no branch, behind which the loads would wait for each other.
            None => choose(
                is_first,
                &first.load(is_first.select(at, 0)),
                &second.load((!is_first).select(at, 0)),
            ),
        };
        self.runs.columns(0).iter().zip(self.runs.columns(1)).flat_map(column).collect()
    }

    /// The words of the row that a slot's `content` stands for.
    fn row(&self, content: &[Val<'s>]) -> Vec<Val<'s>> {
        if self.words.is_some() { content.to_vec() } else { self.fetch(content[0], 0) }
    }

    /// A row's words, column by column.
    fn columns<'w>(&self, mut words: &'w [Val<'s>]) -> impl Iterator<Item = &'w [Val<'s>]> {
        let sizes = self.runs.first.iter().map(|column| column.size.div_ceil(4) as usize);
        sizes.map(move |len| words.split_off(..len).expect("the row has each column's words"))
    }

    fn compare(&self, rows: [Vec<Val<'s>>; 2], active: Val<'s>) -> Val<'s> {
        let layouts = &self.tile.context.program().outputs;
        let leaves = |words: Vec<_>| {
            layouts.iter().zip(self.columns(&words)).flat_map(|(l, w)| unpack(l, w)).collect()
        };
        precedes(self.tile, rows.map(leaves), active)
    }

    /// Gives each slot its row. Those past the end get the last. Neighbouring threads take neighbouring
    /// slots. A merge also checks the first row of each part, which follows one of another tile.
    fn fill(&self) {
        let s = self.tile.s;
        let content = |turn: u32| {
            let slot = (s.thread() + turn * THREADS).min(self.len - 1);
            if self.words.is_some() { self.fetch(slot, 0) } else { vec![slot] }
        };
        for (turn, content) in (0..).zip(Vec::from_iter((0..SHARE).map(content))) {
            self.set_ahead(s.thread(), turn * THREADS, &content);
        }
        if self.runs.masks.is_some() {
            let first = s.thread().eq(0).select(s.u32(0), self.middle);
            s.when(s.thread().lt(2) & first.lt(self.len), || {
                self.note_disorder(
                    self.compare([0, 1].map(|back| self.fetch(first, back)), s.bool(true)),
                );
            });
        }
        s.barrier();
    }

    fn note_disorder(&self, is_found: Val<'s>) {
        let s = self.tile.s;
        s.when(is_found, || {
            _ = self.runs.flags.word(s.u32(0), 1).atomic(Opcode::AtomicOr, s.u32(1))
        });
    }

    /// Sorts each share by insertion, and then merges ever longer runs.
    fn sort(&self) {
        let (s, first) = (self.tile.s, self.tile.s.thread() * SHARE);
        let count = (self.len - first.min(self.len)).min(SHARE);
        s.for_each(count, |next| {
            let (content, at) = (self.get(first + next), s.var(first + next));
            let row = self.row(&content);
            s.repeat(|| {
                s.break_if(at.get().eq(first));
                let before = self.get(at.get() - 1);
                s.break_if(!self.compare([row, self.row(&before)], s.bool(true)));
                self.set(at.get(), &before);
                at.set(at.get() - 1);
            });
            self.set(at.get(), &content);
        });
        s.barrier();
        let round = |round: Val<'s>| {
            _ = self.merge(round, s.u32(SHARE) << round, s.u32(2 * SHARE) << round)
        };
        if self.tile.context.loops_may_be_cut() {
            (0..ROUNDS).for_each(|number| round(s.u32(number)));
        } else {
            s.for_each(s.u32(ROUNDS), round);
        }
    }

    /// Merges each `pair` slots, of which the first `width` are one run. Gives the mask of this thread's
    /// share. A merge checks its runs meanwhile.
    fn merge(&self, round: Val<'s>, width: Val<'s>, pair: Val<'s>) -> Val<'s> {
        let (s, own) = (self.tile.s, self.tile.s.thread() * SHARE);
        let start = (own & !(pair - 1)).min(self.len);
        let (middle, end) = ((start + width).min(self.len), (start + pair).min(self.len));
        let first = own.min(end);
        let row = |slot: Val<'s>| self.row(&self.get(slot));
        let low = (first + middle) - (first + middle - start).min(end);
        let a = search([low, first.min(middle)], |at| {
            self.compare([row(middle + first - 1 - at), row(at)], s.bool(true))
        });
        let b = middle + first - a;
        self.starts.at(s.thread()).set(a);

        // A head is a row's words, and ends in its slot's content.
        let (words, checks) = (self.words.unwrap_or(1), self.runs.masks.is_some());
        let head = |slot: Val<'s>| {
            let content = self.get(slot.min(TILE - 1));
            if self.words.is_some() { content } else { [self.row(&content), content].concat() }
        };
        let ([next_a, next_b], mask) = ([a, b].map(|head| s.var(head)), s.var(s.u32(0)));
        let (heads, falls) = ([a, b].map(|slot| Variables::new(head(slot))), s.var(s.bool(false)));
        let contents = Vec::from_iter((0..SHARE).map(|_| Variables::zeros(s, words)));
        s.for_each(s.u32(SHARE), |step| {
            let (has_a, has_b) = (next_a.get().lt(middle), next_b.get().lt(end));
            let [x, y] = heads.each_ref().map(Variables::get);
            let from_b = has_b & (!has_a | self.compare([y.clone(), x.clone()], has_a & has_b));
            let (slot, taken) =
                (from_b.select(next_b.get(), next_a.get()) + 1, choose(from_b, &y, &x));
            next_a.set((!from_b).select(slot, next_a.get()));
            next_b.set(from_b.select(slot, next_b.get()));
            mask.set(mask.get() | (from_b.cast(Ty::U32) << step));
            let next = head(slot);
            heads[0].set(choose(from_b, &x, &next));
            heads[1].set(choose(from_b, &next, &y));
            // Rows enter at the back and move forward, so the loop needs no indexed array.
            contents.array_windows().for_each(|[to, from]| to.set(from.get()));
            contents[SHARE as usize - 1].set(taken[taken.len() - words as usize..].to_vec());
            if checks {
                let follows = slot.lt(from_b.select(end, middle));
                falls.set(falls.get() | (follows & self.compare([next, taken], follows)));
            }
        });
        s.barrier();

        let following = self.starts.at((s.thread() + 1).min(THREADS - 1)).get();
        let agrees = next_a.get().min(middle).eq((own + SHARE).lt(end).select(following, middle));
        s.when(!agrees, || _ = self.contradicts.at(round).atomic(Opcode::AtomicOr, s.u32(1)));
        self.note_disorder(s.bool(checks) & (falls.get() | !agrees));
        s.barrier();
        s.when(self.contradicts.at(round).get().eq(0), || {
            (0..)
                .zip(&contents)
                .for_each(|(step, content)| self.set_ahead(own, step, &content.get()));
        });
        s.barrier();
        mask.get()
    }

    /// Writes the rows to the outputs from `first` on.
    fn store(&self, first: Val<'s>) {
        let (s, own) = (self.tile.s, first + self.tile.s.thread().cast(first.ty));
        let outputs: Vec<_> = self.runs.outputs.iter().map(|column| column.skip(own)).collect();
        let store = |ahead: Val<'s>, content: &[Val<'s>]| {
            s.when((s.thread() + ahead).lt(self.len), || {
                let words = self.row(content);
                outputs
                    .iter()
                    .zip(self.columns(&words))
                    .for_each(|(column, words)| column.store(ahead, words));
            });
        };
        if self.words.is_none() {
            return s.for_each(s.u32(SHARE), |turn| {
                store(turn * THREADS, &self.get(s.thread() + turn * THREADS))
            });
        }
        let content =
            |turn| Vec::from_iter(self.places(s.thread(), turn * THREADS).map(Place::get));
        for (turn, content) in (0..).zip(Vec::from_iter((0..SHARE).map(content))) {
            store(s.u32(turn * THREADS), &content);
        }
    }
}
