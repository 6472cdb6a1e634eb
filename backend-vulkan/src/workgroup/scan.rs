//! The prefixes of the nodes of a tile, in the promised order.
//!
//! Each item gets the *block* that ends at it: the tree of as many items as the largest power of two
//! that divides its position plus one. The prefix that ends at an item is the prefix before that
//! block, merged with the block.
//!
//! Blocks within a run are in registers. The others are in shared memory, where slot `n` stands for
//! the end of the first `n` runs. Each *stage* gives a few slots to each of a few threads, first to
//! build blocks, and then in reverse order to replace them by prefixes.

use zipwise_core::ir::Ty;

use super::nodes::{Nodes, Slots};
use crate::launch::Tile;
use crate::spirv::{Array, Shader, Val};
use crate::tuning::scan::Stages;

/// The stages over the slots from 1 to `len`.
pub(crate) struct Sweep<'s, N> {
    pub(crate) slots: Slots<'s, N>,
    /// A power of two, at most the fan for each thread.
    pub(crate) len: u32,
    pub(crate) stages: Stages,
    /// The first item, and the items of a slot.
    pub(crate) start: Val<'s>,
    pub(crate) width: u32,
}

impl<'s, N: Nodes<'s>> Sweep<'s, N> {
    /// Replaces the node in each slot by the block that ends there. It starts after a barrier, and
    /// ends before one: only the first thread may read the last slot at once.
    pub(crate) fn up(&self) {
        self.for_stages(false, |stride, first, nodes| {
            let blocks = self.build(nodes, first * self.width, stride * self.width);
            let merged = (1..).zip(&blocks).filter(|(at, _): &(u32, _)| at % 2 == 0);
            merged.for_each(|(at, block)| self.slots.set(first + stride * at, block));
        });
    }

    /// The node of all slots, for the first thread alone.
    pub(crate) fn root(&self) -> N::Node {
        self.slots.get(self.start.shader.u32(self.len))
    }

    /// Replaces the blocks by prefixes, and ends in a barrier. The first thread calls `around` for those
    /// in slot 0 and the last. The former is empty unless it `follows` something.
    pub(crate) fn spread(&self, follows: Val<'s>, around: impl FnOnce() -> [N::Node; 2]) {
        let s = follows.shader;
        s.when(s.thread().eq(0), || {
            let ends = [0, self.len].into_iter().zip(around());
            ends.for_each(|(at, node)| self.slots.set(s.u32(at), &node));
        });
        self.for_stages(true, |stride, first, blocks| {
            let prefixes = self.fold(first, follows, &blocks, stride * self.width);
            for (at, prefix) in (0_u32..).zip(prefixes).skip(1) {
                self.slots.set(first + stride * at, &prefix);
            }
        });
        s.barrier();
    }

    /// The blocks of consecutive nodes of `width` items each, `first` items from the start.
    fn build(&self, leaves: Vec<N::Node>, first: Val<'s>, width: Val<'s>) -> Vec<N::Node> {
        let mut blocks: Vec<N::Node> = Vec::new();
        for (at, mut block) in (0_u32..).zip(leaves) {
            for level in 0..at.trailing_ones() {
                let left = &blocks[(at - (1 << level)) as usize];
                block = self.merge(left, &block, (first, width), at + 1 - (1 << level)..at + 1);
            }
            blocks.push(block);
        }
        blocks
    }

    /// The prefix before each of the `blocks` that follow `slot`, which are `width` items apart.
    fn fold(
        &self,
        slot: Val<'s>,
        follows: Val<'s>,
        blocks: &[N::Node],
        width: Val<'s>,
    ) -> Vec<N::Node> {
        let mut prefixes =
            vec![self.slots.nodes.only_if(follows | slot.ne(0), self.slots.get(slot))];
        for (at, block) in (0_u32..).zip(&blocks[..blocks.len() - 1]) {
            let from = at & (at + 1);
            let before = &prefixes[from as usize];
            prefixes.push(self.merge(before, block, (slot * self.width, width), from..at + 1));
        }
        prefixes
    }

    /// Merges `left` with `right`, which is over these of the nodes of `width` items from `first` on.
    fn merge(
        &self,
        left: &N::Node,
        right: &N::Node,
        (first, width): (Val<'s>, Val<'s>),
        nodes: std::ops::Range<u32>,
    ) -> N::Node {
        let [start, end] = [nodes.start, nodes.end].map(|at| self.start + first + width * at);
        self.slots.nodes.merge(left, right, [start, end - 1])
    }

    /// Gives each thread of each stage the distance between its slots, the slot before them, and the
    /// nodes in them. There are barriers between the stages.
    fn for_stages(&self, down: bool, work: impl Fn(Val<'s>, Val<'s>, Vec<N::Node>)) {
        let (s, len, Stages { fan, rolled }) = (self.start.shader, self.len, self.stages);
        let stage = |stride: Val<'s>, fan: u32| {
            let first = s.thread() * (stride * fan);
            s.when(first.lt(len), || {
                let nodes = (1..=fan).map(|at| self.slots.get(first + stride * at));
                work(stride, first, nodes.collect());
            });
        };
        if rolled {
            return s.for_each(s.u32(len.ilog2()), |at| {
                stage(if down { s.u32(len / 2) >> at } else { s.u32(1) << at }, 2);
                s.barrier();
            });
        }
        let strides = std::iter::successors(Some(1), |stride| Some(stride * fan));
        let mut strides: Vec<_> = strides.take_while(|&stride| stride < len).collect();
        if down {
            strides.reverse();
        }
        for (at, stride) in strides.into_iter().enumerate() {
            if at > 0 {
                s.barrier();
            }
            stage(s.u32(stride), fan.min(len / stride));
        }
    }
}

