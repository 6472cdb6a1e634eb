//! The methods of `f16` and `bf16`, which the IR sees as their bits.

use half::{bf16, f16};
use zipwise_macros::intrinsics;

use crate::element::Element;
use crate::trace::primitive::Cast;

/// The methods of both halves.
#[intrinsics(concrete)]
pub trait HalfMethods: Element {
    fn to_bits(self) -> u16;
    fn from_bits(bits: u16) -> Self;
    fn to_f32(self) -> f32;
    fn from_f32(value: f32) -> Self;
}

#[intrinsics]
impl HalfMethods for f16 {
    #[primitive]
    fn to_bits(self) -> u16 {
        Cast
    }

    #[primitive]
    fn from_bits(bits: u16) -> Self {
        Cast
    }

    #[native]
    fn to_f32(self) -> f32 {
        let bits = Self::to_bits(self) as u32;
        let rest = bits & 0x7fff;
        let magnitude = if rest < 0x400 {
            (rest as f32 * (1.0 / 16_777_216.0)).to_bits()
        } else {
            (rest << 13).wrapping_add(if rest < 0x7c00 { 0x3800_0000 } else { 0x7000_0000 })
        };
        f32::from_bits((bits & 0x8000) << 16 | magnitude)
    }

    #[native]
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
        Self::from_bits((value.to_bits() >> 16 & 0x8000 | magnitude) as u16)
    }
}

#[intrinsics]
impl HalfMethods for bf16 {
    #[primitive]
    fn to_bits(self) -> u16 {
        Cast
    }

    #[primitive]
    fn from_bits(bits: u16) -> Self {
        Cast
    }

    #[native]
    fn to_f32(self) -> f32 {
        f32::from_bits((Self::to_bits(self) as u32) << 16)
    }

    #[native]
    fn from_f32(value: f32) -> Self {
        let bits = value.to_bits();
        let rounded = bits.wrapping_add(0x7fff).wrapping_add(bits >> 16 & 1);
        let is_nan = bits & 0x7fff_ffff > 0x7f80_0000;
        Self::from_bits(((if is_nan { bits | 0x40_0000 } else { rounded }) >> 16) as u16)
    }
}
