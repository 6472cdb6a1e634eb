//! Untyped arrays of any size, and ranges within their segments.

use std::any::Any;
use std::sync::Arc;

use smallvec::SmallVec;
use zipwise_core::error::{Error, ErrorKind, Result, error};
use zipwise_core::memory::Storage;

use super::Gpu;
use crate::runtime::memory::{Block, Place, Pool};
use crate::runtime::queue::Region;

/// Bytes on a device: one block if they fit an allocation, else segments of one power-of-two size.
///
/// It starts out holding garbage, and may be dropped while queued commands still use it.
pub(crate) struct Buffer {
    pub(in crate::runtime) gpu: Gpu,
    blocks: SmallVec<[Block; 1]>,
    len: usize,
    shift: u32,
}

/// Bytes within one segment.
#[derive(Clone, Copy)]
pub(crate) struct Range<'a> {
    pub(in crate::runtime) block: &'a Block,
    offset: usize,
    len: usize,
}

impl Buffer {
    pub(in crate::runtime) fn new(gpu: &Gpu, place: Place, bytes: usize) -> Result<Buffer> {
        gpu.check()?;
        Buffer::take_blocks(gpu, place, bytes).map_err(|cause| out_of_memory(gpu, bytes, cause))
    }

    fn take_blocks(gpu: &Gpu, place: Place, bytes: usize) -> Result<Buffer> {
        let context = gpu.context();
        let max_allocation = gpu.limits().max_allocation;
        let mut shift = usize::BITS - 1;
        if bytes > max_allocation {
            context.pool.admit(bytes)?;
            shift = max_allocation.ilog2();
        }
        let len = bytes.max(1).next_multiple_of(16);
        let mut buffer = Buffer { gpu: gpu.clone(), blocks: SmallVec::new(), len, shift };
        for start in (0..len).step_by(1 << shift) {
            let size = (len - start).min(1 << shift);
            buffer.blocks.push(context.pool.take(&context.queue, place, size)?);
        }
        Ok(buffer)
    }

    /// The buffer behind an array of a Vulkan device.
    pub(crate) fn of(storage: &dyn Storage) -> &Buffer {
        (storage as &dyn Any).downcast_ref().expect("the array's device was checked")
    }

    pub(crate) fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Its bytes: a multiple of 16, and never 0.
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// All of a buffer that is known to fit one binding.
    pub(crate) fn whole(&self) -> Range<'_> {
        self.binding(0, self.len).expect("the buffer fits one binding")
    }

    /// A bindable range around these bytes, if one can hold them. It starts at the multiple of the
    /// offset alignment at or below `offset`, ends at a multiple of 16, and is never empty.
    pub(crate) fn binding(&self, offset: usize, bytes: usize) -> Option<Range<'_>> {
        // Nothing is read through an empty view, which may lie past the last segment.
        let (offset, bytes) = if bytes == 0 { (0, 1) } else { (offset, bytes) };
        let start = offset & !(self.gpu.limits().offset_alignment - 1);
        let len = (offset + bytes).next_multiple_of(16) - start;
        (bytes <= self.bindable(offset)).then(|| self.span(start, len))
    }

    /// How many bytes from `offset` on one binding can reach.
    pub(in crate::runtime) fn bindable(&self, offset: usize) -> usize {
        let limits = self.gpu.limits();
        let skew = offset & (limits.offset_alignment - 1);
        self.span(offset, limits.max_range - skew).len
    }

    /// Its segments in order. Their addresses make a page table.
    pub(crate) fn segments(&self) -> impl Iterator<Item = Range<'_>> {
        self.spans(0, self.len)
    }

    /// Byte `b` is in segment `b >> shift`.
    pub(crate) fn segment_shift(&self) -> u32 {
        self.shift
    }

    /// Exactly these bytes, cut where segments end.
    pub(crate) fn spans(&self, offset: usize, bytes: usize) -> impl Iterator<Item = Range<'_>> {
        assert!(offset <= self.len && bytes <= self.len - offset, "bytes outside the buffer");
        let mut done = 0;
        std::iter::from_fn(move || {
            let span = (done < bytes).then(|| self.span(offset + done, bytes - done))?;
            done += span.len;
            Some(span)
        })
    }

    /// Up to `most` bytes from `offset` on, as far as its segment goes.
    fn span(&self, offset: usize, most: usize) -> Range<'_> {
        let segment = 1 << self.shift;
        let within = offset & (segment - 1);
        let len = most.min(segment - within).min(self.len - offset);
        Range { block: &self.blocks[offset >> self.shift], offset: within, len }
    }

    pub(in crate::runtime) fn place(&self) -> Place {
        self.blocks[0].slab.place
    }

    /// Whether the host can reach it without staging.
    pub(in crate::runtime) fn is_mapped(&self) -> bool {
        self.blocks[0].mapped().is_some()
    }

    /// The serial of the last batch that uses any of it.
    pub(in crate::runtime) fn last_use(&self) -> u64 {
        self.blocks.iter().map(Block::last_use).max().unwrap_or(0)
    }
}

/// The error for `bytes` that could not be allocated.
pub(super) fn out_of_memory(gpu: &Gpu, bytes: usize, cause: Error) -> Error {
    match cause.kind() {
        ErrorKind::OutOfMemory => error(
            ErrorKind::OutOfMemory,
            format_args!(
                "out of memory: cannot allocate {bytes} bytes for {}: {cause}",
                gpu.name()
            ),
        ),
        _ => cause,
    }
}

/// Device memory that holds no [`Gpu`], so that a cache can keep it.
pub(crate) struct Kept {
    pool: Arc<Pool>,
    blocks: SmallVec<[Block; 1]>,
    len: usize,
}

impl Kept {
    /// Takes over a buffer that fits one binding.
    pub(crate) fn new(mut buffer: Buffer) -> Kept {
        let pool = buffer.gpu.context().pool.clone();
        Kept { pool, len: buffer.whole().len, blocks: std::mem::take(&mut buffer.blocks) }
    }

    pub(crate) fn whole(&self) -> Range<'_> {
        Range { block: &self.blocks[0], offset: 0, len: self.len }
    }
}

impl Drop for Kept {
    /// Queued commands may still use the memory, and only the pool knows to wait for them.
    fn drop(&mut self) {
        self.pool.give(self.blocks.drain(..));
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        self.gpu.context().pool.give(self.blocks.drain(..));
    }
}

impl<'a> Range<'a> {
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// The device address of its first byte.
    pub(crate) fn address(&self) -> u64 {
        self.block.address() + self.offset as u64
    }

    /// `len` of its bytes, from `offset` on.
    pub(crate) fn slice(self, offset: usize, len: usize) -> Range<'a> {
        assert!(offset <= self.len && len <= self.len - offset, "bytes outside the range");
        Range { block: self.block, offset: self.offset + offset, len }
    }

    pub(in crate::runtime) fn descriptor(&self) -> Region {
        Region {
            buffer: self.block.handle(),
            offset: (self.block.offset + self.offset) as u64,
            range: self.len as u64,
        }
    }

    /// Its first byte, in a buffer that is mapped.
    pub(in crate::runtime) fn host_pointer(&self) -> *mut u8 {
        self.block.mapped().expect("the buffer is mapped").wrapping_add(self.offset)
    }
}
