//! The methods of `f32` and `f64` that are exact.

use std::cmp::Ordering;
use std::num::FpCategory;

use zipwise_macros::intrinsics;

use super::integer::basic::BasicMethods;
use super::primitive::{Bitcast, MulAdd};
use crate::element::Element;
use crate::ir::Unary;
use crate::lang::arithmetic::Signed;

/// A float's bits.
pub trait HasBits: Element {
    /// The unsigned integer of its size.
    type Bits: BasicMethods;
    /// The bit that holds the sign.
    const SIGN_BIT: Self::Bits;
}

impl HasBits for f32 {
    type Bits = u32;
    const SIGN_BIT: u32 = 1 << 31;
}

impl HasBits for f64 {
    type Bits = u64;
    const SIGN_BIT: u64 = 1 << 63;
}

/// The methods of both floats. Those that tell a subnormal from zero look at its bits, since a
/// device may flush it in a comparison.
#[intrinsics(plain, concrete, f32, f64)]
pub trait FloatMethods: Signed + HasBits {
    /// Its bits.
    #[primitive]
    fn to_bits(self) -> <Self as HasBits>::Bits {
        Bitcast
    }

    /// The float with these bits.
    #[primitive]
    fn from_bits(bits: <Self as HasBits>::Bits) -> Self {
        Bitcast
    }

    /// The square root, correctly rounded.
    #[primitive]
    fn sqrt(self) -> Self {
        Unary::Sqrt
    }

    /// `self * a + b`, rounded once.
    #[primitive]
    fn mul_add(self, a: Self, b: Self) -> Self {
        MulAdd
    }

    /// `1 / self`.
    #[native]
    fn recip(self) -> Self {
        1.0 / self
    }

    /// The whole quotient that leaves `rem_euclid`.
    #[native]
    fn div_euclid(self, divisor: Self) -> Self {
        let quotient = (self / divisor).trunc();
        if self % divisor < 0.0 { quotient - divisor.signum() } else { quotient }
    }

    /// The remainder that is not negative.
    #[native]
    fn rem_euclid(self, divisor: Self) -> Self {
        let rest = self % divisor;
        if rest < 0.0 { rest + divisor.abs() } else { rest }
    }

    /// The mean of the two, without overflow.
    fn midpoint(self, other: Self) -> Self {
        let sum = self + other;
        if sum.is_finite() { 0.5 * sum } else { 0.5 * self + 0.5 * other }
    }

    /// `self - other`, or zero if that is negative.
    fn abs_sub(self, other: Self) -> Self {
        if self <= other { 0.0 } else { self - other }
    }

    /// Radians as degrees.
    #[native]
    fn to_degrees(self) -> Self {
        self * const { Self::to_degrees(1.0) }
    }

    /// Degrees as radians.
    #[native]
    fn to_radians(self) -> Self {
        self * const { Self::to_radians(1.0) }
    }

    /// The greatest integer that is not above it.
    #[primitive]
    fn floor(self) -> Self {
        Unary::Floor
    }

    /// The least integer that is not below it.
    #[primitive]
    fn ceil(self) -> Self {
        Unary::Ceil
    }

    /// Its integer part.
    #[primitive]
    fn trunc(self) -> Self {
        Unary::Trunc
    }

    /// The nearest integer, and the even one of two.
    #[primitive]
    fn round_ties_even(self) -> Self {
        Unary::RoundEven
    }

    /// The nearest integer, and the further from zero of two.
    #[native]
    fn round(self) -> Self {
        // Adding a whole half would take the float just below it up to 1.
        (self + Self::copysign(const { Self::next_down(0.5) }, self)).trunc()
    }

    /// `self - self.trunc()`.
    #[native]
    fn fract(self) -> Self {
        self - self.trunc()
    }

    /// The absolute value.
    #[primitive]
    fn abs(self) -> Self {
        Unary::Abs
    }

    /// Its magnitude with the sign of `sign`.
    #[native]
    fn copysign(self, sign: Self) -> Self {
        Self::from_bits(self._magnitude() | sign.to_bits() & Self::SIGN_BIT)
    }

    /// 1 with its sign, or NaN.
    #[native]
    fn signum(self) -> Self {
        if self.is_nan() { self } else { Self::copysign(1.0, self) }
    }

    /// The least float that is greater.
    #[native]
    fn next_up(self) -> Self {
        let bits = self.to_bits();
        let next = if bits > Self::SIGN_BIT {
            bits.wrapping_sub(1)
        } else {
            self._magnitude().wrapping_add(1)
        };
        if self < Self::INFINITY { Self::from_bits(next) } else { self }
    }

    /// The greatest float that is less.
    #[native]
    fn next_down(self) -> Self {
        let above = Self::from_bits(self.to_bits() ^ Self::SIGN_BIT).next_up();
        Self::from_bits(above.to_bits() ^ Self::SIGN_BIT)
    }

    /// The bits of its absolute value.
    fn _magnitude(self) -> <Self as HasBits>::Bits {
        self.to_bits() & const { !Self::SIGN_BIT }
    }

    /// Whether it is NaN.
    #[native]
    fn is_nan(self) -> bool {
        self != self
    }

    /// Whether it is either infinity.
    #[native]
    fn is_infinite(self) -> bool {
        self.abs() == Self::INFINITY
    }

    /// Whether it is neither infinite nor NaN.
    #[native]
    fn is_finite(self) -> bool {
        self.abs() < Self::INFINITY
    }

    /// Whether it is finite, and neither zero nor subnormal.
    #[native]
    fn is_normal(self) -> bool {
        (self.abs() >= Self::MIN_POSITIVE) & self.is_finite()
    }

    /// Whether it lies between zero and the normal floats.
    #[native]
    fn is_subnormal(self) -> bool {
        (self._magnitude() != 0) & (self._magnitude() < const { Self::MIN_POSITIVE.to_bits() })
    }

    /// Its category.
    #[native]
    fn classify(self) -> FpCategory {
        match self._magnitude() {
            0 => FpCategory::Zero,
            _ if self.is_normal() => FpCategory::Normal,
            _ if self.is_finite() => FpCategory::Subnormal,
            _ if self.is_nan() => FpCategory::Nan,
            _ => FpCategory::Infinite,
        }
    }

    /// Its place in the total order.
    fn _rank(self) -> <Self as HasBits>::Bits {
        if self.is_sign_negative() { !self.to_bits() } else { self.to_bits() | Self::SIGN_BIT }
    }

    /// Compares by IEEE 754's total order, in which -0 is below +0 and NaNs are at the ends.
    #[native]
    fn total_cmp(&self, other: &Self) -> Ordering {
        self._rank().cmp(&other._rank())
    }

    /// Whether its sign bit is clear.
    #[native]
    fn is_sign_positive(self) -> bool {
        self.to_bits() < Self::SIGN_BIT
    }

    /// Whether its sign bit is set.
    #[native]
    fn is_sign_negative(self) -> bool {
        self.to_bits() >= Self::SIGN_BIT
    }
}
