//! One of a terminal's shaders, with a workgroup for each tile of its items.

use std::hash::Hash;

use zipwise_core::ir::Ty;

use super::{Argument, Context};
use crate::spirv::{Shader, Val};
use crate::tuning::Tiling;

/// A shader of a job. Its code is written from this value, the program, the device's limits and the
/// shapes of its arguments, and those are its key in the cache.
pub(crate) trait Pass: Copy + Eq + Hash + Send + Sync + 'static {
    /// Shown by profilers and debuggers.
    const NAME: &'static str;

    type Args<'a>: Argument<'a>;

    fn tiling(&self) -> Tiling;

    /// Whether it calls the row function. If so, its first lanes are the columns.
    fn computes_rows(&self) -> bool {
        true
    }

    /// How many ranks of faults a workgroup takes.
    fn ranks(&self) -> u32 {
        self.tiling().threads
    }

    fn write<'s>(&self, tile: &Tile<'s, '_>, args: <Self::Args<'s> as Argument<'s>>::InShader);
}

/// What a workgroup starts from. *Items* are `U32` positions within the launch's piece.
#[derive(Clone, Copy)]
pub(crate) struct Tile<'s, 'c> {
    pub(crate) s: &'s Shader<'s>,
    pub(crate) context: &'c Context<'s>,
    pub(crate) tiling: Tiling,
    /// The workgroup's first item.
    pub(crate) start: Val<'s>,
    /// The end of the piece.
    pub(crate) end: Val<'s>,
    /// A type that can count the elements of each region among the pass's arguments.
    pub(crate) index: Ty,
}

impl<'s> Tile<'s, '_> {
    /// This thread's items. The threads take a run each, in turn, so that they read memory together.
    pub(crate) fn items(&self) -> impl Iterator<Item = Val<'s>> + use<'s> {
        let Tiling { threads, run, runs } = self.tiling;
        let first = self.start + self.s.thread() * run;
        (0..run * runs).map(move |at| first + (at / run * threads * run + at % run))
    }

    /// The position of an item among those of all pieces, as an index.
    pub(crate) fn position(&self, item: Val<'s>) -> Val<'s> {
        self.context.first().cast(self.index) + item.cast(self.index)
    }

    /// The position of this tile among those of all pieces, as a `U64`.
    pub(crate) fn number(&self) -> Val<'s> {
        (self.context.first() + self.start.cast(Ty::U64)) >> self.tiling.tile().ilog2()
    }

    /// Shares the numbers below `len` among the threads.
    pub(crate) fn for_each_below(&self, len: u32, visit: impl Fn(Val<'s>)) {
        let (s, threads) = (self.s, self.tiling.threads);
        for first in (0..len).step_by(threads as usize) {
            let at = s.thread() + first;
            s.when(if first + threads <= len { s.bool(true) } else { at.lt(len) }, || visit(at));
        }
    }
}
