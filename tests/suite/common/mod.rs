//! The devices that tests run on.
//!
//! Vulkan devices run under the validation layers, whose first message aborts the run. A missing
//! layer or driver fails the test. `ZIPWISE_VALIDATE=0` does without the layers, and
//! `ZIPWISE_LIMITS=minimum` lowers each device to what Vulkan guarantees.

pub(crate) mod child;

use std::sync::LazyLock;

use zipwise::__private::testing::{self, Code, Options};
use zipwise::Device;

pub(crate) fn cpu() -> Device {
    Device::cpu()
}

/// The CPU, which computes rows in SIMD lanes however few they are.
pub(crate) fn cpu_in_lanes() -> Device {
    testing::cpu_with(Code::Lanes)
}

/// The best Vulkan device. Tests share it, so its counters are not one test's own.
pub(crate) fn gpu() -> Device {
    static DEVICE: LazyLock<Device> = LazyLock::new(|| fresh_gpu(options()));
    DEVICE.clone()
}

/// The same hardware with tiny limits and staged transfers, so that every split and spill happens
/// at small sizes. It shares no arrays with [`gpu`].
pub(crate) fn tight_gpu() -> Device {
    static DEVICE: LazyLock<Device> = LazyLock::new(|| fresh_gpu(options().tight()));
    DEVICE.clone()
}

/// The CPU, [`cpu_in_lanes`], [`gpu`] and [`tight_gpu`].
pub(crate) fn devices() -> [Device; 4] {
    [cpu(), cpu_in_lanes(), gpu(), tight_gpu()]
}

/// The options of [`gpu`].
pub(crate) fn options() -> Options {
    Options::from_env(true).unwrap()
}

/// A logical device for one test alone, with its own counters, pipelines and budget.
pub(crate) fn fresh_gpu(options: Options) -> Device {
    testing::open(&options).unwrap()
}
