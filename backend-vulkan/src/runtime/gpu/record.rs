//! Queues commands, and notes the memory that they use.

use std::sync::atomic::Ordering;

use bytemuck::Pod;
use zipwise_core::error::Result;
use zipwise_core::memory::Bytes;

use super::{Gpu, Range};
use crate::runtime::device::exit;
use crate::runtime::queue::{Command, Commands, Pipeline, Region, Start};

/// The most bytes that one inline update carries.
pub(in crate::runtime) const MAX_UPDATE: usize = 64 << 10;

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

/// The bytes of plain values.
pub(crate) fn as_bytes<T: Pod>(values: &[T]) -> &Bytes {
    // SAFETY: the length is the slice's own, any byte is a valid `MaybeUninit<u8>`, and a shared
    // reference cannot write.
    unsafe { std::slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) }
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
        // LLVM adds exit handlers as it compiles. They would run before ours, and pull its state
        // from under lavapipe, so no compilation may outlast the call.
        let Dispatch { pipeline, bindings, push, groups, .. } = *dispatch;
        let compiling = pipeline.0.compiles_late.load(Ordering::Relaxed).then(exit::pass);
        self.record(uses, start, |commands| {
            commands.dispatch(
                pipeline,
                bindings.iter().map(Range::descriptor),
                as_bytes(push),
                groups,
            );
        })?;
        self.context()
            .counters
            .dispatches
            .fetch_add(dispatch.pipeline.0.counted.into(), Ordering::Relaxed);
        if compiling.is_some() && self.sync().is_ok() {
            exit::precede_driver();
            pipeline.0.compiles_late.store(false, Ordering::Relaxed);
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
        self.record(uses.iter(), Start::Soon, |commands| {
            let command = make(commands);
            commands.list.push(command);
        })
    }

    /// Queues the command that `add` appends, which touches `uses`.
    fn record<'a>(
        &self,
        uses: impl Iterator<Item = &'a Range<'a>>,
        start: Start,
        add: impl FnOnce(&mut Commands),
    ) -> Result<()> {
        self.context().queue.record(start, |commands, serial| {
            for range in uses {
                range.block.mark_used(serial);
                commands.touches_mapped |= range.block.mapped().is_some();
            }
            add(commands);
        })
    }
}
