//! The methods of integers.

use zipwise_macros::intrinsics;

use crate::ir::Binary;
use crate::number::Integer;

/// The methods of every integer.
#[intrinsics(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize)]
pub trait IntegerMethods: Integer {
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
}
