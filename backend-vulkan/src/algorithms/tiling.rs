//! The tiles of the algorithms: pure functions of the work and of the limits.
//!
//! The figures were measured on an NVIDIA H200. Where there are two, the second is for software
//! drivers, whose compilers are slow.

use smallvec::SmallVec;

use crate::kernel::Call;
use crate::runtime::{Lane, Limits};
use crate::spirv::unit_of;
use crate::tiling::{Cost, Tiling};

/// The size of a workgroup, where nothing calls for a smaller one.
const THREADS: u32 = 256;
/// The most rows of a thread.
const SPAN: [u32; 2] = [16, 4];
/// The most bytes of one column in a run. Longer runs spread the accesses of neighbouring threads
/// over too many cache lines.
const RUN_BYTES: u32 = 48;
/// The most runs of a thread in a scan.
const RUNS: [u32; 2] = [8, 2];
/// The most nodes that a thread of a scan merges between two barriers. More take registers, and gain
/// nothing.
const FAN: [u32; 2] = [8, 4];
/// The most bytes of nodes that a thread of a scan takes from shared memory at once.
const NODE_BYTES: [u32; 2] = [128, 32];
/// The most bytes that a thread holds for all its rows.
const THREAD_BYTES: u32 = 256;
/// The most operations that unrolling may give a thread.
const OPERATIONS: [u32; 2] = [2048, 384];
/// More shared memory than this for one workgroup leaves too few of them running.
const SHARED_BYTES: u32 = 32 << 10;

/// The threads that rank their rows together in a sort: a mask of them is half a word.
pub(super) const TEAM: u32 = 16;

/// What a thread does for each of its items.
pub(super) struct Work {
    /// The sizes of the elements that it reads and writes in order.
    pub(super) strides: SmallVec<[u32; 20]>,
    /// The bytes that it holds besides those.
    pub(super) held: u32,
    pub(super) cost: Cost,
}

impl Work {
    /// Computing a source row from `lanes`.
    pub(super) fn of_rows(call: &Call, lanes: &[Lane], held: u32) -> Work {
        let strides = lanes.iter().map(|lane| lane.stride as u32).collect();
        Work { strides, held, cost: call.traced.traits(true).cost }
    }

    fn widest(&self) -> u32 {
        self.strides.iter().copied().max().unwrap_or(1)
    }

    /// The most items of a thread.
    fn span(&self, limits: &Limits) -> u32 {
        let software = usize::from(limits.software);
        let by_bytes = THREAD_BYTES / (self.strides.iter().sum::<u32>() + self.held).max(1);
        let by_code = OPERATIONS[software] / self.cost.operations.max(1);
        if self.cost.heavy { 1 } else { floor(SPAN[software].min(by_bytes).min(by_code)) }
    }

    /// The longest useful run: it is whole 16-byte units of every element.
    fn run(&self) -> u32 {
        let whole_units = self.strides.iter().map(|&stride| 16 / unit_of(stride)).max();
        whole_units.unwrap_or(1).min(floor(RUN_BYTES / self.widest()))
    }

    /// The most items in a tile: it has to fit one binding, unless two items do not.
    fn largest_tile(&self, limits: &Limits) -> u32 {
        floor((limits.max_range.min(1 << 30) as u32 - 512) / self.widest()).max(2)
    }

    /// For a scan whose nodes have `node_bytes`. A tile has at least two items. One that `compacts`
    /// has more barriers, and is faster with fewer threads.
    pub(super) fn prefix(&self, node_bytes: u32, compacts: bool, limits: &Limits) -> Tiling {
        let software = usize::from(limits.software);
        let (tile, span) = (self.largest_tile(limits), self.span(limits));
        // A software driver gains nothing from long runs, and so takes the same paths as hardware.
        let run = self.run().min(if limits.software { span.div_ceil(2) } else { span });
        let runs = (span / run).min(RUNS[software]).min(floor(NODE_BYTES[0] / node_bytes));
        let most = if limits.software { THREADS / 8 } else { THREADS >> u32::from(compacts) };
        // Shared memory has a node for each run and one more.
        let room = limits.shared_bytes.min(SHARED_BYTES) / 33 * 32;
        let room = (room.saturating_sub(node_bytes) / node_bytes) / runs;
        let threads = floor(most.min(limits.max_group_size).min(room).min(tile / (run * runs)));
        Tiling { threads, run: run.max(2 / (threads * runs)), runs }
    }

