//! When commands are submitted, and waiting for them.
//!
//! A submission costs more than a small dispatch. So a command goes out at once only if the device
//! is idle. Otherwise it joins a batch, which goes out when it is full, when someone waits for it,
//! or at the next tick of a background thread.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use vulkano::VulkanObject;
use zipwise_core::error::{ErrorKind, Result, error};

use super::batch::{Batch, Ending};
use super::commands::Commands;
use crate::runtime::device::exit::{self, Settle};
use crate::runtime::device::{Awake, Driver};

/// Commands in one batch.
const BATCH_COMMANDS: usize = 64;
/// The stretches of work in one batch. A watchdog times the whole submission.
const BATCH_WEIGHT: f32 = 4.0;
/// Recording waits while this many batches are unfinished, which bounds the queue.
const MAX_RUNNING: usize = 8;
/// The background thread's period.
const TICK: Duration = Duration::from_micros(500);
/// It dozes after this many ticks with nothing to do, since waking it costs a system call.
const IDLE_TICKS: u32 = 40;
/// A device that first had work this long ago is kept from slowing down. A shorter program pays nothing.
const WARM_AFTER: Duration = Duration::from_millis(400);
/// How long a wait polls before it blocks. Waking up adds 25 µs on an H100, and 150 to 300 µs on
/// an H200 in a virtual machine.
const POLL: Duration = Duration::from_millis(200);
/// After this long, polling lets other threads run.
const SPIN: Duration = Duration::from_micros(100);
/// A wait blocks for this long at a time, so that it does not hold up the process's exit.
const BLOCK: Duration = Duration::from_millis(100);
/// The longest that running work delays the process's exit.
const AT_EXIT: Duration = Duration::from_secs(5);

/// When a command should start on an idle device.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Start {
    Now,
    /// With the next command or wait, which usually follows at once, or else at the next tick.
    Soon,
}

pub(crate) struct Queue {
    shared: Arc<Shared>,
    flusher: Option<JoinHandle<()>>,
    /// Polling a software driver would take a core from it.
    polls: bool,
}

struct Shared {
    driver: Arc<Driver>,
    awake: Arc<Awake>,
    /// Every batch up to this serial has finished.
    completed: AtomicU64,
    state: Mutex<State>,
}

struct State {
    queue: Arc<vulkano::device::Queue>,
    /// These will be batch `submitted + 1`.
    pending: Commands,
    submitted: u64,
    running: VecDeque<Batch>,
    finished: VecDeque<Batch>,
    flusher: Flusher,
    /// When the device first had work after it was last let fall asleep.
    in_use: Option<Instant>,
    /// It may be kept awake, which takes memory outside the pool.
    keeps_awake: bool,
}

/// What the background thread is doing.
#[derive(Clone, Copy, PartialEq)]
enum Flusher {
    Ticking,
    /// It looks for a pause, and has to be woken for pending commands.
    Dozing,
    /// It has to be woken for any command.
    Asleep,
    Stopped,
}

impl Queue {
    pub(crate) fn new(
        driver: Arc<Driver>,
        queue: Arc<vulkano::device::Queue>,
        polls: bool,
    ) -> Result<Queue> {
        let state = Mutex::new(State {
            queue,
            pending: Commands::default(),
            submitted: 0,
            running: VecDeque::new(),
            finished: VecDeque::new(),
            flusher: Flusher::Asleep,
            in_use: None,
            keeps_awake: true,
        });
        let awake = Awake::new(driver.device.physical_device());
        let shared = Arc::new(Shared { driver, awake, completed: AtomicU64::new(0), state });
        exit::settle_at_exit(Arc::<Shared>::downgrade(&shared));
        let for_flusher = shared.clone();
        let flusher = (std::thread::Builder::new().name("zipwise-flusher".to_owned()))
            .spawn(move || for_flusher.flush_in_background())
            .map_err(|cause| {
                error(ErrorKind::OutOfMemory, format_args!("cannot start a thread: {cause}"))
            })?;
        Ok(Queue { shared, flusher: Some(flusher), polls })
    }

