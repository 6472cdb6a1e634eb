//! Powers and roots.

use zipwise_macros::kernel_fn;

use super::exponential::exp_of_pair;
use super::fitted::{CBRT_2, inverse_cbrt_estimate};
use super::format::{
    BIAS, EXPONENT, ONE, exact_product, is_positive_finite, nearest, power_of_two, split_octave,
    two_to,
};
use super::logarithm::{ln_extended, unless_special};
use super::{F, U, pair};

/// `x^y`.
#[kernel_fn(plain)]
pub(crate) fn powf(x: F, y: F) -> F {
    let (high, low) = ln_extended(x.abs());
    // A flushed factor would make NaN of an infinite logarithm.
    let factor = if y.abs() < F::MIN_POSITIVE { F::MIN_POSITIVE.copysign(y) } else { y };
    let (exponent, lost) = pair::product(unless_special(x.abs(), high), factor);
    signed_power(x, y, exp_of_pair((exponent, low.mul_add(y, lost))))
}

/// `x^y`, given `exp(y * ln|x|)`.
#[kernel_fn(plain)]
pub(crate) fn signed_power(x: F, y: F, magnitude: F) -> F {
    let whole = y.trunc() == y;
    let odd = whole & ((0.5 * y).trunc() != 0.5 * y);
    let is_one = (y == 0.0) | (x == 1.0) | ((x == -1.0) & whole);
    let magnitude = if is_one { 1.0 } else { magnitude };
    let signed = if odd { magnitude.copysign(x) } else { magnitude };
    if is_positive_finite(-x) & !whole { F::NAN } else { signed }
}

/// One step of binary powering: `(product, square)` after the lowest of `bits`.
#[kernel_fn(plain)]
fn power_bit(state: (F, F), bits: u32) -> (F, F) {
    (if bits & 1 == 1 { state.0 * state.1 } else { state.0 }, state.1 * state.1)
}

#[kernel_fn(plain)]
fn power_nibble(state: (F, F), bits: u32) -> (F, F) {
    power_bit(power_bit(power_bit(power_bit(state, bits), bits >> 1), bits >> 2), bits >> 3)
}

#[kernel_fn(plain)]
fn power_byte(state: (F, F), bits: u32) -> (F, F) {
    if bits == 0 { state } else { power_nibble(power_nibble(state, bits), bits >> 4) }
}

/// `x^n` by repeated squaring. It has no loop, so a constant `n` leaves only the products.
#[kernel_fn(plain)]
pub(crate) fn powi(x: F, n: i32) -> F {
    let bits = n.unsigned_abs();
    let low = power_byte(power_byte((1.0, x), bits), bits >> 8);
    let (product, _) = power_byte(power_byte(low, bits >> 16), bits >> 24);
    if n < 0 { 1.0 / product } else { product }
}

const THIRD: F = 1.0 / 3.0;
const CBRT_HALF: F = 1.0 / CBRT_2;

/// The cube root: an estimate to half the precision, and one step of Newton's method.
#[kernel_fn(plain)]
pub(crate) fn cbrt(x: F) -> F {
    let (k, f) = split_octave(x.abs());
    let thirds = nearest(k, THIRD);
    let left = k - 3.0 * thirds;
    let cube = (1.0 + f) * power_of_two(left);
    let factor = if left > 0.0 {
        CBRT_HALF
    } else if left < 0.0 {
        CBRT_2
    } else {
        1.0
    };
    let inverse = inverse_cbrt_estimate(f) * factor;
    let slope = inverse * inverse;
    let estimate = cube * slope;
    let (square, lost) = pair::product(estimate, estimate);
    let miss = (-estimate).mul_add(lost, (-estimate).mul_add(square, cube));
    let root = miss.mul_add(THIRD * slope, estimate) * power_of_two(thirds);
    if is_positive_finite(x.abs()) { root.copysign(x) } else { x }
}

/// The bits of the least and greatest powers of two that are normal, as are their reciprocals.
const SCALES: [U; 2] = [F::MIN_POSITIVE.to_bits(), two_to(BIAS - 1).to_bits()];

/// `sqrt(x² + y²)`, with the longer side scaled to near 1.
#[kernel_fn(plain)]
pub(crate) fn hypot(x: F, y: F) -> F {
    let (x, y) = (x.abs(), y.abs());
    let (long, short) = if x < y { (y, x) } else { (x, y) };
    let octave = (long.to_bits() & EXPONENT).max(SCALES[0]).min(SCALES[1]);
    let scale = F::from_bits(2 * ONE - octave);
    let (long, short) = (exact_product(long, scale), exact_product(short, scale));
    let (long, short) = (pair::product(long, long), pair::product(short, short));
    let (high, low) = pair::ordered_sum(long.0, short.0);
    let length = pair::rounded(pair::root((high, low + (long.1 + short.1))));
    let length = exact_product(length, F::from_bits(octave));
    if (x == F::INFINITY) | (y == F::INFINITY) { F::INFINITY } else { length }
}
