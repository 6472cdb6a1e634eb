//! Scans, and the algorithms over runs of equal keys.

use std::mem::MaybeUninit;
use std::ops::Range;

use rayon::prelude::*;
use zipwise_core::element::row::{self, Row};
use zipwise_core::error::fault::Fault;
use zipwise_core::error::{ErrorKind, Result, error};
use zipwise_core::lang::key::same_keys;
use zipwise_core::memory::HostBuffer;
use zipwise_core::plan::{Columns, Combining, Computed, Keying, Steps};

use super::Work;
use super::compact::Collector;
use super::prefix::{self, Nodes};
use crate::schedule::Failure;
use crate::source::Source;

/// The rows of a plan, which a scan asks for twice.
pub(super) enum Twice<'a, R> {
    Computed(Source<'a>),
    /// Those of a plan that updates its inputs, and so may compute each only once.
    Recorded(Vec<Computed<R>>),
}

impl<'a, R: Row> Twice<'a, R> {
    fn of<P: Steps<Columns = R>>(work: &Work<'a, P>) -> Result<Self> {
        if const { !P::IN_PLACE } {
            return Ok(Twice::Computed(work.source()));
        }
        let (mut recorded, plan, len) = (Vec::new(), work.plan, work.rows.len);
        let full =
            |_| error(ErrorKind::OutOfMemory, format_args!("out of host memory for {len} rows"));
        recorded.try_reserve_exact(len).map_err(full)?;
        // SAFETY: the plan is prepared with this many rows, and each is computed once.
        recorded.par_extend((0..len).into_par_iter().map(|at| unsafe { plan.row(at) }));
        Ok(Twice::Recorded(recorded))
    }

    /// Appends the `leaf` of each of `rows`, which it has.
    #[inline(always)]
    pub(super) fn leaves<N>(
        &self,
        rows: Range<usize>,
        leaves: &mut Vec<N>,
        leaf: impl Fn(Option<R>) -> Result<N, Fault>,
    ) -> Result<(), Fault> {
        let source = match self {
            Twice::Computed(source) => source,
            Twice::Recorded(all) => {
                return all[rows]
                    .iter()
                    .try_for_each(|&row| leaf(row?).map(|leaf| leaves.push(leaf)));
            }
        };
        // SAFETY: the plan only reads, so threads that compute the same rows do not disturb each other.
        let computed = unsafe {
            source.blocks(rows, &mut |block| {
                let len = block.rows.len();
                leaves.reserve(len);
                let room = &mut leaves.spare_capacity_mut()[..len];
                load_leaves(block.columns(), block.kept(), room, &leaf)
                    .map_err(|(at, fault)| Failure(block.rows.start + at, fault))?;
                leaves.set_len(leaves.len() + len);
                Ok(())
            })
        };
        computed.map_err(|Failure(_, fault)| fault)
    }
}

/// # Safety
///
/// `columns` must hold an `R` for each of `leaves` that is `kept`.
#[inline(never)]
unsafe fn load_leaves<R: Row, N>(
    columns: &[*mut u8],
    kept: Option<&[bool]>,
    leaves: &mut [MaybeUninit<N>],
    leaf: &impl Fn(Option<R>) -> Result<N, Fault>,
) -> Result<(), (usize, Fault)> {
    for (at, slot) in leaves.iter_mut().enumerate() {
        // SAFETY: the caller's columns have each kept row.
        let row = kept.is_none_or(|kept| kept[at]).then(|| unsafe { R::load(columns, at) });
        slot.write(leaf(row).map_err(|fault| (at, fault))?);
    }
    Ok(())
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
struct Keyed<'a, R, F, E, C> {
    rows: Twice<'a, R>,
    key: F,
    same: E,
    combining: &'a C,
    init: Option<R>,
}

impl<R: Row, F, E, C: Combining<R>> Keyed<'_, R, F, E, C> {
    /// The output for a prefix.
    #[inline(always)]
    fn output(&self, prefix: R) -> Result<R, Fault> {
        self.init.map_or(Ok(prefix), |init| self.combining.combine(init, prefix))
    }
}

impl<R: Row, K: Copy + Send + Sync, F, E, C: Combining<R>> Nodes for Keyed<'_, R, F, E, C>
where
    F: Fn(R) -> Result<K, Fault> + Sync,
    E: Fn(&K, &K) -> bool + Sync,
{
    type Node = Option<Runs<K, R>>;

    #[inline(always)]
    fn leaves(&self, rows: Range<usize>, leaves: &mut Vec<Self::Node>) -> Result<(), Fault> {
        let leaf = |value| Ok(Runs { keys: [(self.key)(value)?; 2], count: Count::One, value });
        self.rows.leaves(rows, leaves, |row| row.map(leaf).transpose())
    }

    #[inline(always)]
    fn merge(&self, left: Self::Node, right: Self::Node) -> Result<Self::Node, Fault> {
        let (Some(left), Some(right)) = (left, right) else { return Ok(left.or(right)) };
        let extends = (self.same)(&left.keys[1], &right.keys[0]) && right.count == Count::One;
        let value =
            if extends { self.combining.combine(left.value, right.value)? } else { right.value };
        Ok(Some(Runs {
            keys: [left.keys[0], right.keys[1]],
            count: if extends { left.count } else { Count::Several },
            value,
        }))
    }

    fn finish(&self, leaf: Self::Node, prefix: Self::Node) -> Result<(), Fault> {
        leaf.and(prefix).map_or(Ok(()), |prefix| self.output(prefix.value).map(drop))
    }
}

