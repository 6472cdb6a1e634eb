//! Division by multiplication: of 64-bit integers, and by a word whose reciprocal is known.

use rspirv::spirv::{GlslStd450Op as Glsl, Op};
use zipwise_core::ir::{Binary, Ty, Unary};

use super::Val;

impl<'s> Val<'s> {
    /// The quotient and the remainder of two `U32`s. `reciprocal` is `u32::MAX / divisor`.
    pub(crate) fn div_rem(self, divisor: Val<'s>, reciprocal: Val<'s>) -> (Val<'s>, Val<'s>) {
        // This falls short by 1 at most.
        let estimate = self.binary(Binary::MulHigh, reciprocal);
        let rest = self - estimate * divisor;
        (estimate + rest.ge(divisor).cast(Ty::U32), rest.min(rest - divisor))
    }
}

/// `a.wrapping_div(b)` and `a.wrapping_rem(b)`. A zero divisor gives garbage.
pub(super) fn divide<'s>(a: Val<'s>, b: Val<'s>) -> [Val<'s>; 2] {
    if !a.ty.is_signed() {
        return unsigned(a, b);
    }
    let [(a_sign, a_size), (b_sign, b_size)] = [a, b].map(sign_and_size);
    let [quotient, rest] = unsigned(a_size, b_size);
    [negated(quotient, a_sign ^ b_sign), negated(rest, a_sign)].map(|x| x.cast(a.ty))
}

/// Two `U64`s: all ones if `a` is negative or else zero, and its magnitude.
fn sign_and_size(a: Val<'_>) -> (Val<'_>, Val<'_>) {
    if let Some(bits) = a.known {
        let constant = |bits| a.shader.constant(Ty::U64, bits);
        return (constant((bits as i64 >> 63) as u64), constant((bits as i64).unsigned_abs()));
    }
    let sign = (a >> 63).bits();
    (sign, negated(a.bits(), sign))
}

/// `a`, or its negation if `sign` is all ones.
fn negated<'s>(a: Val<'s>, sign: Val<'s>) -> Val<'s> {
    (a ^ sign) - sign
}

fn unsigned<'s>(a: Val<'s>, b: Val<'s>) -> [Val<'s>; 2] {
    let quotient = match b.known {
        Some(0) => a,
        Some(divisor) if divisor.is_power_of_two() => {
            return [a >> divisor.ilog2(), a & a.like(divisor - 1)];
        }
        Some(divisor) => by_constant(a, divisor),
        None => by_variable(a, b),
    };
    [quotient, a - quotient * b]
}

/// Granlund and Montgomery's method, for a divisor that is no power of two.
fn by_constant(a: Val<'_>, divisor: u64) -> Val<'_> {
    let (shift, divisor) = (divisor.ilog2(), u128::from(divisor));
    let power = 1_u128 << (64 + shift);
    let times = |factor: u128| a.binary(Binary::MulHigh, a.like(factor as u64));
    let factor = power.div_ceil(divisor);
    if factor * divisor - power <= 1 << shift {
        return times(factor) >> shift;
    }
    // The factor needs a 65th bit, which adds `a` once more.
    let high = times(2 * (power / divisor) + (2 * (power % divisor)).div_ceil(divisor));
    (((a - high) >> 1) + high) >> shift
}

fn by_variable<'s>(a: Val<'s>, b: Val<'s>) -> Val<'s> {
    let (s, [a_low, a_high], [b_low, b_high]) = (a.shader, a.halves(), b.halves());
    let quotient = s.var(a);
    s.branch(
        (a_high | b_high).eq(0),
        || quotient.set((a_low / b_low).cast(Ty::U64)),
        || {
            // This falls short by 2 at most.
            let estimate = a.binary(Binary::MulHigh, reciprocal(b));
            let rest = a - estimate * b;
            let once = rest.ge(b);
            let twice = once & (rest - b).ge(b);
            quotient.set(estimate + (once.cast(Ty::U32) + twice.cast(Ty::U32)).cast(Ty::U64));
        },
    );
    quotient.get()
}

/// An integer that is below `2^64 / b`, by less than 2.
fn reciprocal(b: Val<'_>) -> Val<'_> {
    let s = b.shader;
    let zeros = b.unary(Unary::LeadingZeros);
    let top = ((b << zeros).halves()[1] | 1_u32 << 31).cast(Ty::F32);
    // Unlike `/`, this stays one instruction in a shader that asks for exact rounding. The margin
    // exceeds the errors that Vulkan allows, so the start is too low, by under 2^-18.
    let root = s.glsl(Glsl::InverseSqrt, &[top]);
    let scale = s.float(Ty::F32, 2_f64.powi(63) * (1.0 - 2_f64.powi(-19)));
    let start = s.op(Op::ConvertFToU, Ty::U32, &[root * root * scale]);
    let start = Val::join(s.u32(0), start) >> (s.u32(63) - zeros);
    // Each of Newton's steps squares the error, and stays below.
    let negative = b.unary(Unary::Neg);
    (0..2).fold(start, |x, _| x + x.binary(Binary::MulHigh, negative * x))
}
