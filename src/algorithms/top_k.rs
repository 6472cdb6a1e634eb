//! `top_k`. The `k`th best of a sample is a bound that at least `k` rows reach, and that few others do.
//! One filter finds those, and only they are sorted.

use zipwise_core::error::Result;
use zipwise_core::plan::{
    Columns, Compose, Descending, First, Keying, NotAfter, OnRest, Rest, Steps, ThenBy, indices,
};

use super::store::{Stored, collect};
use crate::device::Device;
use crate::kernel;
use crate::primitives::{compact, few_to_sort, sort};

/// With a sample of more than one row in this many, sorting all rows is as quick.
const SPARSEST: usize = 8;

pub(crate) fn top_k<P: Steps>(
    dev: &Device,
    mut plan: P,
    k: usize,
    keying: impl Keying<P::Columns>,
) -> Result<Columns<P::Columns>> {
    let rows = Stored::with_keys(dev, &mut plan, &keying)?;
    let (rows, best_first) = (rows.view(), Descending(&keying));
    // The sample and the rows that reach its bound are then about as many.
    let stride = rows.len().checked_div(k).unwrap_or(0).isqrt();
    let candidates = if k == 0 || stride < SPARSEST || rows.len() <= few_to_sort(dev) {
        sort(dev, rows.slice(0..if k == 0 { 0 } else { rows.len() }), best_first)?
    } else {
        // A row from anywhere in each stride, so that no period in the data escapes the sample.
        let places = indices(rows.len() / stride).through(kernel!(|at: usize| {
            let random = (at as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
            let place = at
                .wrapping_mul(stride)
                .wrapping_add((random.wrapping_mul(stride as u64) >> 32) as usize);
            (place, place)
        }));
        let sample = sort(dev, places.apply(OnRest(rows.gather())), OnRest(best_first))?;
        let reaches = NotAfter {
            bound: sample.view().read(k - 1)?,
            keying: ThenBy(OnRest(best_first), First),
        };
        let candidates =
            compact(dev, rows.clone().numbered().apply(reaches).flagged::<true>().apply(Rest))?;
        sort(dev, candidates.view(), best_first)?
    };
    if candidates.len() <= k { Ok(candidates) } else { collect(dev, candidates.view().slice(0..k)) }
}
