//! Finds the first fault of a segmented algorithm, by going through each segment row by row.
//!
//! Those algorithms move rows and work in several passes, so the fault that they meet first is not
//! always the one that their segments would meet alone. They are told here which that is.

use rayon::prelude::*;
use zipwise_core::call::Span;
use zipwise_core::element::row::Row;
use zipwise_core::error::Error;
use zipwise_core::error::fault::Fault;
use zipwise_core::plan::{Combining, Steps};

use super::Work;

impl<R: Row, P: Steps<Columns = R>> Work<'_, P> {
    /// The fault of the lowest source row, when each of `count` segments is reduced, or scanned if
    /// `scans`. `source_row` must rise along each segment. `finish` gets each segment's number and
    /// total, and a fault in it belongs to the segment's last row.
    pub fn first_fault(
        &self,
        (count, segment): (usize, &(dyn Fn(usize) -> Span + Sync)),
        (combining, scans): (&impl Combining<R>, bool),
        source_row: &(dyn Fn(usize) -> usize + Sync),
        finish: &(dyn Fn(usize, R) -> Result<(), Fault> + Sync),
    ) -> Option<Error> {
        assert!(!P::FILTERED && !P::IN_PLACE);
        let (plan, rows) = (self.plan, self.rows.len);
        let replay = |blocks: &mut Vec<(R, R)>, number: usize| {
            let Span { start, len, step } = segment(number);
            blocks.clear();
            (0..len).find_map(|rank| {
                let at = start + rank * step;
                assert!(at < rows);
                // SAFETY: the plan is prepared, has this row, and only reads.
                let row = unsafe { plan.row(at) }.transpose()?;
                let added = row.and_then(|row| add(blocks, row, [rank, len], combining, scans));
                let added = added.and_then(|()| {
                    if rank + 1 < len { Ok(()) } else { finish(number, blocks[0].0) }
                });
                Some((source_row(at), added.err()?))
            })
        };
        let faults = (0..count).into_par_iter().map_init(Vec::new, replay).flatten();
        faults.min_by_key(|&(row, _)| row).map(|(row, fault)| fault.at_row(row))
    }
}

/// Adds the row `rank` of `len` to the whole `blocks` before it, each of which has its prefix.
fn add<R: Copy>(
    blocks: &mut Vec<(R, R)>,
    mut block: R,
    [rank, len]: [usize; 2],
    combining: &impl Combining<R>,
    scans: bool,
) -> Result<(), Fault> {
    let ends_tree = !scans && rank + 1 == len;
    let whole = if ends_tree { 0 } else { blocks.len() - rank.trailing_ones() as usize };
    for (left, _) in blocks.drain(whole..).rev() {
        block = combining.combine(left, block)?;
    }
    let before = blocks.last().filter(|_| scans);
    let prefix = before.map_or(Ok(block), |&(_, before)| combining.combine(before, block))?;
    blocks.push((block, prefix));
    Ok(())
}
