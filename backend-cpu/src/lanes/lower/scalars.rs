//! Operations on scalars, with constants folded.

use zipwise_core::ir::Ty;

use super::builder::Builder;
use crate::lanes::listing::{Class, Expr, Reg, Relation, Scalar, Test};

impl Builder<'_> {
    /// `a op b`. An added constant moves outwards, so that neighbouring addresses share the rest.
    pub(super) fn scalar(&mut self, op: Scalar, a: Reg, b: Reg) -> Reg {
        use Scalar::*;
        let ((root, added), (other, also)) = (self.summands(a), self.summands(b));
        match (op, self.known_bits(a), self.known_bits(b)) {
            (_, Some(a), Some(b)) => self.number(op.apply(a, b)),
            (Add | Mul | And | Or | Xor, Some(_), _) => self.scalar(op, b, a),
            (Add | Sub | Or | Xor | Shl | Shr | Sar, _, Some(0)) => a,
            (Mul | And, _, Some(0)) => b,
            (Sub, _, Some(bits)) => self.scalar_by(Add, a, bits.wrapping_neg()),
            (Add, _, Some(bits)) if added != 0 => {
                self.scalar_by(Add, root, added.wrapping_add(bits))
            }
            (Add, _, None) if added != 0 || also != 0 => {
                let sum = self.scalar(Add, root, other);
                self.scalar_by(Add, sum, added.wrapping_add(also))
            }
            (Mul | Shl, _, Some(bits)) if added != 0 => {
                let product = self.scalar(op, root, b);
                self.scalar_by(Add, product, op.apply(added, bits))
            }
            (Mul | Div, _, Some(bits)) if bits.is_power_of_two() => {
                self.scalar_by(if op == Mul { Shl } else { Shr }, a, bits.ilog2().into())
            }
            _ => self.emit(Class::Scalar, Expr::Scalar(op, a, b)),
        }
    }

    /// A scalar and a constant whose sum is `a`.
    pub(super) fn summands(&self, a: Reg) -> (Reg, u64) {
        match self.expr(a) {
            Some(Expr::Scalar(Scalar::Add, root, b)) if let Some(bits) = self.known_bits(b) => {
                (root, bits)
            }
            _ => (a, 0),
        }
    }

    pub(super) fn scalar_by(&mut self, op: Scalar, a: Reg, bits: u64) -> Reg {
        let b = self.number(bits);
        self.scalar(op, a, b)
    }

    /// The low bits of `a` as a number of type `ty`.
    pub(super) fn extend(&mut self, ty: Ty, a: Reg) -> Reg {
        match self.known_bits(a) {
            _ if ty.bytes() == 8 => a,
            Some(bits) => self.number(ty.number(bits & ty.mask()) as u64),
            None => self.emit(Class::Scalar, Expr::Extend(ty, a)),
        }
    }

    pub(super) fn choose(&mut self, test: Test, a: Reg, b: Reg) -> Reg {
        match (self.known_bits(test.1), self.known_bits(test.2)) {
            (Some(left), Some(right)) => [b, a][usize::from(test.0.holds(left, right))],
            _ if a == b => a,
            _ => self.emit(Class::Scalar, Expr::Choose(test, a, b)),
        }
    }

    pub(super) fn choose_bits(&mut self, test: Test, a: u64, b: u64) -> Reg {
        let (a, b) = (self.number(a), self.number(b));
        self.choose(test, a, b)
    }

    /// The lesser of two unsigned scalars.
    pub(super) fn least(&mut self, a: Reg, b: Reg) -> Reg {
        self.choose(Test(Relation::Below, a, b), a, b)
    }

    /// The test that a scalar bool is true.
    pub(super) fn test(&mut self, truth: Reg) -> Test {
        let (no, yes) = (self.number(0), self.number(1));
        match self.expr(truth) {
            Some(Expr::Choose(test, a, b)) if (a, b) == (yes, no) => test,
            _ => Test(Relation::NotEqual, truth, no),
        }
    }
}
