//! How rows are divided into segments.

use std::fmt;
use std::sync::OnceLock;

use frunk::HList;
use zipwise_core::call::Span;
use zipwise_core::element::Typed;
use zipwise_core::element::array::{self, Array};
use zipwise_core::element::row::into_value;
use zipwise_core::error::{ErrorKind, Result, error, row_error};
use zipwise_core::memory::RawArray;
use zipwise_core::memory::bind::rows_of;
use zipwise_core::plan::{ByKernel, Compose, Input, Position, Steps, Widen, indices, zip};

use super::position::position;
use super::store::column;
use crate::device::Device;
use crate::primitives::reduce;
use crate::{Element, kernel, kernel_fn};

/// A division of rows into segments, each of which is reduced, scanned or sorted on its own.
///
/// A segment's result has the bits that the same call gives for that segment alone. Make one once and
/// use it many times: it remembers how to share out its work.
///
/// ```
/// use zipwise::prelude::*;
///
/// let (dev, matrix) = (Device::best()?, vec![1, 2, 3, 10, 20, 30]);
/// let columns = Segments::along(&[2, 3], 0)?;
/// assert_eq!(zip((&matrix,)).sum_segments(&dev, &columns)?.to_vec()?, [11, 22, 33]);
///
/// let uneven = Segments::from_offsets(&dev, &[0_u32, 1, 1, 6])?;
/// assert_eq!(zip((&matrix,)).sum_segments(&dev, &uneven)?.to_vec()?, [1, 0, 65]);
/// assert_eq!(uneven.ids().to_vec(&dev)?, [0, 2, 2, 2, 2, 2]);
/// # Ok::<(), Error>(())
/// ```
pub struct Segments {
    /// Where each starts, and then where the last ends. It is empty if they are `lines`.
    pub(crate) offsets: Array<usize>,
    pub(crate) lines: Lines,
    count: usize,
    rows: usize,
    /// The rows of the longest.
    pub(super) longest: usize,
    /// For listed segments: the spans of each level of a reduction, on their own device and on a
    /// cross-check's CPU.
    pub(super) levels: [OnceLock<Vec<Level>>; 2],
}

/// The spans of one level of a reduction.
type Level = (Array<usize>, usize);

/// Lines of a row-major shape.
#[derive(Clone, Copy, Element)]
pub(crate) struct Lines {
    /// The rows of each.
    pub(super) len: usize,
    /// The distance between them.
    pub(super) inner: usize,
}

// These functions cannot fault, so a call that only looks rows up is queued.

/// The segment of a row, and its rank there.
#[kernel_fn]
pub(crate) fn locate(offsets: &[usize], lines: Lines, row: usize) -> (usize, usize) {
    if offsets.is_empty() {
        let (len, inner) = (lines.len.max(1), lines.inner.max(1));
        let (step, line) = (row / inner, row % inner);
        return ((step / len).wrapping_mul(inner).wrapping_add(line), step % len);
    }
    let segment = offsets.partition_point(|&offset| offset <= row).wrapping_sub(1);
    (segment, row.wrapping_sub(start_of(offsets, segment)))
}

/// The row with `rank` in one of `lines`.
#[kernel_fn]
pub(super) fn row_of_line(lines: Lines, segment: usize, rank: usize) -> usize {
    let inner = lines.inner.max(1);
    let step = (segment / inner).wrapping_mul(lines.len).wrapping_add(rank);
    step.wrapping_mul(inner).wrapping_add(segment % inner)
}

/// Where a listed segment starts, or 0 if there is no such offset.
#[kernel_fn]
pub(super) fn start_of(offsets: &[usize], segment: usize) -> usize {
    match offsets.get(segment) {
        Some(offset) => *offset,
        None => 0,
    }
}

impl Segments {
    /// The lines along one `axis` of a row-major `shape`, in row-major order of the other axes.
    ///
    /// # Errors
    ///
    /// If the shape has no such axis, or more cells than a `usize` counts.
    pub fn along(shape: &[usize], axis: usize) -> Result<Segments> {
        let Some((outer, [len, inner @ ..])) = shape.split_at_checked(axis) else {
            let message = format_args!(
                "axis {axis} is past the rank of the shape {shape:?}, which is {}",
                shape.len()
            );
            return Err(error(ErrorKind::InvalidArgument, message));
        };
        if shape.iter().try_fold(1_usize, |cells, &side| cells.checked_mul(side.max(1))).is_none() {
            return Err(error(
                ErrorKind::InvalidArgument,
                format_args!("the shape {shape:?} is too large"),
            ));
        }
        Segments::lines(outer.iter().product(), *len, inner.iter().product())
    }

