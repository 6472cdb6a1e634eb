//! Keeps long keys out of the nodes, and the long parts of a row that a combination only passes on.
//!
//! A shader's size grows with the words of a node, times its merges. So a pass before the scan writes
//! those parts to a *record* for each source row, and a node names the rows whose records it means.

use zipwise_core::ir::{Function, Op, Program, Role, Ty};

use super::Prefix;
use super::node::Format;
use crate::launch::{Pass, Region, Tile, View, arguments};
use crate::spirv::Val;
use crate::tuning::Tiling;
use crate::workgroup::words::{self, join, split};

/// A node holds at most this many words that it could name.
const MOST_HELD_WORDS: u32 = 24;
/// The words that are loaded at once. Both parts of a record are whole units.
const UNIT: u32 = 4;
/// The most rounds of the loop that compares two keys. A software driver counts them.
const MOST_ROUNDS: u32 = 32;

/// What the records hold.
pub(super) struct Spill {
    key_words: u32,
    /// For each leaf of a row, its type, and the side of a combination that it is passed on from if it
    /// is in the record: 0 or 1.
    leaves: Vec<(Ty, Option<usize>)>,
}

impl Spill {
    /// That of a scan whose keys have `key_words`, if it is worth having.
    pub(super) fn of(program: &Program, key_words: u32, combines: bool) -> Option<Spill> {
        let leaves = if combines { passed_on(program.function(Role::Combine)) } else { Vec::new() };
        let spill = Spill { key_words, leaves };
        // A carry has no record.
        let is_possible = !program.functions.contains_key(&Role::Carry);
        (is_possible && 2 * key_words + spill.leaf_words() > MOST_HELD_WORDS).then_some(spill)
    }

    pub(super) fn record_bytes(&self) -> u32 {
        4 * (self.key_words.next_multiple_of(UNIT) + self.leaf_words().next_multiple_of(UNIT))
    }

    /// The types of a node's value: the leaves that it holds, and the first and last row under it.
    pub(super) fn value_types(&self) -> Vec<Ty> {
        let held = self.leaves.iter().filter(|leaf| leaf.1.is_none()).map(|leaf| leaf.0);
        held.chain([Ty::U64; 2]).filter(|_| !self.leaves.is_empty()).collect()
    }

    /// The value of a node, from all `leaves` and the first and last of its rows.
    pub(super) fn value<'s>(&self, leaves: &[Val<'s>], rows: [Val<'s>; 2]) -> Vec<Val<'s>> {
        let held = self.leaves.iter().zip(leaves).filter(|(leaf, _)| leaf.1.is_none());
        held.map(|(_, &leaf)| leaf).chain(rows).filter(|_| !self.leaves.is_empty()).collect()
    }

    /// The value of the parent of two nodes, by a function that combines whole rows.
    pub(super) fn combine<'s>(
        &self,
        [left, right]: [&[Val<'s>]; 2],
        combine: impl FnOnce(&[Val<'s>]) -> Vec<Val<'s>>,
    ) -> Vec<Val<'s>> {
        let unread = |ty, _| left[0].shader.constant(ty, 0);
        let inputs = [left, right].map(|value| self.all_leaves(value, unread)).concat();
        self.value(&combine(&inputs), [left[left.len() - 2], right[right.len() - 1]])
    }

    /// The row that `value` stands for.
    pub(super) fn restore<'s>(&self, value: &[Val<'s>], records: &RecordVals<'s>) -> Vec<Val<'s>> {
        let Some(&rows) = value.last_chunk::<2>() else { return Vec::new() };
        let units = self.key_words.div_ceil(UNIT)..self.record_bytes() / 4 / UNIT;
        let mut sides = rows.map(|row| {
            let words = units.clone().flat_map(|unit| records.unit(row, row.shader.u32(unit)));
            words.collect::<Vec<_>>().into_iter()
        });
        self.all_leaves(value, |ty, side| sides.each_mut().map(|words| join(ty, words))[side])
    }

    /// Whether two rows have equal keys, and `both` exist.
    pub(super) fn same_keys<'s>(
        &self,
        rows: [Val<'s>; 2],
        both: Val<'s>,
        records: &RecordVals<'s>,
    ) -> Val<'s> {
        let (s, units) = (both.shader, self.key_words.div_ceil(UNIT));
        let (same, done) = (s.var(both), s.var(s.u32(0)));
        s.repeat_rolled(|| {
            s.break_if(!same.get() | done.get().ge(units));
            for _ in 0..units.div_ceil(MOST_ROUNDS) {
                let [a, b] = rows.map(|row| records.unit(row, done.get().min(units - 1)));
                same.set(a.into_iter().zip(b).fold(same.get(), |same, (a, b)| same & a.eq(b)));
                done.set(done.get() + 1);
            }
        });
        same.get()
    }

    fn leaf_words(&self) -> u32 {
        self.leaves
            .iter()
            .filter(|leaf| leaf.1.is_some())
            .map(|leaf| leaf.0.bytes().div_ceil(4))
            .sum()
    }

    /// The leaves that `value` holds, among those that `passed` gives for a type and a side.
    fn all_leaves<'s>(
        &self,
        value: &[Val<'s>],
        mut passed: impl FnMut(Ty, usize) -> Val<'s>,
    ) -> Vec<Val<'s>> {
        let mut held = value.iter().copied();
        let mut held = || held.next().expect("the value has the leaves that it holds");
        self.leaves
            .iter()
            .map(|&(ty, side)| side.map_or_else(&mut held, |side| passed(ty, side)))
            .collect()
    }
}

