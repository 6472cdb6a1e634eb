//! Arithmetic that says what to do about overflow.

use zipwise_macros::intrinsics;

use super::basic::BasicMethods;
use crate::ir::Binary;
use crate::lang::trace::arithmetic::{overflowing, overflowing_pow};
use crate::lang::trace::expr::Expr;

/// The `overflowing_`, `checked_`, `strict_` and `saturating_` methods, division aside.
#[intrinsics(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize)]
pub trait OverflowMethods: BasicMethods {
    #[twin]
    fn overflowing_add(self, other: Self) -> (Self, bool) {
        Expr::new(overflowing(Binary::Add, this.value(), other.value()))
    }

    #[twin]
    fn overflowing_sub(self, other: Self) -> (Self, bool) {
        Expr::new(overflowing(Binary::Sub, this.value(), other.value()))
    }

    #[twin]
    fn overflowing_mul(self, other: Self) -> (Self, bool) {
        Expr::new(overflowing(Binary::Mul, this.value(), other.value()))
    }

    #[twin]
    fn overflowing_pow(self, power: u32) -> (Self, bool) {
        Expr::new(overflowing_pow(this.value(), power.value()))
    }

    #[native]
    fn overflowing_neg(self) -> (Self, bool) {
        Self::ZERO.overflowing_sub(self)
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
        let end = if downward { Self::MIN } else { Self::MAX };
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
        Self::_saturated(self.overflowing_add(other), other < Self::ZERO)
    }

    #[native]
    fn saturating_sub(self, other: Self) -> Self {
        Self::_saturated(self.overflowing_sub(other), other >= Self::ZERO)
    }

    #[native]
    fn saturating_mul(self, other: Self) -> Self {
        Self::_saturated(self.overflowing_mul(other), (self ^ other) < Self::ZERO)
    }

    #[native]
    fn saturating_pow(self, power: u32) -> Self {
        Self::_saturated(self.overflowing_pow(power), (self < Self::ZERO) & (power & 1 == 1))
    }

    #[native]
    fn wrapping_pow(self, power: u32) -> Self {
        self.overflowing_pow(power).0
    }

    fn pow(self, power: u32) -> Self {
        if checks_overflow!() { self.strict_pow(power) } else { self.wrapping_pow(power) }
    }
}
