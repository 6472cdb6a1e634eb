//! What a scan knows about some consecutive rows, in a shader and in memory.

use zipwise_core::ir::{Role, Ty};

use super::Prefix;
use super::spill::{RecordVals, Spill};
use crate::launch::{Context, Traced};
use crate::spirv::{Environment, Val};
use crate::workgroup::load::Row;
use crate::workgroup::nodes::{Nodes, choose};
use crate::workgroup::words::{self, join, key_layout, split};

/// The summary of some consecutive rows. A field that the format lacks is a constant, or empty.
#[derive(Clone)]
pub(super) struct Node<'s> {
    /// How many outputs the rows start: a `U32` within a tile, and a `U64` above.
    pub(super) count: Val<'s>,
    /// Whether any of the rows was kept. If not, the keys and the value are garbage.
    pub(super) present: Val<'s>,
    /// Whether the kept rows have more than one run of equal keys.
    pub(super) broken: Val<'s>,
    /// Whether it comes from a thread that had faulted. It is then garbage, which is not combined:
    /// that could fault for no reason, or loop for ever.
    pub(super) spoilt: Val<'s>,
    /// The keys of the first and of the last kept row.
    pub(super) keys: [Vec<Val<'s>>; 2],
    /// The combination of the rows of the last run.
    pub(super) value: Vec<Val<'s>>,
}

impl<'s> Node<'s> {
    /// A prefix as a node within a tile, whose counts start at `base`.
    pub(super) fn counted_from(self, base: Val<'s>) -> Self {
        Node { count: (self.count - base).cast(Ty::U32), ..self }
    }
}

/// What a node's `count` counts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Counts {
    /// Each source row has an output at its own position.
    Nothing,
    KeptRows,
    Runs,
}

/// The flags share a word with the low bits of the count.
const FLAG_BITS: u32 = 3;

/// The fields that the nodes of a scan have.
pub(super) struct Format {
    pub(super) counts: Counts,
    /// Whether a filter may leave a node without rows, and that matters.
    pub(super) sparse: bool,
    pub(super) can_spoil: bool,
    /// The words that stand for a key, or 0.
    pub(super) key_words: usize,
    /// Whether it has a value, and the types of that.
    pub(super) combines: bool,
    value: Vec<Ty>,
    /// What it names by the position of a row, and does not hold.
    pub(super) spill: Option<Spill>,
}

impl Format {
    pub(super) fn of(traced: &Traced, prefix: Prefix) -> Format {
        use Prefix::*;
        let (program, row) = (&traced.program, &traced.program.row);
        let keyed = !matches!(prefix, Compact | Scan | ExclusiveScan);
        let combines = !matches!(prefix, Compact | UniqueByKey);
        let counts = match prefix {
            UniqueByKey | ReduceByKey => Counts::Runs,
            _ if row.keep.is_some() || prefix == Compact => Counts::KeptRows,
            _ => Counts::Nothing,
        };
        let key = keyed.then(|| program.function(Role::Key));
        let key = key.map(|key| key_layout(key.results.iter().map(|&value| key.ty(value))));
        let key_words = key.map_or(0, |key| key.size.div_ceil(4));
        let (own, spill) = (traced.traits(false), Spill::of(program, key_words, combines));
        let leaves = row.results.iter().filter(|_| combines).map(|&value| row.ty(value));
        Format {
            counts,
            sparse: row.keep.is_some() && prefix != Compact,
            can_spoil: combines && traced.traits(true).checks && (own.checks || own.loops),
            key_words: if keyed && spill.is_some() { 2 } else { key_words as usize },
            combines,
            value: spill.as_ref().map_or_else(|| leaves.collect(), Spill::value_types),
            spill,
        }
    }

    /// The words of a node whose count is a `count`.
    pub(super) fn words(&self, count: Ty) -> u32 {
        let value: u32 = self.value.iter().map(|ty| ty.bytes().div_ceil(4)).sum();
        self.head(count).map_or(0, |ty| ty.bytes() / 4) + 2 * self.key_words as u32 + value
    }

    /// The type of the number that holds the count and the flags. A node is never without words.
    fn head(&self, count: Ty) -> Option<Ty> {
        match self.counts {
            Counts::Nothing => (self.flag_bits() > 0 || self.value.is_empty()).then_some(Ty::U32),
            _ => Some(count),
        }
    }

    fn flag_bits(&self) -> u32 {
        if self.sparse || self.can_spoil || self.key_words > 0 { FLAG_BITS } else { 0 }
    }
}

/// The nodes of some items: rows, or tiles.
#[derive(Clone, Copy)]
pub(super) struct Merger<'s, 'a> {
    pub(super) context: &'a Context<'s>,
    pub(super) format: &'a Format,
    pub(super) records: Option<&'a RecordVals<'s>>,
    /// The type of a count.
    pub(super) count: Ty,
    /// The number of items that have a source row, and of those that have all of theirs.
    pub(super) begun: Val<'s>,
    pub(super) whole: Val<'s>,
    /// The item that gets the blame for faults, if not the last under the node.
    pub(super) blamed: Option<Val<'s>>,
}

