//! Takes the constants out of an index. A load then adds them itself, and the reads of neighbouring
//! items share one address.

use rspirv::spirv::Word;
use zipwise_core::ir::{Binary, Ty};

use super::Val;

/// How many operations deep an index is taken apart.
const DEPTH: u32 = 8;

/// A sum, a difference or a product of 32 bits, with the id of each operand and its bits if it is a constant.
#[derive(Clone, Copy)]
pub(super) struct Term(Binary, [(Word, Option<u64>); 2]);

impl<'s> Val<'s> {
    /// Notes that it is `op` of these operands.
    pub(super) fn made_by(self, op: Binary, operands: [Val<'s>; 2]) -> Val<'s> {
        if self.ty.bytes() == 4 {
            self.shader
                .terms
                .borrow_mut()
                .insert(self.id, Term(op, operands.map(|x| (x.id, x.known))));
        }
        self
    }

    /// A `U32` and a constant of less than 2^30 in size, whose sum wraps to this `U32`.
    pub(super) fn without_offset(self) -> (Val<'s>, i32) {
        let (rest, offset) = self.split(DEPTH);
        if (offset as i32).unsigned_abs() < 1 << 30 { (rest, offset as i32) } else { (self, 0) }
    }

    fn split(self, depth: u32) -> (Val<'s>, u32) {
        let (s, term) = (self.shader, self.shader.terms.borrow().get(&self.id).copied());
        let Some(Term(op, operands)) = term.filter(|_| depth > 0) else {
            return self.known.map_or((self, 0), |bits| (s.u32(0), bits as u32));
        };
        let [a, b] = operands.map(|(id, known)| Val { shader: s, id, ty: Ty::U32, known });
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
