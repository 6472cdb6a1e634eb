//! Writes commands into a command buffer, with barriers between them.

use ash::vk::{self, AccessFlags as Access, PipelineStageFlags as Stage};
use vulkano::VulkanObject;

use super::commands::{Command, Commands};

const COMPUTE: vk::PipelineBindPoint = vk::PipelineBindPoint::COMPUTE;

/// Records `commands`, and then sets `receipt`.
///
/// The barriers at the two ends cost 2 µs on an H200, so each is left out where it can be. On an
/// idle device the last fence and this submission do the first one's work.
///
/// # Safety
///
/// `buffer` must be recording, and `sets` must be those made for `commands`.
pub(super) unsafe fn encode(
    raw: &ash::Device,
    buffer: vk::CommandBuffer,
    commands: &Commands,
    mut sets: &[vk::DescriptorSet],
    device_busy: bool,
    receipt: Option<vk::Event>,
) {
    // The bytes may be padding, so they go to the driver as pointers and never as `&[u8]`.
    let (functions, data) = (raw.fp_v1_0(), commands.data.as_ptr());
    let mut layout = vk::PipelineLayout::null();
    let wait = |Barrier { from, to }| {
        let memory = [vk::MemoryBarrier::default().src_access_mask(from.1).dst_access_mask(to.1)];
        // SAFETY: each `Barrier` pairs stages only with accesses that they make.
        unsafe {
            raw.cmd_pipeline_barrier(buffer, from.0, to.0, Default::default(), &memory, &[], &[])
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
            // SAFETY: the sets were made from the pipeline's layouts, and `push` indexes `data`.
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
                    let (stage, len) = (vk::ShaderStageFlags::COMPUTE, push.len() as u32);
                    let bytes = data.add(push.start).cast();
                    (functions.cmd_push_constants)(buffer, layout, stage, 0, len, bytes);
                }
                raw.cmd_dispatch(buffer, *x, *y, *z);
            },
            // SAFETY: a region comes from a range within its buffer, and an empty one is not queued.
            Command::Fill(to, word) => unsafe {
                raw.cmd_fill_buffer(buffer, to.buffer, to.offset, to.range, *word);
            },
            // SAFETY: both regions are within their buffers, and the target was cut to the source's
            // length, which is not zero.
            Command::Copy(from, to) => unsafe {
                let copy = vk::BufferCopy {
                    src_offset: from.offset,
                    dst_offset: to.offset,
                    size: to.range,
                };
                raw.cmd_copy_buffer(buffer, from.buffer, to.buffer, &[copy]);
            },
            // SAFETY: `bytes` indexes `data`, and the region was cut to that length within its buffer.
            Command::Update(to, bytes) => unsafe {
                let bytes = data.add(bytes.start).cast();
                (functions.cmd_update_buffer)(buffer, to.buffer, to.offset, to.range, bytes);
            },
        }
    }
    if commands.touches_mapped {
        wait(Barrier::before_host());
    }
    if let Some(receipt) = receipt {
        // SAFETY: the event is this device's, and the stages are those of a compute queue.
        unsafe { raw.cmd_set_event(buffer, receipt, Stage::COMPUTE_SHADER | Stage::TRANSFER) };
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
