//! The arithmetic and bit operators of both copies.
//!
//! One blanket impl for each operator gives both operands one type, so that literals are inferred
//! as in plain Rust. The impls with references serve the native copy: a twin's types have none.

mod native;

use half::{bf16, f16};

use crate::element::Typed;
use crate::error::fault::{Cause, Fault};
use crate::ir::{Binary, Unary, Value};
use crate::lang::intrinsics::HalfMethods;
use crate::lang::number::Integer;
use crate::lang::trace::expr::Expr;
use crate::lang::trace::{self, arithmetic};
use crate::memory::shape::Shape;
pub(crate) use native::{Amount, Primitive, Shift};

/// The operators, by the names of their traits.
#[expect(missing_docs, reason = "each is the trait of its name")]
pub mod op {
    pub struct Add;
    pub struct Sub;
    pub struct Mul;
    pub struct Div;
    pub struct Rem;
    pub struct BitAnd;
    pub struct BitOr;
    pub struct BitXor;
    pub struct Shl;
    pub struct Shr;
    pub struct Neg;
    pub struct Not;
}

/// `self Op right`, or the new value of `self Op= right` if `ASSIGN`. A unary operator takes `()`.
/// `Family` is always inferred: it keeps the blanket impls for references apart from the others.
#[diagnostic::on_unimplemented(
    message = "a kernel has no operator `{Op}` for `{Self}` and `{Right}`",
    note = "numbers must have one type, so convert one with `as`",
    note = "for a type of your own, put `#[kernel_fn]` on the operator's `impl` block"
)]
pub trait Operator<Op, const ASSIGN: bool, Right, Family = ()>: Sized {
    /// The type of the result.
    type Output;
    /// Computes it.
    #[track_caller]
    fn __kernel_fn_operate(a: Self, b: Right, overflow: bool) -> Result<Self::Output, Fault>;
    /// Records it.
    #[track_caller]
    fn __kernel_twin_operate(a: Expr<Self>, b: Expr<Right>, overflow: bool) -> Expr<Self::Output>;
}

/// Records `a op b` on scalars of `shape`. Halves are computed as `f32`s.
#[track_caller]
pub(crate) fn record(op: Binary, shape: &Shape, a: Value, b: Value, overflow: bool) -> Value {
    fn as_singles<H: HalfMethods>(op: Binary, a: Value, b: Value) -> Value {
        let [a, b] = [a, b].map(|half| H::__kernel_twin_to_f32(Expr::of(half), false).value());
        H::__kernel_twin_from_f32(Expr::of(trace::binary(op, a, b)), false).value()
    }
    match shape {
        Shape::Half { brain: true } => as_singles::<bf16>(op, a, b),
        Shape::Half { brain: false } => as_singles::<f16>(op, a, b),
        _ => arithmetic::operate(op, a, b, overflow),
    }
}

#[track_caller]
fn record_binary<T: Typed, U: Typed>(
    op: Binary,
    a: Expr<T>,
    b: Expr<U>,
    overflow: bool,
) -> Expr<T> {
    Expr::of(record(op, T::SHAPE, a.value(), b.value(), overflow))
}

#[track_caller]
fn record_neg(shape: &Shape, a: Value, overflow: bool) -> Value {
    match shape {
        Shape::Half { .. } => trace::binary_const(Binary::Xor, a, 0x8000),
        _ => arithmetic::negate(a, overflow),
    }
}

macro_rules! operator {
    (
        [$($params:tt)*] $op:ident($left:ty, $right:ty $(, $family:ty)?) -> $output:ty,
        |$a:ident, $b:pat_param, $overflow:ident| $native:expr, $twin:expr
    ) => {
        #[diagnostic::do_not_recommend]
        impl<const ASSIGN: bool, $($params)*> Operator<op::$op, ASSIGN, $right $(, $family)?> for $left {
            type Output = $output;
            #[inline]
            fn __kernel_fn_operate($a: Self, $b: $right, $overflow: bool) -> Result<$output, Fault> {
                $native
            }
            #[inline]
            fn __kernel_twin_operate($a: Expr<Self>, $b: Expr<$right>, $overflow: bool) -> Expr<$output> {
                $twin
            }
        }
    };
}

/// The family of the impls that take a reference.
pub struct ByReference;

/// An impl in which `a` or `b` is a reference. It leads to the impl for values.
macro_rules! by_reference {
    ([$($params:tt)*] $op:ident($left:ty, $right:ty) as $plain:ty, |$a:ident, $b:ident| ($x:expr, $y:expr)) => {
        operator!([$($params)*] $op($left, $right, ByReference) -> T, |$a, $b, overflow|
            <T as Operator<op::$op, ASSIGN, $plain>>::__kernel_fn_operate($x, $y, overflow),
            <T as Operator<op::$op, ASSIGN, $plain>>::__kernel_twin_operate($a.retype(), $b.retype(), overflow));
    };
}

macro_rules! binary {
    ($($op:ident as $ir:ident),*) => {$(
        operator!([T: Primitive<op::$op>] $op(T, T) -> T, |a, b, overflow|
            T::apply(a, b, overflow), record_binary(Binary::$ir, a, b, overflow));
        by_reference!([T: Primitive<op::$op>] $op(T, &T) as T, |a, b| (a, *b));
        by_reference!([T: Primitive<op::$op>] $op(&T, T) as T, |a, b| (*a, b));
        by_reference!([T: Primitive<op::$op>] $op(&T, &T) as T, |a, b| (*a, *b));
    )*};
}

binary!(Add as Add, Sub as Sub, Mul as Mul, Div as Div, Rem as Rem);
binary!(BitAnd as And, BitOr as Or, BitXor as Xor);

macro_rules! shift {
    ($op:ident $wrapping:ident $cause:ident) => {
        operator!([T: Integer, U: Amount] $op(T, U) -> T,
            |a, b, overflow| match U::bits(b) {
                bits if overflow && bits >= 8 * size_of::<T>() as u64 => Err(Fault::here(Cause::$cause)),
                bits => Ok(T::$wrapping(a, bits as u32)),
            },
            record_binary(Binary::$op, a, b.retype::<U::Number>(), overflow));
        by_reference!([T: Integer, U: Amount] $op(&T, U) as U, |a, b| (*a, b));
    };
}

shift!(Shl shift_left SHL);
shift!(Shr shift_right SHR);

operator!([T: Primitive<op::Neg>] Neg(T, ()) -> T, |a, _, overflow|
    T::apply(a, a, overflow), Expr::of(record_neg(T::SHAPE, a.value(), overflow)));
operator!([T: Primitive<op::Not>] Not(T, ()) -> T, |a, _, _overflow|
    T::apply(a, a, false), trace::primitive::primitive(Unary::Not, &[a.value()]));

by_reference!([T: Primitive<op::Neg>] Neg(&T, ()) as (), |a, b| (*a, b));
by_reference!([T: Primitive<op::Not>] Not(&T, ()) as (), |a, b| (*a, b));
