//! The methods of std's types that kernels can call.

pub(crate) mod float;
mod halves;
mod integer;
pub(crate) mod number;
mod slice;

pub(crate) use halves::HalfMethods;

pub(crate) mod methods {
    pub use super::float::{FloatBits as _, FloatMethods as _};
    pub use super::halves::HalfMethods as _;
    pub use super::integer::IntegerMethods as _;
    pub use super::number::NumberMethods as _;
    pub use super::slice::SliceMethods as _;
}
