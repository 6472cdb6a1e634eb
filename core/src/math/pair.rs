//! Numbers of twice the precision, held as the sum of a float and a much smaller one.

use zipwise_macros::kernel_fn;

use super::F;

/// `a + b` exactly, if `a` is zero or its exponent is not below `b`'s.
#[kernel_fn(plain)]
pub(super) fn ordered_sum(a: F, b: F) -> (F, F) {
    let high = a + b;
    (high, (a - high) + b)
}

/// `a + b` exactly.
#[kernel_fn(plain)]
pub(super) fn sum(a: F, b: F) -> (F, F) {
    let high = a + b;
    let from_b = high - a;
    (high, (a - (high - from_b)) + (b - from_b))
}

/// `a * b` exactly.
#[kernel_fn(plain)]
pub(super) fn product(a: F, b: F) -> (F, F) {
    let high = a * b;
    (high, a.mul_add(b, -high))
}

/// `a * b`.
#[kernel_fn(plain)]
pub(super) fn times(a: (F, F), b: (F, F)) -> (F, F) {
    let (high, low) = product(a.0, b.0);
    (high, a.0.mul_add(b.1, a.1.mul_add(b.0, low)))
}

/// `a / b`.
#[kernel_fn(plain)]
pub(super) fn over(a: (F, F), b: (F, F)) -> (F, F) {
    let inverse = 1.0 / b.0;
    let high = a.0 * inverse;
    let rest = (-high).mul_add(b.0, a.0) + (-high).mul_add(b.1, a.1);
    (high, rest * inverse)
}

/// The square root of `a`.
#[kernel_fn(plain)]
pub(super) fn root(a: (F, F)) -> (F, F) {
    let high = a.0.sqrt();
    let rest = (-high).mul_add(high, a.0) + a.1;
    (high, if high > 0.0 { 0.5 * rest * (1.0 / high) } else { 0.0 })
}

/// The nearest float.
#[kernel_fn(plain)]
pub(super) fn rounded(a: (F, F)) -> F {
    a.0 + a.1
}
