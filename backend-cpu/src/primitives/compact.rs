//! Rows whose number is not known beforehand, and the compaction that makes such rows.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::{Mutex, OnceLock};

use rayon::prelude::*;
use smallvec::SmallVec;
use zipwise_core::element::Typed;
use zipwise_core::element::row::{self, Row, Shapes};
use zipwise_core::error::fault::{Cause, Fault};
use zipwise_core::error::{Error, ErrorKind, Result, error};
use zipwise_core::memory::HostBuffer;
use zipwise_core::plan::{Columns, Steps};

use super::Work;
use super::elements::{Starts, new_columns};
use super::squeeze::squeeze;
use crate::block::Block;
use crate::schedule::{Failure, Rows, lock};
use crate::source::Source;

/// The size of a piece, which fits the second cache.
const PIECE_BYTES: usize = 64 << 10;
/// Copying less than this is not worth waking threads for.
const PARALLEL_BYTES: usize = 512 << 10;

/// Pieces lie in *slabs*, which are large enough for huge pages. Each is this many times as large as
/// the one before, up to this many bytes, which the allocator still reuses. If memory is short, one is as large
/// as its piece.
const SLABS: (usize, usize) = (2, 8 << 20);
/// A call's first slabs are so small that asking for the margin would take longer than filling them.
const UNASKED: usize = 6;
/// Beside the slabs, this many bytes must be left for each thread. The small allocations of a call end
/// the process if they fail, so the slabs have to be the first to lack memory.
const MARGIN: usize = 1 << 20;

/// Rows in order, in many allocations.
pub(super) struct Pieces {
    pub(super) shapes: Shapes,
    pub(super) list: Vec<Piece>,
    slabs: Vec<HostBuffer>,
    /// The bytes of the last slab that pieces have.
    used: usize,
}

pub(super) struct Piece {
    /// The source row at which its writer started.
    origin: usize,
    pub(super) len: usize,
    /// The rows in `bytes` before those that count.
    dropped: usize,
    /// The slab, and the bytes in it: the elements of each column in turn, not aligned.
    bytes: (usize, Range<usize>),
}

impl Pieces {
    fn new(shapes: Shapes) -> Pieces {
        Pieces { shapes, list: Vec::new(), slabs: Vec::new(), used: 0 }
    }

    /// Adds a piece of `len` rows, and gives the place of its `bytes`.
    fn add(&mut self, origin: usize, len: usize, bytes: usize) -> Result<*mut u8> {
        let last = self.slabs.last().map(HostBuffer::bytes);
        if last.is_none_or(|last| self.used + bytes > last) {
            let size = (last.unwrap_or(0) * SLABS.0).min(SLABS.1).max(bytes);
            let slab = |size| {
                HostBuffer::new(u8::SHAPE, size)
                    .ok()
                    .filter(|_| self.slabs.len() < UNASKED || has_margin())
            };
            self.slabs.push(slab(size).or_else(|| slab(bytes)).ok_or_else(no_room)?);
            self.used = 0;
        }
        self.list.try_reserve(1).map_err(|_| no_room())?;
        let (slab, start) = (self.slabs.len() - 1, self.used);
        self.used += bytes;
        self.list.push(Piece { origin, len, dropped: 0, bytes: (slab, start..self.used) });
        Ok(self.slabs[slab].start().wrapping_add(start))
    }

    /// How many rows there are.
    pub(super) fn rows(&self) -> usize {
        self.list.iter().map(|piece| piece.len).sum()
    }

    /// Drops the first row that came from the range of source rows at `origin`, which has one.
    pub(super) fn drop_first_from(&mut self, origin: usize) {
        let at = self.list.partition_point(|piece| piece.origin < origin);
        self.list[at].len -= 1;
        self.list[at].dropped += 1;
    }

