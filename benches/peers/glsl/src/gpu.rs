//! The little Vulkan that the shaders need: buffers, one pipeline, and a polled submission.

use std::sync::Arc;

use bytemuck::Pod;
use rayon::prelude::*;
use vulkano::buffer::{Buffer, BufferCreateInfo, BufferUsage, Subbuffer};
use vulkano::command_buffer::allocator::StandardCommandBufferAllocator;
use vulkano::command_buffer::{
    AutoCommandBufferBuilder, CommandBufferSubmitInfo, CommandBufferUsage, CopyBufferInfo,
    PrimaryAutoCommandBuffer, SubmitInfo,
};
use vulkano::descriptor_set::allocator::StandardDescriptorSetAllocator;
use vulkano::descriptor_set::{DescriptorSet, WriteDescriptorSet};
use vulkano::device::physical::PhysicalDeviceType;
use vulkano::device::{
    Device, DeviceCreateInfo, DeviceFeatures, Queue, QueueCreateInfo, QueueFlags,
};
use vulkano::instance::{Instance, InstanceCreateFlags, InstanceCreateInfo};
use vulkano::memory::MemoryPropertyFlags;
use vulkano::memory::allocator::{AllocationCreateInfo, MemoryTypeFilter, StandardMemoryAllocator};
use vulkano::pipeline::compute::ComputePipelineCreateInfo;
use vulkano::pipeline::layout::PipelineDescriptorSetLayoutCreateInfo;
use vulkano::pipeline::{
    ComputePipeline, Pipeline, PipelineBindPoint, PipelineLayout, PipelineShaderStageCreateInfo,
};
use vulkano::shader::ShaderModule;
use vulkano::sync::fence::Fence;
use vulkano::{Validated, VulkanError, VulkanLibrary};
use zipwise_peer::Result;

/// The workgroup size in `shaders/common.glsl`.
pub(crate) const THREADS: usize = 256;
const STAGING_BYTES: usize = 64 << 20;

pub(crate) type Bytes = Subbuffer<[u8]>;
pub(crate) type Load =
    fn(Arc<Device>) -> std::result::Result<Arc<ShaderModule>, Validated<VulkanError>>;
type Commands = Arc<PrimaryAutoCommandBuffer>;

#[derive(Clone, Copy)]
pub(crate) enum Place {
    Device,
    Pinned,
}

pub(crate) struct Launch {
    pipeline: Arc<ComputePipeline>,
    sets: Vec<Arc<DescriptorSet>>,
    pub(crate) groups: u32,
}

pub(crate) struct Gpu {
    device: Arc<Device>,
    queue: Arc<Queue>,
    fence: Arc<Fence>,
    memory: Arc<StandardMemoryAllocator>,
    commands: Arc<StandardCommandBufferAllocator>,
    staging: Bytes,
}

impl Gpu {
    pub(crate) fn open() -> Result<Self> {
        let flags = InstanceCreateFlags::ENUMERATE_PORTABILITY;
        let instance = Instance::new(
            VulkanLibrary::new()?,
            InstanceCreateInfo { flags, ..Default::default() },
        )?;
        let physical = instance
            .enumerate_physical_devices()?
            .min_by_key(|device| match device.properties().device_type {
                PhysicalDeviceType::DiscreteGpu => 0,
                PhysicalDeviceType::IntegratedGpu => 1,
                _ => 2,
            })
            .ok_or("there is no Vulkan device")?;
        let mut families = physical.queue_family_properties().iter();
        let family = families.position(|family| family.queue_flags.contains(QueueFlags::COMPUTE));
        let queue_family_index = family.ok_or("the device has no compute queue")? as u32;
        let wide =
            DeviceFeatures { shader_float64: true, shader_int64: true, ..Default::default() };
        let info = DeviceCreateInfo {
            queue_create_infos: vec![QueueCreateInfo { queue_family_index, ..Default::default() }],
            enabled_features: physical.supported_features().intersection(&wide),
            ..Default::default()
        };
        let (device, mut queues) = Device::new(physical, info)?;
        let memory = Arc::new(StandardMemoryAllocator::new_default(device.clone()));
        Ok(Self {
            queue: queues.next().ok_or("the device gave no queue")?,
            fence: Arc::new(Fence::new(device.clone(), Default::default())?),
            commands: Arc::new(StandardCommandBufferAllocator::new(
                device.clone(),
                Default::default(),
            )),
            staging: allocate(&memory, STAGING_BYTES, Place::Pinned)?,
            memory,
            device,
        })
    }

    pub(crate) fn name(&self) -> &str {
        &self.device.physical_device().properties().device_name
    }

    pub(crate) fn buffer(&self, bytes: usize, place: Place) -> Result<Bytes> {
        if bytes > self.device.physical_device().properties().max_storage_buffer_range as usize {
            return Err("an operand is larger than one binding".into());
        }
        allocate(&self.memory, bytes, place)
    }

    /// A buffer of `len` elements, each a function of its index.
    pub(crate) fn generate<T: Pod + Send>(
        &self,
        len: usize,
        place: Place,
        element: impl Fn(usize) -> T + Sync,
    ) -> Result<Bytes> {
        let buffer = self.buffer(len * size_of::<T>(), place)?;
        let chunk = STAGING_BYTES / size_of::<T>();
        for first in (0..len).step_by(chunk) {
            let staged = self.staging.clone().slice(..byte::<T>(chunk.min(len - first)));
            let mut bytes = staged.write()?;
            let values = bytemuck::cast_slice_mut::<u8, T>(&mut bytes).par_iter_mut();
            values.enumerate().for_each(|(index, value)| *value = element(first + index));
            drop(bytes);
            self.copy(staged, buffer.clone().slice(byte::<T>(first)..))?;
        }
        Ok(buffer)
    }

