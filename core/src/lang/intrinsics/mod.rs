//! The methods of std's types that kernels can call.

pub(crate) mod convert;
pub(crate) mod elementary;
pub(crate) mod float;
mod halves;
mod integer;
pub(crate) mod map;
pub(crate) mod number;
mod option;
mod order;
mod slice;

pub(crate) use halves::HalfMethods;

pub(crate) mod methods {
    pub use super::convert::{ByteMethods as _, Convert as _, IntoMethods as _, TryConvert as _};
    pub use super::elementary::ElementaryMethods as _;
    pub use super::float::FloatMethods as _;
    pub use super::halves::{CommonHalfMethods as _, HalfMethods as _};
    pub use super::integer::ascii::AsciiMethods as _;
    pub use super::integer::basic::BasicMethods as _;
    pub use super::integer::division::DivisionMethods as _;
    pub use super::integer::overflow::OverflowMethods as _;
    pub use super::integer::signed::SignedMethods as _;
    pub use super::integer::unsigned::UnsignedMethods as _;
    pub use super::number::NumberMethods as _;
    pub use super::option::{
        BoolMethods as _, BorrowedOptionMethods as _, NestedOptionMethods as _, OptionMethods as _,
        PairOptionMethods as _, ResultMethods as _,
    };
    pub use super::order::{CompoundMethods as _, OrderingMethods as _, ValueMethods as _};
    pub use super::slice::{ArrayMethods as _, MutableSliceMethods as _, SliceMethods as _};
}