/// What an algorithm gives for a run of equal keys.
#[derive(Clone, Copy)]
pub enum PerRun<R> {
    /// The inclusive scan of its rows.
    Scan,
    /// Their exclusive scan, from this first value.
    ExclusiveScan(R),
    /// The combination of all its rows.
    Total,
}

impl<R: Row, P: Steps<Columns = R>> Work<'_, P> {
    /// The scan of the kept rows, with `init` on the left of every output. `carry` is the prefix before
    /// the first row.
    pub fn scan(
        &self,
        combining: &impl Combining<R>,
        (init, carry): (R, Option<R>),
        is_exclusive: bool,
    ) -> Result<Columns<R>> {
        let (rows, first) = (Twice::of(self)?, is_exclusive.then_some(init));
        if const { P::FILTERED } {
            let (key, same) = (|_| Ok(()), |(): &(), (): &()| true);
            let nodes = Keyed { rows, key, same, combining, init: Some(init) };
            let carry = carry.map(|value| Some(Runs { keys: [(); 2], count: Count::One, value }));
            return self.runs(&nodes, carry, PerRun::Scan, first);
        }
        self.scan_all(rows, combining, (init, carry), is_exclusive)
    }

    /// Combines the kept rows within each run of equal keys.
    pub fn scan_runs(
        &self,
        keying: &impl Keying<R>,
        combining: &impl Combining<R>,
        per_run: PerRun<R>,
    ) -> Result<Columns<R>> {
        let init = if let PerRun::ExclusiveScan(init) = per_run { Some(init) } else { None };
        let (rows, key) = (Twice::of(self)?, |row| keying.key(row));
        self.runs(&Keyed { rows, key, same: same_keys, combining, init }, None, per_run, None)
    }

    /// The outputs of `nodes`. With a `first` row they follow it, and the last is left out.
    fn runs<K: Copy + Send + Sync, F, E, C: Combining<R>>(
        &self,
        nodes: &Keyed<'_, R, F, E, C>,
        carry: Option<Option<Runs<K, R>>>,
        per_run: PerRun<R>,
        first: Option<R>,
    ) -> Result<Columns<R>>
    where
        F: Fn(R) -> Result<K, Fault> + Sync,
        E: Fn(&K, &K) -> bool + Sync,
    {
        let (len, collector) = (self.rows.len, Collector::new(row::shapes::<R>()));
        if !P::FILTERED && !matches!(per_run, PerRun::Total) {
            // The length is known, so a result that cannot exist is refused before any work.
            row::shapes::<R>()
                .iter()
                .try_for_each(|shape| HostBuffer::new(shape, len).map(drop))?;
        }
        let outcome = prefix::scan(nodes, (self.rows, carry), &|chunks, range| {
            collector.collect(&range, &mut |writer| {
                // SAFETY: the collector was made for these rows.
                let mut push = |row: R, wanted| unsafe { writer.push(row, wanted) };
                chunks.visit(
                    nodes,
                    range.clone(),
                    #[inline(always)]
                    |at, leaf, before, after| {
                        let Some(after) = after else { return Ok(()) };
                        let before = before.flatten().zip(leaf);
                        let joins =
                            before.is_some_and(|(a, b)| (nodes.same)(&a.keys[1], &b.keys[0]));
                        let before = before.map(|(before, _)| before.value);
                        match per_run {
                            PerRun::Scan | PerRun::ExclusiveScan(_) if leaf.is_none() => {}
                            PerRun::Scan => push(nodes.output(after.value)?, true),
                            PerRun::ExclusiveScan(init) => {
                                nodes.output(after.value)?;
                                push(
                                    before
                                        .filter(|_| joins)
                                        .map_or(Ok(init), |row| nodes.output(row))?,
                                    true,
                                );
                            }
                            // The start of a run ends the one before it.
                            PerRun::Total => {
                                before.inspect(|&before| push(before, !joins));
                                if at + 1 == len {
                                    push(after.value, true);
                                }
                            }
                        }
                        Ok(())
                    },
                )
            })
        });
        collector.finish(outcome)?.into_columns(first)
    }
}
