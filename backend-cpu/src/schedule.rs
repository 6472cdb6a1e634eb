//! Splits rows into chunks, and runs them on this thread or on rayon's.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rayon::prelude::*;
use zipwise_core::call::{Progress, Stats};
use zipwise_core::error::Error;
use zipwise_core::error::fault::Fault;
use zipwise_core::memory::host_bytes_held;

/// From this many rows on, even the cheapest kernel is worth waking threads for.
const ALWAYS_PARALLEL: usize = 1 << 18;
/// With fewer rows, the first chunk is timed, and the rest goes to threads if it would take longer
/// than this.
const WORTH_THREADS: Duration = Duration::from_micros(60);
/// The chunks of such a short call, at most.
const FEW_CHUNKS: usize = 64;
/// The chunks of any call, at most. It bounds the memory for partial results.
const MOST_CHUNKS: usize = 4096;
/// Long enough for the prefetcher, and short enough to balance uneven rows.
const USUAL_CHUNK: usize = 1 << 16;

static DISPATCHES: AtomicU64 = AtomicU64::new(0);

/// The counters of the CPU.
pub fn stats() -> Stats {
    let mut stats = Stats::default();
    stats.dispatches = DISPATCHES.load(Ordering::Relaxed);
    (stats.bytes_held, stats.peak_bytes_held) = host_bytes_held();
    stats
}

/// A fault, and its source row.
#[derive(Clone, Copy)]
pub struct Failure(pub usize, pub Fault);

impl From<Failure> for Error {
    fn from(Failure(row, fault): Failure) -> Error {
        fault.at_row(row)
    }
}

/// Computes consecutive rows in order, up to the first that faults.
pub(crate) type Body<'a> = dyn Fn(Range<usize>) -> Result<(), Failure> + Sync + 'a;

/// The source rows of one call.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a> {
    /// How many there are.
    pub len: usize,
    /// Told of finished rows, if the user asked for that.
    pub progress: Option<&'a Progress>,
    /// What computes them.
    pub code: Code,
}

/// Which of a plan's translations computes its rows. All give the same bits and faults.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Code {
    /// The one that proves faster.
    Fastest,
    /// The native copies of its kernels, as rustc compiled them.
    Native,
    /// The same, inlined in the loop that reads the rows, wherever there is such a loop.
    Fused,
    /// Its IR in SIMD lanes, wherever they can run.
    Lanes,
    /// The same, as on a processor that the IR is not compiled for.
    Interpreted,
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// `range` in pieces of `len` rows, and a shorter last one.
pub(crate) fn pieces(range: Range<usize>, len: usize) -> impl Iterator<Item = Range<usize>> {
    range.clone().step_by(len).map(move |start| start..start.saturating_add(len).min(range.end))
}

impl Rows<'_> {
    /// The rows of a chunk, a power of two.
    pub(crate) fn chunk(self) -> usize {
        let rows = match self.len < ALWAYS_PARALLEL {
            true if matches!(self.code, Code::Lanes | Code::Interpreted) => self.len,
            true => self.len / FEW_CHUNKS,
            false => USUAL_CHUNK.min(self.len / (16 * rayon::current_num_threads())),
        };
        rows.max(self.len.div_ceil(MOST_CHUNKS)).next_power_of_two()
    }

    /// Runs `body` on ranges that start at a multiple of `chunk`, and gives the lowest failure.
    /// Every row below that one has been computed exactly once.
    pub(crate) fn run(self, chunk: usize, body: &Body<'_>) -> Result<(), Failure> {
        DISPATCHES.fetch_add(1, Ordering::Relaxed);
        if self.len >= ALWAYS_PARALLEL || self.progress.is_some() {
            return self.in_parallel(0, chunk, body);
        }
        let (first, start) = (chunk.min(self.len), Instant::now());
        body(0..first)?;
        if first == self.len {
            return Ok(());
        }
        if start.elapsed() * (self.len / chunk) as u32 > WORTH_THREADS {
            self.in_parallel(1, chunk, body)
        } else {
            body(first..self.len)
        }
    }

    fn in_parallel(self, skipped: usize, chunk: usize, body: &Body<'_>) -> Result<(), Failure> {
        let (lowest, failure) = (AtomicUsize::new(usize::MAX), Mutex::new(None));
        let reporter = Reporter { rows: self, finished: AtomicUsize::new(0), told: Mutex::new(0) };
        (skipped..self.len.div_ceil(chunk)).into_par_iter().for_each(|at| {
            let range = at * chunk..(at * chunk).saturating_add(chunk).min(self.len);
            if range.start > lowest.load(Ordering::Relaxed) {
                return;
            }
            match body(range.clone()) {
                Ok(()) => reporter.add(range.len()),
                Err(found) => {
                    let mut failure = lock(&failure);
                    if found.0 < lowest.fetch_min(found.0, Ordering::Relaxed) {
                        *failure = Some(found);
                    }
                }
            }
        });
        let failure = *lock(&failure);
        failure.map_or(Ok(()), Err).inspect(|()| reporter.tell())
    }
}

/// Tells the user's callback rising numbers, from one thread at a time.
struct Reporter<'a> {
    rows: Rows<'a>,
    finished: AtomicUsize,
    told: Mutex<usize>,
}

impl Reporter<'_> {
    fn add(&self, rows: usize) {
        if self.rows.progress.is_some() {
            self.finished.fetch_add(rows, Ordering::Relaxed);
            self.tell();
        }
    }

    /// It never waits: a callback that uses rayon may come back here on its own thread.
    fn tell(&self) {
        let (Some(progress), Ok(mut told)) = (self.rows.progress, self.told.try_lock()) else {
            return;
        };
        let finished = self.finished.load(Ordering::Relaxed);
        if finished > std::mem::replace(&mut *told, finished) {
            progress(finished, self.rows.len);
        }
    }
}
