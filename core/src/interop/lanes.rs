//! Another crate's vector, matrix or complex number as its numbers in order.
//!
//! The native copies of its methods are that crate's own. Their twins are formulas over [`Lanes`], which
//! round in the same order.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Rem, Sub};

use crate::element::Element;
use crate::error::fault::Fault;
use crate::ir::{Binary, Ty, Value};
use crate::lang::trace::flow::Flow;
use crate::lang::trace::number::{Caller, Numeric};
use crate::lang::trace::sym::Outline;
use crate::lang::trace::{Node, Sym, build, cast, constant};
use crate::memory::shape::Shape;

/// The numbers of the largest matrix.
const MOST: usize = 16;

/// Numbers or bools. Operators work on each in turn, and repeat an operand that has just one.
#[derive(Clone, Copy)]
pub(crate) struct Lanes {
    values: [Value; MOST],
    pub(crate) len: usize,
    pub(crate) caller: Caller,
}

impl Lanes {
    fn new(caller: Caller, all: impl IntoIterator<Item = Value>) -> Lanes {
        let mut lanes = Lanes { values: [Value(0); MOST], len: 0, caller };
        for value in all {
            lanes.values[lanes.len] = value;
            lanes.len += 1;
        }
        lanes
    }

    /// The scalars of a value, from behind any references.
    pub(crate) fn of(caller: Caller, value: &Sym) -> Flow<Lanes> {
        let value = value.target();
        let parts: Vec<_> = match value.outline() {
            Outline::Record => value.record()?.1.to_vec(),
            Outline::Array(len) => (0..len).map(|at| value.nth(at)).collect(),
            _ => return Ok(Lanes::new(caller, [value.scalar()?])),
        };
        let parts = parts.iter().map(|part| Lanes::of(caller, part));
        Ok(Lanes::join(parts.collect::<Flow<Vec<_>>>()?))
    }

    /// The value of `shape` that has these scalars, each cast to its type. One scalar fills it.
    pub(crate) fn into_value(self, shape: &'static Shape) -> Sym {
        let mut lanes = 0..;
        let mut next = |ty| cast(self.get(lanes.next().unwrap_or(0)), ty);
        Node::unfolding(shape, &mut next).typed(shape)
    }

    /// Those of all `parts`, of which there is at least one.
    pub(crate) fn join(parts: impl IntoIterator<Item = Lanes>) -> Lanes {
        let parts = Vec::from_iter(parts);
        Lanes::new(parts[0].caller, parts.iter().flat_map(|part| &part.values[..part.len]).copied())
    }

    pub(crate) fn get(self, at: usize) -> Value {
        self.values[if self.len == 1 { 0 } else { at }]
    }

    /// The lanes at these positions.
    pub(crate) fn pick(self, positions: impl IntoIterator<Item = usize>) -> Lanes {
        Lanes::new(self.caller, positions.into_iter().map(|at| self.get(at)))
    }

    /// Its first lanes, each by itself.
    pub(crate) fn split<const N: usize>(self) -> [Lanes; N] {
        std::array::from_fn(|at| self.pick([at]))
    }

    /// One number of its type.
    pub(crate) fn like(self, number: f64) -> Lanes {
        let ty = build(|b| b.ty(self.values[0]));
        let bits = match ty {
            Ty::F32 => (number as f32).to_bits().into(),
            Ty::F64 => number.to_bits(),
            _ => number as i64 as u64,
        };
        Lanes::new(self.caller, [constant(ty, bits)])
    }

    /// `len` lanes, each from its position.
    pub(crate) fn each(self, len: usize, lane: impl FnMut(usize) -> Value) -> Lanes {
        Lanes::new(self.caller, (0..len).map(lane))
    }

    /// Rust's operator, or a comparison.
    pub(crate) fn operate(self, op: Binary, other: Lanes) -> Lanes {
        self.each(self.len.max(other.len), |at| {
            let [a, b] = [self, other].map(|lanes| Numeric::Narrow(lanes.get(at)));
            a.operate(op, b, self.caller).low()
        })
    }
}

