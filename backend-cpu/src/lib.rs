//! The rayon backend of zipwise.

use zipwise_core::job::Stats;

/// The counters of the CPU.
pub fn stats() -> Stats {
    Stats::default()
}
