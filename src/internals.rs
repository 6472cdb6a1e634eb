//! The primitives, for `zipwise-mpi` to build its algorithms on. They may change in any release.

use std::ops::ControlFlow;

use zipwise_core::call::{Call, open};
use zipwise_core::element::row::{self, Row};
use zipwise_core::error::{Error, Result};
use zipwise_core::memory::RawArray;
use zipwise_core::plan::sums::Summands;
use zipwise_core::plan::{Columns, Combining, Computed, Keying, Steps, View};

use crate::algorithms::segments::Segments;
use crate::algorithms::{group_by, reduce_segments, store, sum};
use crate::device::Device;
use crate::primitives;

/// The kept rows, on the device.
pub fn collect<P: Steps>(dev: &Device, plan: P) -> Result<Columns<P::Columns>> {
    store::collect(dev, plan)
}

/// The balanced tree of the kept rows, if there are any.
pub fn reduce<P: Steps>(
    dev: &Device,
    plan: P,
    combining: impl Combining<P::Columns>,
) -> Result<Option<P::Columns>> {
    primitives::reduce(dev, plan, combining)
}

/// The tree of each of `segments`, which cover a plan without a filter or an update, and none of which
/// is empty. A fault may be any of those that they have.
pub fn reduce_segments<P: Steps>(
    dev: &Device,
    plan: P,
    segments: &Segments,
    combining: impl Combining<P::Columns>,
) -> Result<Columns<P::Columns>> {
    reduce_segments::by_levels(dev, plan, segments, (combining, row::from_bits([])))
}

/// The exact sum of one column of integers.
pub fn total<P: Steps<Columns: Summands>>(dev: &Device, plan: P) -> Result<i128> {
    primitives::total(dev, plan)
}

/// The error for sums that do not fit the columns of `R`. `total` is the sum of an only integer.
pub fn overflow<R: Summands>(total: Option<i128>) -> Error {
    sum::overflow::<R>(total)
}

/// The inclusive scan of the kept rows, which follow the prefix `carry`.
pub fn scan<R: Row>(
    dev: &Device,
    plan: impl Steps<Columns = R>,
    combining: impl Combining<R>,
    (init, carry): (R, Option<R>),
) -> Result<Columns<R>> {
    match carry {
        Some(carry) => primitives::scan(dev, plan, combining, [init, carry], false),
        None => primitives::scan(dev, plan, combining, [init], false),
    }
}

/// The kept rows in ascending order of their keys.
pub fn sort<P: Steps>(
    dev: &Device,
    plan: P,
    keying: impl Keying<P::Columns>,
) -> Result<Columns<P::Columns>> {
    primitives::sort(dev, plan, keying)
}

/// The first kept row of each run of equal keys.
pub fn unique<P: Steps>(
    dev: &Device,
    plan: P,
    keying: impl Keying<P::Columns>,
) -> Result<Columns<P::Columns>> {
    primitives::unique(dev, plan, keying)
}

/// The tree of the rows of each key, in ascending order of the keys.
pub fn group_by<P: Steps>(
    dev: &Device,
    plan: P,
    functions: (impl Keying<P::Columns>, impl Combining<P::Columns>),
) -> Result<Columns<P::Columns>> {
    group_by::group_by(dev, plan, functions)
}

/// Computes the rows of a plan that only reads, in order and on the host, wherever its arrays are.
pub fn replay<P: Steps>(
    plan: P,
    visit: &mut dyn FnMut(Computed<P::Columns>) -> ControlFlow<()>,
) -> Result<()> {
    assert!(!P::IN_PLACE);
    open(Device::reference().venue(), Call::on(plan), |ready| {
        // SAFETY: the plan is prepared, has these rows, and only reads.
        _ = (0..ready.rows()).try_for_each(|at| visit(unsafe { ready.call().rows.row(at) }));
        Ok(())
    })
}

/// The rows of `plan`, if they are stored as they stand on `dev`.
pub fn view_of<'a, P: Steps>(dev: &Device, plan: &'a P) -> Option<View<'a, P::Columns>> {
    View::of(plan, dev.id())
}

/// Room for `len` rows on `dev`.
///
/// # Safety
///
/// On the CPU, each must be written before it is read.
pub unsafe fn allocate<R: Row>(dev: &Device, len: usize) -> Result<Columns<R>> {
    let arrays = row::shapes::<R>().into_iter().map(|shape| dev.allocate(shape, len));
    let arrays = arrays.collect::<Result<Vec<RawArray>>>()?;
    // SAFETY: each array has its column's shape and `len` elements, which the caller writes before any read.
    Ok(unsafe { Columns::from_raw(arrays.into_iter().collect(), len) })
}

/// The rows of all `pieces`, which are on `dev`, one after another.
pub fn concatenate<R: Row>(dev: &Device, mut pieces: Vec<Columns<R>>) -> Result<Columns<R>> {
    pieces.retain(|piece| !piece.is_empty());
    if pieces.len() == 1 {
        return Ok(pieces.remove(0));
    }
    // SAFETY: the pieces fill it before it is returned.
    let mut all = unsafe { allocate(dev, pieces.iter().map(Columns::len).sum()) }?;
    let mut start = 0;
    for piece in pieces {
        store::write(dev, piece.view(), all.part(start..start + piece.len()))?;
        start += piece.len();
    }
    Ok(all)
}
