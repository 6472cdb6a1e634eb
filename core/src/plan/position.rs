//! Positions: the bins of a histogram, the indices of a scatter, counts and offsets.

use frunk::HCons;

use super::RowFn;
use crate::element::row::Row;
use crate::element::{Element, Typed};
use crate::error::fault::{Cause, Fault};
use crate::ir::{Binary, Ty};
use crate::lang::key::Builtin;
use crate::lang::trace::{self, Node};
use crate::memory::bind::{Bind, Binder, Data};

/// A bin, an index, a count or an offset: an unsigned integer. The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "a bin, an index, a count or an offset is an unsigned integer, not `{Self}`",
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

/// Makes the first column a `usize`. A `u64` that does not fit becomes the greatest.
#[derive(Clone, Copy)]
pub struct Widen;

super::captures_nothing!(Widen);

impl<R: Addressed> RowFn<R> for Widen {
    type Out = HCons<usize, R::Values>;

    #[inline(always)]
    fn apply(&self, row: R) -> Result<Self::Out, Fault> {
        let (first, tail) = R::__split(row);
        Ok(HCons { head: Position::__widen(first).try_into().unwrap_or(usize::MAX), tail })
    }

    fn record(&self, mut row: Vec<Node>) -> Vec<Node> {
        let wide = trace::cast(row[0].scalar(R::First::SHAPE), Ty::U64);
        let fits = match size_of::<usize>() {
            8 => wide,
            _ => trace::binary_const(Binary::Min, wide, usize::MAX as u64),
        };
        row[0] = Node::Scalar(trace::cast(fits, Ty::int(size_of::<usize>(), false)));
        row
    }
}

/// Makes the first column a `u64`, and faults unless it is below this length.
#[derive(Clone, Copy)]
pub struct Below<const IS_BIN: bool>(pub u64);

impl<const IS_BIN: bool> Below<IS_BIN> {
    const CAUSE: &'static Cause = if IS_BIN { Cause::BIN } else { Cause::SCATTER };
}

impl<const IS_BIN: bool> Bind for Below<IS_BIN> {
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        binder.value(Data::one(&self.0));
    }
}

impl<R: Addressed, const IS_BIN: bool> RowFn<R> for Below<IS_BIN> {
    type Out = HCons<u64, R::Values>;

    #[inline(always)]
    fn apply(&self, row: R) -> Result<Self::Out, Fault> {
        let (first, tail) = R::__split(row);
        match Position::__widen(first) {
            head if head < self.0 => Ok(HCons { head, tail }),
            head => Err(Fault::here(Self::CAUSE).about(head, self.0)),
        }
    }

    fn record(&self, mut row: Vec<Node>) -> Vec<Node> {
        let index = trace::cast(row[0].scalar(R::First::SHAPE), Ty::U64);
        let len = trace::captured(&self.0, false).scalar(u64::SHAPE);
        trace::check(trace::binary(Binary::Le, len, index), Self::CAUSE, Some([index, len]));
        row[0] = Node::Scalar(index);
        row
    }
}
