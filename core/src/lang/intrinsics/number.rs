//! The methods of every number.

use zipwise_macros::intrinsics;

use super::primitive::Cast;
use crate::ir::Binary;
use crate::lang::arithmetic::Arithmetic;

/// The methods that integers and floats share.
#[intrinsics(plain, u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, f32, f64)]
pub trait NumberMethods: Arithmetic {
    /// The lesser. A NaN is ignored, and -0 is below +0.
    #[primitive]
    #[native(Self::__lesser(self, other))]
    #[apart]
    fn min(self, other: Self) -> Self {
        Binary::Min
    }

    /// The greater. A NaN is ignored, and +0 is above -0.
    #[primitive]
    #[native(Self::__greater(self, other))]
    #[apart]
    fn max(self, other: Self) -> Self {
        Binary::Max
    }

    /// The nearest value in `min..=max`. A NaN stays one.
    #[apart]
    fn clamp(self, min: Self, max: Self) -> Self {
        if Self::IS_WHOLE {
            if min > max {
                panic!("min > max");
            }
            return self.max(min).min(max);
        }
        if !(min <= max) {
            panic!("min > max, or either was NaN");
        }
        let raised = if self < min { min } else { self };
        if raised > max { max } else { raised }
    }

    /// `value as Self`.
    #[primitive]
    #[native(value as Self)]
    fn from_f64(value: f64) -> Self {
        Cast
    }

    /// `value as Self`.
    #[primitive]
    #[native(value as Self)]
    fn from_i64(value: i64) -> Self {
        Cast
    }

    /// `self as f32`.
    #[primitive]
    #[native(self as f32)]
    #[rival(<Self as Arithmetic>::WideningRival)]
    fn to_f32(self) -> f32 {
        Cast
    }

    /// `self as f64`.
    #[primitive]
    #[native(self as f64)]
    #[rival(<Self as Arithmetic>::WideningRival)]
    fn to_f64(self) -> f64 {
        Cast
    }

    /// `self as i64`.
    #[primitive]
    #[native(self as i64)]
    #[rival(<Self as Arithmetic>::Rival)]
    fn to_i64(self) -> i64 {
        Cast
    }
}
