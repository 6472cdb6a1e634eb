//! Short runs of rows that are reduced each on its own.

use crate::element::array::ArraySlice;

/// Some rows, evenly spaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    /// The first.
    pub start: usize,
    /// How many there are.
    pub len: usize,
    /// The distance from one to the next.
    pub step: usize,
}

/// The spans that a plan's rows are cut into. None has more than `most` rows, a power of two.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum Spans<'a> {
    /// The rows have the shape `[outer, len, inner]`, and each line along the middle axis is cut every
    /// `most` rows. So the spans have the shape `[outer, len.div_ceil(most), inner]`, or one empty
    /// span for each line if `len` is 0.
    Lines { outer: usize, len: usize, inner: usize, most: usize },
    /// Span `i` is the rows `bounds[i]..bounds[i + 1]`, and the bounds are on the call's device.
    Listed { bounds: ArraySlice<'a, usize>, most: usize },
}

impl Spans<'_> {
    /// How many there are.
    pub fn count(&self) -> usize {
        match *self {
            Spans::Lines { outer, len, inner, most } => outer * len.div_ceil(most).max(1) * inner,
            Spans::Listed { bounds, .. } => bounds.len() - 1,
        }
    }

    /// The most rows of one.
    pub fn most(&self) -> usize {
        let (Spans::Lines { most, .. } | Spans::Listed { most, .. }) = *self;
        most
    }
}
