//! `+` and `*` where an operand or the result is subnormal, for a device that would flush it.

use zipwise_macros::kernel_fn;

use super::format::{BIAS, BITS, FRACTION_BITS, SIGN, mul_high};
use super::words::{is_ordinary, magnitude, pack, unit, unpack};
use super::{F, U};

/// Added to the bits of a normal number, it multiplies that by `2^BITS`.
const LIFT: U = (BITS as U) << FRACTION_BITS;
const LEAST: U = F::MIN_POSITIVE.to_bits();

/// `x * 2^BITS`, for an `x` that is far from overflowing. A zero loses its sign.
#[kernel_fn(plain, kernel_only)]
fn lifted(x: F) -> F {
    let raised = x.to_bits() + LIFT;
    let implicit = F::from_bits(x.to_bits() & SIGN | (LIFT + LEAST));
    if magnitude(x) < LEAST {
        F::from_bits(raised + LEAST) - implicit
    } else {
        F::from_bits(raised)
    }
}

/// The inverse of [`lifted`], for a number that loses no bit by it.
#[kernel_fn(plain, kernel_only)]
fn lowered(x: F) -> F {
    let implicit = F::from_bits(x.to_bits() & SIGN | (LIFT + LEAST));
    let bits =
        if magnitude(x) < LIFT + LEAST { (x + implicit).to_bits() - LEAST } else { x.to_bits() };
    F::from_bits(bits - LIFT)
}

/// `x + y`, for tiny numbers that are not both zero. A sum that is subnormal is exact.
#[kernel_fn(plain, kernel_only)]
pub(crate) fn sum(x: F, y: F) -> F {
    lowered(lifted(x) + lifted(y))
}

/// `x * y`.
#[kernel_fn(plain, kernel_only)]
pub(crate) fn product(x: F, y: F) -> F {
    let ((x_exponent, a), (y_exponent, b)) = (unpack(x), unpack(y));
    let high = mul_high(a, b);
    let short = (high & SIGN == 0) as u32;
    let exponent = x_exponent + y_exponent - BIAS + 1 - short as i32;
    let sign = (x.to_bits() ^ y.to_bits()) & SIGN;
    let value = pack(sign, exponent, high << short | (a * b != 0) as U);
    if is_ordinary(x) & is_ordinary(y) { value } else { unit(x) * unit(y) }
}
