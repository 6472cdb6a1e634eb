//! The arithmetic and bit operators of both copies.
//!
//! One blanket impl for each operator gives both operands one type, so that literals are inferred
//! as in plain Rust.

pub(crate) mod half;
mod native;

use std::marker::PhantomData;

use self::half::{brain_of_single, half_of_single, single_of_brain, single_of_half};
use super::trace::flow::Flow;
use super::trace::number::{Caller, Numeric};
use super::trace::sym::Kind;
use super::trace::{Sym, binary_const};
use super::twin::function::{Definition, NoRival, Raised, Twin, find};
use crate::error::fault::{Cause, Fault};
use crate::ir::{Binary, Unary, Value};
use crate::memory::shape::Shape;

pub(crate) use native::{Amount, Primitive, RightFirst, Shift};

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
    /// Records it. A twin that takes `&mut self` changes that, and gives nothing.
    const TWIN: &'static Definition;
    /// Computes it.
    #[track_caller]
    #[expect(clippy::type_complexity, reason = "an alias would repeat the trait's parameters")]
    fn operate(
        a: Self,
        b: Right,
        overflow: bool,
    ) -> Result<Self::Output, Raised<Self, Operation<Op, ASSIGN, Right, Family>>>;
}

/// Marks one impl of [`Operator`].
pub struct Operation<Op, const ASSIGN: bool, Right, Family>(PhantomData<(Op, Right, Family)>);

#[diagnostic::do_not_recommend]
impl<T: Operator<Op, ASSIGN, Right, Family>, Op, const ASSIGN: bool, Right, Family>
    Twin<Operation<Op, ASSIGN, Right, Family>> for T
{
    const RECURSION_IS_NOT_POSSIBLE_IN_KERNELS_SO_USE_A_LOOP: &'static Definition = T::TWIN;
    type Rival = NoRival;
}

/// Demands that `T` is `RightFirst`.
#[inline(always)]
pub fn builtin<T: RightFirst>(value: T) -> T {
    value
}

/// The shape of a half, and whether it is a `bf16`.
fn as_half(number: &Sym) -> Option<(&'static Shape, bool)> {
    match number.target().open() {
        Sym::Record(Kind::Shaped(shape @ Shape::Half { brain }), _) => Some((shape, *brain)),
        _ => None,
    }
}

/// A number, or the `f32` of a half.
pub(crate) fn widened(number: &Sym) -> Flow<Numeric> {
    let twin = match as_half(number) {
        Some((_, true)) => find(single_of_brain!(single_of_brain)).twin(),
        Some((_, false)) => find(single_of_half!(single_of_half)).twin(),
        None => return Numeric::of(number),
    };
    Numeric::of(&twin.apply(Caller::outermost(), &[number.scalar()?.into()])?)
}

/// `number as shape`, where that may be a half. It is then rounded from an `f32`.
pub(crate) fn narrowed(number: Numeric, shape: &'static Shape) -> Flow {
    let twin = match shape {
        Shape::Half { brain: true } => find(brain_of_single!(brain_of_single)).twin(),
        Shape::Half { brain: false } => find(half_of_single!(half_of_single)).twin(),
        _ => return Ok(number.cast(shape).into()),
    };
    let single = number.cast(&Shape::Scalar(crate::ir::Ty::F32)).into();
    Ok(Sym::shaped(shape, [twin.apply(Caller::outermost(), &[single])?]))
}

/// Records `a op b`. Halves are computed as `f32`s.
fn operate(op: Binary, caller: Caller, a: &Sym, b: &Sym) -> Flow {
    let result = widened(a)?.operate(op, widened(b)?, caller);
    as_half(a).map_or(Ok(result.into()), |(shape, _)| narrowed(result, shape))
}

/// Records `a op b` on scalars of `shape`. Integers wrap.
pub(crate) fn record(op: Binary, shape: &Shape, a: Value, b: Value) -> Value {
    let [a, b] = [a, b].map(|value| match shape {
        Shape::Half { brain: true } => Sym::leaf(&Shape::Half { brain: true }, value),
        Shape::Half { brain: false } => Sym::leaf(&Shape::Half { brain: false }, value),
        _ => value.into(),
    });
    let result = operate(op, Caller::outermost(), &a, &b).and_then(|result| result.scalar());
    result.unwrap_or_else(|_| unreachable!("both are numbers"))
}

