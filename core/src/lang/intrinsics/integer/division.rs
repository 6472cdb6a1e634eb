//! Quotients, remainders and logarithms.

use zipwise_macros::intrinsics;

use super::overflow::OverflowMethods;
use crate::ir::Binary;

/// The methods that divide. The steps `_div` to `_rem_euclid` take a divisor that is not zero.
#[intrinsics(plain, u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize)]
pub trait DivisionMethods: OverflowMethods {
    #[primitive]
    #[native(self.wrapping_div(other))]
    fn _div(self, other: Self) -> Self {
        Binary::Div
    }

    #[primitive]
    #[native(self.wrapping_rem(other))]
    fn _rem(self, other: Self) -> Self {
        Binary::Rem
    }

    #[native(self.wrapping_div_euclid(other))]
    fn _div_euclid(self, other: Self) -> Self {
        let (quotient, step) =
            (self._div(other), if other < Self::NIL { !Self::NIL } else { Self::UNIT });
        if self._rem(other) < Self::NIL { quotient - step } else { quotient }
    }

    #[native(self.wrapping_rem_euclid(other))]
    fn _rem_euclid(self, other: Self) -> Self {
        let (rest, size) = (self._rem(other), other.max(Self::NIL) - other.min(Self::NIL));
        // The bounds change nothing, but they show that an index is in bounds.
        (if rest < Self::NIL { rest + size } else { rest }).max(Self::NIL).min(size - Self::UNIT)
    }

    fn _div_wraps(self, other: Self) -> bool {
        (Self::LEAST < Self::NIL) & (self == Self::LEAST) & (other == !Self::NIL)
    }

    fn wrapping_div(self, other: Self) -> Self {
        if other == Self::NIL {
            fault!(DIV_BY_ZERO);
        }
        self._div(other)
    }

    fn overflowing_div(self, other: Self) -> (Self, bool) {
        (self.wrapping_div(other), self._div_wraps(other))
    }

    #[native]
    fn checked_div(self, other: Self) -> Option<Self> {
        Self::_checked((self._div(other), (other == Self::NIL) | self._div_wraps(other)))
    }

    fn strict_div(self, other: Self) -> Self {
        let (value, wrapped) = self.overflowing_div(other);
        if wrapped {
            fault!(DIV);
        }
        value
    }

    fn wrapping_rem(self, other: Self) -> Self {
        if other == Self::NIL {
            fault!(REM_BY_ZERO);
        }
        self._rem(other)
    }

    fn overflowing_rem(self, other: Self) -> (Self, bool) {
        (self.wrapping_rem(other), self._div_wraps(other))
    }

    #[native]
    fn checked_rem(self, other: Self) -> Option<Self> {
        Self::_checked((self._rem(other), (other == Self::NIL) | self._div_wraps(other)))
    }

    fn strict_rem(self, other: Self) -> Self {
        let (value, wrapped) = self.overflowing_rem(other);
        if wrapped {
            fault!(REM);
        }
        value
    }

    fn wrapping_div_euclid(self, other: Self) -> Self {
        if other == Self::NIL {
            fault!(DIV_BY_ZERO);
        }
        self._div_euclid(other)
    }

    fn overflowing_div_euclid(self, other: Self) -> (Self, bool) {
        (self.wrapping_div_euclid(other), self._div_wraps(other))
    }

    #[native]
    fn checked_div_euclid(self, other: Self) -> Option<Self> {
        Self::_checked((self._div_euclid(other), (other == Self::NIL) | self._div_wraps(other)))
    }

    fn strict_div_euclid(self, other: Self) -> Self {
        let (value, wrapped) = self.overflowing_div_euclid(other);
        if wrapped {
            fault!(DIV);
        }
        value
    }

    fn wrapping_rem_euclid(self, other: Self) -> Self {
        if other == Self::NIL {
            fault!(REM_BY_ZERO);
        }
        self._rem_euclid(other)
    }

    fn overflowing_rem_euclid(self, other: Self) -> (Self, bool) {
        (self.wrapping_rem_euclid(other), self._div_wraps(other))
    }

    #[native]
    fn checked_rem_euclid(self, other: Self) -> Option<Self> {
        Self::_checked((self._rem_euclid(other), (other == Self::NIL) | self._div_wraps(other)))
    }

    fn strict_rem_euclid(self, other: Self) -> Self {
        let (value, wrapped) = self.overflowing_rem_euclid(other);
        if wrapped {
            fault!(REM);
        }
        value
    }

    fn div_euclid(self, other: Self) -> Self {
        self.strict_div_euclid(other)
    }

    fn rem_euclid(self, other: Self) -> Self {
        self.strict_rem_euclid(other)
    }

    fn saturating_div(self, other: Self) -> Self {
        Self::_saturated(self.overflowing_div(other), false)
    }

    #[native]
    fn checked_ilog2(self) -> Option<u32> {
        (self > Self::NIL).then_some(Self::WIDTH - 1 - (self | Self::UNIT).leading_zeros())
    }

    #[native]
    fn checked_ilog10(self) -> Option<u32> {
        self.checked_ilog(10_u8 as Self)
    }

    #[native]
    fn checked_ilog(self, base: Self) -> Option<u32> {
        let (mut rest, mut digits) = (self, 0);
        while (rest >= base) & (base > Self::UNIT) {
            rest = rest._div(base);
            digits += 1;
        }
        ((self > Self::NIL) & (base > Self::UNIT)).then_some(digits)
    }

    fn ilog2(self) -> u32 {
        self.checked_ilog2().expect("argument of integer logarithm must be positive")
    }

    fn ilog10(self) -> u32 {
        self.checked_ilog10().expect("argument of integer logarithm must be positive")
    }

    fn ilog(self, base: Self) -> u32 {
        if base <= Self::UNIT {
            panic!("base of integer logarithm must be at least 2");
        }
        self.checked_ilog(base).expect("argument of integer logarithm must be positive")
    }
}