    pub(super) fn lines(outer: usize, len: usize, inner: usize) -> Result<Segments> {
        let offsets = array::holding(RawArray::on_host(usize::SHAPE, 0)?, &[])?;
        let (lines, count) = (Lines { len, inner }, outer * inner);
        Ok(Segments {
            offsets,
            lines,
            count,
            rows: count * len,
            longest: len,
            levels: Default::default(),
        })
    }

    /// The segments `offsets[i]..offsets[i + 1]`, as in a CSR matrix, for calls on `dev`.
    ///
    /// `offsets` is a column of any unsigned type, on the host or on `dev`. It is copied.
    ///
    /// # Errors
    ///
    /// If there is no offset, the first is not 0, or one is less than the one before. The error's
    /// row is the place of that offset.
    pub fn from_offsets<O, I>(dev: &Device, offsets: O) -> Result<Segments>
    where
        O: Input<Step: Steps<Columns = HList![I]>>,
        I: Position,
    {
        Segments::listed(dev, checked_offsets(dev, O::into_step(offsets))?)
    }

    /// The segments between `offsets`, which are valid.
    pub(super) fn listed(dev: &Device, offsets: Array<usize>) -> Result<Segments> {
        let (dev, count) = (&dev.quiet(), offsets.len() - 1);
        let lens = zip((offsets.slice(..count), offsets.slice(1..))).through(kernel!(
            |start: usize, end: usize| (end.wrapping_sub(start), end.wrapping_sub(start), end)
        ));
        let widen = kernel!(|a: (usize, usize, usize), b: (usize, usize, usize)| (
            a.0.min(b.0),
            a.1.max(b.1),
            b.2
        ));
        let (shortest, longest, rows) =
            reduce(dev, lens, ByKernel(widen))?.map_or((0, 0, 0), into_value);
        if shortest == longest {
            return Segments::lines(count, longest, 1);
        }
        let lines = Lines { len: 0, inner: 1 };
        Ok(Segments { offsets, lines, count, rows, longest, levels: Default::default() })
    }

    /// The number of segments.
    pub fn len(&self) -> usize {
        self.count
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// The number of rows in all segments together.
    pub fn rows(&self) -> usize {
        self.rows
    }

    pub(super) fn is_listed(&self) -> bool {
        !self.offsets.is_empty()
    }

    /// An error unless the segments have the rows of `plan`.
    pub(super) fn expect_to_cover<P: Steps>(&self, plan: &P) -> Result<()> {
        const { assert!(!P::FILTERED, "segments cannot cover a filtered plan: `collect` it first") };
        let (covered, rows) = (self.rows, rows_of(plan));
        if covered == rows {
            return Ok(());
        }
        let message = format_args!("the segments cover {covered} rows, but the plan has {rows}");
        Err(error(ErrorKind::LengthMismatch, message))
    }

    /// The rows of each segment, for the host.
    pub(super) fn on_host(&self) -> Result<impl Fn(usize) -> Span + Sync + use<>> {
        let (offsets, Lines { len, inner }) = (self.offsets.to_vec()?, self.lines);
        Ok(move |at: usize| match offsets.get(at..at + 2) {
            Some(&[start, end]) => Span { start, len: end - start, step: 1 },
            _ => Span { start: at / inner * len * inner + at % inner, len, step: inner },
        })
    }
}

/// A copy of `offsets` on `dev`, if they start at 0 and never fall.
pub(crate) fn checked_offsets<I: Position>(
    dev: &Device,
    offsets: impl Steps<Columns = HList![I]>,
) -> Result<Array<usize>> {
    let dev = &dev.quiet();
    check(dev, column(dev, offsets.apply(Widen))?)
}

fn check(dev: &Device, offsets: Array<usize>) -> Result<Array<usize>> {
    if offsets.is_empty() {
        return Err(error(
            ErrorKind::InvalidArgument,
            "there are no offsets: even for no segments, the first is 0",
        ));
    }
    let is_wrong =
        kernel!(|at: usize| if at == 0 { offsets[0] != 0 } else { offsets[at] < offsets[at - 1] });
    let Some(at) = position(dev, indices(offsets.len()).through(is_wrong))? else {
        return Ok(offsets);
    };
    let message = match offsets.slice(at.saturating_sub(1)..=at).to_vec()?[..] {
        [before, own] => format!("offset {at} is {own}, which is less than the {before} before it"),
        ref first => format!("offset 0 is {}, but offsets start at 0", first[0]),
    };
    Err(row_error(ErrorKind::InvalidArgument, at, message))
}

impl fmt::Debug for Segments {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Segments").field("len", &self.count).field("rows", &self.rows).finish()
    }
}
