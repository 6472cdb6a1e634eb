//! Loads and stores runs of consecutive elements in the widest aligned units.

use std::ops::Range;

use zipwise_core::ir::{Layout, Ty};

use super::{Buffer, Val, opaque};

/// The widest unit that divides `bytes`.
pub(crate) fn unit_of(bytes: u32) -> u32 {
    1 << bytes.trailing_zeros().min(4)
}

/// Consecutive elements in a buffer.
///
/// Their unit is [`unit_of`] their total size, so that all runs of one length in an array are
/// misaligned by the same amount. Knowing that amount, the shader finds each leaf with constant
/// shifts.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'s, 'l> {
    pub(crate) buffer: Buffer<'s>,
    pub(crate) layout: &'l Layout,
    /// The `U32` byte offset of the first element.
    pub(crate) offset: Val<'s>,
    /// Equal to `offset` modulo the unit.
    pub(crate) residue: u32,
    pub(crate) count: u32,
    /// If they may reach past the buffer's elements, the offset of the last byte of those. A load gives
    /// garbage for the others.
    pub(crate) last: Option<Val<'s>>,
}

impl<'s> Rows<'s, '_> {
    /// The leaves of each element. This reads all of the units that the elements touch.
    pub(crate) fn load(self) -> Vec<Vec<Val<'s>>> {
        self.elements(&self.chunks())
    }

    /// [`Rows::load`] if `cond` is true, and else zeros.
    pub(crate) fn load_if(self, cond: Val<'s>) -> Vec<Vec<Val<'s>>> {
        let (s, (unit, bytes)) = (cond.shader, self.extent());
        // Only loads are in the branch, so nothing there waits for them.
        let count = bytes.end.div_ceil(unit) * unit.div_ceil(4);
        let places: Vec<_> = (0..count).map(|_| s.var(s.u32(0))).collect();
        s.when(cond, || places.iter().zip(self.chunks()).for_each(|(place, x)| place.set(x)));
        self.elements(&places.iter().map(|place| place.get()).collect::<Vec<_>>())
    }

    /// The units that the elements touch, as words, or each on its own if it is smaller.
    fn chunks(self) -> Vec<Val<'s>> {
        let (unit, bytes) = self.extent();
        let first = self.offset >> unit.ilog2();
        let units = 0..bytes.end.div_ceil(unit);
        let held = |index: Val<'s>| self.last.map_or(index, |last| index.min(last >> unit.ilog2()));
        units.flat_map(|at| self.buffer.load(unit, held(first + at))).collect()
    }

    fn elements(self, chunks: &[Val<'s>]) -> Vec<Vec<Val<'s>>> {
        let (unit, bytes) = self.extent();
        let chunk = unit.min(4);
        let gather = |start: u32, len: u32| {
            let parts = (start / chunk..(start + len).div_ceil(chunk))
                .map(|at| move_bytes(chunks[at as usize], at * chunk, start));
            parts.reduce(|a, b| a | b).expect("a leaf has bytes")
        };
        let leaf = |start: u32, ty: Ty| match ty.bytes() {
            8 => Val::join(gather(start, 4), gather(start + 4, 4)).read_as(ty),
            len => gather(start, len).read_as(ty),
        };
        let element = |start| self.layout.leaves.iter().map(move |&(at, ty)| leaf(start + at, ty));
        bytes.step_by(self.layout.size as usize).map(|start| element(start).collect()).collect()
    }

    /// Writes the leaves of each element, and zeros as padding. No other byte is touched.
    pub(crate) fn store<E: AsRef<[Val<'s>]>>(self, elements: impl IntoIterator<Item = E>) {
        let ((unit, bytes), words) = (self.extent(), self.words(elements));
        let base = self.offset - bytes.start;
        for (at, size) in aligned_pieces(bytes, unit) {
            let word = at as usize / 4;
            let piece = match size {
                1 | 2 => &[words[word] >> (at % 4 * 8)],
                _ => &words[word..][..size as usize / 4],
            };
            self.buffer.store(size, (base >> size.ilog2()) + at / size, piece);
        }
    }

    /// [`Rows::store`] for a whole workgroup, each of whose threads has the elements that follow
    /// those of the thread before. If they are several aligned units, they pass through shared
    /// memory, so that neighbouring threads write neighbouring units.
    pub(crate) fn store_together<E: AsRef<[Val<'s>]>>(self, elements: impl IntoIterator<Item = E>) {
        let (s, (unit, bytes)) = (self.offset.shader, self.extent());
        if unit < 16 || bytes.start > 0 || bytes.end == 16 {
            return self.store(elements);
        }
        let (units, threads, thread) = (bytes.end / 16, s.target.threads, s.thread());
        let shared = s.shared_units(units * threads);
        for (at, words) in (0..).zip(self.words(elements).chunks(4)) {
            shared.store(thread * units + at, words);
        }
        s.barrier();
        let first = (self.offset >> 4) - thread * units;
        for at in (0..units).map(|round| thread + round * threads) {
            self.buffer.store(16, first + at, &shared.load(at));
        }
    }

    /// The words that hold the elements, from the start of their first unit on.
    fn words<E: AsRef<[Val<'s>]>>(self, elements: impl IntoIterator<Item = E>) -> Vec<Val<'s>> {
        let (_, bytes) = self.extent();
        let mut words = vec![self.offset.like(0); bytes.end.div_ceil(4) as usize];
        let mut scatter = |bits: Val<'s>, start: u32, len: u32| {
            for at in start / 4..(start + len).div_ceil(4) {
                // The bytes of one element may be those of one number, swapped.
                let moved = match len == 1 && self.layout.leaves.len() > 1 {
                    true => opaque::shift_left(bits, bits.like(u64::from(start % 4 * 8))),
                    false => move_bytes(bits, start, at * 4),
                };
                words[at as usize] = words[at as usize] | moved;
            }
        };
        for (start, element) in bytes.step_by(self.layout.size as usize).zip(elements) {
            for (&(at, ty), leaf) in self.layout.leaves.iter().zip(element.as_ref()) {
                if ty.bytes() == 8 {
                    let [low, high] = leaf.halves();
                    scatter(low, start + at, 4);
                    scatter(high, start + at + 4, 4);
                } else {
                    scatter(leaf.bits(), start + at, ty.bytes());
                }
            }
        }
        words
    }

    /// The unit, and the elements' bytes counted from the start of their first unit.
    fn extent(self) -> (u32, Range<u32>) {
        let len = self.count * self.layout.size;
        let unit = unit_of(len);
        (unit, self.residue % unit..self.residue % unit + len)
    }
}

/// Shifts a word whose lowest byte lies at `from` into one whose lowest byte lies at `to`.
fn move_bytes(word: Val<'_>, from: u32, to: u32) -> Val<'_> {
    if from < to { word >> ((to - from) * 8) } else { word << ((from - to) * 8) }
}

/// Splits `bytes` into the fewest pieces of at most `unit` bytes that start at a multiple of their
/// size. Gives the start and size of each.
fn aligned_pieces(mut bytes: Range<u32>, unit: u32) -> impl Iterator<Item = (u32, u32)> {
    std::iter::from_fn(move || {
        let size = unit_of(bytes.start | unit).min(1 << (bytes.end - bytes.start).checked_ilog2()?);
        bytes.start += size;
        Some((bytes.start - size, size))
    })
}

#[cfg(test)]
mod tests {
    use super::aligned_pieces;

    #[test]
    fn stores_split_into_naturally_aligned_pieces() {
        let pieces = |bytes, unit| aligned_pieces(bytes, unit).collect::<Vec<_>>();
        assert_eq!(pieces(0..48, 16), [(0, 16), (16, 16), (32, 16)]);
        assert_eq!(pieces(4..20, 16), [(4, 4), (8, 8), (16, 4)]);
        assert_eq!(pieces(1..17, 16), [(1, 1), (2, 2), (4, 4), (8, 8), (16, 1)]);
        assert_eq!(pieces(0..6, 2), [(0, 2), (2, 2), (4, 2)]);
    }
}
