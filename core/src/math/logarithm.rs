//! Logarithms. Each writes its argument as `2^k * (1 + f)` with `1 + f` from √½ to √2.

use zipwise_macros::kernel_fn;

use super::fitted::{LN_2, LOG2_E, LOG10_E, TWO_THIRDS, ln_ratio_series, ln_series};
use super::format::{BITS, is_positive_finite, split_octave, split_octave_of};
use super::{F, pair};
use crate::math::driver::plain::*;

/// `value` if `x` is positive and finite, and otherwise the logarithm of `x`.
#[kernel_fn(plain)]
pub(super) fn unless_special(x: F, value: F) -> F {
    // The product is infinite for infinity, and the sum NaN for a negative number.
    let special = if x == 0.0 { F::NEG_INFINITY } else { x * F::INFINITY + F::INFINITY };
    if is_positive_finite(x) { value } else { special }
}

/// `k * ln(2) + high + low`, for a `high` no further from zero than `√2 - 1`.
#[kernel_fn(plain)]
fn add_octaves(k: F, high: F, low: F) -> (F, F) {
    let total = k.mul_add(LN_2[0], high);
    let lost = k.mul_add(LN_2[0], -total) + high;
    pair::ordered_sum(total, lost + k.mul_add(LN_2[1], low))
}

/// `ln(x) + octaves * ln(2) + small` for a positive finite `x`, to about two extra bits.
#[kernel_fn(plain)]
fn ln_plus(x: F, octaves: F, small: F) -> (F, F) {
    let (k, f) = split_octave(x);
    add_octaves(k + octaves, f, (f * f).mul_add(ln_series(f), small))
}

/// `ln(x * 2^octaves)` for a positive finite pair.
#[kernel_fn(plain)]
pub(super) fn ln_of_pair(x: (F, F), octaves: F) -> F {
    ln_plus(x.0, octaves, x.1 * (1.0 / x.0)).0
}

/// `ln(x)` for a positive finite `x`, with the extra bits that `powf` and `log` need.
///
/// It is `2 atanh(t)` for `t = f / (2 + f)`, with the first two terms of the series as pairs.
#[kernel_fn(plain)]
pub(super) fn ln_extended(x: F) -> (F, F) {
    let (k, f) = split_octave(x);
    let t = pair::over((f, 0.0), pair::ordered_sum(2.0, f));
    let square = pair::times(t, t);
    let z = pair::rounded(square);
    let factor = pair::ordered_sum(TWO_THIRDS[0], z.mul_add(ln_ratio_series(z), TWO_THIRDS[1]));
    let rest = pair::times(pair::times(square, t), factor);
    let (high, low) = pair::ordered_sum(2.0 * t.0, rest.0);
    add_octaves(k, high, low + (2.0 * t.1 + rest.1))
}

/// The natural logarithm.
#[kernel_fn(plain)]
pub(crate) fn ln(x: F) -> F {
    let normal = (F::MIN_POSITIVE..F::INFINITY).contains(&x).usual();
    let (k, f) = split_octave_of(x, !normal & (x < F::MIN_POSITIVE));
    // The `f32` nearest to ln(2) is close enough to stand alone.
    let value = if BITS == 32 {
        k.mul_add(LN_2[0], (f * f).mul_add(ln_series(f), f))
    } else {
        add_octaves(k, f, f * f * ln_series(f)).0
    };
    if normal { value } else { unless_special(x, value) }
}

/// The logarithm to base 2.
#[kernel_fn(plain)]
pub(crate) fn log2(x: F) -> F {
    unless_special(x, pair::rounded(pair::times(ln_plus(x, 0.0, 0.0), (LOG2_E[0], LOG2_E[1]))))
}

/// The logarithm to base 10.
#[kernel_fn(plain)]
pub(crate) fn log10(x: F) -> F {
    unless_special(x, pair::rounded(pair::times(ln_plus(x, 0.0, 0.0), (LOG10_E[0], LOG10_E[1]))))
}

/// The logarithm to any base.
#[kernel_fn(plain)]
pub(crate) fn log(x: F, base: F) -> F {
    let (above, below) = (ln_extended(x), ln_extended(base));
    let (high, low) =
        pair::over((unless_special(x, above.0), above.1), (unless_special(base, below.0), below.1));
    if is_positive_finite(high.abs()) { high + low } else { high }
}

/// `ln(1 + x)`.
#[kernel_fn(plain)]
pub(crate) fn ln_1p(x: F) -> F {
    let whole = pair::sum(1.0, x);
    if x.abs() < 0.25 * F::EPSILON { x } else { unless_special(whole.0, ln_of_pair(whole, 0.0)) }
}
