//! The map: one output element for each source row, and updates in place.

use std::ops::Range;

use zipwise_core::element::row::Row;
use zipwise_core::error::Result;
use zipwise_core::plan::Steps;

use crate::schedule::{Failure, Rows};

/// The first element of each output.
#[derive(Clone, Copy)]
struct Outputs<'a>(&'a [*mut u8]);

// SAFETY: threads write disjoint rows, of elements that are `Send`.
unsafe impl Sync for Outputs<'_> {}

/// Computes every row of `plan` into `outputs`. A row that is filtered out is not written.
///
/// # Safety
///
/// The plan must have been prepared with valid columns of `rows` elements. For each of its own
/// columns, `outputs` must point to as many elements that nothing else accesses.
pub unsafe fn map<P: Steps>(plan: &P, rows: Rows<'_>, outputs: &[*mut u8]) -> Result<()> {
    let outputs = &Outputs(outputs);
    // SAFETY: the ranges are disjoint, and within the caller's rows.
    Ok(rows.run(rows.chunk(), &|range| unsafe { map_range(plan, range, { *outputs }.0) })?)
}

vectorized! {
    unsafe fn map_range<P: Steps>(plan: &P, range: Range<usize>, outputs: &[*mut u8]) -> Result<(), Failure> {
        for at in range {
            // SAFETY: the caller's promise.
            match unsafe { plan.row(at) } {
                // SAFETY: as above.
                Ok(Some(row)) => unsafe { Row::store(row, outputs, at) },
                Ok(None) => {}
                Err(fault) => return Err(Failure(at, fault)),
            }
        }
        Ok(())
    }
}
