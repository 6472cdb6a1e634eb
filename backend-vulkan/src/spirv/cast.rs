//! Conversions: Rust's `as`, and the moves between values and their bits.

use rspirv::spirv::Op;
use zipwise_core::ir::{Ty, Unary};

use super::module::ids;
use super::{Val, float, wide};

impl<'s> Val<'s> {
    /// Rust's `as`, to any number type.
    pub(crate) fn cast(self, to: Ty) -> Val<'s> {
        let (s, from) = (self.shader, self.ty);
        match (from.is_float(), to.is_float()) {
            _ if from == to => self,
            (false, true) if from == Ty::Bool => self.select(s.float(to, 1.0), s.float(to, 0.0)),
            _ if from == Ty::Bool => self.select(s.constant(to, 1), 0),
            (false, false) => self.int_to_int(to),
            (false, true) => self.int_to_float(to),
            (true, false) => self.float_to_int(to),
            (true, true) => float::convert(self, to),
        }
    }

    /// The same bits as another number type of the same size.
    pub(crate) fn bitcast(self, to: Ty) -> Val<'s> {
        match self.known {
            _ if self.ty == to => self,
            Some(bits) => self.shader.constant(to, bits),
            None if self.ty.is_int() && to.is_int() => self.cast(to),
            None if to == Ty::F64 => self.shader.emit(Op::Bitcast, to, ids(&[self.undivided()])),
            None => self.shader.op(Op::Bitcast, to, &[self]),
        }
    }

    /// The bits as they lie in memory, zero-extended to a `U32`, or a `U64` for 8-byte types.
    pub(crate) fn bits(self) -> Val<'s> {
        match self.ty {
            Ty::Bool => self.cast(Ty::U32),
            ty if ty.bytes() == 8 => self.bitcast(Ty::U64),
            ty => self.bitcast(ty.unsigned()).cast(Ty::U32),
        }
    }

    /// Reads the low bytes of an unsigned integer as a `ty` in memory.
    pub(crate) fn read_as(self, ty: Ty) -> Val<'s> {
        match ty {
            Ty::Bool => self.cast(Ty::U8).ne(0),
            _ if ty.is_float() => self.bitcast(ty),
            _ => self.cast(ty),
        }
    }

    /// Restores the extension of a narrow integer whose upper bits an operation has changed.
    pub(super) fn wrapped(self) -> Val<'s> {
        let (s, ty) = (self.shader, self.ty);
        match ty {
            Ty::U8 | Ty::U16 => s.op(Op::BitwiseAnd, ty, &[self, s.u32(ty.mask() as u32)]),
            Ty::I8 | Ty::I16 => s.op(Op::BitFieldSExtract, ty, &[self, s.u32(0), s.u32(ty.bits())]),
            _ => self,
        }
    }

    fn int_to_int(self, to: Ty) -> Val<'s> {
        let (s, from) = (self.shader, self.ty);
        if let Some(bits) = self.known {
            return s.constant(to, from.number(bits) as u64);
        }
        let fits = to.range().0 <= from.range().0 && from.range().1 <= to.range().1;
        match (from.bytes() == 8, to.bytes() == 8) {
            (false, true) => wide::widen(self, to),
            (true, false) => self.halves()[0].cast(to),
            _ if fits => Val { ty: to, ..self },
            _ => Val { ty: to, ..self }.wrapped(),
        }
    }

    /// Rounds once, although a 64-bit integer is converted in parts.
    fn int_to_float(self, to: Ty) -> Val<'s> {
        let (s, signed) = (self.shader, self.ty.is_signed());
        if self.ty.bytes() < 8 {
            return s.op(if signed { Op::ConvertSToF } else { Op::ConvertUToF }, to, &[self]);
        }
        if to == Ty::F64 {
            let [low, high] = self.halves();
            let high = high.cast(Ty::int(4, signed)).cast(to);
            return high * s.float(to, 2f64.powi(32)) + low.cast(to);
        }
        let negative = if signed { self.lt(0) } else { s.bool(false) };
        let magnitude = negative.select(self.unary(Unary::Neg), self).bits();
        // Keep the top 32 bits, and in the lowest of them whether any bit was dropped.
        let dropped = s.u32(32) - magnitude.halves()[1].unary(Unary::LeadingZeros);
        let top = magnitude >> dropped;
        let sticky = (top << dropped).ne(magnitude).cast(Ty::U32);
        let scale = ((dropped + 127) << 23) | negative.select(s.u32(1 << 31), 0);
        (top.cast(Ty::U32) | sticky).cast(to) * scale.bitcast(to)
    }

    /// SPIR-V leaves a conversion out of range undefined, so only values within it are converted.
    fn float_to_int(self, to: Ty) -> Val<'s> {
        let s = self.shader;
        let (least, greatest) = to.range();
        let [low, high] = [least, greatest + 1].map(|bound| s.float(self.ty, bound as f64));
        let inside = (self.gt(low) & self.lt(high)).select(self, self.like(0));
        let mut result = inside.truncated(to);
        if to.is_signed() {
            result = self.le(low).select(result.like(least as u64), result);
        }
        self.ge(high).select(result.like(greatest as u64), result)
    }

    /// The whole part of a float that is within the range of `to`.
    fn truncated(self, to: Ty) -> Val<'s> {
        let s = self.shader;
        if to.bytes() < 8 {
            return s.op(
                if to.is_signed() { Op::ConvertFToS } else { Op::ConvertFToU },
                to,
                &[self],
            );
        }
        if to.is_signed() {
            let size = self.unary(Unary::Abs).truncated(Ty::U64).cast(to);
            return self.lt(self.like(0)).select(size.unary(Unary::Neg), size);
        }
        let [up, down] = [32, -32].map(|power| s.float(self.ty, 2f64.powi(power)));
        let high = (self * down).truncated(Ty::U32);
        Val::join((self - high.cast(self.ty) * up).truncated(Ty::U32), high)
    }
}
