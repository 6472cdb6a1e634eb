//! A handle to a logical device, and the state that its handles share.

use std::any::Any;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use zipwise_core::call::Stats;
use zipwise_core::error::Result;
use zipwise_core::memory::{Bytes, Storage};

use super::buffer::{Buffer, Kept, out_of_memory};
use crate::runtime::device::{Borrowed, Description, Driver, Injection, Limits, exit};
use crate::runtime::memory::{MemoryTypes, Place, Pool, Turn, Turns};
use crate::runtime::queue::Queue;

/// A logical Vulkan device. Clones are cheap, and every method may be called from any thread.
#[derive(Clone)]
pub struct Gpu(Arc<Lease>);

/// Lives while any handle or array of a device does. The context may outlive it, so that opening
/// the device again is quick and finds its pipelines.
struct Lease(Arc<Context>);

impl Drop for Lease {
    /// Leaves no work running as the process exits, and no memory held for nobody.
    fn drop(&mut self) {
        let queue = &self.0.queue;
        let _ = queue.flush().and_then(|serial| queue.wait(serial));
        let _ = self.0.trim();
    }
}

pub(in crate::runtime) struct Context {
    /// Dropped first, because that waits for the device.
    pub(in crate::runtime) queue: Queue,
    pub(in crate::runtime) pool: Arc<Pool>,
    pub(in crate::runtime) driver: Arc<Driver>,
    pub(in crate::runtime) counters: Counters,
    turns: Turns,
    id: u64,
    description: Description,
    limits: Limits,
    states: Mutex<Vec<Arc<dyn Any + Send + Sync>>>,
    /// See [`Gpu::counter`].
    counter: Mutex<Option<Arc<Kept>>>,
    /// See [`Gpu::blank_record`].
    records: Mutex<Vec<Kept>>,
    /// Dropped last.
    _device: Borrowed,
}

#[derive(Default)]
pub(in crate::runtime) struct Counters {
    pub(in crate::runtime) pipelines: AtomicU64,
    pub(in crate::runtime) dispatches: AtomicU64,
    pub(in crate::runtime) uploaded: AtomicU64,
    pub(in crate::runtime) downloaded: AtomicU64,
}

impl Context {
    pub(in crate::runtime) fn new(
        description: Description,
        limits: Limits,
        types: MemoryTypes,
        driver: Arc<Driver>,
        device: Borrowed,
    ) -> Result<Context> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        Ok(Context {
            queue: Queue::new(driver.clone(), device.0.clone(), !limits.software)?,
            pool: Arc::new(Pool::new(driver.clone(), types, &limits, description.memory)),
            _device: device,
            driver,
            counters: Counters::default(),
            turns: Turns::default(),
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            description,
            limits,
            states: Mutex::default(),
            counter: Mutex::default(),
            records: Mutex::default(),
        })
    }

    fn trim(&self) -> Result<()> {
        self.queue.let_sleep();
        self.counter.lock().take();
        self.records.lock().clear();
        self.pool.trim(&self.queue)
    }

    /// Tells it apart, in errors, from other logical devices on the same hardware.
    pub(in crate::runtime) fn rename_as_separate(&mut self) {
        self.description.name += &format!(" #{}", self.id);
    }
}

impl Gpu {
    pub(in crate::runtime) fn new(context: Arc<Context>) -> Gpu {
        Gpu(Arc::new(Lease(context)))
    }

    /// The process's device for the adapter with this index. A lost one is replaced.
    pub(in crate::runtime) fn shared(
        index: usize,
        connect: impl FnOnce() -> Result<Context>,
    ) -> Result<Gpu> {
        static OPEN: Mutex<Vec<(Arc<Context>, Weak<Lease>)>> = Mutex::new(Vec::new());
        // Closing a device joins its thread, which must not happen under a pass.
        let _lost: Vec<_>;
        let (_pass, mut open) = (exit::pass(), OPEN.lock());
        _lost = open.extract_if(.., |(context, _)| context.driver.check().is_err()).collect();
        let known = open.iter().position(|(context, _)| context.description.index == index);
        let position = known.unwrap_or(open.len());
        if known.is_none() {
            open.push((Arc::new(connect()?), Weak::new()));
        }
        let (context, lease) = &mut open[position];
        let gpu = lease.upgrade().map_or_else(|| Gpu::new(context.clone()), Gpu);
        *lease = Arc::downgrade(&gpu.0);
        Ok(gpu)
    }

    pub(in crate::runtime) fn context(&self) -> &Context {
        &self.0.0
    }

    /// The same for all handles that can share arrays. Never 0.
    pub fn id(&self) -> u64 {
        self.context().id
    }

    /// The driver's name for the device.
    pub fn name(&self) -> &str {
        &self.description().name
    }

    /// What the device is.
    pub fn description(&self) -> &Description {
        &self.context().description
    }

    /// What the device can do.
    pub fn limits(&self) -> &Limits {
        &self.context().limits
    }

