//! Exact arithmetic, as IR for a backend whose own is inexact or flushes subnormals.

use std::sync::OnceLock;

use super::{double, single};
use crate::element::Typed;
use crate::ir::{Function, Role, Ty, Unary, Value};
use crate::lang::trace::number::Caller;
use crate::lang::trace::{self, Node, Sym};
use crate::lang::twin::function::find;

impl Routine {
    /// Its code for `F32` or `F64`.
    pub fn function(self, ty: Ty) -> &'static Function {
        const COUNT: usize = Routine::WidenedMulAdd as usize + 1;
        static TRACED: [[OnceLock<Function>; COUNT]; 2] =
            [const { [const { OnceLock::new() }; COUNT] }; 2];
        TRACED[usize::from(ty == Ty::F64)][self as usize].get_or_init(|| self.trace(ty))
    }

    fn trace(self, ty: Ty) -> Function {
        let shape = if ty == Ty::F64 { f64::SHAPE } else { f32::SHAPE };
        let program = trace::program(false, &|| {
            trace::row(Vec::new());
            trace::function_of_leaves(Role::Routine, &vec![shape; self.arity()], |inputs| {
                // No routine leaves a subnormal to the device's arithmetic.
                let relaxed = |input: &Node| {
                    let input = input.scalar(shape);
                    Sym::from(trace::build(|b| b.unary(Unary::Relax, input)))
                };
                self.record(ty, &Vec::from_iter(inputs.iter().map(relaxed)))
            });
        });
        program.expect("a routine is plain arithmetic").function(Role::Routine).clone()
    }
}

/// The scalars of a number, or of a tuple of them.
fn scalars(result: &Sym) -> Vec<Value> {
    match result {
        Sym::Record(_, fields) => fields.iter().flat_map(scalars).collect(),
        _ => Vec::from_iter(result.scalar().ok()),
    }
}

/// Calls the twin of the function at a path, on some of `inputs`.
macro_rules! twin {
    ($format:ident::$module:ident::$name:ident, $inputs:ident[$($at:literal),*]) => {
        find($format::$module::$name!($name)).twin()
            .apply(Caller::outermost(), &[$($inputs[$at].clone()),*])
            .map_or_else(|_| unreachable!("a routine returns"), |result| scalars(&result))
    };
}

macro_rules! routines {
    ($($(#[$doc:meta])* $routine:ident = $module:ident::$name:ident $arguments:tt,)*) => {
        /// A way to compute one operation exactly. One that takes an estimate from the device has a
        /// second result: whether the first holds.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Routine {
            $($(#[$doc])* $routine,)*
            /// `x.mul_add(y, z)` of `F32`s, through `F64`.
            WidenedMulAdd,
        }

        impl Routine {
            fn arity(self) -> usize {
                match self {
                    $(Routine::$routine => $arguments.len(),)*
                    Routine::WidenedMulAdd => 3,
                }
            }

            fn record(self, ty: Ty, inputs: &[Sym]) -> Vec<Value> {
                match (self, ty) {
                    $((Routine::$routine, Ty::F64) => twin!(double::$module::$name, inputs $arguments),
                    (Routine::$routine, _) => twin!(single::$module::$name, inputs $arguments),)*
                    (Routine::WidenedMulAdd, _) => twin!(double::widened::fused, inputs[0, 1, 2]),
                }
            }
        }
    };
}

routines! {
    /// `x + y`, for tiny numbers that are not both zero.
    TinySum = subnormal::sum[0, 1],
    /// `x * y`.
    IntegerProduct = subnormal::product[0, 1],
    /// `x / y`.
    IntegerDivide = integer::divide[0, 1],
    /// `x % y`.
    IntegerRemainder = integer::remainder[0, 1],
    /// `x.sqrt()`.
    IntegerRoot = integer::square_root[0],
    /// `x.mul_add(y, z)`.
    IntegerMulAdd = integer::fused[0, 1, 2],
    /// `x.sqrt()`, from `x` and a root that is right for positive finite numbers.
    GuardedRoot = integer::guarded_root[0, 1],
    /// `1 / y`, from `y` and a good estimate of the result.
    RefinedReciprocal = refined::reciprocal[0, 1],
    /// `x / y`, from `x`, `y` and a good estimate of `1 / y`.
    RefinedDivide = refined::divide[0, 1, 2],
    /// `x.sqrt()`, from `x` and a good estimate of the result's reciprocal.
    RefinedRoot = refined::square_root[0, 1],
    /// `x / y`, from `x`, `y` and any estimate of `1 / y`.
    VerifiedDivide = refined::verified_divide[0, 1, 2],
    /// `x / y`, from `x`, `y` and any estimate of `1 / y.abs().sqrt()`.
    VerifiedDivideByRoot = refined::verified_divide_by_root[0, 1, 2],
    /// `x.sqrt()`, from `x` and any estimate of the result's reciprocal.
    VerifiedRoot = refined::verified_square_root[0, 1],
    /// `x % y`, from `x`, `y` and any estimate of `x / y`.
    VerifiedRemainder = refined::remainder[0, 1, 2],
}
