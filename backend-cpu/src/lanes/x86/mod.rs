//! Machine code for x86-64 with AVX2.
//!
//! `select` chooses instructions over any number of registers, `allocate` finds each of those a real
//! register or a place in the frame, and `encode` has iced-x86 assemble them.

mod allocate;
mod codes;
mod convert;
mod encode;
mod float;
mod instruction;
mod integer;
mod memory;
mod scalar;
mod select;
mod vector;

use memmap2::{Mmap, MmapMut};
use smallvec::SmallVec;

use super::listing::Listing;
use super::runs::Progress;

/// The bytes of a vector register.
const VECTOR: u32 = 32;
/// The most memory that a listing may need for its registers and arrays.
const LARGEST_FRAME: usize = 1 << 20;

/// Room for one vector register.
#[repr(align(32))]
pub(crate) struct Slot(#[expect(dead_code, reason = "only machine code reads it")] [u8; 32]);

/// The memory that code works in.
pub(crate) type Frame = SmallVec<[Slot; 64]>;

type Entry = unsafe extern "sysv64" fn(frame: *mut Slot, inputs: *const u64) -> Progress;

/// A listing that can run.
pub(crate) struct Executable {
    /// The constants, and from `entry` on the instructions.
    memory: Mmap,
    entry: usize,
    frame_slots: usize,
    /// The rows of a block.
    pub(crate) width: usize,
}

impl Executable {
    /// Whether this processor has the instructions.
    pub(crate) fn is_supported() -> bool {
        is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("f16c")
            && is_x86_feature_detected!("fma")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
    }

    /// Compiles `listing`, with this many vectors for each of its registers of lanes. Gives `None` if
    /// it is too large, or if the system refuses executable memory.
    pub(crate) fn new(listing: &Listing, parts: u32) -> Option<Executable> {
        let selected = select::select(listing, parts, LARGEST_FRAME)?;
        let (homes, frame_bytes) = allocate::allocate(&selected);
        let code = encode::encode(&selected, &homes);
        let mut memory = MmapMut::map_anon(code.len()).ok()?;
        memory.copy_from_slice(&code);
        Some(Executable {
            memory: memory.make_exec().ok()?,
            entry: selected.pool.len(),
            frame_slots: frame_bytes.div_ceil(size_of::<Slot>()),
            width: selected.width as usize,
        })
    }

    /// Computes a run.
    ///
    /// # Safety
    ///
    /// The processor must be supported. `inputs` must be those of the listing's program, and valid
    /// for the rows that they name.
    pub(crate) unsafe fn run(&self, frame: &mut Frame, inputs: &[u64]) -> Progress {
        frame.reserve(self.frame_slots);
        // SAFETY: a function of this type starts there, and the frame is as large as it needs.
        unsafe {
            let entry: Entry = std::mem::transmute(self.memory[self.entry..].as_ptr());
            entry(frame.as_mut_ptr(), inputs.as_ptr())
        }
    }
}
