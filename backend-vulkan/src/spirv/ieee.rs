//! The float operations that every device can do exactly, given care for NaN and signed zero.
//!
//! `GLSL.std.450` instructions may assume that there are neither, whatever the execution modes say.

use rspirv::spirv::{GlslStd450Op as Glsl, Op};
use zipwise_core::ir::{Binary, Ty, Unary};

use super::opaque::{bound, operand};
use super::{Val, float};

pub(super) fn unary(op: Unary, a: Val<'_>) -> Val<'_> {
    let s = a.shader;
    match op {
        Unary::Neg if float::has_native_signs(a) => s.op(Op::FNegate, a.ty, &[a]),
        Unary::Abs if float::has_native_signs(a) => s.glsl(Glsl::FAbs, &[a]),
        Unary::Neg => (a.bits() ^ sign_bit(a)).bitcast(a.ty),
        Unary::Abs => (a.bits() & a.bits().like(a.ty.mask() >> 1)).bitcast(a.ty),
        Unary::Sqrt => float::sqrt(a, None),
        Unary::Floor => round(Glsl::Floor, a),
        Unary::Ceil => round(Glsl::Ceil, a),
        Unary::Trunc => round(Glsl::Trunc, a),
        Unary::RoundEven => round(Glsl::RoundEven, a),
        _ => unreachable!("{op:?} of a float"),
    }
}

pub(super) fn binary<'s>(op: Binary, a: Val<'s>, b: Val<'s>) -> Val<'s> {
    let s = a.shader;
    let plain = |op| s.op(op, a.ty, &[operand(a), operand(b)]);
    let compare = |op| s.op(op, Ty::Bool, &[bound(a), bound(b)]);
    let negative = |x: Val<'s>| x.bitcast(Ty::int(x.ty.bytes() as usize, true)).lt(0);
    let or_a_if_nan = |take_a: Val<'s>| (take_a | s.op(Op::IsNan, Ty::Bool, &[b])).select(a, b);
    match op {
        Binary::Add => plain(Op::FAdd),
        Binary::Sub => plain(Op::FSub),
        Binary::Mul => plain(Op::FMul),
        Binary::Div => float::div(a, b, None),
        Binary::Rem => float::rem(a, b),
        Binary::Min if s.target.fast_math => s.glsl(Glsl::NMin, &[a, b]),
        Binary::Max if s.target.fast_math => s.glsl(Glsl::NMax, &[a, b]),
        Binary::Min => or_a_if_nan(a.lt(b) | (a.eq(b) & negative(a))),
        Binary::Max => or_a_if_nan(a.gt(b) | (a.eq(b) & negative(b))),
        Binary::Eq => compare(Op::FOrdEqual),
        Binary::Ne => compare(Op::FUnordNotEqual),
        Binary::Lt => compare(Op::FOrdLessThan),
        Binary::Le => compare(Op::FOrdLessThanEqual),
        _ => unreachable!("{op:?} of floats"),
    }
}

fn sign_bit(a: Val<'_>) -> Val<'_> {
    a.shader.constant(a.ty.unsigned(), 1 << (a.ty.bits() - 1))
}

/// Rounds to an integer. The result has the sign of `a`, and large values and NaN are unchanged.
fn round(op: Glsl, a: Val<'_>) -> Val<'_> {
    let s = a.shader;
    let broken = op == Glsl::RoundEven && a.ty == Ty::F64 && s.target.limits.software;
    let rounded = if broken { round_even_by_floor(a) } else { s.glsl(op, &[a]) };
    if s.target.fast_math && !broken {
        return rounded;
    }
    let digits = if a.ty == Ty::F32 { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS };
    let has_fraction = a.unary(Unary::Abs).lt(s.float(a.ty, (1u64 << (digits - 1)) as f64));
    let signed = rounded.bits() | (a.bits() & sign_bit(a));
    has_fraction.select(signed.bitcast(a.ty), a)
}

/// lavapipe 22.3's own `RoundEven` of the `f64` -1.5 is -1.
fn round_even_by_floor(a: Val<'_>) -> Val<'_> {
    let s = a.shader;
    let [half, one] = [0.5, 1.0].map(|number| s.float(a.ty, number));
    let below = s.glsl(Glsl::Floor, &[a]);
    let (middle, odd) = (below + half, s.glsl(Glsl::Floor, &[below * half]).ne(below * half));
    (a.gt(middle) | (a.eq(middle) & odd)).select(below + one, below)
}
