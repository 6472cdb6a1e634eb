//! Constant folding and ranges of integers, which remove checks that cannot fail.
//!
//! Float arithmetic is never folded.

use super::{Binary, Builder, Op, Ty, Unary, Value};

/// A least and a greatest number.
pub(super) type Range = (i128, i128);

/// An existing value or a constant that equals `op`.
pub(super) fn simplify(b: &mut Builder, ty: Ty, op: Op) -> Option<Value> {
    match op {
        Op::Const(bits) => Some(b.constant(ty, bits)),
        Op::Cast(a) | Op::Bitcast(a) if b.ty(a) == ty => Some(a),
        Op::Bitcast(a) => b.as_const(a).map(|bits| b.constant(ty, bits)),
        Op::Cast(a) if ty.is_int() && !b.ty(a).is_float() => match b.op(a) {
            Op::Const(bits) => Some(b.constant(ty, b.ty(a).number(bits) as u64)),
            // A cast that kept the number can be skipped.
            Op::Cast(inner) if !b.ty(inner).is_float() && fits(b.range(inner), b.ty(a)) => {
                Some(b.cast(inner, ty))
            }
            _ => None,
        },
        Op::Cast(a) if ty.is_float() => {
            let bits = b.as_const(a)?;
            let (single, double) = match float(b, a).filter(|_| b.ty(a).is_float()) {
                Some(value) => (value as f32, value),
                None => (b.ty(a).number(bits) as f32, b.ty(a).number(bits) as f64),
            };
            Some(b.constant(
                ty,
                if ty == Ty::F32 { single.to_bits().into() } else { double.to_bits() },
            ))
        }
        Op::Select(_, a, other) if a == other => Some(a),
        Op::Select(cond, a, other) => b.as_const(cond).map(|c| if c == 0 { other } else { a }),
        Op::Unary(Unary::Not, a) => b.as_const(a).map(|bits| b.constant(ty, !bits)),
        Op::Unary(Unary::Neg, a) if ty.is_int() => {
            b.as_const(a).map(|bits| b.constant(ty, bits.wrapping_neg()))
        }
        Op::Binary(op, x, y) if !b.ty(x).is_float() => binary(b, ty, op, x, y),
        Op::Unary(Unary::Neg, a) => {
            b.as_const(a).map(|bits| b.constant(ty, bits ^ 1 << (ty.bits() - 1)))
        }
        Op::Binary(op @ (Binary::Lt | Binary::Le), x, y) => {
            let (x, y) = (float(b, x)?, float(b, y)?);
            Some(b.constant(ty, u64::from(if op == Binary::Lt { x < y } else { x <= y })))
        }
        _ => None,
    }
}

fn float(b: &Builder, value: Value) -> Option<f64> {
    let bits = b.as_const(value)?;
    Some(if b.ty(value) == Ty::F32 {
        f32::from_bits(bits as u32).into()
    } else {
        f64::from_bits(bits)
    })
}

/// Whether `ty` holds every number in `range`.
pub(super) fn fits(range: Range, ty: Ty) -> bool {
    ty.range().0 <= range.0 && range.1 <= ty.range().1
}

/// The result, before any wrapping, of `op` on two integers or bools of type `ty`. There is none for
/// a division by zero.
pub(super) fn compute(op: Binary, ty: Ty, left: i128, right: i128) -> Option<i128> {
    use Binary::*;
    let amount = right as u32 % ty.bits();
    Some(match op {
        Add => left + right,
        Sub => left - right,
        Mul => left.wrapping_mul(right),
        MulHigh => left.wrapping_mul(right) >> ty.bits(),
        Div => left.checked_div(right)?,
        Rem => left.checked_rem(right)?,
        And => left & right,
        Or => left | right,
        Xor => left ^ right,
        Shl => left << amount,
        Shr => left >> amount,
        Min => left.min(right),
        Max => left.max(right),
        Eq => (left == right).into(),
        Ne => (left != right).into(),
        Lt => (left < right).into(),
        Le => (left <= right).into(),
    })
}

