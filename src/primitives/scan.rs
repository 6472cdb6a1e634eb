//! The primitives that go through the kept rows in order.

use zipwise_core::call::{Call, Start};
use zipwise_core::error::Result;
use zipwise_core::plan::{Columns, Combining, Keying, Steps};
use zipwise_cpu::PerRun;
use zipwise_vulkan::Prefix;

use super::driver::{drive, on_device};
use crate::device::Device;

/// The kept rows.
pub(crate) fn compact<P: Steps>(dev: &Device, plan: P) -> Result<Columns<P::Columns>> {
    drive(
        dev,
        Call::on(plan),
        |work, _| work.compact(),
        |gpu, job| gpu.scan(job, Prefix::Compact).map(on_device),
    )
}

/// The scan of the kept rows. The first row of `start` is combined on the left of every output. A
/// second is the prefix before the first source row, which only an inclusive scan may have.
pub(crate) fn scan<P: Steps, const N: usize>(
    dev: &Device,
    plan: P,
    combining: impl Combining<P::Columns>,
    start: [P::Columns; N],
    is_exclusive: bool,
) -> Result<Columns<P::Columns>> {
    let prefix = if is_exclusive { Prefix::ExclusiveScan } else { Prefix::Scan };
    drive(
        dev,
        Call::on(plan).combined(combining).starting(Start(start)),
        |work, call| work.scan(&call.combine.0, (start[0], start.get(1).copied()), is_exclusive),
        |gpu, job| gpu.scan(job, prefix).map(on_device),
    )
}

/// The scan of each run of equal keys. With a first value in `init`, it is exclusive.
pub(crate) fn scan_runs<P: Steps, const N: usize>(
    dev: &Device,
    plan: P,
    (keying, combining): (impl Keying<P::Columns>, impl Combining<P::Columns>),
    init: [P::Columns; N],
) -> Result<Columns<P::Columns>> {
    let (per_run, prefix) = match init.first() {
        Some(&init) => (PerRun::ExclusiveScan(init), Prefix::ExclusiveScanByKey),
        None => (PerRun::Scan, Prefix::ScanByKey),
    };
    drive(
        dev,
        Call::on(plan).keyed(keying).combined(combining).starting(Start(init)),
        |work, call| work.scan_runs(&call.key.0, &call.combine.0, per_run),
        |gpu, job| gpu.scan(job, prefix).map(on_device),
    )
}

/// The combination of each run of equal keys.
pub(crate) fn reduce_runs<P: Steps>(
    dev: &Device,
    plan: P,
    (keying, combining): (impl Keying<P::Columns>, impl Combining<P::Columns>),
) -> Result<Columns<P::Columns>> {
    drive(
        dev,
        Call::on(plan).keyed(keying).combined(combining),
        |work, call| work.scan_runs(&call.key.0, &call.combine.0, PerRun::Total),
        |gpu, job| gpu.scan(job, Prefix::ReduceByKey).map(on_device),
    )
}

/// The first kept row of each run of equal keys.
pub(crate) fn unique<P: Steps>(
    dev: &Device,
    plan: P,
    keying: impl Keying<P::Columns>,
) -> Result<Columns<P::Columns>> {
    drive(
        dev,
        Call::on(plan).keyed(keying),
        |work, call| work.unique(&call.key.0),
        |gpu, job| gpu.scan(job, Prefix::UniqueByKey).map(on_device),
    )
}
