//! The float operations that every device can do exactly, given care for NaN and signed zero.
//!
//! `GLSL.std.450` instructions may assume that there are neither, whatever the execution modes say.

use rspirv::spirv::{GlslStd450Op as Glsl, Op};
use zipwise_core::ir::{Binary, Ty, Unary};

use super::float::Leeway;
use super::opaque::bound;
use super::{Val, float};

pub(super) fn unary(op: Unary, a: Val<'_>) -> Val<'_> {
    let s = a.shader;
    match op {
        Unary::Neg if float::has_native_signs(a) => s.op(Op::FNegate, a.ty, &[a]),
        Unary::Abs if float::has_native_signs(a) => s.glsl(Glsl::FAbs, &[a]),
        Unary::Neg => (a.bits() ^ sign_bit(a)).bitcast(a.ty),
        Unary::Abs => (a.bits() & a.bits().like(a.ty.mask() >> 1)).bitcast(a.ty),
        Unary::Sqrt => float::sqrt(a, Leeway::default()),
        Unary::Floor => round(Glsl::Floor, float::roundable(a)),
        Unary::Ceil => round(Glsl::Ceil, float::roundable(a)),
        Unary::Trunc => round(Glsl::Trunc, a),
        Unary::RoundEven => round(Glsl::RoundEven, a),
        _ => unreachable!("{op:?} of a float"),
    }
}

pub(super) fn binary<'s>(op: Binary, a: Val<'s>, b: Val<'s>) -> Val<'s> {
    let s = a.shader;
    let compare = |op| s.op(op, Ty::Bool, &float::comparable(a, b).map(bound));
    let negative = |x: Val<'s>| x.bitcast(Ty::int(x.ty.bytes() as usize, true)).lt(0);
    let or_a_if_nan = |take_a: Val<'s>| (take_a | s.op(Op::IsNan, Ty::Bool, &[b])).select(a, b);
    match op {
        Binary::Min if s.target.fast_math => s.glsl(Glsl::NMin, &[a, b]),
        Binary::Max if s.target.fast_math => s.glsl(Glsl::NMax, &[a, b]),
        Binary::Min => or_a_if_nan(a.lt(b) | (a.eq(b) & negative(a))),
        Binary::Max => or_a_if_nan(a.gt(b) | (a.eq(b) & negative(b))),
        Binary::Eq => compare(Op::FOrdEqual),
        Binary::Ne => compare(Op::FUnordNotEqual),
        Binary::Lt => compare(Op::FOrdLessThan),
        Binary::Le => compare(Op::FOrdLessThanEqual),
        _ => float::arithmetic(op, a, b, Leeway::default()),
    }
}

fn sign_bit(a: Val<'_>) -> Val<'_> {
    a.shader.constant(a.ty.unsigned(), 1 << (a.ty.bits() - 1))
}

/// Rounds to an integer. The result has the sign of `a`, and large values and NaN are unchanged.
fn round(op: Glsl, a: Val<'_>) -> Val<'_> {
    let s = a.shader;
    let broken = s.target.limits.software && matches!(op, Glsl::RoundEven | Glsl::Trunc);
    let rounded = match op {
        Glsl::RoundEven if broken => round_even_by_floor(a),
        // Without AVX-512, lavapipe's own leaves an `f64` above 2^24 as it is.
        Glsl::Trunc if broken => s.glsl(Glsl::Floor, &[a.unary(Unary::Abs)]),
        _ => s.glsl(op, &[a]),
    };
    if s.target.fast_math && !broken {
        return rounded;
    }
    let digits = if a.ty == Ty::F32 { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS };
    let has_fraction = a.unary(Unary::Abs).lt(s.float(a.ty, (1u64 << (digits - 1)) as f64));
    let signed = rounded.bits() | (a.bits() & sign_bit(a));
    has_fraction.select(signed.bitcast(a.ty), a)
}

/// lavapipe's own `RoundEven` is wrong for vectors wider than the processor's: that of -1.5 is -1.
fn round_even_by_floor(a: Val<'_>) -> Val<'_> {
    let s = a.shader;
    let [half, one] = [0.5, 1.0].map(|number| s.float(a.ty, number));
    let below = s.glsl(Glsl::Floor, &[a]);
    let relaxed = |op, a, b| float::arithmetic(op, a, b, Leeway { guess: None, relaxed: true });
    let [middle, halved] = [Binary::Add, Binary::Mul].map(|op| relaxed(op, below, half));
    let odd = s.glsl(Glsl::Floor, &[halved]).ne(halved);
    (a.gt(middle) | (a.eq(middle) & odd)).select(below + one, below)
}
