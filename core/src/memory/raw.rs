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
    _held: Held,
}

/// Bytes that count as held by the CPU device, until this is dropped.
struct Held(u64);

impl Held {
    fn new(bytes: usize) -> Held {
        let bytes = bytes as u64;
        PEAK.fetch_max(HELD.fetch_add(bytes, Ordering::Relaxed) + bytes, Ordering::Relaxed);
        Held(bytes)
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        if self.0 != 0 {
            HELD.fetch_sub(self.0, Ordering::Relaxed);
        }
    }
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
        Ok(RawArray { _held: Held::new(buffer.bytes()), home: Owner::Host(buffer), shape, len })
    }

    /// [`RawArray::on_host`] for memory that will become a `Vec`, and so is not the device's.
    pub fn for_vec(shape: &'static Shape, len: usize) -> Result<RawArray> {
        Ok(RawArray { _held: Held(0), home: Owner::Host(HostBuffer::new(shape, len)?), shape, len })
    }

    /// An array in `storage`, which has room for `len` elements.
    pub fn on_device(shape: &'static Shape, len: usize, storage: Box<dyn Storage>) -> RawArray {
        RawArray { home: Owner::Device(storage, Arc::default()), shape, len, _held: Held(0) }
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

    /// The same memory as arrays of its elements, which have the shape `chunk`.
    pub(crate) fn into_chunks(mut self, chunk: &'static Shape) -> RawArray {
        let &Shape::Array(item, count) = chunk else { unreachable!("a chunk is an array") };
        assert!(item == self.shape && self.len.is_multiple_of(count));
        (self.shape, self.len) = (chunk, self.len / count);
        if let Owner::Host(buffer) = &mut self.home {
            buffer.reshape(self.shape, self.len);
        }
        self
    }

    /// Its elements in host memory, which are copied only if they are not there.
    pub fn into_host(self) -> Result<HostBuffer> {
        match self.home {
            Owner::Host(buffer) => Ok(buffer),
            Owner::Device(..) => self.download(0, self.len),
        }
    }

    /// A copy of elements `start..start + len` on the same device.
    pub(crate) fn duplicate(&self, start: usize, len: usize) -> Result<RawArray> {
        let size = self.shape.size();
        match &self.home {
            Owner::Device(storage, _) => Ok(RawArray::on_device(
                self.shape,
                len,
                storage.duplicate(start * size, len * size)?,
            )),
            Owner::Host(_) => {
                let buffer = self.download(start, len)?;
                Ok(RawArray {
                    _held: Held::new(len * size),
                    home: Owner::Host(buffer),
                    shape: self.shape,
                    len,
                })
            }
        }
    }

    /// Copies elements from `start` on into `out`. Its bools and enums need repair afterwards.
    pub(crate) fn read(&self, start: usize, out: &mut Bytes) -> Result<()> {
        let offset = start * self.shape.size();
        assert!(offset + out.len() <= self.len * self.shape.size());
        match &self.home {
            Owner::Device(storage, _) => return storage.read(offset, out),
            // SAFETY: the bytes are within the buffer, and the caller's view of them keeps writers away.
            Owner::Host(buffer) => unsafe {
                buffer
                    .start()
                    .add(offset)
                    .copy_to_nonoverlapping(out.as_mut_ptr().cast(), out.len());
            },
        }
        Ok(())
    }

    /// Overwrites the elements from `start` on.
    ///
    /// # Safety
    ///
    /// It must have been made for `T`, and nothing else may access those elements.
    pub(crate) unsafe fn write<T>(&self, start: usize, items: &[T]) -> Result<()> {
        assert!(start + items.len() <= self.len);
        // SAFETY: any memory may be seen as bytes that are perhaps uninitialised.
        let bytes: &Bytes =
            unsafe { std::slice::from_raw_parts(items.as_ptr().cast(), size_of_val(items)) };
        let offset = start * size_of::<T>();
        match &self.home {
            Owner::Device(storage, _) => return storage.write(offset, bytes),
            // SAFETY: the bytes are within the buffer, and are the caller's alone.
            Owner::Host(buffer) => unsafe {
                buffer
                    .start()
                    .add(offset)
                    .copy_from_nonoverlapping(bytes.as_ptr().cast(), bytes.len());
            },
        }
        Ok(())
    }
}
