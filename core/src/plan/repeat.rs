//! The same row again and again.

use super::{Computed, Starts, Steps};
use crate::element::row::{self, Row};
use crate::lang::trace::{self, Node};
use crate::memory::bind::{Bind, Binder};

/// `len` copies of `row`.
pub struct Repeat<R> {
    /// The number of rows.
    pub len: usize,
    /// Each of them.
    pub row: R,
}

impl<R: Row> Bind for Repeat<R> {
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        binder.rows(self.len);
        row::bind_values(&self.row, binder);
    }
}

impl<R: Row> Steps for Repeat<R> {
    type Columns = R;
    const FILTERED: bool = false;
    const FAST_MATH: bool = false;
    const IN_PLACE: bool = false;

    fn prepare(&mut self, _: &mut Starts<'_>) {}

    #[inline(always)]
    unsafe fn row(&self, _: usize) -> Computed<R> {
        Ok(Some(self.row))
    }

    fn trace(&self, columns: &mut Vec<Node>) {
        columns.extend(trace::bound(&mut |binder| row::bind_values(&self.row, binder)));
    }
}
