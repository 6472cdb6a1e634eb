//! The first row that is true, and whether any or all are.

use frunk::HList;
use zipwise_core::error::Result;
use zipwise_core::error::fault::Cause;
use zipwise_core::memory::bind::rows_of;
use zipwise_core::plan::combining::MAX;
use zipwise_core::plan::{Compose, Find, Steps};

use super::store::for_each;
use crate::device::Device;
use crate::kernel;
use crate::primitives::{can_fault, operate};

/// With fewer rows, `any` has nothing to gain from stopping early.
const MANY_ROWS: usize = 1 << 16;

/// The first source row that is true. The rows after it need not be computed, and do not fault.
pub(crate) fn position<P: Steps<Columns = HList![bool]>>(
    dev: &Device,
    plan: P,
) -> Result<Option<usize>> {
    const { assert!(!P::IN_PLACE, "`position` stops early, so its plan cannot have a `&mut` input") };
    search(dev, plan)
}

fn search(dev: &Device, plan: impl Steps<Columns = HList![bool]>) -> Result<Option<usize>> {
    let rows = rows_of(&plan);
    let Err(error) = for_each(dev, plan.apply(Find)) else { return Ok(None) };
    let found = Cause::FOUND.row_in(&error).ok_or(error)?;
    dev.in_passes(rows, |_| Ok(Some(found)))
}

/// Whether any row is true. Every row is computed if one may fault, or updates an input.
pub(crate) fn any<P: Steps<Columns = HList![bool]>>(dev: &Device, plan: P) -> Result<bool> {
    if !P::IN_PLACE && rows_of(&plan) > MANY_ROWS && !can_fault(&plan)? {
        return Ok(search(dev, plan)?.is_some());
    }
    Ok(operate::<MAX, _, _>(dev, plan.through(kernel!(|holds: bool| holds as u8)))? == Some(1))
}

/// Whether every row is true, under the rules of [`any`].
pub(crate) fn all(dev: &Device, plan: impl Steps<Columns = HList![bool]>) -> Result<bool> {
    Ok(!any(dev, plan.through(kernel!(|holds: bool| !holds)))?)
}
