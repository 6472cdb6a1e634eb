//! Plans that algorithms make of other plans.

use super::combining::nodes_of;
use super::{Combining, Computed, Starts, Steps};
use crate::lang::trace::Node;
use crate::memory::bind::{Bind, Binder};

/// Each row of `left` combined with the same row of `right`. Neither has a filter.
pub struct Pairwise<A, B, C> {
    /// The rows that go on the left.
    pub left: A,
    /// Those that go on the right.
    pub right: B,
    /// How they combine.
    pub combining: C,
}

impl<A: Bind, B: Bind, C: Bind> Bind for Pairwise<A, B, C> {
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        self.left.bind(binder);
        self.right.bind(binder);
        self.combining.bind(binder);
    }
}

impl<A: Steps, B: Steps<Columns = A::Columns>, C: Combining<A::Columns>> Steps
    for Pairwise<A, B, C>
{
    type Columns = A::Columns;
    const FILTERED: bool = {
        assert!(!A::FILTERED && !B::FILTERED);
        false
    };
    const FAST_MATH: bool = A::FAST_MATH || B::FAST_MATH;
    const IN_PLACE: bool = A::IN_PLACE || B::IN_PLACE;

    fn prepare(&mut self, starts: &mut Starts<'_>) {
        self.left.prepare(starts);
        self.right.prepare(starts);
    }

    #[inline(always)]
    unsafe fn row(&self, at: usize) -> Computed<A::Columns> {
        // SAFETY: both were prepared with this plan, and have its rows.
        let rows = unsafe { self.left.row(at)?.zip(self.right.row(at)?) };
        rows.map(|(left, right)| self.combining.combine(left, right)).transpose()
    }

    fn trace(&self, columns: &mut Vec<Node>) {
        let (mut left, mut right) = (Vec::new(), Vec::new());
        self.left.trace(&mut left);
        self.right.trace(&mut right);
        columns.extend(nodes_of::<A::Columns>(self.combining.record_combine(left, right)));
    }
}

impl<P: Bind> Bind for &mut P {
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        P::bind(self, binder);
    }
}

/// A borrowed plan, for an algorithm that runs it more than once.
impl<P: Steps> Steps for &mut P {
    type Columns = P::Columns;
    const FILTERED: bool = P::FILTERED;
    const FAST_MATH: bool = P::FAST_MATH;
    const IN_PLACE: bool = P::IN_PLACE;
    const STORED: bool = P::STORED;

    fn prepare(&mut self, starts: &mut Starts<'_>) {
        P::prepare(self, starts);
    }

    #[inline(always)]
    unsafe fn row(&self, at: usize) -> Computed<P::Columns> {
        // SAFETY: it is the same plan.
        unsafe { P::row(self, at) }
    }

    fn trace(&self, columns: &mut Vec<Node>) {
        P::trace(self, columns);
    }
}

/// A plan that is only checked and traced. Asking it for a row is a bug.
pub struct Described<'a, P>(pub &'a P);

impl<P: Bind> Bind for Described<'_, P> {
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        self.0.bind(binder);
    }
}

impl<P: Steps> Steps for Described<'_, P> {
    type Columns = P::Columns;
    const FILTERED: bool = P::FILTERED;
    const FAST_MATH: bool = P::FAST_MATH;
    const IN_PLACE: bool = false;

    fn prepare(&mut self, _: &mut Starts<'_>) {}

    unsafe fn row(&self, _: usize) -> Computed<P::Columns> {
        unreachable!("a plan that is described does not run")
    }

    fn trace(&self, columns: &mut Vec<Node>) {
        self.0.trace(columns);
    }
}
