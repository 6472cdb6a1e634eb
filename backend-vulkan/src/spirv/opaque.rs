//! Hides constants from a software driver, whose compiler gets some of them wrong.

use super::Val;

/// `a`, mixed with a zero that is only known at run time.
fn hidden(a: Val<'_>) -> Val<'_> {
    let bits = a.ty.unsigned();
    (a.bitcast(bits) ^ (a.shader.group() >> 31).cast(bits)).bitcast(a.ty)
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
