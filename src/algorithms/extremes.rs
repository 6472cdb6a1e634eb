//! The row with the least or the greatest key, and its place.

use frunk::HList;
use zipwise_core::error::Result;
use zipwise_core::lang::reducible::Reducible;
use zipwise_core::plan::combining::Least;
use zipwise_core::plan::{Compose, Descending, First, Keying, NanFirst, OnRest, Probe, Steps};

use crate::device::Device;
use crate::primitives::reduce;

/// The first row with the least key.
pub(crate) fn min_by_key<P: Steps>(
    dev: &Device,
    plan: P,
    keying: impl Keying<P::Columns>,
) -> Result<Option<P::Columns>> {
    reduce(dev, plan.apply(Probe(&keying)), Least::<_, false>(&keying))
}

/// The last row with the greatest key.
pub(crate) fn max_by_key<P: Steps>(
    dev: &Device,
    plan: P,
    keying: impl Keying<P::Columns>,
) -> Result<Option<P::Columns>> {
    reduce(dev, plan.apply(Probe(&keying)), Least::<_, true>(Descending(&keying)))
}

pub(crate) fn argmin<T: Reducible>(
    dev: &Device,
    plan: impl Steps<Columns = HList![T]>,
) -> Result<Option<usize>> {
    Ok(min_by_key(dev, plan.numbered(), OnRest(First))?.map(|row| row.head))
}

pub(crate) fn argmax<T: Reducible>(
    dev: &Device,
    plan: impl Steps<Columns = HList![T]>,
) -> Result<Option<usize>> {
    Ok(min_by_key(dev, plan.numbered(), OnRest(Descending(NanFirst)))?.map(|row| row.head))
}
