//! The traits of numbers: hidden ones for the library's methods, and public ones for generic kernels.

use std::fmt::{Debug, Display};
use std::ops::{
    Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Rem, RemAssign, Sub, SubAssign,
};

use crate::element::{Compare, Element};
use crate::intrinsics::{float, number};
use crate::operator::{Amount, Primitive, Shift, op};
use crate::reducible::Reducible;

/// An integer, an `f32` or an `f64`, with the operators of both copies and of plain Rust.
pub trait Arithmetic:
    Element
    + Compare
    + Reducible
    + Debug
    + Display
    + Default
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
{
    /// The type of an integer literal that is cast to it.
    #[doc(hidden)]
    type IntLiteral: Element;
    /// The type of a float literal that is cast to it.
    #[doc(hidden)]
    type FloatLiteral: Element;
}

/// An integer.
#[diagnostic::on_unimplemented(message = "`{Self}` is not an integer")]
pub trait Integer:
    Arithmetic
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

/// An integer, an `f32` or an `f64`: the bound for kernels that are generic over a number.
///
/// Such a kernel can use `+ - * / %`, comparisons, `min`, `max`, `clamp` and these constants. In
/// place of `as` it has `T::from_f64`, `T::from_i64`, `to_f64` and their like. The trait is sealed.
#[diagnostic::on_unimplemented(message = "`{Self}` is not an integer, an `f32` or an `f64`")]
pub trait Number: Arithmetic + number::plain::Plain {
    /// 0.
    const ZERO: Self;
    /// 1.
    const ONE: Self;
    /// The least finite value.
    const MIN: Self;
    /// The greatest finite value.
    const MAX: Self;
}

/// `f32` or `f64`: the bound for kernels that are generic over a float.
///
/// Beyond what [`Number`] gives, such a kernel can negate and call the float methods. The trait is
/// sealed.
#[diagnostic::on_unimplemented(message = "`{Self}` is not an `f32` or an `f64`")]
pub trait Float: Number + Signed + float::plain::Plain {
    /// Positive infinity.
    const INFINITY: Self;
    /// Negative infinity.
    const NEG_INFINITY: Self;
    /// Not a number.
    const NAN: Self;
    /// The gap between 1 and the next value.
    const EPSILON: Self;
    /// The least positive normal value.
    const MIN_POSITIVE: Self;
    /// π.
    const PI: Self;
}

macro_rules! number {
    ($ty:ident, $int:ty, $float:ty) => {
        impl Arithmetic for $ty {
            type IntLiteral = $int;
            type FloatLiteral = $float;
        }

        impl Number for $ty {
            const ZERO: $ty = 0 as $ty;
            const ONE: $ty = 1 as $ty;
            const MIN: $ty = $ty::MIN;
            const MAX: $ty = $ty::MAX;
        }
    };
}

macro_rules! integers {
    ($($unsigned:ident $signed:ident),*) => {$(
        number!($unsigned, $unsigned, f64);
        number!($signed, $signed, f64);
        impl Integer for $unsigned {}
        impl Integer for $signed {}
        impl Signed for $signed {}
    )*};
}

macro_rules! floats {
    ($($ty:ident)*) => {$(
        number!($ty, i32, $ty);
        impl Signed for $ty {}
        impl Float for $ty {
            const INFINITY: $ty = $ty::INFINITY;
            const NEG_INFINITY: $ty = $ty::NEG_INFINITY;
            const NAN: $ty = $ty::NAN;
            const EPSILON: $ty = $ty::EPSILON;
            const MIN_POSITIVE: $ty = $ty::MIN_POSITIVE;
            const PI: $ty = std::$ty::consts::PI;
        }
    )*};
}

integers!(u8 i8, u16 i16, u32 i32, u64 i64, usize isize);
floats!(f32 f64);
