//! The hidden traits of numbers, from which the library's methods are written.

use std::fmt::{Debug, Display};
use std::ops::{
    Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Rem, RemAssign, Sub, SubAssign,
};

use super::operator::{Amount, Primitive, Shift, op};
use super::reducible::Reducible;
use crate::element::{Compare, Element, Ordered, PlainDefault, Total};

/// A number, with the operators of both copies and of plain Rust.
pub trait Arithmetic:
    Element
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
    #[doc(hidden)]
    const NIL: Self;
    #[doc(hidden)]
    const UNIT: Self;
    #[doc(hidden)]
    const LEAST: Self;
    #[doc(hidden)]
    const GREATEST: Self;
    /// What changes nothing in a sum. For floats that is -0.
    #[doc(hidden)]
    const EMPTY_SUM: Self;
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
    ($ty:ident: $nil:expr, $unit:expr, $empty:expr, $is_whole:expr, $lesser:path, $greater:path) => {
        impl Arithmetic for $ty {
            type Rival = Self;
            const NIL: $ty = $nil;
            const UNIT: $ty = $unit;
            const LEAST: $ty = $ty::MIN;
            const GREATEST: $ty = $ty::MAX;
            const EMPTY_SUM: $ty = $empty;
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
        arithmetic!($unsigned: 0, 1, 0, true, Ord::min, Ord::max);
        arithmetic!($signed: 0, 1, 0, true, Ord::min, Ord::max);
        impl Whole for $unsigned {}
        impl Whole for $signed {}
        impl Signed for $signed {}
    )*};
}

macro_rules! floats {
    ($($ty:ident)*) => {$(
        arithmetic!($ty: 0.0, 1.0, -0.0, false, Reducible::__min, Reducible::__max);
        impl Signed for $ty {}
    )*};
}

integers!(u8 i8, u16 i16, u32 i32, u64 i64, u128 i128, usize isize);
floats!(f32 f64);