fn negate(caller: Caller, args: &[Sym]) -> Flow {
    Ok(match as_half(&args[0]) {
        Some((shape, _)) => Sym::leaf(shape, binary_const(Binary::Xor, args[0].scalar()?, 0x8000)),
        None => Numeric::of(&args[0])?.negate(caller).into(),
    })
}

/// The twins of the primitive types' operators, which serve every type.
trait Recorded {
    const TWIN: &'static Definition;
}

macro_rules! recorded {
    ($($op:ident: $record:expr;)*) => {$(
        impl Recorded for op::$op {
            const TWIN: &'static Definition = &Definition::Lazy({
                fn twin() -> &'static Definition {
                    const { &Definition::Primitive($record, &[]) }
                }
                twin
            });
        }
    )*};
    ($($op:ident as $ir:ident),*) => {
        recorded!($($op: |caller, args| operate(Binary::$ir, caller, &args[0], &args[1]);)*);
    };
}

recorded!(Add as Add, Sub as Sub, Mul as Mul, Div as Div, Rem as Rem, Shl as Shl, Shr as Shr);
recorded!(BitAnd as And, BitOr as Or, BitXor as Xor);
recorded! {
    Neg: negate;
    Not: |_, args| Ok(Numeric::of(&args[0])?.unary(Unary::Not).into());
}

const fn twin_of<T: Primitive<Op>, Op: Recorded>() -> &'static Definition {
    if let Some(own) = T::TWIN { own } else { Op::TWIN }
}

/// The family of the impls that take a reference.
pub struct ByReference;

macro_rules! operator {
    (
        [$($params:tt)*] $op:ident($left:ty, $right:ty, $family:ty) $twin:expr,
        |$a:ident, $b:pat_param, $overflow:ident| $native:expr
    ) => {
        #[diagnostic::do_not_recommend]
        impl<const ASSIGN: bool, $($params)*> Operator<op::$op, ASSIGN, $right, $family> for $left {
            type Output = T;
            const TWIN: &'static Definition = $twin;
            #[inline]
            fn operate(
                $a: Self,
                $b: $right,
                $overflow: bool,
            ) -> Result<T, Raised<Self, Operation<op::$op, ASSIGN, $right, $family>>> {
                match $native {
                    Ok(value) => Ok(value),
                    Err(fault) => Err(Raised(fault, PhantomData)),
                }
            }
        }
    };
}

macro_rules! binary {
    ($($op:ident)*) => {$(
        operator!([T: Primitive<op::$op>] $op(T, T, ()) twin_of::<T, op::$op>(), |a, b, checked| T::apply(a, b, checked));
        operator!([T: Primitive<op::$op>] $op(T, &T, ByReference) twin_of::<T, op::$op>(), |a, b, checked| T::apply(a, *b, checked));
        operator!([T: Primitive<op::$op>] $op(&T, T, ByReference) twin_of::<T, op::$op>(), |a, b, checked| T::apply(*a, b, checked));
        operator!([T: Primitive<op::$op>] $op(&T, &T, ByReference) twin_of::<T, op::$op>(), |a, b, checked| T::apply(*a, *b, checked));
    )*};
}

binary!(Add Sub Mul Div Rem BitAnd BitOr BitXor);

macro_rules! shifts {
    ($($op:ident $wrapping:ident $cause:ident),*) => {$(
        shifts!(@for $op(T, ()) $wrapping $cause |a| a);
        shifts!(@for $op(&T, ByReference) $wrapping $cause |a| *a);
    )*};
    (@for $op:ident($left:ty, $family:ty) $wrapping:ident $cause:ident |$a:ident| $value:expr) => {
        operator!([T: Shift, U: Amount] $op($left, U, $family) op::$op::TWIN, |$a, b, checked| match U::bits(b) {
            bits if checked && bits >= 8 * size_of::<T>() as u128 => Err(Fault::here(Cause::$cause)),
            bits => Ok(T::$wrapping($value, bits as u32)),
        });
    };
}

shifts!(Shl shift_left SHL, Shr shift_right SHR);

macro_rules! unary {
    ($($op:ident)*) => {$(
        operator!([T: Primitive<op::$op>] $op(T, (), ()) twin_of::<T, op::$op>(), |a, _, checked| T::apply(a, a, checked));
        operator!([T: Primitive<op::$op>] $op(&T, (), ByReference) twin_of::<T, op::$op>(), |a, _, checked| T::apply(*a, *a, checked));
    )*};
}

unary!(Neg Not);
