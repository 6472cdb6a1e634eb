//! Decides whether a plan's rows are computed natively or in lanes. Both give the same bits.
//!
//! A plan is compiled once its rows have taken about as long as compiling does. After that the two
//! *race* on a few rows: at first in every call, and then ever more seldom.

use std::any::TypeId;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI32, AtomicU32, AtomicU64, AtomicUsize};
use std::time::Instant;

use super::runs::Compiled;
use crate::records::Records;
use crate::schedule::{Code, Failure, Rows};
use crate::source::{AnyPlan, Sink};

/// A shorter call is not worth a look at its plan's record.
const FEWEST_ROWS: usize = 256;
/// The nanoseconds of native rows after which a plan is compiled.
const WORTH_COMPILING: u64 = if cfg!(debug_assertions) { 10_000_000 } else { 500_000 };
/// The rows of a race are as many as take this many nanoseconds natively, within these bounds.
const RACE_NANOS: u64 = 40_000;
const RACE_ROWS: (usize, usize) = (32, 4096);
/// The races for each doubling of a plan's calls. This many in a row overturn any lead.
const RACES: u32 = 3;

static RECORDS: Records<(TypeId, Code), Record> = Records::new();
static FORCED_ROWS: AtomicU64 = AtomicU64::new(0);

impl Code {
    /// How many rows have been computed in lanes where that was asked for.
    pub fn rows_forced_into_lanes() -> u64 {
        FORCED_ROWS.load(Relaxed)
    }
}

/// What is known of one type of plan.
#[derive(Default)]
struct Record {
    /// The native rows that were timed before it was compiled, and their time.
    rows: AtomicU64,
    nanos: AtomicU64,
    compiled: OnceLock<Option<Compiled>>,
    /// The calls and the races since it was compiled.
    calls: AtomicU64,
    races: AtomicU32,
    /// The rows of a race, if the first estimate proved too low.
    longer_race: AtomicUsize,
    /// Positive while lanes are ahead.
    lead: AtomicI32,
}

impl Record {
    /// The rows that a race should have.
    fn race_rows(&self) -> usize {
        let at_first = rows_for_a_race(self.rows.load(Relaxed), self.nanos.load(Relaxed));
        at_first.max(self.longer_race.load(Relaxed))
    }

    /// Whether a race was too short to count, given its native time. Later ones are then longer.
    ///
    /// A page fault or another process may have made the first rows seem slow. Lanes cannot start within
    /// so few rows, and would lose every race.
    fn lengthens_race(&self, rows: usize, nanos: u64) -> bool {
        let (fitting, before) = (rows_for_a_race(rows as u64, nanos), self.race_rows());
        let is_too_short = fitting > 2 * before;
        if is_too_short {
            self.longer_race.fetch_max(fitting, Relaxed);
        }
        is_too_short
    }
}

/// The rows of a race, if this many take this long natively.
fn rows_for_a_race(rows: u64, nanos: u64) -> usize {
    ((RACE_NANOS * rows / nanos.max(1)) as usize)
        .clamp(RACE_ROWS.0, RACE_ROWS.1)
        .next_power_of_two()
}

/// Computes the rows of one call.
pub(crate) struct Chooser {
    record: &'static Record,
    code: Code,
    /// How many races the plan should have had by the end of this call.
    races: u32,
    words: OnceLock<Option<Box<[u64]>>>,
}

/// The nanoseconds that `work` takes.
fn timed<T>(work: impl FnOnce() -> Result<T, Failure>) -> Result<u64, Failure> {
    let start = Instant::now();
    work().map(|_| start.elapsed().as_nanos() as u64)
}

impl Chooser {
    /// Gives `None` if the call is to be native throughout.
    #[inline]
    pub(crate) fn new(key: TypeId, rows: Rows<'_>) -> Option<Chooser> {
        let is_native = matches!(rows.code, Code::Native | Code::Fused)
            || rows.code == Code::Fastest && rows.len < FEWEST_ROWS;
        (!is_native).then(|| Chooser::of(key, rows.code))
    }

    fn of(key: TypeId, code: Code) -> Chooser {
        let record = RECORDS.of((key, code));
        let calls = record.compiled.get().map_or(0, |_| record.calls.fetch_add(1, Relaxed) + 1);
        Chooser { record, code, races: RACES * (1 + (calls + 1).ilog2()), words: OnceLock::new() }
    }

