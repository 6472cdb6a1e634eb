//! The traits of numbers: hidden ones for the library's methods, and public ones for generic kernels.

use std::fmt::{Debug, Display};
use std::ops::{
    Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Rem, RemAssign, Sub, SubAssign,
};

use crate::element::{Element, Ordered};
use crate::lang::intrinsics::{elementary, float, number};
use crate::lang::operator::{Amount, Primitive, Shift, op};
use crate::lang::reducible::Reducible;

/// An integer, an `f32` or an `f64`, with the operators of both copies and of plain Rust.
pub trait Arithmetic:
    Element
    + Ordered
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

macro_rules! float_trait {
    ($($name:ident: $ty:ty, $doc:literal;)* @consts $($constant:ident $meaning:literal,)*) => {
        /// `f32` or `f64`: the bound for kernels that are generic over a float.
        ///
        /// Beyond what [`Number`] gives, such a kernel can negate, and has the methods of std's
        /// floats, `erf` and these constants. Outside kernels too, those methods are the library's
        /// own, so they give the bits that a kernel would. The trait is sealed.
        #[diagnostic::on_unimplemented(message = "`{Self}` is not an `f32` or an `f64`")]
        pub trait Float: Number + Signed + float::plain::Plain + elementary::plain::Plain {
            $(#[doc = $doc] const $name: $ty;)*
            $(#[doc = $meaning] const $constant: Self;)*
        }

        float_trait!(@for f32 $($name: $ty;)* @consts $($constant)*);
        float_trait!(@for f64 $($name: $ty;)* @consts $($constant)*);
    };
    (@for $float:ident $($name:ident: $ty:ty;)* @consts $($constant:ident)*) => {
        impl Float for $float {
            $(const $name: $ty = $float::$name;)*
            $(const $constant: Self = std::$float::consts::$constant;)*
        }
    };
}

float_trait! {
    INFINITY: Self, "Positive infinity.";
    NEG_INFINITY: Self, "Negative infinity.";
    NAN: Self, "Not a number.";
    EPSILON: Self, "The gap between 1 and the next value.";
    MIN_POSITIVE: Self, "The least positive normal value.";
    RADIX: u32, "2.";
    MANTISSA_DIGITS: u32, "The bits of the significand.";
    DIGITS: u32, "The decimal digits that always survive a round trip.";
    MIN_EXP: i32, "One more than the least normal power of 2.";
    MAX_EXP: i32, "One more than the greatest power of 2.";
    MIN_10_EXP: i32, "The least normal power of 10.";
    MAX_10_EXP: i32, "The greatest power of 10.";
    @consts
    PI "π.", TAU "2π.", E "Euler's number.", SQRT_2 "√2.", FRAC_1_SQRT_2 "1/√2.",
    FRAC_PI_2 "π/2.", FRAC_PI_3 "π/3.", FRAC_PI_4 "π/4.", FRAC_PI_6 "π/6.", FRAC_PI_8 "π/8.",
    FRAC_1_PI "1/π.", FRAC_2_PI "2/π.", FRAC_2_SQRT_PI "2/√π.",
    LN_2 "ln(2).", LN_10 "ln(10).", LOG2_E "log2(e).", LOG2_10 "log2(10).", LOG10_E "log10(e).",
    LOG10_2 "log10(2).", GOLDEN_RATIO "The golden ratio.", EULER_GAMMA "The Euler-Mascheroni constant.",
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
    )*};
}

integers!(u8 i8, u16 i16, u32 i32, u64 i64, usize isize);
floats!(f32 f64);