fn binary(b: &mut Builder, ty: Ty, op: Binary, x: Value, y: Value) -> Option<Value> {
    use Binary::*;
    match (op, b.as_const(x), b.as_const(y)) {
        (_, Some(left), Some(right)) => {
            let number = compute(op, b.ty(x), b.ty(x).number(left), b.ty(y).number(right))?;
            Some(b.constant(ty, number as u64))
        }
        (Add | Sub | Or | Xor | Shl | Shr, _, Some(0)) | (Mul | Div, _, Some(1)) => Some(x),
        (Add | Or | Xor, Some(0), _) | (Mul, Some(1), _) => Some(y),
        (Min, _, Some(_)) if matches!(b.op(x), Op::Binary(Min, _, bound) if bound == y) => Some(x),
        (And | Mul, _, Some(0)) | (And | Mul, Some(0), _) => Some(b.constant(ty, 0)),
        (And, _, Some(bits)) if bits == ty.mask() => Some(x),
        (And, Some(bits), _) if bits == ty.mask() => Some(y),
        (Or, _, Some(bits)) | (Or, Some(bits), _) if bits == ty.mask() => {
            Some(b.constant(ty, bits))
        }
        _ => None,
    }
}

/// The least and greatest number that `op` can give.
pub(super) fn range(b: &Builder, ty: Ty, op: Op) -> Range {
    let found = match op {
        _ if ty.is_float() => None,
        Op::Row => Some((0, usize::MAX as i128 - 1)),
        Op::Cell { .. } => Some((0, i128::from(i32::MAX) - 1)),
        Op::Cast(a) if !b.ty(a).is_float() => Some(b.range(a)),
        Op::Select(_, x, y) => {
            let (x, y) = (b.range(x), b.range(y));
            Some((x.0.min(y.0), x.1.max(y.1)))
        }
        Op::Unary(Unary::Neg, a) => Some((-b.range(a).1, -b.range(a).0)),
        Op::Unary(Unary::CountOnes | Unary::LeadingZeros | Unary::TrailingZeros, a) => {
            Some((0, b.ty(a).bits().into()))
        }
        Op::Binary(op, x, y) if !b.ty(x).is_float() => binary_range(op, ty, b.range(x), b.range(y)),
        _ => None,
    };
    found.filter(|&found| fits(found, ty)).unwrap_or(ty.range())
}

impl Builder {
    /// Whether integer `Add`, `Sub` or `Mul` is known not to wrap for these operands.
    pub fn cannot_overflow(&self, op: Binary, a: Value, b: Value) -> bool {
        let ty = self.ty(a);
        binary_range(op, ty, self.range(a), self.range(b)).is_some_and(|found| fits(found, ty))
    }
}

/// The range of the result before any wrapping.
pub(super) fn binary_range(op: Binary, ty: Ty, x: Range, y: Range) -> Option<Range> {
    let truth = |always: bool, never: bool| Some((always.into(), (!never).into()));
    let apart = x.1 < y.0 || y.1 < x.0;
    let equal = x.0 == x.1 && x == y;
    match op {
        Binary::Add => Some((x.0 + y.0, x.1 + y.1)),
        Binary::Sub => Some((x.0 - y.1, x.1 - y.0)),
        Binary::Mul => {
            let corner = |a: i128, b: i128| a.saturating_mul(b);
            let corners = [corner(x.0, y.0), corner(x.0, y.1), corner(x.1, y.0), corner(x.1, y.1)];
            Some((corners.into_iter().min()?, corners.into_iter().max()?))
        }
        Binary::Div if x.0 >= 0 && y.0 > 0 => Some((x.0 / y.1, x.1 / y.0)),
        Binary::Rem if y.0 > 0 => Some((x.0.clamp(1 - y.1, 0), x.1.clamp(0, y.1 - 1))),
        Binary::MulHigh if x.0 >= 0 && y.0 >= 0 => Some((0, x.1.checked_mul(y.1)? >> ty.bits())),
        Binary::And => [x, y].iter().filter(|r| r.0 >= 0).map(|r| (0, r.1)).min(),
        Binary::Shr if y.0 == y.1 && y.0 < ty.bits().into() => Some((x.0 >> y.0, x.1 >> y.0)),
        Binary::Or | Binary::Xor if x.0 >= 0 && y.0 >= 0 => {
            Some((0, (x.1.max(y.1) as u128 + 1).next_power_of_two() as i128 - 1))
        }
        Binary::Shl if y.0 == y.1 && y.0 < ty.bits().into() => Some((x.0 << y.0, x.1 << y.0)),
        Binary::Min => Some((x.0.min(y.0), x.1.min(y.1))),
        Binary::Max => Some((x.0.max(y.0), x.1.max(y.1))),
        Binary::Eq => truth(equal, apart),
        Binary::Ne => truth(apart, equal),
        Binary::Lt => truth(x.1 < y.0, x.0 >= y.1),
        Binary::Le => truth(x.1 <= y.0, x.0 > y.1),
        _ => None,
    }
}
