//! Reductions of many short spans of rows.

use zipwise_core::call::{Call, Span, Spans, Start, open};
use zipwise_core::error::fault::Fault;
use zipwise_core::error::{Error, Result};
use zipwise_core::plan::{Columns, Combining, Steps};
use zipwise_cpu::Work;

use super::driver::{drive, on_device};
use crate::device::Device;

/// The tree of each of `spans`, or `identity` for an empty one. The plan has no filter and no update,
/// and the spans cover it. After a fault, [`first_fault`] tells which came first.
pub(crate) fn reduce_spans<P: Steps>(
    dev: &Device,
    plan: P,
    spans: Spans<'_>,
    (combining, identity): (impl Combining<P::Columns>, P::Columns),
) -> Result<Columns<P::Columns>> {
    drive(
        dev,
        Call::on(plan).combined(combining).starting(Start([identity])),
        |work, call| work.reduce_spans(spans, &call.combine.0, identity),
        |gpu, job| gpu.reduce_spans(job, spans).map(on_device),
    )
}

/// What was done to each of some segments when one of them faulted.
#[derive(Clone, Copy)]
pub(crate) struct Replay<'a, R> {
    /// The number of segments.
    pub(crate) count: usize,
    /// The rows of each.
    pub(crate) segment: &'a (dyn Fn(usize) -> Span + Sync),
    /// Whether each was scanned, and not reduced.
    pub(crate) scans: bool,
    /// The row of the user's plan that a row came from. It rises along each segment.
    pub(crate) source_row: &'a (dyn Fn(usize) -> usize + Sync),
    /// What then became of a segment's total.
    pub(crate) finish: &'a (dyn Fn(usize, R) -> Result<(), Fault> + Sync),
}

/// The fault of the lowest source row that the segments meet, each on its own. It is found on the
/// CPU, whichever device has the rows.
pub(crate) fn first_fault<P: Steps>(
    plan: P,
    combining: impl Combining<P::Columns>,
    replay: &Replay<'_, P::Columns>,
) -> Result<Option<Error>> {
    let (dev, Replay { count, segment, scans, source_row, finish }) =
        (Device::reference(), *replay);
    open(dev.venue(), Call::on(plan).combined(&combining), |ready| {
        Ok(Work::new(ready, dev.code()).first_fault(
            (count, segment),
            (&combining, scans),
            source_row,
            finish,
        ))
    })
}
