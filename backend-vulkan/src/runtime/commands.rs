//! Commands that wait to be submitted.
//!
//! They are kept as plain data, and only turned into a command buffer on submission. So if the
//! driver runs out of memory at any step, nothing that was queued is lost, and it is tried again.

use std::mem::MaybeUninit;
use std::ops::Range as Indices;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use ash::vk;
use zipwise_core::error::Result;
use zipwise_core::memory::Bytes;

use super::queue::Start;
use super::{Gpu, Pipeline, Range, as_bytes};

/// The most bytes that one inline update carries.
pub(super) const MAX_UPDATE: usize = 64 << 10;

/// One run of a shader.
pub(crate) struct Dispatch<'a> {
    pub(crate) pipeline: &'a Pipeline,
    /// The bindings of set 0, then those of set 1, and so on.
    pub(crate) bindings: &'a [Range<'a>],
    /// Everything that the shader reaches by device address.
    pub(crate) addressed: &'a [Range<'a>],
    pub(crate) push: &'a [u8],
    pub(crate) groups: [u32; 3],
}

/// Bytes of a Vulkan buffer.
type Region = vk::DescriptorBufferInfo;

pub(super) enum Command {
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
pub(super) struct Commands {
    pub(super) list: Vec<Command>,
    /// The bindings of each dispatch that binds, in order.
    pub(super) bindings: Vec<Region>,
    /// Push constants and inline updates.
    pub(super) data: Vec<MaybeUninit<u8>>,
    /// They use memory that the host may read or write afterwards.
    pub(super) touches_mapped: bool,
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

    fn store(&mut self, bytes: &Bytes) -> Indices<usize> {
        self.data.extend_from_slice(bytes);
        self.data.len() - bytes.len()..self.data.len()
    }

    fn dispatch(&mut self, dispatch: &Dispatch) {
        let bindings = dispatch.bindings.iter().map(Range::descriptor);
        let key = |region: &Region| (region.buffer, region.offset, region.range);
        let repeats =
            self.bound().next_back().is_some_and(|last| Arc::ptr_eq(&last.0, &dispatch.pipeline.0))
                && (self.bindings.iter().rev())
                    .zip(bindings.clone().rev())
                    .all(|(a, b)| key(a) == key(&b));
        if !repeats {
            self.bindings.extend(bindings);
        }
        let bind = (!repeats).then(|| dispatch.pipeline.clone());
        let push = self.store(as_bytes(dispatch.push));
        self.list.push(Command::Dispatch { bind, push, groups: dispatch.groups });
    }
}

impl Gpu {
    /// Queues a dispatch, and starts it at once if the device is idle.
    pub(crate) fn dispatch(&self, dispatch: &Dispatch) -> Result<()> {
        self.record_dispatch(dispatch, Start::Now)
    }

    /// Queues a dispatch that another command or a wait follows at once, so that they share one
    /// submission. On an H200 a second one adds 14 µs to a call that waits.
    pub(crate) fn dispatch_ahead(&self, dispatch: &Dispatch) -> Result<()> {
        self.record_dispatch(dispatch, Start::Soon)
    }

    /// The checks hold a lowered device to its limits, which its driver would not.
    fn record_dispatch(&self, dispatch: &Dispatch, start: Start) -> Result<()> {
        let limits = self.limits();
        let expected: u32 = dispatch.pipeline.0.sets.iter().map(|(_, count)| count).sum();
        assert_eq!(
            dispatch.bindings.len(),
            expected as usize,
            "bindings differ from the pipeline's"
        );
        assert!(
            dispatch.groups.iter().zip(limits.max_groups).all(|(&n, most)| n <= most),
            "too many groups"
        );
        for Region { offset, range, .. } in dispatch.bindings.iter().map(Range::descriptor) {
            assert!(
                offset as usize & (limits.offset_alignment - 1) == 0,
                "a binding is misaligned"
            );
            assert!(
                (1..=limits.max_range as u64).contains(&range),
                "a binding is empty or too large"
            );
        }
        let uses = dispatch.bindings.iter().chain(dispatch.addressed);
        self.context().queue.record(uses, start, |commands| commands.dispatch(dispatch))?;
        self.context()
            .counters
            .dispatches
            .fetch_add(dispatch.pipeline.0.counted.into(), Ordering::Relaxed);
        // LLVM adds exit handlers as it compiles. They would run before ours, and pull its state
        // from under lavapipe, so no compilation may outlast the call.
        let compiles_late = &dispatch.pipeline.0.compiles_late;
        if compiles_late.load(Ordering::Relaxed) && self.sync().is_ok() {
            compiles_late.store(false, Ordering::Relaxed);
        }
        self.check()
    }

    /// Queues filling `to`, whose offset and length are multiples of 4, with `word`.
    pub(crate) fn fill(&self, to: Range, word: u32) -> Result<()> {
        self.transfer(&[to], |_| Command::Fill(to.descriptor(), word))
    }

    /// Queues copying all of `from` to the start of `to`. They must not overlap.
    pub(crate) fn copy(&self, from: Range, to: Range) -> Result<()> {
        let to = to.slice(0, from.len());
        self.transfer(&[to, from], |_| Command::Copy(from.descriptor(), to.descriptor()))
    }

    /// Queues writing `bytes`, at most 64 KiB, to the start of `to`. Offset and length are
    /// multiples of 4.
    pub(crate) fn update(&self, to: Range, bytes: &Bytes) -> Result<()> {
        assert!(bytes.len() <= MAX_UPDATE, "too many bytes for an inline update");
        let to = to.slice(0, bytes.len());
        self.transfer(&[to], |commands| Command::Update(to.descriptor(), commands.store(bytes)))
    }

    /// Queues a command whose target is `uses[0]`, unless that is empty, which Vulkan forbids.
    fn transfer(&self, uses: &[Range], make: impl FnOnce(&mut Commands) -> Command) -> Result<()> {
        if uses[0].len() == 0 {
            return self.check();
        }
        self.context().queue.record(uses.iter(), Start::Soon, |commands| {
            let command = make(commands);
            commands.list.push(command);
        })
    }
}
