//! Storing a plan's rows: in new arrays, in `Vec`s, or in the user's outputs.

use frunk::{HList, HNil};
use zipwise_core::call::{Call, Fit, Targets, open_into};
use zipwise_core::element::Element;
use zipwise_core::element::array::Array;
use zipwise_core::element::row::Row;
use zipwise_core::error::Result;
use zipwise_core::plan::outputs::Writes;
use zipwise_core::plan::{Columns, Compose, Keying, Nothing, Probe, Steps, View};

use crate::device::Device;
use crate::primitives::{Home, can_fault, compact, map_into, map_new};

/// The kept rows, on the device.
#[inline]
pub(crate) fn collect<P: Steps>(dev: &Device, plan: P) -> Result<Columns<P::Columns>> {
    if const { P::FILTERED } { compact(dev, plan) } else { map_new(dev, plan, Home::Device) }
}

/// [`collect`] for one column.
pub(crate) fn column<T: Element, P: Steps<Columns = HList![T]>>(
    dev: &Device,
    plan: P,
) -> Result<Array<T>> {
    Ok(collect(dev, plan)?.split().0)
}

/// The kept rows, wherever they most cheaply become `Vec`s.
#[inline]
pub(crate) fn for_host<P: Steps>(dev: &Device, plan: P) -> Result<Columns<P::Columns>> {
    if const { P::FILTERED } { compact(dev, plan) } else { map_new(dev, plan, Home::Host) }
}

/// Computes the kept rows into `outputs`.
#[inline]
pub(crate) fn write<P: Steps>(
    dev: &Device,
    plan: P,
    outputs: impl Writes<P::Columns>,
) -> Result<()> {
    if const { !P::FILTERED } {
        return write_all(dev, plan, outputs);
    }
    with_targets(dev, outputs, |targets| {
        let kept = compact(dev, plan)?;
        write_all(&dev.quiet(), kept.view(), targets)
    })
}

#[inline]
fn write_all<P: Steps>(dev: &Device, plan: P, outputs: impl Writes<P::Columns>) -> Result<()> {
    open_into(dev.venue(), Call::on(plan), (outputs, Fit::RowByRow), |ready, targets| {
        map_into(dev, ready, targets)
    })
}

/// Computes every row, for its updates and its faults.
#[inline]
pub(crate) fn for_each<P: Steps<Columns = HNil>>(dev: &Device, plan: P) -> Result<()> {
    write_all(dev, plan, HNil)
}

/// Checks the user's outputs, and lends them to `run`.
pub(crate) fn with_targets<R: Row, T>(
    dev: &Device,
    outputs: impl Writes<R>,
    run: impl FnOnce(&mut Targets<'_, R>) -> Result<T>,
) -> Result<T> {
    let _turn = dev.turn();
    open_into(dev.venue(), Call::on(HNil), (outputs, Fit::Freely), |_, targets| run(targets))
}

/// Rows on a device, which an algorithm may read in any order.
pub(crate) enum Stored<'a, R> {
    /// The user's own arrays.
    Borrowed(View<'a, R>),
    Collected(Columns<R>),
}

impl<'a, R: Row> Stored<'a, R> {
    /// The kept rows of `plan`. They are copied only if they are not on `dev` as they stand.
    pub(crate) fn of<P: Steps<Columns = R>>(dev: &Device, plan: &'a mut P) -> Result<Self> {
        if View::of(plan, dev.id()).is_none() {
            return collect(dev, plan).map(Stored::Collected);
        }
        Ok(Stored::Borrowed(View::of(plan, dev.id()).expect("it was there a moment ago")))
    }

    /// The same, with the error of the first row whose key faults.
    pub(crate) fn with_keys<P: Steps<Columns = R>>(
        dev: &Device,
        plan: &'a mut P,
        keying: impl Keying<R>,
    ) -> Result<Self> {
        if View::of(plan, dev.id()).is_none() {
            return collect(dev, plan.apply(Probe(keying))).map(Stored::Collected);
        }
        let rows = Stored::of(dev, plan)?;
        check_keys(dev, rows.view(), keying).map(|()| rows)
    }

    pub(crate) fn view(&self) -> View<'_, R> {
        match self {
            Stored::Borrowed(view) => view.slice(0..view.len()),
            Stored::Collected(columns) => columns.view(),
        }
    }
}

fn check_keys<R: Row>(dev: &Device, rows: View<'_, R>, keying: impl Keying<R>) -> Result<()> {
    let probed = rows.apply(Probe(keying)).apply(Nothing);
    if can_fault(&probed)? { for_each(dev, probed) } else { Ok(()) }
}

/// The rows of `table` at the `positions` that a plan gives.
pub(crate) fn gather<R: Row>(
    dev: &Device,
    table: &View<'_, R>,
    positions: impl Steps<Columns = HList![usize]>,
) -> Result<Columns<R>> {
    collect(dev, positions.apply(table.gather()))
}
