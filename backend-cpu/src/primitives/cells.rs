//! The sums of a tally. A thread adds to narrow words of its own, since a small table is a fast one,
//! and what overflows those goes to sums of 128 bits.

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;
use zipwise_core::element::Typed;
use zipwise_core::error::Result;
use zipwise_core::memory::HostBuffer;

/// The words that one task clears.
const CLEARED: usize = 1 << 18;
/// The `u64`s that keep a table out of its neighbours' cache lines.
const PADDING: usize = 16;

/// `i32` or `i64`.
pub(super) trait Word: Copy + Default + Send + Sync + Into<i128> + TryFrom<i128> {
    fn checked_add(self, other: Self) -> Option<Self>;
}

macro_rules! words {
    ($($ty:ty)*) => {$(
        impl Word for $ty {
            #[inline(always)]
            fn checked_add(self, other: $ty) -> Option<$ty> {
                self.checked_add(other)
            }
        }
    )*};
}

words!(i32 i64);

/// The halves of a sum for each cell, to which any thread may add. Counts have no high halves.
#[derive(Clone, Copy)]
pub(super) struct Sums<'a> {
    low: &'a [AtomicU64],
    high: &'a [AtomicU64],
}

impl Sums<'_> {
    /// # Safety
    ///
    /// Each of the one or two `planes` must be `cells` `u64`s, which nothing else accesses while it lives.
    pub(super) unsafe fn zeroed(planes: &[*mut u8], cells: usize) -> Self {
        let plane = |start: &*mut u8| {
            // SAFETY: the caller vouches for the plane.
            let halves = unsafe { std::slice::from_raw_parts_mut(start.cast(), cells) };
            let clear = |halves: &mut [_]| halves.fill_with(MaybeUninit::<AtomicU64>::zeroed);
            if cells > CLEARED {
                halves.par_chunks_mut(CLEARED).for_each(clear)
            } else {
                clear(halves)
            }
            // SAFETY: each has been written.
            unsafe { halves.assume_init_ref() }
        };
        Sums { low: plane(&planes[0]), high: planes.get(1).map_or(&[], plane) }
    }

    /// The high half seldom changes, even for a negative number.
    #[inline]
    pub(super) fn add(&self, (cell, number): (usize, i128)) {
        let carries =
            self.low[cell].fetch_add(number as u64, Relaxed).overflowing_add(number as u64).1;
        match ((number >> 64) as u64).wrapping_add(carries.into()) {
            0 => {}
            rest => _ = self.high[cell].fetch_add(rest, Relaxed),
        }
    }

    #[inline]
    pub(super) fn get(&self, cell: usize) -> i128 {
        let high = self.high.get(cell).map_or(0, |half| half.load(Relaxed));
        i128::from(high) << 64 | i128::from(self.low[cell].load(Relaxed))
    }

    #[inline]
    pub(super) fn set(&self, cell: usize, sum: i128) {
        self.low[cell].store(sum as u64, Relaxed);
        self.high.get(cell).inspect(|half| half.store((sum >> 64) as u64, Relaxed));
    }
}

/// A thread's cells. Each is its word and its `rest`.
pub(super) struct Table<'a, W> {
    pub(super) words: &'a mut [W],
    pub(super) rest: Sums<'a>,
}

/// Adds a number to a cell of a table.
#[inline(always)]
pub(super) fn add<W: Word>((cell, number): (usize, i128), words: &mut [W], rest: &Sums<'_>) {
    let word = &mut words[cell];
    match W::try_from(number).ok().and_then(|number| word.checked_add(number)) {
        Some(sum) => *word = sum,
        None => overflow(rest, cell, number.wrapping_add(std::mem::take(word).into())),
    }
}

#[cold]
fn overflow(rest: &Sums<'_>, cell: usize, number: i128) {
    rest.add((cell, number));
}

/// The memory of a table.
pub(super) struct Room<W> {
    buffer: HostBuffer,
    cells: usize,
    /// Those of its own rest, if it has one.
    planes: usize,
    word: PhantomData<W>,
}

impl<W: Word> Room<W> {
    pub(super) fn new(cells: usize, planes: usize) -> Result<Self> {
        let len = planes * cells + (cells * size_of::<W>()).div_ceil(8) + 2 * PADDING;
        Ok(Room { buffer: HostBuffer::new(u64::SHAPE, len)?, cells, planes, word: PhantomData })
    }

    /// A table of zeros. Without a rest of its own, it has the `shared` one.
    pub(super) fn table<'a>(&'a mut self, shared: Sums<'a>) -> Table<'a, W> {
        let Room { ref buffer, cells, planes, .. } = *self;
        let start = |plane| buffer.start().wrapping_add(8 * (PADDING + plane * cells));
        // SAFETY: the buffer has room for the planes and then for the words, and stays borrowed. Zero
        // bytes are a word.
        unsafe {
            let words = start(planes).cast::<W>();
            words.write_bytes(0, cells);
            let rest = if planes == 0 {
                shared
            } else {
                Sums::zeroed(&[start(0), start(1)][..planes], cells)
            };
            Table { words: std::slice::from_raw_parts_mut(words, cells), rest }
        }
    }
}
