//! `/`, `%` and `sqrt` from a device's estimates and its fused multiply-add.
//!
//! Each gives a result and whether it holds. It does not for zeros, infinities and exponents so
//! extreme that a residual could underflow: those need the integer routines. The *verified* routines
//! also check that their result is the nearest float, so they are exact for any estimate. The others
//! are shorter, but a backend must first try them on every significand of its device.

use zipwise_macros::kernel_fn;

use super::F;
use super::format::{BIAS, EXPONENT, FRACTION_BITS, two_to};

/// The last place of a product of this size, at twice the precision, is still a normal number.
const LEAST: F = two_to(2 * FRACTION_BITS as i32 + 4 - BIAS);
const GREATEST: F = 1.0 / LEAST;

/// One step of Newton's method towards `1 / y`.
#[kernel_fn(plain, kernel_only)]
fn improved(y: F, estimate: F) -> F {
    (-y).mul_add(estimate, 1.0).mul_add(estimate, estimate)
}

/// The distance from a normal `|x|` to the float below it.
#[kernel_fn(plain, kernel_only)]
fn gap_below(x: F) -> F {
    F::from_bits((x.to_bits() - 1) & EXPONENT) * F::EPSILON
}

/// `x / y`, given an estimate of `1 / y`. One correction suffices where [`reciprocal`] is exact.
#[kernel_fn(plain, kernel_only)]
pub(crate) fn divide(x: F, y: F, estimate: F) -> (F, bool) {
    let inverse = improved(y, estimate);
    let rough = x * inverse;
    // It is NaN if an operand is infinite, `y` is zero, or `rough` overflowed.
    let quotient = (-y).mul_add(rough, x).mul_add(inverse, rough);
    let divisor = (y.abs() >= F::MIN_POSITIVE) & (y.abs() <= GREATEST);
    (quotient, (x.abs() >= LEAST) & divisor & (quotient.abs() >= LEAST))
}

/// `x.sqrt()`, given an estimate of its reciprocal.
#[kernel_fn(plain, kernel_only)]
pub(crate) fn square_root(x: F, estimate: F) -> (F, bool) {
    let rough = x * estimate;
    let root = (-rough).mul_add(rough, x).mul_add(0.5 * estimate, rough);
    (root, x.to_bits() - LEAST.to_bits() < EXPONENT - LEAST.to_bits())
}

/// `1 / y`, given an estimate of it.
#[kernel_fn(plain, kernel_only)]
pub(crate) fn reciprocal(y: F, estimate: F) -> (F, bool) {
    let inverse = improved(y, estimate);
    (inverse, (y.abs() >= F::MIN_POSITIVE) & (inverse.abs() >= LEAST))
}

/// `x / y`, given any estimate of `1 / y`.
#[kernel_fn(plain, kernel_only)]
pub(crate) fn verified_divide(x: F, y: F, estimate: F) -> (F, bool) {
    let (quotient, in_range) = divide(x, y, improved(y, estimate));
    (quotient, in_range & is_nearest(quotient, x, y))
}

/// `x / y`, given any estimate of `1 / y.abs().sqrt()`. It seldom holds unless that has about 20 bits.
#[kernel_fn(plain, kernel_only)]
pub(crate) fn verified_divide_by_root(x: F, y: F, estimate: F) -> (F, bool) {
    let size = estimate * estimate;
    let inverse = y * size * size;
    let rough = x * inverse;
    let quotient = (-y).mul_add(rough, x).mul_add(inverse, rough);
    let in_range = (x.abs() >= LEAST) & (y.abs() >= F::MIN_POSITIVE) & (quotient.abs() >= LEAST);
    (quotient, in_range & is_nearest(quotient, x, y))
}

/// Whether `quotient` is the nearest float to `x / y`, if neither it nor `x` is below [`LEAST`].
#[kernel_fn(plain, kernel_only)]
fn is_nearest(quotient: F, x: F, y: F) -> bool {
    2.0 * (-y).mul_add(quotient, x).abs() < y.abs() * gap_below(quotient)
}

/// `x.sqrt()`, given any estimate of its reciprocal.
#[kernel_fn(plain, kernel_only)]
pub(crate) fn verified_square_root(x: F, estimate: F) -> (F, bool) {
    let better = (x * estimate).mul_add(-0.5 * estimate, 0.5).mul_add(estimate, estimate);
    let (root, in_range) = square_root(x, better);
    let nearest = (-root).mul_add(root, x).abs() < root * gap_below(root);
    (root, in_range & nearest)
}

/// `x % y`, given any estimate of `x / y`.
#[kernel_fn(plain, kernel_only)]
pub(crate) fn remainder(x: F, y: F, estimate: F) -> (F, bool) {
    let (above, below) = (x.abs(), y.abs());
    // Any whole quotient that leaves less than `below` leaves it exactly.
    let rest = (-estimate.abs().round_ties_even()).mul_add(below, above);
    let repaired = if rest < 0.0 { rest + below } else { rest };
    let value = if above < below { x } else { repaired.copysign(x) };
    (value, (below >= LEAST) & (rest.abs() < below))
}
