//! `filter`: only the rows for which a kernel is true.

use frunk::HCons;

use super::{Computed, Starts, Steps};
use crate::element::Typed;
use crate::element::row::Row;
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
        // SAFETY: the caller has prepared this plan, and so its source, with row `at`, which no other thread computes.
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

/// The rows whose first column is `WANTED`, without that column.
#[derive(Clone, Copy)]
pub struct Flagged<P, const WANTED: bool>(pub(super) P);

impl<P: Bind, const WANTED: bool> Bind for Flagged<P, WANTED> {
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        self.0.bind(binder);
    }
}

impl<R: Row, P: Steps<Columns = HCons<bool, R>>, const WANTED: bool> Steps for Flagged<P, WANTED> {
    type Columns = R;
    const FILTERED: bool = true;
    const FAST_MATH: bool = P::FAST_MATH;
    const IN_PLACE: bool = P::IN_PLACE;

    #[inline]
    fn prepare(&mut self, starts: &mut Starts<'_>) {
        self.0.prepare(starts);
    }

    #[inline(always)]
    unsafe fn row(&self, at: usize) -> Computed<R> {
        // SAFETY: the source was prepared with this plan, and has the same rows.
        Ok(unsafe { self.0.row(at) }?.filter(|row| row.head == WANTED).map(|row| row.tail))
    }

    fn trace(&self, columns: &mut Vec<Node>) {
        let mut row = Vec::new();
        self.0.trace(&mut row);
        let flag = row.remove(0).scalar(bool::SHAPE);
        trace::filter(&Node::Scalar(if WANTED { flag } else { trace::not(flag) }));
        columns.append(&mut row);
    }
}