/// A scan of a node for each of [`Tile::items`], whose blocks are built.
pub(crate) struct TileScan<'s, N: Nodes<'s>> {
    pub(crate) sweep: Sweep<'s, N>,
    /// The blocks of each of this thread's runs, and the slot before it.
    runs: Vec<(Vec<N::Node>, Val<'s>)>,
}

impl<'s, N: Nodes<'s>> TileScan<'s, N> {
    /// Its shared memory has at least `room` words, and is free once the prefixes have been read.
    pub(crate) fn new(
        tile: &Tile<'s, '_>,
        nodes: N,
        stages: Stages,
        room: u32,
        leaves: &[N::Node],
    ) -> Self {
        let (s, tiling) = (tile.s, tile.tiling);
        let len = tiling.threads * tiling.runs;
        let slots = Slots::new(s, nodes, len + 1, room);
        let sweep = Sweep { slots, len, stages, start: tile.start, width: tiling.run };
        let run = |(run, leaves): (u32, &[N::Node])| {
            let before = s.thread() + run * tiling.threads;
            let blocks = sweep.build(leaves.to_vec(), before * tiling.run, s.u32(1));
            sweep.slots.set(before + 1, &blocks[blocks.len() - 1]);
            (blocks, before)
        };
        let runs = (0..).zip(leaves.chunks(tiling.run as usize)).map(run).collect();
        s.barrier();
        sweep.up();
        TileScan { sweep, runs }
    }

    /// The prefixes before and after each of this thread's items, by [`Sweep::spread`].
    pub(crate) fn prefixes(
        &self,
        follows: Val<'s>,
        around: impl FnOnce() -> [N::Node; 2],
    ) -> Vec<[N::Node; 2]> {
        let (s, slots) = (follows.shader, &self.sweep.slots);
        self.sweep.spread(follows, around);
        let mut pairs = Vec::new();
        for (blocks, before) in &self.runs {
            let mut prefixes = self.sweep.fold(*before, follows, blocks, s.u32(1));
            prefixes.push(slots.get(*before + 1));
            pairs.extend(prefixes.windows(2).map(|pair| [pair[0].clone(), pair[1].clone()]));
        }
        pairs
    }
}

/// For each of some `U32`s, its sum over the threads before this one, among the first `len`. Those are
/// garbage in the other threads. `shared` has `len` words for each, and is free after a barrier.
pub(crate) fn sum_before<'s>(
    s: &'s Shader<'s>,
    values: &[Val<'s>],
    len: u32,
    shared: Array<'s>,
) -> Vec<Val<'s>> {
    /// Each round adds up this many sums of the round before.
    const FAN: u32 = 4;
    let takes_part = if len == s.target.threads { s.bool(true) } else { s.thread().lt(len) };
    let place = |value: u32, thread: Val<'s>| shared.at((thread & (len - 1)) + value * len);
    let mut sums = values.to_vec();
    for round in 0..len.ilog2().div_ceil(FAN.ilog2()) {
        s.barrier();
        s.when(takes_part, || {
            (0..).zip(&sums).for_each(|(at, &sum)| place(at, s.thread()).set(sum))
        });
        s.barrier();
        let reach = FAN.pow(round);
        for back in (reach..len).step_by(reach as usize).take(FAN as usize - 1) {
            for (at, sum) in (0..).zip(&mut sums) {
                *sum = *sum + s.thread().ge(back).select(place(at, s.thread() - back).get(), 0);
            }
        }
    }
    sums.into_iter().zip(values).map(|(sum, &own)| sum - own).collect()
}

/// [`sum_before`] of one value, with one barrier. Threads count in the order of their subgroups, which
/// have `size` threads each.
pub(crate) fn sum_before_in_subgroups<'s>(value: Val<'s>, size: u32) -> Val<'s> {
    let (s, subgroups) = (value.shader, value.shader.target.threads / size);
    let (totals, sum) = (s.shared(Ty::U32, subgroups), s.subgroup_sum_through(value, size));
    s.when(s.subgroup_thread().eq(size - 1), || totals.at(s.subgroup()).set(sum));
    s.barrier();
    let earlier =
        (0..subgroups - 1).map(|at| s.subgroup().gt(at).select(totals.at(s.u32(at)).get(), 0));
    earlier.fold(sum - value, |sum, total| sum + total)
}
