//! The tiles of a reduction of many short spans.

use crate::runtime::Limits;
use crate::tuning::{
    Cost, SHARED_BYTES, THREADS, Tiling, floor, longest_run, rows_by_code, whole_units,
};

/// The most bytes of one column and of all together that a thread has in flight.
const THREAD_BYTES: [u64; 2] = [128, 256];
/// The most rows that it computes without a loop.
const ROWS: [u32; 2] = [16, 4];
/// The most nodes that one thread joins between two barriers.
const FAN: u32 = 8;
/// A short run. Spans that have fewer rows than this on average get a thread each.
const FEW_ROWS: u32 = 4;

/// What a reduction of spans computes.
pub(crate) struct SpanWork<'a> {
    /// The size of the elements in each of its inputs.
    pub(crate) strides: &'a [u32],
    /// The most rows of a span.
    pub(crate) most: u32,
    /// Whether a span's rows are consecutive. If not, those of neighbouring spans are.
    pub(crate) is_dense: bool,
    /// Whether rows read tables by their position, where long runs would spread each read of neighbouring
    /// threads over many cache lines.
    pub(crate) reads_by_position: bool,
    /// The mean rows of a span.
    pub(crate) mean: usize,
    /// The cost of one row and one combination, and of the combination alone.
    pub(crate) costs: [Cost; 2],
    /// The size of a node in shared memory.
    pub(crate) node_bytes: u32,
}

/// How spans are shared among threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SpanTiling {
    /// A thread takes `runs` *shares* in turn, each of `share` rows of one span, `run` at a time.
    pub(crate) tiling: Tiling,
    pub(crate) share: u32,
    /// How many nodes a thread joins between two barriers.
    pub(crate) fan: u32,
}

impl SpanWork<'_> {
    /// Its tiling, whose tile is a whole number of spans.
    pub(crate) fn tiling(&self, limits: &Limits) -> SpanTiling {
        let SpanWork { strides, most, costs: [cost, combine], .. } = *self;
        let rows = longest_run(strides, THREAD_BYTES, cost, limits)
            .min(ROWS[usize::from(limits.software)]);
        let (threads, fan) =
            (floor(THREADS.min(limits.max_group_size).into()), rows_by_code(combine, limits));
        let fan = (fan / 4).clamp(2, FAN);
        // Shared arrays have a spare item for each 32.
        let nodes = floor(
            (limits.shared_bytes.min(SHARED_BYTES) / 16 * 15 / self.node_bytes.max(1)).into(),
        );
        if !self.is_dense || nodes < 2 {
            return SpanTiling {
                tiling: Tiling { threads, run: rows.min(most), runs: 1 },
                share: most,
                fan,
            };
        }
        let run = rows.min(most).min(whole_units(if strides.is_empty() { &[4] } else { strides }));
        let run = if self.reads_by_position { run.min(FEW_ROWS) } else { run };
        if run == most {
            return SpanTiling {
                tiling: Tiling { threads, run, runs: rows / run },
                share: run,
                fan,
            };
        }
        if self.mean < FEW_ROWS as usize {
            return SpanTiling {
                tiling: Tiling { threads, run: run.min(FEW_ROWS), runs: 1 },
                share: most,
                fan,
            };
        }
        let threads = threads.min(nodes);
        let runs = (rows / run).min(nodes / threads).min(fan);
        SpanTiling {
            tiling: Tiling { threads, run, runs },
            share: run.max(most / (threads * runs)),
            fan,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::layout::tests::vendors;

    #[test]
    fn a_tile_is_whole_spans_and_fits_every_device() {
        for (limits, heavy) in
            vendors().into_iter().flat_map(|limits| [(limits.clone(), false), (limits, true)])
        {
            for (bytes, most) in
                [4, 20, 4096, 60_000].into_iter().flat_map(|n| [1, 4, 64, 4096].map(|m| (n, m)))
            {
                let cost = Cost { operations: 4, heavy };
                let work = SpanWork {
                    strides: &[bytes],
                    most,
                    is_dense: true,
                    reads_by_position: heavy,
                    mean: (bytes / 4) as usize,
                    costs: [cost; 2],
                    node_bytes: bytes,
                };
                let SpanTiling { tiling: Tiling { threads, run, runs }, share, fan } =
                    work.tiling(&limits);
                assert!(run <= share && share <= most && most <= threads * runs * share);
                let nodes = threads * runs;
                assert!(
                    share == most
                        || (runs <= fan && (nodes + nodes / 32) * bytes <= limits.shared_bytes)
                );
            }
        }
    }
}
