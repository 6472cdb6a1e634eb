//! Iterators, written once in the kernel language. std's own cannot run closures that fault.

mod adaptors;
mod closures;
mod consumers;
mod jumps;
mod protocol;
mod ranges;
mod repeatable;
mod slices;
mod text;

pub use protocol::{Backward, Exact, IntoIterate, Iterate, iteration};

pub(crate) mod methods {
    pub use super::closures::PeekMethods as _;
    pub use super::consumers::{ConsumerMethods as _, CopyMethods as _, IteratorMethods as _};
    pub use super::protocol::{Backward as _, Exact as _, IntoIterate as _, Iterate as _};
    pub use super::slices::{IterMethods as _, OptionIterMethods as _, RemainderMethods as _};
    pub use super::text::TextIterMethods as _;
}
