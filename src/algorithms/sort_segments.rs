//! The sort of each segment: one sort by segment and then by key.

use zipwise_core::error::Result;
use zipwise_core::plan::{
    Columns, Compose, First, Keying, OnFirst, OnRest, Steps, ThenBy, indices,
};

use super::segments::{Segments, locate};
use super::store::gather;
use crate::device::Device;
use crate::kernel;
use crate::primitives::sort;

pub(crate) fn sort_segments<P: Steps>(
    dev: &Device,
    plan: P,
    segments: &Segments,
    keying: impl Keying<P::Columns>,
) -> Result<Columns<P::Columns>> {
    segments.expect_to_cover(&plan)?;
    let (offsets, lines) = (&segments.offsets, segments.lines);
    let rows = plan.numbered().apply(OnFirst(kernel!(|row: usize| locate(offsets, lines, row).0)));
    let (_, sorted) = sort(dev, rows, ThenBy(First, OnRest(keying)))?.split();
    if lines.inner == 1 {
        return Ok(sorted);
    }
    // The sort has left the rows of each line next to each other.
    let places = indices(sorted.len()).through(kernel!(|row: usize| {
        let (segment, rank) = locate(offsets, lines, row);
        segment.wrapping_mul(lines.len).wrapping_add(rank)
    }));
    gather(dev, &sorted.view(), places)
}
