//! Keeps freed blocks for reuse, within a budget.
//!
//! Allocating is slow, pinned memory most of all, and some drivers allow only 4096 allocations.
//! So sizes are rounded to classes, and small blocks share slabs. Once half of the allocations are
//! used, all blocks do.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::Arc;

use parking_lot::Mutex;
use zipwise_core::error::{ErrorKind, Result, error};

use super::slab::{Block, MemoryTypes, Place};
use crate::runtime::device::{Driver, Limits, exit};
use crate::runtime::queue::Queue;

/// Every block starts at a multiple of this, which suits any binding.
const BLOCK_ALIGNMENT: usize = 256;
/// Blocks up to this size share slabs.
const SMALL: usize = 4 << 20;
/// A class's first slab has about this size, and each later one doubles what the class holds.
const FIRST_SLAB: usize = 16 << 10;
const LARGEST_SLAB: usize = 32 << 20;

pub(crate) struct Pool {
    driver: Arc<Driver>,
    pub(crate) types: MemoryTypes,
    max_allocation: usize,
    max_slabs: usize,
    /// Bytes of device memory.
    capacity: usize,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    classes: BTreeMap<(Place, usize), Class>,
    budget: Option<usize>,
    /// Bytes allocated in each place, or about to be.
    held: [usize; 2],
    /// The bytes of `held` that are in free lists.
    idle: usize,
    peak: usize,
    slabs: usize,
}

#[derive(Default)]
struct Class {
    /// Oldest first, since the device is most likely done with those.
    free: VecDeque<Block>,
    /// Its blocks, free or not.
    blocks: usize,
}

impl State {
    fn total(&self) -> usize {
        self.held.iter().sum()
    }

    /// A free block at most a quarter larger than `size`.
    fn reuse(&mut self, place: Place, size: usize) -> Option<Block> {
        let mut near = self.classes.range_mut((place, size)..=(place, size + size / 4));
        let block = near.find_map(|(_, class)| class.free.pop_front())?;
        self.idle -= block.size;
        Some(block)
    }

    fn give(&mut self, block: Block) {
        self.idle += block.size;
        self.classes.entry((block.slab.place, block.size)).or_default().free.push_back(block);
    }
}

impl Pool {
    pub(crate) fn new(
        driver: Arc<Driver>,
        types: MemoryTypes,
        limits: &Limits,
        capacity: u64,
    ) -> Pool {
        let capacity = capacity.min(isize::MAX as u64) as usize;
        let (max_allocation, max_slabs) = (limits.max_allocation, limits.max_allocations);
        Pool { driver, types, max_allocation, max_slabs, capacity, state: Mutex::default() }
    }

    /// A block of at least `bytes` bytes, which must fit one allocation.
    pub(crate) fn take(&self, queue: &Queue, place: Place, bytes: usize) -> Result<Block> {
        let (size, count, hoarding) = {
            let mut state = self.state.lock();
            let size = class_size(bytes, self.is_short_of_slabs(&state)).min(self.max_allocation);
            if let Some(block) = state.reuse(place, size) {
                return Ok(block);
            }
            let hoarding = state.idle > self.capacity / 4 || self.is_short_of_slabs(&state);
            (size, self.blocks_per_slab(&state, place, size), hoarding)
        };
        if hoarding {
            self.release(queue.completed());
        }
        match self.grow(place, size, count) {
            Err(cause) if cause.kind() == ErrorKind::OutOfMemory => {
                // Memory is short: give back all that is idle, and ask for no more than is needed.
                queue.let_sleep();
                self.trim(queue)?;
                self.grow(place, bytes.next_multiple_of(BLOCK_ALIGNMENT), 1)
            }
            result => result,
        }
    }

    pub(crate) fn give(&self, blocks: impl Iterator<Item = Block>) {
        let mut state = self.state.lock();
        blocks.for_each(|block| state.give(block));
    }

    /// Fails at once if `bytes` more cannot fit, even with every pool empty.
    pub(crate) fn admit(&self, bytes: usize) -> Result<()> {
        let state = self.state.lock();
        let in_use = state.total() - state.idle;
        self.room(
            &state,
            bytes,
            in_use,
            state.held[Place::Device as usize].saturating_sub(state.idle),
        )
    }

    /// Frees every slab that no buffer uses, after waiting for the work queued on it.
    pub(crate) fn trim(&self, queue: &Queue) -> Result<()> {
        let last_use = {
            let state = self.state.lock();
            state.classes.values().flat_map(|class| &class.free).map(Block::last_use).max()
        };
        let waited = queue.wait(last_use.unwrap_or(0));
        self.release(queue.completed());
        waited
    }

    pub(crate) fn budget(&self) -> Option<usize> {
        self.state.lock().budget
    }

    pub(crate) fn set_budget(&self, budget: Option<usize>) {
        self.state.lock().budget = budget;
    }

