//! Runs a call on whichever backend a device has.

use zipwise_core::call::{Job, Parts, Ready, open};
use zipwise_core::element::row::{self, Row};
use zipwise_core::error::Result;
use zipwise_core::memory::{RawArray, Storage};
use zipwise_core::plan::Columns;
use zipwise_cpu::Work;
use zipwise_vulkan::Gpu;

use crate::device::{Backend, Device};

/// Checks `call`, and runs one of the two ways to do it.
#[inline]
pub(super) fn drive<C: Parts, T>(
    dev: &Device,
    call: C,
    on_cpu: impl FnOnce(&Work<'_, C::Plan>, &C) -> Result<T>,
    on_gpu: impl FnOnce(&Gpu, &Job<'_>) -> Result<T>,
) -> Result<T> {
    open(dev.venue(), call, |ready| {
        drive_ready(
            dev,
            ready,
            (),
            |work, ()| on_cpu(work, ready.call()),
            |gpu, job, ()| on_gpu(gpu, job),
        )
    })
}

/// [`drive`] for a call that has been checked. Whichever way runs gets `outputs`.
#[inline]
pub(super) fn drive_ready<C: Parts, O, T>(
    dev: &Device,
    ready: &Ready<'_, C>,
    outputs: O,
    on_cpu: impl FnOnce(&Work<'_, C::Plan>, O) -> Result<T>,
    on_gpu: impl FnOnce(&Gpu, &Job<'_>, O) -> Result<T>,
) -> Result<T> {
    match dev.backend() {
        Backend::Cpu => on_cpu(&Work::new(ready, dev.code()), outputs),
        Backend::Vulkan(gpu) => {
            let _turn = gpu.turn();
            ready.with_job(|job| on_gpu(gpu, job, outputs))
        }
    }
}

/// The `len` rows of `R` that a GPU has made.
pub(super) fn on_device<R: Row>((len, memory): (usize, Vec<Box<dyn Storage>>)) -> Columns<R> {
    let columns = row::shapes::<R>().into_iter().zip(memory);
    let arrays = columns.map(|(shape, memory)| RawArray::on_device(shape, len, memory));
    // SAFETY: none is in host memory. A device's bytes are repaired whenever the host reads them.
    unsafe { Columns::from_raw(arrays.collect(), len) }
}
