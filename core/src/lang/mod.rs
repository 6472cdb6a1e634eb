//! The kernel language: what both copies of a kernel call.

pub(crate) mod intrinsics;
pub(crate) mod items;
pub mod kernel;
pub mod key;
pub(crate) mod located;
pub(crate) mod lookup;
pub mod number;
pub(crate) mod operator;
pub mod reducible;
pub mod trace;
mod tuples;
