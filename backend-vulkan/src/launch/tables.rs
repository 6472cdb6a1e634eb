//! Tables: arrays that any row may read anywhere.
//!
//! A table that fits one binding takes a slot. A larger one is a [`Region`] of bytes.

use std::sync::{Arc, OnceLock};

use zipwise_core::call::{Memory, Operand};
use zipwise_core::error::Result;
use zipwise_core::ir::{Table, TableData, Ty};
use zipwise_core::memory::Bytes;

use super::arguments::Slot;
use super::{Argument, Packet, Receiver, Region, View};
use crate::runtime::{self, Access, Gpu, Kept, Range, as_bytes};
use crate::spirv::{Buffer, Val};

/// A table in device memory, for the length of one call.
pub(super) enum PlacedTable<'a> {
    /// A constant that stays on the device with its program.
    Kept(Arc<Kept>),
    Array(Region<'a>),
    Uploaded(runtime::Buffer),
}

impl<'a> PlacedTable<'a> {
    /// Puts a program's table on the device. `kept` is that program's place for it.
    pub(super) fn new(
        gpu: &Gpu,
        table: &Table,
        kept: &OnceLock<Arc<Kept>>,
        captured: &[Operand<'a>],
    ) -> Result<Self> {
        match table.data {
            TableData::Captured(at) => PlacedTable::captured(gpu, captured[at as usize]),
            TableData::Constant(ref bytes) if bytes.len() > gpu.limits().max_range => {
                gpu.upload(as_bytes(bytes)).map(PlacedTable::Uploaded)
            }
            TableData::Constant(ref bytes) => {
                if let Some(kept) = kept.get() {
                    return Ok(PlacedTable::Kept(kept.clone()));
                }
                let buffer = gpu.upload(as_bytes(bytes))?;
                Ok(PlacedTable::Kept(kept.get_or_init(|| Arc::new(Kept::new(buffer))).clone()))
            }
        }
    }

    fn captured(gpu: &Gpu, operand: Operand<'a>) -> Result<Self> {
        match (operand.memory(), operand.bytes()) {
            // After a fault a shader still reads some unit of a table, so it must have one.
            (_, 0) => gpu.buffer(16).map(PlacedTable::Uploaded),
            (Memory::Device(array, offset), len) => {
                let buffer = runtime::Buffer::of(array);
                Ok(PlacedTable::Array(Region { buffer, offset, size: 1, len }))
            }
            (Memory::Host(start), len) => {
                // SAFETY: an operand's host memory is valid to read for its lifetime, and the type
                // of the slice allows padding.
                let bytes: &Bytes = unsafe { std::slice::from_raw_parts(start.cast(), len) };
                gpu.upload(bytes).map(PlacedTable::Uploaded)
            }
        }
    }

    /// Its binding and its offset in that, or else all its bytes.
    fn binding(&self) -> Result<(Range<'_>, u32), Region<'_>> {
        let region = match self {
            PlacedTable::Kept(kept) => return Ok((kept.whole(), 0)),
            PlacedTable::Array(region) => *region,
            PlacedTable::Uploaded(buffer) => Region::of(buffer, 1, buffer.len()),
        };
        let Region { buffer, offset, len, .. } = region;
        let skew = offset % buffer.gpu().limits().offset_alignment;
        buffer.binding(offset, len).map(|range| (range, skew as u32)).ok_or(region)
    }

    /// Whether it takes a slot.
    pub(super) fn is_bound(&self) -> bool {
        self.binding().is_ok()
    }
}

impl<'s> Argument<'s> for PlacedTable<'_> {
    type InShader = TableView<'s>;

    fn send<'p>(&'p self, packet: &mut Packet<'p>) -> Result<()> {
        let binding = self.binding();
        packet.shape.push(binding.is_ok().into());
        let (range, offset) = match binding {
            Ok(binding) => binding,
            Err(region) => {
                packet.wide_word(region.len as u64 - 1);
                return region.send_to(packet);
            }
        };
        packet.slot(Slot { access: Access::Read, range: Some(range) });
        packet.words.extend([offset, range.len() as u32 - 1]);
        Ok(())
    }

    fn receive(from: &mut Receiver<'s>) -> TableView<'s> {
        match from.shape() {
            0 => TableView::Addressed { last: usize::receive(from), view: Region::receive(from) },
            _ => TableView::Bound {
                buffer: Slot::receive(from),
                offset: u32::receive(from),
                last: u32::receive(from),
            },
        }
    }
}

/// A table as a shader sees it, with the last byte that may be read.
#[derive(Clone, Copy)]
pub(super) enum TableView<'s> {
    Bound { buffer: Buffer<'s>, offset: Val<'s>, last: Val<'s> },
    Addressed { view: View<'s>, last: Val<'s> },
}

impl<'s> TableView<'s> {
    /// Reads the unit at a `U32` or `U64` index. The table starts at a multiple of `unit`.
    ///
    /// An index that `may_stray` is held in bounds. A test for an earlier fault would do too, but then
    /// each read would wait for the data that those before it were checked against.
    pub(super) fn load(self, unit: u32, index: Val<'s>, may_stray: bool) -> Vec<Val<'s>> {
        let held = |index: Val<'s>, last| if may_stray { index.min(last) } else { index };
        match self {
            TableView::Bound { buffer, offset, last } => {
                let index = (offset >> unit.ilog2()) + index.cast(Ty::U32);
                buffer.load(unit, held(index, last >> unit.ilog2()))
            }
            TableView::Addressed { view, last } => {
                let index = held(index.cast(Ty::U64), last >> unit.ilog2());
                view.memory(index * unit, 0).load(unit, index.shader.u32(0))
            }
        }
    }
}
