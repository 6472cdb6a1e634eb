//! `filter`: only the rows for which a kernel is true.

use super::{Computed, Starts, Steps};
use crate::lang::kernel::Kernel;
use crate::lang::trace::{self, Node};
use crate::memory::bind::{Bind, Binder};

/// The plan that `Plan::filter` makes.
#[derive(Clone, Copy)]
#[must_use = "a plan does nothing until a terminal runs it"]
pub struct Filter<P, K> {
    source: P,
    kernel: K,
}

impl<P, K> Filter<P, K> {
    #[doc(hidden)]
    #[inline]
    pub fn __new(source: P, kernel: K) -> Self {
        Filter { source, kernel }
    }
}

impl<P: Bind, K: Bind> Bind for Filter<P, K> {
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        self.source.bind(binder);
        self.kernel.bind(binder);
    }
}

impl<P: Steps, K: Kernel<P::Columns, Output = bool>> Steps for Filter<P, K> {
    type Columns = P::Columns;
    const FILTERED: bool = true;
    const FAST_MATH: bool = P::FAST_MATH;
    const IN_PLACE: bool = P::IN_PLACE;

    #[inline]
    fn prepare(&mut self, starts: &mut Starts<'_>) {
        self.source.prepare(starts);
    }

    #[inline(always)]
    unsafe fn row(&self, at: usize) -> Computed<P::Columns> {
        // SAFETY: the caller's promise.
        match unsafe { self.source.row(at) } {
            Ok(Some(row)) => match self.kernel.call(row) {
                Ok(true) => Ok(Some(row)),
                Ok(false) => Ok(None),
                Err(fault) => Err(fault),
            },
            other => other,
        }
    }

    fn trace(&self, columns: &mut Vec<Node>) {
        let mut row = Vec::new();
        self.source.trace(&mut row);
        trace::filter(&self.kernel.trace(row.clone()).0);
        columns.append(&mut row);
    }
}
