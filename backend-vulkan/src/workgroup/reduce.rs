//! The balanced tree over the nodes of a tile.
//!
//! A node is kept in the slot of its first leaf. So one whose right side lies past the end needs no
//! work, and the root ends up in the first slot.

use super::nodes::{Nodes, Slots};
use crate::launch::Tile;
use crate::spirv::Val;

/// The tree of `count` leaves of `width` items each, from the item `first` on. It calls `leaf` and
/// merges in the order of a sequential walk.
pub(crate) fn tree<'s, T>(
    (first, width): (Val<'s>, u32),
    count: u32,
    leaf: &mut dyn FnMut() -> T,
    merge: &dyn Fn(&T, &T, [Val<'s>; 2]) -> T,
) -> T {
    if count == 1 {
        return leaf();
    }
    let middle = first + count / 2 * width;
    let left = tree((first, width), count / 2, leaf, merge);
    let right = tree((middle, width), count / 2, leaf, merge);
    merge(&left, &right, [middle, first + (count * width).wrapping_sub(1)])
}

/// Reduces a slot for each thread in rounds that each join two nodes, and has one thread `emit` the
/// root. Where a merge can fault, the faults of lower threads are in lower items.
pub(crate) fn in_pairs<'s, N: Nodes<'s>>(
    tile: &Tile<'s, '_>,
    slots: &Slots<'s, N>,
    emit: impl FnOnce(N::Node),
) {
    let (s, thread, threads, span) =
        (tile.s, tile.s.thread(), tile.tiling.threads, tile.tiling.span());
    let round = |level: Val<'s>| {
        s.barrier();
        let half = s.u32(1) << level;
        let (left, mine) = if tile.context.traced.traits(false).checks {
            // Faults rank by thread, so a node that can fault is the work of its last thread.
            (thread + 1 - half * 2, ((thread + 1) & (half * 2 - 1)).eq(0))
        } else {
            (thread * half * 2, (thread * half * 2).lt(threads))
        };
        let middle = tile.start + (left + half) * span;
        s.when(mine & middle.lt(tile.end), || {
            let [a, b] = [left, left + half].map(|at| slots.get(at));
            slots.set(left, &slots.nodes.merge(&a, &b, [middle, middle + half * span - 1]));
        });
    };
    if tile.context.loops_may_be_cut() {
        (0..threads.ilog2()).for_each(|level| round(s.u32(level)));
    } else {
        s.for_each(s.u32(threads.ilog2()), round);
    }
    s.barrier();
    s.when(thread.eq(0), || emit(slots.get(s.u32(0))));
}

/// Reduces a slot for each run in rounds that each join up to `fan` nodes, and has one thread `emit`
/// the root. A merge must have no check and no loop.
pub(crate) fn in_fans<'s, N: Nodes<'s>>(
    tile: &Tile<'s, '_>,
    slots: &Slots<'s, N>,
    fan: u32,
    emit: impl FnOnce(N::Node),
) {
    let (s, run, len) = (tile.s, tile.tiling.run, tile.tiling.threads * tile.tiling.runs);
    let join = |first: Val<'s>, stride: u32, count: u32| {
        let mut parts = (0..count).map(|part| first + part * stride);
        let mut leaf = || {
            let at = parts.next().expect("the tree has `count` leaves");
            slots.nodes.only_if((tile.start + at * run).lt(tile.end), slots.get(at))
        };
        let merge = |left: &_, right: &_, items| slots.nodes.merge(left, right, items);
        tree((tile.start + first * run, stride * run), count, &mut leaf, &merge)
    };
    let mut stride = 1;
    while stride * fan < len {
        let first = s.thread() * (stride * fan);
        s.barrier();
        s.when(first.lt(len), || slots.set(first, &join(first, stride, fan)));
        stride *= fan;
    }
    s.barrier();
    s.when(s.thread().eq(0), || emit(join(s.u32(0), stride, len / stride)));
}
