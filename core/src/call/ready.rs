//! A call whose operands have been checked, for as long as a backend runs it.

use std::cell::Cell;
use std::marker::PhantomData;

use smallvec::SmallVec;

use super::operands::Operands;
use super::{Args, Fit, Job, Parts, Progress, Targets};
use crate::element::row::Row;
use crate::error::Result;
use crate::memory::bind::{Bind, Data, columns_of};
use crate::plan::Steps;
use crate::plan::outputs::{Destinations, Writes};

/// The device that runs a call.
#[derive(Clone, Copy)]
pub struct Venue<'a> {
    /// Its identity, which is 0 for the CPU.
    pub id: u64,
    /// Its name, for errors.
    pub name: &'a str,
    /// Whether it is the CPU of a cross-check, which reads other devices' arrays through mirrors.
    pub is_reference: bool,
    /// Told of finished rows, if the user asked for that.
    pub progress: Option<&'a Progress>,
}

/// A call whose inputs have one length and are within reach of its device. On the CPU, its plan has
/// been prepared with them.
pub struct Ready<'a, C> {
    call: &'a C,
    operands: &'a Operands<'a>,
    /// Two threads that ran it at once would update the same elements.
    unshared: PhantomData<Cell<()>>,
}

/// Checks `call`, and lends it to `run`.
#[inline]
pub fn open<C: Parts, T>(
    venue: Venue<'_>,
    mut call: C,
    run: impl FnOnce(&Ready<'_, C>) -> Result<T>,
) -> Result<T> {
    let mut operands = Operands::new(venue);
    operands.check(&call)?;
    call.plan_mut().prepare(&mut operands.starts());
    let _results = if C::Plan::IN_PLACE { Some(operands.handing_back(&call, &[])) } else { None };
    run(&Ready { call: &call, operands: &operands, unshared: PhantomData })
}

/// [`open`], with the user's `outputs` too.
#[inline]
pub fn open_into<C: Parts, R: Row, O: Writes<R>, T>(
    venue: Venue<'_>,
    call: C,
    outputs: (O, Fit),
    run: impl FnOnce(&Ready<'_, C>, &mut Targets<'_, R>) -> Result<T>,
) -> Result<T> {
    // SAFETY: `Writes` holds only for outputs of the columns of `R`.
    unsafe { open_as(venue, call, outputs, run) }
}

/// [`open_into`] for outputs of any types, which only a GPU can write.
pub fn open_any<C: Parts, O: Destinations, T>(
    venue: Venue<'_>,
    call: C,
    outputs: (O, Fit),
    run: impl FnOnce(&Ready<'_, C>, &mut Targets<'_, ()>) -> Result<T>,
) -> Result<T> {
    // SAFETY: `()` is no row, so nothing reads or writes the targets as one.
    unsafe { open_as(venue, call, outputs, run) }
}

/// # Safety
///
/// If `R` is a row, the outputs must have its columns.
#[inline]
unsafe fn open_as<C: Parts, R, O: Destinations, T>(
    venue: Venue<'_>,
    mut call: C,
    (mut outputs, fit): (O, Fit),
    run: impl FnOnce(&Ready<'_, C>, &mut Targets<'_, R>) -> Result<T>,
) -> Result<T> {
    let mut operands = Operands::new(venue);
    operands.check(&call)?;
    let mut given = SmallVec::new();
    O::bind_all(&mut outputs, &mut given);
    // SAFETY: it gets only the outputs: mutable borrows, which are checked before anything uses it. The
    // caller vouches for their types.
    let mut targets = unsafe { Targets::new(SmallVec::new(), 0) };
    operands.check_outputs((&given, fit), &mut targets.columns)?;
    if fit == Fit::RowByRow {
        targets.expect_rows(operands.len())?;
    }
    targets.len = targets.columns.iter().map(Data::len).min().unwrap_or(0);
    call.plan_mut().prepare(&mut operands.starts());
    let _results = operands.handing_back(&call, &given);
    run(&Ready { call: &call, operands: &operands, unshared: PhantomData }, &mut targets)
}

impl<'a, C: Parts> Ready<'a, C> {
    /// The call.
    #[inline]
    pub fn call(&self) -> &'a C {
        self.call
    }

    /// The number of source rows.
    #[inline]
    pub fn rows(&self) -> usize {
        self.operands.len()
    }

    /// The device that it was checked for.
    #[inline]
    pub fn venue(&self) -> Venue<'a> {
        self.operands.venue
    }

    /// The plan's columns, each with its elements one after another.
    pub fn columns(&self) -> SmallVec<[Data<'a>; 4]> {
        columns_of(self.call)
            .into_iter()
            .scan(0, |at, data| Some(self.operands.packed(at, data)))
            .collect()
    }

    /// Lends `run` its job for a GPU.
    #[inline]
    pub fn with_job<T>(&self, run: impl FnOnce(&Job<'_>) -> T) -> T {
        let (call, progress) = (self.call, self.venue().progress);
        let args = arguments(self.operands, call);
        run(&Job { key: typeid::of::<C>(), trace: &|| call.record(), args, progress })
    }
}

fn arguments<'a>(operands: &'a Operands<'_>, call: &'a dyn Bind) -> Args<'a> {
    let mut args = Args { rows: operands.len(), ..Args::default() };
    operands.bind_packed(call, &mut args);
    args
}