    /// For threads that work alone, each on up to `runs` runs, one after another.
    pub(super) fn independent(&self, runs: u32, limits: &Limits) -> Tiling {
        let tile = self.largest_tile(limits);
        let threads = floor(THREADS.min(limits.max_group_size).min(tile));
        let run = self.run().min(self.span(limits)).min(tile / threads);
        let runs = if self.cost.heavy { 1 } else { runs.min(tile / threads / run) };
        Tiling { threads, run, runs }
    }
}

/// How many nodes one thread of a scan should merge between two barriers.
pub(super) fn fan(node_bytes: u32, merge: Cost, limits: &Limits) -> u32 {
    let software = usize::from(limits.software);
    let by_code = OPERATIONS[software] / 8 / merge.operations.max(1);
    if merge.heavy {
        2
    } else {
        floor(FAN[software].min(by_code).min(NODE_BYTES[software] / node_bytes)).max(2)
    }
}

/// The tiling of a sort, and the bits of a digit.
///
/// A tile has a 2-byte count for each digit. Digits are as wide as keeps those within a sixteenth of
/// the tile's own bytes, and gives each of them a thread.
pub(super) fn sort(sizes: &[u32], key: Cost, limits: &Limits) -> (Tiling, u32) {
    let software = usize::from(limits.software);
    let bytes = sizes.iter().fold(0, |sum: u32, &size| sum.saturating_add(size));
    let words = sizes.iter().fold(0, |sum: u32, &size| sum.saturating_add(size.div_ceil(4)));
    let by_code =
        OPERATIONS[software] / (key.operations + 4).saturating_add(words.saturating_mul(4));
    let run = if key.heavy { 1 } else { floor(by_code.min([16, 8][software])) };
    // The table of ranks takes up to 64 bytes for each thread, and the rest less than 32.
    let threads = floor(THREADS.min(limits.max_group_size).min(limits.shared_bytes / 96));
    let tile_bytes = (threads * run).saturating_mul(bytes);
    let fits = |&bits: &u32| 1 << bits <= threads && 32 << bits <= tile_bytes;
    (Tiling { threads, run, runs: 1 }, [8, 4].into_iter().find(fits).unwrap_or(2))
}

/// The greatest power of two up to `limit`, and at least 1.
fn floor(limit: u32) -> u32 {
    1 << limit.max(1).ilog2()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::layout::tests::vendors;

    const COSTS: [Cost; 3] = [
        Cost { operations: 4, heavy: false },
        Cost { operations: 900, heavy: false },
        Cost { operations: 4, heavy: true },
    ];

    fn devices() -> impl Iterator<Item = Limits> {
        vendors().into_iter().chain([Limits::tiny()])
    }

    #[test]
    fn scans_fit_every_device() {
        for (limits, cost) in devices().flat_map(|limits| COSTS.map(|cost| (limits.clone(), cost)))
        {
            for (stride, node) in [(1, 4), (4, 20), (40, 204), (4096, 4096), (60_000, 60_000)] {
                let work = Work { strides: [stride].into_iter().collect(), held: node, cost };
                let tiling = work.prefix(node, false, &limits);
                let tile = tiling.tile() as u32;
                assert!(tile.is_power_of_two() && tile >= 2);
                assert!(tiling.threads <= limits.max_group_size);
                let slots = tiling.threads * tiling.runs + 1;
                let shared = node * (slots + slots / 32);
                assert!(tiling.threads == 1 || shared <= limits.shared_bytes);
                assert!((tile * stride) as usize + 512 <= limits.max_range);
            }
        }
    }

    #[test]
    fn the_counts_of_a_sort_are_a_small_part_of_its_data() {
        for (limits, cost) in devices().flat_map(|limits| COSTS.map(|cost| (limits.clone(), cost)))
        {
            for sizes in [&[1][..], &[2], &[4], &[4, 8], &[1; 40], &[60_000]] {
                let (tiling, bits) = sort(sizes, cost, &limits);
                let tile_bytes = tiling.tile() as u32 * sizes.iter().sum::<u32>();
                assert!(16 * (2 << bits) <= tile_bytes, "{sizes:?}");
                assert!((TEAM.max(1 << bits)..=limits.max_group_size).contains(&tiling.threads));
                let table = ((tiling.threads / TEAM) << bits).max(tiling.tile() as u32);
                assert!(4 * table + (16 << bits) <= limits.shared_bytes);
            }
        }
    }
}
