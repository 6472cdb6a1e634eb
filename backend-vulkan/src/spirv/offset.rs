//! Takes the constants out of an index. A load then adds them itself, and the reads of neighbouring
//! items share one address. Where the rest is known to be a multiple, they share a whole unit.

use rspirv::spirv::Word;
use zipwise_core::ir::{Binary, Ty};

use super::Val;

/// How many operations deep an index is taken apart.
const DEPTH: u32 = 8;

/// What is known of an integer of 32 bits.
#[derive(Clone, Copy)]
pub(super) enum Term {
    /// It is a sum, a difference or a product. Each operand has its id, and its bits if it is a constant.
    Made(Binary, [(Word, Option<u64>); 2]),
    /// It ends in so many zeros.
    Multiple(u32),
}

impl<'s> Val<'s> {
    /// Notes that it is `op` of these operands.
    pub(super) fn made_by(self, op: Binary, operands: [Val<'s>; 2]) -> Val<'s> {
        if self.ty.bytes() == 4 {
            let term = Term::Made(op, operands.map(|x| (x.id, x.known)));
            self.shader.terms.borrow_mut().insert(self.id, term);
        }
        self
    }

    /// Notes that it is a multiple of a power of two.
    pub(crate) fn multiple_of(self, factor: u32) -> Val<'s> {
        if factor > 1 {
            let low = self.cast(Ty::U32);
            self.shader.terms.borrow_mut().insert(low.id, Term::Multiple(factor.ilog2()));
        }
        self
    }

    /// The `unit` at this index, out of the widest one in which it has a known place, so that the driver finds
    /// the same read for neighbouring indices. `load` reads a unit of up to `widest` bytes.
    pub(crate) fn in_widest_unit(
        self,
        [unit, widest]: [u32; 2],
        load: impl Fn(u32, Val<'s>) -> Vec<Val<'s>>,
    ) -> Vec<Val<'s>> {
        if widest <= unit || self.ty != Ty::U32 || self.known.is_some() {
            return load(unit, self);
        }
        let (rest, offset) = self.without_offset();
        let zeros = rest.low_zeros().min((widest / unit).ilog2());
        if zeros == 0 {
            return load(unit, self);
        }
        let wide = (rest.cast(Ty::I32) >> zeros).cast(Ty::U32) + (offset >> zeros) as u32;
        let byte = offset.rem_euclid(1 << zeros) as u32 * unit;
        let words = &load(unit << zeros, wide)[byte as usize / 4..];
        match unit {
            1 | 2 => vec![(words[0] >> (byte % 4 * 8)) & ((1 << (8 * unit)) - 1)],
            _ => words[..unit as usize / 4].to_vec(),
        }
    }

    /// How many zeros a `U32` is known to end in.
    pub(crate) fn low_zeros(self) -> u32 {
        self.zeros(DEPTH)
    }

    fn zeros(self, depth: u32) -> u32 {
        let term = self.shader.terms.borrow().get(&self.id).copied();
        match term {
            Some(Term::Multiple(zeros)) => zeros,
            Some(Term::Made(op, operands)) if depth > 0 => {
                let [a, b] = self.operands(operands).map(|operand| operand.zeros(depth - 1));
                if op == Binary::Mul { a + b } else { a.min(b) }
            }
            _ => self.known.map_or(0, |bits| (bits as u32).trailing_zeros()),
        }
    }

    fn operands(self, operands: [(Word, Option<u64>); 2]) -> [Val<'s>; 2] {
        operands.map(|(id, known)| Val { shader: self.shader, id, ty: Ty::U32, known })
    }

    /// A `U32` and a constant of less than 2^30 in size, whose sum wraps to this `U32`.
    pub(crate) fn without_offset(self) -> (Val<'s>, i32) {
        let (rest, offset) = self.split(DEPTH);
        if (offset as i32).unsigned_abs() < 1 << 30 { (rest, offset as i32) } else { (self, 0) }
    }

    fn split(self, depth: u32) -> (Val<'s>, u32) {
        let (s, term) = (self.shader, self.shader.terms.borrow().get(&self.id).copied());
        let Some(Term::Made(op, operands)) = term.filter(|_| depth > 0) else {
            return self.known.map_or((self, 0), |bits| (s.u32(0), bits as u32));
        };
        let [a, b] = self.operands(operands);
        let [(a, x), (b, y)] = match (op, a.known, b.known) {
            (Binary::Mul, None, None) => return (self, 0),
            (Binary::Mul, None, Some(factor)) => [a.split(depth - 1), (b, factor as u32)],
            (Binary::Mul, Some(factor), _) => [(a, factor as u32), b.split(depth - 1)],
            _ => [a, b].map(|operand| operand.split(depth - 1)),
        };
        let offset = match op {
            Binary::Add => x.wrapping_add(y),
            Binary::Sub => x.wrapping_sub(y),
            _ => x.wrapping_mul(y),
        };
        if offset == 0 { (self, 0) } else { (a.binary(op, b), offset) }
    }
}
