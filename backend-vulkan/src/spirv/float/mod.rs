//! Exact float arithmetic on drivers whose own is not: they approximate `/`, `%`, `sqrt` and
//! `mul_add`, and flush subnormals.
//!
//! Each operation has several lowerings, and a [`FloatPolicy`] says which to use on a device.

mod contract;
mod findings;
mod modes;
mod policy;
mod probe;
mod speculate;
mod subnormal;

use rspirv::spirv::{GlslStd450Op as Glsl, Op};
use zipwise_core::ir::{self, Approx, Binary, Ty, Unary, Value};
use zipwise_core::math::Routine;

use super::Val;
use super::opaque::{negative_zero, operand, quotient};
pub(crate) use contract::contract;
pub(super) use modes::modes;
pub use policy::FloatMethod;
pub(crate) use policy::FloatPolicy;
use policy::{Fusion, Kept, Lowering};
use speculate::divides_with_a_branch;
pub(super) use speculate::{Guess, is_worth_guessing, saves_branches};
pub(super) use subnormal::relaxed_values;

/// What an operation need not care about. The default is exact for all operands.
#[derive(Clone, Copy, Default)]
pub(super) struct Leeway<'s> {
    /// It may assume that its operands are ordinary.
    pub(super) guess: Option<Guess<'s>>,
    /// It may flush subnormals.
    pub(super) relaxed: bool,
}

fn lowering(a: Val) -> Lowering {
    a.shader.target.floats.lowering(a.ty)
}

/// The operations on `a` that need no help with subnormals.
fn kept(a: Val, relaxed: bool) -> Kept {
    if relaxed || a.shader.target.floats.may_flush { Kept::ALL } else { lowering(a).kept }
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

/// The result of `op`, if it is arithmetic on floats. `get` gives its operands.
pub(super) fn compute<'s>(
    ty: Ty,
    op: ir::Op,
    get: impl Fn(Value) -> Val<'s>,
    leeway: Leeway<'s>,
) -> Option<Val<'s>> {
    use Binary::{Add, Div, Mul, Rem, Sub};
    Some(match op {
        _ if !ty.is_float() => return None,
        ir::Op::Unary(Unary::Relax | Unary::Restore, a) => get(a),
        ir::Op::Unary(Unary::Sqrt, a) => sqrt(get(a), leeway),
        ir::Op::Binary(op @ (Add | Sub | Mul | Div | Rem), a, b) => {
            arithmetic(op, get(a), get(b), leeway)
        }
        ir::Op::MulAdd(a, b, c) => mul_add([a, b, c].map(get), leeway),
        ir::Op::Approx(function, a, b) => approx(function, get(a), get(b)),
        _ => return None,
    })
}

/// `+`, `-`, `*`, `/` or `%`.
pub(super) fn arithmetic<'s>(op: Binary, a: Val<'s>, b: Val<'s>, leeway: Leeway<'s>) -> Val<'s> {
    let kept = kept(a, leeway.relaxed);
    match op {
        Binary::Add | Binary::Sub if kept.sums => driver(op, a, b),
        Binary::Add | Binary::Sub => subnormal::sum(a, b, op == Binary::Sub, driver(op, a, b)),
        Binary::Mul if kept.products => driver(op, a, b),
        Binary::Mul => subnormal::product(a, b, driver(op, a, b)),
        Binary::Div => div(a, b, leeway),
        Binary::Rem => rem(a, b),
        _ => unreachable!("{op:?} is no arithmetic"),
    }
}

/// The driver's own `+`, `-`, `*` or `/`.
fn driver<'s>(op: Binary, a: Val<'s>, b: Val<'s>) -> Val<'s> {
    let s = a.shader;
    let plain = |op| s.op(op, a.ty, &[operand(a), operand(b)]);
    match op {
        Binary::Add => plain(Op::FAdd),
        Binary::Sub => plain(Op::FSub),
        // SPIRV-Cross writes a product that must not be contracted as `fma(a, b, 0)`, losing -0.
        Binary::Mul if s.target.limits.metal => {
            s.glsl(Glsl::Fma, &[operand(a), operand(b), negative_zero(a)])
        }
        Binary::Mul => plain(Op::FMul),
        _ => s.op(Op::FDiv, a.ty, &quotient(a, b)),
    }
}

/// The operands for the driver's comparison of `a` and `b`.
pub(super) fn comparable<'s>(a: Val<'s>, b: Val<'s>) -> [Val<'s>; 2] {
    if kept(a, false).comparisons { [a, b] } else { subnormal::comparable(a, b) }
}

