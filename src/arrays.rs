//! Making arrays on a device.

use frunk::hlist;
use zipwise_core::element::Element;
use zipwise_core::element::array::{self, Array};
use zipwise_core::element::row::Column;
use zipwise_core::error::Result;
use zipwise_core::plan::Repeat;

use crate::algorithms::store::column;
use crate::device::Device;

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
        column(self, Repeat { len, row: hlist![value] })
    }
}
