//! The bounds for kernels that are generic over a number.

use std::hash::Hash;
use std::ops::{
    BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Not, Shl, ShlAssign, Shr,
    ShrAssign,
};

use half::{bf16, f16};

use super::arithmetic::{Arithmetic, Signed};
use super::intrinsics::integer::{basic, division, overflow};
use super::intrinsics::{elementary, float, number};
use super::reducible::Reducible;

/// An integer or a float: the bound for kernels that are generic over a number.
///
/// Such a kernel can use `+ - * / %`, comparisons, `min`, `max`, `clamp` and these constants. In
/// place of `as` it has `T::from_f64`, `T::from_i64`, `to_f64` and their like. The trait is sealed.
#[diagnostic::on_unimplemented(message = "`{Self}` is not an integer or a float")]
pub trait Number: Arithmetic + Reducible + number::plain::Plain + number::plain::Apart {
    /// 0.
    const ZERO: Self;
    /// 1.
    const ONE: Self;
    /// The least finite value.
    const MIN: Self;
    /// The greatest finite value.
    const MAX: Self;
}

const fn rounded_single(number: f64) -> f32 {
    number as f32
}

macro_rules! float_trait {
    ($($name:ident: $ty:ty, $doc:literal;)* @consts $($constant:ident $meaning:literal,)*) => {
        /// `f32`, `f64`, `f16` or `bf16`: the bound for kernels that are generic over a float.
        ///
        /// Beyond what [`Number`] gives, such a kernel can negate, and has the methods of std's
        /// floats, `erf` and these constants. Outside kernels too, those methods are the library's
        /// own, so they give the bits that a kernel would. A half computes each in `f32`, and
        /// rounds the result. The trait is sealed.
        #[diagnostic::on_unimplemented(message = "`{Self}` is not a float")]
        pub trait Float: Number + Signed + float::plain::Plain + elementary::plain::Plain {
            $(#[doc = $doc] const $name: $ty;)*
            $(#[doc = $meaning] const $constant: Self;)*
        }

        float_trait!(@for f32 rounded_single, $($name: $ty;)* @consts $($constant)*);
        float_trait!(@for f64 std::convert::identity, $($name: $ty;)* @consts $($constant)*);
        float_trait!(@for f16 f16::from_f64_const, $($name: $ty;)* @consts $($constant)*);
        float_trait!(@for bf16 bf16::from_f64_const, $($name: $ty;)* @consts $($constant)*);
    };
    (@for $float:ident $round:path, $($name:ident: $ty:ty;)* @consts $($constant:ident)*) => {
        impl Float for $float {
            $(const $name: $ty = $float::$name;)*
            $(const $constant: Self = $round(std::f64::consts::$constant);)*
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

/// An integer of up to 64 bits: the bound for kernels that are generic over one.
///
/// Each is a [`Number`] too. That is no supertrait, or `a.min(b)` could mean its method as well as `Ord`'s.
/// Beyond what a number has, such a kernel has the bit operators, shifts by a `u32`, and the
/// methods that signed and unsigned integers share. The trait is sealed.
#[diagnostic::on_unimplemented(message = "`{Self}` is not an integer")]
pub trait Integer:
    Arithmetic
    + Reducible
    + number::plain::Plain
    + Ord
    + Hash
    + basic::plain::Plain
    + overflow::plain::Plain
    + division::plain::Plain
    + Not<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
    + BitAndAssign
    + BitOrAssign
    + BitXorAssign
    + ShlAssign<u32>
    + ShrAssign<u32>
{
    /// Its size in bits.
    const BITS: u32 = 8 * size_of::<Self>() as u32;
}

macro_rules! numbers {
    ($($ty:ident)*) => {$(
        impl Number for $ty {
            const ZERO: $ty = $ty::NIL;
            const ONE: $ty = $ty::UNIT;
            const MIN: $ty = $ty::MIN;
            const MAX: $ty = $ty::MAX;
        }
    )*};
}

macro_rules! integers {
    ($($ty:ident)*) => {$(
        impl Integer for $ty {}
    )*};
}

#[diagnostic::do_not_recommend]
impl<T: Integer> Number for T {
    const ZERO: T = T::NIL;
    const ONE: T = T::UNIT;
    const MIN: T = T::LEAST;
    const MAX: T = T::GREATEST;
}

integers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);
numbers!(f32 f64 f16 bf16);

/// Gives a path to each function that kernels have for the numbers and std has not.
#[doc(hidden)]
pub trait Extras {
    fn erf() {}
    fn from_f64() {}
    fn from_i64() {}
    fn to_f32() {}
    fn to_f64() {}
    fn to_i64() {}
}

impl<T: Arithmetic> Extras for T {}
