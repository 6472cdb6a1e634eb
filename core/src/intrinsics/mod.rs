//! The methods of std's types that kernels can call.

pub(crate) mod elementary;
pub(crate) mod float;
mod halves;
mod integer;
pub(crate) mod number;
mod slice;

pub(crate) use halves::HalfMethods;

pub(crate) mod methods {
    pub use super::elementary::ElementaryMethods as _;
    pub use super::float::FloatMethods as _;
    pub use super::halves::HalfMethods as _;
    pub use super::integer::IntegerMethods as _;
    pub use super::number::NumberMethods as _;
    pub use super::slice::SliceMethods as _;
}
