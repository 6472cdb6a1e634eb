//! Streams host operands through pinned chunks, and reports progress.
//!
//! Shaders work straight on the chunks, so the bus carries data both ways at once and no device
//! memory is needed. While the device works on one slot, the host drains and refills the other.

use std::sync::atomic::Ordering;

use smallvec::SmallVec;
use zipwise_core::error::{ErrorKind, Result};
use zipwise_core::job::Memory;

use super::transfer::HostCopy;
use super::{Access, Buffer, Gpu, Walk};

const SLOTS: usize = 2;
/// The bytes of one slot, all host lanes together, are within these bounds where memory allows.
/// On an H200's host, 24 MiB streamed at 46 GB/s, against 36 for 12 MiB and 41 for 48 MiB.
const SLOT_BYTES: (usize, usize) = (1 << 20, 24 << 20);
/// A job is cut into about this many pieces or more, since its first and last overlap nothing.
const MIN_PIECES: usize = 8;

pub(super) struct Ring<'a> {
    gpu: &'a Gpu,
    walk: &'a Walk<'a>,
    lanes: SmallVec<[HostLane; 4]>,
    slots: SmallVec<[Slot; SLOTS]>,
    /// The rows that a slot holds.
    rows: usize,
    /// The slot of the next piece.
    next: usize,
}

#[derive(Clone, Copy)]
struct HostLane {
    start: *mut u8,
    stride: usize,
    access: Access,
}

struct Slot {
    /// One for each host lane.
    chunks: Vec<Buffer>,
    /// The rows it holds, until they are drained.
    piece: std::ops::Range<usize>,
    /// The batch to wait for before touching it.
    serial: u64,
}

impl<'a> Ring<'a> {
    /// A ring for pieces of whole granules, and at most `most` rows.
    pub(super) fn new(
        gpu: &'a Gpu,
        walk: &'a Walk<'a>,
        granule: usize,
        most: usize,
    ) -> Result<Ring<'a>> {
        let lanes = walk.lanes.iter().filter_map(|lane| match lane.memory {
            Memory::Host(start) => {
                Some(HostLane { start, stride: lane.stride, access: lane.access })
            }
            Memory::Device(..) => None,
        });
        let mut ring =
            Ring { gpu, walk, lanes: lanes.collect(), slots: SmallVec::new(), rows: 0, next: 0 };
        ring.rows = ring.best_rows().max(granule).min(most);
        loop {
            match ring.allocate() {
                Err(cause) if cause.kind() == ErrorKind::OutOfMemory && ring.rows > granule => {
                    ring.slots.clear();
                    ring.rows = ring.rows.next_power_of_two() / 2;
                }
                result => return result.map(|()| ring),
            }
        }
    }

    pub(super) fn rows(&self) -> usize {
        self.rows
    }

    /// A power of two, so that the pool sees few sizes.
    fn best_rows(&self) -> usize {
        let row_bytes: usize = self.lanes.iter().map(|lane| lane.stride).sum();
        if row_bytes == 0 {
            return usize::MAX;
        }
        let budget = self.gpu.context().pool.budget().unwrap_or(usize::MAX);
        let bytes = (self.walk.rows.saturating_mul(row_bytes) / MIN_PIECES)
            .clamp(SLOT_BYTES.0, SLOT_BYTES.1)
            .min(budget / (2 * SLOTS))
            .min(self.gpu.limits().max_range / 2);
        1 << (bytes / row_bytes).max(1).ilog2()
    }

    fn allocate(&mut self) -> Result<()> {
        let rows = self.rows.min(self.walk.rows);
        for _ in 0..self.walk.rows.div_ceil(self.rows).min(SLOTS) {
            let chunks = self.lanes.iter().map(|lane| self.gpu.readback(rows * lane.stride));
            let chunks = chunks.collect::<Result<Vec<_>>>()?;
            let serial = chunks.iter().map(Buffer::last_use).max().unwrap_or(0);
            self.slots.push(Slot { chunks, piece: 0..0, serial });
        }
        Ok(())
    }

    /// Puts these rows of the host inputs in the next slot, and returns its chunks.
    pub(super) fn load(&mut self, first: usize, rows: usize) -> Result<&[Buffer]> {
        self.exchange(first..first + rows)?;
        Ok(&self.slots[self.next].chunks)
    }

    /// Starts the commands queued for the piece just loaded.
    pub(super) fn launch(&mut self) -> Result<()> {
        self.slots[self.next].serial = self.gpu.context().queue.flush()?;
        self.next = (self.next + 1) % self.slots.len();
        Ok(())
    }

    /// Drains the last pieces. With only inputs and no callback, nothing needs to wait for them.
    pub(super) fn finish(mut self) -> Result<()> {
        if let (0, Some(progress)) = (self.walk.rows, self.walk.progress) {
            progress(0, 0);
        }
        if self.walk.progress.is_some() || self.lanes.iter().any(|lane| lane.access != Access::Read)
        {
            for _ in 0..self.slots.len() {
                self.exchange(0..0)?;
                self.next = (self.next + 1) % self.slots.len();
            }
        }
        Ok(())
    }

    /// Waits for the next slot, copies its results out, and copies the rows of `piece` in.
    fn exchange(&mut self, piece: std::ops::Range<usize>) -> Result<()> {
        let _span =
            tracing::trace_span!("exchange", first = piece.start, rows = piece.len()).entered();
        let context = self.gpu.context();
        let slot = &mut self.slots[self.next];
        context.queue.wait(slot.serial)?;
        let done = std::mem::replace(&mut slot.piece, piece.clone());

        let mut copies = SmallVec::<[HostCopy; 8]>::new();
        // A lane that is updated must be drained before it is filled. The rest go with the drains.
        let mut refills = SmallVec::<[HostCopy; 8]>::new();
        for (lane, chunk) in self.lanes.iter().zip(&slot.chunks) {
            let pinned = chunk.whole().host_pointer();
            let host = |row: usize| lane.start.wrapping_add(row * lane.stride);
            let drain =
                HostCopy { from: pinned, to: host(done.start), bytes: done.len() * lane.stride };
            let fill =
                HostCopy { from: host(piece.start), to: pinned, bytes: piece.len() * lane.stride };
            if lane.access != Access::Read {
                context.counters.downloaded.fetch_add(drain.bytes as u64, Ordering::Relaxed);
                copies.push(drain);
            }
            if lane.access != Access::Write {
                context.counters.uploaded.fetch_add(fill.bytes as u64, Ordering::Relaxed);
                if lane.access == Access::Read { copies.push(fill) } else { refills.push(fill) }
            }
        }
        // SAFETY: host lanes are valid for all rows, and those written overlap no other. Each chunk
        // is ours, has room for a piece, and is in one copy per round. The device is done with it.
        unsafe {
            HostCopy::run_all(&copies);
            HostCopy::run_all(&refills);
        }
        if let Some(progress) = self.walk.progress.filter(|_| !done.is_empty()) {
            progress(done.end, self.walk.rows);
        }
        Ok(())
    }
}
