//! `fast_math`: the same rows, with leave to compute floats inexactly.

use super::{Computed, Starts, Steps};
use crate::lang::trace::Node;
use crate::memory::bind::{Bind, Binder};

/// The plan that `Plan::fast_math` makes.
#[derive(Clone, Copy)]
#[must_use = "a plan does nothing until a terminal runs it"]
pub struct FastMath<P>(P);

impl<P> FastMath<P> {
    #[doc(hidden)]
    #[inline]
    pub fn __new(source: P) -> Self {
        FastMath(source)
    }
}

impl<P: Bind> Bind for FastMath<P> {
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        self.0.bind(binder);
    }
}

impl<P: Steps> Steps for FastMath<P> {
    type Columns = P::Columns;
    const FILTERED: bool = P::FILTERED;
    const FAST_MATH: bool = true;
    const IN_PLACE: bool = P::IN_PLACE;

    #[inline]
    fn prepare(&mut self, starts: &mut Starts<'_>) {
        self.0.prepare(starts);
    }

    #[inline(always)]
    unsafe fn row(&self, at: usize) -> Computed<P::Columns> {
        // SAFETY: the caller has prepared this plan, and so its source, with row `at`, which no other thread computes.
        unsafe { self.0.row(at) }
    }

    fn trace(&self, columns: &mut Vec<Node>) {
        self.0.trace(columns);
    }
}
