//! The prefixes of some nodes, in the order of a scan.
//!
//! Each row gets the *block* that ends at it: the tree of as many rows as the largest power of two
//! that divides its position plus one. The prefix that ends at a row is the prefix before that
//! block, merged with the block. One pass finds the tree of each chunk, and so the prefixes between
//! chunks. A second finds those within them.

use std::ops::Range;
use std::sync::Mutex;

use zipwise_core::fault::Fault;

use crate::reduce::pieces;
use crate::schedule::{Failure, Rows, lock};

/// The rows whose blocks stay in registers.
const GROUP: usize = 8;

/// How nodes are made and merged.
pub(super) trait Nodes: Sync {
    type Node: Copy + Send + Sync;

    fn leaf(&self, row: usize) -> Result<Self::Node, Fault>;

    fn merge(&self, left: Self::Node, right: Self::Node) -> Result<Self::Node, Fault>;
}

/// The whole blocks so far, largest first, each with the prefix that ends at it.
struct Stack<N> {
    blocks: Vec<(N, N)>,
    count: usize,
    /// The prefix before the first block.
    before: Option<N>,
}

impl<N: Copy> Stack<N> {
    fn new(before: Option<N>) -> Self {
        Stack { blocks: Vec::new(), count: 0, before }
    }

    /// Adds a subtree, and gives the prefix that ends at it. If that is `known`, it is not computed.
    #[inline(always)]
    fn push(
        &mut self,
        nodes: &impl Nodes<Node = N>,
        mut block: N,
        known: Option<N>,
    ) -> Result<N, Fault> {
        for _ in 0..self.count.trailing_ones() {
            let (left, _) = self.blocks.pop().expect("each set bit of the count is a block");
            block = nodes.merge(left, block)?;
        }
        let prefix = match (known, self.blocks.last().map(|last| last.1).or(self.before)) {
            (Some(known), _) => known,
            (None, Some(before)) => nodes.merge(before, block)?,
            (None, None) => block,
        };
        self.blocks.push((block, prefix));
        self.count += 1;
        Ok(prefix)
    }
}

/// What is known after the first pass.
pub(super) struct Chunks<N> {
    chunk: usize,
    /// The prefix that ends at each whole chunk.
    prefixes: Vec<N>,
}

/// The second pass over a range of rows, which calls [`Chunks::visit`].
type Finish<'a, N> = dyn Fn(&Chunks<N>, Range<usize>) -> Result<(), Failure> + Sync + 'a;

/// Scans `rows` rows.
pub(super) fn scan<S: Nodes>(
    nodes: &S,
    rows: Rows<'_>,
    finish: &Finish<'_, S::Node>,
) -> Result<(), Failure> {
    let chunk = rows.chunk().max(8 * GROUP);
    let roots = Mutex::new(vec![None; rows.len / chunk]);
    let mut outcome = Rows { len: rows.len / chunk * chunk, progress: None }.run(chunk, &|range| {
        pieces(range, chunk).try_for_each(|range| {
            let root = walk::<false, S>(nodes, range.clone(), [None; 2], &mut |_, _, _, _| {})?;
            lock(&roots)[range.start / chunk] = root;
            Ok(())
        })
    });
    let (mut stack, mut prefixes) = (Stack::new(None), Vec::new());
    for root in lock(&roots).iter().map_while(|root| *root) {
        match stack.push(nodes, root, None) {
            Ok(prefix) => prefixes.push(prefix),
            Err(fault) => {
                outcome = Err(Failure((prefixes.len() + 1) * chunk - 1, fault));
                break;
            }
        }
    }
    // A prefix may fault in a row before the first fault of a block.
    let rows = outcome.map_or_else(|Failure(len, _)| Rows { len, progress: None }, |()| rows);
    let chunks = Chunks { chunk, prefixes };
    rows.run(chunk, &|range| finish(&chunks, range)).and(outcome)
}

impl<N: Copy> Chunks<N> {
    /// Visits each row of `range` with its leaf, the prefix before it and the one that ends at it.
    #[inline(always)]
    pub(super) fn visit(
        &self,
        nodes: &impl Nodes<Node = N>,
        range: Range<usize>,
        mut visit: impl FnMut(usize, N, Option<N>, N),
    ) -> Result<(), Failure> {
        for range in pieces(range, self.chunk) {
            let at = range.start / self.chunk;
            let before = at.checked_sub(1).map(|at| self.prefixes[at]);
            let after = self.prefixes.get(at).copied().filter(|_| range.len() == self.chunk);
            walk::<true, _>(nodes, range, [before, after], &mut visit)?;
        }
        Ok(())
    }
}

/// Builds the blocks of a chunk in the order of their rows, and gives the largest. With `PREFIXES`
/// it also visits each row, given the prefix before the chunk, and after it if it is whole.
#[inline(always)]
fn walk<const PREFIXES: bool, S: Nodes>(
    nodes: &S,
    range: Range<usize>,
    [mut before, after]: [Option<S::Node>; 2],
    visit: &mut impl FnMut(usize, S::Node, Option<S::Node>, S::Node),
) -> Result<Option<S::Node>, Failure> {
    let mut stack = Stack::new(before);
    for first in range.clone().step_by(GROUP) {
        let (mut blocks, mut prefixes) = ([None; GROUP], [before; GROUP]);
        for at in 0..GROUP {
            let row = first + at;
            if row == range.end {
                return Ok(None);
            }
            let mut step = || {
                let leaf = nodes.leaf(row)?;
                let mut block = leaf;
                for level in 0..at.trailing_ones() {
                    block = blocks[at - (1 << level)]
                        .map_or(Ok(block), |left| nodes.merge(left, block))?;
                }
                (blocks[at], prefixes[at]) = (Some(block), before);
                let prefix = match prefixes[at & (at + 1)] {
                    _ if at + 1 == GROUP => {
                        let known = after.filter(|_| row + 1 == range.end);
                        stack.push(nodes, block, if PREFIXES { known } else { Some(block) })?
                    }
                    Some(left) if PREFIXES => nodes.merge(left, block)?,
                    _ => block,
                };
                visit(row, leaf, before.replace(prefix), prefix);
                Ok(())
            };
            step().map_err(|fault| Failure(row, fault))?;
        }
    }
    Ok(stack.blocks.first().map(|largest| largest.0))
}
