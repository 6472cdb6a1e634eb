//! An array without its element type, and the host mirror that a cross-check reads.

use std::cell::UnsafeCell;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use super::HostBuffer;
use crate::error::Result;
use crate::memory::shape::Shape;
use crate::memory::{Bytes, Storage};

/// The name of the CPU device.
pub const CPU_NAME: &str = "CPU";

static HELD: AtomicU64 = AtomicU64::new(0);
static PEAK: AtomicU64 = AtomicU64::new(0);

/// The bytes in arrays on the CPU now, and the most there have been.
pub fn host_bytes_held() -> (u64, u64) {
    (HELD.load(Ordering::Relaxed), PEAK.load(Ordering::Relaxed))
}

enum Owner {
    Host(HostBuffer),
    Device(Box<dyn Storage>, Arc<MirrorCell>),
}

/// Elements on some device.
pub struct RawArray {
    home: Owner,
    shape: &'static Shape,
    len: usize,
}

// A panic leaves an array's elements valid, as it does a `Vec`'s.
impl std::panic::UnwindSafe for RawArray {}
impl std::panic::RefUnwindSafe for RawArray {}

/// A host copy of a GPU's array, while anyone holds a [`Mirror`] of it.
#[derive(Default)]
struct MirrorCell {
    holders: Mutex<usize>,
    /// Changes only under the lock, while there are no holders. Only holders read it.
    copy: UnsafeCell<Option<HostBuffer>>,
}

// SAFETY: the rule on `copy` keeps its reads and writes apart.
unsafe impl Sync for MirrorCell {}

/// Keeps a host copy of an array. Drop it before the array is written.
pub struct Mirror(Arc<MirrorCell>);

impl Drop for Mirror {
    fn drop(&mut self) {
        let mut holders = self.0.holders.lock().unwrap_or_else(PoisonError::into_inner);
        *holders -= 1;
        if *holders == 0 {
            // SAFETY: the lock is held, and there are no holders.
            unsafe { *self.0.copy.get() = None };
        }
    }
}

impl RawArray {
    /// An array on the CPU, whose elements are still to be written.
    pub fn on_host(shape: &'static Shape, len: usize) -> Result<RawArray> {
        let buffer = HostBuffer::new(shape, len)?;
        let bytes = buffer.bytes() as u64;
        PEAK.fetch_max(HELD.fetch_add(bytes, Ordering::Relaxed) + bytes, Ordering::Relaxed);
        Ok(RawArray { home: Owner::Host(buffer), shape, len })
    }

    /// An array in `storage`, which has room for `len` elements.
    pub fn on_device(shape: &'static Shape, len: usize, storage: Box<dyn Storage>) -> RawArray {
        RawArray { home: Owner::Device(storage, Arc::default()), shape, len }
    }

    /// The structure of each element.
    pub fn shape(&self) -> &'static Shape {
        self.shape
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// All its elements.
    pub fn data(&self) -> crate::memory::bind::Data<'_> {
        crate::memory::bind::Data::within(self, 0, self.len)
    }

    /// Its memory, unless it is on the CPU.
    pub fn storage(&self) -> Option<&dyn Storage> {
        if let Owner::Device(storage, _) = &self.home { Some(&**storage) } else { None }
    }

    /// The identity and name of its device. The CPU is 0.
    pub fn device(&self) -> (u64, &str) {
        self.storage().map_or((0, CPU_NAME), |storage| (storage.device_id(), storage.device_name()))
    }

    /// Its first element in host memory. For an array on a GPU, the caller must hold a mirror.
    #[inline]
    pub(crate) fn host_start(&self) -> Option<*mut u8> {
        match &self.home {
            Owner::Host(buffer) => Some(buffer.start()),
            // SAFETY: the caller is a holder, so nothing writes it.
            Owner::Device(_, cell) => unsafe { &*cell.copy.get() }.as_ref().map(HostBuffer::start),
        }
    }

    /// Lets the CPU read an array that is on a GPU.
    pub fn mirror(&self) -> Result<Option<Mirror>> {
        let Owner::Device(_, cell) = &self.home else { return Ok(None) };
        let mut fresh = None;
        // Downloading may run rayon tasks, which may want this lock, so it is not held meanwhile.
        loop {
            let mut holders = cell.holders.lock().unwrap_or_else(PoisonError::into_inner);
            if *holders == 0 && fresh.is_some() {
                // SAFETY: the lock is held, and there are no holders.
                unsafe { *cell.copy.get() = fresh };
            } else if *holders == 0 {
                drop(holders);
                fresh = Some(self.download(0, self.len)?);
                continue;
            }
            *holders += 1;
            return Ok(Some(Mirror(cell.clone())));
        }
    }

    /// A copy of elements `start..start + len`.
    pub fn download(&self, start: usize, len: usize) -> Result<HostBuffer> {
        let mut buffer = HostBuffer::new(self.shape, len)?;
        self.read(start, buffer.bytes_mut())?;
        // SAFETY: every element was just written.
        unsafe { self.shape.repair(buffer.start(), len) };
        Ok(buffer)
    }

    /// Copies elements from `start` on into `out`. Its bools and enums need repair afterwards.
    pub(crate) fn read(&self, start: usize, out: &mut Bytes) -> Result<()> {
        let offset = start * self.shape.size();
        match &self.home {
            Owner::Device(storage, _) => storage.read(offset, out),
            Owner::Host(buffer) => {
                // SAFETY: the buffer owns these bytes, and `&self` keeps writers away.
                let all =
                    unsafe { std::slice::from_raw_parts(buffer.start().cast(), buffer.bytes()) };
                out.copy_from_slice(&all[offset..][..out.len()]);
                Ok(())
            }
        }
    }

    /// Overwrites the elements from `start` on.
    pub(crate) fn write<T: Copy>(&mut self, start: usize, items: &[T]) -> Result<()> {
        assert!(size_of::<T>() == self.shape.size() && start + items.len() <= self.len);
        // SAFETY: any memory may be seen as bytes that are perhaps uninitialised.
        let bytes =
            unsafe { std::slice::from_raw_parts(items.as_ptr().cast(), size_of_val(items)) };
        let offset = start * size_of::<T>();
        match &mut self.home {
            Owner::Device(storage, _) => storage.write(offset, bytes),
            Owner::Host(buffer) => {
                buffer.bytes_mut()[offset..][..bytes.len()].copy_from_slice(bytes);
                Ok(())
            }
        }
    }
}

impl Drop for RawArray {
    fn drop(&mut self) {
        if let Owner::Host(buffer) = &self.home {
            HELD.fetch_sub(buffer.bytes() as u64, Ordering::Relaxed);
        }
    }
}
