//! Tables: arrays that any row may read anywhere.
//!
//! A table that fits one binding takes a slot, and a word for its offset in that binding. A larger
//! one is *paged*: its slot holds the address of each of its array's allocations.

use zipwise_core::error::Result;
use zipwise_core::ir::{self, TableData, Ty};
use zipwise_core::job::{Memory, Operand};

use super::pipeline::split;
use crate::runtime::{self, Gpu, Range, as_bytes};
use crate::spirv::{Buffer, Shader, Val};

/// The words of each table: its offset, and for a paged one the offset's high half and the
/// logarithm of the size of a page.
pub(super) const fn table_words(paged: bool) -> u32 {
    if paged { 3 } else { 1 }
}

enum Data<'a> {
    Array(&'a runtime::Buffer),
    Uploaded(runtime::Buffer),
}

/// A table in device memory, for the length of one call.
pub(super) struct Table<'a> {
    data: Data<'a>,
    offset: usize,
    bytes: usize,
    pages: Option<runtime::Buffer>,
}

impl<'a> Table<'a> {
    pub(super) fn new(gpu: &Gpu, table: &ir::Table, captured: &[Operand<'a>]) -> Result<Self> {
        let upload = |bytes| gpu.upload(bytes).map(Data::Uploaded);
        let (data, offset, bytes) = match table.data {
            TableData::Constant(ref bytes) => (upload(as_bytes(bytes))?, 0, bytes.len()),
            TableData::Captured(at) => match captured[at as usize] {
                // After a fault a shader still reads the start of a table, so it must have one.
                operand if operand.bytes() == 0 => (Data::Uploaded(gpu.buffer(16)?), 0, 16),
                operand => match (operand.memory(), operand.bytes()) {
                    (Memory::Device(array, offset), bytes) => {
                        (Data::Array(runtime::Buffer::of(array)), offset, bytes)
                    }
                    (Memory::Host(start), bytes) => {
                        // SAFETY: an operand's host memory is valid to read for its lifetime, and
                        // the type of the slice allows padding.
                        let host = unsafe { std::slice::from_raw_parts(start.cast(), bytes) };
                        (upload(host)?, 0, bytes)
                    }
                },
            },
        };
        let mut table = Table { data, offset, bytes, pages: None };
        if table.buffer().binding(offset, bytes).is_none() {
            let pages: Vec<u64> = table.buffer().segments().map(|page| page.address()).collect();
            table.pages = Some(gpu.upload(as_bytes(&pages))?);
        }
        Ok(table)
    }

    fn buffer(&self) -> &runtime::Buffer {
        match &self.data {
            Data::Array(buffer) => buffer,
            Data::Uploaded(buffer) => buffer,
        }
    }

    pub(super) fn is_paged(&self) -> bool {
        self.pages.is_some()
    }

    /// The range for its slot. Adds its words, and the memory that it reaches by address.
    pub(super) fn bind<'t>(
        &'t self,
        gpu: &Gpu,
        words: &mut impl Extend<u32>,
        reached: &mut Vec<Range<'t>>,
    ) -> Range<'t> {
        let buffer = self.buffer();
        let Some(pages) = &self.pages else {
            words.extend([(self.offset % gpu.limits().offset_alignment) as u32]);
            return buffer.binding(self.offset, self.bytes).expect("the table is not paged");
        };
        words.extend(split(self.offset as u64).into_iter().chain([buffer.segment_shift()]));
        reached.extend(buffer.segments());
        pages.whole()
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
