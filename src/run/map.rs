//! The terminals that store one element for each row.

use std::any::TypeId;

use frunk::HNil;
use smallvec::SmallVec;
use zipwise_core::array::{HostBuffer, RawArray};
use zipwise_core::bind::{Bind, Data};
use zipwise_core::error::{ErrorKind, Result, error};
use zipwise_core::outputs::Destinations;
use zipwise_core::plan::{Steps, trace_row};
use zipwise_core::row::{self, Arrays, Row, Tuple, Vecs};
use zipwise_core::trace;
use zipwise_vulkan::Gpu;

use super::session::{Session, Targets};
use crate::device::{Backend, Device};

/// A host buffer for each column.
pub(crate) type Buffers = SmallVec<[HostBuffer; 2]>;

/// Runs `plan` into `outputs`.
///
/// # Safety
///
/// `session` must have been opened for the plan. There must be an output of its shape and length
/// for each column, on the host or the session's device, that nothing else accesses.
unsafe fn run<P: Steps>(session: &Session<'_>, plan: &P, outputs: &[Data<'_>]) -> Result<()> {
    row::assert_values::<P::Columns>();
    match session.dev.backend() {
        // SAFETY: the caller's promise.
        Backend::Cpu => unsafe { zipwise_cpu::map(plan, session.rows(), &host_starts(outputs)) },
        // SAFETY: as above.
        Backend::Vulkan(gpu) => unsafe {
            on_gpu(
                gpu,
                session,
                (typeid::of::<P>(), plan),
                P::FAST_MATH,
                &|| trace_row(plan),
                outputs,
            )
        },
    }
}

fn host_starts(outputs: &[Data<'_>]) -> SmallVec<[*mut u8; 4]> {
    outputs.iter().map(Data::host_start).collect()
}

/// The part of [`run`] that is not generic, with its conditions.
unsafe fn on_gpu(
    gpu: &Gpu,
    session: &Session<'_>,
    (key, plan): (TypeId, &dyn Bind),
    fast_math: bool,
    record: &dyn Fn(),
    outputs: &[Data<'_>],
) -> Result<()> {
    // SAFETY: the outputs may be written.
    let outputs: SmallVec<[_; 4]> = outputs.iter().map(|data| unsafe { data.operand() }).collect();
    gpu.map(&session.job(key, &[plan], &|| trace::program(fast_math, record)), &outputs)
}

fn refuse_filtered<P: Steps>() -> Result<()> {
    if P::FILTERED {
        Err(error(ErrorKind::Unsupported, "a filtered plan cannot be stored"))
    } else {
        Ok(())
    }
}

/// Computes every row into new host buffers.
pub(crate) fn buffers<P: Steps>(dev: &Device, plan: &mut P) -> Result<Buffers> {
    refuse_filtered::<P>()?;
    let session = Session::open(dev, plan, &[])?;
    // SAFETY: the buffers are made for these columns.
    new_buffers(&session, &row::shapes::<P::Columns>(), &|outputs| unsafe {
        run(&session, plan, outputs)
    })
}

type Fill<'a> = dyn Fn(&[Data<'_>]) -> Result<()> + 'a;

fn new_buffers(session: &Session<'_>, shapes: &row::Shapes, fill: &Fill<'_>) -> Result<Buffers> {
    let buffers = shapes.iter().map(|shape| HostBuffer::new(shape, session.len()));
    let buffers: Buffers = buffers.collect::<Result<_>>()?;
    // SAFETY: `fill` only writes them.
    fill(&buffers.iter().map(|buffer| unsafe { buffer.data() }).collect::<Targets<'_>>())?;
    if let Backend::Vulkan(_) = session.dev.backend() {
        for (shape, buffer) in shapes.iter().zip(&buffers) {
            // SAFETY: every element was written.
            unsafe { shape.repair(buffer.start(), session.len()) };
        }
    }
    Ok(buffers)
}

pub(crate) fn to_vec<P: Steps>(dev: &Device, mut plan: P) -> Result<Vecs<P::Columns>> {
    let mut buffers = buffers(dev, &mut plan)?.into_iter();
    // SAFETY: there is a full buffer for each column.
    Ok(Tuple::lone(unsafe {
        P::Columns::vecs(&mut || buffers.next().expect("one for each column"))
    }))
}

pub(crate) fn collect<P: Steps>(dev: &Device, mut plan: P) -> Result<Arrays<P::Columns>> {
    refuse_filtered::<P>()?;
    let session = Session::open(dev, &mut plan, &[])?;
    // SAFETY: the arrays are made for these columns.
    let fill = |outputs: &[Data<'_>]| unsafe { run(&session, &plan, outputs) };
    let mut arrays = new_arrays(&session, &row::shapes::<P::Columns>(), &fill)?.into_iter();
    // SAFETY: there is a full array for each column.
    Ok(Tuple::lone(unsafe {
        P::Columns::arrays(&mut || arrays.next().expect("one for each column"))
    }))
}

fn new_arrays(
    session: &Session<'_>,
    shapes: &row::Shapes,
    fill: &Fill<'_>,
) -> Result<SmallVec<[RawArray; 2]>> {
    let arrays = shapes.iter().map(|shape| session.dev.allocate(shape, session.len()));
    let arrays: SmallVec<[_; 2]> = arrays.collect::<Result<_>>()?;
    fill(&arrays.iter().map(RawArray::data).collect::<Targets<'_>>())?;
    Ok(arrays)
}

/// # Safety
///
/// The elements of `outputs` must be the plan's columns.
pub(crate) unsafe fn write<P: Steps>(
    dev: &Device,
    mut plan: P,
    mut outputs: impl Destinations,
) -> Result<()> {
    refuse_filtered::<P>()?;
    let mut session = Session::open(dev, &mut plan, &[])?;
    let outputs = session.outputs(&mut outputs, session.len())?;
    // SAFETY: the outputs are mutable borrows, whose lengths and devices were checked.
    unsafe { run(&session, &plan, &outputs) }
}

pub(crate) fn for_each<P: Steps<Columns = HNil>>(dev: &Device, mut plan: P) -> Result<()> {
    let session = Session::open(dev, &mut plan, &[])?;
    // SAFETY: there are no columns to store.
    unsafe { run(&session, &plan, &[]) }
}
