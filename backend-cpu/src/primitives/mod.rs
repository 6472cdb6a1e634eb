//! The primitives, behind a safe face.
//!
//! A [`Work`] exists only for a call that has been checked and prepared for the CPU. That is the one
//! fact on which all the `unsafe` here rests.

mod cells;
mod compact;
mod elements;
mod merge;
mod prefix;
mod replay;
mod scan;
mod scan_all;
mod scatter;
mod sort;
mod spans;
mod squeeze;
mod tally;
mod unique;

use std::marker::PhantomData;

use frunk::{HList, hlist};
use zipwise_core::call::{Parts, Ready, Targets};
use zipwise_core::element::row::Row;
use zipwise_core::error::Result;
use zipwise_core::lang::reducible::Reducible;
use zipwise_core::memory::bind::Data;
use zipwise_core::plan::combining::Operation;
use zipwise_core::plan::sums::{Summands, exact};
use zipwise_core::plan::{Combining, Steps};

pub use merge::Merged;
pub use scan::PerRun;
pub use tally::FEW_CELLS;

use crate::schedule::{Code, Rows};
use crate::source::Source;

/// The rows of a call on the CPU.
pub struct Work<'a, P> {
    plan: &'a P,
    rows: Rows<'a>,
    /// It stays on the thread of its call, as that does.
    unshared: PhantomData<*const ()>,
}

impl<'a, P: Steps> Work<'a, P> {
    /// The rows of `ready`, to be computed with `code`.
    #[inline]
    pub fn new<C: Parts<Plan = P>>(ready: &Ready<'a, C>, code: Code) -> Self {
        assert_eq!(ready.venue().id, 0, "the call was checked for the CPU");
        let rows = Rows { len: ready.rows(), progress: ready.venue().progress, code };
        Work { plan: ready.call().plan(), rows, unshared: PhantomData }
    }

    fn source(&self) -> Source<'a> {
        // SAFETY: the plan of a `Ready` is prepared with columns of this many rows, valid for `'a`.
        unsafe { Source::new(self.plan, self.rows) }
    }

    /// Computes every row into `targets`. The plan has no filter, unless it has no column either.
    #[inline]
    pub fn map(&self, targets: &mut Targets<'_, P::Columns>) -> Result<()> {
        targets.expect_rows(self.rows.len)?;
        assert!(!P::FILTERED || size_of::<P::Columns>() == 0);
        // SAFETY: the plan is prepared, and the targets are its columns' alone, with room for each row.
        unsafe { crate::map::map(self.plan, self.rows, &targets.starts()) }
    }

    /// The tree of the kept rows, if there are any.
    pub fn reduce(&self, combining: &impl Combining<P::Columns>) -> Result<Option<P::Columns>> {
        // SAFETY: the plan is prepared.
        unsafe { crate::reduce::reduce(self.plan, self.rows, |a, b| combining.combine(a, b)) }
    }

    /// The number of kept rows.
    pub fn count(&self) -> Result<usize> {
        // SAFETY: the plan is prepared.
        unsafe { crate::sum::count(self.plan, self.rows) }
    }
}

impl<T: Reducible, P: Steps<Columns = HList![T]>> Work<'_, P> {
    /// [`Work::reduce`] with a built-in operation.
    pub fn operate<const OP: usize>(&self) -> Result<Option<HList![T]>> {
        let (neutral, operation) = (|| Operation::<T, OP>::NEUTRAL, Operation::<T, OP>::of);
        // SAFETY: the plan is prepared, its one column is a `T`, and zero bytes are a number.
        let root =
            unsafe { crate::reduce::reduce_with_neutral(self.plan, self.rows, neutral, operation) };
        Ok(root?.map(|root| hlist![root]))
    }
}

impl<P: Steps<Columns: Summands + Row>> Work<'_, P> {
    /// The sum of one column of integers. The columns in `sparse` are prefetched.
    pub fn total(&self, sparse: &[Data<'_>]) -> Result<i128> {
        let value = |row| exact::<P::Columns>(Summands::__lift(row));
        // SAFETY: the plan is prepared, and zero bytes are the integer 0.
        unsafe { crate::sum::sum_exact(self.plan, self.rows, sparse, value) }
    }
}
