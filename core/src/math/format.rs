//! The layout of a float's bits, and exact changes of its exponent.

use zipwise_macros::kernel_fn;

use super::{F, U};
use crate::math::relaxed::plain::*;

/// The size of a float in bits.
pub(super) const BITS: u32 = U::BITS;
/// The bits of the significand that are stored.
pub(super) const FRACTION_BITS: u32 = F::MANTISSA_DIGITS - 1;
/// The exponent field of 1.
pub(super) const BIAS: i32 = F::MAX_EXP - 1;
/// The highest bit of a word.
pub(super) const SIGN: U = 1 << (BITS - 1);
/// The mask of the stored significand.
pub(super) const FRACTION: U = (1 << FRACTION_BITS) - 1;
/// The mask of the exponent field, which is also the bits of infinity.
pub(super) const EXPONENT: U = !SIGN & !FRACTION;
/// The bits of 1.
pub(super) const ONE: U = two_to(0).to_bits();

/// Adding this rounds a small number to an integer, and leaves that in the low bits of the sum.
pub(super) const ROUNDER: F = 1.5 / F::EPSILON;
/// Below this, `x + x³/3` rounds to `x`.
pub(super) const NEGLIGIBLE_SQUARE: F = two_to(-(FRACTION_BITS as i32) / 2 - 2);

const SQRT_HALF: U = (std::f64::consts::FRAC_1_SQRT_2 as F).to_bits();

/// A power of two for use in constants.
pub(super) const fn two_to(n: i32) -> F {
    F::from_bits(((n + BIAS) as U) << FRACTION_BITS)
}

/// `2^k` for an integer `k`, if that is a normal number.
#[kernel_fn(plain)]
pub(super) fn power_of_two(k: F) -> F {
    F::from_bits((k + BIASED_ROUNDER).to_bits() << FRACTION_BITS)
}

const BIASED_ROUNDER: F = ROUNDER + BIAS as F;

/// The integer nearest to a small `x * factor`.
#[kernel_fn(plain)]
pub(super) fn nearest(x: F, factor: F) -> F {
    x.mul_add(factor, ROUNDER) - ROUNDER
}

/// `x`, but no further from zero than `limit`. NaN stays.
#[kernel_fn(plain)]
pub(super) fn bounded(x: F, limit: F) -> F {
    if x.abs() > limit { limit.copysign(x) } else { x }
}

/// Whether `x` is above zero and finite.
#[kernel_fn(plain)]
pub(super) fn is_positive_finite(x: F) -> bool {
    (x > 0.0) & (x < F::INFINITY)
}

/// `x * y` within relaxed arithmetic, where a subnormal factor or result matters.
#[kernel_fn(plain)]
pub(super) fn exact_product(x: F, y: F) -> F {
    (x.restored() * y.restored()).relaxed()
}

/// The value of a function that starts as `x`, given one that may have been flushed.
#[kernel_fn(plain)]
pub(super) fn unless_subnormal(x: F, value: F) -> F {
    if x.abs() < F::MIN_POSITIVE { x } else { value }
}

/// `(k, f)` such that a positive finite `x` is `2^k * (1 + f)`, with `1 + f` from √½ to √2.
#[kernel_fn(plain)]
pub(super) fn split_octave(x: F) -> (F, F) {
    split_octave_of(x, x < F::MIN_POSITIVE)
}

/// [`split_octave`], given whether `x` is subnormal.
#[kernel_fn(plain)]
pub(super) fn split_octave_of(x: F, subnormal: bool) -> (F, F) {
    let normal = if subnormal { F::from_bits(x.to_bits() | RAISED.to_bits()) - RAISED } else { x };
    let offset = if subnormal { SUBNORMAL_ROUNDER } else { BIASED_ROUNDER };
    let shifted = normal.to_bits().wrapping_add(ONE - SQRT_HALF);
    let k = F::from_bits(ROUNDER.to_bits() + (shifted >> FRACTION_BITS)) - offset;
    (k, F::from_bits((shifted & FRACTION) + SQRT_HALF) - 1.0)
}

/// With a subnormal's bits in its significand, it grows by `2^FRACTION_BITS` times that number.
const RAISED: F = two_to(FRACTION_BITS as i32 + 1 - BIAS);
const SUBNORMAL_ROUNDER: F = BIASED_ROUNDER + FRACTION_BITS as F;

/// The high word of `a * b`.
#[kernel_fn(plain)]
pub(super) fn mul_high(a: U, b: U) -> U {
    a.carrying_mul(b, 0).1
}

/// The high word of `(high, low) << shift`, for a shift of less than a word.
#[kernel_fn(plain)]
pub(super) fn funnel(high: U, low: U, shift: u32) -> U {
    high << shift | low >> 1 >> (BITS - 1 - shift)
}
