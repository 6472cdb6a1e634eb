//! Making arrays on a device.

use zipwise_core::element::Element;
use zipwise_core::element::array::{self, Array};
use zipwise_core::element::row::Column;
use zipwise_core::error::Result;
use zipwise_core::memory::shape::Shape;
use zipwise_core::memory::{RawArray, byte_len};
use zipwise_core::plan::Repeat;

use crate::device::{Backend, Device};
use crate::run;

impl Device {
    /// Copies `items` into a new array on this device.
    ///
    /// # Errors
    ///
    /// If the device has no room for it.
    pub fn upload<T: Element>(&self, items: &[T]) -> Result<Array<T>> {
        array::holding(self.allocate(T::ELEMENT, items.len())?, items)
    }

    /// Makes an array of `len` copies of `value` on this device. No host memory is involved.
    ///
    /// # Errors
    ///
    /// If the device has no room for it.
    pub fn filled<T: Element>(&self, len: usize, value: T) -> Result<Array<T>> {
        run::collect(self, Repeat { len, value })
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
}
