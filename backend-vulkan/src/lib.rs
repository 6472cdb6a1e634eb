//! The Vulkan backend of zipwise.
//!
//! Its API serves the `zipwise` crate and may change in any release: depend on that instead.

mod algorithms;
mod explain;
#[cfg(feature = "shader")]
pub mod foreign;
mod kernel;
mod layout;
mod map;
mod reduce;
mod runtime;
mod spirv;
#[cfg(test)]
mod testing;
mod tiling;

pub use algorithms::{Pending, Prefix};
pub use runtime::{
    Adapter, AdapterKind, Description, Failure, FloatControls, Gpu, Independence, Injection,
    Limits, Offer, Options, Subgroup,
};
pub use spirv::FloatMethod;