macro_rules! lanewise {
    ($($name:ident $method:ident $op:ident,)*) => {$(
        impl $name for Lanes {
            type Output = Lanes;
            fn $method(self, other: Lanes) -> Lanes {
                self.operate(Binary::$op, other)
            }
        }

        impl $name<f64> for Lanes {
            type Output = Lanes;
            fn $method(self, other: f64) -> Lanes {
                self.$method(self.like(other))
            }
        }

        impl $name<Lanes> for f64 {
            type Output = Lanes;
            fn $method(self, other: Lanes) -> Lanes {
                other.like(self).$method(other)
            }
        }
    )*};
}

lanewise! {
    Add add Add, Sub sub Sub, Mul mul Mul, Div div Div, Rem rem Rem, BitAnd bitand And, BitOr bitor Or,
}

impl Neg for Lanes {
    type Output = Lanes;

    fn neg(self) -> Lanes {
        self.each(self.len, |at| Numeric::Narrow(self.get(at)).negate(self.caller).low())
    }
}

/// Records an operator whose result is an `Output`. A unary one gets its operand twice.
pub(crate) fn operator<Output: Element>(
    caller: Caller,
    args: &[Sym],
    is_unary: bool,
    formula: fn(Lanes, Lanes) -> Lanes,
) -> Flow {
    let (a, b) = (Lanes::of(caller, &args[0])?, Lanes::of(caller, &args[usize::from(!is_unary)])?);
    Ok(formula(a, b).into_value(Output::SHAPE))
}

/// The result of an operator that cannot fault.
pub(crate) const fn sure<T>(value: T) -> Result<T, Fault> {
    Ok(value)
}

/// Makes a struct an element, given its generics, its shape and one of its values. Kernels can read and
/// write the fields that the shape has, and `==` compares those.
macro_rules! element {
    ([$($params:tt)*] $ty:ty = $value:expr, $shape:expr) => {
        const _: () = {
            use $crate::element::*;
            use $crate::memory::bind::{Binder, Data};
            use $crate::memory::shape::Shape;

            impl<$($params)*> Typed for $ty {
                const SHAPE: &'static Shape = &$shape;
            }
            // SAFETY: each caller's shape has its type's size, and the offsets of all its numbers.
            unsafe impl<$($params)*> Element for $ty {}
            impl<$($params)*> Sealed for $ty {}
            impl<$($params)*> NoOption for $ty {}
            impl<$($params)*> PlainDefault for $ty where Self: Default {}
            impl<const KEY: u64, $($params)*> Field<KEY> for $ty {}
            impl<$($params)*> Capture for $ty {
                type Target = Self;
                const IS_ELEMENT: IsElement<Self> = IsElement::YES;
                fn bind<'a>(this: &'a Self, binder: &mut dyn Binder<'a>) {
                    binder.value(Data::one(this));
                }
            }
            impl<$($params)*> Composite for $ty {
                const OUTLINE: &'static Shape = Self::SHAPE;
            }
            impl<$($params)*> Specimen for $ty {
                const VALUE: Self = $value;
                type And<P: Specimen> = (Self, P);
            }
            impl<$($params)*> Compare for $ty {
                type Plain = Self;
                type Borrowed<P: ?Sized> = std::marker::PhantomData<P>;
                type Proof = ();
            }
        };
    };
}

