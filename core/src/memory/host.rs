//! Host memory for elements, allocated as a `Vec` would be but without aborting.

use std::alloc::{self, Layout};
use std::mem::ManuallyDrop;
use std::ptr::NonNull;

use crate::error::{ErrorKind, Result, error};
use crate::memory::Bytes;
use crate::memory::bind::Data;
use crate::memory::shape::Shape;

/// The bytes of `len` elements, or an error if no memory could hold them.
pub fn byte_len(shape: &Shape, len: usize) -> Result<usize> {
    let bytes = len.checked_mul(shape.size()).filter(|&bytes| bytes <= isize::MAX as usize / 2);
    bytes.ok_or_else(|| {
        let bytes = len as u128 * shape.size() as u128;
        error(
            ErrorKind::OutOfMemory,
            format_args!("out of memory: {len} elements take {bytes} bytes"),
        )
    })
}

/// With small pages, page faults take longer than a cheap kernel does to fill a new buffer.
#[cfg(target_os = "linux")]
fn ask_for_huge_pages(start: *mut u8, bytes: usize) {
    const HUGE: usize = 2 << 20;
    if bytes >= 2 * HUGE {
        let skipped = start.addr().next_multiple_of(HUGE) - start.addr();
        let whole = (bytes - skipped) / HUGE * HUGE;
        // SAFETY: the range is within the buffer, and the advice changes no byte. It may be refused.
        unsafe { libc::madvise(start.add(skipped).cast(), whole, libc::MADV_HUGEPAGE) };
    }
}

/// Room for elements, which starts uninitialised.
pub struct HostBuffer {
    start: NonNull<u8>,
    layout: Layout,
    shape: &'static Shape,
    len: usize,
}

// SAFETY: it owns its memory, and elements are `Send` and `Sync`.
unsafe impl Send for HostBuffer {}
// SAFETY: as above.
unsafe impl Sync for HostBuffer {}

impl HostBuffer {
    /// Allocates room for `len` elements.
    pub fn new(shape: &'static Shape, len: usize) -> Result<HostBuffer> {
        let bytes = byte_len(shape, len)?;
        let layout = Layout::from_size_align(bytes, shape.align()).expect("the size was checked");
        let start = match bytes {
            0 => std::ptr::without_provenance_mut(layout.align()),
            // SAFETY: the size is not zero.
            _ => unsafe { alloc::alloc(layout) },
        };
        let start = NonNull::new(start).ok_or_else(|| {
            error(
                ErrorKind::OutOfMemory,
                format_args!("out of host memory: asked for {bytes} bytes"),
            )
        })?;
        #[cfg(target_os = "linux")]
        ask_for_huge_pages(start.as_ptr(), bytes);
        Ok(HostBuffer { start, layout, shape, len })
    }

    /// Takes its bytes for `len` elements of `shape`, which have the same layout.
    pub(super) fn reshape(&mut self, shape: &'static Shape, len: usize) {
        assert!(shape.size() * len == self.layout.size() && shape.align() == self.layout.align());
        (self.shape, self.len) = (shape, len);
    }

    /// The first element.
    #[inline]
    pub fn start(&self) -> *mut u8 {
        self.start.as_ptr()
    }

    /// Its size in bytes.
    pub fn bytes(&self) -> usize {
        self.layout.size()
    }

    /// Its bytes, to be written.
    pub fn bytes_mut(&mut self) -> &mut Bytes {
        // SAFETY: it owns these bytes, which need not be initialised.
        unsafe { std::slice::from_raw_parts_mut(self.start().cast(), self.bytes()) }
    }

    /// Its elements.
    ///
    /// # Safety
    ///
    /// None may be read before it is written.
    pub unsafe fn data(&self) -> Data<'_> {
        // SAFETY: the buffer has room for `len` of this shape, and the caller reads only what was written.
        unsafe { Data::host(self.shape, self.start(), self.len) }
    }

    /// Its elements as a `Vec`.
    ///
    /// # Safety
    ///
    /// It must have been made for `T`, and hold valid elements.
    pub unsafe fn into_vec<T>(self) -> Vec<T> {
        let buffer = ManuallyDrop::new(self);
        // SAFETY: the global allocator gave it the layout of `len` of `T`.
        unsafe { Vec::from_raw_parts(buffer.start().cast(), buffer.len, buffer.len) }
    }
}

impl Drop for HostBuffer {
    fn drop(&mut self) {
        if self.bytes() != 0 {
            // SAFETY: it was allocated with this layout.
            unsafe { alloc::dealloc(self.start(), self.layout) };
        }
    }
}
