//! The methods and functions of std that kernels can call.

pub(crate) mod attempt;
pub(crate) mod convert;
pub(crate) mod elementary;
pub(crate) mod float;
mod functions;
mod halves;
pub(crate) mod integer;
pub(crate) mod number;
mod option;
pub(crate) mod order;
pub(crate) mod primitive;
mod range;
mod result;
mod slice;
mod strings;
mod text;

pub use order::{CompoundMethods, OrdMethods, PartialOrdMethods, TotalMethods};

pub(crate) mod methods {
    pub use super::convert::{ByteMethods as _, ConversionMethods as _};
    pub use super::elementary::ElementaryMethods as _;
    pub use super::float::FloatMethods as _;
    pub use super::halves::HalfMethods as _;
    pub use super::integer::basic::BasicMethods as _;
    pub use super::integer::digits::{DigitMethods as _, ParseMethods as _};
    pub use super::integer::division::DivisionMethods as _;
    pub use super::integer::overflow::OverflowMethods as _;
    pub use super::integer::signed::SignedMethods as _;
    pub use super::integer::unsigned::UnsignedMethods as _;
    pub use super::number::NumberMethods as _;
    pub use super::option::{
        BoolMethods as _, BorrowedOptionMethods as _, LentOptionMethods as _,
        NestedOptionMethods as _, NoValueMethods as _, OptionMethods as _, PairOptionMethods as _,
    };
    pub use super::order::{
        CloneMethods as _, CompoundMethods as _, OrdMethods as _, OrderingMethods as _,
        PartialOrdMethods as _,
    };
    pub use super::range::{ClosedRangeMethods as _, OpenRangeMethods as _, RangeMethods as _};
    pub use super::result::{FailureMethods as _, ResultMethods as _};
    pub use super::slice::{
        ArrayMethods as _, BorrowedArrayMethods as _, SliceMethods as _, SortMethods as _,
    };
    pub use super::strings::{Needle as _, TextMethods as _};
    pub use super::text::{AsciiMethods as _, ByteSliceMethods as _, CharMethods as _};
}
