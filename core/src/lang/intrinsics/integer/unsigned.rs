//! What only unsigned integers have.

use zipwise_macros::intrinsics;

use super::Signed;
use super::division::DivisionMethods;
use crate::ir::Binary;
use crate::lang::arithmetic::Arithmetic;
use crate::lang::intrinsics::primitive::Cast;

/// The methods of unsigned integers.
#[intrinsics(u8, u16, u32, u64, u128, usize)]
pub trait UnsignedMethods: DivisionMethods {
    #[primitive]
    fn cast_signed(self) -> Signed<Self> {
        Cast
    }

    #[primitive]
    #[native(self.carrying_mul(other, 0).1)]
    fn _mul_high(self, other: Self) -> Self {
        Binary::MulHigh
    }

    #[native]
    fn is_power_of_two(self) -> bool {
        self.count_ones() == 1
    }

    fn _below_power_of_two(self) -> Self {
        Self::GREATEST.unbounded_shr(self.saturating_sub(Self::UNIT).leading_zeros())
    }

    fn next_power_of_two(self) -> Self {
        self._below_power_of_two() + Self::UNIT
    }

    #[native]
    fn checked_next_power_of_two(self) -> Option<Self> {
        self._below_power_of_two().checked_add(Self::UNIT)
    }

    fn div_ceil(self, other: Self) -> Self {
        let quotient = self / other;
        if self._rem(other) == Self::NIL { quotient } else { quotient.wrapping_add(Self::UNIT) }
    }

    #[native]
    fn is_multiple_of(self, other: Self) -> bool {
        Self::NIL == if other == Self::NIL { self } else { self._rem(other) }
    }

    fn next_multiple_of(self, other: Self) -> Self {
        let rest = self % other;
        if rest == Self::NIL { self } else { self + other.wrapping_sub(rest) }
    }

    #[native]
    fn checked_next_multiple_of(self, other: Self) -> Option<Self> {
        let rest = self.checked_rem(other)?;
        self.checked_add(if rest == Self::NIL { rest } else { other - rest })
    }

    #[native]
    fn checked_signed_diff(self, other: Self) -> Option<Signed<Self>> {
        let difference = (self - other) as Signed<Self>;
        ((self < other) == (difference < Signed::<Self>::NIL)).then_some(difference)
    }

    #[native]
    fn carrying_add(self, other: Self, carry: bool) -> (Self, bool) {
        let (partial, first) = self.overflowing_add(other);
        let (sum, second) = partial.overflowing_add(carry as Self);
        (sum, first | second)
    }

    #[native]
    fn borrowing_sub(self, other: Self, borrow: bool) -> (Self, bool) {
        let (partial, first) = self.overflowing_sub(other);
        let (difference, second) = partial.overflowing_sub(borrow as Self);
        (difference, first | second)
    }

    #[native]
    fn carrying_mul(self, other: Self, carry: Self) -> (Self, Self) {
        let (low, wrapped) = (self * other).overflowing_add(carry);
        (low, self._mul_high(other) + wrapped as Self)
    }

    #[native]
    fn carrying_mul_add(self, other: Self, carry: Self, term: Self) -> (Self, Self) {
        let (partial, high) = self.carrying_mul(other, carry);
        let (low, wrapped) = partial.overflowing_add(term);
        (low, high + wrapped as Self)
    }

    #[native]
    fn overflowing_add_signed(self, other: Signed<Self>) -> (Self, bool) {
        let (value, wrapped) = self.overflowing_add(other as Self);
        (value, wrapped ^ (other < Signed::<Self>::NIL))
    }

    #[native]
    fn wrapping_add_signed(self, other: Signed<Self>) -> Self {
        self.wrapping_add(other as Self)
    }

    #[native]
    fn checked_add_signed(self, other: Signed<Self>) -> Option<Self> {
        Self::_checked(self.overflowing_add_signed(other))
    }

    fn strict_add_signed(self, other: Signed<Self>) -> Self {
        let (value, wrapped) = self.overflowing_add_signed(other);
        if wrapped {
            fault!(ADD);
        }
        value
    }

    #[native]
    fn saturating_add_signed(self, other: Signed<Self>) -> Self {
        Self::_saturated(self.overflowing_add_signed(other), other < Signed::<Self>::NIL)
    }

    #[native]
    fn overflowing_sub_signed(self, other: Signed<Self>) -> (Self, bool) {
        let (value, wrapped) = self.overflowing_sub(other as Self);
        (value, wrapped ^ (other < Signed::<Self>::NIL))
    }

    #[native]
    fn wrapping_sub_signed(self, other: Signed<Self>) -> Self {
        self.wrapping_sub(other as Self)
    }

    #[native]
    fn checked_sub_signed(self, other: Signed<Self>) -> Option<Self> {
        Self::_checked(self.overflowing_sub_signed(other))
    }

    fn strict_sub_signed(self, other: Signed<Self>) -> Self {
        let (value, wrapped) = self.overflowing_sub_signed(other);
        if wrapped {
            fault!(SUB);
        }
        value
    }

    #[native]
    fn saturating_sub_signed(self, other: Signed<Self>) -> Self {
        Self::_saturated(self.overflowing_sub_signed(other), other >= Signed::<Self>::NIL)
    }
}