/// For each result of `combine`: its type, and the side that it copies, if nothing else reads that leaf.
fn passed_on(combine: &Function) -> Vec<(Ty, Option<usize>)> {
    let len = combine.results.len();
    let side = |at: usize| {
        (0..2).find(|side| combine.op(combine.results[at]) == Op::Input((side * len + at) as u32))
    };
    let others = (0..len).filter(|&at| side(at).is_none()).map(|at| combine.results[at]);
    let read = Function { results: others.collect(), ..combine.clone() }.pruned().inputs_read();
    let leaf = |at: usize| (combine.inputs[at], side(at).filter(|_| !read[at] && !read[len + at]));
    (0..len).map(leaf).collect()
}

arguments! {
    pub(super) struct Records<'a> => RecordVals {
        records: Region<'a>,
        /// The last row that has one. A garbage node may name any other.
        last: usize,
    }
}

impl<'s> RecordVals<'s> {
    fn unit(&self, row: Val<'s>, unit: Val<'s>) -> Vec<Val<'s>> {
        self.records.skip(row.min(self.last)).in_parts_of(4 * UNIT).load(unit)
    }
}

/// Writes the record of each source row.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct WriteRecords {
    /// With one row for each thread.
    pub(super) tiling: Tiling,
    pub(super) prefix: Prefix,
}

impl Pass for WriteRecords {
    const NAME: &'static str = "write records";
    type Args<'a> = Region<'a>;

    fn tiling(&self) -> Tiling {
        self.tiling
    }

    fn write<'s>(&self, tile: &Tile<'s, '_>, records: View<'s>) {
        let (Tile { s, context, .. }, item) = (*tile, tile.start + tile.s.thread());
        let spill = Format::of(&context.traced, self.prefix).spill.expect("the scan has records");
        s.when(item.lt(tile.end), || {
            let (leaves, kept) = context.source(item, 1).next_row();
            let mut record = Vec::new();
            if spill.key_words > 0 {
                record = words::key(s, &context.call(Role::Key, &leaves, kept, item));
                record.resize(spill.key_words.next_multiple_of(UNIT) as usize, s.u32(0));
            }
            let passed = spill.leaves.iter().zip(leaves).filter(|(leaf, _)| leaf.1.is_some());
            record.extend(passed.flat_map(|(_, leaf)| split(leaf)));
            record.resize(spill.record_bytes() as usize / 4, s.u32(0));
            s.when(kept, || records.store(tile.position(item), &record));
        });
    }
}
