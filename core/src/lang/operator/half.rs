//! The bits of `f16` and `bf16` to and from `f32`, in which halves are computed.

use zipwise_macros::{intrinsics, kernel_fn};

use crate::ir::Op;
use crate::lang::trace::build;

/// `result`, which is `source` converted to or from the bits of an `f16`. A device may have an
/// instruction for that.
#[intrinsics]
#[twin]
#[native(result)]
fn converted<S, R>(source: S, result: R) -> R {
    let (source, result) = (source.scalar()?, result.scalar()?);
    Ok(build(|b| b.emit(b.ty(result), Op::Converted(source, result))).into())
}

/// The same in ordinary Rust.
#[inline(always)]
fn converted<S, R>(_: S, result: R) -> R {
    result
}

/// An `f16`'s value.
#[kernel_fn(plain)]
pub(crate) fn single_of_half(half: u16) -> f32 {
    let bits = half as u32;
    let rest = bits & 0x7fff;
    let magnitude = if rest < 0x400 {
        (rest as f32 * (1.0 / 16_777_216.0)).to_bits()
    } else {
        (rest << 13).wrapping_add(if rest < 0x7c00 { 0x3800_0000 } else { 0x7000_0000 })
    };
    converted(half, f32::from_bits((bits & 0x8000) << 16 | magnitude))
}

/// The bits of the nearest `f16`.
#[kernel_fn(plain)]
pub(crate) fn half_of_single(value: f32) -> u16 {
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
    converted(value, (value.to_bits() >> 16 & 0x8000 | magnitude) as u16)
}

/// A `bf16`'s value.
#[kernel_fn(plain)]
pub(crate) fn single_of_brain(bits: u16) -> f32 {
    f32::from_bits((bits as u32) << 16)
}

/// The bits of the nearest `bf16`.
#[kernel_fn(plain)]
pub(crate) fn brain_of_single(value: f32) -> u16 {
    let bits = value.to_bits();
    let rounded = bits.wrapping_add(0x7fff).wrapping_add(bits >> 16 & 1);
    let is_nan = bits & 0x7fff_ffff > 0x7f80_0000;
    ((if is_nan { bits | 0x40_0000 } else { rounded }) >> 16) as u16
}
