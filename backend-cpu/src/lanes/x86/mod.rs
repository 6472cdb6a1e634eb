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

use super::executable::{Executable, Frame, Slot};
use super::listing::{Listing, Progress};

/// The bytes of a vector register.
const VECTOR: u32 = 32;

type Entry = unsafe extern "sysv64" fn(frame: *mut Slot, inputs: *const u64) -> Progress;

pub(super) struct MachineCode {
    /// The constants, and from `entry` on the instructions.
    memory: Mmap,
    entry: usize,
    frame_bytes: usize,
    width: usize,
}

impl MachineCode {
    /// Compiles `listing`, with this many vectors for each of its registers of lanes. Gives `None` if
    /// the processor lacks the instructions, or if the system refuses executable memory.
    pub(super) fn new(listing: &Listing, parts: u32) -> Option<MachineCode> {
        let has_instructions = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("f16c")
            && is_x86_feature_detected!("fma")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt");
        let selected = has_instructions.then(|| select::select(listing, parts))?;
        let (homes, frame_bytes) = allocate::allocate(&selected);
        let code = encode::encode(&selected, &homes);
        let mut memory = MmapMut::map_anon(code.len()).ok()?;
        memory.copy_from_slice(&code);
        let (entry, width) = (selected.pool.len(), selected.width as usize);
        Some(MachineCode { memory: memory.make_exec().ok()?, entry, frame_bytes, width })
    }
}

impl Executable for MachineCode {
    fn width(&self) -> usize {
        self.width
    }

    fn frame_bytes(&self) -> usize {
        self.frame_bytes
    }

    unsafe fn run(&self, frame: &mut Frame, inputs: &[u64]) -> Progress {
        frame.reserve(self.frame_bytes.div_ceil(size_of::<Slot>()).saturating_sub(frame.len()));
        // SAFETY: a function of this type starts there, and the processor has its instructions. The
        // frame is as large as it needs, and the caller answers for the inputs.
        unsafe {
            let entry: Entry = std::mem::transmute(self.memory[self.entry..].as_ptr());
            entry(frame.as_mut_ptr(), inputs.as_ptr())
        }
    }
}