    /// Queues the command that `add` appends to the batch with the given serial. After an error it
    /// never runs.
    pub(crate) fn record(&self, start: Start, add: impl FnOnce(&mut Commands, u64)) -> Result<()> {
        let shared = &*self.shared;
        shared.driver.check()?;
        while let Some(oldest) = shared.locked(|state| shared.make_room(state))? {
            self.wait(oldest)?;
        }
        shared.locked(|state| {
            add(&mut state.pending, state.submitted + 1);
            if start == Start::Now {
                // The command is queued either way: a failed submission is tried again.
                let _ = shared.submit_below(state, 1);
            }
            state.in_use.get_or_insert_with(Instant::now);
            let is_pending = !state.pending.list.is_empty();
            if state.flusher == Flusher::Asleep || state.flusher == Flusher::Dozing && is_pending {
                state.flusher = Flusher::Ticking;
                self.flusher.iter().for_each(|flusher| flusher.thread().unpark());
            }
        });
        shared.driver.check()
    }

    /// Notes that the commands just recorded are this share of a stretch.
    pub(crate) fn weigh(&self, share: f32) {
        if share * BATCH_COMMANDS as f32 > BATCH_WEIGHT {
            self.shared.locked(|State { pending, .. }| {
                pending.weight += if pending.list.is_empty() { 0.0 } else { share };
            });
        }
    }

    /// Submits all that is queued, and returns the serial to wait for.
    pub(crate) fn flush(&self) -> Result<u64> {
        self.shared.locked(|state| self.shared.submit(state).map(|()| state.submitted))
    }

    /// Every batch up to this serial is known to have finished.
    pub(crate) fn completed(&self) -> u64 {
        self.shared.completed.load(Ordering::Acquire)
    }

    /// The last batch, if the device has nothing left to do.
    pub(crate) fn idle_after(&self) -> Option<u64> {
        self.shared.locked(|state| self.shared.idle_after(state))
    }

    /// Whether the device may be kept awake through later pauses.
    pub(crate) fn keep_awake(&self, allowed: bool) {
        self.shared.locked(|state| state.keeps_awake = allowed);
    }

    /// Gives up what keeps the device awake, until it next has work.
    pub(crate) fn let_sleep(&self) {
        self.shared.locked(|state| state.in_use = None);
        self.shared.awake.release();
    }

    /// Returns when batch `serial` has finished, and the host can see what it wrote.
    pub(crate) fn wait(&self, serial: u64) -> Result<()> {
        let _span = tracing::trace_span!("wait", serial).entered();
        if serial > self.completed() {
            let ending = self.shared.locked(|state| -> Result<_> {
                if serial > state.submitted {
                    self.shared.submit(state)?;
                }
                let batch = state.running.iter().find(|batch| batch.serial == serial);
                Ok(batch.map(|batch| batch.ending.clone()))
            })?;
            if let Some(ending) = ending {
                self.wait_for(&ending)?;
                self.shared.completed.fetch_max(serial, Ordering::AcqRel);
            }
        }
        self.shared.driver.check_work()
    }

    fn wait_for(&self, ending: &Ending) -> Result<()> {
        let (driver, start) = (&self.shared.driver, Instant::now());
        while self.polls && start.elapsed() < POLL {
            if ending.has_come(driver, Duration::ZERO)? {
                return Ok(());
            }
            if start.elapsed() > SPIN { std::thread::yield_now() } else { std::hint::spin_loop() }
        }
        while !ending.has_come(driver, BLOCK)? {}
        Ok(())
    }
}

impl Shared {
    fn locked<T>(&self, action: impl FnOnce(&mut State) -> T) -> T {
        let _pass = exit::pass();
        action(&mut self.state.lock())
    }

    /// Submits the pending commands if they fill a batch, or else gives the one to wait for first.
    fn make_room(&self, state: &mut State) -> Result<Option<u64>> {
        if state.pending.list.len() < BATCH_COMMANDS && state.pending.weight < BATCH_WEIGHT {
            return Ok(None);
        }
        self.submit_below(state, MAX_RUNNING)?;
        Ok((!state.pending.list.is_empty()).then(|| state.running[0].serial))
    }

    /// Moves finished batches out of `running`.
    fn retire(&self, state: &mut State) -> Result<()> {
        while let Some(oldest) = state.running.front() {
            if oldest.serial > self.completed.load(Ordering::Acquire) {
                if !oldest.ending.has_come(&self.driver, Duration::ZERO)? {
                    break;
                }
                self.completed.fetch_max(oldest.serial, Ordering::AcqRel);
            }
            state.finished.extend(state.running.pop_front());
        }
        Ok(())
    }

