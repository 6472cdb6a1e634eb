//! Gives subnormals their meaning in the operations where a device flushes them.
//!
//! Arithmetic is done by the device first, and done again by a routine only if a cheap test shows
//! that flushing may have changed it. The other operations move the subnormals out of the way.

use rspirv::spirv::{GlslStd450Op as Glsl, Op};
use zipwise_core::ir::{self, Function, Stmt, Ty, Unary};
use zipwise_core::math::Routine;

use super::call;
use crate::spirv::Val;

/// For each value of `function`, whether it is [relaxed](Unary::Relax).
pub(crate) fn relaxed_values(function: &Function) -> Vec<bool> {
    let (mut values, mut vars) =
        (vec![false; function.values.len()], vec![false; function.vars.len()]);
    function.any_stmt(|stmt| {
        match *stmt {
            Stmt::Let(value) => {
                values[value.0 as usize] = match function.op(value) {
                    ir::Op::Unary(Unary::Relax, _) => true,
                    ir::Op::Unary(Unary::Restore, _) => false,
                    ir::Op::Load(var, _) => vars[var.0 as usize],
                    op => op.operands().any(|operand| values[operand.0 as usize]),
                }
            }
            Stmt::Store { var, value, .. } => vars[var.0 as usize] |= values[value.0 as usize],
            _ => {}
        }
        false
    });
    values
}

/// The bits of the least normal number.
pub(super) fn least(ty: Ty) -> u64 {
    if ty == Ty::F32 { f32::MIN_POSITIVE.to_bits().into() } else { f64::MIN_POSITIVE.to_bits() }
}

/// The bits of `|a|`, if it is a constant.
fn known_size(a: Val) -> Option<u64> {
    a.known.map(|bits| bits & a.ty.mask() >> 1)
}

fn size(a: Val<'_>) -> Val<'_> {
    a.bits() & a.bits().like(a.ty.mask() >> 1)
}

/// Whether the unsigned `size` is above zero and below `limit`.
fn is_below(size: Val<'_>, limit: u64) -> Val<'_> {
    match size.known {
        Some(size_bits) => size.shader.bool((1..limit).contains(&size_bits)),
        None => (size - 1).lt(size.like(limit - 1)),
    }
}

fn is_subnormal(a: Val<'_>) -> Val<'_> {
    is_below(size(a), least(a.ty))
}

/// Whether `a` is above the least normal number in size, and no NaN. Flushing cannot change that.
fn is_clear(a: Val<'_>) -> Val<'_> {
    let s = a.shader;
    match known_size(a) {
        Some(size) => s.bool(size > least(a.ty)),
        None => {
            s.op(Op::FOrdGreaterThan, Ty::Bool, &[s.glsl(Glsl::FAbs, &[a]), a.like(least(a.ty))])
        }
    }
}

/// `value`, or if `wrong` what `exact` gives.
pub(super) fn unless<'s>(
    wrong: Val<'s>,
    value: Val<'s>,
    exact: impl FnOnce() -> Val<'s>,
) -> Val<'s> {
    let result = value.shader.var(value);
    value.shader.when(wrong, || result.set(exact()));
    result.get()
}

/// `a + b`, or `a - b` if `negated`, given the device's result. That is right unless both are
/// tiny: a subnormal is lost beside any greater number, and greater numbers cannot cancel to one.
pub(super) fn sum<'s>(a: Val<'s>, b: Val<'s>, negated: bool, native: Val<'s>) -> Val<'s> {
    let tiny = least(a.ty) * u64::from(a.ty.bits());
    if [a, b].into_iter().filter_map(known_size).any(|size| size >= tiny) {
        return native;
    }
    unless(is_below(size(a) | size(b), tiny), native, || {
        let sign = b.bits().like(u64::from(negated) << (b.ty.bits() - 1));
        call(Routine::TinySum, &[a, (b.bits() ^ sign).bitcast(b.ty)])
    })
}

/// `a * b`, given the device's result. Flushing leaves a zero or a NaN.
pub(super) fn product<'s>(a: Val<'s>, b: Val<'s>, native: Val<'s>) -> Val<'s> {
    let wrong = !is_clear(native) & size(a).ne(0) & size(b).ne(0);
    unless(wrong, native, || call(Routine::IntegerProduct, &[a, b]))
}

