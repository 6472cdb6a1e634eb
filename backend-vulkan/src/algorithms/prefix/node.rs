//! What a scan knows about some consecutive rows, in a shader and in memory.

use zipwise_core::ir::{Role, Ty};

use super::Prefix;
use crate::algorithms::words::{join, key_layout, split};
use crate::kernel::{Context, Traced};
use crate::spirv::{Environment, Shader, Val};

/// The summary of some consecutive rows. A field that the format lacks is a constant, or empty.
#[derive(Clone)]
pub(super) struct Node<'s> {
    /// How many outputs the rows start: a `U32` within a tile of source rows, and a `U64` above.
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

/// What a node's `count` counts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Counts {
    /// Each source row has an output at its own position.
    Nothing,
    KeptRows,
    Runs,
}

/// The fields that the nodes of a scan have. Stored, they are words in the order of [`Node`], with
/// the flags in one.
pub(super) struct Format {
    pub(super) counts: Counts,
    pub(super) flagged: bool,
    /// The words of a key.
    pub(super) key_words: usize,
    /// The program's key function.
    pub(super) key: Option<Role>,
    /// The program's combining function, and the types of a value.
    pub(super) combine: Option<Role>,
    pub(super) value: Vec<Ty>,
    can_spoil: bool,
}

impl Format {
    pub(super) fn of(traced: &Traced, prefix: Prefix) -> Format {
        let (program, row) = (&traced.program, &traced.program.row);
        let (key, combine) = match prefix {
            Prefix::Compact => (None, None),
            Prefix::Scan | Prefix::ExclusiveScan => (None, Some(Role::Combine)),
            Prefix::UniqueByKey => (Some(Role::Key), None),
            Prefix::ScanByKey | Prefix::ReduceByKey => (Some(Role::Key), Some(Role::Combine)),
        };
        let counts = match prefix {
            Prefix::UniqueByKey | Prefix::ReduceByKey => Counts::Runs,
            _ if row.keep.is_some() || prefix == Prefix::Compact => Counts::KeptRows,
            _ => Counts::Nothing,
        };
        let key_words = key.map_or(0, |key| {
            let function = program.function(key);
            key_layout(function.results.iter().map(|&value| function.ty(value))).size.div_ceil(4)
        });
        let combines = combine.is_some();
        let value = row.results.iter().filter(|_| combines).map(|&value| row.ty(value)).collect();
        let own = traced.traits(false);
        let can_spoil = combines && traced.traits(true).checks && (own.checks || own.loops);
        // A node has at least one word, even where rows have no columns.
        let flagged = key.is_some()
            || can_spoil
            || (combines && (row.keep.is_some() || row.results.is_empty()));
        Format { counts, flagged, key_words: key_words as usize, key, combine, value, can_spoil }
    }

    /// What tells apart the formats of one program, and those that use no function of theirs.
    pub(super) fn choices(&self) -> [u32; 3] {
        [self.counts as u32, self.flagged.into(), self.key_words as u32]
    }

    /// The words of a node whose count is a `count`.
    pub(super) fn words(&self, count: Ty) -> u32 {
        let count = if self.counts == Counts::Nothing { 0 } else { count.bytes() / 4 };
        let value: u32 = self.value.iter().map(|ty| ty.bytes().div_ceil(4)).sum();
        count + u32::from(self.flagged) + 2 * self.key_words as u32 + value
    }

    pub(super) fn pack<'s>(&self, node: &Node<'s>) -> Vec<Val<'s>> {
        let count = (self.counts != Counts::Nothing).then_some(node.count);
        let flag = |(bit, flag): (u32, Val<'s>)| flag.cast(Ty::U32) << bit;
        let flags = (0..).zip([node.present, node.broken, node.spoilt]).map(flag);
        let flags = flags.reduce(|a, b| a | b).filter(|_| self.flagged);
        let rest = node.keys.iter().chain([&node.value]).flatten().copied();
        count.into_iter().chain(flags).chain(rest).flat_map(split).collect()
    }

    pub(super) fn unpack<'s>(&self, s: &'s Shader<'s>, count: Ty, words: &[Val<'s>]) -> Node<'s> {
        let words = &mut words.iter().copied();
        let counted = self.counts != Counts::Nothing;
        let count = if counted { join(count, words) } else { s.constant(count, 0) };
        let flags = if self.flagged { join(Ty::U32, words) } else { s.u32(1) };
        let keys = [(); 2].map(|()| words.take(self.key_words).collect());
        let value = self.value.iter().map(|&ty| join(ty, words)).collect();
        let used = [1, 2 * u32::from(self.key_words > 0), 4 * u32::from(self.can_spoil)];
        let [present, broken, spoilt] = used.map(|bit| (flags & bit).ne(0));
        Node { count, present, broken, spoilt, keys, value }
    }

    /// The node of the rows of `left` and then `right`, which end at the item `last`. Its value is
    /// garbage unless `exists`.
    pub(super) fn merge<'s>(
        &self,
        context: &Context<'s>,
        [left, right]: [&Node<'s>; 2],
        last: Val<'s>,
        exists: Val<'s>,
    ) -> Node<'s> {
        let both = left.present & right.present;
        let boundary = left.keys[1].iter().zip(&right.keys[0]);
        let joined = boundary.fold(both, |joined, (&a, &b)| joined & a.eq(b));
        let extends = joined & !right.broken;
        let spoilt = left.spoilt | right.spoilt;
        let mut value = right.value.clone();
        if let Some(function) = self.combine {
            let inputs = [&left.value[..], &right.value].concat();
            value = choose(
                extends,
                &context.call(function, &inputs, extends & exists & !spoilt, last),
                &value,
            );
        }
        let mut count = left.count + right.count;
        if self.counts == Counts::Runs {
            count = count - joined.cast(count.ty);
        }
        Node {
            count,
            present: left.present | right.present,
            broken: left.broken | right.broken | (both & !joined),
            spoilt: spoilt | self.spoils(context),
            keys: [
                choose(left.present, &left.keys[0], &right.keys[0]),
                choose(right.present, &right.keys[1], &left.keys[1]),
            ],
            value: choose(right.present, &value, &left.value),
        }
    }

    /// Whether the nodes that this thread makes from here on are spoilt.
    pub(super) fn spoils<'s>(&self, context: &Context<'s>) -> Val<'s> {
        if self.can_spoil { context.faulted() } else { context.shader.bool(false) }
    }
}

/// `if cond { yes } else { no }`, scalar by scalar.
pub(super) fn choose<'s>(cond: Val<'s>, yes: &[Val<'s>], no: &[Val<'s>]) -> Vec<Val<'s>> {
    yes.iter().zip(no).map(|(&yes, &no)| cond.select(yes, no)).collect()
}
