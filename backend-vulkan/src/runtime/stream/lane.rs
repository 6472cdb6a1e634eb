//! The operands of a walk, and its pieces.

use zipwise_core::call::{Memory, Operand, Progress};

use super::Work;
use crate::runtime::device::Limits;
use crate::runtime::gpu::{Buffer, Range};

/// What a piece's commands do with a lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    Write,
    Update,
}

/// An operand with one element per row.
#[derive(Clone, Copy)]
pub(crate) struct Lane<'a> {
    pub(crate) memory: Memory<'a>,
    /// Bytes per row. Never 0.
    pub(crate) stride: usize,
    pub(crate) access: Access,
}

impl<'a> Lane<'a> {
    pub(crate) fn new(operand: &Operand<'a>, stride: usize, access: Access) -> Lane<'a> {
        Lane { memory: operand.memory(), stride, access }
    }

    pub(crate) fn device(
        buffer: &'a Buffer,
        offset: usize,
        stride: usize,
        access: Access,
    ) -> Lane<'a> {
        Lane { memory: Memory::Device(buffer, offset), stride, access }
    }

    /// The bytes between the start of a piece's range and its first row: the same in every piece.
    pub(crate) fn skew(&self, limits: &Limits) -> usize {
        match self.memory {
            Memory::Host(_) => 0,
            Memory::Device(_, offset) => offset & (limits.offset_alignment - 1),
        }
    }

    /// The buffer of a device lane, and where `row` starts in it.
    pub(super) fn locate(&self, row: usize) -> Option<(&'a Buffer, usize)> {
        match self.memory {
            Memory::Host(_) => None,
            Memory::Device(storage, offset) => {
                Some((Buffer::of(storage), offset + row * self.stride))
            }
        }
    }
}

/// Rows to go through, and how they may be cut.
pub(crate) struct Walk<'a> {
    pub(crate) rows: usize,
    pub(crate) lanes: &'a [Lane<'a>],
    /// Pieces start at multiples of this power of two. It is raised, to 256 at most, until the
    /// skew of each lane stays put.
    pub(crate) granule: usize,
    /// The most rows in a piece, unless one granule is more.
    pub(crate) max_rows: usize,
    pub(crate) progress: Option<&'a Progress>,
    pub(crate) work: Work<'a>,
}

/// Consecutive rows, ready to be bound.
pub(crate) struct Piece<'a> {
    pub(crate) first: usize,
    pub(crate) rows: usize,
    /// One for each lane. It reaches to the next multiple of 16 bytes: the bytes around the rows
    /// may be read, but not written.
    pub(crate) ranges: &'a [Range<'a>],
}
