//! `expand`: each output row looks its source up in the running sum of the counts. It starts from the
//! sources of the *marks* around it, which are evenly spaced outputs.

use frunk::{HList, hlist};
use zipwise_core::element::array::Array;
use zipwise_core::element::row::Row;
use zipwise_core::error::{ErrorKind, Result, error};
use zipwise_core::lang::kernel::Kernel;
use zipwise_core::plan::{
    ByKernel, Columns, Compose, OnRest, Position, Prepend, Steps, Widen, indices, zip,
};

use super::store::{collect, column};
use crate::device::Device;
use crate::kernel;
use crate::primitives::scan;

/// The least distance between marks.
const CLOSEST_MARKS: usize = 16;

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
    /// The row that each mark is a copy of, and the bits of the distance between marks.
    marks: (Array<usize>, u32),
}

impl Ends {
    pub(super) fn of(dev: &Device, counts: &Array<usize>) -> Result<Ends> {
        let add = ByKernel(kernel!(|a: usize, b: usize| a.saturating_add(b)));
        let (ends, _) = scan(dev, zip(counts), add, [hlist![0]], false)?.split();
        let total = ends.slice(ends.len().saturating_sub(1)..).to_vec()?.pop().unwrap_or(0);
        if total == usize::MAX {
            let message = "out of memory: the result has more rows than a `usize` counts";
            return Err(error(ErrorKind::OutOfMemory, message));
        }
        // There are no more marks than rows, so a result that is too large is still refused at once.
        let shift =
            (total / ends.len().max(1)).max(CLOSEST_MARKS / 2).ilog2().min(usize::BITS - 2) + 1;
        let owners = indices((total >> shift) + 2).through(kernel!(|mark: usize| {
            ends.partition_point(|&end| end == 0 || end.wrapping_sub(1).wrapping_shr(shift) < mark)
        }));
        Ok(Ends { marks: (column(dev, owners)?, shift), ends, total })
    }

    /// For each copy, how many of its row came before it, and which row that is.
    pub(super) fn ranks_and_owners(&self) -> impl Steps<Columns = HList![usize, usize]> {
        let (ends, marks, shift) = (&self.ends, &self.marks.0, self.marks.1);
        indices(self.total).through(kernel!(move |at: usize| {
            let mark = at.wrapping_shr(shift);
            let owner = match (marks.get(mark), marks.get(mark.wrapping_add(1))) {
                (Some(&low), Some(&high)) if let Some(near) = ends.get(low..high) => {
                    low.wrapping_add(near.partition_point(|&end| end <= at))
                }
                _ => 0,
            };
            match ends.get(owner.wrapping_sub(1)) {
                Some(start) => (at.wrapping_sub(*start), owner),
                None => (at, owner),
            }
        }))
    }
}
