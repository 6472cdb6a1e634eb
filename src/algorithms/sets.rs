//! The set operations: a merge, a verdict on each of its rows, and a filter.
//!
//! In a run, the `m` rows of the first plan come before the `n` of the second. The first `min(m, n)` of
//! each are *matched*. Verdicts are bits, which are found for a share of 16 rows at once.

use zipwise_core::element::array::Array;
use zipwise_core::element::row::Row;
use zipwise_core::error::Result;
use zipwise_core::plan::{Columns, Compose, Keying, OnFirst, RunsOfShare, Steps, View, indices};

use super::merge::merge;
use super::store::column;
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
    let len = rows.len();
    let runs = indices(masks.len()).apply(RunsOfShare { sorted: rows.gather(), len, keying });
    let verdicts =
        runs.through(kernel!(|share: usize, rises: u32, before: usize, after: usize| {
            let second = mask_of(masks, share);
            let matched = matched(masks, share, len, rises, [before, after]);
            let when = |is_kept: bool, rows: u32| if is_kept { rows } else { 0 };
            (when(kept.matched, matched & !second)
                | when(kept.only_in_first, !matched & !second)
                | when(kept.only_in_second, !matched & second)) as u16
        }));
    let verdicts = column(dev, verdicts)?;
    let is_kept = kernel!(|at: usize| mask_of(&verdicts, at / 16) >> (at % 16) & 1 == 1);
    compact(dev, rows.clone().numbered().apply(OnFirst(is_kept)).flagged::<true>())
}

#[kernel_fn]
fn mask_of(masks: &[u16], share: usize) -> u32 {
    match masks.get(share) {
        Some(mask) => *mask as u32,
        None => 0,
    }
}

/// A bit for each matched row of a share of `len` rows. `beyond` is how far its first and last run reach.
#[kernel_fn]
fn matched(masks: &[u16], share: usize, len: usize, rises: u32, beyond: [usize; 2]) -> u32 {
    let (first, second) = (share.wrapping_mul(16), mask_of(masks, share));
    let rows = len.wrapping_sub(first).min(16) as u32;
    let (end, last) = (1_u32.wrapping_shl(rows), 1_u32.wrapping_shl(rows.wrapping_sub(1)));
    // Where a run starts or the last one ends, and where the second plan takes over within a run.
    let borders = rises | (beyond[0] == 0) as u32 | if beyond[1] == 0 { end } else { 0 };
    let turns = !rises & second & !second << 1 & end.wrapping_sub(1);
    let pairs = turns & borders << 1 & borders >> 1;
    let mut matched = pairs | pairs >> 1;
    // A row of each other run that may have rows of both.
    let mut left = turns & !pairs | (beyond[0] > 0) as u32 | if beyond[1] > 0 { last } else { 0 };
    while left != 0 {
        let up_to = left ^ left.wrapping_sub(1);
        let low = 31_u32.wrapping_sub((rises & up_to | 1).leading_zeros());
        let high = (rises & !up_to | end).trailing_zeros();
        let start =
            first.wrapping_add(low as usize).wrapping_sub(if low == 0 { beyond[0] } else { 0 });
        let stop = first.wrapping_add(high as usize).wrapping_add(if high == rows {
            beyond[1]
        } else {
            0
        });
        let middle = first_of_second(masks, start, stop);
        let count = middle.wrapping_sub(start).min(stop.wrapping_sub(middle));
        let from = |row: usize| u32::MAX.wrapping_shl(row.saturating_sub(first).min(16) as u32);
        matched |= from(start) ^ from(start.wrapping_add(count));
        matched |= from(middle) ^ from(middle.wrapping_add(count));
        left &= u32::MAX.wrapping_shl(high);
    }
    matched
}

/// The first row of a run that is from the second plan, or its end.
#[kernel_fn]
fn first_of_second(masks: &[u16], start: usize, end: usize) -> usize {
    let (mut low, mut high) = (start, end);
    while low < high {
        let at = low.wrapping_add(high.wrapping_sub(low) / 2);
        if mask_of(masks, at / 16) >> (at % 16) & 1 == 1 {
            high = at;
        } else {
            low = at.wrapping_add(1);
        }
    }
    low
}
