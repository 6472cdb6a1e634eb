//! The first row of each run of equal keys.
//!
//! Each range of rows takes its first kept row for the start of a run. Where the range before it
//! ends in the same key, that row is dropped afterwards.

use std::ops::Range;
use std::sync::Mutex;

use zipwise_core::element::row;
use zipwise_core::error::Result;
use zipwise_core::error::fault::Fault;
use zipwise_core::plan::Steps;
use zipwise_core::plan::{Key, same_keys};

use super::pieces::{Pieces, Writer, collect};
use crate::schedule::{Failure, Rows, lock};

/// The kept rows of `plan` whose keys differ from that of the kept row before.
///
/// # Safety
///
/// The plan must have been prepared with valid columns of `rows` elements.
pub unsafe fn unique<P: Steps, K: Key>(
    plan: &P,
    rows: Rows<'_>,
    key: impl Fn(P::Columns) -> Result<K, Fault> + Sync,
) -> Result<Pieces> {
    let ends = Mutex::new(Vec::new());
    let mut pieces = collect(rows, row::shapes::<P::Columns>(), &|range, writer| {
        // SAFETY: the ranges are disjoint and within the caller's rows, and the shapes are the plan's.
        let keys = unsafe { unique_range(plan, &key, range.clone(), writer) }?;
        lock(&ends).extend(keys.map(|keys| (range.start, keys)));
        Ok(())
    })?;
    let mut ends = lock(&ends);
    ends.sort_unstable_by_key(|&(origin, _)| origin);
    for [(_, [_, last]), (origin, [first, _])] in ends.array_windows() {
        if same_keys(last, first) {
            pieces.drop_first_from(*origin);
        }
    }
    Ok(pieces)
}

vectorized! {
    /// Gives the keys of the first and of the last kept row.
    unsafe fn unique_range<P: Steps, K: Key, F: Fn(P::Columns) -> Result<K, Fault>>(
        plan: &P,
        key: &F,
        range: Range<usize>,
        writer: &mut Writer,
    ) -> Result<Option<[K; 2]>, Failure> {
        let (mut local, mut ends) = (*writer, None::<[K; 2]>);
        for at in range {
            let fail = |fault| Failure(at, fault);
            // SAFETY: the caller's promise.
            let Some(row) = unsafe { plan.row(at) }.map_err(fail)? else { continue };
            let own = key(row).map_err(fail)?;
            // SAFETY: as above.
            unsafe { local.push(row, ends.is_none_or(|[_, last]| !same_keys(&last, &own))) };
            ends = Some([ends.map_or(own, |[first, _]| first), own]);
        }
        *writer = local;
        Ok(ends)
    }
}
