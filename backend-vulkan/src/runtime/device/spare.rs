//! Logical devices that are kept for their next user, and not destroyed.
//!
//! In NVIDIA's driver 580, `vkDestroyDevice` can wait for ever for one of the driver's threads, while
//! it holds a lock that every other device needs. Only tests and lost devices ever close one.

use std::sync::Arc;

use parking_lot::Mutex;
use vulkano::device::physical::{PhysicalDevice, PhysicalDeviceType};
use vulkano::device::{Device, Queue};

use super::driver::Failure;
use super::exit;

/// Also held while a device is made, so that drivers see one such call at a time.
static SPARES: Mutex<Vec<Arc<Queue>>> = Mutex::new(Vec::new());

/// The only queue of a logical device, which becomes a spare when this is dropped. Drop it after
/// every other object of the device.
pub(crate) struct Borrowed(pub(crate) Arc<Queue>);

impl Borrowed {
    /// A spare on `physical`, or else what `create` makes.
    pub(crate) fn take(
        physical: &Arc<PhysicalDevice>,
        create: impl FnOnce() -> Result<Arc<Queue>, Failure>,
    ) -> Result<Borrowed, Failure> {
        let mut spares = SPARES.lock();
        match spares.iter().position(|queue| queue.device().physical_device() == physical) {
            Some(index) => Ok(Borrowed(spares.swap_remove(index))),
            None => create().map(Borrowed),
        }
    }

    pub(crate) fn device(&self) -> &Arc<Device> {
        self.0.device()
    }
}

impl Drop for Borrowed {
    fn drop(&mut self) {
        let (_pass, device) = (exit::pass(), self.device());
        let software = device.physical_device().properties().device_type == PhysicalDeviceType::Cpu;
        if software && !device.instance().enabled_layers().is_empty() {
            // Destroy it after all, since that is when the layers report leaked objects.
            return;
        }
        // SAFETY: no other thread is left to use the queue.
        match unsafe { device.wait_idle() } {
            Ok(()) => SPARES.lock().push(self.0.clone()),
            Err(_) => std::mem::forget(self.0.clone()),
        }
    }
}
