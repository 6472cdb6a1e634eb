//! The stable sort by keys.

use zipwise_core::call::Call;
use zipwise_core::error::Result;
use zipwise_core::plan::{Columns, Compose, Keying, Probe, Steps};

use super::driver::{drive, on_device};
use crate::device::{Backend, Device};

/// The kept rows in ascending order of their keys.
pub(crate) fn sort<P: Steps>(
    dev: &Device,
    plan: P,
    keying: impl Keying<P::Columns>,
) -> Result<Columns<P::Columns>> {
    drive(
        dev,
        Call::on(plan.apply(Probe(&keying))).keyed(&keying),
        |work, _| work.sort(&keying),
        |gpu, job| gpu.sort(job).map(on_device),
    )
}

/// The most rows that `dev` sorts as quickly as it does a few.
pub(crate) fn few_to_sort(dev: &Device) -> usize {
    match dev.backend() {
        Backend::Cpu => 0,
        Backend::Vulkan(gpu) => gpu.few_to_sort(),
    }
}
