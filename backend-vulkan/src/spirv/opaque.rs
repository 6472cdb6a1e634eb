//! Hides values from a driver's compiler, where it would get their optimisation wrong.
//!
//! Every dispatch is one workgroup high and one deep, which gives two zeros that the compiler
//! cannot know. Where it can, this hides a constant and not a result: that takes no instruction of
//! a thread's own, and two zeros cannot meet and cancel.

use zipwise_core::ir::Ty;

use super::{Array, Branches, Shader, Val};

/// The axis whose zero hides operands.
const OPERANDS: u32 = 2;
/// The one for choices. A branch on it tells the compiler its value, and a chosen value may become
/// an operand, so it has to be another.
const CHOICES: u32 = 1;

/// The workgroup's position on the axis would be a zero too. But when NVIDIA 580 is short of
/// registers, it can overwrite the one that holds a position, and then use it.
fn zero<'s>(s: &'s Shader<'s>, axis: u32) -> Val<'s> {
    s.groups_on_axis(axis) >> s.u32(1)
}

fn mixed(a: Val<'_>, axis: u32) -> Val<'_> {
    let bits = a.ty.unsigned();
    (a.bitcast(bits) ^ zero(a.shader, axis).cast(bits)).bitcast(a.ty)
}

fn hidden(a: Val<'_>) -> Val<'_> {
    mixed(a, OPERANDS)
}

/// `hide` of a number, or of both its words.
fn each_word<'s>(a: Val<'s>, hide: fn(Val<'s>) -> Val<'s>) -> Val<'s> {
    if a.ty.bytes() < 8 {
        return hide(a);
    }
    let [low, high] = a.halves().map(hide);
    Val::join(low, high).bitcast(a.ty)
}

fn is_nvidia(s: &Shader<'_>) -> bool {
    s.target.limits.is_nvidia()
}

/// Whether to keep arithmetic from the idioms that NVIDIA 580 miscompiles. Software drivers get the
/// same code, so that tests without a GPU cover it.
fn avoids_idioms(s: &Shader<'_>) -> bool {
    is_nvidia(s) || s.target.limits.software
}

/// Whether `a` is a float constant that is zero, of either sign, and has to be exact.
fn is_exact_zero(a: Val<'_>) -> bool {
    let is_zero = a.known.is_some_and(|bits| bits << 1 & a.ty.mask() == 0);
    a.ty.is_float() && is_zero && !a.shader.target.fast_math
}

/// An operand of float arithmetic. Whatever the execution modes say, lavapipe takes `x + 0` for
/// `x`, and `x * 0` and `0 / x` for 0, even where the zero comes through a variable.
pub(super) fn operand(a: Val<'_>) -> Val<'_> {
    let target = a.shader.target;
    let may_be_zero = is_exact_zero(a) || (a.known.is_none() && !target.fast_math);
    let is_risky = if target.limits.software { may_be_zero } else { is_exact_zero(a) };
    if is_risky && !is_nvidia(a.shader) { hidden(a) } else { a }
}

/// The shift that joins two words, where a bit cast must not. With 16 lanes, lavapipe 26 overruns an
/// array on its stack as it compiles that.
pub(super) fn word_bits<'s>(s: &'s Shader<'s>) -> Option<Val<'s>> {
    let limits = s.target.limits;
    (limits.software && limits.subgroup.size > 8).then(|| hidden(s.u32(32)))
}

/// The -0 of `a`'s type.
pub(super) fn negative_zero(a: Val<'_>) -> Val<'_> {
    hidden(a.shader.float(a.ty, -0.0))
}

/// The operands of the driver's own `/`. If NVIDIA 580 knows both `f64`s while compiling, and their
/// quotient is NaN, it gives a number.
pub(super) fn quotient<'s>(a: Val<'s>, b: Val<'s>) -> [Val<'s>; 2] {
    match a.known {
        _ if a.ty != Ty::F64 || !is_nvidia(a.shader) => [a, b].map(operand),
        Some(_) => [a, hidden(b)],
        None => [hidden(a), b],
    }
}

/// An operand of a comparison of floats. NVIDIA 580 takes `x.abs() >= 0.0` for true, even for NaN.
pub(super) fn bound(a: Val<'_>) -> Val<'_> {
    let s = a.shader;
    let below_abs = a.known.is_some_and(|bits| bits == 0 || bits >> (a.ty.bits() - 1) == 1);
    if below_abs && avoids_idioms(s) && !s.target.fast_math { hidden(a) } else { a }
}

/// A value that is one of several that a condition chooses from. Mesa 22.3's drivers give -0
/// for `if c { 0.0 } else { -1.0 }`, and NVIDIA 580 gives 0 for `if c { -0.0 } else { 1.0 }`.
pub(super) fn choice(a: Val<'_>) -> Val<'_> {
    let is_risky = !is_nvidia(a.shader) || a.known != Some(0);
    if is_exact_zero(a) && is_risky { mixed(a, CHOICES) } else { a }
}

/// An operand of a kernel's `&`, `|` or `^`. With AVX-512, lavapipe 22.3's LLVM mixes up the
/// operands of `if c { a & K | b & !K } else { a }` for a constant `K`.
pub(super) fn mask(a: Val<'_>) -> Val<'_> {
    let is_constant = a.ty.is_int() && a.known.is_some();
    if a.shader.target.limits.software && is_constant { each_word(a, hidden) } else { a }
}

/// Whether moving `a` up by `bits` could be half of a swap of two bytes, whose result NVIDIA 580
/// leaves unset.
fn may_swap_bytes(a: Val<'_>, bits: Option<u32>) -> bool {
    let by_bytes = bits.is_some_and(|bits| bits.is_multiple_of(8));
    avoids_idioms(a.shader) && bits != Some(0) && (by_bytes || a.ty.bytes() == 2)
}

/// `a << amount`, where `a` is a kernel's.
pub(super) fn shift_left<'s>(a: Val<'s>, amount: Val<'s>) -> Val<'s> {
    let bits = amount.known.map(|bits| bits as u32 % a.ty.bits());
    // A wide shift comes back here for each of its words.
    let is_risky = a.known.is_none() && a.ty.bytes() < 8 && may_swap_bytes(a, bits);
    a << if is_risky { hidden(amount) } else { amount }
}

/// A factor in a kernel's product of integers. A constant one may amount to a shift.
///
/// `may_be_a_bit` says that it could be one bit of a 64-bit sum or product. NVIDIA 580 turns
/// `(a & 1) * k` into a test of that bit, which then reads the high word too.
pub(super) fn factor(a: Val<'_>, may_be_a_bit: bool) -> Val<'_> {
    let is_risky = match a.known {
        Some(bits) => bits.is_power_of_two() && may_swap_bytes(a, Some(bits.ilog2())),
        None => may_be_a_bit && avoids_idioms(a.shader),
    };
    if is_risky {
        each_word(a, |word| if word.known == Some(0) { word } else { hidden(word) })
    } else {
        a
    }
}

/// A kernel's integer that is about to become a float. NVIDIA 580 gets `x as u32 as f32` wrong for
/// a negative `i8` or `i16`.
pub(super) fn converted(a: Val<'_>) -> Val<'_> {
    if avoids_idioms(a.shader) && a.known.is_none() { hidden(a) } else { a }
}

/// `a`, which is to be divided by `b`. If NVIDIA 580 sees that both come from narrow types, it divides
/// them as floats, with the fault of [`converted`].
pub(super) fn dividend<'s>(a: Val<'s>, b: Val<'s>) -> Val<'s> {
    if avoids_idioms(a.shader) && b.known.is_none() { hidden(a) } else { a }
}

/// The bits of an `f16` that was rounded from an `f32`. NVIDIA 580 drops that rounding if the `f16`
/// is widened again.
pub(super) fn narrowed(a: Val<'_>) -> Val<'_> {
    hidden(a)
}

/// A `false` that seems to depend on every item of `arrays`. NVIDIA 580's compiler can crash the
/// process when it removes the stores to an array that is not read again.
pub(super) fn last_read<'s>(s: &'s Shader<'s>, arrays: impl Iterator<Item = Array<'s>>) -> Val<'s> {
    let mut arrays = arrays.peekable();
    if arrays.peek().is_none() || !avoids_idioms(s) {
        return s.bool(false);
    }
    let found = s.var(s.bool(false));
    s.when(zero(s, CHOICES).ne(0), || {
        let items = arrays.map(|array| array.at(zero(s, OPERANDS)).get().bits());
        found.set(items.fold(s.bool(false), |any, item| any | item.eq(0)));
    });
    found.get()
}

/// A `true` that seems to depend on `bits`, so that they are computed.
pub(super) fn ignored(bits: Val<'_>) -> Val<'_> {
    (bits & zero(bits.shader, OPERANDS)).eq(0)
}

/// An index into a local array of `len` items, which seems to differ from every other index. The
/// same crash comes from removing a store that is overwritten, or that puts an item back.
pub(super) fn index(index: Val<'_>, len: u32) -> Val<'_> {
    let s = index.shader;
    // lavapipe is slow to compile this for a longer array.
    if !(is_nvidia(s) || (avoids_idioms(s) && len <= 32)) {
        return index;
    }
    let unique = s.module().id();
    index + zero(s, OPERANDS) * unique
}

/// Writes a kernel's loop, which follows `earlier` others. lavapipe 22.3 counts the rounds of all loops
/// in one variable, and its LLVM takes cubic time to follow that from loop to loop. It loses the
/// thread in a loop around a loop, so every few get one, which runs once.
pub(super) fn apart(s: &Shader<'_>, earlier: u32, write: impl FnOnce()) {
    if !s.target.limits.caps_loops || earlier % 4 != 3 {
        return write();
    }
    s.repeat(|| {
        write();
        s.break_if(zero(s, CHOICES).eq(0));
    });
}

/// A `false` on which a loop ends at its top. In lavapipe 22.3, a thread that has left a loop
/// goes on computing its values while others run, and can see those. With two exits, each value that
/// outlives the loop is copied as the thread leaves.
pub(super) fn first_exit<'s>(s: &'s Shader<'s>) -> Val<'s> {
    // The compiler would know the test of an outer loop.
    let unique = s.module().id();
    if s.target.limits.caps_loops { zero(s, OPERANDS).eq(unique) } else { s.bool(false) }
}

/// A number whose origin NVIDIA's driver must not see, such as the counter of a loop that has to stay one.
/// NVIDIA 580 unrolls a loop that it can count, whatever it is
/// asked. A seldom-taken path then sets the registers of the whole shader, and doubles the time to compile.
pub(super) fn unrelated(a: Val<'_>) -> Val<'_> {
    if is_nvidia(a.shader) { hidden(a) } else { a }
}

/// A kernel's condition.
pub(super) fn condition(cond: Val<'_>) -> Val<'_> {
    let s = cond.shader;
    if s.target.branches == Branches::Hidden { cond ^ zero(s, CHOICES).ne(0) } else { cond }
}
