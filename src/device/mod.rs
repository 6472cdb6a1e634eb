//! Where plans run.

mod calls;
mod info;
mod select;
pub mod testing;

use std::fmt;
use std::sync::Arc;

use zipwise_core::call::{Progress, Stats};
use zipwise_core::error::Result;
use zipwise_cpu::Code;
use zipwise_vulkan::{Gpu, Options};

pub use info::{DeviceInfo, DeviceKind, DeviceLimits, PassedOver};
use select::Request;

/// What runs a device's work.
#[derive(Clone)]
pub(crate) enum Backend {
    Cpu,
    Vulkan(Gpu),
}

/// A handle to the CPU or to a Vulkan device.
///
/// Handles are cheap to clone, and may be shared between threads and used inside rayon tasks. All
/// handles to one physical device share its arrays, pipelines, counters and memory budget.
///
/// ```
/// let dev = zipwise::Device::best()?;
/// println!("running on {}: {}", dev.name(), dev.info().reason);
/// # Ok::<(), zipwise::Error>(())
/// ```
#[derive(Clone)]
pub struct Device {
    backend: Backend,
    info: Arc<DeviceInfo>,
    progress: Option<Arc<Progress>>,
    reference: bool,
    /// What computes rows on the CPU.
    code: Code,
}

impl Device {
    /// The CPU, through rayon's current thread pool. It never loads Vulkan.
    pub fn cpu() -> Device {
        Device::new(Backend::Cpu, "it was asked for")
    }

    /// The best Vulkan device, software drivers included: a discrete GPU before an integrated one,
    /// and then the one with the most memory.
    ///
    /// # Errors
    ///
    /// If there is no loader, no driver or no usable device. The message says which.
    pub fn vulkan() -> Result<Device> {
        select::open(&Request::Vulkan, &Options::from_env(false)?)
    }

    /// The best hardware GPU, or else the CPU. [`DeviceInfo::reason`] says why.
    ///
    /// The environment variable `ZIPWISE_DEVICE` overrides the choice: `cpu`, `vulkan`, or
    /// `vulkan:` followed by a device's index or a part of its name.
    ///
    /// # Errors
    ///
    /// If `ZIPWISE_DEVICE` is malformed, or names a device that is missing or unusable.
    pub fn best() -> Result<Device> {
        let Some((request, setting)) = Request::from_env()? else {
            return Ok(select::hardware_or_cpu(&Options::from_env(false)?));
        };
        let device = select::open(&request, &Options::from_env(false)?);
        let device = device.map_err(|cause| select::blame(&setting, &cause))?;
        Ok(Device::new(device.backend, &format!("ZIPWISE_DEVICE is `{setting}`")))
    }

    /// Every usable device: the Vulkan ones, best first, and then the CPU.
    pub fn all() -> Vec<Device> {
        let mut devices = select::survey().0;
        devices.push(Device::cpu());
        devices
    }

    /// The Vulkan devices that [`Device::all`] leaves out, and why. If Vulkan itself is missing,
    /// one entry says so.
    pub fn passed_over() -> Vec<PassedOver> {
        select::survey().1
    }

    /// The device's name, such as `NVIDIA H100 80GB HBM3`, or `CPU`.
    pub fn name(&self) -> &str {
        &self.info.name
    }

    /// What the device is and can do, and why it was chosen.
    pub fn info(&self) -> &DeviceInfo {
        &self.info
    }

    /// Waits for all work queued on the device, by any thread.
    ///
    /// Results never need this, since reading an array waits for it. Timings do.
    pub fn sync(&self) -> Result<()> {
        self.on_gpu(Gpu::sync)
    }

    /// The device's counters as they are now.
    pub fn stats(&self) -> Stats {
        match &self.backend {
            Backend::Cpu => zipwise_cpu::stats(),
            Backend::Vulkan(gpu) => gpu.stats(),
        }
    }

    /// Limits the bytes that a Vulkan device holds in arrays, scratch space, staging and pools
    /// together. `None` lifts the limit.
    ///
    /// Pools shrink to fit, and host data streams in smaller chunks. Calls from several threads take
    /// turns, and one that still needs more returns an out-of-memory error. Existing arrays stay,
    /// even past the budget. It has no effect on the CPU, whose arrays are ordinary allocations.
    pub fn set_memory_budget(&self, bytes: Option<usize>) -> Result<()> {
        self.on_gpu(|gpu| gpu.set_memory_budget(bytes))
    }

    /// Gives the memory of dropped arrays and idle staging back to the driver, for other programs
    /// to use, and lets the device fall asleep. zipwise itself never needs this: it does so when an
    /// allocation would fail.
    pub fn trim(&self) -> Result<()> {
        self.on_gpu(Gpu::trim)
    }

    /// Another handle to this device, whose calls tell `callback` the source rows finished so far
    /// and their total.
    ///
    /// Within one call the first number only rises, and ends at the total unless the call fails.
    /// Such calls are not queued: they return when their work is done. The callback may run on any
    /// thread.
    #[must_use]
    pub fn with_progress(&self, callback: impl Fn(usize, usize) + Send + Sync + 'static) -> Device {
        Device { progress: Some(Arc::new(callback)), ..self.clone() }
    }

    /// The CPU, as the side of a cross-check that copies other devices' arrays.
    pub(crate) fn reference() -> Device {
        Device { reference: true, code: Code::Native, ..Device::cpu() }
    }

    pub(crate) fn is_reference(&self) -> bool {
        self.reference
    }

    pub(crate) fn code(&self) -> Code {
        self.code
    }

    pub(crate) fn backend(&self) -> &Backend {
        &self.backend
    }

    pub(crate) fn progress(&self) -> Option<&Progress> {
        self.progress.as_deref()
    }

    fn new(backend: Backend, reason: &str) -> Device {
        let info = Arc::new(DeviceInfo::new(&backend, reason));
        Device { backend, info, progress: None, reference: false, code: Code::Fastest }
    }

    fn on_gpu(&self, action: impl FnOnce(&Gpu) -> Result<()>) -> Result<()> {
        match &self.backend {
            Backend::Cpu => Ok(()),
            Backend::Vulkan(gpu) => action(gpu),
        }
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Device").field(&self.name()).finish()
    }
}

/// Shows the name.
impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
