//! `scatter_add`. Whole numbers add up alike in any order, so each column is tallied as those: an
//! integer as it is, and a float in [fixed point](super::fixed_point).

use std::marker::PhantomData;

use frunk::{HCons, HList, HNil};
use zipwise_core::error::fault::Cause;
use zipwise_core::error::{ErrorKind, Result, row_error};
use zipwise_core::lang::reducible::Reducible;
use zipwise_core::memory::bind::rows_of;
use zipwise_core::plan::combining::{ADD, Operation};
use zipwise_core::plan::outputs::Writes;
use zipwise_core::plan::sums::{
    Adding, Bits, FromBits, FromHalves, Halves, Lift, Lone, Several, Summand, Summands, Totals,
};
use zipwise_core::plan::{
    Addressed, Columns, Compose, First, OnFirst, OnRest, Pairwise, Rest, Steps, View, zip,
};

use super::fixed_point::Scale;
use super::scatter::{Values, within};
use super::scatter_reduce::scatter_reduce;
use super::store::{collect, column, write};
use crate::device::Device;
use crate::kernel;
use crate::primitives::add_cells;

pub(crate) fn scatter_add<P: Steps<Columns: Addressed<Values: Addends>>>(
    dev: &Device,
    plan: P,
    outputs: impl Writes<Values<P>>,
) -> Result<()> {
    if const { P::STORED }
        && let Some(view) = View::of(&plan, dev.id())
    {
        return add(dev, view.clone(), Some(view.values()), outputs);
    }
    add(dev, plan, None, outputs)
}

fn add<P: Steps<Columns: Addressed<Values: Addends>>>(
    dev: &Device,
    plan: P,
    stored: Option<View<'_, Values<P>>>,
    outputs: impl Writes<Values<P>>,
) -> Result<()> {
    within(dev, plan, outputs, |rows, targets| {
        // All totals are known before any is written, so an error leaves the outputs as they were.
        let totals = if const { P::IN_PLACE } {
            let rows = collect(dev, rows)?;
            Addends::added(dev, rows.view(), Some(rows.view().values()), targets.view())
        } else {
            Addends::added(dev, rows, stored, targets.view())
        }?;
        write(dev, totals.view(), targets)
    })
}

/// The columns that `scatter_add` takes: numbers, and arrays of numbers. The trait is sealed.
pub trait Addends: Summands {
    /// The `old` rows, each plus the rows of `plan` that name it. The plan may run several times.
    /// Its values may be `stored` on the device.
    #[doc(hidden)]
    fn added<P>(
        dev: &Device,
        plan: P,
        stored: Option<View<'_, Self>>,
        old: View<'_, Self>,
    ) -> Result<Columns<Self>>
    where
        P: Steps<Columns = HCons<u64, Self>>;
}

impl Addends for HNil {
    fn added<P>(
        _: &Device,
        _: P,
        _: Option<View<'_, HNil>>,
        old: View<'_, HNil>,
    ) -> Result<Columns<HNil>> {
        Ok(Columns::none(old.len()))
    }
}

impl<H: Summand + Addend<<H as Summand>::Kind>, T: Addends> Addends for HCons<H, T> {
    fn added<P>(
        dev: &Device,
        mut plan: P,
        stored: Option<View<'_, Self>>,
        old: View<'_, Self>,
    ) -> Result<Columns<Self>>
    where
        P: Steps<Columns = HCons<u64, Self>>,
    {
        let (old_first, old_rest) = old.split();
        let (stored_first, stored_rest) = stored.map(|stored| stored.split()).unzip();
        let first = H::added(dev, (&mut plan).apply(OnRest(First)), stored_first, old_first)?;
        Ok(T::added(dev, plan.apply(OnRest(Rest)), stored_rest, old_rest)?.behind(first.split().0))
    }
}

