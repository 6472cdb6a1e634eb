//! Scans, and the algorithms over runs of equal keys.

use std::marker::PhantomData;

use rayon::prelude::*;
use zipwise_core::element::row::{self, Row};
use zipwise_core::error::fault::Fault;
use zipwise_core::error::{ErrorKind, Result, error};
use zipwise_core::plan::{Computed, Steps};
use zipwise_core::plan::{Key, same_keys};

use super::Columns;
use super::pieces::{Collector, Pieces};
use super::prefix::{self, Nodes};
use crate::schedule::Rows;

/// The rows of a plan, which a scan asks for twice.
struct Source<'a, P: Steps> {
    plan: &'a P,
    /// Those of a plan that updates its inputs, and so may compute each only once.
    recorded: Vec<Computed<P::Columns>>,
}

impl<'a, P: Steps> Source<'a, P> {
    /// # Safety
    ///
    /// The plan must have been prepared with valid columns of `len` elements. Only those rows may be
    /// asked for.
    unsafe fn new(plan: &'a P, len: usize) -> Result<Self> {
        let mut recorded = Vec::new();
        if const { P::IN_PLACE } {
            let full = |_| {
                error(ErrorKind::OutOfMemory, format_args!("out of host memory for {len} rows"))
            };
            recorded.try_reserve_exact(len).map_err(full)?;
            // SAFETY: the caller's promise, and each row is computed once.
            recorded.par_extend((0..len).into_par_iter().map(|at| unsafe { plan.row(at) }));
        }
        Ok(Source { plan, recorded })
    }

    #[inline(always)]
    fn row(&self, at: usize) -> Computed<P::Columns> {
        // SAFETY: the promise made to `new`. The plan only reads, so threads cannot disturb it.
        if const { P::IN_PLACE } { self.recorded[at] } else { unsafe { self.plan.row(at) } }
    }
}

/// Nodes that are rows, of a plan without a filter.
struct Plain<'a, P: Steps, C>(Source<'a, P>, C);

impl<P: Steps, C> Nodes for Plain<'_, P, C>
where
    C: Fn(P::Columns, P::Columns) -> Result<P::Columns, Fault> + Sync,
{
    type Node = P::Columns;

    #[inline(always)]
    fn leaf(&self, row: usize) -> Result<P::Columns, Fault> {
        Ok(self.0.row(row)?.expect("no filter"))
    }

    #[inline(always)]
    fn merge(&self, left: P::Columns, right: P::Columns) -> Result<P::Columns, Fault> {
        self.1(left, right)
    }
}

/// Scans a plan without a filter into `outputs`, from the position `skipped` on and as far as the
/// rows fit.
///
/// # Safety
///
/// The plan must have been prepared with valid columns of `rows` elements. For each of its own
/// columns, `outputs` must point to as many elements that nothing else accesses.
pub unsafe fn scan<P: Steps>(
    plan: &P,
    rows: Rows<'_>,
    combine: impl Fn(P::Columns, P::Columns) -> Result<P::Columns, Fault> + Sync,
    (outputs, skipped): (&[*mut u8], usize),
) -> Result<()> {
    // SAFETY: the caller's promise.
    let (nodes, outputs) =
        (Plain(unsafe { Source::new(plan, rows.len) }?, combine), Columns(outputs));
    Ok(prefix::scan(&nodes, rows, &|chunks, range| {
        let (starts, len, skipped) = (outputs.starts(), rows.len, skipped);
        chunks.visit(&nodes, range, move |at, _, _, prefix| {
            if at + skipped < len {
                // SAFETY: the position is within the outputs, and no other row has it.
                unsafe { Row::store(prefix, starts, at + skipped) };
            }
        })
    })?)
}

/// The summary of some rows, of which at least one was kept.
#[derive(Clone, Copy)]
struct Runs<K, R> {
    /// The keys of the first and of the last kept row.
    keys: [K; 2],
    count: Count,
    /// The combination of the rows of the last run.
    value: R,
}

/// How many runs there are. It is a whole word, because padding in nodes makes their copies stall.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
enum Count {
    One,
    Several,
}

/// Nodes that know their runs of equal keys.
struct Keyed<'a, P: Steps, K, F, E, C> {
    source: Source<'a, P>,
    key: F,
    same: E,
    combine: C,
    keys: PhantomData<K>,
}

