//! Tables: arrays that any row may read anywhere.
//!
//! A table that fits one binding takes a slot, and a word for its offset in that binding. A larger
//! one is *paged*: its slot holds the address of each of its array's allocations.

use std::sync::{Arc, OnceLock};

use zipwise_core::call::{Memory, Operand};
use zipwise_core::error::Result;
use zipwise_core::ir::{self, TableData, Ty};
use zipwise_core::memory::Bytes;

use super::pipeline::split;
use crate::runtime::{self, Gpu, Kept, Range, as_bytes};
use crate::spirv::{Buffer, Shader, Val};

/// The words of each table: its offset, and for a paged one the offset's high half and the
/// logarithm of the size of a page.
pub(super) const fn table_words(paged: bool) -> u32 {
    if paged { 3 } else { 1 }
}

/// A table in device memory, for the length of one call.
pub(super) enum Table<'a> {
    /// A constant that stays on the device with its program.
    Kept(Arc<Kept>),
    Bound {
        data: Data<'a>,
        offset: usize,
        bytes: usize,
    },
    Paged {
        data: Data<'a>,
        offset: usize,
        pages: runtime::Buffer,
    },
}

pub(super) enum Data<'a> {
    Array(&'a runtime::Buffer),
    Uploaded(runtime::Buffer),
}

impl Data<'_> {
    fn buffer(&self) -> &runtime::Buffer {
        match self {
            Data::Array(buffer) => buffer,
            Data::Uploaded(buffer) => buffer,
        }
    }
}

impl<'a> Table<'a> {
    /// Puts a program's table on the device. `kept` is that program's place for it.
    pub(super) fn new(
        gpu: &Gpu,
        table: &ir::Table,
        kept: &OnceLock<Arc<Kept>>,
        captured: &[Operand<'a>],
    ) -> Result<Self> {
        match table.data {
            TableData::Captured(at) => Table::captured(gpu, captured[at as usize]),
            TableData::Constant(ref bytes) if bytes.len() > gpu.limits().max_range => {
                Table::uploaded(gpu, as_bytes(bytes))
            }
            TableData::Constant(ref bytes) => {
                if let Some(kept) = kept.get() {
                    return Ok(Table::Kept(kept.clone()));
                }
                let buffer = gpu.upload(as_bytes(bytes))?;
                Ok(Table::Kept(kept.get_or_init(|| Arc::new(Kept::new(buffer))).clone()))
            }
        }
    }

    fn captured(gpu: &Gpu, operand: Operand<'a>) -> Result<Self> {
        match (operand.memory(), operand.bytes()) {
            // After a fault a shader still reads the start of a table, so it must have one.
            (_, 0) => Table::at(gpu, Data::Uploaded(gpu.buffer(16)?), 0, 16),
            (Memory::Device(array, offset), bytes) => {
                Table::at(gpu, Data::Array(runtime::Buffer::of(array)), offset, bytes)
            }
            (Memory::Host(start), bytes) => {
                // SAFETY: an operand's host memory is valid to read for its lifetime, and the type
                // of the slice allows padding.
                Table::uploaded(gpu, unsafe { std::slice::from_raw_parts(start.cast(), bytes) })
            }
        }
    }

    fn uploaded(gpu: &Gpu, bytes: &Bytes) -> Result<Self> {
        Table::at(gpu, Data::Uploaded(gpu.upload(bytes)?), 0, bytes.len())
    }

    fn at(gpu: &Gpu, data: Data<'a>, offset: usize, bytes: usize) -> Result<Self> {
        if data.buffer().binding(offset, bytes).is_some() {
            return Ok(Table::Bound { data, offset, bytes });
        }
        let pages: Vec<u64> = data.buffer().segments().map(|page| page.address()).collect();
        Ok(Table::Paged { data, offset, pages: gpu.upload(as_bytes(&pages))? })
    }

    pub(super) fn is_paged(&self) -> bool {
        matches!(self, Table::Paged { .. })
    }

    /// The range for its slot. Adds its words, and the memory that it reaches by address.
    pub(super) fn bind<'t>(
        &'t self,
        gpu: &Gpu,
        words: &mut impl Extend<u32>,
        reached: &mut Vec<Range<'t>>,
    ) -> Range<'t> {
        match self {
            Table::Kept(kept) => {
                words.extend([0]);
                kept.whole()
            }
            Table::Bound { data, offset, bytes } => {
                words.extend([(offset % gpu.limits().offset_alignment) as u32]);
                data.buffer().binding(*offset, *bytes).expect("the table fits a binding")
            }
            Table::Paged { data, offset, pages } => {
                words.extend(split(*offset as u64));
                words.extend([data.buffer().segment_shift()]);
                reached.extend(data.buffer().segments());
                pages.whole()
            }
        }
    }
}

/// A table as a shader sees it.
#[derive(Clone, Copy)]
pub(crate) struct TableView {
    pub(crate) slot: usize,
    pub(super) first_word: u32,
    pub(crate) paged: bool,
}

impl TableView {
    /// The scalar at a `U64` byte offset, which is a multiple of `align`, as is the table's start.
    pub(super) fn fetch<'s>(self, ty: Ty, offset: Val<'s>, align: u32) -> Val<'s> {
        let unit = align.min(ty.bytes());
        let piece = |at: u32| {
            let (buffer, start) = self.locate(offset.shader, offset + at);
            match buffer.load(unit, start >> unit.ilog2())[..] {
                [low, high] => Val::join(low, high),
                ref word => {
                    word[0].cast(if ty.bytes() == 8 { Ty::U64 } else { Ty::U32 }) << (at * 8)
                }
            }
        };
        let pieces = (0..ty.bytes()).step_by(unit as usize).map(piece);
        pieces.reduce(|a, b| a | b).expect("a scalar has bytes").read_as(ty)
    }

    /// The buffer that holds the byte at `offset`, and its `U32` offset there.
    fn locate<'s>(self, s: &'s Shader<'s>, offset: Val<'s>) -> (Buffer<'s>, Val<'s>) {
        let slot = s.buffer(self.slot);
        if !self.paged {
            return (slot, s.word(self.first_word) + offset.cast(Ty::U32));
        }
        let (byte, shift) = (s.wide_word(self.first_word) + offset, s.word(self.first_word + 2));
        let page = byte >> shift;
        let address = slot.load(8, page.cast(Ty::U32));
        (s.memory_at(Val::join(address[0], address[1]) + (byte - (page << shift))), s.u32(0))
    }
}
