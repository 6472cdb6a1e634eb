//! Arrays that a shader may read or write anywhere.
//!
//! They go by device address, so they need no descriptor and may be larger than a binding. They are
//! *near* if each lies in one allocation and 32 bits can count its elements. Otherwise they are
//! *far*: indices have 64 bits, and each access looks its allocation up in a table.

use zipwise_core::call::{Memory, Operand};
use zipwise_core::error::Result;
use zipwise_core::ir::Ty;
use zipwise_core::memory::Storage;

use crate::runtime::{Access, Buffer, Gpu, Range, as_bytes};
use crate::spirv::{self, Place, Shader, Val, unit_of};

/// Consecutive elements in a buffer.
#[derive(Clone, Copy)]
pub(super) struct Region<'a> {
    pub(super) buffer: &'a Buffer,
    pub(super) offset: usize,
    /// The size of an element.
    pub(super) size: u32,
    pub(super) len: usize,
}

impl<'a> Region<'a> {
    /// The first `len` elements of `buffer`.
    pub(super) fn of(buffer: &'a Buffer, size: u32, len: usize) -> Self {
        Region { buffer, offset: 0, size, len }
    }

    pub(super) fn is_far(&self) -> bool {
        self.len > i32::MAX as usize || self.spans().nth(1).is_some()
    }

    /// Its bytes, cut where allocations end.
    pub(super) fn spans(&self) -> impl Iterator<Item = Range<'a>> + use<'a> {
        self.buffer.spans(self.offset, self.len * self.size as usize)
    }

    /// The widest unit that its first element starts.
    pub(super) fn alignment(&self) -> u32 {
        unit_of(self.offset as u32)
    }

    /// Adds the words that its [`View`] reads, and gives the table of a far one.
    pub(super) fn describe(
        &self,
        gpu: &Gpu,
        far: bool,
        words: &mut Vec<u32>,
    ) -> Result<Option<Buffer>> {
        if !far {
            words.extend(halves(self.spans().next().map_or(0, |span| span.address())));
            return Ok(None);
        }
        let pages: Vec<u64> = self.buffer.segments().map(|page| page.address()).collect();
        let table = gpu.upload(as_bytes(&pages))?;
        words.extend(halves(table.whole().address()));
        words.extend(halves(self.offset as u64));
        words.push(self.buffer.segment_shift());
        Ok(Some(table))
    }
}

/// The two words that [`Shader::wide_word`] joins.
pub(super) fn halves(wide: u64) -> [u32; 2] {
    [wide as u32, (wide >> 32) as u32]
}

/// The type that counts the elements of regions.
pub(super) fn index_type(far: bool) -> Ty {
    if far { Ty::U64 } else { Ty::U32 }
}

/// Memory for `len` elements, with an error where their size overflows.
pub(super) fn allocate(gpu: &Gpu, size: u32, len: usize) -> Result<Buffer> {
    gpu.buffer(len.saturating_mul(size as usize))
}

/// Calls `write` with a region for each output. Those on the host get a stand-in on the device,
/// which starts as a copy of them if `access` is `Update`.
pub(super) fn with_outputs(
    gpu: &Gpu,
    outputs: &[Operand],
    sizes: impl Iterator<Item = u32>,
    access: Access,
    write: impl FnOnce(&[Region]) -> Result<()>,
) -> Result<()> {
    let host_bytes = |output: &Operand| match output.memory() {
        Memory::Host(start) => {
            Some(std::ptr::slice_from_raw_parts_mut(start.cast(), output.bytes()))
        }
        Memory::Device(..) => None,
    };
    let on_host = || outputs.iter().filter_map(host_bytes);
    let stand_ins = on_host().map(|bytes| match access {
        // SAFETY: an operand's host memory is valid to read, and the slice's type allows padding.
        Access::Update if !bytes.is_empty() => gpu.upload(unsafe { &*bytes }),
        _ => gpu.buffer(bytes.len()),
    });
    let stand_ins = stand_ins.collect::<Result<Vec<_>>>()?;
    let mut unused = stand_ins.iter();
    let regions = outputs.iter().zip(sizes).map(|(output, size)| {
        let (buffer, offset) = match output.memory() {
            Memory::Device(storage, offset) => (Buffer::of(storage), offset),
            Memory::Host(_) => (unused.next().expect("each host output has a stand-in"), 0),
        };
        Region { buffer, offset, size, len: output.bytes() / size as usize }
    });
    write(&regions.collect::<Vec<_>>())?;
    let mut filled = on_host().zip(&stand_ins).filter(|(bytes, _)| !bytes.is_empty());
    // SAFETY: an output's host memory is valid to write, and nothing else accesses it.
    filled.try_for_each(|(bytes, stand_in)| stand_in.read(0, unsafe { &mut *bytes }))
}

