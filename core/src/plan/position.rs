//! Positions: the bins of a histogram and the indices of a scatter.

use frunk::HCons;

use super::Builtin;
use crate::element::row::Row;
use crate::element::{Element, Typed};
use crate::error::fault::{Cause, Fault};
use crate::ir::{Binary, Op, Ty};
use crate::lang::trace::{self, Node};
use crate::memory::bind::{Bind, Binder, Data};
use crate::plan::{Computed, Starts, Steps};

/// The bin of a histogram or the index of a scatter: an unsigned integer. The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "a bin or an index is an unsigned integer, not `{Self}`",
    note = "cast it with `as usize`"
)]
pub trait Position: Element + Builtin {
    /// Its value.
    #[doc(hidden)]
    fn __widen(this: Self) -> u64;
}

macro_rules! positions {
    ($($ty:ty)*) => {$(
        impl Position for $ty {
            #[inline(always)]
            fn __widen(this: $ty) -> u64 {
                this as u64
            }
        }
    )*};
}

positions!(u8 u16 u32 u64 usize);

/// A row whose first column is a [`Position`]. The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "the first column of `{Self}` is not an index",
    note = "`scatter` takes an unsigned integer, and then the columns to write"
)]
pub trait Addressed: Row {
    /// The HList of the other columns.
    type Values: Row;
    /// The type of the first.
    #[doc(hidden)]
    type First: Position;
    /// Takes it apart.
    #[doc(hidden)]
    fn __split(this: Self) -> (Self::First, Self::Values);
}

impl<I: Position, T: Row> Addressed for HCons<I, T> {
    type Values = T;
    type First = I;

    #[inline(always)]
    fn __split(this: Self) -> (I, T) {
        (this.head, this.tail)
    }
}

/// A plan's rows with their first column as a `u64`. A row faults unless that is below `len`.
pub struct Bounded<P, const IS_BIN: bool> {
    /// The rows.
    pub source: P,
    /// The number of bins, or the length of the outputs.
    pub len: u64,
}

impl<P, const IS_BIN: bool> Bounded<P, IS_BIN> {
    const CAUSE: &'static Cause = if IS_BIN { Cause::BIN } else { Cause::SCATTER };
}

impl<P: Bind, const IS_BIN: bool> Bind for Bounded<P, IS_BIN> {
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        self.source.bind(binder);
        binder.value(Data::one(&self.len));
    }
}

impl<P: Steps<Columns: Addressed>, const IS_BIN: bool> Steps for Bounded<P, IS_BIN> {
    type Columns = HCons<u64, <P::Columns as Addressed>::Values>;
    const FILTERED: bool = P::FILTERED;
    const FAST_MATH: bool = P::FAST_MATH;
    const IN_PLACE: bool = P::IN_PLACE;

    fn prepare(&mut self, starts: &mut Starts<'_>) {
        self.source.prepare(starts);
    }

    #[inline(always)]
    unsafe fn row(&self, at: usize) -> Computed<Self::Columns> {
        // SAFETY: the caller's promise.
        let Some(row) = (unsafe { self.source.row(at) })? else { return Ok(None) };
        let (first, tail) = Addressed::__split(row);
        match Position::__widen(first) {
            head if head < self.len => Ok(Some(HCons { head, tail })),
            head => Err(Fault { details: [head, self.len], ..Fault::here(Self::CAUSE) }),
        }
    }

    fn trace(&self, columns: &mut Vec<Node>) {
        let first = columns.len();
        self.source.trace(columns);
        let shape = <<P::Columns as Addressed>::First as Typed>::SHAPE;
        let (index, word) =
            (trace::cast(columns[first].scalar(shape), Ty::U64), trace::next_param(Ty::U64));
        let len = trace::build(|b| b.emit(Ty::U64, Op::Param(word)));
        trace::check(trace::binary(Binary::Le, len, index), Self::CAUSE, Some([index, len]));
        columns[first] = Node::Scalar(index);
    }
}
