//! `join`: the right side is sorted, each left row finds its range there, and the ranges are expanded.

use frunk::HList;
use zipwise_core::element::array::Array;
use zipwise_core::error::Result;
use zipwise_core::plan::{Columns, Compose, EqualRange, Keying, OnRest, Steps};

use super::expand::Ends;
use super::store::collect;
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
    let search = EqualRange { sorted: sorted.gather(), len: sorted.len(), sorted_keying, keying };
    pairs(dev, collect(dev, left.numbered().apply(OnRest(search)))?, &right_rows)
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
