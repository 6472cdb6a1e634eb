//! The Vulkan backend of zipwise.
//!
//! Its API serves the `zipwise` crate and may change in any release: depend on that instead.

mod explain;
#[cfg(feature = "shader")]
pub mod foreign;
mod launch;
mod layout;
mod primitives;
mod runtime;
mod spirv;
#[cfg(test)]
mod testing;
mod tuning;
mod workgroup;

pub use primitives::{FEW_CELLS, Prefix};
pub use runtime::{
    Adapter, AdapterKind, Description, Failure, FloatControls, Gpu, Independence, Injection,
    Limits, Offer, Options, Subgroup, Turn,
};
pub use spirv::FloatMethod;
