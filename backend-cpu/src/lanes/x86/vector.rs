//! Instructions for lanes, whatever their type.

use iced_x86::Code::{self, *};
use zipwise_core::ir::Ty;

use super::codes::{BROADCAST, sized};
use super::instruction::Operand::*;
use super::instruction::View;
use super::select::{Selector, Value};
use crate::lanes::listing::Expr;

impl Selector<'_> {
    /// One part of `expr`, whose type is `ty`, from that part of each of its operands.
    pub(super) fn vector(&mut self, ty: Ty, expr: Expr, operands: &[Value], part: u32) -> Value {
        match (expr, operands) {
            (Expr::Splat(_), &[scalar]) => {
                let scalar = self.anywhere(scalar);
                let low = self.compute(VEX_Vmovq_xmm_rm64, View::Xmm, [scalar]).low();
                Value::In(self.compute(sized(BROADCAST, self.lane), View::Ymm, [Anywhere(low)]))
            }
            (Expr::Steps(stride), _) => {
                let first = part * self.lanes();
                self.constant(|lane| {
                    ty.number((stride * i64::from(first + lane)) as u64 & ty.mask()) as u64
                })
            }
            (Expr::Gather(..), &[start, offsets]) => self.gather(ty, start, offsets),
            (Expr::Item(array, _), &[index]) => self.item(array, index, part),
            (Expr::Unary(op, _), &[a]) => self.float_unary(op, ty, a),
            (Expr::Binary(op, left, right), &[a, b]) => match self.ty(left) {
                ty if ty.is_float() => {
                    self.float_binary(op, ty, [a, b], self.listing.register(right).constant)
                }
                ty => self.integer_binary(op, ty, a, b),
            },
            (Expr::Shift(op, _, bits), &[a]) => self.shift(op, ty, a, bits),
            (Expr::MulAdd(..), &[a, b, c]) => self.multiply_add(ty, a, b, c),
            (Expr::Select(.., otherwise), &[mask, a, b]) => {
                match self.listing.register(otherwise).constant {
                    Some(0) => self.and(mask, a),
                    _ => self.blend(mask, a, b),
                }
            }
            (Expr::Cast(from), &[a]) => self.cast(self.ty(from), ty, a),
            (Expr::Bitcast(_), &[a]) if ty.is_float() => a,
            (Expr::Bitcast(_), &[a]) => self.wrapped(ty, a),
            (Expr::Half(_), &[a]) => self.half(ty, a),
            _ => unreachable!("{expr:?} gives no lanes"),
        }
    }

    /// An instruction that takes two vectors.
    pub(super) fn op(&mut self, code: Code, a: Value, b: Value) -> Value {
        let operands = [Read(self.held(a)), self.anywhere(b)];
        Value::In(self.compute(code, View::Ymm, operands))
    }

    /// [`Selector::op`], where the order does not matter.
    pub(super) fn commuting(&mut self, code: Code, a: Value, b: Value) -> Value {
        if let Value::At(_) = a { self.op(code, b, a) } else { self.op(code, a, b) }
    }

    /// An instruction that takes a vector and a number.
    pub(super) fn op_by(&mut self, code: Code, a: Value, number: u32) -> Value {
        let operands = [Read(self.held(a)), Immediate(number.into())];
        Value::In(self.compute(code, View::Ymm, operands))
    }

    /// An instruction that takes one vector.
    pub(super) fn op_of(&mut self, code: Code, a: Value) -> Value {
        let a = self.anywhere(a);
        Value::In(self.compute(code, View::Ymm, [a]))
    }

    pub(super) fn and(&mut self, a: Value, b: Value) -> Value {
        self.commuting(VEX_Vpand_ymm_ymm_ymmm256, a, b)
    }

    pub(super) fn or(&mut self, a: Value, b: Value) -> Value {
        self.commuting(VEX_Vpor_ymm_ymm_ymmm256, a, b)
    }

    pub(super) fn xor(&mut self, a: Value, b: Value) -> Value {
        self.commuting(VEX_Vpxor_ymm_ymm_ymmm256, a, b)
    }

    pub(super) fn and_bits(&mut self, a: Value, bits: u64) -> Value {
        let bits = self.splat(bits);
        self.and(a, bits)
    }

    pub(super) fn xor_bits(&mut self, a: Value, bits: u64) -> Value {
        let bits = self.splat(bits);
        self.xor(a, bits)
    }

    /// `a` where `mask` is set, and else `b`.
    pub(super) fn blend(&mut self, mask: Value, a: Value, b: Value) -> Value {
        let operands = [Read(self.held(b)), self.anywhere(a), Read(self.held(mask))];
        Value::In(self.compute(VEX_Vpblendvb_ymm_ymm_ymmm256_ymm, View::Ymm, operands))
    }
}
