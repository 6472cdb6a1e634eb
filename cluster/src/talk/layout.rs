//! Which rank holds which rows.

use std::ops::Range;

/// The rows of each rank.
pub(crate) struct Layout {
    /// The first row of each rank, and then the number of all.
    starts: Vec<usize>,
    rank: usize,
}

impl Layout {
    /// That of ranks with these `lens`, as `rank` sees it.
    pub(crate) fn of(lens: impl IntoIterator<Item = usize>, rank: usize) -> Layout {
        let mut starts = vec![0];
        lens.into_iter().for_each(|len| starts.push(starts[starts.len() - 1] + len));
        Layout { starts, rank }
    }

    /// The rows of `rank`, if `size` ranks share `rows` evenly. The first ones take what is left over.
    pub(crate) fn even_share(rows: usize, rank: usize, size: usize) -> Range<usize> {
        let start = |rank: usize| rank * (rows / size) + rank.min(rows % size);
        start(rank)..start(rank + 1)
    }

    /// The rows of each rank.
    pub(crate) fn shares(&self) -> impl Iterator<Item = Range<usize>> {
        self.starts.windows(2).map(|pair| pair[0]..pair[1])
    }

    /// The rows of this rank.
    pub(crate) fn own(&self) -> Range<usize> {
        self.starts[self.rank]..self.starts[self.rank + 1]
    }

    pub(crate) fn total(&self) -> usize {
        self.starts[self.starts.len() - 1]
    }

    /// The rank that holds `row`, and the row's place there.
    pub(crate) fn locate(&self, row: usize) -> (usize, usize) {
        let rank = self.starts.partition_point(|&start| start <= row) - 1;
        (rank, row - self.starts[rank])
    }
}