impl<'s> Merger<'s, '_> {
    /// The node of one row. Without a filter, rows past the end count as part of the last run.
    pub(super) fn leaf(&self, row: &Row<'s>, item: Val<'s>) -> Node<'s> {
        let (Merger { context, format, .. }, s) = (self, item.shader);
        let position = context.first() + item.cast(Ty::U64);
        let key = match format.key_words {
            0 => Vec::new(),
            _ if format.spill.is_some() => split(position),
            _ => words::key(s, &context.call(Role::Key, &row.leaves, row.kept, item)),
        };
        let present = if format.sparse { row.kept } else { s.bool(true) };
        let counted = match format.counts {
            Counts::Nothing => s.bool(false),
            Counts::KeptRows => row.kept,
            Counts::Runs => present,
        };
        Node {
            count: counted.select(s.constant(self.count, 1), 0),
            present,
            broken: s.bool(false),
            spoilt: self.spoils(),
            keys: [key.clone(), key],
            value: match &format.spill {
                Some(spill) => spill.value(&row.leaves, [position; 2]),
                None => row.leaves[..format.value.len()].to_vec(),
            },
        }
    }

    /// Whether the first kept row of `right` is in the last run of `left`.
    pub(super) fn joins(&self, left: &Node<'s>, right: &Node<'s>) -> Val<'s> {
        let (both, keys) = (left.present & right.present, [&left.keys[1], &right.keys[0]]);
        if let Some((spill, records)) = self.spilled().filter(|_| self.format.key_words > 0) {
            return spill.same_keys(keys.map(|row| Val::join(row[0], row[1])), both, records);
        }
        keys[0].iter().zip(keys[1]).fold(both, |joined, (&a, &b)| joined & a.eq(b))
    }

    /// The leaves of the row that a node's `value` stands for.
    pub(super) fn row(&self, value: &[Val<'s>]) -> Vec<Val<'s>> {
        self.spilled()
            .map_or_else(|| value.to_vec(), |(spill, records)| spill.restore(value, records))
    }

    fn spilled(&self) -> Option<(&Spill, &RecordVals<'s>)> {
        self.format.spill.as_ref().zip(self.records)
    }

    /// Whether the nodes that this thread makes from here on are spoilt.
    fn spoils(&self) -> Val<'s> {
        if self.format.can_spoil { self.context.faulted() } else { self.context.shader.bool(false) }
    }
}

impl<'s> Nodes<'s> for Merger<'s, '_> {
    type Node = Node<'s>;

    fn words(&self) -> u32 {
        self.format.words(self.count)
    }

    fn pack(&self, node: &Node<'s>) -> Vec<Val<'s>> {
        let head = self.format.head(self.count).map(|ty| {
            let flags = [node.present, node.broken, node.spoilt];
            let flags = (0..self.format.flag_bits()).zip(flags);
            let count = node.count.cast(ty) << self.format.flag_bits();
            flags.fold(count, |head, (bit, flag)| head | flag.select(head.like(1 << bit), 0))
        });
        let rest = node.keys.iter().chain([&node.value]).flatten().copied();
        head.into_iter().chain(rest).flat_map(split).collect()
    }

    fn unpack(&self, words: &[Val<'s>]) -> Node<'s> {
        let (s, format, words) = (self.context.shader, self.format, &mut words.iter().copied());
        let head = format.head(self.count).map_or(s.u32(0), |ty| join(ty, words));
        let flag = |bit: u32, used: bool| s.bool(used) & (head.cast(Ty::U32) & (1 << bit)).ne(0);
        Node {
            count: match format.counts {
                Counts::Nothing => s.constant(self.count, 0),
                _ => head >> format.flag_bits(),
            },
            present: flag(0, format.sparse) | s.bool(!format.sparse),
            broken: flag(1, format.key_words > 0),
            spoilt: flag(2, format.can_spoil),
            keys: [(); 2].map(|()| words.take(format.key_words).collect()),
            value: format.value.iter().map(|&ty| join(ty, words)).collect(),
        }
    }

    /// Its value is garbage unless all its items are whole.
    fn merge(&self, left: &Node<'s>, right: &Node<'s>, [first, last]: [Val<'s>; 2]) -> Node<'s> {
        let (format, both) = (self.format, left.present & right.present);
        let mut joined = self.joins(left, right);
        if format.counts == Counts::Runs && !format.sparse {
            joined = joined | (both & first.ge(self.begun));
        }
        let (extends, spoilt) = (joined & !right.broken, left.spoilt | right.spoilt);
        let mut value = right.value.clone();
        if format.combines {
            let (active, blamed) =
                (extends & last.lt(self.whole) & !spoilt, self.blamed.unwrap_or(last));
            let combine =
                |inputs: &[Val<'s>]| self.context.call(Role::Combine, inputs, active, blamed);
            let sides = [&left.value[..], &right.value];
            let combined = match format.spill.as_ref().filter(|_| !value.is_empty()) {
                Some(spill) => spill.combine(sides, combine),
                None => combine(&sides.concat()),
            };
            value = choose(extends, &combined, &value);
        }
        let mut count = left.count + right.count;
        if format.counts == Counts::Runs {
            count = count - joined.cast(count.ty);
        }
        Node {
            count,
            present: left.present | right.present,
            broken: left.broken | right.broken | (both & !joined),
            spoilt: spoilt | self.spoils(),
            keys: [
                choose(left.present, &left.keys[0], &right.keys[0]),
                choose(right.present, &right.keys[1], &left.keys[1]),
            ],
            value: choose(right.present, &value, &left.value),
        }
    }

    fn only_if(&self, exists: Val<'s>, node: Node<'s>) -> Node<'s> {
        Node { present: node.present & exists, ..node }
    }
}
