//! The balanced tree, built from left to right.

use std::ops::Range;

use smallvec::SmallVec;
use zipwise_core::error::fault::Fault;

use crate::schedule::Failure;

/// Combines two neighbours, the left one first.
pub(crate) type Combine<'a, V> = dyn Fn(V, V) -> Result<V, Fault> + Sync + 'a;

/// Subtrees in order, each with its rows and its root.
pub(crate) type Subtrees<V> = SmallVec<[(Range<usize>, V); 8]>;

/// `range` as the fewest subtrees of at most `most` rows, which is a power of two.
pub(crate) fn subtrees(mut range: Range<usize>, most: usize) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        let (start, len) =
            (range.start, range.len().min(1 << (range.start | most).trailing_zeros()));
        range.start += len;
        (len > 0).then_some(start..start + len)
    })
}

/// Takes neighbouring subtrees, and combines each node as soon as it is whole. A node that faults is
/// blamed on its last row, so faults come in the order of their rows.
pub(crate) struct Tree<'a, V> {
    combine: &'a Combine<'a, V>,
    /// Those whose parents are not whole yet.
    pub(crate) roots: Subtrees<V>,
}

impl<'a, V: Copy> Tree<'a, V> {
    pub(crate) fn new(combine: &'a Combine<'a, V>) -> Self {
        Tree { combine, roots: SmallVec::new() }
    }

    /// Adds the subtree of `rows`.
    pub(crate) fn push(&mut self, rows: Range<usize>, root: V) -> Result<(), Failure> {
        self.roots.push((rows, root));
        while let [.., (left, _), (right, _)] = &self.roots[..]
            && left.len() == right.len()
            && left.start & left.len() == 0
        {
            self.merge()?;
        }
        Ok(())
    }

    /// The root, if anything was added.
    pub(crate) fn finish(mut self) -> Result<Option<V>, Failure> {
        (1..self.roots.len()).try_for_each(|_| self.merge())?;
        Ok(self.roots.pop().map(|(_, root)| root))
    }

    fn merge(&mut self) -> Result<(), Failure> {
        if let [.., (rows, left), (Range { end, .. }, right)] = &mut self.roots[..] {
            *left = (self.combine)(*left, *right).map_err(|fault| Failure(*end - 1, fault))?;
            rows.end = *end;
            self.roots.pop();
        }
        Ok(())
    }
}
