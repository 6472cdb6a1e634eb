//! `scatter`, and what it shares with the calls that add and reduce into outputs.

use zipwise_core::call::Targets;
use zipwise_core::error::{ErrorKind, Result, error};
use zipwise_core::plan::outputs::Writes;
use zipwise_core::plan::{Addressed, Apply, Below, Compose, Steps};

use super::store::with_targets;
use crate::device::Device;
use crate::primitives;

/// The columns of a plan after its positions.
pub(crate) type Values<P> = <<P as Steps>::Columns as Addressed>::Values;

pub(crate) fn scatter<P: Steps<Columns: Addressed>>(
    dev: &Device,
    plan: P,
    outputs: impl Writes<Values<P>>,
) -> Result<()> {
    within(dev, plan, outputs, |rows, targets| primitives::scatter(dev, rows, targets))
}

/// Gives `run` the outputs, and rows that fault if their position is outside those.
pub(super) fn within<P: Steps<Columns: Addressed>>(
    dev: &Device,
    plan: P,
    outputs: impl Writes<Values<P>>,
    run: impl FnOnce(Apply<P, Below<false>>, &mut Targets<'_, Values<P>>) -> Result<()>,
) -> Result<()> {
    if size_of::<Values<P>>() == 0 {
        let message = "`scatter` needs a column of values after the index";
        return Err(error(ErrorKind::InvalidArgument, message));
    }
    with_targets(dev, outputs, |targets| {
        run(plan.apply(Below(targets.common_len()? as u64)), targets)
    })
}
