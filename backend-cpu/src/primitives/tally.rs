//! Tallies: each row adds a number to the cell that it names. The order does not matter, so each
//! thread has a table of its own, if filling that takes longer than adding it up.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use frunk::HList;
use rayon::prelude::*;
use zipwise_core::element::Typed;
use zipwise_core::error::Result;
use zipwise_core::memory::HostBuffer;
use zipwise_core::plan::{Columns, Steps};

use super::Work;
use super::elements::new_columns;
use crate::block::{Block, prefetch_line};
use crate::schedule::{Failure, Rows, lock};
use crate::source::Source;

/// Tables of up to this many cells fit the second cache. Larger ones are worth having only if each
/// thread has a row for each cell.
const FEW_CELLS: usize = 1 << 16;
/// The cells that one task adds up.
const TASK: usize = 1 << 14;

impl<P: Steps<Columns = HList![u64]>> Work<'_, P> {
    /// For each of `cells` cells, the number of kept rows that name it.
    pub fn count_cells(&self, cells: usize) -> Result<Columns<HList![u64]>> {
        // SAFETY: the one column of the plan is a cell, and `tally` writes every count.
        unsafe {
            new_columns(cells, |counts| {
                tally::<false>(&self.source(), self.rows, counts.get(), cells)
            })
        }
    }
}

impl<P: Steps<Columns = HList![u64, [u64; 2]]>> Work<'_, P> {
    /// For each of `cells` cells, the low and the high half of the sum of the 128-bit numbers of the
    /// kept rows that name it.
    pub fn add_cells(&self, cells: usize) -> Result<Columns<HList![u64, u64]>> {
        // SAFETY: the columns of the plan are a cell and a number, and `tally` writes every half.
        unsafe {
            new_columns(cells, |sums| tally::<true>(&self.source(), self.rows, sums.get(), cells))
        }
    }
}

/// Adds a number's halves to a cell's. The high one seldom changes, even for negative numbers.
#[inline(always)]
fn add(number: [u64; 2], add_low: impl FnOnce(u64) -> u64, add_high: impl FnOnce(u64)) {
    let carry = add_low(number[0]).overflowing_add(number[0]).1;
    let high = number[1].wrapping_add(carry.into());
    if high != 0 {
        add_high(high);
    }
}

/// # Safety
///
/// The source must have `rows`, with a column of cells, and if it is `WIDE` one of numbers. `planes`
/// must be as many columns, of `cells` `u64`s each, that nothing else accesses.
unsafe fn tally<const WIDE: bool>(
    source: &Source<'_>,
    rows: Rows<'_>,
    planes: &[*mut u8],
    cells: usize,
) -> Result<()> {
    // SAFETY: each plane is ours and has this many `u64`s, aligned by the allocator.
    let plane = |start: &*mut u8| unsafe {
        start.cast::<u64>().write_bytes(0, cells);
        std::slice::from_raw_parts(start.cast::<AtomicU64>(), cells)
    };
    let (low, high) = (plane(&planes[0]), planes.get(1).map_or(&[][..], plane));
    let planes = planes.len();
    let add_shared = |cell: usize, number| {
        add(number, |x| low[cell].fetch_add(x, Relaxed), |x| _ = high[cell].fetch_add(x, Relaxed));
    };
    let share = if cells <= FEW_CELLS { 1 } else { rayon::current_num_threads() };
    let has_tables = cells <= rows.len / share;
    let count = if has_tables {
        rayon::current_num_threads().min(rows.len.div_ceil(rows.chunk()))
    } else {
        0
    };
    let buffers = (0..count).map(|_| HostBuffer::new(u64::SHAPE, planes * cells));
    let mut buffers = buffers.collect::<Result<Vec<_>>>()?;
    let (unused, tables) = (Mutex::new(buffers.iter_mut()), Mutex::new(Vec::new()));
    rows.run(rows.chunk(), &|range| {
        let table = lock(&tables).pop();
        let Some(table) = table.or_else(|| {
            let fresh = lock(&unused).next();
            fresh.map(zeroed)
        }) else {
            // SAFETY: the ranges are disjoint and within the source's rows, whose columns these are.
            return unsafe {
                source.blocks(range, &mut |block| each::<WIDE, _>(block, add_shared))
            };
        };
        // SAFETY: the ranges are disjoint and within the source's rows, whose columns these are.
        unsafe { source.blocks(range, &mut |block| add_to_own::<WIDE>(block, table)) }?;
        lock(&tables).push(table);
        Ok(())
    })?;
    let tables = &*lock(&tables);
    let add_up = |cell: usize| {
        let own = |table: &&mut [u64]| {
            u128::from(table[cell]) | u128::from(if WIDE { table[cells + cell] } else { 0 }) << 64
        };
        let sum = tables.iter().map(own).fold(0, u128::wrapping_add);
        // No other thread has this cell now.
        let add_to = |own: &AtomicU64, x| {
            let before = own.load(Relaxed);
            own.store(before.wrapping_add(x), Relaxed);
            before
        };
        add(
            [sum as u64, (sum >> 64) as u64],
            |x| add_to(&low[cell], x),
            |x| _ = add_to(&high[cell], x),
        );
    };
    match cells > TASK {
        _ if tables.is_empty() => {}
        true => (0..cells).into_par_iter().with_min_len(TASK).for_each(add_up),
        false => (0..cells).for_each(add_up),
    }
    Ok(())
}

