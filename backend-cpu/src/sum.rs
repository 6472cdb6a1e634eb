//! Exact sums of integers. Their order does not matter, so they need no tree.

use std::ops::Range;
use std::sync::Mutex;

use zipwise_core::error::Result;
use zipwise_core::plan::Steps;

use crate::reduce::pieces;
use crate::schedule::{Failure, Rows, lock};

/// Over this many rows, the sums of the halves of 64-bit numbers fit in 64 bits.
const LONGEST_RUN: usize = 1 << 30;

/// The sum of `value`, a number of up to 64 bits, over the kept rows of `plan`.
///
/// # Safety
///
/// The plan must have been prepared with valid columns of `rows` elements.
pub unsafe fn sum_exact<P: Steps>(
    plan: &P,
    rows: Rows<'_>,
    value: impl Fn(P::Columns) -> i128 + Sync,
) -> Result<i128> {
    // SAFETY: the ranges are disjoint, and within the caller's rows.
    sum_runs(rows, &|range| unsafe { sum_run(plan, range, &value) })
}

fn sum_runs(
    rows: Rows<'_>,
    run: &(dyn Fn(Range<usize>) -> Result<i128, Failure> + Sync),
) -> Result<i128> {
    let total = Mutex::new(0);
    rows.run(rows.chunk(), &|range| {
        pieces(range, LONGEST_RUN).try_for_each(|range| run(range).map(|sum| *lock(&total) += sum))
    })?;
    Ok(*lock(&total))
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
