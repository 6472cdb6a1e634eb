//! The tiles of scans, filters and the keyed algorithms.

use super::is_roomy;
use super::rows::RowWork;
use super::{Cost, OPERATIONS, THREADS, Tiling, fixed_subgroups, floor, patience, rows_by_code};
use crate::runtime::Limits;

/// The most rows of a thread, and the most runs.
const SPAN: [u32; 2] = [32, 4];
const RUNS: [u32; 2] = [8, 2];
/// The most rows of a thread that has [one run](ScanWork::has_long_runs).
const LONG_RUN: u32 = 16;
/// The most rows of a thread that computes them one by one, in a loop.
const ROLLED_SPAN: u32 = 8;
/// The most bytes that a thread loads, and the most that it holds while it looks back.
const LOADED_BYTES: u64 = 256;
const HELD_BYTES: [u32; 2] = [192, 64];
/// The most nodes that a thread merges between two barriers. More take registers, and gain nothing.
const FAN: u32 = 4;
/// The most bytes of nodes that a thread takes from shared memory at once.
const NODE_BYTES: [u32; 2] = [160, 32];
/// More shared memory than this for one workgroup leaves too few of them running.
const SHARED_BYTES: u32 = 40 << 10;
/// The most of it for lining compacted outputs up.
const STAGING_BYTES: [u32; 2] = [8 << 10, 512];
/// The most tiles in a window. There should be as many as start while a node crosses the device.
const WINDOW: u32 = 32;
/// Nodes up to this size get slots for any number of tiles, so that one shader serves all lengths.
const SMALL_NODE_BYTES: u32 = 64;

/// What a scan computes.
pub(crate) struct ScanWork {
    /// For each row. What it holds is that row's output and its block.
    pub(crate) row: RowWork,
    pub(crate) rows: usize,
    /// The size of a node within a tile, and above the tiles.
    pub(crate) node_bytes: [u32; 2],
    pub(crate) merge: Cost,
    /// The cost of the key and the combination, whose code stands once for each row of a thread.
    pub(crate) own: Cost,
    /// Whether its outputs are source rows, and a row needs at most the one before it to know.
    pub(crate) selects: bool,
    /// Whether any of its code has a loop of the user's, or a long one.
    pub(crate) loops: bool,
    /// The size of an output in whole words, if outputs are compacted.
    pub(crate) compacted_bytes: Option<u32>,
}

/// How nodes in shared memory are merged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Stages {
    /// The most nodes that a thread takes between two barriers.
    pub(crate) fan: u32,
    /// Whether it takes two, in a loop, so that the code of large nodes and functions is not repeated.
    pub(crate) rolled: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ScanPolicy {
    /// A tile has at least two items.
    pub(crate) tiling: Tiling,
    pub(crate) stages: Stages,
    /// The tiles in a window, and the bits that count the windows.
    pub(crate) window: u32,
    pub(crate) window_bits: u32,
    /// See [`patience`].
    pub(crate) patience: Option<u32>,
    /// How many outputs for each thread are lined up at once, if they go through shared memory.
    pub(crate) staged: Option<u32>,
    /// The size of a subgroup, if outputs are ranked by ballots. A run is then one row.
    pub(crate) ballots: Option<u32>,
}

impl ScanWork {
    /// Whether a thread has one long run. Each run takes a node in shared memory, and with large
    /// nodes and staged outputs that is what limits the tiles in flight.
    fn has_long_runs(&self, limits: &Limits) -> bool {
        (is_roomy(limits) || limits.software)
            && self.compacted_bytes.is_some()
            && !self.selects
            && self.node_bytes[0] >= 16
    }

