//! When commands are submitted, and waiting for them.
//!
//! A submission costs more than a small dispatch. So a command goes out at once only if the device
//! is idle. Otherwise it joins a batch, which goes out when it is full, when someone waits for it,
//! or at the next tick of a background thread.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use vulkano::VulkanObject;
use vulkano::sync::fence::Fence;
use zipwise_core::error::{ErrorKind, Result, error};

use super::batch::Batch;
use super::commands::Commands;
use super::driver::Driver;
use super::exit::{Settle, settle_at_exit};
use super::{Range, lock};

/// Commands in one batch.
const BATCH_COMMANDS: usize = 64;
/// The stretches of work in one batch. A watchdog times the whole submission.
const BATCH_WEIGHT: f32 = 4.0;
/// Recording waits while this many batches are unfinished, which bounds the queue.
const MAX_RUNNING: usize = 8;
/// The background thread's period.
const TICK: Duration = Duration::from_micros(500);
/// It sleeps for good after this many ticks with nothing to do, since waking it costs a system call.
const IDLE_TICKS: u32 = 40;
/// How long a wait polls before it blocks. Waking up adds 25 µs on an H100, and 150 to 300 µs on
/// an H200 in a virtual machine.
const POLL: Duration = Duration::from_millis(200);
/// After this long, polling lets other threads run.
const SPIN: Duration = Duration::from_micros(100);
/// The longest that running work delays the process's exit.
const AT_EXIT: Duration = Duration::from_secs(5);

/// When a command should start on an idle device.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Start {
    Now,
    /// With the next command or wait, which usually follows at once, or else at the next tick.
    Soon,
}

pub(super) struct Queue {
    shared: Arc<Shared>,
    flusher: Option<JoinHandle<()>>,
    /// Polling a software driver would take a core from it.
    polls: bool,
}

struct Shared {
    driver: Arc<Driver>,
    /// Every batch up to this serial has finished.
    completed: AtomicU64,
    state: Mutex<State>,
    wake_flusher: Condvar,
}

struct State {
    queue: Arc<vulkano::device::Queue>,
    /// These will be batch `submitted + 1`.
    pending: Commands,
    submitted: u64,
    running: VecDeque<Batch>,
    finished: VecDeque<Batch>,
    flusher_asleep: bool,
    closed: bool,
}

impl Queue {
    pub(super) fn new(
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
            flusher_asleep: false,
            closed: false,
        });
        let shared = Arc::new(Shared {
            driver,
            completed: AtomicU64::new(0),
            state,
            wake_flusher: Condvar::new(),
        });
        settle_at_exit(Arc::<Shared>::downgrade(&shared));
        let for_flusher = shared.clone();
        let flusher = (std::thread::Builder::new().name("zipwise-flusher".to_owned()))
            .spawn(move || for_flusher.flush_in_background())
            .map_err(|cause| {
                error(ErrorKind::OutOfMemory, format_args!("cannot start a thread: {cause}"))
            })?;
        Ok(Queue { shared, flusher: Some(flusher), polls })
    }

    /// Queues the command that `add` appends, which touches `uses`. After an error it never runs.
    pub(super) fn record<'a>(
        &self,
        uses: impl Iterator<Item = &'a Range<'a>>,
        start: Start,
        add: impl FnOnce(&mut Commands),
    ) -> Result<()> {
        let shared = &*self.shared;
        shared.driver.check()?;
        let mut state = lock(&shared.state);
        while state.pending.list.len() >= BATCH_COMMANDS || state.pending.weight >= BATCH_WEIGHT {
            shared.retire(&mut state)?;
            if state.running.len() < MAX_RUNNING {
                shared.submit(&mut state)?;
            } else {
                let oldest = state.running[0].serial;
                drop(state);
                self.wait(oldest)?;
                state = lock(&shared.state);
            }
        }
        for range in uses {
            range.block.mark_used(state.submitted + 1);
            state.pending.touches_mapped |= range.block.mapped().is_some();
        }
        add(&mut state.pending);
        if start == Start::Now {
            // The command is queued either way: a failed submission is tried again.
            let _ = shared.submit_below(&mut state, 1);
        }
        if state.flusher_asleep && !state.pending.list.is_empty() {
            state.flusher_asleep = false;
            shared.wake_flusher.notify_one();
        }
        shared.driver.check()
    }

    /// Notes that the commands just recorded are this share of a stretch.
    pub(super) fn weigh(&self, share: f32) {
        if share * BATCH_COMMANDS as f32 > BATCH_WEIGHT {
            let pending = &mut lock(&self.shared.state).pending;
            pending.weight += if pending.list.is_empty() { 0.0 } else { share };
        }
    }

    /// Submits all that is queued, and returns the serial to wait for.
    pub(super) fn flush(&self) -> Result<u64> {
        let mut state = lock(&self.shared.state);
        self.shared.submit(&mut state)?;
        Ok(state.submitted)
    }

    /// Every batch up to this serial is known to have finished.
    pub(super) fn completed(&self) -> u64 {
        self.shared.completed.load(Ordering::Acquire)
    }

    /// Returns when batch `serial` has finished, and the host can see what it wrote.
    pub(super) fn wait(&self, serial: u64) -> Result<()> {
        let _span = tracing::trace_span!("wait", serial).entered();
        if serial > self.completed() {
            let mut state = lock(&self.shared.state);
            if serial > state.submitted {
                self.shared.submit(&mut state)?;
            }
            let batch = state.running.iter().find(|batch| batch.serial == serial);
            let fence = batch.map(|batch| batch.fence.clone());
            drop(state);
            if let Some(fence) = fence {
                self.wait_for(&fence)?;
                self.shared.completed.fetch_max(serial, Ordering::AcqRel);
            }
        }
        self.shared.driver.check()
    }

    fn wait_for(&self, fence: &Fence) -> Result<()> {
        let start = Instant::now();
        while self.polls && start.elapsed() < POLL {
            if self.shared.signalled(fence)? {
                return Ok(());
            }
            if start.elapsed() > SPIN { std::thread::yield_now() } else { std::hint::spin_loop() }
        }
        let driver = &self.shared.driver;
        // SAFETY: the fence was submitted, and is not reset while we hold it.
        driver.call("vkWaitForFences", || unsafe {
            driver.raw.wait_for_fences(&[fence.handle()], true, u64::MAX)
        })
    }
}

