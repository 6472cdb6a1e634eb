//! What the macros' output names. It is not part of the API.

pub use frunk::{HCons, HNil};
pub use zipwise_macros::unmarked;

pub use crate::bind::{Binder, Data};
pub use crate::element::{
    Capture, Compare, Compound, Element, IsElement, Ordered, Sealed, Slice, Typed, element_shape,
};
pub use crate::error::ErrorKind;
pub use crate::fault::{Cause, Fault};
pub use crate::intrinsics::convert::Convert;
pub use crate::intrinsics::map::{map, positions, try_map};
pub use crate::items::{Items, checked_index, items, iterate, nonzero, trusted_index};
pub use crate::kernel::{Borrowed, Owned, kernel, mention};
pub use crate::located::Located;
pub use crate::lookup::{Derived, Key, Lookup, Marked, calls, find};
pub use crate::operator::{Operator, op};
pub use crate::row::InPlace;
pub use crate::shape::{FieldShape, Shape};
pub use crate::trace::Call;
pub use crate::trace::arithmetic::Relation;
pub use crate::trace::control::*;
pub use crate::trace::expr::*;
pub use crate::trace::iter::Iter;
pub use crate::trace::pattern::*;
pub use crate::trace::primitive::{primitive, scalar};

/// The traits that hold the library's kernel methods. Every body imports them.
pub mod methods {
    pub use crate::intrinsics::methods::*;
}
