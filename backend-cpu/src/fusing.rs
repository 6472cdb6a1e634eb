//! Decides whether a primitive reads its rows from a buffer, or is *fused* with their native copy.
//!
//! A buffer lets rows be computed in vectors, but memory idles while it is read. Fusing is faster
//! for cheap rows. Both give the same bits, so both are timed at work, and the slower runs ever more seldom.

use std::any::TypeId;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use crate::records::Records;
use crate::schedule::{Code, Failure, Rows};

/// Fewer rows are not worth timing.
const FEWEST_ROWS: usize = 2048;
/// A row that takes more picoseconds than this in a buffer is not worth fusing.
const CHEAP: u64 = 8000;
/// The two take turns at first, for this many runs.
const TURNS: u64 = 8;

static RECORDS: Records<TypeId, Record> = Records::new();

#[derive(Default)]
pub(crate) struct Record {
    runs: AtomicU64,
    /// The picoseconds of a row, in a buffer and fused, or 0.
    paces: [AtomicU64; 2],
}

impl Record {
    fn prefers_fusing(&self) -> bool {
        let [buffered, fused] = self.paces.each_ref().map(|pace| pace.load(Relaxed));
        fused != 0 && fused < buffered
    }

    /// Whether the next run that is timed is to be fused.
    fn next(&self) -> bool {
        if !(1..CHEAP).contains(&self.paces[0].load(Relaxed)) {
            return self.prefers_fusing();
        }
        match self.runs.fetch_add(1, Relaxed) {
            run @ ..TURNS => run % 2 == 0,
            run => self.prefers_fusing() != (run >> run.trailing_zeros() <= 3),
        }
    }

    /// Other processes and page faults only ever add time, so a pace falls at once and rises slowly.
    fn note(&self, is_fused: bool, picos: u64) {
        let (pace, picos) = (&self.paces[usize::from(is_fused)], picos.max(1));
        let before = pace.load(Relaxed);
        pace.store(if before == 0 { picos } else { picos.min(before + before / 16 + 1) }, Relaxed);
    }
}

/// The choice for one call.
#[derive(Clone, Copy)]
pub(crate) enum Fusing {
    Fixed(bool),
    Timed(&'static Record),
}

impl Fusing {
    /// For the fused loop `F`, which may run only if it `is_possible`.
    #[inline]
    pub(crate) fn of<F>(_: &F, is_possible: bool, rows: Rows<'_>) -> Fusing {
        match rows.code {
            Code::Fastest if is_possible && rows.len >= FEWEST_ROWS => {
                Fusing::Timed(RECORDS.of(typeid::of::<F>()))
            }
            code => Fusing::Fixed(is_possible && code == Code::Fused),
        }
    }

    /// Has `work` take some `rows`, and tells it whether to fuse.
    pub(crate) fn run(
        self,
        rows: usize,
        work: &mut dyn FnMut(bool) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        match self {
            Fusing::Fixed(is_fused) => work(is_fused),
            Fusing::Timed(record) if rows < FEWEST_ROWS => work(record.prefers_fusing()),
            Fusing::Timed(record) => {
                let (is_fused, start) = (record.next(), Instant::now());
                work(is_fused)?;
                record.note(is_fused, (1000 * start.elapsed().as_nanos() / rows as u128) as u64);
                Ok(())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many of a thousand runs are fused, given the pace of each way in each run.
    fn fused_runs(pace: impl Fn(u64, bool) -> u64) -> usize {
        let record = Record::default();
        let run = |run| {
            let is_fused = record.next();
            record.note(is_fused, pace(run, is_fused));
            is_fused
        };
        (0..1000).map(run).filter(|&is_fused| is_fused).count()
    }

    #[test]
    fn the_faster_way_takes_nearly_all_runs() {
        assert!(fused_runs(|_, is_fused| if is_fused { 300 } else { 400 }) > 975);
        assert!(fused_runs(|_, is_fused| if is_fused { 9000 } else { 400 }) < 25);
    }

    #[test]
    fn costly_rows_are_never_fused() {
        assert_eq!(fused_runs(|_, _| CHEAP), 0);
    }

    #[test]
    fn a_slow_start_and_a_stall_are_forgotten() {
        let stalls = |run| run <= TURNS || run % 100 == 50;
        let pace = |run, is_fused| match is_fused {
            true if stalls(run) => 90_000,
            true => 300,
            false => 400,
        };
        assert!(fused_runs(pace) > 975);
    }
}