    /// The size of an element and the bytes, for each column of `piece`.
    pub(super) fn columns<'a>(
        &'a self,
        piece: &'a Piece,
    ) -> impl Iterator<Item = (usize, &'a [MaybeUninit<u8>])> {
        let (slab, bytes) = (&self.slabs[piece.bytes.0], piece.bytes.1.clone());
        assert!(bytes.end <= slab.bytes());
        // SAFETY: the bytes are within the slab, which stays borrowed, and their writer has finished.
        let mut rest = unsafe {
            std::slice::from_raw_parts(slab.start().add(bytes.start).cast(), bytes.len())
        };
        let sizes = self.shapes.iter().map(|shape| shape.size());
        sizes.map(move |size| {
            let column;
            (column, rest) = rest[size * piece.dropped..].split_at(size * piece.len);
            (size, column)
        })
    }

    /// The rows in one place. With a `first` row, they follow it, and the last is left out.
    pub(super) fn into_columns<R: Row>(self, first: Option<R>) -> Result<Columns<R>> {
        assert!(
            self.shapes
                .iter()
                .map(|shape| shape.size())
                .eq(row::shapes::<R>().iter().map(|s| s.size()))
        );
        // SAFETY: the pieces were collected from rows of `R`, and with `first` they fill the columns.
        unsafe {
            new_columns(self.rows(), |outputs| {
                first.filter(|_| self.rows() > 0).inspect(|&row| R::store(row, outputs.get(), 0));
                self.write(outputs, first.is_some().into());
                Ok(())
            })
        }
    }

    /// Copies the rows to `outputs` from the position `skipped` on, as far as they fit.
    ///
    /// # Safety
    ///
    /// For each column, `outputs` must point to [`Pieces::rows`] elements that nothing else accesses.
    unsafe fn write(&self, outputs: Starts<'_>, skipped: usize) {
        let (rows, mut next) = (self.rows(), skipped);
        let place = |piece: &Piece| {
            next += piece.len;
            (next - piece.len).min(rows)..next.min(rows)
        };
        let places: Vec<_> = self.list.iter().map(place).collect();
        let copy = |(piece, place): (&Piece, &Range<usize>)| {
            for ((size, bytes), start) in self.columns(piece).zip(outputs.get()) {
                let (from, len) = (bytes.as_ptr().cast::<u8>(), place.len() * size);
                // SAFETY: the places are disjoint and within the outputs, and none is longer than
                // its piece.
                unsafe { from.copy_to_nonoverlapping(start.add(place.start * size), len) };
            }
        };
        if self.list.iter().map(|piece| piece.bytes.1.len()).sum::<usize>() < PARALLEL_BYTES {
            self.list.iter().zip(&places).for_each(copy);
        } else {
            self.list.par_iter().zip(&places).for_each(copy);
        }
    }
}

/// Takes pieces from many threads.
pub(super) struct Collector {
    shapes: Shapes,
    pieces: Mutex<Pieces>,
    /// The error, once memory has run out.
    error: OnceLock<Error>,
}

impl Collector {
    pub(super) fn new(shapes: Shapes) -> Collector {
        Collector {
            pieces: Mutex::new(Pieces::new(shapes.clone())),
            error: OnceLock::new(),
            shapes,
        }
    }

    /// Has `fill` write the rows that come from the source rows `range`. Once memory has run out, it
    /// gives a failure that stops every thread, and [`Collector::finish`] has the error.
    pub(super) fn collect(
        &self,
        range: &Range<usize>,
        fill: &mut dyn FnMut(&mut Writer) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let row_bytes: usize = self.shapes.iter().map(|shape| shape.size()).sum();
        let capacity = (PIECE_BYTES / row_bytes.max(1)).min(range.len()).max(1);
        let buffers = self.shapes.iter().map(|shape| HostBuffer::new(shape, capacity));
        match buffers.collect::<Result<SmallVec<[_; 4]>>>() {
            Ok(buffers) => {
                let starts: SmallVec<[_; 4]> = buffers.iter().map(HostBuffer::start).collect();
                let (origin, starts) = (range.start, &starts[..]);
                let mut writer = Writer { collector: self, origin, starts, capacity, len: 0 };
                fill(&mut writer)?;
                writer.flush();
            }
            Err(error) => self.fail(error),
        }
        self.has_room()
    }

    /// A failure in the first row, if memory has run out.
    pub(super) fn has_room(&self) -> Result<(), Failure> {
        self.error.get().map_or(Ok(()), |_| Err(Failure(0, Fault::here(Cause::FOUND))))
    }

    fn fail(&self, error: Error) {
        _ = self.error.set(error);
    }

    /// The rows, unless memory ran out or else `outcome` is a failure.
    pub(super) fn finish(self, outcome: Result<(), Failure>) -> Result<Pieces> {
        self.error.into_inner().map_or(Ok(()), Err)?;
        outcome?;
        let mut pieces = std::mem::replace(&mut *lock(&self.pieces), Pieces::new(self.shapes));
        pieces.list.sort_by_key(|piece| piece.origin);
        Ok(pieces)
    }
}

/// Gathers one thread's rows until they fill a piece.
#[derive(Clone, Copy)]
pub(super) struct Writer<'a> {
    pub(super) collector: &'a Collector,
    origin: usize,
    starts: &'a [*mut u8],
    capacity: usize,
    /// Below `capacity`.
    len: usize,
}

