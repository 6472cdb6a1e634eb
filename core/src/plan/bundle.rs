//! `[input; N]`: inputs of one type as one column of arrays.

use std::mem::MaybeUninit;

use frunk::{HList, hlist};

use super::{Computed, Input, Starts, Steps};
use crate::element::Element;
use crate::lang::trace::Node;
use crate::memory::bind::{Bind, Binder};

/// `N` unfiltered sources of one column each.
#[derive(Clone, Copy)]
pub struct Bundle<S, const N: usize>([S; N]);

impl<T: Element, I: Input<Step: Steps<Columns = HList![T]>>, const N: usize> Input for [I; N] {
    type Step = Bundle<I::Step, N>;

    #[inline]
    fn into_step(this: Self) -> Self::Step {
        Bundle(this.map(I::into_step))
    }
}

impl<S: Bind, const N: usize> Bind for Bundle<S, N> {
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        self.0.iter().for_each(|source| source.bind(binder));
    }
}

impl<T: Element, S: Steps<Columns = HList![T]>, const N: usize> Steps for Bundle<S, N> {
    type Columns = HList![[T; N]];
    const FILTERED: bool = false;
    const FAST_MATH: bool = S::FAST_MATH;
    const IN_PLACE: bool = S::IN_PLACE;

    fn prepare(&mut self, starts: &mut Starts<'_>) {
        self.0.iter_mut().for_each(|source| source.prepare(starts));
    }

    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "a counted loop is the surest to be unrolled")]
    unsafe fn row(&self, at: usize) -> Computed<Self::Columns> {
        let mut items = [MaybeUninit::<T>::uninit(); N];
        for item in 0..N {
            // SAFETY: the caller has prepared this plan, and so each source, with row `at`, which no other thread computes.
            let Some(row) = (unsafe { self.0[item].row(at) })? else { return Ok(None) };
            items[item].write(row.head);
        }
        // SAFETY: every item was written.
        Ok(Some(hlist![unsafe { items.as_ptr().cast::<[T; N]>().read() }]))
    }

    fn trace(&self, columns: &mut Vec<Node>) {
        let mut items = Vec::new();
        self.0.iter().for_each(|source| source.trace(&mut items));
        columns.push(Node::group(items));
    }
}
