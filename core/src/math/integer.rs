//! `/`, `%`, `sqrt` and `mul_add` in integer arithmetic: exact on any device, and without loops.

use zipwise_macros::kernel_fn;

use super::format::{BIAS, BITS, EXPONENT, FRACTION_BITS, SIGN, funnel, mul_high};
use super::words::{SPARE, approximate_root, inverse, is_ordinary, magnitude, pack, unit, unpack};
use super::{F, U};

/// `x / y`.
#[kernel_fn(plain, kernel_only)]
pub(crate) fn divide(x: F, y: F) -> F {
    let sign = (x.to_bits() ^ y.to_bits()) & SIGN;
    if is_ordinary(x) & is_ordinary(y) {
        let ((x_exponent, above), (y_exponent, below)) = (unpack(x), unpack(y));
        let doubled = (above < below) as u32;
        let (a, b) = (above >> (SPARE - doubled), below >> SPARE);
        // The quotient with one more bit than a float has, or one less than that.
        let q = mul_high(a << (SPARE - 1), inverse(below)) >> (SPARE - 3);
        let rest = (a << (FRACTION_BITS + 1)) - q * b;
        let (q, rest) = if rest >= b { (q + 1, rest - b) } else { (q, rest) };
        let exponent = x_exponent - y_exponent + BIAS - doubled as i32;
        pack(sign, exponent, q << (SPARE - 1) | (rest != 0) as U)
    } else {
        let (a, b) = (magnitude(x), magnitude(y));
        let limit = F::from_bits(sign | if a > b { EXPONENT } else { 0 });
        if (a == b) | (a.max(b) > EXPONENT) { F::NAN } else { limit }
    }
}

/// `root` if `x` is positive and finite, and otherwise the square root of `x`.
#[kernel_fn(plain, kernel_only)]
pub(crate) fn guarded_root(x: F, root: F) -> F {
    let special = if x.to_bits() > SIGN { F::NAN } else { x };
    if x.to_bits() - 1 < EXPONENT - 1 { root } else { special }
}

/// `x.sqrt()`.
#[kernel_fn(plain, kernel_only)]
pub(crate) fn square_root(x: F) -> F {
    let (exponent, significand) = unpack(x);
    let doubled = (exponent + BIAS) as u32 & 1;
    let a = significand >> (SPARE - doubled);
    // The root with one more bit than a float has, or one less than that.
    let q = approximate_root(a << (SPARE - 1)) >> (SPARE - 3);
    let q = q + ((a << (FRACTION_BITS + 2)) - q * q > 2 * q) as U;
    // A root is normal, and never halfway between two floats.
    let field = ((exponent + BIAS) >> 1) as U;
    guarded_root(x, F::from_bits(((field - 1) << FRACTION_BITS) + ((q + 1) >> 1)))
}

/// `x` less `modulus`, if it is not below it.
#[kernel_fn(plain, kernel_only)]
fn wrapped(x: U, modulus: U) -> U {
    if x >= modulus { x - modulus } else { x }
}

/// `a * b % m` for significands, given `(m, inverse(m << SPARE))` (Barrett's method).
#[kernel_fn(plain, kernel_only)]
fn product_modulo(a: U, b: U, modulus: (U, U)) -> U {
    let q = mul_high(mul_high(a << SPARE, b << SPARE), modulus.1) >> (SPARE - 2);
    wrapped(a * b - q * modulus.0, modulus.0)
}

/// From `2^(n >> 2)` to `2^n`, modulo a significand.
#[kernel_fn(plain, kernel_only)]
fn raise_two_bits(power: U, n: u32, modulus: (U, U)) -> U {
    let power = wrapped(product_modulo(power, power, modulus) << (n >> 1 & 1), modulus.0);
    wrapped(product_modulo(power, power, modulus) << (n & 1), modulus.0)
}

/// `x % y`: with `x = a * 2^n` in units of `y`'s last place, it is `a * (2^n % b) % b`.
#[kernel_fn(plain, kernel_only)]
pub(crate) fn remainder(x: F, y: F) -> F {
    let ((x_exponent, above), (y_exponent, below)) = (unpack(x), unpack(y));
    let n = (x_exponent - y_exponent) as u32;
    let modulus = (below >> SPARE, inverse(below));
    let one: U = 1;
    let power =
        if BITS == 32 { one << (n >> 4) } else { raise_two_bits(one << (n >> 6), n >> 4, modulus) };
    let power = raise_two_bits(raise_two_bits(power, n >> 2, modulus), n, modulus);
    let rest = product_modulo(above >> SPARE, power, modulus);

    let (sign, shift) = (x.to_bits() & SIGN, rest.leading_zeros());
    let value = pack(sign, y_exponent - (shift - SPARE) as i32, rest << shift);
    let value = if rest == 0 { F::from_bits(sign) } else { value };
    let undefined = (magnitude(x) >= EXPONENT) | (magnitude(y) - 1 >= EXPONENT);
    if undefined {
        F::NAN
    } else if magnitude(x) < magnitude(y) {
        x
    } else {
        value
    }
}

/// Two words shifted right, with the lowest bit set if any were lost.
#[kernel_fn(plain, kernel_only)]
fn shifted_right(high: U, low: U, shift: u32) -> (U, U) {
    let shift = shift.min(2 * BITS - 1);
    let (high, low, lost) = if shift >= BITS { (0, high, low) } else { (high, low, 0) };
    let back = BITS - 1 - shift % BITS;
    let lost = lost | low << 1 << back;
    (high >> shift, high << 1 << back | low >> shift | (lost != 0) as U)
}

/// Two words, negated if `negate` is set.
#[kernel_fn(plain, kernel_only)]
fn negated_if(negate: bool, high: U, low: U) -> (U, U) {
    if negate { (!high + (low == 0) as U, !low + 1) } else { (high, low) }
}

/// `x.mul_add(y, z)`.
#[kernel_fn(plain, kernel_only)]
pub(crate) fn fused(x: F, y: F, z: F) -> F {
    let ((x_exponent, a), (y_exponent, b), (z_exponent, c)) = (unpack(x), unpack(y), unpack(z));
    // Each term is a sign, an exponent and two words with four bits before the point.
    let sign = (x.to_bits() ^ y.to_bits()) & SIGN;
    let (a, b) = (a >> 1, b >> 1);
    let product = (sign, x_exponent + y_exponent - BIAS, mul_high(a, b), a * b);
    let addend = if magnitude(z) == 0 {
        (sign, product.1, 0, 0)
    } else {
        (z.to_bits() & SIGN, z_exponent, c >> 3, 0)
    };
    let (large, small) = if product.1 < addend.1 { (addend, product) } else { (product, addend) };

    let (high, low) = shifted_right(small.2, small.3, (large.1 - small.1) as u32);
    let (high, low) = negated_if(large.0 != small.0, high, low);
    let low = low + large.3;
    let high = high + large.2 + (low < large.3) as U;
    let flip = high & SIGN;
    let (high, low) = negated_if(flip != 0, high, low);

    let (high, low, skipped) = if high == 0 { (low, 0, BITS) } else { (high, low, 0) };
    let shift = high.leading_zeros();
    let significand = funnel(high, low, shift) | (low << shift != 0) as U;
    let value = pack(large.0 ^ flip, large.1 + 3 - (skipped + shift) as i32, significand);

    if !(is_ordinary(x) & is_ordinary(y)) {
        let product = unit(x) * unit(y);
        if (magnitude(product) == 0) & is_ordinary(z) { z } else { product + z }
    } else if magnitude(z) >= EXPONENT {
        z
    } else if high == 0 {
        0.0
    } else {
        value
    }
}
