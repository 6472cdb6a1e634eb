//! `expand`: each output row looks its source up in the running sum of the counts.

use frunk::{HList, hlist};
use zipwise_core::element::array::Array;
use zipwise_core::element::row::Row;
use zipwise_core::error::{ErrorKind, Result, error};
use zipwise_core::lang::kernel::Kernel;
use zipwise_core::plan::{
    ByKernel, Columns, Compose, OnRest, Position, Prepend, Steps, Widen, indices, zip,
};

use super::store::collect;
use crate::device::Device;
use crate::kernel;
use crate::primitives::scan;

/// The columns of `R`, and then a `usize`.
pub type Expanded<R> = <R as Row>::Then<HList![usize]>;

pub(crate) fn expand<P: Steps>(
    dev: &Device,
    plan: P,
    count: impl Kernel<P::Columns, Output: Position>,
) -> Result<Columns<Expanded<P::Columns>>> {
    let (counts, rows) = collect(dev, plan.apply(Prepend(count)).apply(Widen))?.split();
    let (ends, rows) = (Ends::of(dev, &counts)?, rows.view());
    let (ranks, copies) =
        collect(dev, ends.ranks_and_owners().apply(OnRest(rows.gather())))?.split();
    Ok(copies.then(Columns::none(ranks.len()).behind(ranks)))
}

/// Where the copies of each row end.
pub(super) struct Ends {
    ends: Array<usize>,
    total: usize,
}

impl Ends {
    pub(super) fn of(dev: &Device, counts: &Array<usize>) -> Result<Ends> {
        let add = ByKernel(kernel!(|a: usize, b: usize| a.saturating_add(b)));
        let (ends, _) = scan(dev, zip(counts), add, [hlist![0]], false)?.split();
        match ends.slice(ends.len().saturating_sub(1)..).to_vec()?.pop().unwrap_or(0) {
            usize::MAX => Err(error(
                ErrorKind::OutOfMemory,
                "out of memory: the result has more rows than a `usize` counts",
            )),
            total => Ok(Ends { ends, total }),
        }
    }

    /// For each copy, how many of its row came before it, and which row that is.
    pub(super) fn ranks_and_owners(&self) -> impl Steps<Columns = HList![usize, usize]> {
        let ends = &self.ends;
        indices(self.total).through(kernel!(move |at: usize| {
            let owner = ends.partition_point(|&end| end <= at);
            match ends.get(owner.wrapping_sub(1)) {
                Some(start) => (at.wrapping_sub(*start), owner),
                None => (at, owner),
            }
        }))
    }
}
