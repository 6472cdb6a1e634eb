//! Tallies: each row adds a number to the cell that it names. The order does not matter, so each
//! thread has a table of its own, if filling that takes longer than adding it up.

use std::ops::Range;
use std::sync::Mutex;

use frunk::HList;
use rayon::prelude::*;
use zipwise_core::element::row::Row;
use zipwise_core::error::Result;
use zipwise_core::plan::sums::Term;
use zipwise_core::plan::{Columns, Steps};

use super::Work;
use super::cells::{Room, Sums, Table, Word, add};
use super::elements::new_columns;
use crate::block::Block;
use crate::fusing::Fusing;
use crate::schedule::{Failure, Rows, lock, pieces};
use crate::source::{ROWS_BETWEEN_LOOKS, Source};

/// Tables of up to this many cells fit the second cache. Larger ones are worth having only if each
/// thread has a row for each cell.
pub const FEW_CELLS: usize = 1 << 16;
/// The cells that one task adds up.
const TASK: usize = 1 << 14;

impl<P: Steps<Columns = HList![u64]>> Work<'_, P> {
    /// For each of `cells` cells, the number of kept rows that name it.
    pub fn count_cells(&self, cells: usize) -> Result<Columns<HList![u64]>> {
        self.tally::<i32>(cells)
    }
}

impl<N: Term, P: Steps<Columns = HList![u64, N]>> Work<'_, P> {
    /// For each of `cells` cells, the low and the high half of the sum of the numbers of the
    /// kept rows that name it. Most sums are expected to fit a `T`.
    pub fn add_cells<T>(&self, cells: usize) -> Result<Columns<HList![u64, u64]>> {
        if const { size_of::<T>() <= 4 } {
            self.tally::<i32>(cells)
        } else {
            self.tally::<i64>(cells)
        }
    }
}

impl<P: Steps> Work<'_, P> {
    fn tally<W: Word>(&self, cells: usize) -> Result<Columns<<P::Columns as Entry>::Sum>>
    where
        P::Columns: Entry,
    {
        let plan = self.plan;
        // SAFETY: the plan is prepared, and `tally` passes each of its rows once.
        let fused = &|rows, table: &mut Table<'_, W>| unsafe {
            add_rows(plan, rows, table.words, &table.rest)
        };
        let fusing = Fusing::of(fused, true, self.rows);
        // SAFETY: the source's columns are entries, those of a sum are `u64`s, and `tally` writes them all.
        unsafe {
            new_columns(cells, |sums| {
                tally::<P::Columns, W>(
                    (&self.source(), self.rows),
                    (fusing, fused),
                    sums.get(),
                    cells,
                )
            })
        }
    }
}

/// A row that names a cell.
trait Entry: Row {
    /// The words of a cell, low to high.
    type Sum: Row;

    /// The cell, and the number to add.
    fn split(self) -> (usize, i128);
}

impl Entry for HList![u64] {
    type Sum = HList![u64];

    #[inline(always)]
    fn split(self) -> (usize, i128) {
        (self.head as usize, 1)
    }
}

impl<N: Term> Entry for HList![u64, N] {
    type Sum = HList![u64, u64];

    #[inline(always)]
    fn split(self) -> (usize, i128) {
        (self.head as usize, self.tail.head.wide())
    }
}

/// # Safety
///
/// The plan must be prepared with these rows, which nothing else computes.
#[inline(never)]
unsafe fn add_rows<P: Steps<Columns: Entry>, W: Word>(
    plan: &P,
    rows: Range<usize>,
    words: &mut [W],
    rest: &Sums<'_>,
) -> Result<(), Failure> {
    in_fours(
        rows,
        #[inline(always)]
        |at| {
            // SAFETY: the caller gave this row to this thread alone.
            let entry = unsafe { plan.row(at) }.map_err(|fault| Failure(at, fault))?;
            entry.inspect(|entry| add(entry.split(), words, rest));
            Ok(())
        },
    )
}

/// Visits `rows` in a loop that the compiler can unroll, as it does not one with several exits.
#[inline(always)]
fn in_fours(
    rows: Range<usize>,
    mut visit: impl FnMut(usize) -> Result<(), Failure>,
) -> Result<(), Failure> {
    for group in 0..rows.len() / 4 {
        for step in 0..4 {
            visit(rows.start + 4 * group + step)?;
        }
    }
    (rows.end - rows.len() % 4..rows.end).try_for_each(visit)
}

