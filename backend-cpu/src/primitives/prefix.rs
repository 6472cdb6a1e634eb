//! The prefixes of some nodes, in the order of a scan.
//!
//! Each row gets the *block* that ends at it: the tree of as many rows as the largest power of two
//! that divides its position plus one. The prefix that ends at a row is the prefix before that
//! block, merged with the block. One pass finds the tree of each chunk, and so the prefixes between
//! chunks. A second finds those within them. Both take a *batch* of rows at a time through a buffer,
//! level by level, in loops that vectorise.

use std::ops::Range;
use std::sync::Mutex;

use zipwise_core::error::fault::Fault;

use crate::schedule::{Failure, Rows, lock, pieces};

/// The size of a batch's leaves, which fit the first cache with all the levels above them.
const BATCH_BYTES: usize = 8 << 10;

/// How nodes are made and merged.
pub(super) trait Nodes: Sync {
    type Node: Copy + Send + Sync;

    /// Appends the leaf of each of `rows`.
    fn leaves(&self, rows: Range<usize>, leaves: &mut Vec<Self::Node>) -> Result<(), Fault>;

    fn merge(&self, left: Self::Node, right: Self::Node) -> Result<Self::Node, Fault>;

    /// The tree of a whole chunk.
    fn root(&self, chunk: Range<usize>) -> Result<Self::Node, Failure>
    where
        Self: Sized,
    {
        tree(self, chunk)
    }

    /// Faults wherever making the output of a row does, given its leaf and the prefix that ends at it.
    fn finish(&self, leaf: Self::Node, prefix: Self::Node) -> Result<(), Fault>;
}

/// The whole blocks so far, largest first, each with the prefix that ends at it.
struct Stack<N> {
    blocks: Vec<(N, N)>,
    count: usize,
    /// The prefix before the first block.
    before: Option<N>,
}

impl<N: Copy + Send + Sync> Stack<N> {
    fn new(before: Option<N>) -> Self {
        Stack { blocks: Vec::new(), count: 0, before }
    }

    /// The prefix that ends at the last block.
    fn prefix(&self) -> Option<N> {
        self.blocks.last().map(|last| last.1).or(self.before)
    }