/// `a / b`, given the device's result.
pub(super) fn quotient<'s>(a: Val<'s>, b: Val<'s>, native: Val<'s>) -> Val<'s> {
    let wrong = is_subnormal(b) | (!is_clear(native) & size(a).ne(0));
    unless(wrong, native, || call(Routine::IntegerDivide, &[a, b]))
}

/// `a.sqrt()`, given the device's result.
pub(super) fn root<'s>(a: Val<'s>, native: Val<'s>) -> Val<'s> {
    unless(is_subnormal(a), native, || call(Routine::IntegerRoot, &[a]))
}

/// `a.mul_add(b, c)`, given the device's result and a routine for the exact one. The first test is
/// one instruction for each number, and the second lets zeros through, which are common.
pub(super) fn fused<'s>([a, b, c]: [Val<'s>; 3], native: Val<'s>, exact: Routine) -> Val<'s> {
    let s = a.shader;
    let unknown = [a, b, c, native].into_iter().filter(|&x| known_size(x) != Some(0));
    let clear = unknown.map(is_clear).fold(s.bool(true), |all, clear| all & clear);
    unless(!clear, native, || {
        let operand = is_subnormal(a) | is_subnormal(b) | is_subnormal(c);
        let result = !is_clear(native) & size(a).ne(0) & size(b).ne(0);
        unless(operand | result, native, || call(exact, &[a, b, c]))
    })
}

/// Numbers that compare as `a` and `b` do, even if subnormals are taken for zero. That only matters
/// where neither is normal, and then both can have the least exponent in place of none.
pub(super) fn comparable<'s>(a: Val<'s>, b: Val<'s>) -> [Val<'s>; 2] {
    let least = least(a.ty);
    if [a, b].into_iter().filter_map(known_size).any(|size| size >= least) {
        return [a, b];
    }
    let raise = is_below(size(a) | size(b), least).select(a.bits().like(least), 0);
    [a, b].map(|x| (x.bits() | raise).bitcast(x.ty))
}

/// A number that is not subnormal, and rounds to the same integer as `a` in any direction.
pub(super) fn roundable(a: Val<'_>) -> Val<'_> {
    let bits = a.bits();
    is_subnormal(a).select(bits | bits.like(least(a.ty)), bits).bitcast(a.ty)
}

/// `a` as the other float type, given the device's result. Beside this `F64`, the last place is
/// that of the subnormal `F32`s, so their bits are its low word.
pub(super) fn converted<'s>(a: Val<'s>, native: Val<'s>) -> Val<'s> {
    let s = a.shader;
    let carrier = s.float(Ty::F64, f64::from(f32::from_bits(1)) / f64::EPSILON);
    let sign = |word: Val<'s>| word & (1 << 31);
    let (tiny, bits) = if a.ty == Ty::F32 {
        let carried = Val::join(size(a), carrier.bits().halves()[1]).bitcast(Ty::F64);
        let [low, high] = s.op(Op::FSub, Ty::F64, &[carried, carrier]).bits().halves();
        (is_subnormal(a), Val::join(low, high | sign(a.bits())))
    } else {
        let carried = s.op(Op::FAdd, Ty::F64, &[size(a).bitcast(Ty::F64), carrier]);
        let tiny = is_below(size(a), f64::from(f32::MIN_POSITIVE).to_bits());
        (tiny, carried.bits().halves()[0] | sign(a.bits().halves()[1]))
    };
    tiny.select(bits, native.bits()).bitcast(native.ty)
}

#[cfg(test)]
mod tests {
    use zipwise_core::ir::{Binary, Builder};

    use super::*;

    #[test]
    fn relaxing_reaches_through_variables_and_ends_where_it_is_restored() {
        let mut b = Builder::default();
        let (x, cond, var) = (b.input(Ty::F32), b.input(Ty::Bool), b.var(Ty::F32, 1));
        let relaxed = b.unary(Unary::Relax, x);
        b.open_if(cond);
        b.set(var, relaxed);
        b.close();
        let loaded = b.get(var);
        let inside = b.binary(Binary::Mul, loaded, x);
        let restored = b.unary(Unary::Restore, inside);
        let (beside, after) = (b.binary(Binary::Mul, x, x), b.binary(Binary::Mul, restored, x));
        let found = relaxed_values(&b.finish());
        assert_eq!(
            [inside, beside, after].map(|value| found[value.0 as usize]),
            [true, false, false]
        );
    }
}
