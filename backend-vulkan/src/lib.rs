//! The Vulkan backend of zipwise.
//!
//! Its API serves the `zipwise` crate and may change in any release: depend on that instead.

mod runtime;
#[cfg(test)]
mod testing;

pub use runtime::{
    Adapter, AdapterKind, Description, Failure, FloatControls, Gpu, Injection, Limits, Options,
    Subgroup,
};
