//! Arithmetic that says what to do about overflow.

use zipwise_macros::intrinsics;

use super::basic::BasicMethods;
use crate::ir::Binary;
use crate::lang::trace::Sym;
use crate::lang::trace::flow::Flow;
use crate::lang::trace::number::Numeric;

/// The result of `Add`, `Sub` or `Mul`, and whether it wrapped.
fn overflowing(op: Binary, a: &Sym, b: &Sym) -> Flow {
    let (a, b) = (Numeric::of(a)?, Numeric::of(b)?);
    Ok(Sym::tuple([a.binary(op, b).into(), a.overflows(op, b).into()]))
}

/// The `overflowing_`, `checked_`, `strict_` and `saturating_` methods, division aside.
#[intrinsics(plain, u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize)]
pub trait OverflowMethods: BasicMethods {
    #[twin]
    fn overflowing_add(self, other: Self) -> (Self, bool) {
        overflowing(Binary::Add, this, other)
    }

    #[twin]
    fn overflowing_sub(self, other: Self) -> (Self, bool) {
        overflowing(Binary::Sub, this, other)
    }

    #[twin]
    fn overflowing_mul(self, other: Self) -> (Self, bool) {
        overflowing(Binary::Mul, this, other)
    }

    #[twin]
    fn overflowing_pow(self, power: u32) -> (Self, bool) {
        Numeric::of(this)?.overflowing_pow(power.scalar()?)
    }

    #[native]
    fn overflowing_neg(self) -> (Self, bool) {
        Self::NIL.overflowing_sub(self)
    }

    #[native]
    fn overflowing_shl(self, by: u32) -> (Self, bool) {
        (self.wrapping_shl(by), by >= Self::WIDTH)
    }

    #[native]
    fn overflowing_shr(self, by: u32) -> (Self, bool) {
        (self.wrapping_shr(by), by >= Self::WIDTH)
    }

    fn _checked(outcome: (Self, bool)) -> Option<Self> {
        (!outcome.1).then_some(outcome.0)
    }

    fn _saturated(outcome: (Self, bool), downward: bool) -> Self {
        let end = if downward { Self::LEAST } else { Self::GREATEST };
        if outcome.1 { end } else { outcome.0 }
    }

    #[native]
    fn checked_add(self, other: Self) -> Option<Self> {
        Self::_checked(self.overflowing_add(other))
    }

    #[native]
    fn checked_sub(self, other: Self) -> Option<Self> {
        Self::_checked(self.overflowing_sub(other))
    }

    #[native]
    fn checked_mul(self, other: Self) -> Option<Self> {
        Self::_checked(self.overflowing_mul(other))
    }

    #[native]
    fn checked_pow(self, power: u32) -> Option<Self> {
        Self::_checked(self.overflowing_pow(power))
    }

    #[native]
    fn checked_neg(self) -> Option<Self> {
        Self::_checked(self.overflowing_neg())
    }

    #[native]
    fn checked_shl(self, by: u32) -> Option<Self> {
        Self::_checked(self.overflowing_shl(by))
    }

    #[native]
    fn checked_shr(self, by: u32) -> Option<Self> {
        Self::_checked(self.overflowing_shr(by))
    }

    fn strict_add(self, other: Self) -> Self {
        let (value, wrapped) = self.overflowing_add(other);
        if wrapped {
            fault!(ADD);
        }
        value
    }

    fn strict_sub(self, other: Self) -> Self {
        let (value, wrapped) = self.overflowing_sub(other);
        if wrapped {
            fault!(SUB);
        }
        value
    }

    fn strict_mul(self, other: Self) -> Self {
        let (value, wrapped) = self.overflowing_mul(other);
        if wrapped {
            fault!(MUL);
        }
        value
    }

    fn strict_pow(self, power: u32) -> Self {
        let (value, wrapped) = self.overflowing_pow(power);
        if wrapped {
            fault!(MUL);
        }
        value
    }

    fn strict_neg(self) -> Self {
        let (value, wrapped) = self.overflowing_neg();
        if wrapped {
            fault!(NEG);
        }
        value
    }

    fn strict_shl(self, by: u32) -> Self {
        let (value, wrapped) = self.overflowing_shl(by);
        if wrapped {
            fault!(SHL);
        }
        value
    }

    fn strict_shr(self, by: u32) -> Self {
        let (value, wrapped) = self.overflowing_shr(by);
        if wrapped {
            fault!(SHR);
        }
        value
    }

    #[native]
    fn saturating_add(self, other: Self) -> Self {
        Self::_saturated(self.overflowing_add(other), other < Self::NIL)
    }

    #[native]
    fn saturating_sub(self, other: Self) -> Self {
        Self::_saturated(self.overflowing_sub(other), other >= Self::NIL)
    }

    #[native]
    fn saturating_mul(self, other: Self) -> Self {
        Self::_saturated(self.overflowing_mul(other), (self ^ other) < Self::NIL)
    }

    #[native]
    fn saturating_pow(self, power: u32) -> Self {
        Self::_saturated(self.overflowing_pow(power), (self < Self::NIL) & (power & 1 == 1))
    }

    #[native]
    fn wrapping_pow(self, power: u32) -> Self {
        self.overflowing_pow(power).0
    }

    fn pow(self, power: u32) -> Self {
        if checks_overflow!() { self.strict_pow(power) } else { self.wrapping_pow(power) }
    }
}
