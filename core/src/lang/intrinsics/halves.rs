//! The methods of `f16` and `bf16`, which the IR sees as their bits. Most compute in `f32`.

use std::cmp::Ordering;
use std::num::FpCategory;

use half::{bf16, f16};
use zipwise_macros::intrinsics;

use super::elementary::ElementaryMethods;
use super::float::{FloatMethods, HasBits};
use super::number::NumberMethods;
use super::primitive::Cast;
use crate::element::{Element, Ordered};
use crate::lang::operator::half::{
    brain_of_single, half_of_single, single_of_brain, single_of_half,
};

/// The methods in which the halves differ. The native copies are the library's own, which
/// vectorise.
#[intrinsics(concrete)]
pub trait HalfMethods: Element + Ordered + PartialOrd {
    fn _from_f64(value: f64) -> Self;
    fn _infinity() -> u16;
    fn _to_f32(self) -> f32;
    fn from_f32(value: f32) -> Self;
}

#[intrinsics]
impl HalfMethods for f16 {
    fn _infinity() -> u16 {
        0x7c00
    }

    /// It rounds twice, as the `half` crate does on x86.
    fn _from_f64(value: f64) -> Self {
        Self::from_f32(value as f32)
    }

    #[unchecked]
    fn _to_f32(self) -> f32 {
        single_of_half(Self::to_bits(self))
    }

    #[unchecked]
    fn from_f32(value: f32) -> Self {
        Self::from_bits(half_of_single(value))
    }
}

#[intrinsics]
impl HalfMethods for bf16 {
    fn _infinity() -> u16 {
        0x7f80
    }

    /// It ignores the low half of the bits and rounds once, as the `half` crate does.
    #[unchecked]
    fn _from_f64(value: f64) -> Self {
        let top = (value.to_bits() >> 32) as u32;
        let (rest, exponent) = (top & 0x7fff_ffff, top >> 20 & 0x7ff);
        // A subnormal result is the significand, shifted further than a normal one's.
        let (digits, shift) = match exponent {
            0..=0x380 => (rest & 0xf_ffff | 0x10_0000, (0x38e - exponent).min(31)),
            _ => (rest - 0x3800_0000, 13),
        };
        let rounded = (digits + (1 << (shift - 1)) - 1 + (digits >> shift & 1)) >> shift;
        let magnitude = if value != value { 0x7fc0 } else { rounded.min(0x7f80) };
        Self::from_bits((top >> 16 & 0x8000 | magnitude) as u16)
    }

    #[unchecked]
    fn _to_f32(self) -> f32 {
        single_of_brain(Self::to_bits(self))
    }

    #[unchecked]
    fn from_f32(value: f32) -> Self {
        Self::from_bits(brain_of_single(value))
    }
}

impl HasBits for f16 {
    type Bits = u16;
    const SIGN_BIT: u16 = 1 << 15;
}

impl HasBits for bf16 {
    type Bits = u16;
    const SIGN_BIT: u16 = 1 << 15;
}

#[intrinsics(f16, bf16)]
impl NumberMethods for Half {
    fn min(self, other: Self) -> Self {
        if self.is_nan() | (!other.is_nan() & (other._rank() < self._rank())) {
            other
        } else {
            self
        }
    }

    fn max(self, other: Self) -> Self {
        if self.is_nan() | (!other.is_nan() & (other._rank() > self._rank())) {
            other
        } else {
            self
        }
    }

    fn clamp(self, min: Self, max: Self) -> Self {
        assert!(min <= max);
        let raised = if self < min { min } else { self };
        if raised > max { max } else { raised }
    }

    fn from_f64(value: f64) -> Self {
        Self::_from_f64(value)
    }

    fn from_i64(value: i64) -> Self {
        Self::_from_f64(value as f64)
    }

    fn to_f32(self) -> f32 {
        self._to_f32()
    }

    fn to_f64(self) -> f64 {
        self.to_f32() as f64
    }