impl<P: Steps, K: Copy + Send + Sync, F, E, C> Nodes for Keyed<'_, P, K, F, E, C>
where
    F: Fn(P::Columns) -> Result<K, Fault> + Sync,
    E: Fn(&K, &K) -> bool + Sync,
    C: Fn(P::Columns, P::Columns) -> Result<P::Columns, Fault> + Sync,
{
    type Node = Option<Runs<K, P::Columns>>;

    #[inline(always)]
    fn leaf(&self, row: usize) -> Result<Self::Node, Fault> {
        let Some(value) = self.source.row(row)? else { return Ok(None) };
        Ok(Some(Runs { keys: [(self.key)(value)?; 2], count: Count::One, value }))
    }

    #[inline(always)]
    fn merge(&self, left: Self::Node, right: Self::Node) -> Result<Self::Node, Fault> {
        let (Some(left), Some(right)) = (left, right) else { return Ok(left.or(right)) };
        let extends = (self.same)(&left.keys[1], &right.keys[0]) && right.count == Count::One;
        let value = if extends { (self.combine)(left.value, right.value)? } else { right.value };
        Ok(Some(Runs {
            keys: [left.keys[0], right.keys[1]],
            count: if extends { left.count } else { Count::Several },
            value,
        }))
    }
}

/// What an algorithm gives for a run of equal keys.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PerRun {
    /// The inclusive scan of its rows.
    Scan,
    /// The combination of all its rows.
    Total,
}

/// The inclusive scan of the kept rows of `plan`.
///
/// # Safety
///
/// The plan must have been prepared with valid columns of `rows` elements.
pub unsafe fn scan_filtered<P: Steps>(
    plan: &P,
    rows: Rows<'_>,
    combine: impl Fn(P::Columns, P::Columns) -> Result<P::Columns, Fault> + Sync,
) -> Result<Pieces> {
    // SAFETY: the caller's promise.
    unsafe { keyed(plan, rows, (|_| Ok(()), |(): &(), (): &()| true), combine, PerRun::Scan) }
}

/// Combines the kept rows of `plan` within each run of equal keys.
///
/// # Safety
///
/// The plan must have been prepared with valid columns of `rows` elements.
pub unsafe fn scan_runs<P: Steps, K: Key>(
    plan: &P,
    rows: Rows<'_>,
    key: impl Fn(P::Columns) -> Result<K, Fault> + Sync,
    combine: impl Fn(P::Columns, P::Columns) -> Result<P::Columns, Fault> + Sync,
    per_run: PerRun,
) -> Result<Pieces> {
    // SAFETY: the caller's promise.
    unsafe { keyed(plan, rows, (key, same_keys), combine, per_run) }
}

unsafe fn keyed<P: Steps, K: Copy + Send + Sync>(
    plan: &P,
    rows: Rows<'_>,
    (key, same): (impl Fn(P::Columns) -> Result<K, Fault> + Sync, impl Fn(&K, &K) -> bool + Sync),
    combine: impl Fn(P::Columns, P::Columns) -> Result<P::Columns, Fault> + Sync,
    per_run: PerRun,
) -> Result<Pieces> {
    // SAFETY: the caller's promise.
    let source = unsafe { Source::new(plan, rows.len) }?;
    let nodes = Keyed { source, key, same, combine, keys: PhantomData };
    let collector = Collector::new(row::shapes::<P::Columns>());
    prefix::scan(&nodes, rows, &|chunks, range| {
        collector.collect(&range, &mut |writer| {
            // SAFETY: the collector was made for these rows.
            let mut push = |row: P::Columns, wanted| unsafe { writer.push(row, wanted) };
            chunks.visit(
                &nodes,
                range.clone(),
                #[inline(always)]
                |at, leaf, before, after| {
                    // The start of a run ends the one before it.
                    if let (PerRun::Total, Some(leaf), Some(Some(before))) = (per_run, leaf, before)
                    {
                        push(before.value, !(nodes.same)(&before.keys[1], &leaf.keys[0]));
                    }
                    match (per_run, after) {
                        (PerRun::Scan, Some(after)) => push(after.value, leaf.is_some()),
                        (PerRun::Total, Some(after)) if at + 1 == rows.len => {
                            push(after.value, true)
                        }
                        _ => {}
                    }
                },
            )
        })
    })?;
    collector.finish()
}