/// One of the columns of [`Addends`].
pub trait Addend<Kind>: Summand {
    /// [`Addends::added`] for this column alone.
    #[doc(hidden)]
    fn added<P>(
        dev: &Device,
        plan: P,
        stored: Option<View<'_, HList![Self]>>,
        old: View<'_, HList![Self]>,
    ) -> Result<Columns<HList![Self]>>
    where
        P: Steps<Columns = HList![u64, Self]>;
}

#[diagnostic::do_not_recommend]
impl<T: Reducible> Addend<Lone> for T {
    fn added<P>(
        dev: &Device,
        plan: P,
        _: Option<View<'_, HList![T]>>,
        old: View<'_, HList![T]>,
    ) -> Result<Columns<HList![T]>>
    where
        P: Steps<Columns = HList![u64, T]>,
    {
        if const { T::SHAPE.is_integer() } {
            integers(dev, plan, old)
        } else {
            floats(dev, plan, old)
        }
    }
}

impl<S: Summand + Addend<<S as Summand>::Kind>, const N: usize> Addend<Several> for [S; N] {
    /// Each item is a row of its own, for a position of its own.
    fn added<P>(
        dev: &Device,
        plan: P,
        stored: Option<View<'_, HList![Self]>>,
        old: View<'_, HList![Self]>,
    ) -> Result<Columns<HList![Self]>>
    where
        P: Steps<Columns = HList![u64, Self]>,
    {
        let (positions, copy);
        let items = if let Some(arrays) = &stored {
            positions = column(dev, plan.apply(First))?;
            arrays.slice(0..arrays.len()).flatten()
        } else {
            (positions, copy) = collect(dev, plan)?.split();
            copy.view().flatten()
        };
        let place = kernel!(|at: usize| {
            let count = const { N };
            positions[at / count].wrapping_mul(count as u64).wrapping_add((at % count) as u64)
        });
        let plan = items.clone().numbered().apply(OnFirst(place));
        Ok(S::added(dev, plan, Some(items), old.flatten())?.into_chunks())
    }
}

fn integers<T: Reducible>(
    dev: &Device,
    plan: impl Steps<Columns = HList![u64, T]>,
    old: View<'_, HList![T]>,
) -> Result<Columns<HList![T]>> {
    let sums = add_cells::<T, _>(dev, plan.apply(OnRest(Halves)), old.len())?;
    let sums = sums.view().apply(FromHalves::<T>(PhantomData));
    let combining = Adding::<HList![T]>(PhantomData);
    let totals = Pairwise { left: old.apply(Lift), right: sums, combining };
    collect(dev, totals.apply(Totals::<HList![T]>(PhantomData))).map_err(|error| {
        let Some(at) = Cause::TOTAL.row_in(&error) else {
            return error;
        };
        let ty = std::any::type_name::<T>();
        let message = format_args!(
            "attempt to add with overflow: the total at position {at} does not fit in `{ty}`"
        );
        row_error(ErrorKind::Overflow, at, message)
    })
}

fn floats<T: Reducible>(
    dev: &Device,
    mut plan: impl Steps<Columns = HList![u64, T]>,
    old: View<'_, HList![T]>,
) -> Result<Columns<HList![T]>> {
    let (rows, add) = (rows_of(&plan), Operation::<T, ADD>::IT);
    let scale = match Scale::whole::<T>() {
        whole if whole.is_cheap(dev, old.len(), rows) => whole,
        _ => Scale::of::<T>(dev, (&mut plan).apply(Rest).apply(Bits))?,
    };
    if !scale.is_worth_it(old.len(), rows) {
        let (rows, mut totals) = (collect(dev, plan)?, collect(dev, old.clone())?);
        return scatter_reduce(dev, rows.view(), totals.part(0..old.len()), add).map(|()| totals);
    }
    let sums = scale.sums::<T>(dev, plan.apply(OnRest(Bits)), old.len())?;
    let sums = zip(&sums).apply(FromBits::<T>(PhantomData));
    collect(dev, Pairwise { left: old, right: sums, combining: add })
}
