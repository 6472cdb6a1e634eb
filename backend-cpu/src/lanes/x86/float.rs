//! Instructions for lanes of floats.

use iced_x86::Code::{self, *};
use zipwise_core::ir::{Binary, Ty, Unary};

use super::codes::*;
use super::instruction::Operand::*;
use super::instruction::View;
use super::select::{Selector, Value};

/// The member of a family for floats of type `ty`.
pub(super) fn of(family: [Code; 2], ty: Ty) -> Code {
    family[usize::from(ty == Ty::F64)]
}

impl Selector<'_> {
    /// `number` in each lane, as a `ty`.
    pub(super) fn float(&mut self, ty: Ty, number: f64) -> Value {
        self.splat(if ty == Ty::F64 { number.to_bits() } else { (number as f32).to_bits().into() })
    }

    pub(super) fn float_unary(&mut self, op: Unary, ty: Ty, a: Value) -> Value {
        let sign = 1 << (ty.bits() - 1);
        match op {
            Unary::Neg => self.xor_bits(a, sign),
            Unary::Abs => self.and_bits(a, sign - 1),
            Unary::Sqrt => self.op_of(of(ROOT, ty), a),
            Unary::Floor => self.round(ty, a, Rounding::Down),
            Unary::Ceil => self.round(ty, a, Rounding::Up),
            Unary::Trunc => self.round(ty, a, Rounding::ToZero),
            Unary::RoundEven => self.round(ty, a, Rounding::Even),
            _ => unreachable!("a listing has no {op:?}"),
        }
    }

    pub(super) fn round(&mut self, ty: Ty, a: Value, rounding: Rounding) -> Value {
        self.op_by(of(ROUND, ty), a, rounding as u32)
    }

    /// `known` has the bits of `b`, if it is a constant.
    pub(super) fn float_binary(
        &mut self,
        op: Binary,
        ty: Ty,
        [a, b]: [Value; 2],
        known: Option<u64>,
    ) -> Value {
        let predicate = match op {
            Binary::Add => return self.commuting(of(ADD_FLOATS, ty), a, b),
            Binary::Sub => return self.op(of(SUBTRACT_FLOATS, ty), a, b),
            Binary::Mul => return self.commuting(of(MULTIPLY_FLOATS, ty), a, b),
            Binary::Div => return self.op(of(DIVIDE_FLOATS, ty), a, b),
            Binary::Min | Binary::Max => return self.float_extreme(op, ty, [a, b], known),
            Binary::Eq => Predicate::Equal,
            Binary::Ne => Predicate::NotEqual,
            Binary::Lt => Predicate::Less,
            Binary::Le => Predicate::LessOrEqual,
            _ => unreachable!("a listing has no {op:?} of floats"),
        };
        let mask = self.compare(ty, predicate, a, b);
        // The mask of an `F32` has to fill a wider lane.
        if ty.bytes() < self.lane {
            self.op_by(VEX_Vpshufd_ymm_ymmm256_imm8, mask, 0b1010_0000)
        } else {
            mask
        }
    }

    /// A mask of the size of `ty`.
    pub(super) fn compare(&mut self, ty: Ty, predicate: Predicate, a: Value, b: Value) -> Value {
        let operands = [Read(self.held(a)), self.anywhere(b), Immediate(predicate as i64)];
        Value::In(self.compute(of(COMPARE_FLOATS, ty), View::Ymm, operands))
    }

    /// `Min` or `Max`, which ignore NaN and put -0 below +0.
    fn float_extreme(
        &mut self,
        op: Binary,
        ty: Ty,
        [a, b]: [Value; 2],
        known: Option<u64>,
    ) -> Value {
        let code = of(if op == Binary::Min { MIN_FLOATS } else { MAX_FLOATS }, ty);
        let number = |bits| {
            if ty == Ty::F64 { f64::from_bits(bits) } else { f32::from_bits(bits as u32).into() }
        };
        let wins_ties = |b: f64| b != 0.0 || b.is_sign_negative() == (op == Binary::Min);
        if known.map(number).is_some_and(|b| !b.is_nan() && wins_ties(b)) {
            return self.op(code, a, b);
        }
        let [a, b] = [(a, b), (b, a)].map(|(x, other)| {
            let is_number = self.compare(ty, Predicate::Ordered, x, x);
            self.blend(is_number, x, other)
        });
        let (first, second) = (self.op(code, a, b), self.op(code, b, a));
        if op == Binary::Min { self.or(first, second) } else { self.and(first, second) }
    }

    pub(super) fn multiply_add(&mut self, ty: Ty, a: Value, b: Value, c: Value) -> Value {
        let (a, b) = if let Value::At(_) = b { (b, a) } else { (a, b) };
        let (factor, addend) = (Read(self.held(b)), self.anywhere(c));
        let result = self.copied(a);
        self.emit(of(MULTIPLY_ADD, ty), [Modify(result), factor, addend]);
        Value::In(result)
    }
}
