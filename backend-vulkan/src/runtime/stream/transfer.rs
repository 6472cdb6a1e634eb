//! Copies between host memory and buffers.

use std::mem::MaybeUninit;
use std::sync::atomic::Ordering;

use bytemuck::Pod;
use zipwise_core::call::Memory;
use zipwise_core::error::Result;
use zipwise_core::memory::{Bytes, Storage};

use super::copy::{BULK_BYTES, Exchange};
use super::{Access, Lane, Walk, Work};
use crate::runtime::gpu::{Buffer, MAX_UPDATE};
use crate::runtime::memory::Place;

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    ToHost,
    ToDevice,
}

impl Buffer {
    /// The value at byte `offset`, once the commands that use this buffer have run.
    pub(crate) fn read_value<T: Pod>(&self, offset: usize) -> Result<T> {
        let mut value = [T::zeroed()];
        self.read_values(offset, &mut value)?;
        Ok(if self.is_stale() { T::zeroed() } else { value[0] })
    }

    /// Whether the driver runs nothing, so that a result is whatever its memory last held.
    fn is_stale(&self) -> bool {
        self.gpu.context().driver.only_compiles
    }

    /// [`Buffer::read_value`] for consecutive values.
    pub(crate) fn read_values<T: Pod>(&self, offset: usize, out: &mut [T]) -> Result<()> {
        // SAFETY: the pointer and length are those of a unique slice, and any bytes are a valid `T`.
        unsafe {
            self.transfer(offset, out.as_mut_ptr().cast(), size_of_val(out), Direction::ToHost)
        }
    }

    /// # Safety
    ///
    /// `host` must be valid for `bytes` bytes: to write if they go there, else to read.
    unsafe fn transfer(
        &self,
        offset: usize,
        host: *mut u8,
        bytes: usize,
        to: Direction,
    ) -> Result<()> {
        assert!(offset <= self.len() && bytes <= self.len() - offset, "bytes outside the buffer");
        if !self.is_mapped() {
            return self.stage(offset, host, bytes, to);
        }
        self.gpu.context().queue.wait(self.last_use())?;
        let mut host = host;
        for span in self.spans(offset, bytes) {
            let bytes_going = |way| if to == way { span.len() } else { 0 };
            let exchange = Exchange {
                mapped: span.host_pointer(),
                drain: (host, bytes_going(Direction::ToHost)),
                fill: (host, bytes_going(Direction::ToDevice)),
                bulk: bytes >= BULK_BYTES,
            };
            // SAFETY: the caller vouches for `host`. The span is mapped, and the device is done.
            unsafe { Exchange::run_all(&[exchange]) };
            host = host.wrapping_add(span.len());
        }
        self.count(bytes, to);
        Ok(())
    }

    /// Streams the bytes through pinned memory, as a kernel's host operands are.
    fn stage(&self, offset: usize, host: *mut u8, bytes: usize, to: Direction) -> Result<()> {
        let (on_host, on_device) = match to {
            Direction::ToHost => (Access::Write, Access::Read),
            Direction::ToDevice => (Access::Read, Access::Write),
        };
        let lanes = [
            Lane { memory: Memory::Host(host), stride: 1, access: on_host },
            Lane::device(self, offset, 1, on_device),
        ];
        let skew = lanes[1].skew(self.gpu.limits());
        let walk = Walk {
            rows: bytes,
            lanes: &lanes,
            granule: 1,
            max_rows: bytes,
            progress: None,
            work: Work::LIGHT,
        };
        self.gpu.walk_in_runs(&walk, Some(1), &mut |piece| {
            let chunk = piece.ranges[0].slice(0, piece.rows);
            let array = piece.ranges[1].slice(skew, piece.rows);
            match to {
                Direction::ToHost => self.gpu.copy(array, chunk),
                Direction::ToDevice => self.gpu.copy(chunk, array),
            }
        })
    }

    /// Queues copying `bytes` bytes from `offset` on to an offset in another buffer.
    pub(crate) fn copy_to(&self, offset: usize, bytes: usize, to: (&Buffer, usize)) -> Result<()> {
        let mut done = 0;
        for from in self.spans(offset, bytes) {
            let start = done;
            for to in to.0.spans(to.1 + start, from.len()) {
                self.gpu.copy(from.slice(done - start, to.len()), to)?;
                done += to.len();
            }
        }
        Ok(())
    }

    /// Counts the user's data, and not the few bytes of results and fault records.
    fn count(&self, bytes: usize, to: Direction) {
        let counters = &self.gpu.context().counters;
        let counter =
            if to == Direction::ToHost { &counters.downloaded } else { &counters.uploaded };
        if self.place() == Place::Device {
            counter.fetch_add(bytes as u64, Ordering::Relaxed);
        }
    }
}

impl Storage for Buffer {
    fn device_id(&self) -> u64 {
        self.gpu.id()
    }

    fn device_name(&self) -> &str {
        self.gpu.name()
    }

    fn read(&self, offset: usize, out: &mut Bytes) -> Result<()> {
        let _span = tracing::debug_span!("download", bytes = out.len()).entered();
        // SAFETY: the pointer and length are those of a unique slice.
        unsafe { self.transfer(offset, out.as_mut_ptr().cast(), out.len(), Direction::ToHost) }?;
        if self.is_stale() {
            out.fill(MaybeUninit::new(0));
        }
        Ok(())
    }

    fn duplicate(&self, offset: usize, bytes: usize) -> Result<Box<dyn Storage>> {
        let copy = self.gpu.buffer(bytes)?;
        self.copy_to(offset, bytes, (&copy, 0))?;
        Ok(Box::new(copy))
    }

    fn write(&self, offset: usize, bytes: &Bytes) -> Result<()> {
        let _span = tracing::debug_span!("upload", bytes = bytes.len()).entered();
        let fits_inline =
            (1..=MAX_UPDATE).contains(&bytes.len()) && (offset | bytes.len()) & 3 == 0;
        let writable_now =
            self.is_mapped() && self.last_use() <= self.gpu.context().queue.completed();
        if writable_now || !fits_inline {
            let host = bytes.as_ptr().cast::<u8>().cast_mut();
            // SAFETY: the pointer and length are those of a slice, which is only read.
            return unsafe { self.transfer(offset, host, bytes.len(), Direction::ToDevice) };
        }
        let mut rest: &[MaybeUninit<u8>] = bytes;
        for span in self.spans(offset, bytes.len()) {
            self.gpu.update(span, &rest[..span.len()])?;
            rest = &rest[span.len()..];
        }
        self.count(bytes.len(), Direction::ToDevice);
        Ok(())
    }
}
