//! Division of integers by multiplication, for a divisor whose reciprocal the host computes.
//!
//! With `m = MAX / d`, the high half of `n * m` is `n / d` or one less, and one step corrects it.
//! The high word of a 64-bit `m` is the 32-bit `m`, so one reciprocal serves both widths.

use crate::ir::{Binary, Builder, Ty, Unary, Value};

/// The unsigned type in which numbers of type `ty` are divided.
pub(super) fn word_of(ty: Ty) -> Ty {
    if ty.is_wide_int() { Ty::U64 } else { Ty::U32 }
}

/// The reciprocal of `divisor`'s magnitude.
pub(super) fn reciprocal(b: &mut Builder, divisor: Value) -> Value {
    let (_, size) = sign_and_size(b, divisor);
    let most = b.constant(b.ty(size), u64::MAX);
    b.binary(Binary::Div, most, size)
}

/// `Div` or `Rem` of `dividend` and `divisor`, given its [`reciprocal`].
pub(super) fn divide(
    b: &mut Builder,
    op: Binary,
    [dividend, divisor, reciprocal]: [Value; 3],
) -> Value {
    let ((negative, n), (flips, d)) = (sign_and_size(b, dividend), sign_and_size(b, divisor));
    let estimate = b.binary(Binary::MulHigh, n, reciprocal);
    let product = b.binary(Binary::Mul, estimate, d);
    let rest = b.binary(Binary::Sub, n, product);
    let (negative, size) = if op == Binary::Div {
        let is_short = b.binary(Binary::Le, d, rest);
        let step = b.cast(is_short, b.ty(n));
        (b.binary(Binary::Xor, negative, flips), b.binary(Binary::Add, estimate, step))
    } else {
        // The difference wraps to a larger number unless the estimate was short.
        let less = b.binary(Binary::Sub, rest, d);
        (negative, b.binary(Binary::Min, rest, less))
    };
    let signed = negated_if(b, negative, size);
    b.cast(signed, b.ty(dividend))
}

/// Whether `value` is negative, and its magnitude as a `U32` or a `U64`.
fn sign_and_size(b: &mut Builder, value: Value) -> (Value, Value) {
    let (negative, bits) =
        (b.binary_const(Binary::Lt, value, 0), b.cast(value, word_of(b.ty(value))));
    (negative, negated_if(b, negative, bits))
}

fn negated_if(b: &mut Builder, negative: Value, value: Value) -> Value {
    let negated = b.unary(Unary::Neg, value);
    b.select(negative, negated, value)
}
