//! Allocations, and the blocks they are cut into.

use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use ash::vk;
use vulkano::VulkanObject;
use vulkano::buffer::sys::RawBuffer;
use vulkano::buffer::{Buffer, BufferCreateInfo, BufferUsage};
use vulkano::memory::{
    DeviceMemory, MemoryAllocateFlags, MemoryAllocateInfo, MemoryMapInfo,
    MemoryPropertyFlags as Flags, ResourceMemory,
};
use zipwise_core::error::{ErrorKind, Result, error};

use crate::runtime::device::Driver;

/// Where memory is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Place {
    /// Where shaders reach it fastest. It is mapped if host and device share it.
    Device,
    /// Pinned host memory, which shaders reach over the bus.
    Host,
}

/// The memory type for each [`Place`].
#[derive(Clone, Copy)]
pub(crate) struct MemoryTypes {
    device: u32,
    host: u32,
    /// The host reads and writes device memory directly.
    pub(crate) shared: bool,
}

impl MemoryTypes {
    pub(crate) fn choose(driver: &Driver, may_share: bool) -> Result<MemoryTypes> {
        // Buffers of one usage all allow the same types.
        let allowed = raw_buffer(driver, 256)?.memory_requirements().memory_type_bits;
        let properties = driver.device.physical_device().memory_properties();
        // Drivers list plainer and faster types first; among those, the largest heap wins.
        let find = |flags: Flags| {
            let types = (0..).zip(&properties.memory_types);
            types
                .filter(|(index, ty)| {
                    allowed >> index & 1 == 1 && ty.property_flags.contains(flags)
                })
                .min_by_key(|(_, ty)| !properties.memory_heaps[ty.heap_index as usize].size)
                .map(|(index, _)| index)
        };
        let mappable = Flags::HOST_VISIBLE | Flags::HOST_COHERENT;
        // Reading uncached memory is far slower than staging.
        let cached = mappable | Flags::HOST_CACHED;
        let shared = find(cached | Flags::DEVICE_LOCAL).filter(|_| may_share);
        let device = shared.or_else(|| find(Flags::DEVICE_LOCAL));
        match (device, find(cached).or_else(|| find(mappable))) {
            (Some(device), Some(host)) => {
                Ok(MemoryTypes { device, host, shared: shared.is_some() })
            }
            _ => Err(error(ErrorKind::NoDevice, "it has no memory type for storage buffers")),
        }
    }
}

/// One allocation, bound whole to one buffer.
pub(crate) struct Slab {
    buffer: Buffer,
    address: u64,
    mapped: Option<NonNull<u8>>,
    pub(crate) place: Place,
    /// How many blocks it was cut into.
    pub(crate) blocks: usize,
}

// SAFETY: the pointer is to a mapping that `buffer` owns, which any thread may use.
unsafe impl Send for Slab {}
// SAFETY: a shared slab only hands the pointer out, and each block's bytes have one owner.
unsafe impl Sync for Slab {}

/// A part of a slab, owned by one buffer or by the pool. It starts at a multiple of 256 bytes.
pub(crate) struct Block {
    pub(crate) slab: Arc<Slab>,
    pub(crate) offset: usize,
    pub(crate) size: usize,
    last_use: AtomicU64,
}

impl Block {
    /// Makes a slab of `count` blocks of `size` bytes.
    pub(crate) fn allocate(
        driver: &Driver,
        types: MemoryTypes,
        place: Place,
        size: usize,
        count: usize,
    ) -> Result<Vec<Block>> {
        let _span = tracing::debug_span!("allocate", bytes = size * count, ?place).entered();
        let raw = raw_buffer(driver, size * count)?;
        let info = MemoryAllocateInfo {
            allocation_size: raw.memory_requirements().layout.size(),
            memory_type_index: if place == Place::Host { types.host } else { types.device },
            flags: MemoryAllocateFlags::DEVICE_ADDRESS,
            ..Default::default()
        };
        let whole = MemoryMapInfo { size: info.allocation_size, ..Default::default() };
        let mut memory = driver
            .call("vkAllocateMemory", || DeviceMemory::allocate(driver.device.clone(), info))?;
        if place == Place::Host || types.shared {
            driver.call("vkMapMemory", || memory.map(whole))?;
        }
        let mapped = memory.mapping_state().map(|mapping| mapping.ptr().cast());
        let buffer = driver.call("vkBindBufferMemory", || {
            raw.bind_memory(ResourceMemory::new_dedicated(memory)).map_err(|(cause, ..)| cause)
        })?;
        let address = buffer.device_address().expect("the usage allows an address").get();
        let slab = Arc::new(Slab { buffer, address, mapped, place, blocks: count });
        let block =
            |i| Block { slab: slab.clone(), offset: i * size, size, last_use: AtomicU64::new(0) };
        Ok((0..count).map(block).collect())
    }

    pub(crate) fn handle(&self) -> vk::Buffer {
        self.slab.buffer.handle()
    }

    pub(crate) fn address(&self) -> u64 {
        self.slab.address + self.offset as u64
    }

    /// Its first byte, if the host can reach it.
    pub(crate) fn mapped(&self) -> Option<*mut u8> {
        self.slab.mapped.map(|start| start.as_ptr().wrapping_add(self.offset))
    }

    /// The serial of the last batch that uses it.
    pub(crate) fn last_use(&self) -> u64 {
        self.last_use.load(Ordering::Acquire)
    }

    /// Called under the queue's lock, so the serial only rises.
    pub(crate) fn mark_used(&self, serial: u64) {
        self.last_use.store(serial, Ordering::Release);
    }
}

fn raw_buffer(driver: &Driver, size: usize) -> Result<RawBuffer> {
    let usage = BufferUsage::STORAGE_BUFFER
        | BufferUsage::SHADER_DEVICE_ADDRESS
        | BufferUsage::TRANSFER_SRC
        | BufferUsage::TRANSFER_DST;
    let info = BufferCreateInfo { size: size as u64, usage, ..Default::default() };
    driver.call("vkCreateBuffer", || RawBuffer::new(driver.device.clone(), info))
}