/// The operand for the driver's `floor` or `ceil` of `a`.
pub(super) fn roundable(a: Val<'_>) -> Val<'_> {
    if kept(a, false).rounding { a } else { subnormal::roundable(a) }
}

/// An `F32` as an `F64`, or the reverse.
pub(super) fn convert(a: Val<'_>, to: Ty) -> Val<'_> {
    let native = a.shader.op(Op::FConvert, to, &[a]);
    let single = if to == Ty::F32 { native } else { a };
    if kept(single, false).conversions { native } else { subnormal::converted(a, native) }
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
    subnormal::unless(!holds, value, exact)
}

fn driver_recip(a: Val<'_>) -> Val<'_> {
    driver(Binary::Div, a.shader.float(a.ty, 1.0), a)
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

fn div<'s>(a: Val<'s>, b: Val<'s>, leeway: Leeway<'s>) -> Val<'s> {
    if let Some(inverse) = exact_inverse(b) {
        return arithmetic(Binary::Mul, a, inverse, leeway);
    }
    let native = || driver(Binary::Div, a, b);
    let exact = || call(Routine::IntegerDivide, &[a, b]);
    let refined = |routine, arguments: &[Val<'s>]| refine(routine, arguments, leeway.guess, exact);
    let is_in_rounds = leeway.guess.is_some_and(|guess| guess.is_for_rounds);
    match lowering(a).divide {
        _ if is_fast(a) => native(),
        _ if is_in_rounds && divides_with_a_branch(a.ty, a.shader.target) => {
            let estimate = a.shader.glsl(Glsl::InverseSqrt, &[b.unary(Unary::Abs)]);
            refined(Routine::VerifiedDivideByRoot, &[a, b, estimate])
        }
        FloatMethod::Native if kept(a, leeway.relaxed).quotients => native(),
        FloatMethod::Native => subnormal::quotient(a, b, native()),
        FloatMethod::Refined if a.known == a.shader.float(a.ty, 1.0).known => {
            refined(Routine::RefinedReciprocal, &[b, driver_recip(b)])
        }
        FloatMethod::Refined => refined(Routine::RefinedDivide, &[a, b, driver_recip(b)]),
        FloatMethod::Verified => refined(Routine::VerifiedDivide, &[a, b, driver_recip(b)]),
        FloatMethod::Integer => exact(),
    }
}

fn rem<'s>(a: Val<'s>, b: Val<'s>) -> Val<'s> {
    let exact = || call(Routine::IntegerRemainder, &[a, b]);
    match lowering(a).fusion {
        Fusion::Native => {
            refine(Routine::VerifiedRemainder, &[a, b, driver(Binary::Div, a, b)], None, exact)
        }
        Fusion::Emulated => exact(),
    }
}

pub(super) fn sqrt<'s>(a: Val<'s>, leeway: Leeway<'s>) -> Val<'s> {
    let driver = |op| a.shader.glsl(op, &[a]);
    let native = || call(Routine::GuardedRoot, &[a, driver(Glsl::Sqrt)]);
    let exact = || call(Routine::IntegerRoot, &[a]);
    let refined = |routine| refine(routine, &[a, driver(Glsl::InverseSqrt)], leeway.guess, exact);
    match lowering(a).root {
        _ if is_fast(a) => driver(Glsl::Sqrt),
        FloatMethod::Native if kept(a, leeway.relaxed).roots => native(),
        FloatMethod::Native => subnormal::root(a, native()),
        FloatMethod::Refined => refined(Routine::RefinedRoot),
        FloatMethod::Verified => refined(Routine::VerifiedRoot),
        FloatMethod::Integer => exact(),
    }
}

/// Exact under fast math too: the library's own functions depend on it.
fn mul_add<'s>(operands: [Val<'s>; 3], leeway: Leeway<'s>) -> Val<'s> {
    let [a, ..] = operands;
    let Lowering { fusion, widens, .. } = lowering(a);
    let exact = if widens { Routine::WidenedMulAdd } else { Routine::IntegerMulAdd };
    let native = || a.shader.glsl(Glsl::Fma, &operands.map(operand));
    match fusion {
        Fusion::Native if kept(a, leeway.relaxed).fused => native(),
        Fusion::Native => subnormal::fused(operands, native(), exact),
        Fusion::Emulated => call(exact, &operands),
    }
}

fn approx<'s>(function: Approx, a: Val<'s>, b: Val<'s>) -> Val<'s> {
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
