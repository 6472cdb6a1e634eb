//! The histogram. A range of rows counts on its own, if that takes less than adding up its counts.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use frunk::HList;
use zipwise_core::error::Result;
use zipwise_core::plan::Steps;

use crate::schedule::{Failure, Rows};

/// The most bins that a range counts on its own: they fit the second cache.
const OWN_BINS: usize = 1 << 16;

/// Adds the number of kept rows of `plan` that name each bin to `counts`. A row must fault if it
/// names none.
///
/// # Safety
///
/// The plan must have been prepared with valid columns of `rows` elements.
pub unsafe fn histogram<P: Steps<Columns = HList![u64]>>(
    plan: &P,
    rows: Rows<'_>,
    counts: &[AtomicUsize],
) -> Result<()> {
    Ok(rows.run(rows.chunk(), &|range| {
        let alone = counts.len() <= OWN_BINS.min(range.len());
        let mut own = vec![0; if alone { counts.len() } else { 0 }];
        // SAFETY: the ranges are disjoint, and within the caller's rows.
        unsafe { count(plan, range, &mut own, counts) }?;
        for (total, own) in counts.iter().zip(own).filter(|(_, own)| *own != 0) {
            total.fetch_add(own, Ordering::Relaxed);
        }
        Ok(())
    })?)
}

vectorized! {
    unsafe fn count<P: Steps<Columns = HList![u64]>>(
        plan: &P,
        range: Range<usize>,
        own: &mut [usize],
        shared: &[AtomicUsize],
    ) -> Result<(), Failure> {
        for at in range {
            // SAFETY: the caller's promise.
            if let Some(row) = unsafe { plan.row(at) }.map_err(|fault| Failure(at, fault))? {
                match own.get_mut(row.head as usize) {
                    Some(count) => *count += 1,
                    None => _ = shared[row.head as usize].fetch_add(1, Ordering::Relaxed),
                }
            }
        }
        Ok(())
    }
}
