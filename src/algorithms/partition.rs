//! `partition`: a filter for each side.

use frunk::HCons;
use zipwise_core::element::row::Row;
use zipwise_core::error::Result;
use zipwise_core::lang::kernel::Kernel;
use zipwise_core::plan::{Columns, Compose, Prepend, Steps};

use super::store::collect;
use crate::device::Device;
use crate::primitives::compact;

pub(crate) fn partition<P: Steps>(
    dev: &Device,
    plan: P,
    keep: impl Kernel<P::Columns, Output = bool>,
) -> Result<[Columns<P::Columns>; 2]> {
    let rows = plan.apply(Prepend(keep));
    if const { P::IN_PLACE } { sides(dev, collect(dev, rows)?.view()) } else { sides(dev, rows) }
}

fn sides<R: Row>(
    dev: &Device,
    mut rows: impl Steps<Columns = HCons<bool, R>>,
) -> Result<[Columns<R>; 2]> {
    Ok([compact(dev, (&mut rows).flagged::<true>())?, compact(dev, rows.flagged::<false>())?])
}
