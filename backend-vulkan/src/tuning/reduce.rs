//! The tiles of a reduction.

use super::{
    Cost, SHARED_BYTES, THREADS, Tiling, floor, largest_tile, longest_run, rows_by_code,
    whole_units,
};
use crate::runtime::Limits;

/// The size of a workgroup that has the device to itself.
const MOST_THREADS: u32 = 1024;
/// The most bytes of one operand and of all together in one run,
const REDUCE_BYTES: [u64; 2] = [32, 128];
/// and in all the runs of a thread, which has the cost of its workgroup's tree to spread.
const TURN_BYTES: u64 = 256;
/// The most rows of such a thread if they gather.
const GATHER_ROWS: u32 = 8;
/// The most nodes that one thread joins between two barriers.
const FAN: u32 = 8;
/// A reduction of this many rows that reads no column is better off with few, long threads.
const MANY_ROWS: usize = 1 << 28;

/// What a reduction computes.
pub(crate) struct Reduction<'a> {
    /// The size of the elements in each of its inputs.
    pub(crate) strides: &'a [u32],
    pub(crate) rows: usize,
    pub(crate) origin: Origin,
    /// The cost of one item and one combination.
    pub(crate) cost: Cost,
    /// The cost of the combination alone, and whether it can fault.
    pub(crate) combine: (Cost, bool),
    /// The size of a partial in shared memory.
    pub(crate) shared_bytes: u32,
}

/// Where the items of a reduction come from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Origin {
    Rows,
    /// Rows that also read captured arrays, where neighbouring rows often read neighbouring bytes.
    Gathers,
    Partials,
}

impl Reduction<'_> {
    /// Its tiling, whose tile has at least two rows and fits one binding if two rows do.
    ///
    /// With a *fan*, the runs of a tile go to its threads in turn, and each round of the
    /// workgroup's tree joins that many nodes. Without one, a thread's runs are consecutive and
    /// each round joins two, which keeps the faults of combinations in order.
    pub(crate) fn tiling(&self, limits: &Limits) -> (Tiling, Option<u32>) {
        let Reduction { strides, origin, cost, combine: (combine, faults), shared_bytes, .. } =
            *self;
        let computed = strides.is_empty() && origin == Origin::Rows;
        let long_threads = computed && self.rows >= MANY_ROWS;
        let fans = !faults && !long_threads && rows_by_code(combine, limits) >= 4 * FAN;
        // Partials are few, and one large workgroup for them saves a dispatch.
        let (threads, shared) = match origin {
            Origin::Partials if fans && shared_bytes <= 8 => (MOST_THREADS, limits.shared_bytes),
            _ => (THREADS, limits.shared_bytes.min(SHARED_BYTES)),
        };
        // Shared arrays have a spare item for each 32, and may be padded to their alignment.
        let room = shared / 16 * 15 / shared_bytes.max(1);
        let widest = strides.iter().copied().max().unwrap_or(1);
        let tile = largest_tile(widest, limits);
        let threads = floor(threads.min(limits.max_group_size).min(room).min(tile).into());
        let most = tile / threads;
        let run = longest_run(strides, REDUCE_BYTES, cost, limits).min(32).min(most);

        if !fans || threads < FAN {
            let run = if origin == Origin::Gathers { run.min(whole_units(strides)) } else { run };
            let span = match long_threads {
                _ if cost.heavy => 1,
                true => 1024,
                false => 8,
            };
            let runs = span.clamp(2 / threads, most).div_ceil(run);
            return (Tiling { threads, run, runs }, None);
        }
        if computed {
            return (Tiling { threads, run, runs: 1 }, Some(FAN));
        }
        // With no column to go by, this is for gathers of 4-byte elements.
        let run = run.min(whole_units(if strides.is_empty() { &[4] } else { strides }));
        let span = longest_run(strides, [TURN_BYTES; 2], cost, limits).min(most);
        let span = if origin == Origin::Gathers { span.min(GATHER_ROWS) } else { span };
        let runs = floor((span / run).min(FAN).min(room / threads).into());
        (Tiling { threads, run, runs }, Some(FAN))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::layout::tests::vendors;

    const CHEAP: Cost = Cost { operations: 4, heavy: false };

    #[test]
    fn reductions_fit_every_device() {
        for limits in vendors().into_iter().chain([Limits::tiny()]) {
            for (stride, shared) in [(1, 4), (4, 20), (40, 204), (4096, 4096), (60_000, 60_000)] {
                let kinds =
                    [Origin::Rows, Origin::Gathers, Origin::Partials].map(|origin| (origin, CHEAP));
                for (origin, cost) in
                    kinds.into_iter().chain([(Origin::Rows, Cost { heavy: true, ..CHEAP })])
                {
                    let (strides, rows, combine) = (&[stride], 1 << 30, (cost, false));
                    let reduction =
                        Reduction { strides, rows, origin, cost, combine, shared_bytes: shared };
                    let (tiling @ Tiling { threads, run, runs }, fan) = reduction.tiling(&limits);
                    let nodes = if fan.is_some() { threads * runs } else { threads };
                    assert!(fan.is_none_or(|fan| runs <= fan));
                    assert!([threads, run, runs].iter().all(|n| n.is_power_of_two()));
                    assert!(threads <= limits.max_group_size && tiling.tile() >= 2);
                    assert!(threads == 1 || (nodes + nodes / 32) * shared <= limits.shared_bytes);
                    assert!(tiling.tile() * stride as usize + 512 <= limits.max_range);
                }
            }
        }
    }
}
