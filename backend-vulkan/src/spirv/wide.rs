//! 64-bit integers, as pairs of 32-bit words.
//!
//! A GPU's registers have 32 bits, so a driver would split them too. NVIDIA 580 miscompiles too
//! many 64-bit idioms to hide each of them. So a driver sees 64 bits only in a sum, a difference or
//! a product of two words: that is how to get its instructions that carry.

use rspirv::spirv::{Op, Word};
use zipwise_core::ir::{Binary, Ty, Unary};

use super::module::ids;
use super::{Val, division, opaque};

impl<'s> Val<'s> {
    /// The low and high `U32` of an 8-byte value.
    pub(crate) fn halves(self) -> [Val<'s>; 2] {
        let (s, bits) = (self.shader, self.bits());
        match bits.known {
            Some(bits) => [bits, bits >> 32].map(|half| s.u32(half as u32)),
            None => {
                s.words_of(bits.id).unwrap_or_else(|| [0, 1].map(|at| s.component(bits.id, at)))
            }
        }
    }

    /// The `U64` with these halves.
    pub(crate) fn join(low: Val<'s>, high: Val<'s>) -> Val<'s> {
        match (low.known, high.known) {
            (Some(low_bits), Some(high)) => low.shader.constant(Ty::U64, high << 32 | low_bits),
            _ => low.shader.pair([low, high]),
        }
    }

    /// An unsigned integer of 32 bits, or any of 64, as one 64-bit scalar of SPIR-V.
    pub(super) fn undivided(self) -> Word {
        let s = self.shader;
        let ty = s.module().uint(64);
        let compute = |op, operands: &[Word]| s.module().compute(op, ty, ids(operands));
        match opaque::word_bits(s) {
            _ if self.ty.bytes() < 8 => compute(Op::UConvert, &[self.id]),
            None => compute(Op::Bitcast, &[self.id]),
            Some(bits) => {
                let [low, high] = self.halves().map(Val::undivided);
                compute(Op::BitwiseOr, &[low, compute(Op::ShiftLeftLogical, &[high, bits.id])])
            }
        }
    }
}

fn joined([low, high]: [Val<'_>; 2], ty: Ty) -> Val<'_> {
    Val::join(low, high).cast(ty)
}

/// The word above `high` if it is extended as the top of a `ty`.
fn extension(high: Val<'_>, ty: Ty) -> Val<'_> {
    if ty.is_signed() { (high.cast(Ty::I32) >> 31).bits() } else { high.shader.u32(0) }
}

/// An integer of up to 32 bits as a `to`.
pub(super) fn widen(a: Val<'_>, to: Ty) -> Val<'_> {
    let low = a.cast(Ty::U32);
    joined([low, extension(low, a.ty)], to)
}

pub(super) fn select<'s>(cond: Val<'s>, yes: Val<'s>, no: Val<'s>) -> Val<'s> {
    let (a, b) = (yes.halves(), no.halves());
    joined([0, 1].map(|at| cond.select(a[at], b[at])), yes.ty)
}

/// Counts or reverses bits.
pub(super) fn unary(op: Unary, a: Val<'_>) -> Val<'_> {
    let [low, high] = a.halves();
    let [of_low, of_high] = [low.unary(op), high.unary(op)];
    match op {
        Unary::CountOnes => of_low + of_high,
        Unary::LeadingZeros => high.eq(0).select(of_low + 32, of_high),
        Unary::TrailingZeros => low.eq(0).select(of_high + 32, of_low),
        Unary::ReverseBits => joined([of_high, of_low], a.ty),
        _ => unreachable!("{op:?} of an integer"),
    }
}

pub(super) fn binary<'s>(op: Binary, a: Val<'s>, b: Val<'s>) -> Val<'s> {
    if matches!(op, Binary::Shl | Binary::Shr) {
        return shift(op, a, b);
    }
    let (ty, [a0, a1], [b0, b1]) = (a.ty, a.halves(), b.halves());
    match op {
        Binary::Add => whole(Op::IAdd, [a, b]).cast(ty),
        Binary::Sub => whole(Op::ISub, [a, b]).cast(ty),
        Binary::Mul => {
            let [low, high] = product(a0, b0).halves();
            joined([low, high + a0 * b1 + a1 * b0], ty)
        }
        Binary::MulHigh => mul_high(a, b),
        Binary::Div => division::divide(a, b)[0],
        Binary::Rem => division::divide(a, b)[1],
        Binary::And | Binary::Or | Binary::Xor => {
            joined([a0.binary(op, b0), a1.binary(op, b1)], ty)
        }
        Binary::Min => a.lt(b).select(a, b),
        Binary::Max => a.lt(b).select(b, a),
        Binary::Eq => a0.eq(b0) & a1.eq(b1),
        Binary::Ne => a0.ne(b0) | a1.ne(b1),
        Binary::Lt | Binary::Le => {
            let top = Ty::int(4, ty.is_signed());
            a1.cast(top).lt(b1.cast(top)) | (a1.eq(b1) & a0.binary(op, b0))
        }
        Binary::Shl | Binary::Shr => unreachable!("shifts have returned"),
    }
}

/// The `U64` result of a 64-bit instruction.
fn whole(op: Op, operands: [Val<'_>; 2]) -> Val<'_> {
    let (s, operands) = (operands[0].shader, operands.map(Val::undivided));
    let ty = s.module().uint(64);
    let result = s.module().compute(op, ty, ids(&operands));
    s.emit(Op::Bitcast, Ty::U64, ids(&[result]))
}

/// The `U64` product of two `U32`s.
fn product<'s>(a: Val<'s>, b: Val<'s>) -> Val<'s> {
    if a.known == Some(0) || b.known == Some(0) {
        return a.shader.constant(Ty::U64, 0);
    }
    whole(Op::IMul, [a, b])
}

fn mul_high<'s>(a: Val<'s>, b: Val<'s>) -> Val<'s> {
    let ([a0, a1], [b0, b1]) = (a.halves(), b.halves());
    let half = |x: Val<'s>, at: usize| x.halves()[at].cast(Ty::U64);
    let first = product(a1, b0) + half(product(a0, b0), 1);
    let second = product(a0, b1) + half(first, 0);
    let high = (product(a1, b1) + half(first, 1) + half(second, 1)).cast(a.ty);
    if a.ty.is_signed() { high - ((a >> 63) & b) - ((b >> 63) & a) } else { high }
}

fn shift<'s>(op: Binary, a: Val<'s>, amount: Val<'s>) -> Val<'s> {
    let (s, [low, high]) = (a.shader, a.halves());
    let (far, bits) = ((amount & 32).ne(0), amount & 31);
    // The bits that cross from one word to the other. No word may be shifted by 32.
    let crossing = |word: Val<'s>, by: fn(Val<'s>, Val<'s>) -> Val<'s>| match bits.known {
        Some(0) => s.u32(0),
        Some(bits) => by(word, s.u32(32 - bits as u32)),
        None => by(by(word, s.u32(1)), bits ^ 31),
    };
    let words = if op == Binary::Shl {
        let moved = opaque::shift_left(low, bits);
        let near = opaque::shift_left(high, bits) | crossing(low, |word, bits| word >> bits);
        [far.select(s.u32(0), moved), far.select(moved, near)]
    } else {
        let moved = (high.cast(Ty::int(4, a.ty.is_signed())) >> bits).bits();
        let near = (low >> bits) | crossing(high, opaque::shift_left);
        [far.select(moved, near), far.select(extension(high, a.ty), moved)]
    };
    joined(words, a.ty)
}
