//! One value in every row.

use frunk::{HList, hlist};

use super::{Computed, Starts, Steps};
use crate::element::Element;
use crate::lang::trace::{self, Node};
use crate::memory::bind::{Bind, Binder};

/// `len` rows of `value`.
pub struct Repeat<T> {
    /// The number of rows.
    pub len: usize,
    /// The only column.
    pub value: T,
}

impl<T: Element> Bind for Repeat<T> {
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        binder.rows(self.len);
        T::bind(&self.value, binder);
    }
}

impl<T: Element> Steps for Repeat<T> {
    type Columns = HList![T];
    const FILTERED: bool = false;
    const FAST_MATH: bool = false;
    const IN_PLACE: bool = false;

    fn prepare(&mut self, _: &mut Starts<'_>) {}

    #[inline(always)]
    unsafe fn row(&self, _: usize) -> Computed<Self::Columns> {
        Ok(Some(hlist![self.value]))
    }

    fn trace(&self, columns: &mut Vec<Node>) {
        columns.push(trace::captured(&self.value, false));
    }
}
