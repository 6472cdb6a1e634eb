//! The Vulkan objects of one submission, which are reset and used again.

use std::sync::Arc;
use std::time::Duration;

use ash::vk;
use vulkano::command_buffer::pool::{
    CommandBufferAllocateInfo, CommandPool, CommandPoolCreateFlags, CommandPoolCreateInfo,
};
use vulkano::descriptor_set::layout::DescriptorType;
use vulkano::descriptor_set::pool::{DescriptorPool, DescriptorPoolCreateInfo};
use vulkano::device::physical::DriverId;
use vulkano::sync::event::Event;
use vulkano::sync::fence::Fence;
use vulkano::{VulkanError, VulkanObject};
use zipwise_core::error::Result;

use super::commands::Commands;
use super::encode::encode;
use crate::runtime::device::Driver;

/// Tells when a batch is over, and whether it ran.
pub(super) struct Ending {
    fence: Fence,
    /// Set by the batch's last command. A driver may signal the fence of work that it has dropped.
    /// NVIDIA's reports a lost device instead, and would take 3 µs longer for each wait.
    receipt: Option<Event>,
}

impl Ending {
    /// Whether the batch is over, after blocking for up to `patience`.
    pub(super) fn has_come(&self, driver: &Driver, patience: Duration) -> Result<bool> {
        let over = if patience.is_zero() {
            driver.call("vkGetFenceStatus", || self.fence.is_signaled())?
        } else {
            driver.call("vkWaitForFences", || match self.fence.wait(Some(patience)) {
                Err(VulkanError::Timeout) => Ok(false),
                waited => waited.map(|()| true),
            })?
        };
        if let Some(receipt) = self.receipt.as_ref().filter(|_| over)
            && !driver.call("vkGetEventStatus", || receipt.is_signaled())?
        {
            driver.note_dropped_work();
        }
        Ok(over)
    }
}

pub(super) struct Batch {
    driver: Arc<Driver>,
    /// Waiting threads hold clones, and it is not reset while they do.
    pub(super) ending: Arc<Ending>,
    command_pool: CommandPool,
    command_buffer: vk::CommandBuffer,
    /// It has room for as many descriptors as sets.
    descriptor_pool: Option<DescriptorPool>,
    /// It was used since the last reset.
    dirty: bool,
    /// What it runs. This keeps the pipelines alive.
    commands: Commands,
    pub(super) serial: u64,
}

impl Batch {
    pub(super) fn new(driver: &Arc<Driver>, family: u32) -> Result<Batch> {
        let device = || driver.device.clone();
        let fence = driver.call("vkCreateFence", || Fence::new(device(), Default::default()))?;
        let may_drop_work =
            device().physical_device().properties().driver_id != Some(DriverId::NvidiaProprietary);
        let event = || driver.call("vkCreateEvent", || Event::new(device(), Default::default()));
        let receipt = may_drop_work.then(event).transpose()?;
        let info = CommandPoolCreateInfo {
            flags: CommandPoolCreateFlags::TRANSIENT,
            queue_family_index: family,
            ..Default::default()
        };
        let command_pool =
            driver.call("vkCreateCommandPool", || CommandPool::new(device(), info))?;
        let one = CommandBufferAllocateInfo::default();
        let command_buffer = driver
            .call("vkAllocateCommandBuffers", || command_pool.allocate_command_buffers(one))?
            .next()
            .expect("one was asked for")
            .handle();
        Ok(Batch {
            driver: driver.clone(),
            ending: Arc::new(Ending { fence, receipt }),
            command_pool,
            command_buffer,
            descriptor_pool: None,
            dirty: false,
            commands: Commands::default(),
            serial: 0,
        })
    }

    /// Whether no thread waits for it.
    pub(super) fn is_unwatched(&self) -> bool {
        Arc::strong_count(&self.ending) == 1
    }

    /// Readies it for a submission.
    ///
    /// # Safety
    ///
    /// The device must be done with it.
    pub(super) unsafe fn reset(&mut self) -> Result<()> {
        if !self.dirty {
            return Ok(());
        }
        let driver = &self.driver;
        let Ending { fence, receipt } = Arc::get_mut(&mut self.ending).expect("it is unwatched");
        // SAFETY: the device is done with these objects, and `&mut self` keeps other threads away.
        unsafe {
            driver.call("vkResetFences", || fence.reset())?;
            if let Some(receipt) = receipt {
                driver.call("vkResetEvent", || receipt.reset())?;
            }
            driver.call("vkResetCommandPool", || self.command_pool.reset(Default::default()))?;
            if let Some(pool) = &self.descriptor_pool {
                driver.call("vkResetDescriptorPool", || pool.reset())?;
            }
        }
        self.commands.clear();
        self.dirty = false;
        Ok(())
    }