    fn to_i64(self) -> i64 {
        self.to_f32() as i64
    }
}

/// An impl with these methods, and with those that round what an `f32` gives for one or two halves.
macro_rules! through_f32 {
    ($name:ident: $($unary:ident)*; $($binary:ident)*; $($methods:tt)*) => {
        #[intrinsics(f16, bf16)]
        impl $name for Half {
            $($methods)*
            $(fn $unary(self) -> Self {
                Self::from_f32(self.to_f32().$unary())
            })*
            $(fn $binary(self, other: Self) -> Self {
                Self::from_f32(self.to_f32().$binary(other.to_f32()))
            })*
        }
    };
}

through_f32! { FloatMethods:
    sqrt recip to_degrees to_radians floor ceil trunc round_ties_even round fract;
    div_euclid rem_euclid midpoint abs_sub;

    #[primitive]
    fn to_bits(self) -> u16 {
        Cast
    }

    #[primitive]
    fn from_bits(bits: u16) -> Self {
        Cast
    }

    fn mul_add(self, a: Self, b: Self) -> Self {
        Self::from_f32(self.to_f32().mul_add(a.to_f32(), b.to_f32()))
    }

    fn abs(self) -> Self {
        Self::from_bits(self._magnitude())
    }

    fn _magnitude(self) -> u16 {
        self.to_bits() & 0x7fff
    }

    #[unchecked]
    fn next_up(self) -> Self {
        let next = if self.to_bits() > 0x8000 { self.to_bits() - 1 } else { self._magnitude() + 1 };
        if self < Self::INFINITY { Self::from_bits(next) } else { self }
    }

    fn next_down(self) -> Self {
        -(-self).next_up()
    }

    fn is_subnormal(self) -> bool {
        (self._magnitude() != 0) & (self.to_bits() & Self::_infinity() == 0)
    }

    fn _rank(self) -> u16 {
        if self.is_sign_negative() { !self.to_bits() } else { self.to_bits() | 0x8000 }
    }

    fn is_nan(self) -> bool {
        self.to_bits() & 0x7fff > Self::_infinity()
    }

    fn is_infinite(self) -> bool {
        self.to_bits() & 0x7fff == Self::_infinity()
    }

    fn is_finite(self) -> bool {
        self.to_bits() & 0x7fff < Self::_infinity()
    }

    fn is_normal(self) -> bool {
        self.is_finite() & (self.to_bits() & Self::_infinity() != 0)
    }

    fn classify(self) -> FpCategory {
        match self.to_bits() & 0x7fff {
            0 => FpCategory::Zero,
            _ if self.is_normal() => FpCategory::Normal,
            _ if self.is_finite() => FpCategory::Subnormal,
            _ if self.is_nan() => FpCategory::Nan,
            _ => FpCategory::Infinite,
        }
    }

    fn is_sign_positive(self) -> bool {
        self.to_bits() < 0x8000
    }

    fn is_sign_negative(self) -> bool {
        self.to_bits() >= 0x8000
    }

    fn copysign(self, sign: Self) -> Self {
        Self::from_bits(self.to_bits() & 0x7fff | sign.to_bits() & 0x8000)
    }

    fn signum(self) -> Self {
        if self.is_nan() { self } else { Self::from_f32(1.0).copysign(self) }
    }

    fn total_cmp(&self, other: &Self) -> Ordering {
        self._rank().cmp(&other._rank())
    }
}

through_f32! { ElementaryMethods:
    exp exp2 exp_m1 ln log2 log10 ln_1p cbrt sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh erf;
    log powf hypot atan2;

    fn powi(self, n: i32) -> Self {
        Self::from_f32(self.to_f32().powi(n))
    }

    fn sin_cos(self) -> (Self, Self) {
        let (sine, cosine) = self.to_f32().sin_cos();
        (Self::from_f32(sine), Self::from_f32(cosine))
    }
}
