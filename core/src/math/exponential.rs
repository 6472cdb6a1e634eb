//! Exponentials. Each writes its result as `2^k * exp(r)` with `|r|` at most `ln(2) / 2`.

use zipwise_macros::kernel_fn;

use super::fitted::{LN_2, LOG2_E, exp_series, exp2_series};
use super::format::{
    BIAS, EXPONENT, FRACTION_BITS, ROUNDER, bounded, exact_product, nearest, power_of_two,
};
use super::{F, pair};
use crate::math::driver::plain::*;

/// `exp2` is infinite above this, and zero below its negative.
const EXP2_LIMIT: F = (BIAS + FRACTION_BITS as i32 + 1) as F;
const EXP_LIMIT: F = EXP2_LIMIT * LN_2[0];
/// `exp2` is a normal number up to here, and down to its negative.
const EXP2_NORMAL: F = (BIAS - 2) as F;
const EXP_NORMAL: F = EXP2_NORMAL * LN_2[0];
/// `exp` is infinite here, and `k` is still no more than `MAX_EXP`.
pub(super) const OVERFLOW: F = (F::MAX_EXP as F + 0.25) * LN_2[0];
/// `exp` of this is so large that adding 1 does not change it.
pub(super) const ABSORBS_ONE: F = (FRACTION_BITS + 4) as F * LN_2[0];

/// A rounder that also adds the biases of two exponent fields.
const CARRIER: F = ROUNDER + (2 * BIAS) as F;

/// `x * 2^k`, given `k + CARRIER`. Two factors reach both subnormal and infinite results.
#[kernel_fn(plain)]
fn scaled(x: F, carried: F) -> F {
    let first = (carried.to_bits() << (FRACTION_BITS - 1)) & EXPONENT;
    let second = (carried.to_bits() << FRACTION_BITS).wrapping_sub(first);
    exact_product(x * F::from_bits(first), F::from_bits(second))
}

/// `(x, carrier)` for [`finished`]. A `normal` result needs neither the bound nor the biases.
#[kernel_fn(plain)]
fn started(x: F, limit: F, normal: bool) -> (F, F) {
    if normal { (x, ROUNDER) } else { (bounded(x, limit), CARRIER) }
}

/// `x * 2^k`, given `k + carrier`.
#[kernel_fn(plain)]
fn finished(x: F, carried: F, normal: bool) -> F {
    let raised = x.to_bits().wrapping_add(carried.to_bits() << FRACTION_BITS);
    if normal { F::from_bits(raised) } else { scaled(x, carried) }
}

/// `e^x`.
#[kernel_fn(plain)]
pub(crate) fn exp(x: F) -> F {
    let normal = (x.abs() < EXP_NORMAL).usual();
    let (x, carrier) = started(x, EXP_LIMIT, normal);
    let carried = x.mul_add(LOG2_E[0], carrier);
    let k = carried - carrier;
    let r = k.mul_add(-LN_2[1], k.mul_add(-LN_2[0], x));
    finished(r.mul_add(r.mul_add(exp_series(r), 1.0), 1.0), carried, normal)
}

/// `2^x`.
#[kernel_fn(plain)]
pub(crate) fn exp2(x: F) -> F {
    let normal = (x.abs() < EXP2_NORMAL).usual();
    let (x, carrier) = started(x, EXP2_LIMIT, normal);
    let carried = x + carrier;
    let r = x - (carried - carrier);
    finished(r.mul_add(exp2_series(r), 1.0), carried, normal)
}

/// `(k, r, small)` such that `exp(x + low)` is `2^k * (1 + r + small)`.
#[kernel_fn(plain)]
pub(super) fn expand(x: F, low: F) -> (F, F, F) {
    let k = nearest(x, LOG2_E[0]);
    let (exact, correction) = (k.mul_add(-LN_2[0], x), k.mul_add(-LN_2[1], low));
    let r = exact + correction;
    (k, exact, (r * r).mul_add(exp_series(r), correction))
}

/// `exp` of a pair. Before its last rounding it is so close that exact results stay exact.
#[kernel_fn(plain)]
pub(super) fn exp_of_pair(x: (F, F)) -> F {
    let low = if x.0.abs() < EXP_LIMIT { x.1 } else { 0.0 };
    let (k, r, small) = expand(bounded(x.0, EXP_LIMIT), low);
    let (high, rest) = pair::ordered_sum(1.0, r);
    scaled(high + (rest + small), k + CARRIER)
}

/// `e^x - 1`.
#[kernel_fn(plain)]
pub(crate) fn exp_m1(x: F) -> F {
    let (k, r, small) =
        expand(if x < -ABSORBS_ONE { -ABSORBS_ONE } else { bounded(x, OVERFLOW) }, 0.0);
    // Half of the result, because `2^k` itself may overflow.
    let scale = power_of_two(k - 1.0);
    let (base, lost) = pair::ordered_sum(scale, -0.5);
    let (high, rest) = pair::ordered_sum(base, scale * r);
    let half = high + scale.mul_add(small, rest + lost);
    if x.abs() < 0.25 * F::EPSILON { x } else { 2.0 * half }
}
