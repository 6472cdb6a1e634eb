//! What a backend provides for an array that is not in host memory.

use std::any::Any;
use std::mem::MaybeUninit;

use crate::error::Result;

/// Bytes that may include padding. They are only ever copied.
pub type Bytes = [MaybeUninit<u8>];

/// The memory of an array on a device other than the CPU. A backend downcasts it to its own type.
pub trait Storage: Any + Send + Sync {
    /// Identifies the physical device. Never 0, which is the CPU.
    fn device_id(&self) -> u64;

    /// The device's name, for errors.
    fn device_name(&self) -> &str;

    /// Fills `out` from byte `offset` on, after all work queued so far.
    fn read(&self, offset: usize, out: &mut Bytes) -> Result<()>;

    /// New memory on the same device that will hold these bytes, after all work queued so far.
    fn duplicate(&self, offset: usize, bytes: usize) -> Result<Box<dyn Storage>>;

    /// Overwrites the bytes from `offset` on, after all work queued so far.
    fn write(&self, offset: usize, bytes: &Bytes) -> Result<()>;
}
