//! Rows whose number is not known beforehand, and the compaction that makes such rows.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::Mutex;

use rayon::prelude::*;
use smallvec::SmallVec;
use zipwise_core::element::row::{self, Row, Shapes};
use zipwise_core::error::fault::{Cause, Fault};
use zipwise_core::error::{Error, ErrorKind, Result, error};
use zipwise_core::memory::HostBuffer;
use zipwise_core::plan::{Columns, Steps};

use super::Work;
use super::elements::{Starts, new_columns};
use crate::block::Block;
use crate::schedule::{Failure, Rows, lock};
use crate::source::Source;

/// The size of a piece, which fits the second cache.
const PIECE_BYTES: usize = 64 << 10;
/// Copying less than this is not worth waking threads for.
const PARALLEL_BYTES: usize = 512 << 10;

/// Every so many pieces, this many bytes must be left for each thread. The small allocations of a
/// call end the process if they fail, so the pieces have to be the first to lack memory.
const MARGIN: (usize, usize) = (16, 1 << 20);

/// Rows in order, in many allocations.
pub(super) struct Pieces {
    pub(super) shapes: Shapes,
    pub(super) list: Vec<Piece>,
}

pub(super) struct Piece {
    /// The source row at which its writer started.
    origin: usize,
    pub(super) len: usize,
    /// The rows in `bytes` before those that count.
    dropped: usize,
    /// The elements of each column in turn, not aligned.
    bytes: Vec<MaybeUninit<u8>>,
}

impl Pieces {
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
        let mut rest = &piece.bytes[..];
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
        if self.list.iter().map(|piece| piece.bytes.len()).sum::<usize>() < PARALLEL_BYTES {
            self.list.iter().zip(&places).for_each(copy);
        } else {
            self.list.par_iter().zip(&places).for_each(copy);
        }
    }
}

/// Takes pieces from many threads.
pub(super) struct Collector {
    shapes: Shapes,
    /// An error once memory has run out.
    list: Mutex<Result<Vec<Piece>>>,
}

impl Collector {
    pub(super) fn new(shapes: Shapes) -> Collector {
        Collector { shapes, list: Mutex::new(Ok(Vec::new())) }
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
        lock(&self.list).as_ref().map(drop).map_err(|_| Failure(0, Fault::here(Cause::FOUND)))
    }

    fn fail(&self, error: Error) {
        *lock(&self.list) = Err(error);
    }

    /// The rows, unless memory ran out or else `outcome` is a failure.
    pub(super) fn finish(self, outcome: Result<(), Failure>) -> Result<Pieces> {
        let mut list = std::mem::replace(&mut *lock(&self.list), Ok(Vec::new()))?;
        outcome?;
        list.sort_by_key(|piece| piece.origin);
        Ok(Pieces { shapes: self.shapes, list })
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
        let mut bytes = Vec::new();
        if bytes.try_reserve_exact(sizes().sum()).is_err() {
            return collector.fail(no_room());
        }
        for (size, start) in sizes().zip(starts) {
            // SAFETY: the column has room for `len` elements, and the type allows padding.
            bytes.extend_from_slice(unsafe { std::slice::from_raw_parts(start.cast(), size) });
        }
        let mut guard = lock(&collector.list);
        let (Ok(list), 1..) = (&mut *guard, len) else { return };
        if list.try_reserve(1).is_err() || (list.len() + 1) % MARGIN.0 == 0 && !has_margin() {
            *guard = Err(no_room());
        } else {
            list.push(Piece { origin, len, dropped: 0, bytes });
        }
    }
}

fn no_room() -> Error {
    error(ErrorKind::OutOfMemory, "out of host memory for the rows that were kept")
}

fn has_margin() -> bool {
    let mut probe = Vec::<u8>::new();
    let fits = probe.try_reserve_exact(MARGIN.1 * (rayon::current_num_threads() + 1)).is_ok();
    std::hint::black_box(probe);
    fits
}

fn count(flags: &[bool]) -> usize {
    flags.iter().filter(|&&flag| flag).count()
}

/// Copies the elements of `size` bytes whose flags are set, and gives their number. It takes no
/// branch, which could not be predicted.
///
/// # Safety
///
/// Both ends must have room for an element for each flag, and must not overlap.
unsafe fn squeeze(size: usize, from: *const u8, to: *mut u8, kept: &[bool]) -> usize {
    let run = |size: usize| {
        let mut next = 0;
        for (at, &kept) in kept.iter().enumerate() {
            // SAFETY: `next` is at most `at`, which is the place of a flag.
            unsafe { to.add(next * size).copy_from_nonoverlapping(from.add(at * size), size) };
            next += usize::from(kept);
        }
        next
    };
    // A constant size makes each copy one instruction.
    match size {
        1 => run(1),
        2 => run(2),
        4 => run(4),
        8 => run(8),
        _ => run(size),
    }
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
