//! A listing that can run, however that is done.

use smallvec::SmallVec;

use super::listing::Progress;

/// What a frame is made of.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(crate) struct Slot(#[expect(dead_code, reason = "it is only room")] [u8; 32]);

/// The memory that executables work in. Each makes it as large as it needs.
pub(crate) type Frame = SmallVec<[Slot; 64]>;

pub(crate) trait Executable: Send + Sync {
    /// The rows of a block.
    fn width(&self) -> usize;

    /// The bytes of its frame.
    fn frame_bytes(&self) -> usize;

    /// Computes a run.
    ///
    /// # Safety
    ///
    /// `inputs` must be those of the listing's program, and be valid for the rows that they name.
    unsafe fn run(&self, frame: &mut Frame, inputs: &[u64]) -> Progress;
}
