//! Hides values from a driver's compiler, where it would get their optimisation wrong.

use zipwise_core::ir::{Function, Stmt};

use super::{Branches, Shader, Val};

/// `a`, mixed with a zero that is only known at run time.
fn hidden(a: Val<'_>) -> Val<'_> {
    let bits = a.ty.unsigned();
    (a.bitcast(bits) ^ a.shader.unknown_zero().cast(bits)).bitcast(a.ty)
}

/// An operand of float arithmetic. Whatever the execution modes say, lavapipe takes `x + 0` for
/// `x`, and `x * 0` and `0 / x` for 0, even where the zero comes through a variable.
pub(super) fn operand(a: Val<'_>) -> Val<'_> {
    let target = a.shader.target;
    let may_be_zero = a.known.is_none_or(|bits| bits << 1 & a.ty.mask() == 0);
    if target.limits.software && !target.fast_math && may_be_zero { hidden(a) } else { a }
}

/// An operand of a kernel's `&`, `|` or `^`. With AVX-512, lavapipe 22.3's LLVM mixes up the
/// operands of `if c { a & K | b & !K } else { a }` for a constant `K`.
pub(super) fn mask(a: Val<'_>) -> Val<'_> {
    let is_constant = a.ty.is_int() && a.known.is_some();
    if a.shader.target.limits.software && is_constant { hidden(a) } else { a }
}

/// Whether to keep arithmetic from the idioms that NVIDIA 580 miscompiles. Software drivers get the
/// same code, so that tests without a GPU cover it.
fn avoids_idioms(s: &Shader<'_>) -> bool {
    const NVIDIA: u32 = 0x10de;
    let limits = s.target.limits;
    limits.vendor_id == NVIDIA || limits.software
}

/// Whether a comparison of such integers must be hidden. NVIDIA 580 turns
/// `if a > b { a - b } else { 0 }` and its like into saturating operations, whose high words it
/// gets wrong.
pub(super) fn hides_comparison(a: Val<'_>) -> bool {
    a.ty.bytes() == 8 && avoids_idioms(a.shader)
}

/// The operands of a comparison of integers.
pub(super) fn compared<'s>(a: Val<'s>, b: Val<'s>) -> [Val<'s>; 2] {
    match (hides_comparison(a), a.known) {
        (false, _) => [a, b],
        (true, None) => [hidden(a), b],
        (true, Some(_)) => [a, hidden(b)],
    }
}

/// A kernel's integer that has moved up by a byte. NVIDIA 580 sees a swap of two bytes in it, and
/// gets that wrong.
pub(super) fn shifted_by_a_byte(a: Val<'_>) -> Val<'_> {
    if avoids_idioms(a.shader) && a.known.is_none() { hidden(a) } else { a }
}

/// A kernel's integer that is about to become a float. NVIDIA 580 gets `x as u32 as f32` wrong for
/// a negative `i8` or `i16`.
pub(super) fn converted(a: Val<'_>) -> Val<'_> {
    if avoids_idioms(a.shader) && a.known.is_none() { hidden(a) } else { a }
}

/// How to write the conditionals of `function`, here in `s`.
///
/// NVIDIA 580's compiler can crash the process on a deep nest of them, so that gets no second try:
/// it is hidden from the start. But the same compiler gets some hidden conditions wrong where there
/// is a loop, so none is hidden in or around one.
pub(super) fn branches(s: &Shader<'_>, function: &Function) -> Branches {
    fn depth(block: &[Stmt]) -> usize {
        let each = block.iter().map(|stmt| match stmt {
            Stmt::If { then, otherwise, .. } => 1 + depth(then).max(depth(otherwise)),
            _ => 0,
        });
        each.max().unwrap_or(0)
    }
    let loops = function.has_loop() || s.is_in_loop();
    match s.target.branches {
        Branches::Plain if !loops && avoids_idioms(s) && depth(&function.body) >= 4 => {
            Branches::Hidden
        }
        Branches::Hidden if loops => Branches::Predicated,
        asked => asked,
    }
}

/// A kernel's condition.
pub(super) fn condition(cond: Val<'_>, branches: Branches) -> Val<'_> {
    if branches == Branches::Hidden { cond ^ cond.shader.unknown_zero().ne(0) } else { cond }
}
