//! Exact sums of integers. Their order does not matter, so they need no tree.

use std::ops::Range;
use std::sync::Mutex;

use zipwise_core::error::Result;
use zipwise_core::memory::bind::Data;
use zipwise_core::plan::Steps;

use crate::reduce::pieces;
use crate::schedule::{Failure, Rows, lock};

/// Over this many rows, the sums of the halves of 64-bit numbers fit in 64 bits.
const LONGEST_RUN: usize = 1 << 30;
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
/// The plan must have been prepared with valid columns of `rows` elements.
pub unsafe fn sum_exact<P: Steps>(
    plan: &P,
    rows: Rows<'_>,
    sparse: &[Data<'_>],
    value: impl Fn(P::Columns) -> i128 + Sync,
) -> Result<i128> {
    // SAFETY: the ranges are disjoint, and within the caller's rows.
    sum_runs(rows, sparse, &|range| unsafe { sum_run(plan, range, &value) })
}

fn sum_runs(
    rows: Rows<'_>,
    sparse: &[Data<'_>],
    run: &(dyn Fn(Range<usize>) -> Result<i128, Failure> + Sync),
) -> Result<i128> {
    let total = Mutex::new(0);
    let sparse = if rows.len < PREFETCH_FROM { &[] } else { sparse };
    let run_rows = if sparse.is_empty() { LONGEST_RUN } else { PREFETCHED_RUN };
    rows.run(rows.chunk(), &|range| {
        let mut sum = 0;
        for range in pieces(range, run_rows) {
            sparse.iter().for_each(|column| prefetch(column, range.clone()));
            sum += run(range)?;
        }
        *lock(&total) += sum;
        Ok(())
    })?;
    Ok(*lock(&total))
}

fn prefetch(column: &Data<'_>, rows: Range<usize>) {
    let (ahead, size) =
        (column.host_start().wrapping_add(PREFETCH_DISTANCE), column.shape().size());
    for offset in (rows.start * size..rows.end * size).step_by(64) {
        let _line = ahead.wrapping_add(offset);
        // SAFETY: a prefetch reads nothing, so any address will do, and every x86-64 has it.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_line.cast());
        }
    }
}

vectorized! {
    unsafe fn sum_run<P: Steps, F: Fn(P::Columns) -> i128>(plan: &P, range: Range<usize>, value: &F) -> Result<i128, Failure> {
        let (mut low, mut high) = (0_u64, 0_i64);
        for at in range {
            // SAFETY: the caller's promise.
            let number = match unsafe { plan.row(at) } {
                Ok(row) => row.map_or(0, value),
                Err(fault) => return Err(Failure(at, fault)),
            };
            low += u64::from(number as u32);
            high += (number >> 32) as i64;
        }
        Ok((i128::from(high) << 32) + i128::from(low))
    }
}
