//! The memory that a primitive writes its rows to.

use smallvec::SmallVec;
use zipwise_core::call::{Memory, Operand};
use zipwise_core::error::Result;
use zipwise_core::memory::Storage;

use crate::launch::Region;
use crate::runtime::{Access, Buffer, Gpu};

/// New arrays of one length, which start out holding garbage.
pub(super) struct Columns {
    /// Each with the size of its elements.
    buffers: SmallVec<[(Buffer, u32); 4]>,
    pub(super) len: usize,
}

impl Columns {
    pub(super) fn new(gpu: &Gpu, sizes: &[u32], len: usize) -> Result<Columns> {
        let column = |&size: &u32| Ok((allocate(gpu, size, len)?, size));
        Ok(Columns { buffers: sizes.iter().map(column).collect::<Result<_>>()?, len })
    }

    pub(super) fn region(&self, column: usize) -> Region<'_> {
        let (buffer, size) = &self.buffers[column];
        Region::of(buffer, *size, self.len)
    }

    pub(super) fn regions(&self) -> Vec<Region<'_>> {
        (0..self.buffers.len()).map(|column| self.region(column)).collect()
    }

    /// The number of rows, and the memory of each column.
    pub(super) fn into_storage(self) -> (usize, Vec<Box<dyn Storage>>) {
        (self.len, self.buffers.into_iter().map(|(buffer, _)| Box::new(buffer) as _).collect())
    }
}

/// Memory for `len` elements, with an error where their size overflows.
pub(super) fn allocate(gpu: &Gpu, size: u32, len: usize) -> Result<Buffer> {
    gpu.buffer(len.saturating_mul(size as usize))
}

/// Calls `write` with a region for each output. Those on the host get a stand-in on the device,
/// which starts as a copy of them if `access` is `Update`.
pub(super) fn with_outputs(
    gpu: &Gpu,
    outputs: &[Operand],
    sizes: impl Iterator<Item = u32>,
    access: Access,
    write: impl FnOnce(&[Region]) -> Result<()>,
) -> Result<()> {
    let host_bytes = |output: &Operand| match output.memory() {
        Memory::Host(start) => {
            Some(std::ptr::slice_from_raw_parts_mut(start.cast(), output.bytes()))
        }
        Memory::Device(..) => None,
    };
    let on_host = || outputs.iter().filter_map(host_bytes);
    let stand_ins = on_host().map(|bytes| match access {
        // SAFETY: an operand's host memory is valid to read, and the slice's type allows padding.
        Access::Update if !bytes.is_empty() => gpu.upload(unsafe { &*bytes }),
        _ => gpu.buffer(bytes.len()),
    });
    let stand_ins = stand_ins.collect::<Result<Vec<_>>>()?;
    let mut unused = stand_ins.iter();
    let regions = outputs.iter().zip(sizes).map(|(output, size)| {
        let (buffer, offset) = match output.memory() {
            Memory::Device(storage, offset) => (Buffer::of(storage), offset),
            Memory::Host(_) => (unused.next().expect("each host output has a stand-in"), 0),
        };
        Region { buffer, offset, size, len: output.bytes() / size as usize }
    });
    write(&regions.collect::<Vec<_>>())?;
    let mut filled = on_host().zip(&stand_ins).filter(|(bytes, _)| !bytes.is_empty());
    // SAFETY: an output's host memory is valid to write, and nothing else accesses it.
    filled.try_for_each(|(bytes, stand_in)| stand_in.read(0, unsafe { &mut *bytes }))
}
