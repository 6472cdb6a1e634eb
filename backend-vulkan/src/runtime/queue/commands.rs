//! Commands that wait to be submitted.
//!
//! They are kept as plain data, and only turned into a command buffer on submission. So if the
//! driver runs out of memory at any step, nothing that was queued is lost, and it is tried again.

use std::mem::MaybeUninit;
use std::ops::Range as Indices;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use ash::vk;
use vulkano::pipeline::ComputePipeline;
use zipwise_core::memory::Bytes;

/// Bytes of a Vulkan buffer.
pub(crate) type Region = vk::DescriptorBufferInfo;

/// A compiled shader. Queued commands keep it alive.
#[derive(Clone)]
pub(crate) struct Pipeline(pub(in crate::runtime) Arc<Compiled>);

pub(crate) struct Compiled {
    pub(crate) pipeline: Arc<ComputePipeline>,
    pub(crate) layout: vk::PipelineLayout,
    /// The layout of each set, and its number of bindings.
    pub(crate) sets: Vec<(vk::DescriptorSetLayout, u32)>,
    /// Whether its dispatches count in the device's stats.
    pub(crate) counted: bool,
    /// The driver has yet to compile it, on a thread of its own, when it first runs.
    pub(crate) compiles_late: AtomicBool,
}

pub(crate) enum Command {
    Dispatch {
        /// What to bind first, unless the dispatch before it bound the same.
        bind: Option<Pipeline>,
        push: Indices<usize>,
        groups: [u32; 3],
    },
    Fill(Region, u32),
    Copy(Region, Region),
    Update(Region, Indices<usize>),
}

#[derive(Default)]
pub(crate) struct Commands {
    pub(crate) list: Vec<Command>,
    /// The bindings of each dispatch that binds, in order.
    pub(super) bindings: Vec<Region>,
    /// Push constants and inline updates.
    pub(super) data: Vec<MaybeUninit<u8>>,
    /// They use memory that the host may read or write afterwards.
    pub(crate) touches_mapped: bool,
    /// How many stretches' worth of work they are, at most.
    pub(super) weight: f32,
}

impl Commands {
    pub(super) fn clear(&mut self) {
        self.list.clear();
        self.bindings.clear();
        self.data.clear();
        self.touches_mapped = false;
        self.weight = 0.0;
    }

    /// The pipeline of each dispatch that binds, in order.
    pub(super) fn bound(&self) -> impl DoubleEndedIterator<Item = &Pipeline> {
        self.list.iter().filter_map(|command| match command {
            Command::Dispatch { bind, .. } => bind.as_ref(),
            _ => None,
        })
    }

    /// Keeps `bytes` for a command.
    pub(crate) fn store(&mut self, bytes: &Bytes) -> Indices<usize> {
        self.data.extend_from_slice(bytes);
        self.data.len() - bytes.len()..self.data.len()
    }

    pub(crate) fn dispatch(
        &mut self,
        pipeline: &Pipeline,
        bindings: impl DoubleEndedIterator<Item = Region> + Clone,
        push: &Bytes,
        groups: [u32; 3],
    ) {
        let key = |region: &Region| (region.buffer, region.offset, region.range);
        let repeats =
            self.bound().next_back().is_some_and(|last| Arc::ptr_eq(&last.0, &pipeline.0))
                && (self.bindings.iter().rev())
                    .zip(bindings.clone().rev())
                    .all(|(a, b)| key(a) == key(&b));
        if !repeats {
            self.bindings.extend(bindings);
        }
        let (bind, push) = ((!repeats).then(|| pipeline.clone()), self.store(push));
        self.list.push(Command::Dispatch { bind, push, groups });
    }
}
