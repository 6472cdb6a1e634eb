//! The scan of a plan that has no filter, and so an output for each row.

use std::ops::Range;

use zipwise_core::element::row::Row;
use zipwise_core::error::Result;
use zipwise_core::error::fault::Fault;
use zipwise_core::plan::{Columns, Combining, Steps};

use super::Work;
use super::elements::new_columns;
use super::prefix::{self, Nodes};
use super::scan::Twice;
use crate::eights::{LARGEST_FUSED, fused_prefixes};
use crate::fusing::Fusing;
use crate::reduce::fused_root;
use crate::schedule::Failure;

/// A longer chunk is not fused, since other threads' faults could not stop it.
const LONGEST_FUSED: usize = 1 << 20;

/// Nodes that are rows.
struct Plain<'a, P: Steps, C> {
    /// It is prepared, and has no filter.
    plan: &'a P,
    rows: Twice<'a, P::Columns>,
    combining: &'a C,
    init: P::Columns,
    /// For the trees of chunks, and for their outputs. Neither fuses a plan that updates.
    fusing: [Fusing; 2],
}

impl<R: Row, P: Steps<Columns = R>, C: Combining<R>> Nodes for Plain<'_, P, C> {
    type Node = R;

    #[inline(always)]
    fn leaves(&self, rows: Range<usize>, leaves: &mut Vec<R>) -> Result<(), Fault> {
        match &self.rows {
            Twice::Computed(source) => {
                // SAFETY: the source has these rows, which are of `R`, and no filter or update.
                unsafe { source.append(rows, leaves) }.map_err(|Failure(_, fault)| fault)
            }
            recorded => recorded.leaves(rows, leaves, |row| Ok(row.unwrap_or(self.init))),
        }
    }

    #[inline(always)]
    fn merge(&self, left: R, right: R) -> Result<R, Fault> {
        self.combining.combine(left, right)
    }

    fn root(&self, chunk: Range<usize>) -> Result<R, Failure> {
        let mut root = self.init;
        self.fusing[0].run(chunk.len(), &mut |is_fused| {
            // SAFETY: the plan has these rows, and is fused only if it updates nothing.
            let fused =
                is_fused.then(|| unsafe { root_of(self.plan, chunk.clone(), self.combining) });
            root = fused.flatten().map_or_else(|| prefix::tree(self, chunk.clone()), Ok)?;
            Ok(())
        })?;
        Ok(root)
    }

    fn finish(&self, _: R, prefix: R) -> Result<(), Fault> {
        self.merge(self.init, prefix).map(drop)
    }
}

/// # Safety
///
/// The plan must be prepared with row `at`, and have no filter and no update.
#[inline(always)]
unsafe fn leaf<P: Steps>(plan: &P, at: usize) -> Result<P::Columns, Fault> {
    // SAFETY: the plan has this row, and only reads.
    Ok(unsafe { plan.row(at) }?.expect("the plan has no filter"))
}

/// The tree of `rows`, unless they have a fault. Each must be fit for [`leaf`].
unsafe fn root_of<R: Row, P: Steps<Columns = R>>(
    plan: &P,
    rows: Range<usize>,
    combining: &impl Combining<R>,
) -> Option<R> {
    let (mut room, join) = (Box::new_uninit_slice(rows.len() / 3), |a, b| combining.combine(a, b));
    let leaf = |row: Option<R>| row.expect("the plan has no filter");
    // SAFETY: the plan has each row, and only reads.
    Some(unsafe { fused_root(plan, rows, &mut room, &leaf, &join) }.ok()??.0)
}

/// Writes the output of each of `rows`, `skipped` places further on. See [`fused_prefixes`].
///
/// # Safety
///
/// Each row must be fit for [`leaf`], and those places of `outputs` must be this thread's to write.
#[inline(never)]
unsafe fn fused_outputs<R: Row, P: Steps<Columns = R>>(
    plan: &P,
    (rows, ends): (Range<usize>, [R; 2]),
    (combining, init): (&impl Combining<R>, R),
    outputs: &[*mut u8],
    skipped: usize,
) -> Result<(), Fault> {
    fused_prefixes(
        rows,
        ends,
        // SAFETY: the caller vouches for each row.
        #[inline(always)]
        |at| unsafe { leaf(plan, at) },
        &|a, b| combining.combine(a, b),
        |at, prefix| {
            let output = combining.combine(init, prefix)?;
            // SAFETY: the caller vouches for the place.
            unsafe { R::store(output, outputs, at + skipped) };
            Ok(())
        },
    )
}

impl<R: Row, P: Steps<Columns = R>> Work<'_, P> {
    /// [`Work::scan`] of these `rows`, which are its own.
    pub(super) fn scan_all<C: Combining<R>>(
        &self,
        rows: Twice<'_, R>,
        combining: &C,
        (init, carry): (R, Option<R>),
        is_exclusive: bool,
    ) -> Result<Columns<R>> {
        let (plan, len, skipped) = (self.plan, self.rows.len, usize::from(is_exclusive));
        let can_fuse =
            !P::IN_PLACE && size_of::<R>() <= LARGEST_FUSED && self.rows.chunk() <= LONGEST_FUSED;
        // Each closure is a type of its own.
        let fusing =
            [Fusing::of(&|| (), can_fuse, self.rows), Fusing::of(&|| (), can_fuse, self.rows)];
        let nodes = Plain { plan, rows, combining, init, fusing };
        // SAFETY: each position gets one row: the first value, or the output of one source row. Fused rows
        // are a whole chunk of a plan that only reads, and their outputs end within the columns.
        unsafe {
            new_columns(len, |outputs| {
                if is_exclusive && len > 0 {
                    R::store(init, outputs.get(), 0);
                }
                Ok(prefix::scan(&nodes, (self.rows, carry), &|chunks, range| {
                    let (starts, len, skipped) = (outputs.get(), len, skipped);
                    let buffered = |range| {
                        chunks.visit(&nodes, range, move |at, _, _, prefix| {
                            let output = combining.combine(init, prefix)?;
                            if at + skipped < len {
                                R::store(output, starts, at + skipped);
                            }
                            Ok(())
                        })
                    };
                    chunks.within(range).try_for_each(|(range, ends)| match ends {
                        [Some(before), Some(after)] if range.end + skipped <= len => {
                            let chunk = || (range.clone(), [before, after]);
                            let fused =
                                || fused_outputs(plan, chunk(), (combining, init), starts, skipped);
                            fusing[1].run(range.len(), &mut |is_fused| match is_fused
                                && fused().is_ok()
                            {
                                true => Ok(()),
                                false => buffered(range.clone()),
                            })
                        }
                        _ => buffered(range),
                    })
                })?)
            })
        }
    }
}
