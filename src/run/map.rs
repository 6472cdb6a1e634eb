//! The terminals that store one element for each row.

use std::any::TypeId;

use frunk::HNil;
use smallvec::SmallVec;
use zipwise_core::element::row::{self, Arrays, Row, Tuple, Vecs};
use zipwise_core::error::Result;
use zipwise_core::lang::trace;
use zipwise_core::memory::bind::{Bind, Data};
use zipwise_core::memory::{HostBuffer, RawArray};
use zipwise_core::plan::outputs::Destinations;
use zipwise_core::plan::{Steps, trace_row};
use zipwise_vulkan::Gpu;

use super::setup::{Setup, Targets, check_lengths};
use crate::algorithms::{compact, compact_arrays};
use crate::device::{Backend, Device};

/// A host buffer for each column.
pub(crate) type Buffers = SmallVec<[HostBuffer; 2]>;

/// An array for each column.
pub(crate) type RawArrays = SmallVec<[RawArray; 2]>;

/// Writes rows to an output for each column.
pub(crate) type Fill<'a> = dyn Fn(&[Data<'_>]) -> Result<()> + 'a;
/// Gets a number of rows, and what writes them. It must give that outputs of this length and of the
/// columns' shapes, on the host or the setup's device, that nothing else accesses.
pub(crate) type Store<'a> = dyn FnMut(usize, &Fill<'_>) -> Result<()> + 'a;
/// Computes rows, and hands them to a [`Store`] once.
type Compute<'a> = dyn Fn(&mut Store<'_>) -> Result<()> + 'a;

/// Runs `plan` into `outputs`.
///
/// # Safety
///
/// `setup` must have been opened for the plan. There must be an output of its shape and length
/// for each column, on the host or the setup's device, that nothing else accesses.
unsafe fn run<P: Steps>(setup: &Setup<'_>, plan: &P, outputs: &[Data<'_>]) -> Result<()> {
    row::assert_values::<P::Columns>();
    match setup.dev.backend() {
        // SAFETY: the caller's promise.
        Backend::Cpu => unsafe { zipwise_cpu::map(plan, setup.rows(), &host_starts(outputs)) },
        // SAFETY: as above.
        Backend::Vulkan(gpu) => unsafe {
            on_gpu(
                gpu,
                setup,
                (typeid::of::<P>(), plan),
                P::FAST_MATH,
                &|| trace_row(plan),
                outputs,
            )
        },
    }
}

pub(crate) fn host_starts(outputs: &[Data<'_>]) -> SmallVec<[*mut u8; 4]> {
    outputs.iter().map(Data::host_start).collect()
}

/// The part of [`run`] that is not generic, with its conditions.
unsafe fn on_gpu(
    gpu: &Gpu,
    setup: &Setup<'_>,
    (key, plan): (TypeId, &dyn Bind),
    fast_math: bool,
    record: &dyn Fn(),
    outputs: &[Data<'_>],
) -> Result<()> {
    // SAFETY: the outputs may be written.
    let outputs: SmallVec<[_; 4]> = outputs.iter().map(|data| unsafe { data.operand() }).collect();
    gpu.map(&setup.job(key, &[plan], &|| trace::program(fast_math, record)), &outputs)
}

/// Computes the kept rows of `plan`.
///
/// # Safety
///
/// `setup` must have been opened for the plan, and `store` must keep the rules of [`Store`].
unsafe fn compute<P: Steps>(setup: &Setup<'_>, plan: &P, store: &mut Store<'_>) -> Result<()> {
    if const { P::FILTERED } {
        // SAFETY: the caller's promise.
        unsafe { compact(setup, plan, store) }
    } else {
        // SAFETY: as above.
        store(setup.len(), &|outputs| unsafe { run(setup, plan, outputs) })
    }
}

/// Computes every row into new host buffers.
pub(crate) fn buffers<P: Steps>(dev: &Device, plan: &mut P) -> Result<Buffers> {
    let setup = Setup::open(dev, plan, &[])?;
    // SAFETY: the buffers are made for these columns.
    new_buffers(dev, &row::shapes::<P::Columns>(), &|store| unsafe { compute(&setup, plan, store) })
}

pub(crate) fn new_buffers(
    dev: &Device,
    shapes: &row::Shapes,
    compute: &Compute<'_>,
) -> Result<Buffers> {
    let mut buffers = Buffers::new();
    compute(&mut |len, fill| {
        buffers = shapes.iter().map(|shape| HostBuffer::new(shape, len)).collect::<Result<_>>()?;
        // SAFETY: `fill` only writes them.
        fill(&buffers.iter().map(|buffer| unsafe { buffer.data() }).collect::<Targets<'_>>())?;
        if let Backend::Vulkan(_) = dev.backend() {
            for (shape, buffer) in shapes.iter().zip(&buffers) {
                // SAFETY: every element was written.
                unsafe { shape.repair(buffer.start(), len) };
            }
        }
        Ok(())
    })?;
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
    let setup = Setup::open(dev, &mut plan, &[])?;
    // SAFETY: the arrays are made for these columns.
    let compute = |store: &mut Store<'_>| unsafe { compute(&setup, &plan, store) };
    let arrays = match dev.backend() {
        Backend::Vulkan(gpu) if P::FILTERED => compact_arrays((gpu, &setup), &plan)?,
        _ => new_arrays(dev, &row::shapes::<P::Columns>(), &compute)?,
    };
    // SAFETY: there is a full array for each column.
    Ok(unsafe { typed_arrays::<P::Columns>(arrays) })
}

/// Stores the rows of `compute` in new arrays of `shapes`.
pub(crate) fn new_arrays(
    dev: &Device,
    shapes: &row::Shapes,
    compute: &Compute<'_>,
) -> Result<RawArrays> {
    let mut arrays = RawArrays::new();
    compute(&mut |len, fill| {
        arrays = shapes.iter().map(|shape| dev.allocate(shape, len)).collect::<Result<_>>()?;
        fill(&arrays.iter().map(RawArray::data).collect::<Targets<'_>>())
    })?;
    Ok(arrays)
}

/// # Safety
///
/// There must be a full array for each column of `R`.
pub(crate) unsafe fn typed_arrays<R: Row>(arrays: RawArrays) -> Arrays<R> {
    let mut arrays = arrays.into_iter();
    // SAFETY: the caller's promise.
    Tuple::lone(unsafe { R::arrays(&mut || arrays.next().expect("one for each column")) })
}

/// # Safety
///
/// The elements of `outputs` must be the plan's columns.
pub(crate) unsafe fn write<P: Steps>(
    dev: &Device,
    mut plan: P,
    mut outputs: impl Destinations,
) -> Result<()> {
    let mut setup = Setup::open(dev, &mut plan, &[])?;
    let outputs = setup.outputs(&mut outputs, !P::FILTERED)?;
    let store: &mut Store<'_> =
        &mut |len, fill| check_lengths(&outputs, len).and_then(|()| fill(&outputs));
    // SAFETY: the outputs are mutable borrows, whose lengths and devices are checked.
    unsafe { compute(&setup, &plan, store) }
}

pub(crate) fn for_each<P: Steps<Columns = HNil>>(dev: &Device, mut plan: P) -> Result<()> {
    let setup = Setup::open(dev, &mut plan, &[])?;
    // SAFETY: there are no columns to store.
    unsafe { run(&setup, &plan, &[]) }
}
