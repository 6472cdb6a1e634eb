//! The histogram.

use frunk::HNil;
use zipwise_core::element::Typed;
use zipwise_core::element::array::{self, Array};
use zipwise_core::error::Result;
use zipwise_core::memory::byte_len;
use zipwise_core::plan::{Addressed, Below, Compose, Steps, Widen, zip};

use super::store::column;
use crate::device::Device;
use crate::primitives::count_cells;

pub(crate) fn histogram<P>(dev: &Device, plan: P, bins: usize) -> Result<Array<usize>>
where
    P: Steps<Columns: Addressed<Values = HNil>>,
{
    byte_len(usize::SHAPE, bins)?;
    let (counts, _) = count_cells(dev, plan.apply(Below::<true>(bins as u64)), bins)?.split();
    array::retyped(counts).or_else(|counts| column(&dev.quiet(), zip(&counts).apply(Widen)))
}
