//! The map: one output element for each source row, and updates in place.

use zipwise_core::error::Result;
use zipwise_core::plan::Steps;

use crate::schedule::Rows;
use crate::source::Source;

/// The first element of each output.
#[derive(Clone, Copy)]
struct Outputs<'a>(&'a [*mut u8]);

// SAFETY: threads write disjoint rows, of elements that are `Send`.
unsafe impl Sync for Outputs<'_> {}

/// Computes every row of `plan` into `outputs`. A filtered plan only makes its updates.
///
/// # Safety
///
/// The plan must have been prepared with valid columns of `rows` elements. For each of its own
/// columns, `outputs` must point to as many elements that nothing else accesses.
pub(crate) unsafe fn map<P: Steps>(plan: &P, rows: Rows<'_>, outputs: &[*mut u8]) -> Result<()> {
    // SAFETY: the caller has prepared `plan` with columns of `rows` elements, and `outputs` has room for as many.
    unsafe { store(&Source::new(plan, rows), rows, (!P::FILTERED).then_some(Outputs(outputs))) }
}

unsafe fn store(source: &Source<'_>, rows: Rows<'_>, outputs: Option<Outputs<'_>>) -> Result<()> {
    // SAFETY: the ranges are disjoint, and within the caller's rows.
    Ok(rows.run(rows.chunk(), &|range| unsafe {
        match outputs {
            Some(all) => source.compute(range.clone(), all.0, std::ptr::null_mut(), range.start),
            None => source.blocks(range, &mut |_| Ok(())),
        }
    })?)
}
