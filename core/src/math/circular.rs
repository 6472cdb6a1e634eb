//! Sine, cosine and tangent. Each writes its angle as quarter turns and a rest of at most π/4.

use zipwise_macros::kernel_fn;

use super::fitted::{HALF_PI, cos_series, sin_series, two_over_pi_words};
use super::format::{
    BIAS, BITS, FRACTION, FRACTION_BITS, NEGLIGIBLE_SQUARE, ONE, ROUNDER, SIGN, funnel, mul_high,
    two_to,
};
use super::{F, U, pair};

const TWO_OVER_PI: F = std::f64::consts::FRAC_2_PI as F;
/// Up to here, three floats hold enough of π/2 even for the angles nearest to its multiples.
const NEAR_LIMIT: F = two_to(FRACTION_BITS as i32 * 2 / 3);

/// Subtracts the nearest multiple of π/2 (Cody and Waite's method).
#[kernel_fn(plain)]
fn reduce_near(angle: F) -> (U, (F, F)) {
    let carried = angle.mul_add(TWO_OVER_PI, ROUNDER);
    let k = ROUNDER - carried;
    let second = pair::product(k, HALF_PI[1]);
    let (high, low) = pair::sum(k.mul_add(HALF_PI[0], angle), second.0);
    (carried.to_bits(), pair::ordered_sum(high, k.mul_add(HALF_PI[2], low + second.1)))
}

/// The highest bits of `word` that a float can hold, as a fraction from 0 to 1.
#[kernel_fn(plain)]
fn leading_fraction(word: U) -> F {
    F::from_bits(ONE | word >> (BITS - FRACTION_BITS)) - 1.0
}

/// Subtracted from an exponent field, it gives the first bit of 2/π that is not worth whole turns.
const WINDOW_BIAS: u32 = BIAS as u32 + FRACTION_BITS + 2 - BITS;

/// Multiplies by just those bits of 2/π that matter, in integers (Payne and Hanek's method).
#[kernel_fn(plain)]
#[allow(clippy::unnecessary_cast, reason = "`U` may be `u64`")]
fn reduce_far(angle: F) -> (U, (F, F)) {
    let significand = angle.to_bits() & FRACTION | (FRACTION + 1);
    let start = (angle.to_bits() >> FRACTION_BITS) as u32 - WINDOW_BIAS;
    let (words, shift) = (two_over_pi_words(start / BITS), start % BITS);
    let first = funnel(words.0, words.1, shift);
    let second = funnel(words.1, words.2, shift);
    let third = funnel(words.2, words.3, shift);

    // Two words of quarter turns plus a half, with two bits before the point.
    let carried = mul_high(significand, third);
    let low = significand.wrapping_mul(second).wrapping_add(carried);
    let high = mul_high(significand, second) + (low < carried) as U + (SIGN >> 2);
    let high = significand.wrapping_mul(first).wrapping_add(high);

    let coarse = leading_fraction(high << 2) - 0.5;
    let middle = leading_fraction(funnel(high, low, 2 + FRACTION_BITS)) * F::EPSILON;
    let fine = leading_fraction(low << (2 + 2 * FRACTION_BITS - BITS)) * (F::EPSILON * F::EPSILON);
    let (turns, lost) = pair::ordered_sum(coarse, middle);
    let rest = pair::times(pair::ordered_sum(turns, lost + fine), (HALF_PI[0], HALF_PI[1]));
    (high >> (BITS - 2), rest)
}

/// The quarter turns in `|x|` in the low bits of a word, and the rest as a pair.
#[kernel_fn(plain)]
fn reduce(x: F) -> (U, (F, F)) {
    let angle = x.abs();
    let far = (angle > NEAR_LIMIT) & (angle < F::INFINITY);
    if far { reduce_far(angle) } else { reduce_near(angle) }
}

/// `x`, negated if bit 1 of `quarters` is set.
#[kernel_fn(plain)]
fn half_turned(x: F, quarters: U) -> F {
    F::from_bits(x.to_bits() ^ (quarters << (BITS - 2) & SIGN))
}

/// The value of an odd function that starts as `x`, given its value at `|x|`.
#[kernel_fn(plain)]
fn odd_at(x: F, value: F) -> F {
    if x.abs() < NEGLIGIBLE_SQUARE {
        x
    } else {
        F::from_bits(value.to_bits() ^ (x.to_bits() & SIGN))
    }
}

/// The sine and the cosine.
#[kernel_fn(plain)]
pub(crate) fn sin_cos(x: F) -> (F, F) {
    let (quarters, (r, low)) = reduce(x);
    let z = r * r;
    let sine = r + (r * z).mul_add(sin_series(z), low);
    let cosine = 1.0 + z.mul_add(cos_series(z), -r * low);
    let (sine, cosine) = if quarters & 1 == 0 { (sine, cosine) } else { (cosine, sine) };
    (odd_at(x, half_turned(sine, quarters)), half_turned(cosine, quarters.wrapping_add(1)))
}

/// The sine.
#[kernel_fn(plain)]
pub(crate) fn sin(x: F) -> F {
    sin_cos(x).0
}

/// The cosine.
#[kernel_fn(plain)]
pub(crate) fn cos(x: F) -> F {
    sin_cos(x).1
}

/// The tangent.
#[kernel_fn(plain)]
pub(crate) fn tan(x: F) -> F {
    let (quarters, (r, low)) = reduce(x);
    // A quotient adds the errors of both, so these have one more term each than in `sin_cos`.
    let (z, lost) = pair::product(r, r);
    let sine = pair::ordered_sum(r, (r * z).mul_add(sin_series(z), (-0.5 * z).mul_add(low, low)));
    let cosine = pair::ordered_sum(1.0, z.mul_add(cos_series(z), (-r).mul_add(low, -0.5 * lost)));
    let (above, below) = if quarters & 1 == 0 { (sine, cosine) } else { (cosine, sine) };
    odd_at(x, half_turned(pair::rounded(pair::over(above, below)), quarters << 1))
}

/// The cosine of `2π * turns`, for `turns` from 0 to 1.
#[kernel_fn(plain)]
pub(crate) fn cos_of_turns(turns: F) -> F {
    let carried = 4.0 * turns + ROUNDER;
    let r = (4.0 * turns - (carried - ROUNDER)) * HALF_PI[0];
    let z = r * r;
    let (sine, cosine) = ((r * z).mul_add(sin_series(z), r), z.mul_add(cos_series(z), 1.0));
    let quarters = carried.to_bits();
    half_turned(if quarters & 1 == 0 { cosine } else { sine }, quarters.wrapping_add(1))
}
