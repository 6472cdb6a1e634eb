//! The Vulkan objects of one submission, which are reset and used again.

use std::sync::Arc;

use ash::vk::{self, AccessFlags as Access, PipelineStageFlags as Stage};
use vulkano::VulkanObject;
use vulkano::sync::fence::{Fence, FenceCreateInfo};
use zipwise_core::error::Result;

use super::commands::{Command, Commands};
use super::driver::Driver;

pub(super) struct Batch {
    driver: Arc<Driver>,
    /// Waiting threads hold clones, and it is not reset while they do.
    pub(super) fence: Arc<Fence>,
    command_pool: vk::CommandPool,
    command_buffer: vk::CommandBuffer,
    descriptor_pool: vk::DescriptorPool,
    /// The pool has room for this many descriptors, and as many sets.
    descriptor_room: usize,
    /// It was used since the last reset.
    dirty: bool,
    /// What it runs. This keeps the pipelines alive.
    pub(super) commands: Commands,
    pub(super) serial: u64,
}

impl Batch {
    pub(super) fn new(driver: &Arc<Driver>, family: u32) -> Result<Batch> {
        let fence = driver.call("vkCreateFence", || {
            Fence::new(driver.device.clone(), FenceCreateInfo::default())
        })?;
        let info = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::TRANSIENT)
            .queue_family_index(family);
        // SAFETY: the device has a queue of this family.
        let create = || unsafe { driver.raw.create_command_pool(&info, None) };
        let mut batch = Batch {
            driver: driver.clone(),
            fence: Arc::new(fence),
            command_pool: driver.call("vkCreateCommandPool", create)?,
            command_buffer: vk::CommandBuffer::null(),
            descriptor_pool: vk::DescriptorPool::null(),
            descriptor_room: 0,
            dirty: false,
            commands: Commands::default(),
            serial: 0,
        };
        let info = vk::CommandBufferAllocateInfo::default()
            .command_pool(batch.command_pool)
            .command_buffer_count(1);
        // SAFETY: no other thread has the pool.
        let allocate = || unsafe { driver.raw.allocate_command_buffers(&info) };
        batch.command_buffer = driver.call("vkAllocateCommandBuffers", allocate)?[0];
        Ok(batch)
    }

    /// Readies it for a submission.
    ///
    /// # Safety
    ///
    /// The device must be done with it, and no thread may be waiting on its fence.
    pub(super) unsafe fn reset(&mut self) -> Result<()> {
        if !self.dirty {
            return Ok(());
        }
        let (driver, raw) = (&self.driver, &self.driver.raw);
        // SAFETY: the caller vouches that nothing uses these objects.
        unsafe {
            driver.call("vkResetFences", || raw.reset_fences(&[self.fence.handle()]))?;
            driver.call("vkResetCommandPool", || {
                raw.reset_command_pool(self.command_pool, Default::default())
            })?;
            if self.descriptor_room > 0 {
                let pool = self.descriptor_pool;
                driver.call("vkResetDescriptorPool", || {
                    raw.reset_descriptor_pool(pool, Default::default())
                })?;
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
    /// As for [`Batch::reset`]. No other thread may use `queue`, and the commands' memory must
    /// stay allocated until the fence is signalled. `device_busy` must be true unless the fence of
    /// every earlier batch was seen signalled.
    pub(super) unsafe fn submit(
        &mut self,
        queue: vk::Queue,
        commands: &mut Commands,
        device_busy: bool,
    ) -> Result<()> {
        // SAFETY: passed on to the caller.
        unsafe { self.reset()? };
        self.dirty = true;
        let sets = self.write_sets(commands)?;
        let (driver, raw, buffers) = (&self.driver, &self.driver.raw, [self.command_buffer]);
        let begin = vk::CommandBufferBeginInfo::default()
            .flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        let submit = [vk::SubmitInfo::default().command_buffers(&buffers)];
        // SAFETY: the command buffer and the fence were just reset, and the sets are these commands'.
        unsafe {
            driver.call("vkBeginCommandBuffer", || raw.begin_command_buffer(buffers[0], &begin))?;
            self.encode(commands, &sets, device_busy);
            driver.call("vkEndCommandBuffer", || raw.end_command_buffer(buffers[0]))?;
            driver
                .call("vkQueueSubmit", || raw.queue_submit(queue, &submit, self.fence.handle()))?;
        }
        std::mem::swap(&mut self.commands, commands);
        Ok(())
    }

    /// Makes the descriptor sets of all the commands, in order.
    fn write_sets(&mut self, commands: &Commands) -> Result<Vec<vk::DescriptorSet>> {
        if commands.bindings.is_empty() {
            return Ok(Vec::new());
        }
        self.reserve(commands.bindings.len())?;
        let shapes = || commands.bound().flat_map(|pipeline| &pipeline.0.sets);
        let layouts: Vec<_> = shapes().map(|&(layout, _)| layout).collect();
        let info = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(self.descriptor_pool)
            .set_layouts(&layouts);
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

    fn reserve(&mut self, descriptors: usize) -> Result<()> {
        if descriptors <= self.descriptor_room {
            return Ok(());
        }
        let room = descriptors.next_power_of_two().max(64);
        let sizes = [vk::DescriptorPoolSize {
            ty: vk::DescriptorType::STORAGE_BUFFER,
            descriptor_count: room as u32,
        }];
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(room as u32).pool_sizes(&sizes);
        let raw = &self.driver.raw;
        // SAFETY: the sizes are not zero.
        let pool = self.driver.call("vkCreateDescriptorPool", || unsafe {
            raw.create_descriptor_pool(&info, None)
        })?;
        // SAFETY: the old pool is null, or was just reset.
        unsafe { raw.destroy_descriptor_pool(self.descriptor_pool, None) };
        (self.descriptor_pool, self.descriptor_room) = (pool, room);
        Ok(())
    }

    /// Records the commands, with barriers between them.
    ///
    /// The barriers at the two ends cost 2 µs on an H200, so each is left out where it can be. On an
    /// idle device the last fence and this submission do the first one's work.
    ///
    /// # Safety
    ///
    /// The command buffer must be recording, and `sets` must be those made for `commands`.
    unsafe fn encode(
        &self,
        commands: &Commands,
        mut sets: &[vk::DescriptorSet],
        device_busy: bool,
    ) {
        const COMPUTE: vk::PipelineBindPoint = vk::PipelineBindPoint::COMPUTE;
        let (raw, buffer) = (&self.driver.raw, self.command_buffer);
        // The bytes may be padding, so they go to the driver as pointers and never as `&[u8]`.
        let (functions, data) = (raw.fp_v1_0(), commands.data.as_ptr());
        let mut layout = vk::PipelineLayout::null();
        let wait = |Barrier { from, to }| {
            let memory =
                [vk::MemoryBarrier::default().src_access_mask(from.1).dst_access_mask(to.1)];
            // SAFETY: the accesses belong to the stages.
            unsafe {
                raw.cmd_pipeline_barrier(
                    buffer,
                    from.0,
                    to.0,
                    Default::default(),
                    &memory,
                    &[],
                    &[],
                )
            };
        };
        let mut after_dispatch = false;
        for (index, command) in commands.list.iter().enumerate() {
            let is_dispatch = matches!(command, Command::Dispatch { .. });
            if after_dispatch && is_dispatch {
                wait(Barrier::between_dispatches());
            } else if index > 0 || device_busy {
                wait(Barrier::between_any());
            }
            after_dispatch = is_dispatch;
            match command {
                // SAFETY: the sets fit the pipeline's layout, and `push` is within `data`.
                Command::Dispatch { bind, push, groups: [x, y, z] } => unsafe {
                    if let Some(pipeline) = bind {
                        let own;
                        (own, sets) = sets.split_at(pipeline.0.sets.len());
                        layout = pipeline.0.layout;
                        raw.cmd_bind_pipeline(buffer, COMPUTE, pipeline.0.pipeline.handle());
                        if !own.is_empty() {
                            raw.cmd_bind_descriptor_sets(buffer, COMPUTE, layout, 0, own, &[]);
                        }
                    }
                    if !push.is_empty() {
                        let (stage, bytes) =
                            (vk::ShaderStageFlags::COMPUTE, data.add(push.start).cast());
                        (functions.cmd_push_constants)(
                            buffer,
                            layout,
                            stage,
                            0,
                            push.len() as u32,
                            bytes,
                        );
                    }
                    raw.cmd_dispatch(buffer, *x, *y, *z);
                },
                // SAFETY: the region is within its buffer, and not empty.
                Command::Fill(to, word) => unsafe {
                    raw.cmd_fill_buffer(buffer, to.buffer, to.offset, to.range, *word);
                },
                // SAFETY: likewise, and both regions have one length.
                Command::Copy(from, to) => unsafe {
                    let copy = vk::BufferCopy {
                        src_offset: from.offset,
                        dst_offset: to.offset,
                        size: to.range,
                    };
                    raw.cmd_copy_buffer(buffer, from.buffer, to.buffer, &[copy]);
                },
                // SAFETY: likewise, and `bytes` is within `data` and as long as the region.
                Command::Update(to, bytes) => unsafe {
                    let bytes = data.add(bytes.start).cast();
                    (functions.cmd_update_buffer)(buffer, to.buffer, to.offset, to.range, bytes);
                },
            }
        }
        if commands.touches_mapped {
            wait(Barrier::before_host());
        }
    }
}

/// Makes the writes of some stages visible to the accesses of others.
#[derive(Clone, Copy)]
struct Barrier {
    from: (Stage, Access),
    to: (Stage, Access),
}

impl Barrier {
    fn between_dispatches() -> Barrier {
        Barrier {
            from: (Stage::COMPUTE_SHADER, Access::SHADER_WRITE),
            to: (Stage::COMPUTE_SHADER, Access::SHADER_READ | Access::SHADER_WRITE),
        }
    }

    fn between_any() -> Barrier {
        let Barrier { from, to } = Barrier::between_dispatches();
        Barrier {
            from: (from.0 | Stage::TRANSFER, from.1 | Access::TRANSFER_WRITE),
            to: (to.0 | Stage::TRANSFER, to.1 | Access::TRANSFER_READ | Access::TRANSFER_WRITE),
        }
    }

    fn before_host() -> Barrier {
        Barrier {
            to: (Stage::HOST, Access::HOST_READ | Access::HOST_WRITE),
            ..Barrier::between_any()
        }
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        // SAFETY: the queue drops a batch only when the device is done with it.
        unsafe {
            self.driver.raw.destroy_command_pool(self.command_pool, None);
            self.driver.raw.destroy_descriptor_pool(self.descriptor_pool, None);
        }
    }
}
