//! Cuts long work into *stretches*, each a submission that ends well before a desktop's watchdog
//! would reset the device. Between two of them the host waits, and looks for a fault.
//!
//! A row without loops has a known cost, so only enormous calls are cut. One with loops may cost
//! anything: its first stretch is short, and each one's time sets the length of the next. A
//! [`Pace`] carries that length over to later calls, which then run in one piece if they are quick.

use std::time::{Duration, Instant};

use parking_lot::Mutex;
use zipwise_core::error::Result;

use crate::runtime::device::AdapterKind;
use crate::runtime::gpu::Gpu;

/// How long a stretch should take. Watchdogs allow two seconds, and later rows may cost more.
const TARGET: Duration = Duration::from_millis(100);
/// How long it may take where a shorter one would leave part of the device idle.
const LONGEST: Duration = Duration::from_millis(800);
/// A stretch has at most this many times the rows of the one before it.
const GROWTH: usize = 8;
/// Each thread that a device runs at once can take this many steps in a stretch, on any device.
const THREAD_STEPS: usize = 1 << 19;
/// What a row's loads and stores count for.
const ROW_STEPS: usize = 16;

/// What the commands of a walk do for each row.
#[derive(Clone, Copy)]
pub(crate) struct Work<'a> {
    /// The operations of one row, with each loop counted once.
    pub(crate) steps: u32,
    pub(crate) loops: bool,
    /// The same for all calls of one kernel.
    pub(crate) pace: &'a Pace,
    /// The captured values, which may decide how long its loops run.
    pub(crate) params: &'a [u32],
    /// Called after each stretch but the last. An error ends the walk.
    pub(crate) faulted: Option<&'a dyn Fn() -> Result<()>>,
}

impl Work<'_> {
    /// Copies, and shaders that run none of the user's code.
    pub(crate) const LIGHT: Work<'static> =
        Work { steps: 0, loops: false, pace: &UNKNOWN, params: &[], faulted: None };
}

/// Never learns, since light work of any kind shares it.
static UNKNOWN: Pace = Pace(Mutex::new(None));

/// What the last timed stretch of a kernel showed.
#[derive(Default)]
pub(crate) struct Pace(Mutex<Option<Timed>>);

struct Timed {
    /// The rows that a stretch may have,
    rows: usize,
    /// while no captured word is of a greater [`magnitude`] than these.
    magnitudes: Vec<u32>,
}

/// The bits of a count. Floats and seeds are all alike.
fn magnitude(word: &u32) -> u32 {
    (u32::BITS - word.leading_zeros()).min(28)
}

impl Pace {
    fn recall(&self, params: &[u32]) -> Option<usize> {
        let timed = self.0.lock();
        let Timed { rows, magnitudes } = timed.as_ref()?;
        params
            .iter()
            .map(magnitude)
            .zip(magnitudes)
            .all(|(now, &then)| now <= then)
            .then_some(*rows)
    }

    fn learn(&self, params: &[u32], rows: usize) {
        if !std::ptr::eq(self, &UNKNOWN) {
            *self.0.lock() =
                Some(Timed { rows, magnitudes: params.iter().map(magnitude).collect() });
        }
    }
}

/// The stretches of one walk.
pub(super) struct Stretches<'a> {
    gpu: &'a Gpu,
    work: Work<'a>,
    /// The rows that the current stretch may have, and those that it has.
    allowed: usize,
    queued: usize,
    /// When it began, if the walk has more than one.
    began: Option<Instant>,
}

impl<'a> Stretches<'a> {
    pub(super) fn new(gpu: &'a Gpu, work: Work<'a>, rows: usize) -> Result<Self> {
        let mut allowed = first_stretch(width(gpu), &work);
        if rows > allowed {
            // A huge call loses nothing by two more waits, and an early fault then ends it at once.
            let is_huge = !work.loops && rows / GROWTH > allowed;
            let unknown = if is_huge { allowed.div_ceil(GROWTH * GROWTH) } else { allowed };
            allowed = work.pace.recall(work.params).unwrap_or(unknown);
        }
        // Earlier work must not count towards the first stretch's time.
        let began = (rows > allowed).then(|| gpu.sync().map(|()| Instant::now())).transpose()?;
        Ok(Stretches { gpu, work, allowed, queued: 0, began })
    }

    /// The most rows for the next piece.
    pub(super) fn room(&self) -> usize {
        self.allowed.saturating_sub(self.queued)
    }

    /// Counts a piece whose commands are queued.
    pub(super) fn add(&mut self, rows: usize) {
        self.queued += rows;
    }

    /// Waits for the current stretch, and begins another.
    pub(super) fn next(&mut self) -> Result<()> {
        self.gpu.sync()?;
        let took = self.began.map_or(LONGEST, |began| began.elapsed());
        self.allowed = next_stretch(width(self.gpu), std::mem::take(&mut self.queued), took);
        self.work.pace.learn(self.work.params, self.allowed);
        self.work.faulted.map_or(Ok(()), |faulted| faulted())?;
        self.began = Some(Instant::now());
        Ok(())
    }

    /// Leaves the last stretch queued. The work of other calls may join its submission.
    pub(super) fn finish(self) {
        self.gpu.context().queue.weigh(self.queued as f32 / self.allowed as f32);
    }
}

/// About how many threads keep a device busy. Vulkan does not tell, but memory grows with it.
fn width(gpu: &Gpu) -> usize {
    match gpu.description() {
        software if software.kind == AdapterKind::Software => 1 << 11,
        hardware => 1 << (hardware.memory >> 20).clamp(1 << 13, 1 << 17).ilog2(),
    }
}

fn first_stretch(width: usize, work: &Work) -> usize {
    let straight = width.saturating_mul(THREAD_STEPS) / (work.steps as usize + ROW_STEPS);
    if work.loops { width / GROWTH } else { straight.max(width / GROWTH) }
}

/// The rows of the stretch after one of `rows` that `took` so long.
fn next_stretch(width: usize, rows: usize, took: Duration) -> usize {
    let within = |time: Duration| (rows as f64 * time.div_duration_f64(took)) as usize;
    let fitting = within(TARGET).max(within(LONGEST).min(width));
    fitting.min(rows.saturating_mul(GROWTH)).max(width / GROWTH)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stretch_follows_the_time_of_the_last() {
        let next = |rows, millis| next_stretch(8000, rows, Duration::from_millis(millis));
        assert_eq!(next(1000, 0), 8000, "it grows by a bounded factor");
        assert_eq!(next(100_000, 50), 200_000);
        assert_eq!(next(100_000, 400), 25_000);
        assert_eq!(next(2000, 400), 4000, "it takes longer to fill the device");
        assert_eq!(next(8000, 400), 8000);
        assert_eq!(next(8000, 60_000), 1000, "fewer rows would take as long");
    }

    #[test]
    fn a_pace_holds_until_a_captured_count_grows() {
        let pace = Pace::default();
        assert_eq!(pace.recall(&[]), None);
        pace.learn(&[100, 0.5_f32.to_bits()], 7);
        assert_eq!(pace.recall(&[127, (-3.0_f32).to_bits()]), Some(7));
        assert_eq!(pace.recall(&[1, 0]), Some(7));
        assert_eq!(pace.recall(&[128, 0.5_f32.to_bits()]), None);
    }
}
