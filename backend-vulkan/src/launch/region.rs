//! Arrays that a shader may read or write anywhere.
//!
//! They go by device address, so they need no descriptor and may be larger than a binding. One is
//! *near* if it lies in one allocation and 32 bits can count its elements. Otherwise it is *far*:
//! indices have 64 bits, and each access looks its allocation up in a page table.

use zipwise_core::error::Result;
use zipwise_core::ir::Ty;

use super::{Argument, Packet, Receiver};
use crate::runtime::{Buffer, Range, as_bytes};
use crate::spirv::{self, Place, Val, unit_of};

/// Consecutive elements in a buffer.
#[derive(Clone, Copy)]
pub(crate) struct Region<'a> {
    pub(crate) buffer: &'a Buffer,
    pub(crate) offset: usize,
    /// The size of an element.
    pub(crate) size: u32,
    pub(crate) len: usize,
}

impl<'a> Region<'a> {
    /// The first `len` elements of `buffer`.
    pub(crate) fn of(buffer: &'a Buffer, size: u32, len: usize) -> Self {
        Region { buffer, offset: 0, size, len }
    }

    pub(crate) fn is_far(&self) -> bool {
        self.len > i32::MAX as usize || self.spans().nth(1).is_some()
    }

    /// Its bytes, cut where allocations end.
    pub(crate) fn spans(&self) -> impl Iterator<Item = Range<'a>> + use<'a> {
        self.buffer.spans(self.offset, self.len * self.size as usize)
    }

    /// Queues setting all its words to `word`. It starts and ends at multiples of 4 bytes.
    pub(crate) fn fill(&self, word: u32) -> Result<()> {
        self.spans().try_for_each(|span| self.buffer.gpu().fill(span, word))
    }

    /// Queues copying its bytes to the start of `to`.
    pub(crate) fn copy_to(&self, to: Region) -> Result<()> {
        self.buffer.copy_to(self.offset, self.len * self.size as usize, (to.buffer, to.offset))
    }

    pub(super) fn send_to(self, packet: &mut Packet<'a>) -> Result<()> {
        let far = self.is_far();
        packet.shape.extend([self.size, unit_of(self.offset as u32), far.into()]);
        packet.reached.extend(self.spans());
        if !far {
            packet.wide_word(self.spans().next().map_or(0, |span| span.address()));
            return Ok(());
        }
        let pages: Vec<u64> = self.buffer.segments().map(|page| page.address()).collect();
        let table = self.buffer.gpu().upload(as_bytes(&pages))?;
        packet.wide_word(table.whole().address());
        packet.wide_word(self.offset as u64);
        packet.words.push(self.buffer.segment_shift());
        packet.page_tables.push(table);
        Ok(())
    }
}

impl<'s> Argument<'s> for Region<'_> {
    type InShader = View<'s>;

    fn send<'p>(&'p self, packet: &mut Packet<'p>) -> Result<()> {
        Region::send_to(*self, packet)
    }

    fn receive(from: &mut Receiver<'s>) -> View<'s> {
        let (size, alignment, far) = (from.shape(), from.shape(), from.shape() == 1);
        from.far |= far;
        let address = usize::receive(from);
        let paging = far.then(|| [usize::receive(from), u32::receive(from)]);
        View { size, alignment, address, paging }
    }
}

/// A region as a shader sees it. Indices are `U32`s or `U64`s, and must be in bounds.
#[derive(Clone, Copy)]
pub(crate) struct View<'s> {
    pub(crate) size: u32,
    /// The widest unit that its first element starts.
    alignment: u32,
    /// Of the first element, or of a far region's table.
    address: Val<'s>,
    /// A far region's byte offset, and the logarithm of the size of its allocations.
    paging: Option<[Val<'s>; 2]>,
}

impl<'s> View<'s> {
    /// The elements from `index` on. A `U64` index may wrap around.
    pub(crate) fn skip(self, index: Val<'s>) -> Self {
        let bytes = index.cast(Ty::U64) * self.size;
        match self.paging {
            Some([offset, shift]) => View { paging: Some([offset + bytes, shift]), ..self },
            None => View { address: self.address + bytes, ..self },
        }
    }

    /// This view if `cond` is true and else `other`, if neither is far.
    pub(crate) fn or(self, cond: Val<'s>, other: Self) -> Option<Self> {
        (self.paging.is_none() && other.paging.is_none()).then(|| View {
            address: cond.select(self.address, other.address),
            alignment: self.alignment.min(other.alignment),
            ..self
        })
    }

    /// Each `count` elements as one. It must have skipped a multiple of `count`.
    pub(crate) fn in_runs_of(self, count: u32) -> Self {
        View { size: self.size * count, ..self }
    }

    /// Each element as several of `size` bytes, which divides its own.
    pub(crate) fn in_parts_of(self, size: u32) -> Self {
        View { size, ..self }
    }

    /// The widest unit in which all its elements can be accessed.
    fn unit(self) -> u32 {
        unit_of(self.size | self.alignment)
    }

    /// The words of an element.
    pub(crate) fn load(self, index: Val<'s>) -> Vec<Val<'s>> {
        let zero = index.shader.u32(0);
        let mut words = Vec::new();
        for at in (0..self.size).step_by(self.unit() as usize) {
            let unit = self.memory(index, at).load(self.unit(), zero);
            match words.last_mut().filter(|_| at % 4 != 0) {
                Some(word) => *word = *word | (unit[0] << (at % 4 * 8)),
                None => words.extend(unit),
            }
        }
        words
    }

    /// Writes the words of an element.
    pub(crate) fn store(self, index: Val<'s>, words: &[Val<'s>]) {
        for at in (0..self.size).step_by(self.unit() as usize) {
            let rest = &words[at as usize / 4..];
            let unit = match self.unit() {
                1 | 2 => &[rest[0] >> (at % 4 * 8)],
                _ => &rest[..self.unit() as usize / 4],
            };
            self.memory(index, at).store(self.unit(), index.shader.u32(0), unit);
        }
    }

    /// The word `at` of an element, in a region whose unit has at least 4 bytes.
    pub(crate) fn word(self, index: Val<'s>, at: u32) -> Place<'s> {
        self.memory(index, at * 4).word(index.shader.u32(0))
    }

    /// The memory from byte `at` of an element on.
    pub(crate) fn memory(self, index: Val<'s>, at: u32) -> spirv::Buffer<'s> {
        let (s, byte) = (index.shader, index.cast(Ty::U64) * self.size);
        let Some([offset, shift]) = self.paging else {
            return s.memory_at(self.address + byte + at);
        };
        let byte = offset + byte + at;
        let page = byte >> shift;
        let start = s.memory_at(self.address).load(8, page.cast(Ty::U32));
        s.memory_at(Val::join(start[0], start[1]) + (byte - (page << shift)))
    }
}