    /// Adds a subtree, and gives the prefix that ends at it. If that is `known`, it is not computed.
    fn push(
        &mut self,
        nodes: &dyn Nodes<Node = N>,
        mut block: N,
        known: Option<N>,
    ) -> Result<N, Fault> {
        for _ in 0..self.count.trailing_ones() {
            let (left, _) = self.blocks.pop().expect("each set bit of the count is a block");
            block = nodes.merge(left, block)?;
        }
        let prefix = match (known, self.prefix()) {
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
    /// The prefix before the first row.
    carry: Option<N>,
    /// The prefix that ends at each whole chunk.
    prefixes: Vec<N>,
}

/// The second pass over a range of rows, which calls [`Chunks::visit`].
type Finish<'a, N> = dyn Fn(&Chunks<N>, Range<usize>) -> Result<(), Failure> + Sync + 'a;

/// Scans `rows` rows, which follow the prefix `carry`.
pub(super) fn scan<S: Nodes>(
    nodes: &S,
    (rows, carry): (Rows<'_>, Option<S::Node>),
    finish: &Finish<'_, S::Node>,
) -> Result<(), Failure> {
    let chunk = rows.chunk().max(batch_rows::<S::Node>());
    let roots = Mutex::new(vec![None; rows.len / chunk]);
    let mut outcome =
        Rows { len: rows.len / chunk * chunk, progress: None, ..rows }.run(chunk, &|range| {
            pieces(range, chunk).try_for_each(|range| {
                let root = nodes.root(range.clone())?;
                lock(&roots)[range.start / chunk] = Some(root);
                Ok(())
            })
        });
    let (mut stack, mut prefixes) = (Stack::new(carry), Vec::new());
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
    let rows =
        outcome.map_or_else(|Failure(len, _)| Rows { len, progress: None, ..rows }, |()| rows);
    let chunks = Chunks { chunk, carry, prefixes };
    rows.run(chunk, &|range| finish(&chunks, range)).and(outcome)
}

impl<N: Copy + Send + Sync> Chunks<N> {
    /// The chunks of `range`, each with the prefix before it and, if it is whole, the one that ends at it.
    pub(super) fn within(
        &self,
        range: Range<usize>,
    ) -> impl Iterator<Item = (Range<usize>, [Option<N>; 2])> {
        pieces(range, self.chunk).map(|range| {
            let at = range.start / self.chunk;
            let before = at.checked_sub(1).map(|at| self.prefixes[at]).or(self.carry);
            let after = self.prefixes.get(at).copied().filter(|_| range.len() == self.chunk);
            (range, [before, after])
        })
    }

    /// Visits each row of `range` with its leaf, the prefix before it and the one that ends at it.
    pub(super) fn visit(
        &self,
        nodes: &impl Nodes<Node = N>,
        range: Range<usize>,
        mut visit: impl FnMut(usize, N, Option<N>, N) -> Result<(), Fault>,
    ) -> Result<(), Failure> {
        let mut levels = Vec::new();
        for (range, [before, after]) in self.within(range) {
            let mut stack = Stack::new(before);
            let scanned = pieces(range.clone(), batch_rows::<N>()).try_for_each(|batch| {
                let (before, root) = (stack.prefix(), build(nodes, batch.clone(), &mut levels)?);
                let end = match before {
                    _ if batch.len() == batch_rows::<N>() => {
                        stack.push(nodes, root, after.filter(|_| batch.end == range.end))?
                    }
                    Some(before) => nodes.merge(before, root)?,
                    None => root,
                };
                descend(nodes, batch, &mut levels, (before, end), &mut visit)
            });
            scanned.map_err(|fault| first_failure(nodes, range, Some([before, after]), fault))?;
        }
        Ok(())
    }
}

fn batch_rows<N>() -> usize {
    (BATCH_BYTES / size_of::<N>().max(8)).next_power_of_two().max(2)
}

/// The tree of a whole chunk, through a buffer.
pub(super) fn tree<S: Nodes>(nodes: &S, chunk: Range<usize>) -> Result<S::Node, Failure> {
    let (mut stack, mut levels) = (Stack::new(None), Vec::new());
    let built = pieces(chunk.clone(), batch_rows::<S::Node>()).try_for_each(|batch| {
        let root = build(nodes, batch, &mut levels)?;
        stack.push(nodes, root, Some(root)).map(drop)
    });
    built.map_err(|fault| first_failure(nodes, chunk, None, fault))?;
    Ok(stack.blocks[0].0)
}

vectorized! {
    /// Fills `levels` with the leaves of `batch`, then with the whole blocks of two rows, of four and
    /// so on. Gives the last, which is the largest block.
    fn build<S: Nodes>(nodes: &S, batch: Range<usize>, levels: &mut Vec<S::Node>) -> Result<S::Node, Fault> {
        levels.clear();
        nodes.leaves(batch.clone(), levels)?;
        levels.extend_from_within(..);
        let (mut level, mut free) = levels.split_at_mut(batch.len());
        while level.len() > 1 {
            let (parents, rest) = free.split_at_mut(level.len() / 2);
            for (parent, &[left, right]) in parents.iter_mut().zip(level.as_chunks().0) {
                *parent = nodes.merge(left, right)?;
            }
            (level, free) = (parents, rest);
        }
        Ok(level[0])
    }
}

vectorized! {
    /// Replaces the blocks in `levels` by the prefixes that end at them, from the top down, and visits
    /// the rows. `ends` are the prefix before the batch, and the one that ends at its largest block.
    fn descend<S: Nodes, V: FnMut(usize, S::Node, Option<S::Node>, S::Node) -> Result<(), Fault>>(
        nodes: &S,
        batch: Range<usize>,
        levels: &mut [S::Node],
        ends: (Option<S::Node>, S::Node),
        visit: &mut V,
    ) -> Result<(), Fault> {
        let ((before, end), len) = (ends, batch.len());
        if len == 1 {
            return visit(batch.start, levels[0], before, end);
        }
        let first = |block| before.map_or(Ok(block), |before| nodes.merge(before, block));
        let mut start: usize = (0..len.ilog2()).map(|level| len >> level).sum();
        levels[start] = end;
        for level in (1..len.ilog2()).rev() {
            let (below, parents) = levels.split_at_mut(start);
            start -= len >> level;
            let (pairs, odd) = below[start..].as_chunks_mut();
            let parents = &parents[..pairs.len()];
            pairs[0] = [first(pairs[0][0])?, parents[0]];
            for ((pair, &before), &after) in pairs[1..].iter_mut().zip(parents).zip(&parents[1..]) {
                *pair = [nodes.merge(before, pair[0])?, after];
            }
            if let [last] = odd {
                *last = nodes.merge(parents[pairs.len() - 1], *last)?;
            }
        }

        let (leaves, parents) = levels.split_at(len);
        let ((pairs, odd), parents) = (leaves.as_chunks(), &parents[..len / 2]);
        let mut visit_pair = |row, [left, right]: [S::Node; 2], before, between, after| {
            visit(row, left, before, between)?;
            visit(row + 1, right, Some(between), after)
        };
        visit_pair(batch.start, pairs[0], before, first(pairs[0][0])?, parents[0])?;
        for at in 1..pairs.len().min(parents.len()) {
            let between = nodes.merge(parents[at - 1], pairs[at][0])?;
            visit_pair(batch.start + 2 * at, pairs[at], Some(parents[at - 1]), between, parents[at])?;
        }
        if let [last] = *odd {
            let before = parents[pairs.len() - 1];
            visit(batch.end - 1, last, Some(before), nodes.merge(before, last)?)?;
        }
        Ok(())
    }
}

/// Goes through a chunk that has `some` fault row by row, which finds its first. Prefixes count only
/// if there are `ends`: the one before the chunk, and the one after it if it is whole.
#[cold]
fn first_failure<N: Copy + Send + Sync>(
    nodes: &dyn Nodes<Node = N>,
    chunk: Range<usize>,
    ends: Option<[Option<N>; 2]>,
    some: Fault,
) -> Failure {
    let mut stack = Stack::new(ends.and_then(|[before, _]| before));
    let mut leaves = Vec::new();
    let mut add = |row: usize| {
        nodes.leaves(row..row + 1, &mut leaves)?;
        let leaf = leaves.remove(0);
        let known = ends.map_or(Some(leaf), |[_, after]| after.filter(|_| row + 1 == chunk.end));
        let prefix = stack.push(nodes, leaf, known)?;
        ends.map_or(Ok(()), |_| nodes.finish(leaf, prefix))
    };
    let found = chunk.clone().find_map(|row| Some(Failure(row, add(row).err()?)));
    found.unwrap_or(Failure(chunk.start, some))
}