/// A region as a shader sees it. Indices are `U32`s or `U64`s, and must be in bounds.
#[derive(Clone, Copy)]
pub(super) struct View<'s> {
    pub(super) size: u32,
    /// That of the region.
    alignment: u32,
    /// Of the first element, or of a far region's table.
    address: Val<'s>,
    /// A far region's byte offset, and the logarithm of the size of its allocations.
    paging: Option<[Val<'s>; 2]>,
}

impl<'s> View<'s> {
    /// Reads what [`Region::describe`] added from the word `at` on, and moves `at` past it.
    pub(super) fn new(s: &'s Shader<'s>, region: &Region, far: bool, at: &mut u32) -> Self {
        let address = s.wide_word(*at);
        let paging = far.then(|| [s.wide_word(*at + 2), s.word(*at + 4)]);
        *at += if far { 5 } else { 2 };
        View { size: region.size, alignment: region.alignment(), address, paging }
    }

    /// The elements from `index` on. A `U64` index may wrap around.
    pub(super) fn skip(self, index: Val<'s>) -> Self {
        let bytes = index.cast(Ty::U64) * self.size;
        match self.paging {
            Some([offset, shift]) => View { paging: Some([offset + bytes, shift]), ..self },
            None => View { address: self.address + bytes, ..self },
        }
    }

    /// Each `count` elements as one. It must have skipped a multiple of `count`.
    pub(super) fn in_runs_of(self, count: u32) -> Self {
        View { size: self.size * count, ..self }
    }

    /// The widest unit in which all its elements can be accessed.
    fn unit(self) -> u32 {
        unit_of(self.size | self.alignment)
    }

    /// The words of an element.
    pub(super) fn load(self, index: Val<'s>) -> Vec<Val<'s>> {
        let zero = index.shader.u32(0);
        let mut words = Vec::new();
        for at in (0..self.size).step_by(self.unit() as usize) {
            let unit = self.locate(index, at).load(self.unit(), zero);
            match words.last_mut().filter(|_| at % 4 != 0) {
                Some(word) => *word = *word | (unit[0] << (at % 4 * 8)),
                None => words.extend(unit),
            }
        }
        words
    }

    /// Writes the words of an element.
    pub(super) fn store(self, index: Val<'s>, words: &[Val<'s>]) {
        for at in (0..self.size).step_by(self.unit() as usize) {
            let rest = &words[at as usize / 4..];
            let unit = match self.unit() {
                1 | 2 => &[rest[0] >> (at % 4 * 8)],
                _ => &rest[..self.unit() as usize / 4],
            };
            self.locate(index, at).store(self.unit(), index.shader.u32(0), unit);
        }
    }

    /// The word `at` of an element, in a region whose unit has at least 4 bytes.
    pub(super) fn word(self, index: Val<'s>, at: u32) -> Place<'s> {
        self.locate(index, at * 4).word(index.shader.u32(0))
    }

    /// The memory from byte `at` of an element on.
    fn locate(self, index: Val<'s>, at: u32) -> spirv::Buffer<'s> {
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
