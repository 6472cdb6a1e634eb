//! What calls need of their device.

use zipwise_core::call::Venue;
use zipwise_core::error::Result;
use zipwise_core::memory::shape::Shape;
use zipwise_core::memory::{RawArray, byte_len};
use zipwise_vulkan::Turn;

use super::{Backend, Device};

impl Device {
    /// The identity of the physical device, which is 0 for the CPU.
    #[inline]
    pub(crate) fn id(&self) -> u64 {
        match self.backend() {
            Backend::Cpu => 0,
            Backend::Vulkan(gpu) => gpu.id(),
        }
    }

    #[inline]
    pub(crate) fn venue(&self) -> Venue<'_> {
        Venue {
            id: self.id(),
            name: self.name(),
            is_reference: self.is_reference(),
            progress: self.progress(),
        }
    }

    /// An array whose elements are still to be written.
    pub(crate) fn allocate(&self, shape: &'static Shape, len: usize) -> Result<RawArray> {
        match self.backend() {
            Backend::Cpu => RawArray::on_host(shape, len),
            Backend::Vulkan(gpu) => {
                Ok(RawArray::on_device(shape, len, gpu.alloc(byte_len(shape, len)?)?))
            }
        }
    }

    /// Waits until no other thread's call uses the device's memory budget, if it has one. Keep the
    /// turn for as long as any memory but the result's is held.
    #[inline]
    pub(crate) fn turn(&self) -> Option<Turn<'_>> {
        match self.backend() {
            Backend::Cpu => None,
            Backend::Vulkan(gpu) => gpu.turn(),
        }
    }

    /// The same device, whose calls report no progress.
    pub(crate) fn quiet(&self) -> Device {
        Device { progress: None, ..self.clone() }
    }

    /// Runs an algorithm of several passes over `rows` rows. Their progress would rise and fall, so it
    /// reports only its end.
    pub(crate) fn in_passes<T>(
        &self,
        rows: usize,
        run: impl FnOnce(&Device) -> Result<T>,
    ) -> Result<T> {
        let _turn = self.turn();
        let Some(progress) = self.progress() else { return run(self) };
        let result = run(&self.quiet())?;
        self.sync()?;
        progress(rows, rows);
        Ok(result)
    }
}
