//! The methods of `f16` and `bf16`, which the IR sees as their bits.

use std::cmp::Ordering;
use std::num::FpCategory;

use half::{bf16, f16};
use zipwise_macros::intrinsics;

use crate::element::{Element, Ordered};
use crate::lang::trace::primitive::{Cast, Converted};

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

/// Marks the conversions for which a device may have an instruction.
#[intrinsics(f16)]
pub trait Conversions: Element {
    /// `single`, which is the `f16` `_half`.
    #[primitive]
    #[native(single)]
    fn _widened(_half: Self, single: f32) -> f32 {
        Converted
    }

    /// The `f16` `half`, which is `_single` rounded.
    #[primitive]
    #[native(half)]
    fn _rounded(_single: f32, half: Self) -> Self {
        Converted
    }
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
        let bits = Self::to_bits(self) as u32;
        let rest = bits & 0x7fff;
        let magnitude = if rest < 0x400 {
            (rest as f32 * (1.0 / 16_777_216.0)).to_bits()
        } else {
            (rest << 13).wrapping_add(if rest < 0x7c00 { 0x3800_0000 } else { 0x7000_0000 })
        };
        Self::_widened(self, f32::from_bits((bits & 0x8000) << 16 | magnitude))
    }

    #[unchecked]
    fn from_f32(value: f32) -> Self {
        let rest = value.to_bits() & 0x7fff_ffff;
        let magnitude = if rest > 0x7f80_0000 {
            0x7e00
        } else if rest < 0x3880_0000 {
            // Beside 0.5, an `f32` has the spacing of the subnormal halves.
            (f32::from_bits(rest) + 0.5).to_bits() & 0x7ff
        } else {
            let rounded = rest.wrapping_add(0xfff).wrapping_add(rest >> 13 & 1);
            (rounded.wrapping_sub(0x3800_0000) >> 13).min(0x7c00)
        };
        Self::_rounded(value, Self::from_bits((value.to_bits() >> 16 & 0x8000 | magnitude) as u16))
    }
}

#[intrinsics]
impl HalfMethods for bf16 {
    fn _infinity() -> u16 {
        0x7f80
    }

    /// It ignores the low half of the bits, as the `half` crate does.
    fn from_f64(value: f64) -> Self {
        let short = f64::from_bits(value.to_bits() & 0xffff_ffff_0000_0000);
        Self::from_f32((if value != value { value } else { short }) as f32)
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
        f32::from_bits((Self::to_bits(self) as u32) << 16)
    }

    #[unchecked]
    fn from_f32(value: f32) -> Self {
        let bits = value.to_bits();
        let rounded = bits.wrapping_add(0x7fff).wrapping_add(bits >> 16 & 1);
        let is_nan = bits & 0x7fff_ffff > 0x7f80_0000;
        Self::from_bits(((if is_nan { bits | 0x40_0000 } else { rounded }) >> 16) as u16)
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
