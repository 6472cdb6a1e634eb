//! The rows that a stencil's threads leave undone. Few threads are at an edge, and each would hold up
//! all that run in step with it. So the whole workgroup shares their rows.

use zipwise_core::ir::Ty;

use crate::launch::Tile;
use crate::spirv::{Opcode, Val};

/// Calls `compute` with `first` and each number below `rows`, for each thread that `is_left` with those.
/// All threads must reach this.
pub(super) fn finish<'s>(
    &Tile { s, context, tiling, .. }: &Tile<'s, '_>,
    is_left: Val<'s>,
    (first, rows): (Val<'s>, u32),
    compute: impl Fn(Val<'s>, Val<'s>),
) {
    // A thread keeps only its first fault, and so has to take its rows in order.
    if context.traced.traits(true).checks || context.traced.interior.is_none() {
        return s.when(is_left, || s.for_each_rolled(rows, |row| compute(first, row)));
    }

    let (count, left) = (s.shared(Ty::U32, 1).at(s.u32(0)), s.shared(Ty::U32, tiling.threads));
    s.when(s.thread().eq(0), || count.set(s.u32(0)));
    s.barrier();
    s.when(is_left, || left.at(count.atomic(Opcode::AtomicIAdd, s.u32(1))).set(first));
    s.barrier();
    let (count, next) = (count.get(), s.var(s.thread()));
    s.repeat_rolled(|| {
        let at = next.get();
        s.break_if(at.ge(count * rows));
        // Neighbouring threads keep neighbouring columns of a band.
        let row = at / count;
        compute(left.at(at - row * count).get(), row);
        next.set(s.afresh(at + tiling.threads));
    });
}
