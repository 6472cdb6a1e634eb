//! What an operation gives, computed on the host.

use super::fold::compute;
use super::{Binary, Op, Ty, Unary, Value};

/// Whether [`evaluate`] knows `op`. Those that it does depend on their operands alone.
pub(super) fn can_evaluate(op: Op) -> bool {
    matches!(
        op,
        Op::Const(_)
            | Op::Unary(..)
            | Op::Binary(..)
            | Op::MulAdd(..)
            | Op::Select(..)
            | Op::Cast(_)
            | Op::Bitcast(_)
    )
}

/// Defines a function that gives the bits of `op`, whose first operand is a float of this type.
macro_rules! of_floats {
    ($name:ident, $float:ty) => {
        fn $name(ty: Ty, op: Op, bits: impl Fn(Value) -> u64) -> u64 {
            let get = |value| <$float>::from_bits(bits(value) as _);
            let float = match op {
                Op::Cast(a) if ty == Ty::F32 => return (f64::from(get(a)) as f32).to_bits().into(),
                Op::Cast(a) if ty == Ty::F64 => return f64::from(get(a)).to_bits(),
                Op::Cast(a) => return (get(a) as i128).clamp(ty.range().0, ty.range().1) as u64,
                Op::MulAdd(a, b, c) => get(a).mul_add(get(b), get(c)),
                Op::Unary(op, a) => match (op, get(a)) {
                    (Unary::Neg, a) => -a,
                    (Unary::Abs, a) => a.abs(),
                    (Unary::Sqrt, a) => a.sqrt(),
                    (Unary::Floor, a) => a.floor(),
                    (Unary::Ceil, a) => a.ceil(),
                    (Unary::Trunc, a) => a.trunc(),
                    (Unary::RoundEven, a) => a.round_ties_even(),
                    (Unary::Relax | Unary::Restore, a) => a,
                    _ => unreachable!("{op:?} of a float"),
                },
                Op::Binary(op, a, b) => match (op, get(a), get(b)) {
                    (Binary::Add, a, b) => a + b,
                    (Binary::Sub, a, b) => a - b,
                    (Binary::Mul, a, b) => a * b,
                    (Binary::Div, a, b) => a / b,
                    (Binary::Rem, a, b) => a % b,
                    (Binary::Min | Binary::Max, a, b) if b.is_nan() => a,
                    (Binary::Min | Binary::Max, a, b) if a.is_nan() => b,
                    (Binary::Min, a, b) => std::cmp::min_by(a, b, <$float>::total_cmp),
                    (Binary::Max, a, b) => std::cmp::max_by(a, b, <$float>::total_cmp),
                    (Binary::Eq, a, b) => return (a == b).into(),
                    (Binary::Ne, a, b) => return (a != b).into(),
                    (Binary::Lt, a, b) => return (a < b).into(),
                    (Binary::Le, a, b) => return (a <= b).into(),
                    _ => unreachable!("{op:?} of floats"),
                },
                _ => unreachable!("{op:?} takes no float"),
            };
            float.to_bits().into()
        }
    };
}
of_floats!(of_singles, f32);
of_floats!(of_doubles, f64);

/// The zero-extended bits of `op`, which has the type `ty`. `get` gives the type and bits of an operand.
pub(super) fn evaluate(ty: Ty, op: Op, get: impl Fn(Value) -> (Ty, u64)) -> u64 {
    let (bits, number) = (|value| get(value).1, |value| get(value).0.number(get(value).1));
    let from = op.operands().next().map_or(ty, |first| get(first).0);
    let result = match op {
        Op::Const(bits) => bits,
        Op::Bitcast(a) => bits(a),
        Op::Select(cond, a, b) => bits(if bits(cond) == 0 { b } else { a }),
        _ if from == Ty::F32 => of_singles(ty, op, bits),
        _ if from == Ty::F64 => of_doubles(ty, op, bits),
        Op::Cast(a) if ty == Ty::F32 => (number(a) as f32).to_bits().into(),
        Op::Cast(a) if ty == Ty::F64 => (number(a) as f64).to_bits(),
        Op::Cast(a) => number(a) as u64,
        Op::Binary(op, a, b) => compute(op, from, number(a), number(b)).unwrap_or(0) as u64,
        Op::Unary(op, a) => match (op, bits(a), u64::BITS - from.bits()) {
            (Unary::Neg, a, _) => a.wrapping_neg(),
            (Unary::Not, a, _) => !a,
            (Unary::Usual, ..) => 0,
            (Unary::CountOnes, a, _) => a.count_ones().into(),
            (Unary::LeadingZeros, a, unused) => (a.leading_zeros() - unused).into(),
            (Unary::TrailingZeros, a, _) => a.trailing_zeros().min(from.bits()).into(),
            (Unary::ReverseBits, a, unused) => a.reverse_bits() >> unused,
            _ => unreachable!("{op:?} of an integer"),
        },
        _ => unreachable!("the host does not compute {op:?}"),
    };
    result & ty.mask()
}
