//! `map`: a kernel's result in place of each row.

use super::{Computed, Starts, Steps};
use crate::element::row::Shaped;
use crate::lang::kernel::Kernel;
use crate::lang::trace::Node;
use crate::memory::bind::{Bind, Binder};
use crate::memory::shape::Shape;

/// The plan that `Plan::map` makes.
#[derive(Clone, Copy)]
#[must_use = "a plan does nothing until a terminal runs it"]
pub struct Map<P, K> {
    source: P,
    kernel: K,
}

impl<P, K> Map<P, K> {
    #[doc(hidden)]
    #[inline]
    pub fn __new(source: P, kernel: K) -> Self {
        Map { source, kernel }
    }
}

impl<P: Bind, K: Bind> Bind for Map<P, K> {
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        self.source.bind(binder);
        self.kernel.bind(binder);
    }
}

impl<P: Steps, K: Kernel<P::Columns>> Steps for Map<P, K> {
    type Columns = <K::Output as Shaped>::Row;
    const FILTERED: bool = P::FILTERED;
    const FAST_MATH: bool = P::FAST_MATH;
    const IN_PLACE: bool = P::IN_PLACE;

    #[inline]
    fn prepare(&mut self, starts: &mut Starts<'_>) {
        self.source.prepare(starts);
    }

    #[inline(always)]
    unsafe fn row(&self, at: usize) -> Computed<Self::Columns> {
        // SAFETY: the caller has prepared this plan, and so its source, with row `at`, which no other thread computes.
        match unsafe { self.source.row(at) } {
            Ok(Some(row)) => match self.kernel.call(row) {
                Ok(output) => Ok(Some(Shaped::__into_row(output))),
                Err(fault) => Err(fault),
            },
            Ok(None) => Ok(None),
            Err(fault) => Err(fault),
        }
    }

    fn trace(&self, columns: &mut Vec<Node>) {
        let mut arguments = Vec::new();
        self.source.trace(&mut arguments);
        push_output(self.kernel.trace(arguments), K::Output::__LONE, columns);
    }
}

pub(super) fn push_output((output, shape): (Node, &Shape), is_lone: bool, columns: &mut Vec<Node>) {
    let output = output.copied(shape);
    match is_lone {
        true => columns.push(output),
        false => columns.extend((0..shape.parts()).map(|at| output.part(shape, at))),
    }
}