    /// The bytes held now, and the most ever.
    pub(crate) fn usage(&self) -> (usize, usize) {
        let state = self.state.lock();
        (state.total(), state.peak)
    }

    pub(crate) fn forget_peak(&self) {
        let mut state = self.state.lock();
        state.peak = state.total();
    }

    fn is_short_of_slabs(&self, state: &State) -> bool {
        state.slabs >= self.max_slabs / 2
    }

    fn blocks_per_slab(&self, state: &State, place: Place, size: usize) -> usize {
        if self.is_short_of_slabs(state) {
            // With slabs of this size, memory runs out no later than they do.
            let room =
                self.capacity.min(state.budget.unwrap_or(usize::MAX)).saturating_sub(state.total());
            let share = room / self.max_slabs.saturating_sub(state.slabs).max(1);
            return share.div_ceil(size).min(self.max_allocation.min(room) / size).max(1);
        }
        if size > SMALL {
            return 1;
        }
        let so_far = state.classes.get(&(place, size)).map_or(0, |class| class.blocks * size);
        // One live block pins its slab, so slabs stay a small part of a budget.
        let most =
            LARGEST_SLAB.min(self.max_allocation).min(state.budget.unwrap_or(usize::MAX) / 64);
        (so_far.max(FIRST_SLAB).min(most) / size).max(1)
    }

    /// Whether `bytes` fit beside `total` bytes, of which `on_device` are device memory.
    fn room(&self, state: &State, bytes: usize, total: usize, on_device: usize) -> Result<()> {
        let full = |limit: usize, what: &str, used: usize| {
            let message = format_args!("{what} is {limit} bytes, of which {used} are in use");
            Err(error(ErrorKind::OutOfMemory, message))
        };
        match state.budget {
            Some(budget) if total.saturating_add(bytes) > budget => {
                full(budget, "the memory budget", total)
            }
            _ if on_device.saturating_add(bytes) > self.capacity => {
                full(self.capacity, "the device's memory", on_device)
            }
            _ => Ok(()),
        }
    }

    /// Allocates a slab of `count` blocks, and keeps all but one.
    fn grow(&self, place: Place, size: usize, count: usize) -> Result<Block> {
        let bytes = size * count;
        {
            let mut state = self.state.lock();
            let on_device = if place == Place::Device { state.held[place as usize] } else { 0 };
            self.room(&state, bytes, state.total(), on_device)?;
            if state.slabs >= self.max_slabs {
                let message = format_args!("all {} allocations are in use", self.max_slabs);
                return Err(error(ErrorKind::OutOfMemory, message));
            }
            state.held[place as usize] += bytes;
            state.slabs += 1;
        }
        let _pass = exit::pass();
        let blocks = Block::allocate(&self.driver, self.types, place, size, count);
        let mut state = self.state.lock();
        let mut blocks = blocks.inspect_err(|_| {
            state.held[place as usize] -= bytes;
            state.slabs -= 1;
        })?;
        state.peak = state.peak.max(state.total());
        state.classes.entry((place, size)).or_default().blocks += count;
        let taken = blocks.swap_remove(0);
        blocks.into_iter().for_each(|block| state.give(block));
        Ok(taken)
    }

    /// Frees the slabs whose blocks are all free, and unused after batch `completed`.
    fn release(&self, completed: u64) {
        let _pass = exit::pass();
        let State { classes, held, idle, slabs, .. } = &mut *self.state.lock();
        classes.retain(|&(place, size), class| {
            let mut unused = HashMap::new();
            for block in class.free.iter().filter(|block| block.last_use() <= completed) {
                let count = unused.entry(Arc::as_ptr(&block.slab)).or_insert(0);
                *count += 1;
                *slabs -= usize::from(*count == block.slab.blocks);
            }
            let before = class.free.len();
            class.free.retain(|b| unused.get(&Arc::as_ptr(&b.slab)) != Some(&b.slab.blocks));
            let freed = before - class.free.len();
            class.blocks -= freed;
            held[place as usize] -= freed * size;
            *idle -= freed * size;
            class.blocks > 0
        });
    }
}

/// Small sizes get four classes per power of two. Large ones are rounded to 64 KiB, unless they
/// have to `share` slabs.
fn class_size(bytes: usize, share: bool) -> usize {
    let step = if bytes > SMALL && !share { 64 << 10 } else { bytes.next_power_of_two() / 8 };
    bytes.next_multiple_of(step.max(BLOCK_ALIGNMENT))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn classes_are_aligned_and_waste_at_most_a_quarter() {
        for bytes in (4..34).flat_map(|bit| [(1 << bit) - 15, 1 << bit, (1 << bit) + 16]) {
            for share in [false, true] {
                let size = class_size(bytes, share);
                assert!(size >= bytes && size <= bytes + (bytes / 4).max(255), "{bytes} in {size}");
                assert_eq!(size % BLOCK_ALIGNMENT, 0);
                assert_eq!(class_size(size, share), size);
            }
        }
    }
}
