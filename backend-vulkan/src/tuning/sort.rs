//! The tiles and digits of a sort.

use super::{Cost, OPERATIONS, THREADS, Tiling, fixed_subgroups, floor, is_roomy, patience};
use crate::runtime::Limits;

/// The most rows of a thread.
const RUN: [u32; 2] = [16, 8];
/// From this many rows on, a sort takes milliseconds.
const LONG_SORT_ROWS: usize = 1 << 24;
/// A pass over this many rows takes about as long as a wait for the device.
const QUICK_PASS_ROWS: usize = 1 << 21;

/// The threads that rank their rows together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Teams {
    /// Subgroups, which always have this size.
    Subgroups(u32),
    /// Sixteen threads, so that a mask of them is half a word. Any device can do that.
    HalfWords,
}

impl Teams {
    pub(crate) fn size(self) -> u32 {
        match self {
            Teams::Subgroups(size) => size,
            Teams::HalfWords => 16,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SortPolicy {
    pub(crate) tiling: Tiling,
    pub(crate) teams: Teams,
    /// Of a digit. There is a thread for each value.
    pub(crate) bits: u32,
    /// See [`patience`].
    pub(crate) patience: Option<u32>,
}

impl SortPolicy {
    /// For `rows` rows of columns of these sizes, and a key that may have `loops`.
    pub(crate) fn new(
        rows: usize,
        sizes: &[u32],
        key: Cost,
        loops: bool,
        limits: &Limits,
    ) -> SortPolicy {
        let software = usize::from(limits.software);
        let words: u64 = sizes.iter().map(|&size| u64::from(size.div_ceil(4))).sum();
        let by_code = OPERATIONS[software] / (u64::from(key.operations) + 4 + 4 * words);
        let run = if key.heavy { 1 } else { floor(by_code).min(RUN[software]) };
        // The table of ranks takes up to 64 bytes for each thread, and the rest less than 32.
        // Several columns each write a part of every digit's run, and longer runs keep those parts whole.
        let most = if sizes.len() > 1 && !limits.software { 2 * THREADS } else { THREADS };
        let threads = floor(most.min(limits.max_group_size).min(limits.shared_bytes / 96).into());
        // Rows of one word leave registers for twice as many, whose code pays off in a long sort.
        let is_long = words == 1
            && rows >= LONG_SORT_ROWS
            && is_roomy(limits)
            && limits.shared_bytes >= 192 * threads;
        let run = if is_long && run == RUN[0] { floor(by_code).min(2 * run) } else { run };
        let bits = if threads >= 256 { 8 } else { 4 };

        let fits =
            |size: &u32| ((threads / size) << bits) * 4 + 32 * threads <= limits.shared_bytes;
        let teams = fixed_subgroups(threads, limits)
            .filter(fits)
            .map_or(Teams::HalfWords, Teams::Subgroups);
        let tiling = Tiling { threads, run, runs: 1 };
        SortPolicy { tiling, teams, bits, patience: patience(loops, limits) }
    }

    pub(crate) fn radix(&self) -> u32 {
        1 << self.bits
    }

    /// The most tiles of one dispatch, for columns of `bytes` in all. Each has a word for each digit:
    /// those stay a small part of the data, and their sums fit 30 bits.
    pub(crate) fn most_tiles(&self, bytes: usize) -> usize {
        let by_memory = (bytes / 16).max(256 << 10) / (4 << self.bits);
        self.patience.map_or(1, |_| by_memory.min((1 << 30) / self.tiling.tile() - 1))
    }
}

/// The most rows whose sort takes no longer than its launches.
pub(crate) fn few_rows(limits: &Limits) -> usize {
    if limits.software { 0 } else { 1 << 17 }
}

/// How many passes over `rows` to queue before the host learns which digits need none. All are
/// cheaper than the wait if they are short, and one hides it unless it is negligible.
pub(crate) fn passes_unasked(rows: usize, limits: &Limits) -> usize {
    match rows / QUICK_PASS_ROWS {
        _ if limits.software => usize::from(rows < 1 << 10),
        0 => usize::MAX,
        1..128 => 1,
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::Subgroup;
    use crate::tuning::tests::devices_and_costs;

    #[test]
    fn sorts_fit_every_device_and_size_of_subgroup() {
        for (mut limits, cost) in devices_and_costs() {
            for (min_size, size) in [(1, 1), (4, 4), (8, 32), (32, 32), (64, 64), (128, 128)] {
                let [basic, ballot, shuffle] = [true; 3];
                limits.subgroup = Subgroup {
                    size,
                    min_size,
                    max_size: size,
                    basic,
                    ballot,
                    shuffle,
                    ..Subgroup::default()
                };
                for sizes in [&[1][..], &[4], &[4, 8], &[1; 40], &[60_000]] {
                    let policy = SortPolicy::new(1 << 30, sizes, cost, cost.heavy, &limits);
                    let SortPolicy { tiling, teams, bits, .. } = policy;
                    assert!(teams == Teams::HalfWords || min_size == teams.size());
                    let least = teams.size().max(policy.radix());
                    assert!((least..=limits.max_group_size).contains(&tiling.threads));
                    let table = ((tiling.threads / teams.size()) << bits).max(tiling.tile() as u32);
                    assert!(4 * table + (24 << bits) <= limits.shared_bytes);
                    assert!(policy.most_tiles(usize::MAX) * tiling.tile() < 1 << 30);
                }
            }
        }
    }
}
