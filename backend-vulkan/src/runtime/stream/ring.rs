//! Streams host operands through pinned chunks, and reports progress.
//!
//! While the device works on one slot of chunks, the host drains and refills the other. Where it
//! can, a shader works straight on a chunk, so that the bus carries data both ways at once. But
//! nothing caches host memory for it: threads that each touch more than 16 bytes fetch every line
//! several times. Such lanes are *relayed* through device memory by copy commands.

use std::sync::atomic::Ordering;

use smallvec::SmallVec;
use zipwise_core::call::Memory;
use zipwise_core::error::{ErrorKind, Result};

use super::copy::{BULK_BYTES, Exchange};
use super::{Access, Lane, Walk};
use crate::runtime::gpu::{Buffer, Gpu, Range};

const SLOTS: usize = 2;
/// The bytes of one slot, all host lanes together, are within these bounds where memory allows.
/// On an H200, a triad streamed at 57 GB/s with 24 MiB, against 51 with 12 MiB and 48 with 6 MiB.
const SLOT_BYTES: (usize, usize) = (8 << 20, 24 << 20);
/// A job is cut into about this many pieces or more, since its first and last overlap nothing.
const MIN_PIECES: usize = 8;
/// A lane of fewer bytes is not worth the commands that relay it.
const RELAY_BYTES: usize = 128 << 10;

pub(super) struct Ring<'a> {
    gpu: &'a Gpu,
    walk: &'a Walk<'a>,
    lanes: SmallVec<[HostLane; 4]>,
    slots: SmallVec<[Slot; SLOTS]>,
    /// For each host lane, its device memory if it is relayed. Commands run in order, so the slots
    /// share it.
    relays: Vec<Option<Buffer>>,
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
    relayed: bool,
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
    /// A ring for pieces of whole granules, and at most `most` rows. `run` is that of
    /// [`Gpu::walk_in_runs`].
    pub(super) fn new(
        gpu: &'a Gpu,
        walk: &'a Walk<'a>,
        run: Option<usize>,
        granule: usize,
        most: usize,
    ) -> Result<Ring<'a>> {
        let lanes = walk.lanes.iter().filter_map(|&Lane { memory, stride, access }| {
            let Memory::Host(start) = memory else { return None };
            let one_access = run.is_some_and(|run| 16_usize.is_multiple_of(run * stride));
            let relayed =
                !one_access && !gpu.shares_host_memory() && walk.rows * stride >= RELAY_BYTES;
            Some(HostLane { start, stride, access, relayed })
        });
        let (lanes, slots, relays) = (lanes.collect(), SmallVec::new(), Vec::new());
        let mut ring = Ring { gpu, walk, lanes, slots, relays, rows: 0, next: 0 };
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
        let relay = |lane: &HostLane| lane.relayed.then(|| self.gpu.buffer(rows * lane.stride));
        self.relays =
            self.lanes.iter().map(|lane| relay(lane).transpose()).collect::<Result<_>>()?;
        Ok(())
    }

    /// Puts these rows of the host inputs in the next slot, and returns what to bind for each host
    /// lane.
    pub(super) fn load(&mut self, first: usize, rows: usize) -> Result<SmallVec<[&Buffer; 4]>> {
        self.exchange(first..first + rows)?;
        for (chunk, relay) in self.relayed(Access::Write) {
            self.gpu.copy(chunk, relay)?;
        }
        let chunks = self.slots[self.next].chunks.iter().zip(&self.relays);
        Ok(chunks.map(|(chunk, relay)| relay.as_ref().unwrap_or(chunk)).collect())
    }

    /// The loaded piece in its chunk and in its relay, for each relayed lane but those of `except`.
    fn relayed(&self, except: Access) -> impl Iterator<Item = (Range<'_>, Range<'_>)> {
        let Slot { chunks, piece, .. } = &self.slots[self.next];
        let lanes = self.lanes.iter().zip(chunks).zip(&self.relays);
        lanes.filter_map(move |((lane, chunk), relay)| {
            let relay = relay.as_ref().filter(|_| lane.access != except)?;
            let bytes = piece.len() * lane.stride;
            Some((chunk.whole().slice(0, bytes), relay.whole().slice(0, bytes)))
        })
    }

    /// Starts the commands queued for the piece just loaded.
    pub(super) fn launch(&mut self) -> Result<()> {
        for (chunk, relay) in self.relayed(Access::Read) {
            self.gpu.copy(relay, chunk)?;
        }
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

        let mut exchanges = SmallVec::<[Exchange; 8]>::new();
        for (lane, chunk) in self.lanes.iter().zip(&slot.chunks) {
            let host = |row: usize| lane.start.wrapping_add(row * lane.stride);
            let drained = if lane.access == Access::Read { 0 } else { done.len() * lane.stride };
            let filled = if lane.access == Access::Write { 0 } else { piece.len() * lane.stride };
            context.counters.downloaded.fetch_add(drained as u64, Ordering::Relaxed);
            context.counters.uploaded.fetch_add(filled as u64, Ordering::Relaxed);
            exchanges.push(Exchange {
                mapped: chunk.whole().host_pointer(),
                drain: (host(done.start), drained),
                fill: (host(piece.start), filled),
                bulk: self.walk.rows * lane.stride >= BULK_BYTES,
            });
        }
        // SAFETY: host lanes are valid for all rows, and those written overlap no other. The two
        // pieces share no row. Each chunk is ours, has room for a piece, and is idle on the device.
        unsafe { Exchange::run_all(&exchanges) };
        if let Some(progress) = self.walk.progress.filter(|_| !done.is_empty()) {
            progress(done.end, self.walk.rows);
        }
        Ok(())
    }
}
