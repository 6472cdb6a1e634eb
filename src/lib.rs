//! Kernels as Rust closures, on any Vulkan GPU or the CPU.

mod device;

pub use device::{Device, DeviceInfo, DeviceKind, DeviceLimits, PassedOver};
pub use zipwise_core::error::{Error, ErrorKind};
pub use zipwise_core::job::Stats;

/// Not part of the API.
#[doc(hidden)]
pub mod __private {
    pub use crate::device::testing;
}
