//! Hooks for zipwise's own tests. They may change in any release.

use zipwise_core::error::Result;
pub use zipwise_cpu::Code;
pub use zipwise_vulkan::{Failure, FloatMethod, Injection, Limits, Options};

use super::select::{self, Request};
use super::{Backend, Device};

/// A logical device that shares nothing with any other, on the Vulkan device that
/// `ZIPWISE_DEVICE` names, or else the best.
pub fn open(options: &Options) -> Result<Device> {
    let named = Request::from_env()?.map(|(request, _)| request);
    let request = named.filter(|request| *request != Request::Cpu).unwrap_or(Request::Vulkan);
    let gpu = select::open_gpu(&request, options, |adapter| adapter.open_separate()?.qualified())?;
    Ok(Device::new(Backend::Vulkan(gpu), "a test asked for it"))
}

/// The CPU, computing rows with `code`.
pub fn cpu_with(code: Code) -> Device {
    Device { code, ..Device::cpu() }
}

/// Makes a device's later Vulkan calls fail, or with `None` stops that. Returns whether the plan before
/// this one made a call fail.
pub fn inject(device: &Device, plan: Option<Injection>) -> bool {
    match &device.backend {
        Backend::Cpu => false,
        Backend::Vulkan(gpu) => gpu.inject(plan),
    }
}

/// Like [`open`], for a device that uses `method` for exact float arithmetic.
pub fn open_with_floats(options: &Options, method: FloatMethod) -> Result<Device> {
    let device = open(options)?;
    if let Backend::Vulkan(gpu) = &device.backend {
        gpu.force_float_method(method);
    }
    Ok(device)
}
