//! Wrapping arithmetic and bits.

use zipwise_macros::intrinsics;

use super::{Unsigned, Width};
use crate::ir::{Binary, Unary};
use crate::lang::number::Number;

/// The methods that the others are built from.
#[intrinsics(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize)]
pub trait BasicMethods: Width {
    #[primitive]
    fn wrapping_add(self, other: Self) -> Self {
        Binary::Add
    }

    #[primitive]
    fn wrapping_sub(self, other: Self) -> Self {
        Binary::Sub
    }

    #[primitive]
    fn wrapping_mul(self, other: Self) -> Self {
        Binary::Mul
    }

    #[primitive]
    fn wrapping_shl(self, by: u32) -> Self {
        Binary::Shl
    }

    #[primitive]
    fn wrapping_shr(self, by: u32) -> Self {
        Binary::Shr
    }

    #[primitive]
    fn wrapping_neg(self) -> Self {
        Unary::Neg
    }

    #[primitive]
    fn reverse_bits(self) -> Self {
        Unary::ReverseBits
    }

    #[primitive]
    fn count_ones(self) -> u32 {
        Unary::CountOnes
    }

    #[primitive]
    fn leading_zeros(self) -> u32 {
        Unary::LeadingZeros
    }

    #[primitive]
    fn trailing_zeros(self) -> u32 {
        Unary::TrailingZeros
    }

    #[native]
    fn count_zeros(self) -> u32 {
        (!self).count_ones()
    }

    #[native]
    fn leading_ones(self) -> u32 {
        (!self).leading_zeros()
    }

    #[native]
    fn trailing_ones(self) -> u32 {
        (!self).trailing_zeros()
    }

    #[native]
    fn rotate_left(self, by: u32) -> Self {
        let bits = self as Unsigned<Self>;
        (bits << by | bits >> by.wrapping_neg()) as Self
    }

    #[native]
    fn rotate_right(self, by: u32) -> Self {
        self.rotate_left(by.wrapping_neg())
    }

    #[native]
    fn unbounded_shl(self, by: u32) -> Self {
        if by < Self::WIDTH { self << by } else { Self::ZERO }
    }

    #[native]
    fn unbounded_shr(self, by: u32) -> Self {
        if by < Self::WIDTH { self >> by } else { self >> (Self::WIDTH - 1) >> 1_u32 }
    }

    #[native]
    fn swap_bytes(self) -> Self {
        let mut bits = self as Unsigned<Self>;
        if Self::WIDTH >= 32 {
            let bytes = 0x00ff_00ff_00ff_00ff_u64 as Unsigned<Self>;
            bits = (bits & bytes) << 8_u32 | bits >> 8_u32 & bytes;
        }
        if Self::WIDTH == 64 {
            let pairs = 0x0000_ffff_0000_ffff_u64 as Unsigned<Self>;
            bits = (bits & pairs) << 16_u32 | bits >> 16_u32 & pairs;
        }
        if Self::WIDTH == 8 { self } else { bits.rotate_left(Self::WIDTH / 2) as Self }
    }

    #[native]
    fn to_be(self) -> Self {
        if cfg!(target_endian = "big") { self } else { self.swap_bytes() }
    }

    #[native]
    fn to_le(self) -> Self {
        if cfg!(target_endian = "big") { self.swap_bytes() } else { self }
    }

    #[native]
    fn from_be(value: Self) -> Self {
        value.to_be()
    }

    #[native]
    fn from_le(value: Self) -> Self {
        value.to_le()
    }

    #[native]
    fn abs_diff(self, other: Self) -> Unsigned<Self> {
        (self.max(other) - self.min(other)) as Unsigned<Self>
    }

    #[native]
    fn midpoint(self, other: Self) -> Self {
        let floor = ((self ^ other) >> 1_u32) + (self & other);
        if floor < Self::ZERO { floor + ((self ^ other) & Self::ONE) } else { floor }
    }

    #[native(self.isqrt())]
    fn _isqrt(self) -> Self {
        let mut root = Unsigned::<Self>::ZERO;
        for at in (0..Self::WIDTH / 2).rev() {
            let next = root | Unsigned::<Self>::ONE << at;
            if next * next <= self as Unsigned<Self> {
                root = next;
            }
        }
        root as Self
    }

    fn isqrt(self) -> Self {
        if self < Self::ZERO {
            panic!("argument of integer square root cannot be negative");
        }
        self._isqrt()
    }
}
