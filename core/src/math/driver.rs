//! What only a GPU does: take shortcuts, and under fast math call the driver's functions.

use zipwise_macros::intrinsics;

use crate::element::Element;
use crate::ir::{Approx, Unary};
use crate::lang::trace::{Sym, is_fast_math};

/// The test that opens a shortcut. The CPU takes none: its vector lanes would go both ways.
#[intrinsics(plain, bool)]
pub trait Shortcut: Element {
    /// See [`Unary::Usual`].
    #[primitive]
    #[native(false)]
    fn usual(self) -> bool {
        Unary::Usual
    }
}

/// The driver's functions, for use where `_is_fast`. That is never so on the CPU, nor for `f64`.
#[intrinsics(f32, f64)]
pub trait DriverMethods: Element {
    #[twin]
    #[native(false)]
    fn _is_fast() -> bool {
        Ok(Sym::bool(is_fast_math() && size_of::<Self>() == size_of::<f32>()))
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
