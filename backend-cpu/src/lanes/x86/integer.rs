//! Instructions for lanes of integers and masks.

use iced_x86::Code::*;
use zipwise_core::ir::{Binary, Ty};

use super::codes::*;
use super::instruction::Operand::*;
use super::instruction::View;
use super::select::{Selector, Value};

impl Selector<'_> {
    pub(super) fn integer_binary(&mut self, op: Binary, ty: Ty, a: Value, b: Value) -> Value {
        let result = match op {
            Binary::Add => self.add(a, b),
            Binary::Sub => self.subtract(a, b),
            Binary::Mul => self.multiply(ty, a, b),
            Binary::MulHigh => self.high_half(ty, a, b),
            Binary::Shl | Binary::Shr => self.shift_each(op, ty, a, b),
            Binary::Div => return self.divide_each(a, b),
            Binary::And => return self.and(a, b),
            Binary::Or => return self.or(a, b),
            Binary::Xor => return self.xor(a, b),
            Binary::Min | Binary::Max => return self.extreme(op, ty, a, b),
            Binary::Eq => return self.commuting(sized(EQUAL, self.lane), a, b),
            Binary::Lt => return self.less(ty, a, b),
            Binary::Ne | Binary::Le => {
                let opposite = if op == Binary::Ne { Binary::Eq } else { Binary::Lt };
                let mask = self.integer_binary(opposite, ty, b, a);
                return self.xor_bits(mask, u64::MAX);
            }
            Binary::Rem => unreachable!("a listing has no remainder"),
        };
        self.wrapped(ty, result)
    }

    pub(super) fn add(&mut self, a: Value, b: Value) -> Value {
        self.commuting(sized(ADD, self.lane), a, b)
    }

    pub(super) fn subtract(&mut self, a: Value, b: Value) -> Value {
        self.op(sized(SUBTRACT, self.lane), a, b)
    }

    /// The low bits of each lane, as a number of type `ty`.
    pub(super) fn wrapped(&mut self, ty: Ty, a: Value) -> Value {
        if ty.bytes() == self.lane {
            return a;
        }
        let low = self.and_bits(a, ty.mask());
        if ty.is_signed() { self.sign_extended(low, ty.bits() - 1) } else { low }
    }

    /// Copies this bit to the bits above it, which are clear.
    pub(super) fn sign_extended(&mut self, a: Value, bit: u32) -> Value {
        let sign = self.splat(1 << bit);
        let biased = self.xor(a, sign);
        self.subtract(biased, sign)
    }

    /// Whether lanes of `ty` have to be compared as unsigned numbers.
    fn fills_sign(&self, ty: Ty) -> bool {
        !ty.is_signed() && ty.bytes() == self.lane
    }

    fn less(&mut self, ty: Ty, a: Value, b: Value) -> Value {
        let [a, b] = match self.fills_sign(ty) {
            true => [a, b].map(|x| self.xor_bits(x, 1 << (ty.bits() - 1))),
            false => [a, b],
        };
        self.op(sized(GREATER, self.lane), b, a)
    }

    fn extreme(&mut self, op: Binary, ty: Ty, a: Value, b: Value) -> Value {
        if self.lane == 8 {
            let less = self.less(ty, a, b);
            return if op == Binary::Min { self.blend(less, a, b) } else { self.blend(less, b, a) };
        }
        let family = match (op, self.fills_sign(ty)) {
            (Binary::Min, false) => MIN_SIGNED,
            (Binary::Min, true) => MIN_UNSIGNED,
            (_, false) => MAX_SIGNED,
            (_, true) => MAX_UNSIGNED,
        };
        self.commuting(sized(family, self.lane), a, b)
    }

    /// The product, or as much of it as fits in a lane.
    fn multiply(&mut self, ty: Ty, a: Value, b: Value) -> Value {
        match self.lane {
            2 => self.commuting(VEX_Vpmullw_ymm_ymm_ymmm256, a, b),
            4 => self.commuting(VEX_Vpmulld_ymm_ymm_ymmm256, a, b),
            _ if ty.bytes() < 8 => self.wide_product(ty.is_signed(), a, b),
            _ => {
                let [high, other] = [a, b].map(|x| self.upper_word(x));
                let [low, left, right] =
                    [(a, b), (high, b), (a, other)].map(|(a, b)| self.wide_product(false, a, b));
                let middle = self.add(left, right);
                let middle = self.op_by(VEX_Vpsllq_ymm_ymm_imm8, middle, 32);
                self.add(low, middle)
            }
        }
    }

    /// The 64-bit products of the low four of each eight bytes.
    fn wide_product(&mut self, is_signed: bool, a: Value, b: Value) -> Value {
        let codes = [VEX_Vpmuludq_ymm_ymm_ymmm256, VEX_Vpmuldq_ymm_ymm_ymmm256];
        self.commuting(codes[usize::from(is_signed)], a, b)
    }

    /// The high four of each eight bytes, in the place of the low four.
    pub(super) fn upper_word(&mut self, a: Value) -> Value {
        self.op_by(VEX_Vpsrlq_ymm_ymm_imm8, a, 32)
    }

    fn high_half(&mut self, ty: Ty, a: Value, b: Value) -> Value {
        match ty {
            _ if ty.bytes() < self.lane => {
                let product = self.multiply(ty, a, b);
                self.op_by(sized(SHIFT_RIGHT, self.lane), product, ty.bits())
            }
            Ty::U16 => self.commuting(VEX_Vpmulhuw_ymm_ymm_ymmm256, a, b),
            Ty::I16 => self.commuting(VEX_Vpmulhw_ymm_ymm_ymmm256, a, b),
            Ty::U32 | Ty::I32 => {
                let [high, other] = [a, b].map(|x| self.upper_word(x));
                let [even, odd] =
                    [(a, b), (high, other)].map(|(a, b)| self.wide_product(ty.is_signed(), a, b));
                let even = self.upper_word(even);
                let operands = [Read(self.held(even)), self.anywhere(odd), Immediate(0b1010_1010)];
                Value::In(self.compute(VEX_Vpblendd_ymm_ymm_ymmm256_imm8, View::Ymm, operands))
            }
            _ => {
                let [high, other] = [a, b].map(|x| self.upper_word(x));
                let [low, left, right, top] = [(a, b), (high, b), (a, other), (high, other)]
                    .map(|(a, b)| self.wide_product(false, a, b));
                let carry = self.upper_word(low);
                let first = self.add(left, carry);
                let rest = self.and_bits(first, u32::MAX.into());
                let second = self.add(right, rest);
                let [first, second] = [first, second].map(|x| self.upper_word(x));
                let carries = self.add(first, second);
                self.add(top, carries)
            }
        }
    }

    /// A shift by a constant.
    pub(super) fn shift(&mut self, op: Binary, ty: Ty, a: Value, bits: u32) -> Value {
        if op == Binary::Shl {
            let shifted = self.op_by(sized(SHIFT_LEFT, self.lane), a, bits);
            return if self.lane == 1 {
                self.and_bits(shifted, 0xff << bits)
            } else {
                self.wrapped(ty, shifted)
            };
        }
        match (self.lane, ty.is_signed()) {
            (2, true) => return self.op_by(VEX_Vpsraw_ymm_ymm_imm8, a, bits),
            (4, true) => return self.op_by(VEX_Vpsrad_ymm_ymm_imm8, a, bits),
            _ => {}
        }
        let shifted = self.op_by(sized(SHIFT_RIGHT, self.lane), a, bits);
        let shifted = if self.lane == 1 { self.and_bits(shifted, 0xff >> bits) } else { shifted };
        if ty.is_signed() { self.sign_extended(shifted, 8 * self.lane - 1 - bits) } else { shifted }
    }

    /// A shift of each lane by a count of its own. Counts are `U32`s, so lanes are as wide as those.
    fn shift_each(&mut self, op: Binary, ty: Ty, a: Value, counts: Value) -> Value {
        let counts = self.and_bits(counts, (ty.bits() - 1).into());
        match (op, self.lane, ty.is_signed()) {
            (Binary::Shl, 4, _) => self.op(VEX_Vpsllvd_ymm_ymm_ymmm256, a, counts),
            (Binary::Shl, ..) => self.op(VEX_Vpsllvq_ymm_ymm_ymmm256, a, counts),
            (_, 4, false) => self.op(VEX_Vpsrlvd_ymm_ymm_ymmm256, a, counts),
            (_, 4, true) => self.op(VEX_Vpsravd_ymm_ymm_ymmm256, a, counts),
            (.., false) => self.op(VEX_Vpsrlvq_ymm_ymm_ymmm256, a, counts),
            (.., true) => {
                let zero = self.splat(0);
                let sign = self.less(ty, a, zero);
                let positive = self.xor(a, sign);
                let shifted = self.op(VEX_Vpsrlvq_ymm_ymm_ymmm256, positive, counts);
                self.xor(shifted, sign)
            }
        }
    }
}
