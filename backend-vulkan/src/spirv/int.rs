//! Integer operations with Rust's wrapping meaning.

use rspirv::spirv::{GlslStd450Op as Glsl, Op};
use zipwise_core::ir::{Binary, Ty, Unary};

use super::{Val, opaque, wide};

pub(super) fn unary(op: Unary, a: Val<'_>) -> Val<'_> {
    let s = a.shader;
    match op {
        Unary::Neg => a.like(0) - a,
        Unary::Not => a ^ a.like(u64::MAX),
        _ if a.ty.bytes() == 8 => wide::unary(op, a),
        Unary::CountOnes => s.op(Op::BitCount, Ty::U32, &[a.bits()]),
        // Both searches give -1 for zero.
        Unary::LeadingZeros => s.u32(a.ty.bits() - 1) - s.glsl(Glsl::FindUMsb, &[a.bits()]),
        Unary::TrailingZeros => s.glsl(Glsl::FindILsb, &[a.bits()]).min(a.ty.bits()),
        Unary::ReverseBits => {
            (s.op(Op::BitReverse, Ty::U32, &[a]) >> (32 - a.ty.bits())).cast(a.ty)
        }
        _ => unreachable!("{op:?} of an integer"),
    }
}

pub(super) fn binary<'s>(op: Binary, a: Val<'s>, b: Val<'s>) -> Val<'s> {
    let (s, ty) = (a.shader, a.ty);
    if ty.bytes() == 8 {
        return wide::binary(op, a, b);
    }
    let a = if matches!(op, Binary::Div | Binary::Rem) { opaque::dividend(a, b) } else { a };
    let plain = |op| s.op(op, ty, &[a, b]);
    let compare = |op| s.op(op, Ty::Bool, &[a, b]);
    let by_sign = |signed, unsigned| if ty.is_signed() { signed } else { unsigned };
    let shift = |op| s.op(op, ty, &[a, b & (ty.bits() - 1)]);
    match op {
        Binary::Add => plain(Op::IAdd).wrapped().made_by(op, [a, b]),
        Binary::Sub => plain(Op::ISub).wrapped().made_by(op, [a, b]),
        Binary::Mul => plain(Op::IMul).wrapped().made_by(op, [a, b]),
        Binary::MulHigh => mul_high(a, b),
        Binary::Div => s.op(by_sign(Op::SDiv, Op::UDiv), ty, &[a, safe_divisor(a, b)]).wrapped(),
        Binary::Rem if ty.is_signed() => {
            // OpSRem is undefined for negative operands, and NVIDIA's is wrong for them.
            let divisor = safe_divisor(a, b);
            a - divisor * s.op(Op::SDiv, ty, &[a, divisor])
        }
        Binary::Rem => s.op(Op::UMod, ty, &[a, safe_divisor(a, b)]),
        Binary::And => plain(Op::BitwiseAnd),
        Binary::Or => plain(Op::BitwiseOr),
        Binary::Xor => plain(Op::BitwiseXor),
        Binary::Shl => shift(Op::ShiftLeftLogical).wrapped(),
        Binary::Shr => shift(by_sign(Op::ShiftRightArithmetic, Op::ShiftRightLogical)),
        Binary::Min => s.glsl(if ty.is_signed() { Glsl::SMin } else { Glsl::UMin }, &[a, b]),
        Binary::Max => s.glsl(if ty.is_signed() { Glsl::SMax } else { Glsl::UMax }, &[a, b]),
        Binary::Eq => compare(Op::IEqual),
        Binary::Ne => compare(Op::INotEqual),
        Binary::Lt => compare(by_sign(Op::SLessThan, Op::ULessThan)),
        Binary::Le => compare(by_sign(Op::SLessThanEqual, Op::ULessThanEqual)),
    }
}

/// `b`, or 1 where SPIR-V leaves `a / b` undefined. For `MIN / -1` that gives the wrapped result.
fn safe_divisor<'s>(a: Val<'s>, b: Val<'s>) -> Val<'s> {
    let mut undefined = b.eq(0);
    if a.ty == Ty::I32 {
        undefined = undefined | (a.eq(a.like(a.ty.range().0 as u64)) & b.eq(b.like(u64::MAX)));
    }
    undefined.select(b.like(1), b)
}

fn mul_high<'s>(a: Val<'s>, b: Val<'s>) -> Val<'s> {
    let double = Ty::int(if a.ty.bytes() == 4 { 8 } else { 4 }, a.ty.is_signed());
    ((a.cast(double) * b.cast(double)) >> a.ty.bits()).cast(a.ty)
}
