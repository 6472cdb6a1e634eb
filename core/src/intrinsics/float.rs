//! The methods of `f32` and `f64`.

use zipwise_macros::intrinsics;

use crate::element::Element;
use crate::ir::Unary;
use crate::number::Signed;
use crate::trace::primitive::{Bitcast, MulAdd};

/// The methods of both floats.
#[intrinsics(plain, f32, f64)]
pub trait FloatMethods: Signed {
    /// The square root, correctly rounded.
    #[primitive]
    fn sqrt(self) -> Self {
        Unary::Sqrt
    }

    /// The absolute value.
    #[primitive]
    fn abs(self) -> Self {
        Unary::Abs
    }

    /// `self * a + b`, rounded once.
    #[primitive]
    fn mul_add(self, a: Self, b: Self) -> Self {
        MulAdd
    }
}

/// A float's bits.
pub trait HasBits: Element {
    /// The unsigned integer of its size.
    type Bits: Element;
}

impl HasBits for f32 {
    type Bits = u32;
}

impl HasBits for f64 {
    type Bits = u64;
}

/// The conversions between a float and its bits.
#[intrinsics(f32, f64)]
pub trait FloatBits: HasBits {
    #[primitive]
    fn to_bits(self) -> <Self as HasBits>::Bits {
        Bitcast
    }

    #[primitive]
    fn from_bits(bits: <Self as HasBits>::Bits) -> Self {
        Bitcast
    }
}