/// Gives kernels operators. Each has its operands, its native copy as a `Result`, and its formula. One
/// for two values of one type also serves generic code.
macro_rules! operators {
    () => {};
    ($op:ident($ty:ty): |$a:pat_param, $b:pat_param, $overflow:pat_param| $native:expr, $formula:expr; $($rest:tt)*) => {
        impl $crate::lang::operator::Primitive<$crate::lang::operator::op::$op> for $ty {
            const TWIN: Option<&'static $crate::lang::twin::function::Definition> =
                Some(operators!(@twin $op $ty, $formula));

            #[inline(always)]
            fn apply($a: $ty, $b: $ty, $overflow: bool) -> Result<$ty, $crate::error::fault::Fault> {
                $native
            }
        }
        operators!($($rest)*);
    };
    ($op:ident($left:ty, $right:ty) -> $output:ty: |$a:ident, $b:ident, $overflow:pat_param| $native:expr, $formula:expr; $($rest:tt)*) => {
        const _: () = {
            use $crate::lang::operator::{ByReference, Operation, Operator, op};
            use $crate::lang::twin::function::{Definition, Raised};

            const TWIN: &Definition = operators!(@twin $op $output, $formula);
            operators!(@mixed $op($left, $right, ()) $output, |$a, $b, $overflow| $native);
            operators!(@mixed $op(&$left, $right, ByReference) $output, |$a, $b, $overflow| { let $a = *$a; $native });
            operators!(@mixed $op($left, &$right, ByReference) $output, |$a, $b, $overflow| { let $b = *$b; $native });
            operators!(@mixed $op(&$left, &$right, ByReference) $output, |$a, $b, $overflow| { let ($a, $b) = (*$a, *$b); $native });
        };
        operators!($($rest)*);
    };
    (@mixed $op:ident($left:ty, $right:ty, $family:ty) $output:ty, |$a:ident, $b:ident, $overflow:pat_param| $native:expr) => {
        #[diagnostic::do_not_recommend]
        impl<const ASSIGN: bool> Operator<op::$op, ASSIGN, $right, $family> for $left {
            type Output = $output;
            const TWIN: &'static Definition = TWIN;

            #[inline(always)]
            fn operate(
                $a: Self,
                $b: $right,
                $overflow: bool,
            ) -> Result<$output, Raised<Self, Operation<op::$op, ASSIGN, $right, $family>>> {
                $native.map_err(|fault| Raised(fault, std::marker::PhantomData))
            }
        }
    };
    (@twin $op:ident $output:ty, $formula:expr) => {
        &$crate::lang::twin::function::Definition::Primitive(
            |caller, args| {
                $crate::interop::lanes::operator::<$output>(caller, args, stringify!($op) == "Neg", $formula)
            },
            &[],
        )
    };
}

/// Lets `sum` and `product` of an iterator give each type. They start from these values.
macro_rules! accumulators {
    ($($ty:ty: $zero:expr, $one:expr;)*) => {$(
        impl $crate::lang::arithmetic::Accumulator for $ty {
            type Running = Self;
            const EMPTY_SUM: Self = $zero;
            const EMPTY_PRODUCT: Self = $one;

            #[inline(always)]
            fn __running(this: Self) -> Self {
                this
            }

            #[inline(always)]
            fn __rounded(total: Self) -> Self {
                total
            }
        }
    )*};
}

/// Lets a plan's `sum` add up a type as the array of its numbers, given the ways there and back.
macro_rules! summands {
    ($ty:ty: $array:ty, |$value:ident| $numbers:expr, |$total:pat_param| $built:expr) => {
        #[diagnostic::do_not_recommend]
        impl $crate::plan::sums::Summand for $ty {
            type Sum = <$array as $crate::plan::sums::Summand>::Sum;
            type Kind = ();
            const __ZERO: Self::Sum = <$array>::__ZERO;

            #[inline(always)]
            fn __lift($value: Self) -> Self::Sum {
                <$array>::__lift($numbers)
            }
            #[inline(always)]
            fn __plus(a: Self::Sum, b: Self::Sum) -> Self::Sum {
                <$array>::__plus(a, b)
            }
            #[inline(always)]
            fn __total(sum: Self::Sum) -> Option<Self> {
                <$array>::__total(sum).map(|$total| $built)
            }
        }
    };
}

pub(crate) use {accumulators, element, operators, summands};
