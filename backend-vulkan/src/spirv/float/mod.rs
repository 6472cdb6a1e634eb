//! The float operations that drivers compute inexactly: `/`, `%`, `sqrt`, `mul_add`, and the
//! functions of fast math.
//!
//! Each exact one has several lowerings, and a [`FloatPolicy`] says which to use on a device.

mod contract;
mod policy;
mod probe;
mod speculate;

use rspirv::spirv::{GlslStd450Op as Glsl, Op};
use zipwise_core::ir::{Approx, Ty};
use zipwise_core::math::Routine;

use super::Val;
use super::opaque::{operand, quotient};
pub(crate) use contract::contract;
pub use policy::FloatMethod;
pub(crate) use policy::FloatPolicy;
use policy::{Fusion, Lowering};
pub(super) use speculate::{Guess, is_worth_guessing};

fn lowering(a: Val) -> Lowering {
    a.shader.target.floats.lowering(a.ty)
}

/// Whether the driver's `/` and `sqrt` are good enough. Those for `f64` may have the precision of
/// an `f32`, so fast math leaves them out.
fn is_fast(a: Val) -> bool {
    a.shader.target.fast_math && a.ty == Ty::F32
}

/// Whether to use the driver's negation and `abs`.
pub(super) fn has_native_signs(a: Val) -> bool {
    a.shader.target.fast_math || lowering(a).signs
}

fn results<'s>(routine: Routine, arguments: &[Val<'s>]) -> Vec<Val<'s>> {
    let (s, ty) = (arguments[0].shader, arguments[0].ty);
    s.inline(routine.function(ty), arguments, None, s.bool(true)).results
}

fn call<'s>(routine: Routine, arguments: &[Val<'s>]) -> Val<'s> {
    results(routine, arguments)[0]
}

/// The result of a routine that starts from an estimate, or of `exact` where that does not hold.
fn refine<'s>(
    routine: Routine,
    arguments: &[Val<'s>],
    guess: Option<Guess<'s>>,
    exact: impl FnOnce() -> Val<'s>,
) -> Val<'s> {
    let [value, holds] = results(routine, arguments)[..] else { unreachable!("{routine:?}") };
    if let Some(guess) = guess {
        guess.assume(holds);
        return value;
    }
    let result = value.shader.var(value);
    value.shader.when(!holds, || result.set(exact()));
    result.get()
}

fn driver_div<'s>(a: Val<'s>, b: Val<'s>) -> Val<'s> {
    a.shader.op(Op::FDiv, a.ty, &quotient(a, b))
}

fn driver_recip(a: Val<'_>) -> Val<'_> {
    driver_div(a.shader.float(a.ty, 1.0), a)
}

/// `1 / a`, if `a` is a constant power of two and both are normal.
fn exact_inverse(a: Val<'_>) -> Option<Val<'_>> {
    let bits = a.known?;
    let value =
        if a.ty == Ty::F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) };
    let is_power = value.to_bits().trailing_zeros() >= f64::MANTISSA_DIGITS - 1;
    let in_range = (value as f32).is_normal() && (value.recip() as f32).is_normal();
    (is_power && in_range).then(|| a.shader.float(a.ty, value.recip()))
}

pub(super) fn div<'s>(a: Val<'s>, b: Val<'s>, guess: Option<Guess<'s>>) -> Val<'s> {
    if let Some(inverse) = exact_inverse(b) {
        return a * inverse;
    }
    let exact = || call(Routine::IntegerDivide, &[a, b]);
    let refined = |routine, arguments: &[Val<'s>]| refine(routine, arguments, guess, exact);
    match lowering(a).divide {
        _ if is_fast(a) => driver_div(a, b),
        FloatMethod::Native => driver_div(a, b),
        FloatMethod::Refined if a.known == a.shader.float(a.ty, 1.0).known => {
            refined(Routine::RefinedReciprocal, &[b, driver_recip(b)])
        }
        FloatMethod::Refined => refined(Routine::RefinedDivide, &[a, b, driver_recip(b)]),
        FloatMethod::Verified => refined(Routine::VerifiedDivide, &[a, b, driver_recip(b)]),
        FloatMethod::Integer => exact(),
    }
}

pub(super) fn rem<'s>(a: Val<'s>, b: Val<'s>) -> Val<'s> {
    let exact = || call(Routine::IntegerRemainder, &[a, b]);
    match lowering(a).fusion {
        Fusion::Native => {
            refine(Routine::VerifiedRemainder, &[a, b, driver_div(a, b)], None, exact)
        }
        Fusion::Widened | Fusion::Integer => exact(),
    }
}

pub(super) fn sqrt<'s>(a: Val<'s>, guess: Option<Guess<'s>>) -> Val<'s> {
    let driver = |op| a.shader.glsl(op, &[a]);
    let exact = || call(Routine::IntegerRoot, &[a]);
    let refined = |routine| refine(routine, &[a, driver(Glsl::InverseSqrt)], guess, exact);
    match lowering(a).root {
        _ if is_fast(a) => driver(Glsl::Sqrt),
        FloatMethod::Native => call(Routine::GuardedRoot, &[a, driver(Glsl::Sqrt)]),
        FloatMethod::Refined => refined(Routine::RefinedRoot),
        FloatMethod::Verified => refined(Routine::VerifiedRoot),
        FloatMethod::Integer => exact(),
    }
}

/// Exact under fast math too: the library's own functions depend on it.
pub(super) fn mul_add<'s>(a: Val<'s>, b: Val<'s>, c: Val<'s>) -> Val<'s> {
    match lowering(a).fusion {
        Fusion::Native => a.shader.glsl(Glsl::Fma, &[a, b, c].map(operand)),
        Fusion::Widened => call(Routine::WidenedMulAdd, &[a, b, c]),
        Fusion::Integer => call(Routine::IntegerMulAdd, &[a, b, c]),
    }
}

pub(super) fn approx<'s>(function: Approx, a: Val<'s>, b: Val<'s>) -> Val<'s> {
    let (op, arity) = match function {
        Approx::Exp => (Glsl::Exp, 1),
        Approx::Exp2 => (Glsl::Exp2, 1),
        Approx::Ln => (Glsl::Log, 1),
        Approx::Log2 => (Glsl::Log2, 1),
        Approx::Powf => (Glsl::Pow, 2),
        Approx::Sin => (Glsl::Sin, 1),
        Approx::Cos => (Glsl::Cos, 1),
        Approx::Tan => (Glsl::Tan, 1),
        Approx::Asin => (Glsl::Asin, 1),
        Approx::Acos => (Glsl::Acos, 1),
        Approx::Atan => (Glsl::Atan, 1),
        Approx::Atan2 => (Glsl::Atan2, 2),
    };
    a.shader.glsl(op, &[a, b][..arity])
}
