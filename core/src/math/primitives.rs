//! The operations of the IR that only the library's own functions use.

use zipwise_macros::intrinsics;

use crate::element::Element;
use crate::ir::{Approx, Binary, Op, Value};
use crate::trace::primitive::Operation;

/// The integers that hold a float's bits.
#[intrinsics(plain, u32, u64)]
pub trait Word: Element {
    /// The high word of `self * other`.
    #[primitive]
    #[native(self.carrying_mul(other, 0).1)]
    fn high_product(self, other: Self) -> Self {
        Binary::MulHigh
    }
}

/// Whether the program allows fast math, if the driver has functions for the type.
struct IsFast(bool);

impl Operation for IsFast {
    fn on(self, _: &[Value]) -> Op {
        Op::Const((self.0 && crate::trace::is_fast_math()).into())
    }
}

/// The driver's functions, for use where `_is_fast`. That is never so on the CPU, nor for `f64`.
#[intrinsics(f32, f64)]
pub trait DriverMethods: Element {
    #[primitive]
    #[native(false)]
    fn _is_fast() -> bool {
        IsFast(size_of::<Self>() == size_of::<f32>())
    }

    #[primitive]
    #[native(self.exp())]
    fn _exp(self) -> Self {
        Approx::Exp
    }

    #[primitive]
    #[native(self.exp2())]
    fn _exp2(self) -> Self {
        Approx::Exp2
    }

    #[primitive]
    #[native(self.ln())]
    fn _ln(self) -> Self {
        Approx::Ln
    }

    #[primitive]
    #[native(self.log2())]
    fn _log2(self) -> Self {
        Approx::Log2
    }

    #[primitive]
    #[native(self.sin())]
    fn _sin(self) -> Self {
        Approx::Sin
    }

    #[primitive]
    #[native(self.cos())]
    fn _cos(self) -> Self {
        Approx::Cos
    }

    #[primitive]
    #[native(self.tan())]
    fn _tan(self) -> Self {
        Approx::Tan
    }

    #[primitive]
    #[native(self.asin())]
    fn _asin(self) -> Self {
        Approx::Asin
    }

    #[primitive]
    #[native(self.acos())]
    fn _acos(self) -> Self {
        Approx::Acos
    }

    #[primitive]
    #[native(self.atan())]
    fn _atan(self) -> Self {
        Approx::Atan
    }

    #[primitive]
    #[native(self.powf(other))]
    fn _powf(self, other: Self) -> Self {
        Approx::Powf
    }

    #[primitive]
    #[native(self.atan2(other))]
    fn _atan2(self, other: Self) -> Self {
        Approx::Atan2
    }
}