    /// Submits `commands`, and leaves them empty. After an error they are untouched.
    ///
    /// # Safety
    ///
    /// The device must be done with the batch. No other thread may use `queue`, and the commands'
    /// memory must stay allocated until the batch is over. `device_busy` must be true unless every
    /// earlier batch was seen to be over.
    pub(super) unsafe fn submit(
        &mut self,
        queue: vk::Queue,
        commands: &mut Commands,
        device_busy: bool,
    ) -> Result<()> {
        // SAFETY: the caller vouches that the device is done with it.
        unsafe { self.reset()? };
        self.dirty = true;
        let sets = self.write_sets(commands)?;
        let (driver, raw, buffers) = (&self.driver, &self.driver.raw, [self.command_buffer]);
        let (fence, receipt) =
            (self.ending.fence.handle(), self.ending.receipt.as_ref().map(Event::handle));
        let begin = vk::CommandBufferBeginInfo::default()
            .flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        let submit = [vk::SubmitInfo::default().command_buffers(&buffers)];
        // SAFETY: the command buffer and the fence were just reset, and the sets are these commands'.
        unsafe {
            driver.call("vkBeginCommandBuffer", || raw.begin_command_buffer(buffers[0], &begin))?;
            encode(raw, buffers[0], commands, &sets, device_busy, receipt);
            driver.call("vkEndCommandBuffer", || raw.end_command_buffer(buffers[0]))?;
            driver.call("vkQueueSubmit", || raw.queue_submit(queue, &submit, fence))?;
        }
        std::mem::swap(&mut self.commands, commands);
        Ok(())
    }

    /// Makes the descriptor sets of all the commands, in order.
    fn write_sets(&mut self, commands: &Commands) -> Result<Vec<vk::DescriptorSet>> {
        if commands.bindings.is_empty() {
            return Ok(Vec::new());
        }
        let pool = self.reserve(commands.bindings.len() as u32)?;
        let shapes = || commands.bound().flat_map(|pipeline| &pipeline.0.sets);
        let layouts: Vec<_> = shapes().map(|&(layout, _)| layout).collect();
        let info =
            vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
        // SAFETY: the pool is empty and large enough, and the pipelines keep the layouts alive.
        let allocate = || unsafe { self.driver.raw.allocate_descriptor_sets(&info) };
        let sets = self.driver.call("vkAllocateDescriptorSets", allocate)?;

        let slots =
            sets.iter().zip(shapes()).flat_map(|(&set, &(_, n))| (0..n).map(move |i| (set, i)));
        let mut writes = Vec::with_capacity(commands.bindings.len());
        writes.extend(slots.zip(&commands.bindings).map(|((set, binding), region)| {
            vk::WriteDescriptorSet::default()
                .dst_set(set)
                .dst_binding(binding)
                .descriptor_type(vk::DescriptorType::STORAGE_BUFFER)
                .buffer_info(std::slice::from_ref(region))
        }));
        // SAFETY: the sets are new, and each region was checked when it was recorded.
        unsafe { self.driver.raw.update_descriptor_sets(&writes, &[]) };
        Ok(sets)
    }

    /// An empty pool with room for this many descriptors.
    fn reserve(&mut self, descriptors: u32) -> Result<vk::DescriptorPool> {
        if let Some(pool) =
            self.descriptor_pool.as_ref().filter(|pool| descriptors <= pool.max_sets())
        {
            return Ok(pool.handle());
        }
        let max_sets = descriptors.next_power_of_two().max(64);
        let pool_sizes = [(DescriptorType::StorageBuffer, max_sets)].into_iter().collect();
        let info = DescriptorPoolCreateInfo { max_sets, pool_sizes, ..Default::default() };
        let create = || DescriptorPool::new(self.driver.device.clone(), info);
        Ok(self
            .descriptor_pool
            .insert(self.driver.call("vkCreateDescriptorPool", create)?)
            .handle())
    }
}
