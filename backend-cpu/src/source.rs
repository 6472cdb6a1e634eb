//! The one way to compute a plan's rows. Every terminal reads them through a [`Source`].

use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use zipwise_core::element::row::{self, Row, Shapes};
use zipwise_core::error::Result;
use zipwise_core::ir::Program;
use zipwise_core::lang::trace;
use zipwise_core::memory::bind::Bind;
use zipwise_core::plan::{Steps, trace_row};

use crate::block::{Block, Room, block_rows, lay_out};
use crate::fusing::Fusing;
use crate::lanes::Chooser;
use crate::native;
use crate::schedule::{Failure, Rows, lock, pieces};

/// After this many rows, a thread looks whether another has met a fault.
pub(crate) const ROWS_BETWEEN_LOOKS: usize = 1 << 16;

/// Where computed rows go.
#[derive(Clone, Copy)]
pub(crate) struct Sink<'a> {
    pub(crate) columns: &'a [*mut u8],
    pub(crate) kept: *mut bool,
    /// The element that the first row goes to.
    pub(crate) at: usize,
}

impl Sink<'_> {
    /// The same, for the row that is `rows` further on.
    pub(crate) fn after(self, rows: usize) -> Self {
        Sink { at: self.at + rows, ..self }
    }
}

/// A plan, whatever its type.
pub(crate) trait AnyPlan: Bind {
    /// Whether computing a row changes an input.
    fn is_in_place(&self) -> bool;

    /// Records its row function. Like the native copies, that has no fast math.
    fn program(&self) -> Result<Program>;

    /// Computes rows with the native copies of its kernels.
    ///
    /// # Safety
    ///
    /// As for [`Source::compute`].
    unsafe fn native(&self, range: Range<usize>, sink: Sink<'_>) -> Result<(), Failure>;
}

impl<P: Steps> AnyPlan for P {
    fn is_in_place(&self) -> bool {
        P::IN_PLACE
    }

    fn program(&self) -> Result<Program> {
        trace::program(false, &|| trace_row(self))
    }

    unsafe fn native(&self, range: Range<usize>, sink: Sink<'_>) -> Result<(), Failure> {
        // SAFETY: the caller gave these rows of the plan to this thread alone, and `sink` has room for them.
        unsafe { native::rows(self, range, sink) }
    }
}

/// The rows of one call's plan, which any thread may compute.
///
/// Once a row has failed, rows above it are not worth computing. Asking for them may give that
/// failure instead, whose row is then below the range.
pub(crate) struct Source<'a> {
    plan: &'a dyn AnyPlan,
    /// If rows may be computed in lanes.
    chooser: Option<Chooser>,
    shapes: Shapes,
    filtered: bool,
    /// The lowest failure so far, and its row.
    failure: (Mutex<Option<Failure>>, AtomicUsize),
}

impl<'a> Source<'a> {
    /// The rows of `plan`.
    ///
    /// # Safety
    ///
    /// The plan must have been prepared with columns of `rows` elements, which stay valid for `'a`.
    #[inline]
    pub(crate) unsafe fn new<P: Steps>(plan: &'a P, rows: Rows<'_>) -> Self {
        row::assert_values::<P::Columns>();
        let failure = (Mutex::new(None), AtomicUsize::new(usize::MAX));
        let chooser = Chooser::new(typeid::of::<P>(), rows);
        Source {
            plan,
            chooser,
            shapes: row::shapes::<P::Columns>(),
            filtered: P::FILTERED,
            failure,
        }
    }

    /// The most rows in one of its [blocks](Source::blocks): a power of two.
    pub(crate) fn block_rows(&self) -> usize {
        block_rows(&self.shapes)
    }

    /// Computes `range` into `columns` from element `at` on, up to the first row that faults. If the
    /// plan has a filter, `kept` gets each row's flag likewise, and a dropped row is zero bytes.
    ///
    /// # Safety
    ///
    /// The range must be within the plan's rows, and nothing else may be computing one of them. Those
    /// elements must be valid to write, in a column of each of the plan's types, and of any flags.
    pub(crate) unsafe fn compute(
        &self,
        range: Range<usize>,
        columns: &[*mut u8],
        kept: *mut bool,
        at: usize,
    ) -> Result<(), Failure> {
        let sink = Sink { columns, kept, at };
        pieces(range.clone(), ROWS_BETWEEN_LOOKS).try_for_each(|piece| {
            self.unless_failed(piece.start)?;
            let sink = sink.after(piece.start - range.start);
            // SAFETY: the caller gave these rows of the plan to this thread alone, with columns that have room for them.
            let outcome = unsafe {
                match &self.chooser {
                    Some(chooser) => chooser.compute(self.plan, piece, sink),
                    None => self.plan.native(piece, sink),
                }
            };
            outcome.inspect_err(|failure| self.fail(failure))
        })
    }

