//! What the macros' output names. It is not part of the API.

pub use frunk::{HCons, HNil};
pub use zipwise_macros::unmarked;

pub use crate::element::row::InPlace;
pub use crate::element::{
    Capture, Compare, Compound, Element, IsElement, Ordered, Sealed, Slice, Typed, element_shape,
};
pub use crate::error::ErrorKind;
pub use crate::error::fault::{Cause, Fault};
pub use crate::lang::intrinsics::convert::Convert;
pub use crate::lang::intrinsics::map::{map, positions, try_map};
pub use crate::lang::items::{Items, checked_index, items, iterate, nonzero, trusted_index};
pub use crate::lang::kernel::{Borrowed, Owned, kernel, mention};
pub use crate::lang::key::Fieldless;
pub use crate::lang::located::Located;
pub use crate::lang::lookup::{Derived, Key, Lookup, Marked, calls, find};
pub use crate::lang::operator::{Operator, op};
pub use crate::lang::trace::Call;
pub use crate::lang::trace::arithmetic::Relation;
pub use crate::lang::trace::control::*;
pub use crate::lang::trace::expr::*;
pub use crate::lang::trace::iter::Iter;
pub use crate::lang::trace::pattern::*;
pub use crate::lang::trace::primitive::{primitive, scalar};
pub use crate::memory::bind::{Binder, Data};
pub use crate::memory::shape::{FieldShape, Shape};

/// The traits that hold the library's kernel methods. Every body imports them.
pub mod methods {
    pub use crate::lang::intrinsics::methods::*;
}
