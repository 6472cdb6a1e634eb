//! The set operations: a merge, and then a filter that looks at the run of equal keys around each row.
//!
//! In a run, the `m` rows of the first plan come before the `n` of the second. The first `min(m, n)` of
//! each are *matched*.

use zipwise_core::element::array::Array;
use zipwise_core::element::row::Row;
use zipwise_core::error::Result;
use zipwise_core::plan::{Columns, Compose, Keying, OnRest, RunAround, Steps, View, indices};

use super::merge::merge;
use crate::device::Device;
use crate::primitives::compact;
use crate::{Element, kernel, kernel_fn};

/// Which rows an operation keeps. It never keeps a matched row of the second plan.
#[derive(Clone, Copy, Element)]
pub(crate) struct Kept {
    matched: bool,
    only_in_first: bool,
    only_in_second: bool,
}

pub(crate) const UNION: Kept = Kept { matched: true, only_in_first: true, only_in_second: true };
pub(crate) const INTERSECTION: Kept = Kept { only_in_first: false, only_in_second: false, ..UNION };
pub(crate) const DIFFERENCE: Kept = Kept { matched: false, only_in_second: false, ..UNION };
pub(crate) const SYMMETRIC_DIFFERENCE: Kept = Kept { matched: false, ..UNION };

pub(crate) fn combine<R: Row>(
    dev: &Device,
    plans: (impl Steps<Columns = R>, impl Steps<Columns = R>),
    keying: impl Keying<R>,
    kept: Kept,
) -> Result<Columns<R>> {
    let (merged, masks) = merge(dev, plans, &keying)?;
    select(dev, (merged.view(), &masks), keying, kept)
}

fn select<R: Row>(
    dev: &Device,
    (rows, masks): (View<'_, R>, &Array<u16>),
    keying: impl Keying<R>,
    kept: Kept,
) -> Result<Columns<R>> {
    let runs =
        indices(rows.len()).apply(RunAround { sorted: rows.gather(), len: rows.len(), keying });
    let verdicts = runs.through(kernel!(|at: usize, before: usize, after: usize| {
        let (start, end) = (at.wrapping_sub(before), at.wrapping_add(after).wrapping_add(1));
        let middle = first_of_second(masks, start, end);
        let is_kept = if at >= middle {
            kept.only_in_second && at.wrapping_sub(middle) >= middle.wrapping_sub(start)
        } else if before < end.wrapping_sub(middle) {
            kept.matched
        } else {
            kept.only_in_first
        };
        (is_kept, at)
    }));
    compact(dev, verdicts.apply(OnRest(rows.gather())).flagged::<true>())
}

/// The first row of a run that is from the second plan, or its end.
#[kernel_fn]
fn first_of_second(masks: &[u16], start: usize, end: usize) -> usize {
    let (mut low, mut high) = (start, end);
    while low < high {
        let at = low.wrapping_add(high.wrapping_sub(low) / 2);
        let mask = match masks.get(at / 16) {
            Some(mask) => *mask,
            None => 0,
        };
        if mask >> (at % 16) & 1 == 1 {
            high = at;
        } else {
            low = at.wrapping_add(1);
        }
    }
    low
}
