//! The tiles of threads that compute rows and work alone.

use smallvec::SmallVec;

use super::{Cost, THREADS, Tiling, floor, largest_tile, rows_by_code, whole_units};
use crate::runtime::Limits;

/// The most rows that a thread holds at once.
const SPAN: [u32; 2] = [16, 4];
/// The most bytes of one column in a run. Longer runs spread the accesses of neighbouring threads
/// over too many cache lines.
const RUN_BYTES: u64 = 48;
/// The most bytes that a thread holds for all its rows.
const THREAD_BYTES: u64 = 256;

/// What a thread does for each of its rows.
pub(crate) struct RowWork {
    /// The sizes of the elements that it reads and writes in order.
    pub(crate) strides: SmallVec<[u32; 20]>,
    /// The bytes that it holds besides those.
    pub(crate) held: u32,
    pub(crate) cost: Cost,
}

impl RowWork {
    /// For threads that each work on up to `runs` runs, one after another.
    pub(crate) fn independent(&self, runs: u32, limits: &Limits) -> Tiling {
        let tile = self.largest_tile(limits);
        let threads = floor(THREADS.min(limits.max_group_size).min(tile).into());
        let bytes = self.strides.iter().fold(self.held.into(), |sum: u64, &n| sum + u64::from(n));
        let span = floor(THREAD_BYTES / bytes.max(1)).min(rows_by_code(self.cost, limits));
        let run = self.run().min(span).min(SPAN[usize::from(limits.software)]).min(tile / threads);
        let runs = if self.cost.heavy { 1 } else { runs.min(tile / threads / run) };
        Tiling { threads, run, runs }
    }

    /// The longest useful run: it is whole 16-byte units of every element.
    pub(super) fn run(&self) -> u32 {
        whole_units(&self.strides).min(floor(RUN_BYTES / u64::from(self.widest())))
    }

    pub(super) fn largest_tile(&self, limits: &Limits) -> u32 {
        largest_tile(self.widest(), limits)
    }

    fn widest(&self) -> u32 {
        self.strides.iter().copied().max().unwrap_or(1)
    }
}
