//! Instructions for `as`. AVX2 converts only between floats and `I32`s, and does not saturate.

use iced_x86::Code::*;
use zipwise_core::ir::Ty;

use super::codes::*;
use super::float::of;
use super::instruction::Operand::*;
use super::instruction::View;
use super::select::{Selector, Value};

const TWO_16: f64 = (1_u64 << 16) as f64;
const TWO_31: f64 = (1_u64 << 31) as f64;
const TWO_32: f64 = (1_u64 << 32) as f64;
const TWO_52: f64 = (1_u64 << 52) as f64;
const TWO_63: f64 = (1_u64 << 63) as f64;
/// With this added, a small whole `F64` has its integer in its low bits.
const CARRIER: f64 = 1.5 * TWO_52;

impl Selector<'_> {
    pub(super) fn cast(&mut self, from: Ty, to: Ty, a: Value) -> Value {
        match (from, to) {
            (Ty::Bool, _) => self.and_bits(a, 1),
            (Ty::F32, Ty::F64) => {
                let pairs = self.op_by(VEX_Vpshufd_ymm_ymmm256_imm8, a, 0b1000);
                let packed = self.op_by(VEX_Vpermq_ymm_ymmm256_imm8, pairs, 0b1000);
                let packed = Anywhere(self.held(packed).low());
                Value::In(self.compute(VEX_Vcvtps2pd_ymm_xmmm128, View::Ymm, [packed]))
            }
            (Ty::F64, Ty::F32) => {
                let a = self.anywhere(a);
                let packed = self.compute(VEX_Vcvtpd2ps_xmm_ymmm256, View::Xmm, [a]).low();
                Value::In(self.compute(VEX_Vpmovzxdq_ymm_xmmm128, View::Ymm, [Anywhere(packed)]))
            }
            (Ty::F32, _) => self.single_to_integer(to, a),
            (Ty::F64, _) => self.double_to_integer(to, a),
            (Ty::U32, Ty::F32) => {
                let halves = [self.op_by(VEX_Vpsrld_ymm_ymm_imm8, a, 16), self.and_bits(a, 0xffff)];
                let [high, low] = halves.map(|half| self.op_of(VEX_Vcvtdq2ps_ymm_ymmm256, half));
                let scale = self.float(to, TWO_16);
                self.multiply_add(to, high, scale, low)
            }
            (_, Ty::F32) => self.op_of(VEX_Vcvtdq2ps_ymm_ymmm256, a),
            (_, Ty::F64) => self.integer_to_double(from, a),
            _ if to.range().0 <= from.range().0 && from.range().1 <= to.range().1 => a,
            _ => self.wrapped(to, a),
        }
    }

    /// Converts the bits of an `f16` to an `F32`, or the reverse.
    pub(super) fn half(&mut self, to: Ty, a: Value) -> Value {
        if to == Ty::F32 {
            let pairs = self.op(VEX_Vpackusdw_ymm_ymm_ymmm256, a, a);
            let packed = self.op_by(VEX_Vpermq_ymm_ymmm256_imm8, pairs, 0b1000);
            let packed = Anywhere(self.held(packed).low());
            return Value::In(self.compute(VEX_Vcvtph2ps_ymm_xmmm128, View::Ymm, [packed]));
        }
        let operands = [Read(self.held(a)), Immediate(Rounding::Even as i64)];
        let packed = self.compute(VEX_Vcvtps2ph_xmmm128_ymm_imm8, View::Xmm, operands).low();
        let bits = Value::In(self.compute(extending(2, 4, false), View::Ymm, [Anywhere(packed)]));
        if self.lane == 8 { self.wrapped(to, bits) } else { bits }
    }

    fn integer_to_double(&mut self, from: Ty, a: Value) -> Value {
        let subtract = of(SUBTRACT_FLOATS, Ty::F64);
        if from.bytes() < 8 {
            let carrier = self.float(Ty::F64, CARRIER);
            let carried = self.add(a, carrier);
            return self.op(subtract, carried, carrier);
        }
        // Each half becomes the significand of a float. Only their sum is rounded.
        let (two_84, bias) = (TWO_52 * TWO_32, u64::from(from.is_signed()) << 31);
        let (low, high) = (self.and_bits(a, u32::MAX.into()), self.upper_word(a));
        let (low, high) =
            (self.xor_bits(low, TWO_52.to_bits()), self.xor_bits(high, two_84.to_bits() | bias));
        let surplus = self.float(Ty::F64, two_84 + TWO_52 + bias as f64 * TWO_32);
        let high = self.op(subtract, high, surplus);
        self.op(of(ADD_FLOATS, Ty::F64), high, low)
    }

    /// `a` within the bounds, with 0 for NaN.
    fn clamped(&mut self, ty: Ty, a: Value, bounds: [f64; 2]) -> Value {
        let a = match bounds[0] {
            0.0 => a,
            _ => {
                let is_number = self.compare(ty, Predicate::Ordered, a, a);
                self.and(a, is_number)
            }
        };
        let [least, greatest] = bounds.map(|bound| self.float(ty, bound));
        let raised = self.op(of(MAX_FLOATS, ty), a, least);
        self.op(of(MIN_FLOATS, ty), raised, greatest)
    }

    /// The mask of where `a` is at least `bound`.
    fn reaches(&mut self, ty: Ty, a: Value, bound: f64) -> Value {
        let bound = self.float(ty, bound);
        self.compare(ty, Predicate::LessOrEqual, bound, a)
    }

    fn single_to_integer(&mut self, to: Ty, a: Value) -> Value {
        let (least, greatest) = to.range();
        let a = self.clamped(Ty::F32, a, [least as f64, greatest as f64]);
        // What is too large for an `I32` converts to `I32::MIN`.
        let whole = self.op_of(VEX_Vcvttps2dq_ymm_ymmm256, a);
        let whole = match to {
            Ty::I32 => {
                let is_too_large = self.reaches(Ty::F32, a, TWO_31);
                self.xor(whole, is_too_large)
            }
            Ty::U32 => {
                let (is_high, half) =
                    (self.reaches(Ty::F32, a, TWO_31), self.float(Ty::F32, TWO_31));
                let rest = self.op(of(SUBTRACT_FLOATS, Ty::F32), a, half);
                let rest = self.op_of(VEX_Vcvttps2dq_ymm_ymmm256, rest);
                let (rest, is_too_large) =
                    (self.and(rest, is_high), self.reaches(Ty::F32, a, TWO_32));
                let both = self.or(whole, rest);
                self.or(both, is_too_large)
            }
            _ => whole,
        };
        if self.lane == 8 { self.wrapped(to, whole) } else { whole }
    }

    fn double_to_integer(&mut self, to: Ty, a: Value) -> Value {
        let ((least, greatest), ty) = (to.range(), Ty::F64);
        let end = if to.is_signed() { TWO_63 } else { 2.0 * TWO_63 };
        let clamped = self.clamped(ty, a, [least as f64, (greatest as f64).min(end.next_down())]);
        let whole = self.round(ty, clamped, Rounding::ToZero);
        if to.bytes() < 8 {
            return self.small_to_integer(whole);
        }
        let (down, back) = (self.float(ty, 1.0 / TWO_32), self.float(ty, -TWO_32));
        let high = self.op(of(MULTIPLY_FLOATS, ty), whole, down);
        let high = self.round(ty, high, Rounding::Down);
        let low = self.multiply_add(ty, high, back, whole);
        let (high, low) = (self.small_to_integer(high), self.small_to_integer(low));
        let high = self.op_by(VEX_Vpsllq_ymm_ymm_imm8, high, 32);
        let (both, is_too_large) = (self.or(high, low), self.reaches(ty, a, end));
        let rest = self.and_bits(is_too_large, greatest as u64);
        self.or(both, rest)
    }

    /// The integer of a whole `F64` of at most 51 bits.
    fn small_to_integer(&mut self, whole: Value) -> Value {
        let carrier = self.float(Ty::F64, CARRIER);
        let carried = self.op(of(ADD_FLOATS, Ty::F64), whole, carrier);
        self.subtract(carried, carrier)
    }
}
