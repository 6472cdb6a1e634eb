//! Tables: arrays that any row may read anywhere.
//!
//! They go by address: NVIDIA's driver spends three instructions on the bounds of each read through a
//! descriptor. A table is *near* if it lies in one allocation and has under 4 GiB.

use std::sync::{Arc, OnceLock};

use zipwise_core::call::{Memory, Operand};
use zipwise_core::error::Result;
use zipwise_core::ir::{Table, TableData};
use zipwise_core::memory::Bytes;

use super::{Argument, Packet, Receiver, Region, View};
use crate::runtime::{self, Gpu, Kept, Range, as_bytes};
use crate::spirv::Val;

/// A table in device memory, for the length of one call.
pub(super) enum PlacedTable<'a> {
    /// A constant that stays on the device with its program.
    Kept(Arc<Kept>),
    Array(Region<'a>),
    Uploaded(runtime::Buffer),
}

impl<'a> PlacedTable<'a> {
    /// Whether it is near, and starts at a multiple of 16.
    pub(super) fn is_aligned(&self) -> bool {
        self.bytes().is_ok_and(|range| range.address().is_multiple_of(16))
    }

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

    /// Its bytes, as one range if it is near.
    pub(super) fn bytes(&self) -> Result<Range<'_>, Region<'_>> {
        let region = match self {
            PlacedTable::Kept(kept) => return Ok(kept.whole()),
            PlacedTable::Array(region) => *region,
            PlacedTable::Uploaded(buffer) => Region::of(buffer, 1, buffer.len()),
        };
        let is_all = |span: &Range| span.len() == region.len && u32::try_from(span.len()).is_ok();
        region.spans().next().filter(is_all).ok_or(region)
    }
}

/// How a shader reaches a table, as a number of its shape.
const FAR: u32 = 0;
const NEAR: u32 = 1;
/// Near, and of at most 2^30 bytes.
const SHORT: u32 = 2;
/// Added for one that [is aligned](PlacedTable::is_aligned).
const ALIGNED: u32 = 4;

impl<'s> Argument<'s> for PlacedTable<'_> {
    type InShader = TableView<'s>;

    fn send<'p>(&'p self, packet: &mut Packet<'p>) -> Result<()> {
        match self.bytes() {
            Ok(range) => {
                let aligned = if self.is_aligned() { ALIGNED } else { 0 };
                packet.shape.push(aligned | if range.len() <= 1 << 30 { SHORT } else { NEAR });
                packet.wide_word(range.address());
                packet.words.push(range.len() as u32 - 1);
                packet.reached.push(range);
                Ok(())
            }
            Err(region) => {
                packet.shape.push(FAR);
                packet.wide_word(region.len as u64 - 1);
                region.send_to(packet)
            }
        }
    }

    fn receive(from: &mut Receiver<'s>) -> TableView<'s> {
        match from.shape() {
            FAR => TableView::Far { last: usize::receive(from), view: Region::receive(from) },
            shape => TableView::Near {
                address: usize::receive(from),
                last: u32::receive(from),
                is_short: shape & SHORT != 0,
                is_aligned: shape & ALIGNED != 0,
            },
        }
    }
}

/// A table as a shader sees it, with the last byte that may be read.
#[derive(Clone, Copy)]
pub(super) enum TableView<'s> {
    Near { address: Val<'s>, last: Val<'s>, is_short: bool, is_aligned: bool },
    Far { view: View<'s>, last: Val<'s> },
}

impl<'s> TableView<'s> {
    /// [`TableView::load`] from the [widest unit](Val::in_widest_unit) that the table's start allows.
    pub(super) fn load_with_neighbours(
        self,
        unit: u32,
        index: Val<'s>,
        may_stray: bool,
    ) -> Vec<Val<'s>> {
        let widest = match self {
            TableView::Near { is_short, is_aligned: true, .. } if is_short || unit >= 4 => 16,
            _ => unit,
        };
        index.in_widest_unit([unit, widest], |unit, index| self.load(unit, index, may_stray))
    }

    /// Whether [`TableView::load`] finds a unit at `index`.
    pub(super) fn holds(self, unit: u32, index: Val<'s>) -> Val<'s> {
        let (TableView::Near { last, .. } | TableView::Far { last, .. }) = self;
        index.cast(last.ty).le(last >> unit.ilog2())
    }

    /// Reads the unit at a `U32` or `U64` index. The table starts at a multiple of `unit`.
    ///
    /// An index that `may_stray` is held in bounds. A test for an earlier fault would do too, but then
    /// each read would wait for the data that those before it were checked against.
    pub(super) fn load(self, unit: u32, index: Val<'s>, may_stray: bool) -> Vec<Val<'s>> {
        let (TableView::Near { last, .. } | TableView::Far { last, .. }) = self;
        let (s, index) = (index.shader, index.cast(last.ty));
        let index = if may_stray { index.min(last >> unit.ilog2()) } else { index };
        match self {
            TableView::Near { address, is_short, .. } => {
                s.table_at(address, is_short || unit >= 4).load(unit, index)
            }
            TableView::Far { view, .. } => view.memory(index * unit, 0).load(unit, s.u32(0)),
        }
    }
}
