//! Methods that are one operation of the IR.

use super::build;
use super::expr::Expr;
use crate::element::Typed;
use crate::ir::{Approx, Binary, Op, Unary, Value};

/// The body of a `#[primitive]` method.
pub trait Operation {
    /// The operation on the method's arguments, its receiver first.
    fn on(self, args: &[Value]) -> Op;
}

/// `a.mul_add(b, c)`.
pub(crate) struct MulAdd;
/// `a as` the method's result.
pub(crate) struct Cast;
/// The bits of `a` as the method's result.
pub(crate) struct Bitcast;
/// `b`, which is `a` converted to or from an `f16`.
pub(crate) struct Converted;

macro_rules! operations {
    ($($ty:ty: |$this:pat_param, $args:ident| $op:expr;)*) => {$(
        impl Operation for $ty {
            fn on(self, $args: &[Value]) -> Op {
                let $this = self;
                $op
            }
        }
    )*};
}

operations! {
    Unary: |op, args| Op::Unary(op, args[0]);
    Binary: |op, args| Op::Binary(op, args[0], args[1]);
    Approx: |op, args| Op::Approx(op, args[0], args[args.len() - 1]);
    MulAdd: |_, args| Op::MulAdd(args[0], args[1], args[2]);
    Cast: |_, args| Op::Cast(args[0]);
    Converted: |_, args| Op::Converted(args[0], args[1]);
    Bitcast: |_, args| Op::Bitcast(args[0]);
}

/// Records `operation`.
pub fn primitive<T: Typed>(operation: impl Operation, args: &[Value]) -> Expr<T> {
    let (ty, op) = (T::SHAPE.scalar().expect("a primitive gives a scalar"), operation.on(args));
    Expr::of(build(|b| b.emit(ty, op)))
}

/// An argument of a primitive.
pub fn scalar<T: Typed>(value: Expr<T>) -> Value {
    value.value()
}
