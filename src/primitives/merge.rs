//! The merge and the merge sort, of rows that are stored on the device.

use frunk::HCons;
use zipwise_core::call::{Call, open};
use zipwise_core::element::array::Array;
use zipwise_core::element::row::Row;
use zipwise_core::error::{Error, Result};
use zipwise_core::plan::comparing::Comparing;
use zipwise_core::plan::{Columns, OnRest, View};
use zipwise_cpu::{Merged, Work};

use super::driver::{drive, on_device};
use crate::device::Device;

/// Two runs as one, with `first`'s rows first on ties, or `None` if either is not in order. Neither is
/// empty, and `comparing` does not fault. With the rows comes a bit for each, 16 to a mask, that is set
/// if it is from `second`.
pub(crate) fn merge<R: Row>(
    dev: &Device,
    [first, second]: [View<'_, R>; 2],
    comparing: impl Comparing<R>,
) -> Result<Option<(Columns<R>, Array<u16>)>> {
    let merged: Option<Merged<R>> = drive(
        dev,
        Call::on(first).compared(comparing),
        |work, call| work.merge(&second, &call.key.0),
        |gpu, job| {
            let merged = gpu.merge(job, &second.operands(), second.len())?;
            Ok(merged.map(|[rows, masks]| (on_device(rows), on_device(masks))))
        },
    )?;
    Ok(merged.map(|(rows, masks)| (rows, masks.split().0)))
}

/// The rows, stably sorted. After a fault, [`first_fault_of_sort`] tells whose it is.
pub(crate) fn merge_sort<R: Row>(
    dev: &Device,
    rows: View<'_, R>,
    comparing: impl Comparing<R>,
) -> Result<Columns<R>> {
    drive(
        dev,
        Call::on(rows).compared(comparing),
        |work, call| work.merge_sort(&call.key.0),
        |gpu, job| gpu.merge_sort(job).map(on_device),
    )
}

/// The fault of the lowest source row in a sort of `rows`, each of which has that in front. It is found
/// on the CPU, whichever device has them.
pub(crate) fn first_fault_of_sort<R: Row>(
    rows: View<'_, HCons<usize, R>>,
    comparing: impl Comparing<R>,
) -> Result<Option<Error>> {
    let dev = Device::reference();
    open(dev.venue(), Call::on(rows).compared(OnRest(&comparing)), |ready| {
        Work::new(ready, dev.code()).first_fault_of_sort(&comparing)
    })
}
