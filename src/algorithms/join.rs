//! `join`: the right side is sorted, each left row finds its range there, and the ranges are expanded.
//!
//! The span of the right keys is cut into equal *buckets*, and a search starts from its own.

use frunk::HList;
use zipwise_core::element::array::Array;
use zipwise_core::error::Result;
use zipwise_core::memory::bind::rows_of;
use zipwise_core::plan::{
    Columns, Compose, EqualRange, First, Height, Keying, OnFirst, OnRest, Search, Steps, indices,
};

use super::expand::Ends;
use super::store::{collect, column};
use crate::device::Device;
use crate::kernel;
use crate::primitives::sort;

/// The source rows of each pair with equal keys.
pub(crate) fn join<L: Steps, R: Steps, K: Keying<L::Columns>>(
    dev: &Device,
    (left, keying): (L, K),
    (right, sorted_keying): (R, impl Keying<R::Columns, Key = K::Key>),
) -> Result<(Array<usize>, Array<usize>)> {
    let (right_rows, sorted) = sort(dev, right.numbered(), OnRest(&sorted_keying))?.split();
    let sorted = sorted.view();
    let (rows, len, sorted_keying) = (sorted.gather(), sorted.len(), &sorted_keying);
    let own = Search { sorted: rows, len, sorted_keying, keying: sorted_keying };
    let heights = column(dev, sorted.clone().apply(Height(&own)).apply(First))?;
    let (starts, shift) = buckets(dev, heights, rows_of(&left))?;
    let bounds = kernel!(|height: u64| {
        let bucket = height.wrapping_shr(shift) as usize;
        match (starts.get(bucket), starts.get(bucket.wrapping_add(1))) {
            (Some(start), Some(end)) => (*start, *end),
            _ => (0, 0),
        }
    });
    let search = Search { sorted: rows, len, sorted_keying, keying };
    let ranges = left.numbered().apply(OnRest(Height(&search))).apply(OnRest(OnFirst(bounds)));
    let matches = ranges.apply(OnRest(EqualRange(&search))).through(kernel!(
        |left: usize, first: usize, count: usize| (count > 0, left, first, count)
    ));
    pairs(dev, collect(dev, matches.flagged::<true>())?, &right_rows)
}

/// The first row of each bucket and the end of the last, and the shift from a height to its bucket.
fn buckets(dev: &Device, heights: Array<u64>, searches: usize) -> Result<(Array<usize>, u32)> {
    let top = heights.slice(heights.len().saturating_sub(1)..).to_vec()?.pop().unwrap_or(0);
    let bits = heights.len().min(searches).max(2).ilog2();
    let shift = (u64::BITS - top.leading_zeros()).saturating_sub(bits);
    let starts = indices((top >> shift) as usize + 2).through(kernel!(|bucket: usize| {
        heights.partition_point(|&height| height.wrapping_shr(shift) < bucket as u64)
    }));
    Ok((column(dev, starts)?, shift))
}

/// A left row, its first match among the sorted right rows, and how many it has.
type Matches = HList![usize, usize, usize];

fn pairs(
    dev: &Device,
    ranges: Columns<Matches>,
    right_rows: &Array<usize>,
) -> Result<(Array<usize>, Array<usize>)> {
    let (left_rows, firsts, counts) = ranges.into_arrays();
    let ends = Ends::of(dev, &counts)?;
    let pair =
        kernel!(|rank: usize, left: usize| (left_rows[left], right_rows[firsts[left] + rank]));
    Ok(collect(dev, ends.ranks_and_owners().through(pair))?.into_arrays())
}
