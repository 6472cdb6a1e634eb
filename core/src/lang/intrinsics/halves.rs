//! The methods of `f16` and `bf16`, which the IR sees as their bits.

use std::cmp::Ordering;
use std::num::FpCategory;

use half::{bf16, f16};
use zipwise_macros::intrinsics;

use super::primitive::Cast;
use crate::element::{Element, Ordered};
use crate::lang::operator::half::{
    brain_of_single, half_of_single, single_of_brain, single_of_half,
};

/// The methods in which the halves differ. The native copies are the library's own, which
/// vectorise.
#[intrinsics(concrete)]
pub trait HalfMethods: Element + Ordered + PartialOrd {
    fn from_f64(value: f64) -> Self;
    fn _infinity() -> u16;
    fn to_bits(self) -> u16;
    fn from_bits(bits: u16) -> Self;
    fn to_f32(self) -> f32;
    fn from_f32(value: f32) -> Self;
}

#[intrinsics]
impl HalfMethods for f16 {
    fn _infinity() -> u16 {
        0x7c00
    }

    /// It rounds twice, as the `half` crate does on x86.
    fn from_f64(value: f64) -> Self {
        Self::from_f32(value as f32)
    }

    #[primitive]
    fn to_bits(self) -> u16 {
        Cast
    }

    #[primitive]
    fn from_bits(bits: u16) -> Self {
        Cast
    }

    #[unchecked]
    fn to_f32(self) -> f32 {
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
    fn from_f64(value: f64) -> Self {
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

    #[primitive]
    fn to_bits(self) -> u16 {
        Cast
    }

    #[primitive]
    fn from_bits(bits: u16) -> Self {
        Cast
    }

    #[unchecked]
    fn to_f32(self) -> f32 {
        single_of_brain(Self::to_bits(self))
    }

    #[unchecked]
    fn from_f32(value: f32) -> Self {
        Self::from_bits(brain_of_single(value))
    }
}

/// The methods that are alike for both halves.
#[intrinsics(f16, bf16)]
pub trait CommonHalfMethods: HalfMethods {
    fn to_f64(self) -> f64 {
        self.to_f32() as f64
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

    /// Its place in the total order.
    fn _rank(self) -> i16 {
        let bits = self.to_bits() as i16;
        bits ^ (bits >> 15 & 0x7fff)
    }

    fn total_cmp(&self, other: &Self) -> Ordering {
        self._rank().cmp(&other._rank())
    }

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
}
