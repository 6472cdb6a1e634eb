//! The hidden traits of numbers, from which the library's methods are written.

use std::convert::identity;
use std::fmt::{Debug, Display};
use std::ops::{
    Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Rem, RemAssign, Sub, SubAssign,
};

use half::{bf16, f16};

use super::operator::{Amount, Primitive, Shift, op};
use super::reducible::Reducible;
use crate::element::{Compare, Element, Ordered, PlainDefault, Total};
use crate::lang::twin::function::NoRival;

/// What `sum` and `product` of an iterator give.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot sum or multiply into `{Self}`",
    note = "`sum` and `product` take numbers of one type: use `fold` for anything else"
)]
pub trait Accumulator: Element {
    /// What holds the total on the way. For a half that is an `f32`.
    #[doc(hidden)]
    type Running: Primitive<op::Add> + Primitive<op::Mul>;
    /// What a sum starts from. For floats that is -0.
    #[doc(hidden)]
    const EMPTY_SUM: Self::Running;
    #[doc(hidden)]
    const EMPTY_PRODUCT: Self::Running;
    #[doc(hidden)]
    fn __running(this: Self) -> Self::Running;
    #[doc(hidden)]
    fn __rounded(total: Self::Running) -> Self;
}

/// A number, with the operators of both copies and of plain Rust.
pub trait Arithmetic:
    Accumulator
    + Compare<Plain = Self>
    + Ordered
    + PlainDefault
    + Debug
    + Display
    + PartialOrd
    + Primitive<op::Add>
    + Primitive<op::Sub>
    + Primitive<op::Mul>
    + Primitive<op::Div>
    + Primitive<op::Rem>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
    + DivAssign
    + RemAssign
    + std::iter::Sum
    + std::iter::Product
    + for<'a> std::iter::Sum<&'a Self>
    + for<'a> std::iter::Product<&'a Self>
{
    /// Itself, where it is not generic: see `Twin::Rival`.
    #[doc(hidden)]
    type Rival;
    /// The same for `to_f32` and `to_f64`, which a half has itself.
    #[doc(hidden)]
    type WideningRival;
    #[doc(hidden)]
    const NIL: Self;
    #[doc(hidden)]
    const UNIT: Self;
    #[doc(hidden)]
    const LEAST: Self;
    #[doc(hidden)]
    const GREATEST: Self;
    #[doc(hidden)]
    const IS_WHOLE: bool;
    #[doc(hidden)]
    fn __lesser(a: Self, b: Self) -> Self;
    #[doc(hidden)]
    fn __greater(a: Self, b: Self) -> Self;
}

/// An integer.
#[diagnostic::on_unimplemented(message = "`{Self}` is not an integer")]
pub trait Whole:
    Arithmetic
    + Total
    + Shift
    + Amount
    + Primitive<op::BitAnd>
    + Primitive<op::BitOr>
    + Primitive<op::BitXor>
    + Primitive<op::Not>
{
}

/// A number that can be negated.
pub trait Signed: Arithmetic + Primitive<op::Neg> + Neg<Output = Self> {}

macro_rules! arithmetic {
    ($ty:ident in $running:ty, $rival:ty: $nil:expr, $unit:expr, $empty:expr, $is_whole:expr, $lesser:path, $greater:path, $round:path) => {
        impl Accumulator for $ty {
            type Running = $running;
            const EMPTY_SUM: $running = $empty;
            const EMPTY_PRODUCT: $running = 1 as $running;
            #[inline(always)]
            fn __running(this: $ty) -> $running {
                this.into()
            }
            #[inline(always)]
            fn __rounded(total: $running) -> $ty {
                $round(total)
            }
        }

        impl Arithmetic for $ty {
            type Rival = Self;
            type WideningRival = $rival;
            const NIL: $ty = $nil;
            const UNIT: $ty = $unit;
            const LEAST: $ty = $ty::MIN;
            const GREATEST: $ty = $ty::MAX;
            const IS_WHOLE: bool = $is_whole;
            #[inline]
            fn __lesser(a: $ty, b: $ty) -> $ty {
                $lesser(a, b)
            }
            #[inline]
            fn __greater(a: $ty, b: $ty) -> $ty {
                $greater(a, b)
            }
        }
    };
}

macro_rules! integers {
    ($($unsigned:ident $signed:ident),*) => {$(
        arithmetic!($unsigned in $unsigned, Self: 0, 1, 0, true, Ord::min, Ord::max, identity);
        arithmetic!($signed in $signed, Self: 0, 1, 0, true, Ord::min, Ord::max, identity);
        impl Whole for $unsigned {}
        impl Whole for $signed {}
        impl Signed for $signed {}
    )*};
}

macro_rules! floats {
    ($($ty:ident)*) => {$(
        arithmetic!($ty in $ty, Self: 0.0, 1.0, -0.0, false, Reducible::__min, Reducible::__max, identity);
        impl Signed for $ty {}
    )*};
}

macro_rules! halves {
    ($($ty:ident)*) => {$(
        arithmetic!($ty in f32, NoRival: $ty::ZERO, $ty::ONE, -0.0, false, Reducible::__min, Reducible::__max, $ty::from_f32);
        impl Signed for $ty {}
    )*};
}

integers!(u8 i8, u16 i16, u32 i32, u64 i64, u128 i128, usize isize);
floats!(f32 f64);
halves!(f16 bf16);