    fn idle_after(&self, state: &mut State) -> Option<u64> {
        let is_busy = self.retire(state).is_ok() && !state.running.is_empty();
        (!is_busy).then_some(state.submitted)
    }

    /// Submits the pending commands if fewer than `limit` batches are running.
    fn submit_below(&self, state: &mut State, limit: usize) -> Result<()> {
        self.retire(state)?;
        if state.running.len() < limit { self.submit(state) } else { Ok(()) }
    }

    fn submit(&self, state: &mut State) -> Result<()> {
        if state.pending.list.is_empty() {
            return Ok(());
        }
        let _span = tracing::trace_span!("submit", commands = state.pending.list.len()).entered();
        // Keep two spares where possible, so that one is always reset ahead of time.
        let spare = state
            .finished
            .iter()
            .position(Batch::is_unwatched)
            .filter(|_| state.finished.len() > 1);
        let mut batch = match spare.and_then(|index| state.finished.remove(index)) {
            Some(batch) => batch,
            None => Batch::new(&self.driver, state.queue.queue_family_index())?,
        };
        let busy = state.submitted > self.completed.load(Ordering::Acquire);
        // SAFETY: the batch is new or finished. The lock guards the queue, and the pool frees no
        // block before the batch that it was marked with has finished.
        unsafe { batch.submit(state.queue.handle(), &mut state.pending, busy)? };
        state.submitted += 1;
        batch.serial = state.submitted;
        state.running.push_back(batch);

        // The device is busy now, so this is off the path of the next launch. If it fails, it is
        // tried again before the batch is used.
        if let Some(next) = state.finished.front_mut().filter(|batch| batch.is_unwatched()) {
            // SAFETY: only batches that are over are in `finished`.
            let _ = unsafe { next.reset() };
        }
        let _ = self.retire(state);
        Ok(())
    }

    fn flush_in_background(&self) {
        let (mut idle_ticks, mut last) = (0, 0);
        while self.driver.check().is_ok() {
            match self.locked(|state| self.tick(state, &mut idle_ticks, &mut last)) {
                Flusher::Ticking => std::thread::park_timeout(TICK),
                Flusher::Dozing => std::thread::park_timeout(WARM_AFTER),
                Flusher::Asleep => std::thread::park(),
                Flusher::Stopped => return,
            }
        }
    }

    /// One round of the background thread. `last` is what had been submitted at the one before.
    fn tick(&self, state: &mut State, idle_ticks: &mut u32, last: &mut u64) -> Flusher {
        let is_quiet = std::mem::replace(last, state.submitted) == state.submitted;
        let doing = state.flusher;
        match doing {
            // Just woken: the pending commands are younger than a tick.
            Flusher::Ticking if *idle_ticks == 0 => *idle_ticks = 1,
            Flusher::Ticking if !state.pending.list.is_empty() => {
                *idle_ticks = 1;
                // So they are if a batch went out during this tick.
                if is_quiet {
                    let _ = self.submit_below(state, MAX_RUNNING);
                    *last = state.submitted;
                }
            }
            Flusher::Ticking if *idle_ticks < IDLE_TICKS => *idle_ticks += 1,
            Flusher::Ticking => (state.flusher, *idle_ticks) = (Flusher::Dozing, 0),
            Flusher::Dozing if is_quiet && self.idle_after(state).is_some() => {
                state.flusher = Flusher::Asleep;
            }
            Flusher::Dozing | Flusher::Asleep | Flusher::Stopped => {}
        }
        if state.keeps_awake && state.in_use.is_some_and(|since| since.elapsed() >= WARM_AFTER) {
            self.awake.hold();
        }
        state.flusher
    }
}

impl Settle for Shared {
    fn settle(&self) {
        if let Some(last) =
            self.locked(|state| state.running.back().map(|batch| batch.ending.clone()))
        {
            let _ = last.has_come(&self.driver, AT_EXIT);
        }
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.shared.locked(|state| state.flusher = Flusher::Stopped);
        if let Some(flusher) = self.flusher.take() {
            flusher.thread().unpark();
            let _ = flusher.join();
        }
        self.shared.awake.release();
        let _pass = exit::pass();
        // SAFETY: no other thread is left to use the queue. On a lost device this returns an error,
        // and its objects may be destroyed all the same.
        let _ = unsafe { self.shared.driver.device.wait_idle() };
    }
}
