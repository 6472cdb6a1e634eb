//! Exact sums of integers, and counts. Their order does not matter, so they need no tree.

use std::ops::Range;
use std::sync::Mutex;

use frunk::HNil;
use zipwise_core::element::row::Row;
use zipwise_core::error::Result;
use zipwise_core::lang::trace::Node;
use zipwise_core::memory::bind::{Bind, Binder, Data};
use zipwise_core::plan::{Computed, Starts, Steps};

use crate::block::{Block, prefetch_line};
use crate::fusing::Fusing;
use crate::schedule::{Failure, Rows, lock, pieces};
use crate::source::{ROWS_BETWEEN_LOOKS, Source};

/// Columns are prefetched for this many rows at a time, this many bytes ahead, and only in calls
/// with more rows than the caches hold. Tuned on a 16-thread Xeon.
const PREFETCHED_RUN: usize = 256;
const PREFETCH_DISTANCE: usize = 4096;
const PREFETCH_FROM: usize = 1 << 20;

/// The sum of `value`, a number of up to 64 bits, over the kept rows of `plan`.
///
/// The columns in `sparse` are prefetched. After a filter, the optimiser loads a column only for the
/// kept rows, and the hardware does not see that it is a stream.
///
/// # Safety
///
/// The plan must have been prepared with valid columns of `rows` elements. Zero bytes must be a row
/// of it, whose value is 0.
pub(crate) unsafe fn sum_exact<P: Steps>(
    plan: &P,
    rows: Rows<'_>,
    sparse: &[Data<'_>],
    value: impl Fn(P::Columns) -> i128 + Sync,
) -> Result<i128> {
    // SAFETY: a block's columns hold each kept row, and zeros, which are a row too, for the others.
    let total = |block: &Block<'_>| unsafe { sum_block(block.columns(), block.rows.len(), &value) };
    // SAFETY: the caller has prepared `plan` with columns of `rows` elements.
    unsafe { sum(plan, rows, sparse, &total, &value) }
}

/// The number of kept rows of `plan`.
///
/// # Safety
///
/// The plan must have been prepared with valid columns of `rows` elements.
pub(crate) unsafe fn count<P: Steps>(plan: &P, rows: Rows<'_>) -> Result<usize> {
    let kept = |block: &Block<'_>| block.kept().map_or(block.rows.len(), count_flags) as i128;
    // SAFETY: the caller has prepared `plan` with columns of `rows` elements.
    Ok(unsafe { sum(Columnless::of(plan), rows, &[], &kept, &|_| 1) }? as usize)
}

/// The sum of a block's rows.
type Total<'a> = dyn Fn(&Block<'_>) -> i128 + Sync + 'a;
/// [`sum_rows`] of a plan.
type Fused<'a> = dyn Fn(Range<usize>) -> Result<i128, Failure> + Sync + 'a;