    /// The elements at some positions of a buffer.
    pub(crate) fn pick<T: Pod>(
        &self,
        buffer: &Bytes,
        positions: impl Iterator<Item = usize>,
    ) -> Result<Vec<T>> {
        let staged = self.staging.clone().slice(..byte::<T>(1));
        let pick = |at| {
            self.copy(buffer.clone().slice(byte::<T>(at)..), staged.clone())?;
            Ok(bytemuck::pod_read_unaligned(&staged.read()?))
        };
        positions.map(pick).collect()
    }

    pub(crate) fn launch(
        &self,
        load: Load,
        items_per_thread: u32,
        groups: usize,
        operands: &[Bytes],
    ) -> Result<Launch> {
        if operands.len()
            > self.device.physical_device().properties().max_bound_descriptor_sets as usize
        {
            return Err("the device has too few descriptor sets".into());
        }
        let constants = [(0, items_per_thread.into())].into_iter().collect();
        let module = load(self.device.clone())?.specialize(constants)?;
        let stage =
            PipelineShaderStageCreateInfo::new(module.entry_point("main").ok_or("no main")?);
        let layout = PipelineDescriptorSetLayoutCreateInfo::from_stages([&stage])
            .into_pipeline_layout_create_info(self.device.clone())?;
        let layout = PipelineLayout::new(self.device.clone(), layout)?;
        let allocator =
            Arc::new(StandardDescriptorSetAllocator::new(self.device.clone(), Default::default()));
        let mut sets = Vec::new();
        for (set, operand) in layout.set_layouts().iter().zip(operands) {
            let write = WriteDescriptorSet::buffer(0, operand.clone());
            sets.push(DescriptorSet::new(allocator.clone(), set.clone(), [write], [])?);
        }
        let info = ComputePipelineCreateInfo::stage_layout(stage, layout);
        let pipeline = ComputePipeline::new(self.device.clone(), None, info)?;
        Ok(Launch { pipeline, sets, groups: groups as u32 })
    }

    /// Records a launch `calls` times. vulkano puts a barrier between them.
    pub(crate) fn record(&self, launch: &Launch, calls: u64) -> Result<Commands> {
        let (mut builder, layout) = (self.builder()?, launch.pipeline.layout().clone());
        builder.bind_pipeline_compute(launch.pipeline.clone())?;
        builder.bind_descriptor_sets(PipelineBindPoint::Compute, layout, 0, launch.sets.clone())?;
        for _ in 0..calls {
            // SAFETY: the groups cover exactly the rows that every operand holds.
            unsafe { builder.dispatch([launch.groups, 1, 1]) }?;
        }
        Ok(builder.build()?)
    }

    /// Submits commands and polls until they are done, which is quicker than a blocking wait.
    pub(crate) fn run(&self, commands: &Commands) -> Result<()> {
        let command_buffers = vec![CommandBufferSubmitInfo::new(commands.clone())];
        let submit = SubmitInfo { command_buffers, ..Default::default() };
        self.queue.with(|mut queue| {
            // SAFETY: the fence is unsignalled, and nothing else runs or touches the buffers until
            // the loop below has seen the end of this submission.
            unsafe { queue.submit_unchecked(&[submit], Some(&self.fence)) }
        })?;
        while !self.fence.is_signaled()? {
            std::hint::spin_loop();
        }
        // SAFETY: the fence has signalled, so no queue uses it.
        Ok(unsafe { self.fence.reset() }?)
    }

    fn copy(&self, from: Bytes, to: Bytes) -> Result<()> {
        let mut builder = self.builder()?;
        builder.copy_buffer(CopyBufferInfo::buffers(from, to))?;
        self.run(&builder.build()?)
    }

    fn builder(&self) -> Result<AutoCommandBufferBuilder<PrimaryAutoCommandBuffer>> {
        let (family, usage) = (self.queue.queue_family_index(), CommandBufferUsage::MultipleSubmit);
        Ok(AutoCommandBufferBuilder::primary(self.commands.clone(), family, usage)?)
    }
}

fn byte<T>(index: usize) -> u64 {
    (index * size_of::<T>()) as u64
}

fn allocate(memory: &Arc<StandardMemoryAllocator>, bytes: usize, place: Place) -> Result<Bytes> {
    let usage = BufferUsage::STORAGE_BUFFER | BufferUsage::TRANSFER_SRC | BufferUsage::TRANSFER_DST;
    let coherent = MemoryTypeFilter {
        required_flags: MemoryPropertyFlags::HOST_COHERENT,
        ..MemoryTypeFilter::PREFER_HOST
    };
    let memory_type_filter = match place {
        Place::Device => MemoryTypeFilter::PREFER_DEVICE,
        Place::Pinned => coherent | MemoryTypeFilter::HOST_RANDOM_ACCESS,
    };
    let buffer = BufferCreateInfo { usage, ..Default::default() };
    let allocation = AllocationCreateInfo { memory_type_filter, ..Default::default() };
    Ok(Buffer::new_slice(memory.clone(), buffer, allocation, bytes as u64)?)
}
