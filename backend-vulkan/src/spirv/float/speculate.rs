//! Computes a row on the guess that its floats are all ordinary, and again if one was not.
//!
//! Exact `/` and `sqrt`, and the library's functions, spend a third of their instructions on zeros,
//! infinities and extreme exponents. Under a guess each keeps only a comparison, and the whole
//! function has one branch.

use zipwise_core::ir::{Binary, Function, Op, Stmt, Ty, Unary};

use super::{FloatMethod, Fusion, Lowering};
use crate::spirv::{Place, Shader, Target, Val};

/// Whether every assumption so far has held.
#[derive(Clone, Copy)]
pub(crate) struct Guess<'s> {
    holds: Place<'s>,
    /// Whether it is for rounds of a loop that run side by side, where a branch would part them.
    pub(super) is_for_rounds: bool,
}

impl<'s> Guess<'s> {
    pub(crate) fn new(s: &'s Shader<'s>) -> Self {
        Guess { holds: s.var(s.bool(true)), is_for_rounds: false }
    }

    pub(crate) fn for_rounds(s: &'s Shader<'s>) -> Self {
        Guess { is_for_rounds: true, ..Guess::new(s) }
    }

    /// Lets the code that follows rely on `holds`.
    pub(crate) fn assume(self, holds: Val<'s>) {
        self.holds.set(self.holds.get() & holds);
    }

    pub(crate) fn held(self) -> Val<'s> {
        self.holds.get()
    }
}

/// Whether the driver's own `/` of `ty` is exact, but has a branch. Software drivers count too, so that tests
/// cover the code that does without it.
pub(super) fn divides_with_a_branch(ty: Ty, target: Target) -> bool {
    let Lowering { divide, fusion, .. } = target.floats.lowering(ty);
    (target.limits.is_nvidia() || target.limits.software)
        && !target.fast_math
        && (ty, divide, fusion) == (Ty::F32, FloatMethod::Native, Fusion::Native)
}

/// Whether a guess saves more than its own branch. After a wrong one the values are garbage, which
/// must neither fault nor keep a loop running.
pub(crate) fn is_worth_guessing(function: &Function, target: Target) -> bool {
    saves_branches(function, &function.body, target, false) >= 2
        && !function.can_fault()
        && !function.has_loop()
}

/// How many branches a guess takes out of a `block` of `function`, which may be `rounds` of a loop.
pub(crate) fn saves_branches(
    function: &Function,
    block: &[Stmt],
    target: Target,
    rounds: bool,
) -> u32 {
    let branches = |ty, method| {
        let is_fast = target.fast_math && ty == Ty::F32;
        u32::from(!is_fast && matches!(method, FloatMethod::Refined | FloatMethod::Verified))
    };
    let mut saved = 0;
    Stmt::any(block, &mut |stmt| {
        if let Stmt::Let(value) = *stmt {
            let (ty, op) = (function.ty(value), function.op(value));
            let lowering = target.floats.lowering(ty);
            saved += match op {
                Op::Unary(Unary::Usual, _) => 2,
                Op::Binary(Binary::Div, ..) if rounds && divides_with_a_branch(ty, target) => 1,
                Op::Binary(Binary::Div, ..) if ty.is_float() => branches(ty, lowering.divide),
                Op::Unary(Unary::Sqrt, _) => branches(ty, lowering.root),
                _ => 0,
            };
        }
        false
    });
    if target.floats.guesses { saved } else { 0 }
}
