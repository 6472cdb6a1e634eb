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

pub use primitives::Prefix;
pub use runtime::{
    Adapter, AdapterKind, Description, Failure, FloatControls, Gpu, Independence, Injection,
    Limits, Offer, Options, Subgroup, Turn,
};
pub use spirv::FloatMethod;

pub(crate) fn knob(name: &str, default: u32) -> u32 {
    static ON: std::sync::LazyLock<bool> =
        std::sync::LazyLock::new(|| std::env::var_os("ZK").is_some());
    if !*ON {
        return default;
    }
    std::env::var(format!("ZK_{name}")).map_or(default, |v| v.parse().unwrap())
}
