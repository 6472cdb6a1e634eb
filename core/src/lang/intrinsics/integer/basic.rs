//! Wrapping arithmetic and bits.

use zipwise_macros::intrinsics;

use super::{Unsigned, Width};
use crate::ir::{Binary, Unary};
use crate::lang::arithmetic::Arithmetic;
use crate::lang::intrinsics::primitive::Cast;

/// The methods that the others are built from.
#[intrinsics(plain, u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize)]
pub trait BasicMethods: Width {
    #[primitive]
    #[native(value as Self)]
    fn _from_u64(value: u64) -> Self {
        Cast
    }

    /// How far it is above `start`, or `u64::MAX` if it is further.
    #[native((self.abs_diff(start) as u128).min(u64::MAX.into()) as u64)]
    fn _above(self, start: Self) -> u64 {
        let distance = (self - start) as Unsigned<Self>;
        if Self::WIDTH > 64 {
            distance.min(u64::MAX as Unsigned<Self>) as u64
        } else {
            distance as u64
        }
    }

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
        if by < Self::WIDTH { self << by } else { Self::NIL }
    }

    #[native]
    fn unbounded_shr(self, by: u32) -> Self {
        if by < Self::WIDTH { self >> by } else { self >> (Self::WIDTH - 1) >> 1_u32 }
    }

    #[native]
    fn swap_bytes(self) -> Self {
        let mut bits = self as Unsigned<Self>;
        if Self::WIDTH >= 32 {
            let bytes = const { u128::MAX / 0x101 } as Unsigned<Self>;
            bits = (bits & bytes) << 8_u32 | bits >> 8_u32 & bytes;
        }
        if Self::WIDTH >= 64 {
            let pairs = const { u128::MAX / 0x1_0001 } as Unsigned<Self>;
            bits = (bits & pairs) << 16_u32 | bits >> 16_u32 & pairs;
        }
        if Self::WIDTH == 128 {
            let words = const { u128::MAX / 0x1_0000_0001 } as Unsigned<Self>;
            bits = (bits & words) << 32_u32 | bits >> 32_u32 & words;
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
        if floor < Self::NIL { floor + ((self ^ other) & Self::UNIT) } else { floor }
    }

    #[native(self.isqrt())]
    fn _isqrt(self) -> Self {
        let mut root = Unsigned::<Self>::NIL;
        for at in (0..Self::WIDTH / 2).rev() {
            let next = root | Unsigned::<Self>::UNIT << at;
            if next * next <= self as Unsigned<Self> {
                root = next;
            }
        }
        root as Self
    }

    fn isqrt(self) -> Self {
        if self < Self::NIL {
            panic!("argument of integer square root cannot be negative");
        }
        self._isqrt()
    }
}
