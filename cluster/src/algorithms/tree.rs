//! The part of the balanced tree that some consecutive rows determine.
//!
//! A *block* is a power of two of rows that starts at a multiple of its length, and so is a subtree
//! whatever the other rows are. Any `n` consecutive rows are at most `2 log n` blocks.

use std::ops::Range;

use zipwise_core::element::row::{self, Row};
use zipwise_core::error::fault::Fault;
use zipwise_core::error::{Error, Result};

use crate::talk::first_of;
use crate::talk::wire::{Wire, Words, bits_of};

/// Combines two rows on the host.
pub(super) type Combine<'a, R> = &'a dyn Fn(R, R) -> Result<R, Fault>;

/// The largest blocks that make up `rows`, in order.
pub(super) fn blocks_of(rows: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let from = move |start: usize| {
        let level = (rows.end - start).checked_ilog2()?.min(start.trailing_zeros());
        Some(start..start + (1 << level))
    };
    std::iter::successors(from(rows.start), move |block| from(block.end))
}

/// A subtree.
#[derive(Clone, Copy)]
pub(super) struct Block<R> {
    pub(super) len: usize,
    /// `None` if a filter drops all its rows.
    pub(super) root: Option<R>,
}

/// The node above `left` and `right`, whose rows end before `end`.
fn join<R>(
    left: Option<R>,
    right: Option<R>,
    end: usize,
    combine: Combine<'_, R>,
) -> Result<Option<R>> {
    match (left, right) {
        (Some(left), Some(right)) => {
            combine(left, right).map(Some).map_err(|fault| fault.at_row(end - 1))
        }
        (one, None) | (None, one) => Ok(one),
    }
}

/// Consecutive rows, as their largest blocks.
#[derive(Clone)]
pub(super) struct Stretch<R> {
    pub(super) rows: Range<usize>,
    blocks: Vec<Block<R>>,
    /// What cut it short. Its blocks may still show a fault in an earlier row, when they meet others.
    pub(super) error: Option<Error>,
}

impl<R: Row> Stretch<R> {
    /// No rows yet, from `start` on.
    pub(super) fn at(start: usize) -> Self {
        Stretch { rows: start..start, blocks: Vec::new(), error: None }
    }

    /// The rows from `start` on, which have these largest blocks or else an error.
    pub(super) fn of(start: usize, blocks: Result<Vec<Block<R>>>) -> Self {
        match blocks {
            Ok(blocks) => {
                let len: usize = blocks.iter().map(|block| block.len).sum();
                Stretch { rows: start..start + len, blocks, error: None }
            }
            Err(error) => Stretch { error: Some(error), ..Stretch::at(start) },
        }
    }

    /// Adds the next block, and combines each node that it completes.
    pub(super) fn push(&mut self, mut block: Block<R>, combine: Combine<'_, R>) -> Result<()> {
        let end = self.rows.end + block.len;
        let is_sibling = |left: &Block<R>, len| left.len == len && (end / len).is_multiple_of(2);
        while let Some(left) = self.blocks.pop_if(|left| is_sibling(left, block.len)) {
            block = Block { len: 2 * block.len, root: join(left.root, block.root, end, combine)? };
        }
        self.blocks.push(block);
        self.rows.end = end;
        Ok(())
    }

    /// These rows, and then those of `next`.
    pub(super) fn then(mut self, next: Self, combine: Combine<'_, R>) -> Self {
        if self.error.is_none() {
            self.error =
                next.blocks.into_iter().try_for_each(|block| self.push(block, combine)).err();
        }
        Stretch { error: first_of(self.error, next.error), ..self }
    }

    /// The tree of its rows, which start at 0.
    pub(super) fn root(self, combine: Combine<'_, R>) -> Result<Option<R>> {
        self.error.map_or(Ok(()), Err)?;
        let mut roots = self.blocks.iter().map(|block| block.root);
        roots.try_rfold(None, |right, left| join(left, right, self.rows.end, combine))
    }
}

/// The rows from 0 on, with the prefix that a scan has after each of their largest blocks.
pub(super) struct Prefixes<R> {
    stretch: Stretch<R>,
    prefixes: Vec<Option<R>>,
}

impl<R: Row> Prefixes<R> {
    /// Those of `stretch`, which starts at 0.
    pub(super) fn of(stretch: &Stretch<R>, combine: Combine<'_, R>) -> Result<Self> {
        stretch.error.clone().map_or(Ok(()), Err)?;
        let mut all = Prefixes { stretch: Stretch::at(0), prefixes: Vec::new() };
        stretch.blocks.iter().try_for_each(|&block| all.push(block, combine))?;
        Ok(all)
    }

    /// The number of rows.
    pub(super) fn len(&self) -> usize {
        self.stretch.rows.end
    }

    /// The prefix of all the rows, if any is kept.
    pub(super) fn last(&self) -> Option<R> {
        self.prefixes.last().copied().flatten()
    }

    /// Adds the next block.
    pub(super) fn push(&mut self, block: Block<R>, combine: Combine<'_, R>) -> Result<()> {
        self.stretch.push(block, combine)?;
        let before = self.stretch.blocks.len() - 1;
        self.prefixes.truncate(before);
        self.prefixes.push(join(
            self.last(),
            self.stretch.blocks[before].root,
            self.len(),
            combine,
        )?);
        Ok(())
    }

    /// What a scan from `init` gives for the last row, which is kept.
    pub(super) fn output(&self, init: R, combine: Combine<'_, R>) -> Result<R> {
        Ok(join(Some(init), self.last(), self.len(), combine)?.unwrap_or(init))
    }
}

impl<R: Row> Wire for Block<R> {
    fn put(&self, words: &mut Vec<u64>) {
        words.extend([self.len as u64, self.root.is_some().into()]);
        words.extend(self.root.iter().flat_map(bits_of));
    }

    fn take(words: &mut Words<'_>) -> Self {
        Block {
            len: usize::take(words),
            root: (usize::take(words) != 0).then(|| row::from_bits(words)),
        }
    }
}

impl<R: Row> Wire for Stretch<R> {
    fn put(&self, words: &mut Vec<u64>) {
        words.extend([self.rows.start as u64, self.rows.end as u64]);
        self.blocks.put(words);
        self.error.put(words);
    }

    fn take(words: &mut Words<'_>) -> Self {
        Stretch {
            rows: usize::take(words)..usize::take(words),
            blocks: Wire::take(words),
            error: Wire::take(words),
        }
    }
}
