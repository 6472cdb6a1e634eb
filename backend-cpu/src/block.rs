//! Buffers for a few rows, column by column, that stay in the first cache.

use std::mem::MaybeUninit;
use std::ops::Range;

use smallvec::SmallVec;
use zipwise_core::memory::shape::Shape;

/// The bytes that a block's rows should take.
const BLOCK_BYTES: usize = 8 << 10;
/// The rows of a block: enough to fill the widest lanes, however large they are.
const BLOCK_ROWS: (usize, usize) = (64, 4096);

/// The first element of each of some columns.
pub(crate) type Starts = SmallVec<[*mut u8; 8]>;

/// A cache line.
#[repr(align(64))]
pub(crate) struct Line(#[expect(dead_code, reason = "it is only room")] [MaybeUninit<u8>; 64]);

/// Room for columns. That of a short call is on the stack.
pub(crate) type Room = SmallVec<[Line; 32]>;

/// The rows of a block whose columns have these shapes: a power of two.
pub(crate) fn block_rows(shapes: &[&'static Shape]) -> usize {
    let row_bytes = shapes.iter().map(|shape| shape.size()).sum::<usize>();
    (BLOCK_BYTES / row_bytes.max(1)).clamp(BLOCK_ROWS.0, BLOCK_ROWS.1).next_power_of_two()
}

/// Lays out a column of `rows` elements for each shape, and then one of bools. They are valid while
/// `room` is neither moved nor used.
pub(crate) fn lay_out(room: &mut Room, shapes: &[&'static Shape], rows: usize) -> Starts {
    let columns = || shapes.iter().map(|shape| (shape.size(), shape.align())).chain([(1, 1)]);
    let lines = |(size, align): (usize, usize)| (size * rows).div_ceil(64) + (align - 1) / 64;
    room.reserve_exact(columns().map(lines).sum());
    let mut next = room.as_mut_ptr();
    let start = |column: (usize, usize)| {
        let start = next.cast::<u8>();
        next = next.wrapping_add(lines(column));
        start.map_addr(|address| address.next_multiple_of(column.1))
    };
    columns().map(start).collect()
}

/// Asks for the cache line at `_address`, which need not be valid.
#[inline(always)]
pub(crate) fn prefetch_line<T>(_address: *const T) {
    // SAFETY: a prefetch reads nothing, so any address will do, and every x86-64 has it.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address.cast());
    }
}

/// Consecutive rows of a plan, which have been computed. Their reader may overwrite them.
pub(crate) struct Block<'a> {
    /// Their source rows, at least one.
    pub rows: Range<usize>,
    /// The columns, and then the flags.
    pub(crate) starts: &'a [*mut u8],
    pub(crate) filtered: bool,
}

impl Block<'_> {
    /// For each column, the element of the first row. A row that is not kept holds zero bytes, which
    /// may be no valid element.
    #[inline]
    pub(crate) fn columns(&self) -> &[*mut u8] {
        &self.starts[..self.starts.len() - 1]
    }

    /// Whether each row is kept, if the plan has a filter.
    #[inline]
    pub(crate) fn kept(&self) -> Option<&[bool]> {
        let flags = self.starts[self.starts.len() - 1].cast();
        // SAFETY: a filtered plan's rows each get a flag.
        self.filtered.then(|| unsafe { std::slice::from_raw_parts(flags, self.rows.len()) })
    }
}