    /// Appends the rows of `range` to `buffer`.
    ///
    /// # Safety
    ///
    /// The range must be within the plan's rows, which are of `R`. It has no filter and no update.
    pub(crate) unsafe fn append<R: Row>(
        &self,
        range: Range<usize>,
        buffer: &mut Vec<R>,
    ) -> Result<(), Failure> {
        let (first, len) = (range.start, range.len());
        buffer.reserve(len);
        let room = buffer.spare_capacity_mut();
        // SAFETY: there is room for the rows, and each is written before it counts. A row of one column
        // has that column's bytes.
        unsafe {
            if const { R::SIZES[0] == size_of::<R>() } {
                self.compute(range, &[room.as_mut_ptr().cast()], std::ptr::null_mut(), 0)?;
            } else {
                self.blocks(range, &mut |block| {
                    let rows = block.rows.start - first..block.rows.end - first;
                    load_rows(block.columns(), &mut room[rows]);
                    Ok(())
                })?;
            }
            buffer.set_len(buffer.len() + len);
        }
        Ok(())
    }

    /// Computes `range` a block at a time, and gives each to `read`, in order. That includes the rows
    /// before a fault. Blocks start at multiples of [`Source::block_rows`] from the range's start.
    ///
    /// # Safety
    ///
    /// The range must be within the plan's rows, and nothing else may be computing one of them.
    pub(crate) unsafe fn blocks(
        &self,
        range: Range<usize>,
        read: &mut dyn FnMut(&Block<'_>) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let len = self.block_rows();
        // SAFETY: the pieces make up `range`, which the caller gave to this thread alone.
        unsafe { self.blocks_of(len.min(range.len()), &mut pieces(range, len), read) }
    }

    /// [`Source::blocks`] for these `blocks`, none of which may have more than `len` rows.
    pub(crate) unsafe fn blocks_of(
        &self,
        len: usize,
        blocks: &mut dyn Iterator<Item = Range<usize>>,
        read: &mut dyn FnMut(&Block<'_>) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let mut room = Room::new();
        let starts = &lay_out(&mut room, &self.shapes, len);
        let (kept, columns) = starts.split_last().expect("the flags are last");
        for rows in blocks {
            // SAFETY: the caller gave these rows of the plan to this thread alone, and the room is laid out for this many.
            let outcome = unsafe { self.compute(rows.clone(), columns, kept.cast(), 0) };
            let end = outcome.map_or_else(|Failure(row, _)| row, |()| rows.end);
            if rows.start < end {
                let block = Block { rows: rows.start..end, starts, filtered: self.filtered };
                read(&block).inspect_err(|failure| self.fail(failure))?;
            }
            outcome?;
        }
        Ok(())
    }

    /// Has `work` take a range of at most [`ROWS_BETWEEN_LOOKS`] rows, fused or not.
    pub(crate) fn either_way(
        &self,
        fusing: Fusing,
        range: &Range<usize>,
        work: &mut dyn FnMut(bool) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        self.unless_failed(range.start)?;
        fusing.run(range.len(), work).inspect_err(|failure| self.fail(failure))
    }

    /// Notes a failure, so that threads with higher rows stop.
    fn fail(&self, failure: &Failure) {
        let mut lowest = lock(&self.failure.0);
        if failure.0 < self.failure.1.fetch_min(failure.0, Ordering::Relaxed) {
            *lowest = Some(*failure);
        }
    }

    fn unless_failed(&self, row: usize) -> Result<(), Failure> {
        match self.failure.1.load(Ordering::Relaxed) < row {
            true => lock(&self.failure.0).map_or(Ok(()), Err),
            false => Ok(()),
        }
    }
}

/// # Safety
///
/// `columns` must hold an `R` for each of `rows`.
#[inline(never)]
unsafe fn load_rows<R: Row>(columns: &[*mut u8], rows: &mut [MaybeUninit<R>]) {
    for (at, row) in rows.iter_mut().enumerate() {
        // SAFETY: the caller's columns have row `at`.
        row.write(unsafe { R::load(columns, at) });
    }
}
