//! Rows whose number is not known beforehand, and the compaction that makes such rows.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::Mutex;

use rayon::prelude::*;
use smallvec::SmallVec;
use zipwise_core::element::row::{self, Row, Shapes};
use zipwise_core::error::{Error, ErrorKind, Result, error};
use zipwise_core::memory::HostBuffer;
use zipwise_core::plan::Steps;

use super::Columns;
use crate::schedule::{Failure, Rows, lock};

/// The size of a piece, which fits the second cache.
const PIECE_BYTES: usize = 64 << 10;
/// Copying less than this is not worth waking threads for.
const PARALLEL_BYTES: usize = 512 << 10;

/// Rows in order, in many allocations.
pub struct Pieces {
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
    pub fn rows(&self) -> usize {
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

    /// Copies the rows to `outputs` from the position `skipped` on, as far as they fit.
    ///
    /// # Safety
    ///
    /// For each column, `outputs` must point to [`Pieces::rows`] elements that nothing else accesses.
    pub unsafe fn write(&self, outputs: &[*mut u8], skipped: usize) {
        let (outputs, rows, mut next) = (Columns(outputs), self.rows(), skipped);
        let place = |piece: &Piece| {
            next += piece.len;
            (next - piece.len).min(rows)..next.min(rows)
        };
        let places: Vec<_> = self.list.iter().map(place).collect();
        let copy = |(piece, place): (&Piece, &Range<usize>)| {
            for ((size, bytes), start) in self.columns(piece).zip(outputs.starts()) {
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

    /// Has `fill` write the rows that come from the source rows `range`, unless memory has run out.
    pub(super) fn collect(
        &self,
        range: &Range<usize>,
        fill: &mut dyn FnMut(&mut Writer) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let row_bytes: usize = self.shapes.iter().map(|shape| shape.size()).sum();
        let capacity = (PIECE_BYTES / row_bytes.max(1)).min(range.len()).max(1);
        let buffers = self.shapes.iter().map(|shape| HostBuffer::new(shape, capacity));
        match buffers.collect::<Result<SmallVec<[_; 4]>>>() {
            Ok(_) if lock(&self.list).is_err() => {}
            Ok(buffers) => {
                let starts: SmallVec<[_; 4]> = buffers.iter().map(HostBuffer::start).collect();
                let mut writer = Writer {
                    collector: self,
                    origin: range.start,
                    starts: &starts,
                    capacity,
                    len: 0,
                };
                fill(&mut writer)?;
                writer.flush();
            }
            Err(error) => self.fail(error),
        }
        Ok(())
    }

    fn fail(&self, error: Error) {
        *lock(&self.list) = Err(error);
    }

    pub(super) fn finish(self) -> Result<Pieces> {
        let mut list = std::mem::replace(&mut *lock(&self.list), Ok(Vec::new()))?;
        list.sort_by_key(|piece| piece.origin);
        Ok(Pieces { shapes: self.shapes, list })
    }
}

/// Gathers one thread's rows until they fill a piece.
#[derive(Clone, Copy)]
pub(super) struct Writer<'a> {
    collector: &'a Collector,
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

    #[cold]
    fn flush(self) {
        let Writer { collector, origin, starts, len, .. } = self;
        let sizes = || collector.shapes.iter().map(|shape| shape.size() * len);
        let mut bytes = Vec::new();
        if bytes.try_reserve_exact(sizes().sum()).is_err() {
            let message = "out of host memory for the rows that were kept";
            return collector.fail(error(ErrorKind::OutOfMemory, message));
        }
        for (size, start) in sizes().zip(starts) {
            // SAFETY: the column has room for `len` elements, and the type allows padding.
            bytes.extend_from_slice(unsafe { std::slice::from_raw_parts(start.cast(), size) });
        }
        if let (Ok(list), 1..) = (&mut *lock(&collector.list), len) {
            list.push(Piece { origin, len, dropped: 0, bytes });
        }
    }
}

/// Computes the kept rows of `plan`, each once.
///
/// # Safety
///
/// The plan must have been prepared with valid columns of `rows` elements.
pub unsafe fn compact<P: Steps>(plan: &P, rows: Rows<'_>) -> Result<Pieces> {
    // SAFETY: the ranges are disjoint and within the caller's rows, and the shapes are the plan's.
    collect(rows, row::shapes::<P::Columns>(), &|range, writer| unsafe {
        compact_range(plan, range, writer)
    })
}

type Fill<'a> = dyn Fn(Range<usize>, &mut Writer) -> Result<(), Failure> + Sync + 'a;

/// Has `fill` write the rows of each range of source rows.
pub(super) fn collect(rows: Rows<'_>, shapes: Shapes, fill: &Fill<'_>) -> Result<Pieces> {
    let collector = Collector::new(shapes);
    rows.run(rows.chunk(), &|range| collector.collect(&range, &mut |to| fill(range.clone(), to)))?;
    collector.finish()
}

vectorized! {
    unsafe fn compact_range<P: Steps>(plan: &P, range: Range<usize>, writer: &mut Writer) -> Result<(), Failure> {
        let (mut local, mut latest) = (*writer, None);
        for at in range {
            // SAFETY: the caller's promise.
            let row = unsafe { plan.row(at) }.map_err(|fault| Failure(at, fault))?;
            latest = std::hint::select_unpredictable(row.is_some(), row, latest);
            if let Some(latest) = latest {
                // SAFETY: as above.
                unsafe { local.push(latest, row.is_some()) };
            }
        }
        *writer = local;
        Ok(())
    }
}