/// # Safety
///
/// The plan must have been prepared with valid columns of `rows` elements.
unsafe fn sum<P: Steps>(
    plan: &P,
    rows: Rows<'_>,
    sparse: &[Data<'_>],
    total: &Total<'_>,
    value: &(impl Fn(P::Columns) -> i128 + Sync),
) -> Result<i128> {
    // SAFETY: the plan is prepared, and `either_way` passes each of its rows once.
    let (source, fused) =
        unsafe { (Source::new(plan, rows), &|range| sum_rows(plan, range, value)) };
    either_way(&source, rows, sparse, total, (Fusing::of(fused, true, rows), fused))
}

/// Adds up the rows of `source`, which must have `rows`.
fn either_way(
    source: &Source<'_>,
    rows: Rows<'_>,
    sparse: &[Data<'_>],
    total: &Total<'_>,
    (fusing, fused): (Fusing, &Fused<'_>),
) -> Result<i128> {
    let all = Mutex::new(0);
    let sparse = if rows.len < PREFETCH_FROM { &[] } else { sparse };
    let [block_rows, fused_rows] = match sparse {
        [] => [source.block_rows(), ROWS_BETWEEN_LOOKS],
        _ => [PREFETCHED_RUN; 2],
    };
    let look_ahead = |rows: &Range<_>| sparse.iter().for_each(|it| prefetch(it, rows.clone()));
    rows.run(rows.chunk(), &|range| {
        let mut sum = 0;
        for range in pieces(range, ROWS_BETWEEN_LOOKS) {
            source.either_way(fusing, &range, &mut |is_fused| {
                if is_fused {
                    let mut runs = pieces(range.clone(), fused_rows).inspect(look_ahead);
                    return runs.try_for_each(|run| fused(run).map(|part| sum += part));
                }
                let blocks = &mut pieces(range.clone(), block_rows).inspect(look_ahead);
                let read = &mut |block: &Block<'_>| {
                    sum += total(block);
                    Ok(())
                };
                // SAFETY: the ranges are disjoint, and within the source's rows.
                unsafe { source.blocks_of(block_rows.min(range.len()), blocks, read) }
            })?;
        }
        *lock(&all) += sum;
        Ok(())
    })?;
    Ok(*lock(&all))
}

fn prefetch(column: &Data<'_>, rows: Range<usize>) {
    let (ahead, size) =
        (column.host_start().wrapping_add(PREFETCH_DISTANCE), column.shape().size());
    for offset in (rows.start * size..rows.end * size).step_by(64) {
        prefetch_line(ahead.wrapping_add(offset));
    }
}

/// The sums of the halves of some numbers, which are so few that those fit in 64 bits.
#[derive(Default)]
struct Halves(u64, i64);

impl Halves {
    #[inline(always)]
    fn add(&mut self, number: i128) {
        self.0 += u64::from(number as u32);
        self.1 += (number >> 32) as i64;
    }

    #[inline(always)]
    fn total(self) -> i128 {
        (i128::from(self.1) << 32) + i128::from(self.0)
    }
}

vectorized! {
    unsafe fn sum_block<R: Row, F: Fn(R) -> i128>(columns: &[*mut u8], len: usize, value: &F) -> i128 {
        let mut sum = Halves::default();
        for at in 0..len {
            // SAFETY: `at` is below `len`, and the caller's columns hold that many valid rows.
            sum.add(value(unsafe { R::load(columns, at) }));
        }
        sum.total()
    }
}

vectorized! {
    unsafe fn sum_rows<P: Steps, F: Fn(P::Columns) -> i128>(plan: &P, range: Range<usize>, value: &F) -> Result<i128, Failure> {
        let mut sum = Halves::default();
        for at in range {
            // SAFETY: the plan is prepared, and the caller gave this row to this thread alone.
            match unsafe { plan.row(at) } {
                Ok(row) => sum.add(row.map_or(0, value)),
                Err(fault) => return Err(Failure(at, fault)),
            }
        }
        Ok(sum.total())
    }
}

vectorized! {
    fn count_flags(flags: &[bool]) -> usize {
        let (words, rest) = flags.as_chunks::<8>();
        let in_words = words.iter().map(|word| u64::from_ne_bytes(word.map(u8::from)).count_ones() as usize);
        in_words.sum::<usize>() + rest.iter().filter(|&&flag| flag).count()
    }
}

/// A plan's rows without their columns.
#[repr(transparent)]
struct Columnless<P>(P);

impl<P> Columnless<P> {
    /// Behind a second reference, the optimiser would load the plan's fields again in every row.
    fn of(plan: &P) -> &Self {
        // SAFETY: the type is transparent.
        unsafe { &*std::ptr::from_ref(plan).cast() }
    }
}

impl<P: Bind> Bind for Columnless<P> {
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        self.0.bind(binder);
    }
}

impl<P: Steps> Steps for Columnless<P> {
    type Columns = HNil;
    const FILTERED: bool = P::FILTERED;
    const FAST_MATH: bool = P::FAST_MATH;
    const IN_PLACE: bool = P::IN_PLACE;

    fn prepare(&mut self, _: &mut Starts<'_>) {}

    #[inline(always)]
    unsafe fn row(&self, at: usize) -> Computed<HNil> {
        // SAFETY: the caller has prepared this plan, and so its source, with row `at`, which no other thread computes.
        Ok(unsafe { self.0.row(at) }?.map(|_| HNil))
    }

    fn trace(&self, _: &mut Vec<Node>) {
        self.0.trace(&mut Vec::new());
    }
}
