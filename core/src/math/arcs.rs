//! Inverse trigonometry. Each result is some quarter turns, plus or minus a small arc.

use zipwise_macros::kernel_fn;

use super::fitted::{HALF_PI, asin_series, atan_series};
use super::format::{SIGN, unless_subnormal};
use super::{F, pair};
use crate::math::relaxed::plain::*;

/// `quarters * π/2 + t + t * excess`, for 0, 1 or 2 quarters.
#[kernel_fn(plain)]
fn turned(quarters: F, t: F, excess: F) -> F {
    let (high, low) = pair::ordered_sum(quarters * HALF_PI[0], t);
    high + t.mul_add(excess, quarters * HALF_PI[1] + low)
}

/// `(steep, t, excess)`, where `t + t * excess` is `acos|x|` if `steep`, and else `asin|x|`.
#[kernel_fn(plain)]
fn small_arc(x: F) -> (bool, F, F) {
    let steep = x.abs() > 0.5;
    let haversine = 0.5 - 0.5 * x.abs();
    let chord = 2.0 * haversine.sqrt();
    let (t, z) = if steep { (chord, haversine) } else { (x.abs(), x * x) };
    (steep, t, z * asin_series(z))
}

/// The arcsine.
#[kernel_fn(plain)]
pub(crate) fn asin(x: F) -> F {
    let (steep, t, excess) = small_arc(x);
    let (quarters, t) = if steep { (1.0, -t) } else { (0.0, t) };
    unless_subnormal(x, turned(quarters, t, excess).copysign(x))
}

/// The arccosine.
#[kernel_fn(plain)]
pub(crate) fn acos(x: F) -> F {
    let (steep, t, excess) = small_arc(x);
    let end = if x < 0.0 { 2.0 } else { 0.0 };
    let (quarters, t) = if steep { (end, t.copysign(x)) } else { (1.0, -t.copysign(x)) };
    turned(quarters, t, excess)
}

/// `quarters * π/2 + atan(slope)`, for a slope from -1 to 1.
#[kernel_fn(plain)]
fn turned_by_slope(quarters: F, slope: F) -> F {
    let z = slope * slope;
    turned(quarters, slope, z * atan_series(z))
}

/// The arctangent.
#[kernel_fn(plain)]
pub(crate) fn atan(x: F) -> F {
    let steep = x.abs() > 1.0;
    let inverse = 1.0 / if steep { x.abs() } else { 1.0 };
    let (quarters, slope) = if steep { (1.0, -inverse) } else { (0.0, x.abs()) };
    unless_subnormal(x, turned_by_slope(quarters, slope).copysign(x))
}

/// The angle of the point `(x, y)`.
#[kernel_fn(plain)]
pub(crate) fn atan2(y: F, x: F) -> F {
    let steep = y.abs() > x.abs();
    let (short, long) = if steep { (x.abs(), y.abs()) } else { (y.abs(), x.abs()) };
    // Two zeros or two infinities have an angle, but no quotient.
    let tied = if long == 0.0 { 0.0 } else { 1.0 };
    let ratio = (short.restored() / long.restored()).relaxed();
    let slope = (if short == long { tied } else { ratio }).copysign(x);
    let end = if x.to_bits() & SIGN == 0 { 0.0 } else { 2.0 };
    let (quarters, slope) = if steep { (1.0, -slope) } else { (end, slope) };
    let angle = turned_by_slope(quarters, slope);
    (if quarters < 1.0 { unless_subnormal(slope, angle) } else { angle }).copysign(y)
}