    /// Whether the host reads and writes arrays without staging.
    pub fn shares_host_memory(&self) -> bool {
        self.context().pool.types.shared
    }

    /// An error if the device has been lost.
    pub fn check(&self) -> Result<()> {
        self.context().driver.check()
    }

    /// Waits for all work queued so far.
    pub fn sync(&self) -> Result<()> {
        let queue = &self.context().queue;
        queue.wait(queue.flush()?)
    }

    /// The counters as they are now.
    pub fn stats(&self) -> Stats {
        let Context { counters, pool, .. } = self.context();
        let (held, peak) = pool.usage();
        let mut stats = Stats::default();
        stats.pipelines_built = counters.pipelines.load(Ordering::Relaxed);
        stats.dispatches = counters.dispatches.load(Ordering::Relaxed);
        stats.bytes_uploaded = counters.uploaded.load(Ordering::Relaxed);
        stats.bytes_downloaded = counters.downloaded.load(Ordering::Relaxed);
        stats.bytes_held = held as u64;
        stats.peak_bytes_held = peak as u64;
        stats
    }

    /// Refuses allocations that would take the bytes held past `budget`, and trims the pools.
    pub fn set_memory_budget(&self, budget: Option<usize>) -> Result<()> {
        self.context().pool.set_budget(budget);
        self.context().queue.keep_awake(budget.is_none());
        self.trim()
    }

    /// Waits until no other thread's call uses the memory budget, if there is one. A call holds the
    /// turn for as long as it holds any memory but its results.
    pub fn turn(&self) -> Option<Turn<'_>> {
        let Context { pool, queue, turns, .. } = self.context();
        pool.budget().and_then(|_| turns.take(queue))
    }

    /// Gives pooled memory back to the driver, and whatever keeps the device awake.
    pub fn trim(&self) -> Result<()> {
        self.context().trim()
    }

    /// Memory for an array. It holds garbage.
    pub fn alloc(&self, bytes: usize) -> Result<Box<dyn Storage>> {
        let _turn = self.turn();
        Ok(Box::new(self.buffer(bytes)?))
    }

    /// Makes later Vulkan calls fail, or with `None` stops that. Returns whether the plan before
    /// this one made a call fail.
    pub fn inject(&self, plan: Option<Injection>) -> bool {
        self.context().driver.inject(plan)
    }

    /// Pooled device memory, for arrays and scratch space.
    pub(crate) fn buffer(&self, bytes: usize) -> Result<Buffer> {
        Buffer::new(self, Place::Device, bytes)
    }

    /// Pooled host memory that shaders can bind, and that the host reads without a copy command.
    pub(crate) fn readback(&self, bytes: usize) -> Result<Buffer> {
        Buffer::new(self, Place::Host, bytes)
    }

    /// An error if `bytes` more of device memory cannot be had now.
    pub(crate) fn admit(&self, bytes: usize) -> Result<()> {
        self.context().pool.admit(bytes).map_err(|cause| out_of_memory(self, bytes, cause))
    }

    /// A word of device memory that is zero between dispatches. One that uses it must leave it so.
    pub(crate) fn counter(&self) -> Result<Arc<Kept>> {
        if let Some(counter) = &*self.context().counter.lock() {
            return Ok(counter.clone());
        }
        let word = self.buffer(4)?;
        self.fill(word.whole(), 0)?;
        Ok(self.context().counter.lock().insert(Arc::new(Kept::new(word))).clone())
    }

    /// Device memory whose bits are all set. Every call asks for as many `bytes`.
    pub(crate) fn blank_record(&self, bytes: usize) -> Result<Kept> {
        if let Some(record) = self.context().records.lock().pop() {
            return Ok(record);
        }
        let record = self.buffer(bytes)?;
        self.fill(record.whole(), u32::MAX)?;
        Ok(Kept::new(record))
    }

    /// Takes back records that are still blank. Under a budget, it holds no memory for that.
    pub(crate) fn keep_blank(&self, records: impl Iterator<Item = Kept>) {
        if self.context().pool.budget().is_none() {
            self.context().records.lock().extend(records);
        }
    }

    /// Starts all work queued so far.
    pub(crate) fn flush(&self) -> Result<()> {
        self.context().queue.flush().map(drop)
    }

    /// Device memory that holds `bytes`.
    pub(crate) fn upload(&self, bytes: &Bytes) -> Result<Buffer> {
        let buffer = self.buffer(bytes.len())?;
        buffer.write(0, bytes)?;
        Ok(buffer)
    }

    /// This device's one `T`, such as a cache. It must hold no [`Gpu`] or [`Buffer`].
    pub(crate) fn state<T: Default + Send + Sync + 'static>(&self) -> Arc<T> {
        let mut states = self.context().states.lock();
        let known = states.iter().find(|state| state.is::<T>());
        known.and_then(|state| state.clone().downcast().ok()).unwrap_or_else(|| {
            let state = Arc::new(T::default());
            states.push(state.clone());
            state
        })
    }
}
