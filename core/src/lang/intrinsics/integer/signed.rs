//! What only signed integers have.

use zipwise_macros::intrinsics;

use super::Unsigned;
use super::overflow::OverflowMethods;
use crate::lang::intrinsics::primitive::Cast;

/// The methods of signed integers.
#[intrinsics(i8, i16, i32, i64, i128, isize)]
pub trait SignedMethods: OverflowMethods {
    #[primitive]
    fn cast_unsigned(self) -> Unsigned<Self> {
        Cast
    }

    #[native]
    fn is_negative(self) -> bool {
        self < Self::NIL
    }

    #[native]
    fn is_positive(self) -> bool {
        self > Self::NIL
    }

    #[native]
    fn signum(self) -> Self {
        self.max(!Self::NIL).min(Self::UNIT)
    }

    #[native]
    fn wrapping_abs(self) -> Self {
        self.max(self.wrapping_neg())
    }

    #[native]
    fn unsigned_abs(self) -> Unsigned<Self> {
        self.wrapping_abs() as Unsigned<Self>
    }

    #[native]
    fn overflowing_abs(self) -> (Self, bool) {
        (self.wrapping_abs(), self == Self::LEAST)
    }

    #[native]
    fn checked_abs(self) -> Option<Self> {
        Self::_checked(self.overflowing_abs())
    }

    fn strict_abs(self) -> Self {
        let (value, wrapped) = self.overflowing_abs();
        if wrapped {
            fault!(NEG);
        }
        value
    }

    #[native]
    fn saturating_abs(self) -> Self {
        Self::_saturated(self.overflowing_abs(), false)
    }

    #[native]
    fn saturating_neg(self) -> Self {
        Self::_saturated(self.overflowing_neg(), false)
    }

    fn abs(self) -> Self {
        if checks_overflow!() { self.strict_abs() } else { self.wrapping_abs() }
    }

    #[native]
    fn checked_isqrt(self) -> Option<Self> {
        (self >= Self::NIL).then_some(self._isqrt())
    }

    #[native]
    fn overflowing_add_unsigned(self, other: Unsigned<Self>) -> (Self, bool) {
        let (value, wrapped) = self.overflowing_add(other as Self);
        (value, wrapped ^ ((other as Self) < Self::NIL))
    }

    #[native]
    fn wrapping_add_unsigned(self, other: Unsigned<Self>) -> Self {
        self.wrapping_add(other as Self)
    }

    #[native]
    fn checked_add_unsigned(self, other: Unsigned<Self>) -> Option<Self> {
        Self::_checked(self.overflowing_add_unsigned(other))
    }

    fn strict_add_unsigned(self, other: Unsigned<Self>) -> Self {
        let (value, wrapped) = self.overflowing_add_unsigned(other);
        if wrapped {
            fault!(ADD);
        }
        value
    }

    #[native]
    fn saturating_add_unsigned(self, other: Unsigned<Self>) -> Self {
        Self::_saturated(self.overflowing_add_unsigned(other), false)
    }

    #[native]
    fn overflowing_sub_unsigned(self, other: Unsigned<Self>) -> (Self, bool) {
        let (value, wrapped) = self.overflowing_sub(other as Self);
        (value, wrapped ^ ((other as Self) < Self::NIL))
    }

    #[native]
    fn wrapping_sub_unsigned(self, other: Unsigned<Self>) -> Self {
        self.wrapping_sub(other as Self)
    }

    #[native]
    fn checked_sub_unsigned(self, other: Unsigned<Self>) -> Option<Self> {
        Self::_checked(self.overflowing_sub_unsigned(other))
    }

    fn strict_sub_unsigned(self, other: Unsigned<Self>) -> Self {
        let (value, wrapped) = self.overflowing_sub_unsigned(other);
        if wrapped {
            fault!(SUB);
        }
        value
    }

    #[native]
    fn saturating_sub_unsigned(self, other: Unsigned<Self>) -> Self {
        Self::_saturated(self.overflowing_sub_unsigned(other), true)
    }
}