impl Writer<'_> {
    /// Appends `row` if it is `wanted`. That takes no branch, which could not be predicted.
    ///
    /// # Safety
    ///
    /// The collector must have been made for the shapes of `R`.
    #[inline(always)]
    pub(super) unsafe fn push<R: Row>(&mut self, row: R, wanted: bool) {
        // SAFETY: each column has room for `capacity` elements of its type.
        unsafe { Row::store(row, self.starts, self.len) };
        self.len += usize::from(wanted);
        if self.len == self.capacity {
            self.flush();
            self.len = 0;
        }
    }

    /// Appends the kept rows of `block`.
    ///
    /// # Safety
    ///
    /// The collector must have been made for the shapes of its columns.
    unsafe fn append(&mut self, block: &Block<'_>) {
        let mut done = 0;
        while done < block.rows.len() {
            let rows = (block.rows.len() - done).min(self.capacity - self.len);
            let kept = block.kept().map(|kept| &kept[done..][..rows]);
            let mut count =
                kept.map_or(rows, |kept| if self.starts.is_empty() { count(kept) } else { 0 });
            for ((shape, from), to) in
                self.collector.shapes.iter().zip(block.columns()).zip(self.starts)
            {
                let size = shape.size();
                // SAFETY: the block has `rows` elements from `done` on, and the column has room for them.
                unsafe {
                    let (from, to) = (from.add(done * size), to.add(self.len * size));
                    match kept {
                        Some(kept) => count = squeeze(size, from, to, kept),
                        None => to.copy_from_nonoverlapping(from, rows * size),
                    }
                }
            }
            (done, self.len) = (done + rows, self.len + count);
            // Flushing early keeps the steps long.
            if self.len > self.capacity / 8 * 7 {
                self.flush();
                self.len = 0;
            }
        }
    }

    #[cold]
    fn flush(self) {
        let Writer { collector, origin, starts, len, .. } = self;
        let sizes = || collector.shapes.iter().map(|shape| shape.size() * len);
        if len == 0 || collector.has_room().is_err() {
            return;
        }
        let place = lock(&collector.pieces).add(origin, len, sizes().sum());
        let Ok(mut place) = place.map_err(|error| collector.fail(error)) else { return };
        for (size, &start) in sizes().zip(starts) {
            // SAFETY: the column has `len` elements. The place is ours, and lives as long as the collector.
            unsafe { place.copy_from_nonoverlapping(start, size) };
            place = place.wrapping_add(size);
        }
    }
}

fn no_room() -> Error {
    error(ErrorKind::OutOfMemory, "out of host memory for the rows that were kept")
}

fn has_margin() -> bool {
    let mut probe = Vec::<u8>::new();
    let fits = probe.try_reserve_exact(MARGIN * (rayon::current_num_threads() + 1)).is_ok();
    std::hint::black_box(probe);
    fits
}

fn count(flags: &[bool]) -> usize {
    flags.iter().filter(|&&flag| flag).count()
}

impl<P: Steps> Work<'_, P> {
    /// The kept rows.
    pub fn compact(&self) -> Result<Columns<P::Columns>> {
        self.kept_pieces()?.into_columns(None)
    }

    /// The kept rows, which are not copied if there is no filter.
    pub(super) fn collect(&self) -> Result<Columns<P::Columns>> {
        if const { P::FILTERED } {
            return self.compact();
        }
        // SAFETY: the plan is prepared, and without a filter a map writes every row of the new columns.
        unsafe { new_columns(self.rows.len, |to| crate::map::map(self.plan, self.rows, to.get())) }
    }

    pub(super) fn kept_pieces(&self) -> Result<Pieces> {
        // SAFETY: the source has these rows, and these are its shapes.
        unsafe { kept_pieces(&self.source(), self.rows, row::shapes::<P::Columns>()) }
    }
}

unsafe fn kept_pieces(source: &Source<'_>, rows: Rows<'_>, shapes: Shapes) -> Result<Pieces> {
    // SAFETY: the ranges are disjoint and within the source's rows, and the shapes are its own.
    collect(rows, shapes, &|range, writer| unsafe {
        source.blocks(range, &mut |block| {
            writer.append(block);
            writer.collector.has_room()
        })
    })
}

type Fill<'a> = dyn Fn(Range<usize>, &mut Writer) -> Result<(), Failure> + Sync + 'a;

/// Has `fill` write the rows of each range of source rows.
pub(super) fn collect(rows: Rows<'_>, shapes: Shapes, fill: &Fill<'_>) -> Result<Pieces> {
    let collector = Collector::new(shapes);
    let outcome = rows
        .run(rows.chunk(), &|range| collector.collect(&range, &mut |to| fill(range.clone(), to)));
    collector.finish(outcome)
}