impl Shared {
    fn signalled(&self, fence: &Fence) -> Result<bool> {
        // SAFETY: the fence is this device's.
        self.driver.call("vkGetFenceStatus", || unsafe {
            self.driver.raw.get_fence_status(fence.handle())
        })
    }

    /// Moves finished batches out of `running`.
    fn retire(&self, state: &mut State) -> Result<()> {
        while let Some(oldest) = state.running.front() {
            if oldest.serial > self.completed.load(Ordering::Acquire) {
                if !self.signalled(&oldest.fence)? {
                    break;
                }
                self.completed.fetch_max(oldest.serial, Ordering::AcqRel);
            }
            state.finished.extend(state.running.pop_front());
        }
        Ok(())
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
        let unwatched = |batch: &Batch| Arc::strong_count(&batch.fence) == 1;
        // Keep two spares where possible, so that one is always reset ahead of time.
        let spare = state.finished.iter().position(unwatched).filter(|_| state.finished.len() > 1);
        let mut batch = match spare.and_then(|index| state.finished.remove(index)) {
            Some(batch) => batch,
            None => Batch::new(&self.driver, state.queue.queue_family_index())?,
        };
        let busy = state.submitted > self.completed.load(Ordering::Acquire);
        // SAFETY: the batch is new, or finished and unwatched. The lock guards the queue, and the
        // pool frees no block before the batch that it was marked with has finished.
        unsafe { batch.submit(state.queue.handle(), &mut state.pending, busy)? };
        state.submitted += 1;
        batch.serial = state.submitted;
        state.running.push_back(batch);

        // The device is busy now, so this is off the path of the next launch. If it fails, it is
        // tried again before the batch is used.
        if let Some(next) = state.finished.front_mut().filter(|batch| unwatched(batch)) {
            // SAFETY: it is finished and unwatched.
            let _ = unsafe { next.reset() };
        }
        let _ = self.retire(state);
        Ok(())
    }

    fn flush_in_background(&self) {
        let mut state = lock(&self.state);
        let mut idle_ticks = 0;
        while !state.closed && self.driver.check().is_ok() {
            if idle_ticks >= IDLE_TICKS {
                state.flusher_asleep = true;
                state = self.wake_flusher.wait(state).unwrap_or_else(PoisonError::into_inner);
                idle_ticks = 0;
                continue;
            }
            let batch = state.submitted;
            state = self
                .wake_flusher
                .wait_timeout(state, TICK)
                .unwrap_or_else(PoisonError::into_inner)
                .0;
            idle_ticks = if state.pending.list.is_empty() { idle_ticks + 1 } else { 0 };
            // If a batch went out during this tick, the pending commands are younger than a tick.
            if idle_ticks == 0 && state.submitted == batch && !state.closed {
                let _ = self.submit_below(&mut state, MAX_RUNNING);
            }
        }
    }
}

impl Settle for Shared {
    fn settle(&self) {
        let mut state = lock(&self.state);
        state.closed = true;
        let last = state.running.back().map(|batch| batch.fence.clone());
        drop(state);
        if let Some(fence) = last {
            let _ = self.driver.call("vkWaitForFences", || fence.wait(Some(AT_EXIT)));
        }
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        lock(&self.shared.state).closed = true;
        self.shared.wake_flusher.notify_one();
        if let Some(flusher) = self.flusher.take() {
            let _ = flusher.join();
        }
        // SAFETY: no other thread is left to use the queue. On a lost device this returns an error,
        // and its objects may be destroyed all the same.
        let _ = unsafe { self.shared.driver.raw.device_wait_idle() };
    }
}
