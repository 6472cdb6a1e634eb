//! The one gate for Vulkan calls that can fail: it words errors, remembers a lost device, and lets
//! tests inject failures.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use ash::vk;
use parking_lot::Mutex;
use vulkano::device::Device;
use vulkano::{Validated, VulkanError, VulkanObject};
use zipwise_core::error::{ErrorKind, Result, error};

use super::exit;

/// How a Vulkan call failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    /// `VK_ERROR_OUT_OF_HOST_MEMORY`.
    #[error("out of host memory")]
    HostMemory,
    /// `VK_ERROR_OUT_OF_DEVICE_MEMORY`.
    #[error("out of device memory")]
    DeviceMemory,
    /// `VK_ERROR_DEVICE_LOST`.
    #[error("device lost")]
    Lost,
    /// Anything else.
    #[error("{0}")]
    Other(String),
}

impl From<VulkanError> for Failure {
    fn from(cause: VulkanError) -> Failure {
        match cause {
            VulkanError::OutOfHostMemory | VulkanError::MemoryMapFailed => Failure::HostMemory,
            VulkanError::OutOfDeviceMemory | VulkanError::TooManyObjects => Failure::DeviceMemory,
            VulkanError::DeviceLost => Failure::Lost,
            other => Failure::Other(other.to_string()),
        }
    }
}

impl From<vk::Result> for Failure {
    fn from(cause: vk::Result) -> Failure {
        VulkanError::from(cause).into()
    }
}

impl From<Validated<VulkanError>> for Failure {
    fn from(cause: Validated<VulkanError>) -> Failure {
        match cause {
            Validated::Error(cause) => cause.into(),
            Validated::ValidationError(cause) => Failure::Other(cause.to_string()),
        }
    }
}

/// Failures for a test to put in place of real Vulkan calls.
#[derive(Clone, Debug)]
pub struct Injection {
    /// The Vulkan function whose calls fail.
    pub function: &'static str,
    /// What they return.
    pub failure: Failure,
    /// How many calls succeed first.
    pub skip: usize,
    /// How many calls then fail.
    pub count: usize,
}

#[derive(Default)]
struct Injector {
    plan: Option<Injection>,
    fired: bool,
}

/// A logical device and its health.
pub(crate) struct Driver {
    pub(crate) device: Arc<Device>,
    /// The same device, for the calls on each launch's path.
    pub(crate) raw: ash::Device,
    name: String,
    /// The call that reported the device lost.
    lost: OnceLock<&'static str>,
    /// A batch was over without having run, which the next wait takes for a lost device,
    dropped_work: AtomicBool,
    /// unless that is to be expected.
    may_drop_work: AtomicBool,
    pub(crate) only_compiles: bool,
    injecting: AtomicBool,
    injector: Mutex<Injector>,
}

impl Driver {
    pub(crate) fn new(device: Arc<Device>, name: &str, only_compiles: bool) -> Driver {
        // SAFETY: the functions are those of the device's instance, and `device` keeps both alive.
        let raw = unsafe { ash::Device::load(&device.instance().fns().v1_0, device.handle()) };
        Driver {
            device,
            raw,
            name: name.to_owned(),
            lost: OnceLock::new(),
            dropped_work: AtomicBool::new(false),
            may_drop_work: AtomicBool::new(only_compiles),
            only_compiles,
            injecting: AtomicBool::new(false),
            injector: Mutex::default(),
        }
    }

    /// An error if the device has been lost.
    #[inline]
    pub(crate) fn check(&self) -> Result<()> {
        match self.lost.get() {
            None => Ok(()),
            Some(function) => Err(self.fail(function, Failure::Lost)),
        }
    }

    pub(crate) fn note_dropped_work(&self) {
        self.dropped_work.store(true, Ordering::Relaxed);
    }

    /// [`Driver::check`] after a wait: also an error if the driver has dropped any work.
    pub(crate) fn check_work(&self) -> Result<()> {
        if self.dropped_work.load(Ordering::Relaxed) && !self.may_drop_work.load(Ordering::Relaxed)
        {
            self.lost.get_or_init(|| "a submission that never ran");
        }
        self.check()
    }

    /// Runs `trial`, which finds out for itself whether its work ran. No other thread may have work.
    pub(crate) fn tolerating_dropped_work<T>(&self, trial: impl FnOnce() -> T) -> T {
        let before = self.may_drop_work.swap(true, Ordering::Relaxed);
        let outcome = trial();
        self.dropped_work.store(false, Ordering::Relaxed);
        self.may_drop_work.store(before, Ordering::Relaxed);
        outcome
    }

    /// Runs `call`, which makes the Vulkan call named `function`, unless the device is lost.
    pub(crate) fn call<T, E: Into<Failure>>(
        &self,
        function: &'static str,
        call: impl FnOnce() -> Result<T, E>,
    ) -> Result<T> {
        self.check()?;
        if self.injecting.load(Ordering::Relaxed)
            && let Some(failure) = self.injected(function)
        {
            return Err(self.fail(function, failure));
        }
        let _pass = exit::pass();
        call().map_err(|cause| self.fail(function, cause.into()))
    }

    #[cold]
    fn fail(&self, function: &'static str, failure: Failure) -> zipwise_core::error::Error {
        let name = &self.name;
        let report = |kind, what: fmt::Arguments| error(kind, format_args!("{what} in {function}"));
        match failure {
            Failure::Lost => {
                self.lost.get_or_init(|| function);
                report(
                    ErrorKind::DeviceLost,
                    format_args!("device lost: {name} stopped responding"),
                )
            }
            Failure::Other(_) => {
                report(ErrorKind::Driver, format_args!("{name} failed: {failure},"))
            }
            _ => report(ErrorKind::OutOfMemory, format_args!("{name} ran {failure}")),
        }
    }

    /// Replaces the plan. Returns whether the old one made a call fail.
    pub(crate) fn inject(&self, plan: Option<Injection>) -> bool {
        let mut injector = self.injector.lock();
        self.injecting.store(plan.is_some(), Ordering::Relaxed);
        std::mem::replace(&mut *injector, Injector { plan, fired: false }).fired
    }

    #[cold]
    fn injected(&self, function: &'static str) -> Option<Failure> {
        let Injector { plan, fired } = &mut *self.injector.lock();
        let plan = plan.as_mut().filter(|plan| plan.function == function)?;
        if plan.skip > 0 {
            plan.skip -= 1;
            return None;
        }
        plan.count = plan.count.checked_sub(1)?;
        *fired = true;
        Some(plan.failure.clone())
    }
}
