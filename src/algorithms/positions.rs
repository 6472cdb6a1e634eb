//! The histogram and the scatter, whose rows name positions.

use std::sync::atomic::AtomicUsize;

use frunk::HNil;
use zipwise_core::element::Typed;
use zipwise_core::element::array::{self, Array};
use zipwise_core::element::row;
use zipwise_core::error::{ErrorKind, Result, error};
use zipwise_core::memory::bind::Data;
use zipwise_core::memory::{RawArray, byte_len};
use zipwise_core::plan::outputs::Destinations;
use zipwise_core::plan::{Addressed, Bounded};
use zipwise_core::plan::{Steps, trace_row};

use super::counted::{Recipe, operands};
use crate::device::{Backend, Device};
use crate::run::{Setup, host_starts};

pub(crate) fn histogram<P>(dev: &Device, source: P, bins: usize) -> Result<Array<usize>>
where
    P: Steps<Columns: Addressed<Values = HNil>>,
{
    let mut plan = Bounded::<P, true> { source, len: bins as u64 };
    let setup = Setup::open(dev, &mut plan, &[])?;
    byte_len(usize::SHAPE, bins)?;
    let Backend::Vulkan(gpu) = dev.backend() else {
        let counts = dev.allocate(usize::SHAPE, bins)?;
        let start = counts.data().host_start().cast::<AtomicUsize>();
        // SAFETY: the array is new and on the CPU, and an `AtomicUsize` is laid out as a `usize`.
        let cells = unsafe {
            start.write_bytes(0, bins);
            std::slice::from_raw_parts(start, bins)
        };
        // SAFETY: the setup has prepared the plan.
        unsafe { zipwise_cpu::histogram(&plan, setup.rows(), cells) }?;
        // SAFETY: it was made for `usize`s, and has been written.
        return Ok(unsafe { array::typed(counts) });
    };
    let (key, record) = (typeid::of::<Bounded<P, true>>(), &|| trace_row(&plan));
    let recipe = Recipe { key, parts: &[&plan], fast_math: P::FAST_MATH, record };
    let counts = recipe.with_job(&setup, |job| gpu.histogram(job, bins))?;
    // SAFETY: the memory holds a `usize` for each bin.
    Ok(unsafe { array::typed(RawArray::on_device(usize::SHAPE, bins, counts)) })
}

/// # Safety
///
/// The elements of `outputs` must be the plan's columns after the first.
pub(crate) unsafe fn scatter<P: Steps<Columns: Addressed>>(
    dev: &Device,
    source: P,
    mut outputs: impl Destinations,
) -> Result<()> {
    row::assert_values::<P::Columns>();
    let mut plan = Bounded::<P, false> { source, len: 0 };
    let mut setup = Setup::open(dev, &mut plan, &[])?;
    let outputs = setup.outputs(&mut outputs, false)?;
    let len = common_len(&outputs)?;
    plan.len = len as u64;
    let Backend::Vulkan(gpu) = dev.backend() else {
        // SAFETY: the setup has prepared the plan, and checked the outputs, which are mutable
        // borrows of `len` elements.
        unsafe {
            zipwise_cpu::scatter(
                &zipwise_cpu::compact(&plan, setup.rows())?,
                &host_starts(&outputs),
                len,
            );
        }
        return Ok(());
    };
    let (key, record) = (typeid::of::<Bounded<P, false>>(), &|| trace_row(&plan));
    let recipe = Recipe { key, parts: &[&plan], fast_math: P::FAST_MATH, record };
    // SAFETY: the outputs are mutable borrows.
    recipe.with_job(&setup, |job| gpu.scatter(job, &unsafe { operands(&outputs) }))
}

fn common_len(outputs: &[Data<'_>]) -> Result<usize> {
    let Some(len) = outputs.first().map(Data::len) else {
        let message = "`scatter` needs a column of values after the index";
        return Err(error(ErrorKind::InvalidArgument, message));
    };
    let other = outputs.iter().map(Data::len).enumerate().find(|&(_, other)| other != len);
    other.map_or(Ok(len), |(at, other)| {
        let message = format_args!("output {at} has length {other}, but output 0 has length {len}");
        Err(error(ErrorKind::LengthMismatch, message))
    })
}
