//! The IR's operations, on lines where they can be and else on lanes.

use zipwise_core::ir::{Binary, Ty, Unary};

use super::Outlook;
use super::builder::Builder;
use crate::lanes::listing::{Class, Expr, Reg, Scalar};

/// A value of the IR, for each row of a block.
///
/// If `reg` is a scalar, it is a line: row `r` of the run has `reg + stride * r`, wrapped to `ty`.
/// Floats are never lines.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Val {
    pub(super) ty: Ty,
    pub(super) reg: Reg,
    pub(super) stride: i64,
}

impl Val {
    /// A scalar that every row shares, or lanes.
    pub(super) fn uniform(ty: Ty, reg: Reg) -> Val {
        Val { ty, reg, stride: 0 }
    }
}

impl Builder<'_> {
    pub(super) fn is_line(&self, a: Val) -> bool {
        self.class(a.reg) == Class::Scalar
    }

    /// Whether it is a scalar that every row shares.
    pub(super) fn is_uniform(&self, a: Val) -> bool {
        self.is_line(a) && a.stride == 0
    }

    /// The extended bits of a constant integer or bool.
    pub(super) fn known(&self, a: Val) -> Option<u64> {
        self.known_bits(a.reg).filter(|_| self.is_uniform(a))
    }

    /// The constant with the low bits of `bits`.
    pub(super) fn literal(&mut self, ty: Ty, bits: u64) -> Val {
        let reg = self.number(ty.number(bits & ty.mask()) as u64);
        self.shared(ty, reg)
    }

    /// The value whose bits are in a scalar.
    pub(super) fn shared(&mut self, ty: Ty, reg: Reg) -> Val {
        Val::uniform(ty, if ty.is_float() { self.splat(ty, reg) } else { reg })
    }

    fn splat(&mut self, ty: Ty, reg: Reg) -> Reg {
        match self.known_bits(reg) {
            Some(bits) => self.constant(Class::Same(ty), bits),
            None => self.emit(Class::Same(ty), Expr::Splat(reg)),
        }
    }

    /// The same value, in lanes.
    pub(super) fn in_lanes(&mut self, a: Val) -> Val {
        if !self.is_line(a) {
            return a;
        }
        if a.ty == Ty::Bool {
            let zero = self.number(0);
            let mask = self.scalar(Scalar::Sub, zero, a.reg);
            return Val::uniform(a.ty, self.splat(a.ty, mask));
        }
        if a.stride == 0 {
            return Val::uniform(a.ty, self.splat(a.ty, a.reg));
        }
        let risen = self.scalar_by(Scalar::Mul, self.first, a.stride as u64);
        let start = self.scalar(Scalar::Add, a.reg, risen);
        let start = self.extend(a.ty, start);
        let (start, steps) = (self.splat(a.ty, start), Expr::Steps(a.stride));
        let steps = self.emit(Class::Lanes(a.ty), steps);
        self.lanes(a.ty, Expr::Binary(Binary::Add, start, steps))
    }

    /// Computes `expr`, whose operands are in lanes.
    pub(super) fn lanes(&mut self, ty: Ty, expr: Expr) -> Val {
        let is_same = expr.operands().iter().all(|&a| matches!(self.class(a), Class::Same(_)));
        Val::uniform(ty, self.emit(if is_same { Class::Same(ty) } else { Class::Lanes(ty) }, expr))
    }

    pub(super) fn unary(&mut self, op: Unary, a: Val) -> Val {
        match op {
            Unary::Usual => self.literal(Ty::Bool, 0),
            Unary::Not if a.ty == Ty::Bool && self.is_line(a) => {
                let test = self.test(a.reg).negated();
                Val::uniform(a.ty, self.choose_bits(test, 1, 0))
            }
            Unary::Not => self.binary_by(Binary::Xor, a, u64::MAX),
            Unary::Neg if a.ty.is_int() => {
                let zero = self.literal(a.ty, 0);
                self.binary(Binary::Sub, zero, a)
            }
            Unary::CountOnes | Unary::LeadingZeros | Unary::TrailingZeros => self.count_bits(op, a),
            Unary::ReverseBits => self.reverse_bits(a),
            Unary::Relax | Unary::Restore => a,
            Unary::Neg | Unary::Abs | Unary::Sqrt => self.lanes(a.ty, Expr::Unary(op, a.reg)),
            Unary::Floor | Unary::Ceil | Unary::Trunc | Unary::RoundEven => {
                self.lanes(a.ty, Expr::Unary(op, a.reg))
            }
        }
    }

    /// Any operation but the remainder of floats.
    pub(super) fn binary(&mut self, op: Binary, a: Val, b: Val) -> Val {
        if self.is_line(a)
            && self.is_line(b)
            && let Some(line) = self.line_binary(op, a, b)
        {
            return line;
        }
        let ty = op.result(a.ty, b.ty).expect("the IR is valid");
        match (op, self.known(a), self.known(b)) {
            (Binary::Div | Binary::Rem, ..) if ty.is_int() => self.divide(op, a, b),
            (Binary::MulHigh, ..) if ty == Ty::I64 => self.signed_high_half(a, b),
            (Binary::And | Binary::Or, Some(_), None) => self.binary(op, b, a),
            (Binary::And | Binary::Or, _, Some(bits)) if ty == Ty::Bool => {
                if (bits == 1) == (op == Binary::And) { a } else { b }
            }
            (Binary::Shl | Binary::Shr, _, Some(bits)) => {
                let a = self.in_lanes(a);
                match bits as u32 % ty.bits() {
                    0 => a,
                    bits => self.lanes(ty, Expr::Shift(op, a.reg, bits)),
                }
            }
            (Binary::Mul, _, Some(bits)) if bits.is_power_of_two() => {
                self.binary_by(Binary::Shl, a, bits.ilog2().into())
            }
            _ => {
                let (a, b) = (self.in_lanes(a), self.in_lanes(b));
                self.lanes(ty, Expr::Binary(op, a.reg, b.reg))
            }
        }
    }

    /// An operation with a constant.
    pub(super) fn binary_by(&mut self, op: Binary, a: Val, bits: u64) -> Val {
        let ty = if matches!(op, Binary::Shl | Binary::Shr) { Ty::U32 } else { a.ty };
        let b = self.literal(ty, bits);
        self.binary(op, a, b)
    }

    pub(super) fn select(&mut self, cond: Val, a: Val, b: Val) -> Val {
        if let Some(truth) = self.known(cond) {
            return if truth == 0 { b } else { a };
        }
        if a == b {
            return a;
        }
        if [cond, a, b].iter().all(|&x| self.is_line(x)) {
            let test = self.test(cond.reg);
            if a.stride == b.stride {
                return Val { reg: self.choose(test, a.reg, b.reg), ..a };
            }
            // As with `min`, the side that stands still is taken to be an edge.
            if self.outlook > Outlook::General && (a.stride == 0 || b.stride == 0) {
                self.require(if b.stride == 0 { test } else { test.negated() });
                return if b.stride == 0 { a } else { b };
            }
        }
        let [cond, a, b] = [cond, a, b].map(|x| self.in_lanes(x));
        self.lanes(a.ty, Expr::Select(cond.reg, a.reg, b.reg))
    }

    pub(super) fn cast(&mut self, a: Val, ty: Ty) -> Val {
        if a.ty == ty {
            return a;
        }
        if self.is_line(a) && ty.is_int() {
            return self.line_cast(a, ty);
        }
        // A position or a count is nearly always small, and then needs no wide lanes.
        if self.is_line(a) && a.ty.is_wide_int() && self.outlook > Outlook::General {
            let (unsigned, end) = (Val { ty: Ty::U64, ..a }, self.literal(Ty::U64, 1 << 31));
            self.require_less(unsigned, end, true);
            return self.cast(Val { ty: Ty::I32, ..a }, ty);
        }
        let a = match (a.ty, ty) {
            (Ty::Bool, Ty::F32 | Ty::F64) => self.cast(a, Ty::I32),
            (Ty::F32, Ty::U64 | Ty::I64) => self.cast(a, Ty::F64),
            (Ty::U64 | Ty::I64, Ty::F32) => self.rounded_to_odd(a),
            _ => self.in_lanes(a),
        };
        let a = self.in_lanes(a);
        self.lanes(ty, Expr::Cast(a.reg))
    }

    pub(super) fn bitcast(&mut self, a: Val, ty: Ty) -> Val {
        if a.ty.is_int() && ty.is_int() {
            return self.cast(a, ty);
        }
        let a = self.in_lanes(a);
        self.lanes(ty, Expr::Bitcast(a.reg))
    }

    /// Converts the bits of an `f16` to an `F32`, or the reverse.
    pub(super) fn half(&mut self, a: Val, ty: Ty) -> Val {
        let a = self.in_lanes(a);
        self.lanes(ty, Expr::Half(a.reg))
    }
}
