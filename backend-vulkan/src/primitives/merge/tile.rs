//! Merges or sorts one tile in shared memory, where each row has a *slot*, and each thread a share.
//!
//! A slot holds its row's words if there is room. If not, it holds the slot where the row began, and
//! the row is read from there each time.

use zipwise_core::ir::Ty;
use zipwise_core::plan::comparing;

use super::cuts::{Pair, precedes, search};
use super::{RunVals, Runs};
use crate::launch::{Call, Pass, Tile, View};
use crate::spirv::{Array, Opcode, Val};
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
        let at = slot + (slot >> 5);
        (0..self.words.unwrap_or(1)).map(|word| self.array.at(at + word * PLANE).get()).collect()
    }

    fn set(&self, slot: Val<'s>, content: &[Val<'s>]) {
        let at = slot + (slot >> 5);
        (0..).zip(content).for_each(|(word, &value)| self.array.at(at + word * PLANE).set(value));
    }

    /// The words of the row that begins in `slot`, or of the one `back` rows before it in its run.
    fn fetch(&self, slot: Val<'s>, back: u32) -> Vec<Val<'s>> {
        let (is_first, index) = (slot.lt(self.middle), self.tile.index);
        let at = is_first.select(
            self.firsts[0] + slot.cast(index),
            self.firsts[1] + (slot - self.middle).cast(index),
        );
        let at = at - at.min(back);
        let words = |run, at| {
            self.runs.columns(run).iter().flat_map(|column| column.load(at)).collect::<Vec<_>>()
        };
        if self.runs.second.is_none() {
            return words(0, at);
        }
        // Reading both takes no branch, behind which the loads would wait for each other.
        choose(is_first, &words(0, is_first.select(at, 0)), &words(1, (!is_first).select(at, 0)))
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

    /// Visits this thread's slots, which lie so that neighbouring threads have neighbouring ones.
    fn in_turn(&self, visit: impl Fn(Val<'s>)) {
        let s = self.tile.s;
        s.for_each(s.u32(SHARE), |turn| visit(turn * THREADS + s.thread()));
    }

    /// Gives each slot its row. Those past the end get the last. A merge checks its runs meanwhile.
    fn fill(&self) {
        let s = self.tile.s;
        let own = |slot: Val<'s>| slot.min(self.len - 1);
        let slots: Vec<_> = (0..SHARE).map(|turn| s.thread() + turn * THREADS).collect();
        let content = |&slot: &Val<'s>| {
            if self.words.is_some() { self.fetch(own(slot), 0) } else { vec![own(slot)] }
        };
        let contents: Vec<_> = slots.iter().map(content).collect();
        slots.iter().zip(&contents).for_each(|(&slot, content)| self.set(slot, content));
        s.barrier();
        if self.runs.masks.is_some() {
            let falls = s.var(s.bool(false));
            let note =
                |rows, active| falls.set(falls.get() | (active & self.compare(rows, active)));
            self.in_turn(|slot| {
                let rows = [slot, slot - slot.min(1)].map(|slot| self.row(&self.get(slot)));
                note(rows, slot.lt(self.len) & slot.ne(self.middle));
            });
            // The first row of each part follows one of another tile.
            let first = s.thread().eq(0).select(s.u32(0), self.middle);
            s.when(s.thread().lt(2) & first.lt(self.len), || {
                note([0, 1].map(|back| self.fetch(first, back)), s.bool(true))
            });
            s.when(falls.get(), || {
                _ = self.runs.flags.word(s.u32(0), 1).atomic(Opcode::AtomicOr, s.u32(1))
            });
        }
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
    /// share.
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

        let within = |slot: Val<'s>| slot.min(TILE - 1);
        let ([next_a, next_b], mask) = ([a, b].map(|head| s.var(head)), s.var(s.u32(0)));
        let heads = [a, b].map(|head| Variables::new(row(within(head))));
        s.for_each(s.u32(SHARE), |step| {
            let (has_a, has_b) = (next_a.get().lt(middle), next_b.get().lt(end));
            let [x, y] = heads.each_ref().map(Variables::get);
            let from_b = has_b & (!has_a | self.compare([y.clone(), x.clone()], has_a & has_b));
            next_a.set(next_a.get() + (has_a & !from_b).cast(Ty::U32));
            next_b.set(next_b.get() + from_b.cast(Ty::U32));
            mask.set(mask.get() | (from_b.cast(Ty::U32) << step));
            let next = row(within(from_b.select(next_b.get(), next_a.get())));
            heads[0].set(choose(from_b, &x, &next));
            heads[1].set(choose(from_b, &next, &y));
        });
        s.barrier();

        let following = self.starts.at((s.thread() + 1).min(THREADS - 1)).get();
        let agrees = next_a.get().eq((own + SHARE).lt(end).select(following, middle));
        s.when(!agrees, || _ = self.contradicts.at(round).atomic(Opcode::AtomicOr, s.u32(1)));
        let (mask, mut heads) = (mask.get(), [a, b]);
        let take = |step: u32| {
            let from_b = (mask >> step) & 1;
            let slot = from_b.ne(0).select(heads[1], heads[0]);
            heads = [heads[0] + (from_b ^ 1), heads[1] + from_b];
            self.get(within(slot))
        };
        let contents: Vec<_> = (0..SHARE).map(take).collect();
        s.barrier();
        s.when(self.contradicts.at(round).get().eq(0), || {
            (0..).zip(&contents).for_each(|(step, content)| self.set(own + step, content));
        });
        s.barrier();
        mask
    }

    /// Writes the rows to the outputs from `first` on.
    fn store(&self, first: Val<'s>) {
        let outputs: Vec<_> = self.runs.outputs.iter().map(|column| column.skip(first)).collect();
        self.in_turn(|slot| {
            self.tile.s.when(slot.lt(self.len), || {
                let words = self.row(&self.get(slot));
                outputs
                    .iter()
                    .zip(self.columns(&words))
                    .for_each(|(column, words)| column.store(slot, words));
            });
        });
    }
}