/// A buffer of `u64`s, as zeros.
fn zeroed(buffer: &mut HostBuffer) -> &mut [u64] {
    let (start, len) = (buffer.start().cast::<u64>(), buffer.bytes() / size_of::<u64>());
    // SAFETY: the buffer has room for this many `u64`s, and stays borrowed.
    unsafe {
        start.write_bytes(0, len);
        std::slice::from_raw_parts_mut(start, len)
    }
}

/// Adds a block to a thread's own `table`, in which any high halves follow the low ones.
///
/// # Safety
///
/// As for [`each`].
#[inline(never)]
unsafe fn add_to_own<const WIDE: bool>(
    block: &Block<'_>,
    table: &mut [u64],
) -> Result<(), Failure> {
    let (low, high) = table.split_at_mut(table.len() >> u32::from(WIDE));
    if low.len() > FEW_CELLS {
        // SAFETY: the caller vouches for the block's columns.
        unsafe {
            each::<false, _>(block, |cell, _| prefetch_line(low.as_ptr().wrapping_add(cell)))
        }?;
    }
    let add_own = |cell: usize, number| {
        let own = &mut low[cell];
        let add_low = |x| std::mem::replace(own, own.wrapping_add(x));
        add(number, add_low, |x| {
            if WIDE {
                high[cell] = high[cell].wrapping_add(x);
            }
        });
    };
    // SAFETY: the caller vouches for the block's columns.
    unsafe { each::<WIDE, _>(block, add_own) }
}

/// Visits the cell and the number of each kept row. It cannot fail.
///
/// # Safety
///
/// The block must have a column of `u64`s, and if it is `WIDE` one of `[u64; 2]`s.
#[inline(always)]
unsafe fn each<const WIDE: bool, E>(
    block: &Block<'_>,
    mut visit: impl FnMut(usize, [u64; 2]),
) -> Result<(), E> {
    let (len, columns) = (block.rows.len(), block.columns());
    // SAFETY: each column has an element of its type for each row, and any bytes are integers.
    let (cells, numbers) = unsafe {
        let numbers = WIDE.then(|| std::slice::from_raw_parts(columns[1].cast::<[u64; 2]>(), len));
        (std::slice::from_raw_parts(columns[0].cast::<u64>(), len), numbers)
    };
    let mut one =
        |at: usize| visit(cells[at] as usize, numbers.map_or([1, 0], |numbers| numbers[at]));
    match block.kept() {
        Some(kept) => (0..len).filter(|&at| kept[at]).for_each(one),
        None => (0..len).for_each(&mut one),
    }
    Ok(())
}