    /// # Safety
    ///
    /// As for [`AnyPlan::native`]. `plan` must be the call's.
    pub(crate) unsafe fn compute(
        &self,
        plan: &dyn AnyPlan,
        mut range: Range<usize>,
        sink: Sink<'_>,
    ) -> Result<(), Failure> {
        let (record, start, is_forced) = (self.record, range.start, self.code != Code::Fastest);
        // SAFETY: `rows` are within the caller's range, and are computed twice only if they update nothing.
        let native = |rows: Range<usize>| unsafe {
            plan.native(rows.clone(), sink.after(rows.start - start))
        };
        if !is_forced && record.compiled.get().is_none() && !self.warm_up(&mut range, &native)? {
            return Ok(());
        }
        let Some(compiled) =
            record.compiled.get_or_init(|| Compiled::new(plan, self.code == Code::Interpreted))
        else {
            return native(range);
        };
        let is_race_due = record.races.load(Relaxed) < self.races;
        let is_wanted = is_forced || is_race_due || record.lead.load(Relaxed) > 0;
        if !is_wanted || range.len() < compiled.narrowest() {
            return native(range);
        }
        let Some(words) = self.words.get_or_init(|| compiled.inputs.bind(plan)) else {
            return native(range);
        };
        // SAFETY: as above, and the code and the words are the plan's.
        let lanes = |rows: Range<usize>| unsafe {
            compiled.compute((plan, words), rows.clone(), sink.after(rows.start - start))
        };
        if is_forced {
            return lanes(range).map(|rows| _ = FORCED_ROWS.fetch_add(rows as u64, Relaxed));
        }
        if is_race_due {
            self.race(&mut range, plan.is_in_place(), &native, &lanes)?;
        }
        if record.lead.load(Relaxed) > 0 { lanes(range).map(drop) } else { native(range) }
    }

    /// Computes the first rows of `range` natively, and takes them off it, until the plan is worth
    /// compiling. Gives whether it is.
    fn warm_up(
        &self,
        range: &mut Range<usize>,
        native: &dyn Fn(Range<usize>) -> Result<(), Failure>,
    ) -> Result<bool, Failure> {
        let Record { rows, nanos, .. } = self.record;
        while nanos.load(Relaxed) < WORTH_COMPILING {
            let len = (rows.load(Relaxed) as usize).max(RACE_ROWS.0 / 2).min(range.len());
            if len == 0 {
                return Ok(false);
            }
            nanos.fetch_add(timed(|| native(range.start..range.start + len))?, Relaxed);
            rows.fetch_add(len as u64, Relaxed);
            range.start += len;
        }
        Ok(true)
    }

    /// Times both on the first rows of `range`, and takes those off it. A first run warms the caches.
    fn race(
        &self,
        range: &mut Range<usize>,
        is_in_place: bool,
        native: &dyn Fn(Range<usize>) -> Result<(), Failure>,
        lanes: &dyn Fn(Range<usize>) -> Result<usize, Failure>,
    ) -> Result<(), Failure> {
        let record = self.record;
        let (wanted, room) = (record.race_rows(), range.len() / if is_in_place { 3 } else { 1 });
        let len = wanted.min(room);
        if room < wanted.min(FEWEST_ROWS) / 4 || record.races.fetch_add(1, Relaxed) >= self.races {
            return Ok(());
        }
        let step = if is_in_place { len } else { 0 };
        let rows = |turn: usize| range.start + turn * step..range.start + turn * step + len;
        lanes(rows(0))?;
        let (in_lanes, natively) = (timed(|| lanes(rows(1)))?, timed(|| native(rows(2)))?);
        range.start = rows(2).end;
        if record.lengthens_race(len, natively) {
            record.races.fetch_sub(1, Relaxed);
            return Ok(());
        }
        // A close race goes to the native copy.
        let vote = if in_lanes + in_lanes / 8 < natively { 1 } else { -1 };
        let most = RACES as i32 - 1;
        record.lead.update(Relaxed, Relaxed, |lead| (lead + vote).clamp(-most, most));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_start_does_not_keep_races_short() {
        let record = Record { rows: 16.into(), nanos: 2_000_000.into(), ..Record::default() };
        assert_eq!(record.race_rows(), 32);
        assert!(record.lengthens_race(32, 640));
        assert_eq!(record.race_rows(), 2048);
        assert!(!record.lengthens_race(2048, 41_000) && !record.lengthens_race(2048, 9_000_000));
        assert_eq!(record.race_rows(), 2048);
    }
}