/// Visits the kept rows of `block`.
///
/// # Safety
///
/// They must be of `T`.
#[inline(always)]
unsafe fn each<T: Entry>(block: &Block<'_>, mut visit: impl FnMut(T)) -> Result<(), Failure> {
    let (len, columns) = (block.rows.len(), block.columns());
    let columns = [columns[0], columns[columns.len() - 1]];
    let mut one = |at: usize| {
        // SAFETY: the block has this row, and it is kept.
        visit(unsafe { T::load(&columns, at) });
        Ok(())
    };
    match block.kept() {
        Some(kept) => (0..len).filter(|&at| kept[at]).try_for_each(one),
        None => in_fours(0..len, &mut one),
    }
}

#[inline(never)]
unsafe fn add_block<T: Entry, W: Word>(
    block: &Block<'_>,
    words: &mut [W],
    rest: &Sums<'_>,
) -> Result<(), Failure> {
    // SAFETY: the caller's block has rows of `T`.
    unsafe { each::<T>(block, |entry| add(entry.split(), words, rest)) }
}

/// [`add_rows`] of a plan.
type Fused<'a, W> = dyn Fn(Range<usize>, &mut Table<'_, W>) -> Result<(), Failure> + Sync + 'a;

/// # Safety
///
/// The source must have `rows`, which are of `T`. `planes` must be columns of a sum, of `cells` elements
/// each, that nothing else accesses.
unsafe fn tally<T: Entry, W: Word>(
    (source, rows): (&Source<'_>, Rows<'_>),
    (fusing, fused): (Fusing, &Fused<'_, W>),
    planes: &[*mut u8],
    cells: usize,
) -> Result<()> {
    // SAFETY: each plane is ours and has this many `u64`s.
    let sums = unsafe { Sums::zeroed(planes, cells) };
    let (threads, is_small) = (rayon::current_num_threads(), cells <= FEW_CELLS);
    let has_tables = cells <= rows.len / if is_small { 1 } else { threads };
    let count = if has_tables { threads.min(rows.len.div_ceil(rows.chunk())) } else { 0 };
    // Threads would fight over the few sums of a small table.
    let own_planes = if is_small { planes.len() } else { 0 };
    let mut rooms =
        (0..count).map(|_| Room::<W>::new(cells, own_planes)).collect::<Result<Vec<_>>>()?;
    let (unused, tables) = (Mutex::new(rooms.iter_mut()), Mutex::new(Vec::new()));
    rows.run(rows.chunk(), &|range| {
        let table = lock(&tables).pop();
        let Some(mut table) = table.or_else(|| {
            let fresh = lock(&unused).next();
            fresh.map(|room| room.table(sums))
        }) else {
            // SAFETY: the ranges are disjoint and within the source's rows, which are of `T`.
            return unsafe {
                source.blocks(range, &mut |block| each::<T>(block, |entry| sums.add(entry.split())))
            };
        };
        for range in pieces(range, ROWS_BETWEEN_LOOKS) {
            source.either_way(fusing, &range, &mut |is_fused| match is_fused {
                true => fused(range.clone(), &mut table),
                // SAFETY: the ranges are disjoint and within the source's rows, which are of `T`.
                false => unsafe {
                    source.blocks(range.clone(), &mut |block| {
                        add_block::<T, W>(block, table.words, &table.rest)
                    })
                },
            })?;
        }
        lock(&tables).push(table);
        Ok(())
    })?;
    let tables = &*lock(&tables);
    let add_up = |cell: usize| {
        let own = |table: &Table<'_, W>| {
            table.words[cell].into().wrapping_add(if is_small { table.rest.get(cell) } else { 0 })
        };
        sums.set(cell, tables.iter().map(own).fold(sums.get(cell), i128::wrapping_add));
    };
    match cells > TASK {
        _ if tables.is_empty() => {}
        true => (0..cells).into_par_iter().with_min_len(TASK).for_each(add_up),
        false => (0..cells).for_each(add_up),
    }
    Ok(())
}
