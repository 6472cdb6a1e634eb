//! Instructions for scalars.

use iced_x86::Code::{self, *};
use iced_x86::Register::{EDX, RAX, RDX};
use zipwise_core::ir::Ty;

use super::instruction::Operand::*;
use super::instruction::{Address, Base, INPUTS, View, Virtual};
use super::select::{Selector, Value};
use crate::lanes::listing::{Expr, Relation, Scalar, Test};

/// A scalar that fits in an instruction.
fn immediate(value: Value) -> Option<i32> {
    if let Value::Number(bits) = value { i32::try_from(bits as i64).ok() } else { None }
}

impl Selector<'_> {
    pub(super) fn scalar(&mut self, expr: Expr) -> Value {
        Value::In(match expr {
            Expr::Width => return Value::Number((self.parts * self.lanes()).into()),
            Expr::Input(ty, at) => self.read(ty, Address::new(Base::Fixed(INPUTS), at as i32)),
            Expr::Read(ty, base, offset) => {
                let base = Base::Virtual(self.general(base));
                self.read(ty, Address::new(base, offset))
            }
            Expr::Scalar(op, a, b) => {
                let (a, b) = (self.part(a, 0), self.part(b, 0));
                self.arithmetic(op, a, b)
            }
            Expr::LeadingZeros(a) => {
                let a = self.general(a);
                self.compute(Lzcnt_r64_rm64, View::Qword, [Anywhere(a)])
            }
            Expr::Extend(ty, a) => {
                let a = self.general(a);
                self.extend_scalar(ty, a)
            }
            Expr::Choose(test, a, b) => {
                let (a, b) = (self.general(a), self.part(b, 0));
                let ([_, take], chosen) = (self.compare_scalars(test), self.copied(b));
                self.emit(take, [Modify(chosen), Anywhere(a)]);
                chosen
            }
            _ => unreachable!("{expr:?} gives lanes"),
        })
    }

    pub(super) fn read(&mut self, ty: Ty, address: Address) -> Virtual {
        let (code, view) = match (ty.bytes(), ty.is_signed()) {
            (1, false) => (Movzx_r32_rm8, View::Dword),
            (2, false) => (Movzx_r32_rm16, View::Dword),
            (4, false) => (Mov_r32_rm32, View::Dword),
            (1, true) => (Movsx_r64_rm8, View::Qword),
            (2, true) => (Movsx_r64_rm16, View::Qword),
            (4, true) => (Movsxd_r64_rm32, View::Qword),
            _ => (Mov_r64_rm64, View::Qword),
        };
        self.compute(code, view, [Memory(address)])
    }

    fn extend_scalar(&mut self, ty: Ty, a: Virtual) -> Virtual {
        match ty {
            Ty::U32 => self.compute(Mov_r32_rm32, View::Dword, [Anywhere(a.low())]),
            Ty::I32 => self.compute(Movsxd_r64_rm32, View::Qword, [Anywhere(a.low())]),
            _ => {
                let unused = Value::Number((64 - ty.bits()).into());
                let high = self.arithmetic(Scalar::Shl, Value::In(a), unused);
                let back = if ty.is_signed() { Scalar::Sar } else { Scalar::Shr };
                self.arithmetic(back, Value::In(high), unused)
            }
        }
    }

    pub(super) fn arithmetic(&mut self, op: Scalar, a: Value, b: Value) -> Virtual {
        let [with_register, with_immediate] = match op {
            Scalar::Add => [Add_r64_rm64, Add_rm64_imm32],
            Scalar::Sub => [Sub_r64_rm64, Sub_rm64_imm32],
            Scalar::And => [And_r64_rm64, And_rm64_imm32],
            Scalar::Or => [Or_r64_rm64, Or_rm64_imm32],
            Scalar::Xor => [Xor_r64_rm64, Xor_rm64_imm32],
            Scalar::Mul => [Imul_r64_rm64, Imul_r64_rm64_imm32],
            Scalar::Shl => [VEX_Shlx_r64_rm64_r64, Shl_rm64_imm8],
            Scalar::Shr => [VEX_Shrx_r64_rm64_r64, Shr_rm64_imm8],
            Scalar::Sar => [VEX_Sarx_r64_rm64_r64, Sar_rm64_imm8],
            Scalar::Div => return self.quotient([Value::Number(0), a], b),
            Scalar::Fraction => return self.quotient([a, Value::Number(0)], b),
        };
        let is_shift = matches!(op, Scalar::Shl | Scalar::Shr | Scalar::Sar);
        let (code, right) = match immediate(b) {
            Some(bits) if op == Scalar::Mul => {
                let a = self.anywhere(a);
                return self.compute(with_immediate, View::Qword, [a, Immediate(bits.into())]);
            }
            Some(bits) => {
                (with_immediate, Immediate(if is_shift { bits & 63 } else { bits }.into()))
            }
            None if is_shift => {
                let operands = [self.anywhere(a), Read(self.held(b))];
                return self.compute(with_register, View::Qword, operands);
            }
            None => (with_register, self.anywhere(b)),
        };
        let result = self.copied(a);
        self.emit(code, [Modify(result), right]);
        result
    }

    /// The quotient of a number of two words, the high one first.
    fn quotient(&mut self, [high, low]: [Value; 2], divisor: Value) -> Virtual {
        // RAX and RDX serve spilled registers, so nothing may need them from here on.
        let high = (high != Value::Number(0)).then(|| self.anywhere(high));
        let (low, divisor) = (self.anywhere(low), self.anywhere(divisor));
        match high {
            Some(high) => self.emit(Mov_r64_rm64, [Fixed(RDX), high]),
            None => self.emit(Xor_r32_rm32, [Fixed(EDX), Fixed(EDX)]),
        }
        self.emit(Mov_r64_rm64, [Fixed(RAX), low]);
        self.emit(Div_rm64, [divisor]);
        self.compute(Mov_r64_rm64, View::Qword, [Fixed(RAX)])
    }

    /// Sets the flags. Gives the jump and the move that then happen if `test` holds.
    pub(super) fn compare_scalars(&mut self, Test(relation, a, b): Test) -> [Code; 2] {
        let (a, b) = (self.general(a), self.part(b, 0));
        match immediate(b) {
            Some(bits) => self.emit(Cmp_rm64_imm32, [Anywhere(a), Immediate(bits.into())]),
            None => {
                let b = self.anywhere(b);
                self.emit(Cmp_r64_rm64, [Read(a), b]);
            }
        }
        match relation {
            Relation::Equal => [Je_rel32_64, Cmove_r64_rm64],
            Relation::NotEqual => [Jne_rel32_64, Cmovne_r64_rm64],
            Relation::Below => [Jb_rel32_64, Cmovb_r64_rm64],
            Relation::NotBelow => [Jae_rel32_64, Cmovae_r64_rm64],
            Relation::Less => [Jl_rel32_64, Cmovl_r64_rm64],
            Relation::NotLess => [Jge_rel32_64, Cmovge_r64_rm64],
        }
    }
}
