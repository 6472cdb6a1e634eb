//! The methods of integers. Those whose names start with `_` are steps that the others share.

pub(crate) mod basic;
pub(crate) mod digits;
pub(crate) mod division;
pub(crate) mod overflow;
pub(crate) mod signed;
pub(crate) mod unsigned;

use super::number::NumberMethods;
use crate::lang::arithmetic::Whole;

/// An integer's size, and the two types of that size.
pub trait Width: Whole + NumberMethods {
    /// The number of bits.
    const WIDTH: u32 = 8 * size_of::<Self>() as u32;
    /// The unsigned type.
    type Unsigned: basic::BasicMethods;
    /// The signed type.
    type Signed: basic::BasicMethods;
}

type Unsigned<T> = <T as Width>::Unsigned;
type Signed<T> = <T as Width>::Signed;

macro_rules! widths {
    ($($unsigned:ty, $signed:ty;)*) => {$(
        impl Width for $unsigned {
            type Unsigned = $unsigned;
            type Signed = $signed;
        }

        impl Width for $signed {
            type Unsigned = $unsigned;
            type Signed = $signed;
        }
    )*};
}

widths! {
    u8, i8;
    u16, i16;
    u32, i32;
    u64, i64;
    u128, i128;
    usize, isize;
}
