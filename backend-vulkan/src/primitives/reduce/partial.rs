//! The value of a subtree, in a shader and in memory.

use zipwise_core::error::Result;
use zipwise_core::ir::{Layout, Ty};

use crate::launch::Traced;
use crate::runtime::Buffer;
use crate::spirv::Val;

/// The reduction of some consecutive rows.
#[derive(Clone)]
pub(super) struct Partial<'s> {
    /// Garbage unless `present`.
    pub(super) leaves: Vec<Val<'s>>,
    /// Whether any of the rows was kept. A constant if the format has no flag.
    pub(super) present: Val<'s>,
}

/// How a partial is kept: its leaves, then `present` if it can be false.
pub(super) struct Format {
    pub(super) layout: Layout,
    flagged: bool,
    /// Whether the rows of a thread that has faulted count as absent. They are garbage, on which
    /// a combining function might loop for ever.
    pub(super) drops_faulted: bool,
}

impl Format {
    pub(super) fn of(traced: &Traced) -> Format {
        let row = &traced.program.row;
        let drops_faulted = traced.traits(true).checks && traced.traits(false).loops;
        let flagged = row.keep.is_some() || drops_faulted;
        let types = row.results.iter().map(|&value| row.ty(value));
        let mut size = 0_u32;
        let place = |ty: Ty| {
            size = size.next_multiple_of(ty.bytes()) + ty.bytes();
            (size - ty.bytes(), ty)
        };
        let leaves = types.chain(flagged.then_some(Ty::Bool)).map(place).collect();
        let layout = Layout { size: size.max(1).next_multiple_of(4), leaves };
        Format { layout, flagged, drops_faulted }
    }

    /// The types of the scalars that are kept.
    pub(super) fn types(&self) -> impl Iterator<Item = Ty> {
        self.layout.leaves.iter().map(|leaf| leaf.1)
    }

    /// The words of a partial in shared memory.
    pub(super) fn words(&self) -> u32 {
        self.types().map(|ty| ty.bytes().div_ceil(4)).sum()
    }

    pub(super) fn pack<'s>(&self, mut partial: Partial<'s>) -> Vec<Val<'s>> {
        partial.leaves.extend(self.flagged.then_some(partial.present));
        partial.leaves
    }

    /// The reverse of [`Format::pack`]. `yes` is the constant true.
    pub(super) fn unpack<'s>(&self, mut leaves: Vec<Val<'s>>, yes: Val<'s>) -> Partial<'s> {
        let present = leaves.pop_if(|_| self.flagged).unwrap_or(yes);
        Partial { leaves, present }
    }

    /// The bits of each leaf of the partial in `buffer`, if it is present.
    pub(super) fn read(&self, buffer: &Buffer) -> Result<Option<Vec<u64>>> {
        let leaf = |&(at, ty): &(u32, Ty)| {
            let around: u64 = buffer.read_value(at as usize / 8 * 8)?;
            Ok(around >> (at % 8 * 8) & ty.mask())
        };
        let mut leaves = self.layout.leaves.iter().map(leaf).collect::<Result<Vec<_>>>()?;
        Ok((leaves.pop_if(|_| self.flagged) != Some(0)).then_some(leaves))
    }
}
