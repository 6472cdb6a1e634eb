//! Where even shares of all ranks' rows, in sorted order, begin in each rank's sorted rows.
//!
//! The ranks bisect the key's values together, one scalar after another, for all borders at once. Only
//! counts are sent. Equal keys are divided in rank order, so the shares are exact and the sort is stable.

use std::ops::Range;

use mpi::collective::SystemOperation;

use crate::talk::{Layout, Link};

/// The keys of a rank's sorted rows.
pub(super) struct Keys<'a> {
    pub(super) rows: usize,
    pub(super) scalars: usize,
    /// For a row and the place of a scalar in its key, a number that orders as that scalar does.
    pub(super) ordered: &'a dyn Fn(usize, usize) -> u64,
}

/// The start of some rank's share.
pub(super) struct Border {
    /// How many of this rank's rows come before it.
    pub(super) row: usize,
    /// How many of those have a lesser key than the first row after it.
    pub(super) lesser: usize,
    /// How many rows of all ranks come before it, with the key of the first row after it.
    pub(super) equal: usize,
}

/// The search for one border.
struct Search {
    /// How many rows of all ranks come before it.
    target: usize,
    /// This rank's rows whose side is still open.
    open: Range<usize>,
}

/// The border before each rank's share.
pub(super) fn borders(link: &Link, keys: &Keys<'_>) -> Vec<Border> {
    let total = sums(link, [keys.rows])[0];
    let search = |rank| match Layout::even_share(total, rank, link.size).start {
        0 => Search { target: 0, open: 0..0 },
        target if target == total => Search { target, open: keys.rows..keys.rows },
        target => Search { target, open: 0..keys.rows },
    };
    let mut searches = Vec::from_iter((0..link.size).map(search));
    for scalar in 0..keys.scalars {
        narrow(link, &mut searches, &|row| (keys.ordered)(row, scalar));
    }
    let lesser = sums(link, searches.iter().map(|search| search.open.start));
    let earlier =
        link.sums_before(&Vec::from_iter(searches.iter().map(|search| search.open.len())));
    let border = |(Search { target, open }, (lesser, earlier)): (Search, (usize, usize))| {
        let equal = target - lesser;
        Border {
            row: open.start + equal.saturating_sub(earlier).min(open.len()),
            lesser: open.start,
            equal,
        }
    };
    searches.into_iter().zip(lesser.into_iter().zip(earlier)).map(border).collect()
}

/// Leaves open only rows that have one value of `scalar`, which rises along those that are open now.
fn narrow(link: &Link, searches: &mut [Search], scalar: &dyn Fn(usize) -> u64) {
    // The least value is inverted, so that one reduction finds both bounds.
    let own = |Search { open, .. }: &Search| match open.is_empty() {
        true => [0, 0],
        false => [!scalar(open.start), scalar(open.end - 1)],
    };
    let mut bounds = Vec::from_iter(searches.iter().map(own));
    link.reduce(bounds.as_flattened_mut(), SystemOperation::max());
    bounds.iter_mut().for_each(|[low, _]| *low = !*low);

    while bounds.iter().any(|[low, high]| low < high) {
        let split = |(search, &[low, high]): (&Search, &[u64; 2])| {
            partition_point(search.open.clone(), |row| scalar(row) <= low.midpoint(high))
        };
        let splits = Vec::from_iter(searches.iter().zip(&bounds).map(split));
        let counts = sums(link, splits.iter().copied());
        for (at, [low, high]) in bounds.iter_mut().enumerate().filter(|(_, [low, high])| low < high)
        {
            let (search, middle) = (&mut searches[at], low.midpoint(*high));
            if counts[at] >= search.target {
                (search.open.end, *high) = (splits[at], middle);
            }
            if counts[at] <= search.target {
                (search.open.start, *low) = (splits[at], middle + 1);
            }
        }
    }
}

/// The first of `rows` for which `is_before` is false, or their end.
fn partition_point(mut rows: Range<usize>, is_before: impl Fn(usize) -> bool) -> usize {
    while !rows.is_empty() {
        let middle = rows.start.midpoint(rows.end);
        rows = if is_before(middle) { middle + 1..rows.end } else { rows.start..middle };
    }
    rows.start
}

/// The sum over all ranks of each of `own`.
fn sums(link: &Link, own: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let mut sums = Vec::from_iter(own);
    link.reduce(&mut sums, SystemOperation::sum());
    sums
}
