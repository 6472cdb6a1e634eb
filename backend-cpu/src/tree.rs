//! The balanced tree, built from left to right.

use smallvec::SmallVec;
use zipwise_core::error::fault::Fault;

use crate::schedule::Failure;

/// Combines two neighbours, the left one first.
pub(crate) type Combine<'a, V> = dyn Fn(V, V) -> Result<V, Fault> + Sync + 'a;

/// Takes subtrees of one size, but for a smaller last one, and combines each node as soon as it is
/// whole. A node that faults is blamed on its last row, so faults come in the order of their rows.
pub(crate) struct Tree<'a, V> {
    combine: &'a Combine<'a, V>,
    /// The roots of the whole subtrees so far, largest first.
    roots: SmallVec<[V; 2]>,
    count: usize,
    last_row: usize,
}

impl<'a, V: Copy> Tree<'a, V> {
    pub(crate) fn new(combine: &'a Combine<'a, V>) -> Self {
        Tree { combine, roots: SmallVec::new(), count: 0, last_row: 0 }
    }

    /// Adds the subtree that ends with `last_row`.
    pub(crate) fn push(&mut self, subtree: V, last_row: usize) -> Result<(), Failure> {
        self.roots.push(subtree);
        (self.count, self.last_row) = (self.count + 1, last_row);
        (0..self.count.trailing_zeros()).try_for_each(|_| self.merge())
    }

    /// The root, if anything was added.
    pub(crate) fn finish(mut self) -> Result<Option<V>, Failure> {
        (1..self.roots.len()).try_for_each(|_| self.merge())?;
        Ok(self.roots.pop())
    }

    fn merge(&mut self) -> Result<(), Failure> {
        if let [.., left, right] = &mut self.roots[..] {
            *left = (self.combine)(*left, *right).map_err(|fault| Failure(self.last_row, fault))?;
            self.roots.pop();
        }
        Ok(())
    }
}