    pub(crate) fn policy(&self, limits: &Limits) -> ScanPolicy {
        let (software, row) = (usize::from(limits.software), &self.row);
        let loaded = row.strides.iter().map(|&stride| u64::from(stride)).sum::<u64>();
        let by_code = match row.cost.heavy && !limits.caps_loops {
            true => rows_by_code(self.own.and(self.merge), limits).min(ROLLED_SPAN),
            // A row takes part in two merges.
            false => rows_by_code(row.cost.and(self.merge), limits),
        };
        let span_holding = |bytes: u32| {
            floor((HELD_BYTES[software] / bytes.max(1)).into())
                .min(floor(LOADED_BYTES / loaded.max(1)))
                .min(by_code)
                .min(SPAN[software])
        };
        let (span, run) = if self.has_long_runs(limits) {
            let span = span_holding(row.held * 3 / 4).min(LONG_RUN);
            (span, span)
        } else {
            // A software driver gains nothing from whole units, and so takes the same paths as hardware.
            let span = span_holding(row.held);
            (span, row.run().min(if limits.software { span.div_ceil(2) } else { span }))
        };
        let runs = (span / run)
            .min(RUNS[software])
            .min(floor((NODE_BYTES[0] / self.node_bytes[0]).into()));

        let largest = match self.compacted_bytes {
            _ if limits.software => THREADS / 8,
            _ if self.has_long_runs(limits) || !is_roomy(limits) => THREADS,
            // Longer tiles look back less often, if their threads take few registers.
            Some(_) => 2 * THREADS,
            None if self.node_bytes[0] <= 4 => 2 * THREADS,
            None => THREADS,
        };
        let largest = largest.min(limits.max_group_size);
        let rounds = span_holding(self.compacted_bytes.unwrap_or(0));
        let threads = floor(largest.min(row.largest_tile(limits) / rounds).into());
        let ballots = fixed_subgroups(threads / 2, limits).filter(|&size| size <= u32::BITS);
        if self.selects && ballots.is_some() {
            return self.with_tiling(Tiling { threads, run: 1, runs: rounds }, ballots, limits);
        }

        let most = largest.min(row.largest_tile(limits) / (run * runs));
        let room = u64::from(limits.shared_bytes.min(SHARED_BYTES));
        let mut threads = floor(most.into());
        loop {
            let tiling = Tiling { threads, run: run.max(2 / (threads * runs)), runs };
            let policy = self.with_tiling(tiling, None, limits);
            if threads == 1 || self.shared_bytes(&policy) <= room {
                return policy;
            }
            threads /= 2;
        }
    }

    fn with_tiling(&self, tiling: Tiling, ballots: Option<u32>, limits: &Limits) -> ScanPolicy {
        let (software, Tiling { threads, run, runs }) = (usize::from(limits.software), tiling);
        let by_code = OPERATIONS[software] / 8 / u64::from(self.merge.operations.max(1));
        let fan = floor(by_code.min((NODE_BYTES[software] / self.node_bytes[0]).into()));
        let fan = if self.merge.heavy { 2 } else { fan.clamp(2, FAN) };
        let fan = if ballots.is_some() { fan } else { fan.max(runs) };
        let patience = patience(self.loops, limits);

        let is_small = self.node_bytes[1] <= SMALL_NODE_BYTES;
        let window = WINDOW.min(threads / if is_small { 2 } else { 4 }).max(1);
        let tiles = if is_small { u32::MAX as usize } else { self.rows.div_ceil(tiling.tile()) };
        let bits = (usize::BITS - (tiles / window as usize).leading_zeros()).next_multiple_of(4);

        let staging = STAGING_BYTES[software] / if self.has_long_runs(limits) { 2 } else { 1 };
        let fitting = |bytes: u32| (staging / threads).checked_div(bytes);
        let staged = self.compacted_bytes.and_then(fitting).filter(|&n| n > 0 && run > 1);
        ScanPolicy {
            tiling,
            stages: Stages { fan, rolled: fan == 2 && patience.is_some() },
            window,
            window_bits: bits.min(u32::BITS - window.ilog2()),
            patience,
            staged: staged.map(|fitting| floor(fitting.into()).min(run * runs)),
            ballots,
        }
    }

    /// At least what the shader declares.
    fn shared_bytes(&self, policy: &ScanPolicy) -> u64 {
        let Tiling { threads, runs, .. } = policy.tiling;
        let slots = |len: u32, bytes: u32| u64::from(len + len / 32) * u64::from(bytes);
        let staged = threads * policy.staged.unwrap_or(0) * self.compacted_bytes.unwrap_or(0);
        let nodes = policy.ballots.map_or(threads * runs, |size| threads / size);
        let tile = slots(nodes + 1, self.node_bytes[0]).max(staged.into());
        tile + slots(policy.window + policy.window_bits + 2, self.node_bytes[1]) + 32
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tuning::tests::devices_and_costs;

    #[test]
    fn scans_fit_every_device() {
        for (limits, cost) in devices_and_costs() {
            for (stride, node) in [(1, 4), (4, 20), (40, 204), (4096, 4096), (60_000, 60_000)] {
                let work = ScanWork {
                    row: RowWork { strides: [stride].into_iter().collect(), held: node, cost },
                    rows: 1 << 30,
                    node_bytes: [node, node + 8],
                    merge: cost,
                    own: cost,
                    selects: stride == 4,
                    loops: cost.heavy,
                    compacted_bytes: Some(stride.next_multiple_of(4)),
                };
                let policy @ ScanPolicy { tiling, stages, window, .. } = work.policy(&limits);
                let tile = tiling.tile();
                assert!(tile.is_power_of_two() && tile >= 2);
                assert!(tiling.threads <= limits.max_group_size && window <= tiling.threads);
                assert!(stages.fan >= tiling.runs || policy.ballots.is_some());
                assert!(work.rows / tile < (window as usize) << policy.window_bits);
                let shared = work.shared_bytes(&policy);
                assert!(tiling.threads == 1 || shared <= limits.shared_bytes.into());
                assert!(tile * stride as usize + 512 <= limits.max_range);
            }
        }
    }
}
