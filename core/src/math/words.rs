//! Floats taken apart into integers, and arithmetic on those.

use zipwise_macros::kernel_fn;

use super::format::{BIAS, BITS, EXPONENT, FRACTION_BITS, ONE, SIGN, mul_high};
use super::{F, U};

/// The bits of a word that a significand leaves free.
pub(super) const SPARE: u32 = BITS - F::MANTISSA_DIGITS;

/// The bits of `|x|`. Unlike float comparisons, they tell a subnormal from zero on any device.
#[kernel_fn(plain, kernel_only)]
pub(super) fn magnitude(x: F) -> U {
    x.to_bits() & !SIGN
}

/// Whether `x` is finite and not zero.
#[kernel_fn(plain, kernel_only)]
pub(super) fn is_ordinary(x: F) -> bool {
    magnitude(x) - 1 < EXPONENT - 1
}

/// `x`, or 1 with its sign if it is ordinary. A product with a zero, an infinity or NaN stays as it is.
#[kernel_fn(plain, kernel_only)]
pub(super) fn unit(x: F) -> F {
    if is_ordinary(x) { F::from_bits(x.to_bits() & SIGN | ONE) } else { x }
}

/// The biased exponent of an ordinary `x`, and its significand shifted to the top of a word.
#[kernel_fn(plain, kernel_only)]
pub(super) fn unpack(x: F) -> (i32, U) {
    let bits = magnitude(x);
    let shift = bits.leading_zeros().max(SPARE);
    let field = (bits >> FRACTION_BITS) as i32;
    (field.max(1) - (shift - SPARE) as i32, bits << shift | SIGN)
}

/// The inverse of [`unpack`], which rounds to nearest even. The significand's highest bit is set,
/// and so is a low one if any bits were lost.
#[kernel_fn(plain, kernel_only)]
pub(super) fn pack(sign: U, exponent: i32, significand: U) -> F {
    let field = exponent.max(1);
    let dropped = SPARE + (field - exponent) as u32;
    let kept = significand >> 1 >> (dropped - 1);
    let round_up = (significand << (BITS - dropped) | kept & 1) > SIGN;
    let bits = (((field - 1) as U) << FRACTION_BITS) + kept + round_up as U;
    let bits = if dropped > BITS { 0 } else { bits };
    F::from_bits(sign | if exponent > 2 * BIAS { EXPONENT } else { bits })
}

/// A constant below 4, with two bits before the point.
const fn fixed(x: f64) -> U {
    (x * (SIGN >> 1) as f64) as U
}

/// The line that is closest to `1 / d` for `d` from ½ to 1: its height at 0, and its fall.
const INVERSE_LINE: [U; 2] = [fixed(48.0 / 17.0), fixed(32.0 / 17.0)];

#[kernel_fn(plain, kernel_only)]
fn improve_inverse(d: U, y: U) -> U {
    mul_high(y, (SIGN - mul_high(d, y)) << 1) << 1
}

/// `2^(2 * BITS - 2) / d` for a `d` whose highest bit is set, too small by less than 6.
#[kernel_fn(plain, kernel_only)]
pub(super) fn inverse(d: U) -> U {
    let y = INVERSE_LINE[0] - mul_high(d, INVERSE_LINE[1]);
    let y = improve_inverse(d, improve_inverse(d, improve_inverse(d, y)));
    (if BITS == 32 { y } else { improve_inverse(d, y) }) - 2
}

/// A line within 9% of `2 / sqrt(v)` for `v` from 1 to 4: its height at 0, and its fall to 4.
const ROOT_LINE: [U; 2] = [fixed(2.132), fixed(1.216)];

#[kernel_fn(plain, kernel_only)]
fn improve_inverse_root(v: U, y: U) -> U {
    let square = mul_high(mul_high(v, y) << 1, y);
    mul_high(y, (3 * (SIGN >> 2) - square) << 1) << 1
}

/// The square root of `v`, too small by less than 10. `v` is from 1 to 4 with two bits before
/// the point, and the root has three.
#[kernel_fn(plain, kernel_only)]
pub(super) fn approximate_root(v: U) -> U {
    let y = ROOT_LINE[0] - mul_high(v, ROOT_LINE[1]);
    let y = improve_inverse_root(v, improve_inverse_root(v, y));
    let y = improve_inverse_root(v, improve_inverse_root(v, y));
    mul_high(v, if BITS == 32 { y } else { improve_inverse_root(v, y) }) - 4
}
