//! Hyperbolic functions and their inverses.

use zipwise_macros::kernel_fn;

use super::exponential::{ABSORBS_ONE, OVERFLOW, expand};
use super::fitted::{LN_2, LOG2_E, cosh_series, sinh_series};
use super::format::{FRACTION_BITS, NEGLIGIBLE_SQUARE, bounded, nearest, power_of_two};
use super::logarithm::ln_of_pair;
use super::{F, pair};

/// From this `k` on, `2^-k` is lost beside `2^k`.
const FAR_OCTAVE: F = FRACTION_BITS as F;

/// `(e^|x| + sign * e^-|x|) / 2`, by the addition formula for `|x| = k * ln(2) + r`.
#[kernel_fn(plain)]
fn mean_of_exponentials(x: F, sign: F) -> F {
    let size = bounded(x.abs(), OVERFLOW + LN_2[0]);
    let k = nearest(size, LOG2_E[0]);
    let (exact, correction) = (k.mul_add(-LN_2[0], size), k * -LN_2[1]);
    let r = exact + correction;
    let z = r * r;
    let sinh_rest = (r * z).mul_add(sinh_series(z), correction);
    let cosh_rest = z * cosh_series(z);

    // A quarter of the result, because `2^k` itself may overflow.
    let rising = power_of_two(k - 3.0);
    let falling = if k < FAR_OCTAVE { sign * power_of_two(-3.0 - k) } else { 0.0 };
    let (value, lost) = pair::ordered_sum(rising, falling);
    let slope = rising - falling;
    let high = slope.mul_add(exact, value);
    let low = slope.mul_add(exact, value - high) + lost;
    4.0 * (high + value.mul_add(cosh_rest, slope.mul_add(sinh_rest, low)))
}

/// The value of an odd function that starts as `x`, given its magnitude.
#[kernel_fn(plain)]
fn with_sign_of(x: F, magnitude: F) -> F {
    if x.abs() < NEGLIGIBLE_SQUARE { x } else { magnitude.copysign(x) }
}

/// The hyperbolic sine.
#[kernel_fn(plain)]
pub(crate) fn sinh(x: F) -> F {
    with_sign_of(x, mean_of_exponentials(x, -1.0))
}

/// The hyperbolic cosine.
#[kernel_fn(plain)]
pub(crate) fn cosh(x: F) -> F {
    mean_of_exponentials(x, 1.0)
}

/// The hyperbolic tangent: `g / (g + 2)` for `g = e^2|x| - 1`.
#[kernel_fn(plain)]
pub(crate) fn tanh(x: F) -> F {
    let (k, r, small) = expand(bounded(2.0 * x.abs(), ABSORBS_ONE), 0.0);
    let scale = power_of_two(k);
    let (high, low) = pair::ordered_sum(scale - 1.0, scale * r);
    let growth = pair::ordered_sum(high, scale.mul_add(small, low));
    let (total, lost) = pair::sum(growth.0, 2.0);
    with_sign_of(x, pair::rounded(pair::over(growth, (total, lost + growth.1))))
}

/// `ln(x + sqrt(x² + one))`, for `one` of 1 or -1 and an `x` that is not negative.
#[kernel_fn(plain)]
fn area(x: F, one: F) -> F {
    let (square, lost) = pair::product(x, x);
    let (high, low) = pair::sum(square, one);
    let root = pair::root(pair::ordered_sum(high, low + lost));
    let (high, low) = pair::sum(x, root.0);
    let huge = x * F::EPSILON > 1.0;
    let (whole, octaves) = if huge { ((x, 0.0), 1.0) } else { ((high, low + root.1), 0.0) };
    let value = ln_of_pair(whole, octaves);
    if x < F::INFINITY { value } else { x }
}

/// The inverse hyperbolic sine.
#[kernel_fn(plain)]
pub(crate) fn asinh(x: F) -> F {
    with_sign_of(x, area(x.abs(), 1.0))
}

/// The inverse hyperbolic cosine.
#[kernel_fn(plain)]
pub(crate) fn acosh(x: F) -> F {
    let value = area(x, -1.0);
    if x < 1.0 { F::NAN } else { value }
}

/// The inverse hyperbolic tangent: `ln((1 + x) / (1 - x)) / 2`.
#[kernel_fn(plain)]
pub(crate) fn atanh(x: F) -> F {
    let size = x.abs();
    let ratio = pair::over(pair::ordered_sum(1.0, size), pair::ordered_sum(1.0, -size));
    let value = 0.5 * ln_of_pair(ratio, 0.0);
    let outside = if size == 1.0 { F::INFINITY } else { F::NAN };
    with_sign_of(x, if size < 1.0 { value } else { outside })
}
