//! The map: one output row for each source row.

use zipwise_core::call::{Call, Parts, Ready, Targets, open};
use zipwise_core::element::row;
use zipwise_core::error::Result;
use zipwise_core::memory::RawArray;
use zipwise_core::memory::shape::Shape;
use zipwise_core::plan::{Columns, RawArrays, Steps};

use super::driver::drive_ready;
use crate::device::Device;

/// Where new rows go.
#[derive(Clone, Copy)]
pub(crate) enum Home {
    /// Into arrays on the device.
    Device,
    /// Into host memory that will become `Vec`s.
    Host,
}

/// Computes the rows of a call that has no filter into `targets`, which has room for them.
#[inline]
pub(crate) fn map_into<P: Steps, C: Parts<Plan = P>>(
    dev: &Device,
    ready: &Ready<'_, C>,
    targets: &mut Targets<'_, P::Columns>,
) -> Result<()> {
    row::assert_values::<P::Columns>();
    targets.expect_rows(ready.rows())?;
    drive_ready(
        dev,
        ready,
        targets,
        |work, targets| work.map(targets),
        |gpu, job, targets| gpu.map(job, &targets.operands()),
    )
}

/// Computes the rows of a plan that has no filter into new memory.
#[inline]
pub(crate) fn map_new<P: Steps>(dev: &Device, plan: P, home: Home) -> Result<Columns<P::Columns>> {
    assert!(!P::FILTERED);
    let _turn = dev.turn();
    open(dev.venue(), Call::on(plan), |ready| {
        let len = ready.rows();
        let arrays = allocate(dev, &row::shapes::<P::Columns>(), len, home)?;
        // SAFETY: a map without a filter writes every row of its outputs, and reads none.
        unsafe { Columns::written((arrays, len), dev.id() != 0, |to| map_into(dev, ready, to)) }
    })
}

/// It is not generic, so that no plan compiles it again.
fn allocate(dev: &Device, shapes: &[&'static Shape], len: usize, home: Home) -> Result<RawArrays> {
    let allocate = |&shape| match home {
        Home::Device => dev.allocate(shape, len),
        Home::Host => RawArray::for_vec(shape, len),
    };
    shapes.iter().map(allocate).collect()
}
