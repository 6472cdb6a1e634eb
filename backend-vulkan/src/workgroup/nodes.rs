//! Summaries of consecutive items, and the places that keep them.

use zipwise_core::ir::Ty;

use crate::spirv::{Array, Place, Shader, Val};

/// How the *nodes* of a reduction or a scan are kept and merged.
pub(crate) trait Nodes<'s> {
    type Node: Clone;

    /// The `U32`s of a packed node.
    fn words(&self) -> u32;

    fn pack(&self, node: &Self::Node) -> Vec<Val<'s>>;

    fn unpack(&self, words: &[Val<'s>]) -> Self::Node;

    /// The parent of two neighbours. `right_items` are the first and last item under the right one,
    /// which may be past the end.
    fn merge(&self, left: &Self::Node, right: &Self::Node, right_items: [Val<'s>; 2])
    -> Self::Node;

    /// `node`, which has no rows unless `exists`.
    fn only_if(&self, exists: Val<'s>, node: Self::Node) -> Self::Node;
}

/// Nodes in shared memory.
pub(crate) struct Slots<'s, N> {
    pub(crate) nodes: N,
    /// Word by word.
    pub(crate) array: Array<'s>,
    plane: u32,
}

impl<'s, N: Nodes<'s>> Slots<'s, N> {
    /// Declares `len` slots, in an array of at least `room` words. A thread that is alone has them in
    /// its own memory, so they may have any size.
    pub(crate) fn new(s: &'s Shader<'s>, nodes: N, len: u32, room: u32) -> Self {
        // A spare word after every 32 spreads strided accesses over the banks.
        let plane = len + len / 32;
        let words = room.max(nodes.words() * plane).max(1);
        let alone = s.target.threads == 1;
        let array = if alone { s.array(Ty::U32, words) } else { s.shared(Ty::U32, words) };
        Slots { nodes, array, plane }
    }

    pub(crate) fn get(&self, slot: Val<'s>) -> N::Node {
        self.nodes.unpack(&self.get_words(slot))
    }

    pub(crate) fn set(&self, slot: Val<'s>, node: &N::Node) {
        self.set_words(slot, self.nodes.pack(node));
    }

    pub(crate) fn get_words(&self, slot: Val<'s>) -> Vec<Val<'s>> {
        self.places(slot).map(Place::get).collect()
    }

    pub(crate) fn set_words(&self, slot: Val<'s>, words: Vec<Val<'s>>) {
        self.places(slot).zip(words).for_each(|(place, word)| place.set(word));
    }

    /// The same slots, for other nodes of the same size.
    pub(crate) fn with<M>(&self, nodes: M) -> Slots<'s, M> {
        Slots { nodes, array: self.array, plane: self.plane }
    }

    fn places(&self, slot: Val<'s>) -> impl Iterator<Item = Place<'s>> {
        let slot = slot + (slot >> 5);
        (0..self.nodes.words()).map(move |at| self.array.at(slot + at * self.plane))
    }
}

/// Some scalars in variables, where they outlive the block that made them.
pub(crate) struct Variables<'s>(Vec<Place<'s>>);

impl<'s> Variables<'s> {
    pub(crate) fn new(values: impl IntoIterator<Item = Val<'s>>) -> Self {
        Variables(values.into_iter().map(|value| value.shader.var(value)).collect())
    }

    /// `len` `U32`s.
    pub(crate) fn zeros(s: &'s Shader<'s>, len: u32) -> Self {
        Variables::new((0..len).map(|_| s.u32(0)))
    }

    pub(crate) fn get(&self) -> Vec<Val<'s>> {
        self.0.iter().map(|place| place.get()).collect()
    }

    pub(crate) fn set(&self, values: impl IntoIterator<Item = Val<'s>>) {
        self.0.iter().zip(values).for_each(|(place, value)| place.set(value));
    }
}

/// `if cond { yes } else { no }`, scalar by scalar.
pub(crate) fn choose<'s>(cond: Val<'s>, yes: &[Val<'s>], no: &[Val<'s>]) -> Vec<Val<'s>> {
    yes.iter().zip(no).map(|(&yes, &no)| cond.select(yes, no)).collect()
}
