//! Reductions of all rows to one.

use std::marker::PhantomData;

use frunk::HList;
use zipwise_core::call::{Call, Fit, ZerosForDropped, open, open_into};
use zipwise_core::element::row::{self, Row};
use zipwise_core::error::Result;
use zipwise_core::lang::reducible::Reducible;
use zipwise_core::memory::bind::rows_of;
use zipwise_core::plan::combining::{ADD, Operation};
use zipwise_core::plan::sums::{Adding, AsI64, Lift, Summands, exact};
use zipwise_core::plan::{Columns, Combining, Compose, Nothing, Repeat, Steps};
use zipwise_cpu::Work;
use zipwise_vulkan::Gpu;

use super::driver::{drive, on_device};
use super::map::{Home, map_new};
use crate::device::{Backend, Device};

/// Up to this many integers of 32 bits add up within an `i64`.
const NARROW_ROWS: usize = 1 << 31;

/// The balanced tree of the kept rows, if there are any.
#[inline]
pub(crate) fn reduce<P: Steps>(
    dev: &Device,
    plan: P,
    combining: impl Combining<P::Columns>,
) -> Result<Option<P::Columns>> {
    drive(
        dev,
        Call::on(plan).combined(combining),
        |work, call| work.reduce(&call.combine.0),
        |gpu, job| Ok(gpu.reduce(job)?.map(row::from_bits)),
    )
}

/// [`reduce`] with a built-in operation.
#[inline]
pub(crate) fn operate<const OP: usize, T: Reducible, P: Steps<Columns = HList![T]>>(
    dev: &Device,
    plan: P,
) -> Result<Option<T>> {
    let root = drive(
        dev,
        Call::on(plan).combined(Operation::<T, OP>::IT),
        |work, _| work.operate::<OP>(),
        |gpu, job| Ok(gpu.reduce(job)?.map(row::from_bits)),
    )?;
    Ok(root.map(|root| root.head))
}

/// [`reduce`] into one row on the device, which is `identity` if no row is kept. A GPU waits only if it
/// can fault.
pub(crate) fn reduce_on_device<P: Steps>(
    dev: &Device,
    plan: P,
    (combining, identity): (impl Combining<P::Columns>, P::Columns),
) -> Result<Columns<P::Columns>> {
    let stored = |row| map_new(&dev.quiet(), Repeat { len: 1, row }, Home::Device);
    let Backend::Vulkan(gpu) = dev.backend() else {
        return stored(reduce(dev, plan, combining)?.unwrap_or(identity));
    };
    let mut result = match P::FILTERED || rows_of(&plan) == 0 {
        true => stored(identity)?,
        false => {
            let memory =
                row::shapes::<P::Columns>().into_iter().map(|shape| gpu.alloc(shape.size()));
            on_device((1, memory.collect::<Result<_>>()?))
        }
    };
    let (call, outputs) = (Call::on(plan).combined(combining), (result.part(0..1), Fit::Freely));
    open_into::<_, P::Columns, _, _>(dev.venue(), call, outputs, |ready, targets| {
        ready.with_job(|job| gpu.reduce_into(job, &targets.operands()))
    })?;
    Ok(result)
}

/// The exact sum of one column of integers.
pub(crate) fn total<P: Steps<Columns: Summands>>(dev: &Device, plan: P) -> Result<i128> {
    let Backend::Vulkan(gpu) = dev.backend() else {
        return open(dev.venue(), Call::on(plan), |ready| {
            let sparse = if P::FILTERED { ready.columns() } else { Default::default() };
            Work::new(ready, dev.code()).total(&sparse)
        });
    };
    if size_of::<P::Columns>() <= 4 && rows_of(&plan) <= NARROW_ROWS {
        return add_narrow((dev, gpu), plan).map(i128::from);
    }
    let sums = add_up((dev, gpu), plan.apply(Lift), Adding::<P::Columns>(PhantomData))?;
    Ok(exact::<P::Columns>(sums))
}

/// The number of kept rows.
pub(crate) fn count<P: Steps>(dev: &Device, plan: P) -> Result<usize> {
    match dev.backend() {
        Backend::Cpu => {
            open(dev.venue(), Call::on(plan), |ready| Work::new(ready, dev.code()).count())
        }
        Backend::Vulkan(gpu) => Ok(add_narrow((dev, gpu), plan.apply(Nothing))? as usize),
    }
}

fn add_narrow<P: Steps<Columns: Summands>>(on: (&Device, &Gpu), plan: P) -> Result<i64> {
    Ok(add_up(on, plan.apply(AsI64), Operation::<i64, ADD>::IT)?.head)
}

/// A reduction on a GPU in which zeros change nothing.
fn add_up<R: Row, P: Steps<Columns = R>>(
    (dev, gpu): (&Device, &Gpu),
    plan: P,
    adding: impl Combining<R>,
) -> Result<R> {
    let call = Call::on(plan).combined(adding).starting(ZerosForDropped);
    let bits = open(dev.venue(), call, |ready| ready.with_job(|job| gpu.reduce(job)))?;
    Ok(row::from_bits(bits.unwrap_or_default()))
}
