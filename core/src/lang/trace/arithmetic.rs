//! Rust's operators in the IR: each operation, after the checks that Rust makes.

use super::{Node, binary, binary_const, build, cast, check, constant, not};
use crate::error::fault::Cause;
use crate::ir::{Binary, Op, Ty, Unary, Value};
use crate::lang::intrinsics::convert::widen;
use crate::memory::shape::Shape;

fn ty(value: Value) -> Ty {
    build(|b| b.ty(value))
}

/// Whether integer `Add`, `Sub` or `Mul` wraps.
pub(crate) fn overflows(op: Binary, a: Value, b: Value) -> Value {
    use Binary::*;
    if build(|builder| builder.cannot_overflow(op, a, b)) {
        return constant(Ty::Bool, 0);
    }
    let (ty, result) = (ty(a), binary(op, a, b));
    let signs = |x, y| binary_const(Lt, binary(And, x, y), 0);
    match (op, ty.is_signed()) {
        (Add, false) => binary(Lt, result, a),
        (Sub, false) => binary(Lt, a, b),
        (Add, true) => signs(binary(Xor, a, result), binary(Xor, b, result)),
        (Sub, true) => signs(binary(Xor, a, result), binary(Xor, a, b)),
        (_, false) => binary_const(Ne, binary(MulHigh, a, b), 0),
        (_, true) => {
            binary(Ne, binary(MulHigh, a, b), binary_const(Shr, result, u64::from(ty.bits()) - 1))
        }
    }
}

/// The result of integer `Add`, `Sub` or `Mul`, and whether it wrapped.
pub(crate) fn overflowing(op: Binary, a: Value, b: Value) -> Node {
    Node::group([binary(op, a, b), overflows(op, a, b)].map(Node::Scalar))
}

fn is_least(a: Value) -> Value {
    binary_const(Binary::Eq, a, ty(a).range().0 as u64)
}

/// `a op b`, with overflow a fault if `checked`.
#[track_caller]
pub(crate) fn operate(op: Binary, a: Value, mut b: Value, checked: bool) -> Value {
    use Binary::*;
    let ty = ty(a);
    match op {
        _ if !ty.is_int() => {}
        Add if checked => check(overflows(op, a, b), Cause::ADD, None),
        Sub if checked => check(overflows(op, a, b), Cause::SUB, None),
        Mul if checked => check(overflows(op, a, b), Cause::MUL, None),
        Div | Rem => {
            let [zero, overflow] = match op {
                Div => [Cause::DIV_BY_ZERO, Cause::DIV],
                _ => [Cause::REM_BY_ZERO, Cause::REM],
            };
            check(binary_const(Eq, b, 0), zero, None);
            if ty.is_signed() {
                check(binary(And, binary_const(Eq, b, u64::MAX), is_least(a)), overflow, None);
            }
        }
        Shl | Shr => {
            if checked {
                let fits = binary_const(Lt, cast(b, self::ty(b).unsigned()), ty.bits().into());
                check(not(fits), if op == Shl { Cause::SHL } else { Cause::SHR }, None);
            }
            b = cast(b, Ty::U32);
        }
        _ => {}
    }
    binary(op, a, b)
}

/// `-a`, with overflow a fault if `checked`.
#[track_caller]
pub(crate) fn negate(a: Value, checked: bool) -> Value {
    if checked && ty(a).is_int() {
        check(is_least(a), Cause::NEG, None);
    }
    build(|b| b.unary(Unary::Neg, a))
}

/// `base.overflowing_pow(exponent)`, which needs no loop for a constant exponent.
pub(crate) fn overflowing_pow(base: Value, exponent: Value) -> Node {
    let (ty, known) = (ty(base), build(|b| b.as_const(exponent)));
    let (mut result, mut wrapped) = (constant(ty, 1), constant(Ty::Bool, 0));
    let (mut square, mut square_wrapped) = (base, wrapped);
    let step = |odd: Value, state: [Value; 4]| {
        let [result, wrapped, square, square_wrapped] = state;
        let wraps = binary(Binary::Or, square_wrapped, overflows(Binary::Mul, result, square));
        let product = binary(Binary::Mul, result, square);
        [
            build(|b| b.select(odd, product, result)),
            binary(Binary::Or, wrapped, binary(Binary::And, odd, wraps)),
            binary(Binary::Mul, square, square),
            binary(Binary::Or, square_wrapped, overflows(Binary::Mul, square, square)),
        ]
    };
    if let Some(exponent) = known {
        for bit in 0..u64::BITS - exponent.leading_zeros() {
            let odd = constant(Ty::Bool, exponent >> bit);
            [result, wrapped, square, square_wrapped] =
                step(odd, [result, wrapped, square, square_wrapped]);
        }
    } else {
        let start = [result, wrapped, square, square_wrapped, exponent];
        let vars = start.map(|value| build(|b| b.var(b.ty(value), 1)));
        let set =
            |values: [Value; 5]| vars.iter().zip(values).for_each(|(&v, x)| build(|b| b.set(v, x)));
        set(start);
        let end = build(|b| b.open_loop());
        let [state @ .., rest] = vars.map(|var| build(|b| b.get(var)));
        let done = binary_const(Binary::Eq, rest, 0);
        build(|b| {
            b.open_if(done);
            b.exit(end);
            b.close();
        });
        let [a, b, c, d] =
            step(binary_const(Binary::Ne, binary_const(Binary::And, rest, 1), 0), state);
        set([a, b, c, d, binary_const(Binary::Shr, rest, 1)]);
        build(|b| b.close());
        [result, wrapped] = [vars[0], vars[1]].map(|var| build(|b| b.get(var)));
    }
    Node::group([result, wrapped].map(Node::Scalar))
}

/// The same bits as another type.
pub(crate) fn bitcast(a: Value, ty: Ty) -> Value {
    build(|b| b.emit(ty, Op::Bitcast(a)))
}

/// A comparison operator.
#[derive(Clone, Copy, PartialEq)]
#[expect(missing_docs, reason = "each variant is the method of its name")]
pub enum Relation {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

/// The scalars of a value, as they compare.
fn comparable(node: &Node, shape: &Shape) -> Vec<Value> {
    let mut leaves = node.target().leaves(shape);
    let mut each = leaves.iter_mut();
    shape.visit(0, &mut |_, _, shape| {
        let leaf = each.next().expect("the shape is the same");
        *leaf = match shape {
            Shape::Scalar(Ty::Bool) => cast(*leaf, Ty::U32),
            Shape::Half { brain } => widen(*leaf, *brain),
            _ => *leaf,
        };
    });
    leaves
}

/// Compares two values: the first pair of scalars that is not equal decides.
pub(crate) fn relate(relation: Relation, shape: &Shape, a: &Node, b: &Node) -> Value {
    let (mut a, mut b) = (comparable(a, shape), comparable(b, shape));
    if matches!(relation, Relation::Gt | Relation::Ge) {
        std::mem::swap(&mut a, &mut b);
    }
    let op = match relation {
        Relation::Eq => Binary::Eq,
        Relation::Ne => Binary::Ne,
        Relation::Lt | Relation::Gt => Binary::Lt,
        Relation::Le | Relation::Ge => Binary::Le,
    };
    let decided = a.into_iter().zip(b).rfold(None, |rest, (a, b)| {
        let here = binary(op, a, b);
        let Some(rest) = rest else { return Some(here) };
        let equal = binary(Binary::Eq, a, b);
        Some(build(|b| b.select(equal, rest, here)))
    });
    decided.unwrap_or_else(|| constant(Ty::Bool, matches!(op, Binary::Eq | Binary::Le).into()))
}
