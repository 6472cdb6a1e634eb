//! Reductions in the order of the balanced tree.
//!
//! A *block* of rows is computed into a buffer that fits the first cache, and then halved level by
//! level. Both loops vectorise. The roots of blocks, and then of chunks, go through a [`Tree`].

use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::Mutex;

use zipwise_core::error::Result;
use zipwise_core::error::fault::Fault;
use zipwise_core::plan::Steps;

use crate::schedule::{Failure, Rows, lock};
use crate::tree::{Combine, Tree};

/// The size of a block's leaves.
const BLOCK_BYTES: usize = 8 << 10;

/// Reduces the kept rows of `plan`. Gives `None` if there are none.
///
/// # Safety
///
/// The plan must have been prepared with valid columns of `rows` elements.
pub unsafe fn reduce<P: Steps>(
    plan: &P,
    rows: Rows<'_>,
    combine: impl Fn(P::Columns, P::Columns) -> Result<P::Columns, Fault> + Sync,
) -> Result<Option<P::Columns>> {
    if !P::FILTERED {
        // SAFETY: the caller's promise.
        return unsafe { reduce_leaves(plan, rows, &|row| row.expect("no filter"), &combine) };
    }
    let either = |left, right| match (left, right) {
        (Some(left), Some(right)) => combine(left, right).map(Some),
        (one, None) | (None, one) => Ok(one),
    };
    // SAFETY: the caller's promise.
    unsafe { reduce_leaves(plan, rows, &|row| row, &either) }.map(Option::flatten)
}

/// Reduces the `value` of each kept row with an operation that cannot fault, and for which
/// `neutral` changes nothing. It stands in for dropped rows, so that no loop has a branch.
///
/// # Safety
///
/// The plan must have been prepared with valid columns of `rows` elements.
pub unsafe fn reduce_with_neutral<P: Steps, V: Copy + Send + Sync>(
    plan: &P,
    rows: Rows<'_>,
    value: impl Fn(P::Columns) -> V + Sync,
    neutral: V,
    combine: impl Fn(V, V) -> V + Sync,
) -> Result<Option<V>> {
    let leaf = move |row: Option<P::Columns>| row.map_or(neutral, &value);
    // SAFETY: the caller's promise.
    unsafe { reduce_leaves(plan, rows, &leaf, &|left, right| Ok(combine(left, right))) }
}

/// A subtree's root, and whether any of its rows was kept.
type Root<V> = (V, bool);

/// Reduces the rows of a block, given a buffer of twice as many and one for each level.
type Block<'a, V> =
    dyn Fn(Range<usize>, &mut [MaybeUninit<V>]) -> Result<Root<V>, Failure> + Sync + 'a;

unsafe fn reduce_leaves<P: Steps, V: Copy + Send>(
    plan: &P,
    rows: Rows<'_>,
    leaf: &(impl Fn(Option<P::Columns>) -> V + Sync),
    combine: &(impl Fn(V, V) -> Result<V, Fault> + Sync),
) -> Result<Option<V>> {
    // SAFETY: the blocks are disjoint, and within the caller's rows.
    reduce_blocks(
        rows,
        &|range, buffer| unsafe { reduce_block(plan, range, buffer, leaf, combine) },
        combine,
    )
}

fn reduce_blocks<V: Copy + Send>(
    rows: Rows<'_>,
    block: &Block<'_, V>,
    combine: &Combine<'_, V>,
) -> Result<Option<V>> {
    let combine = |left: Root<V>, right: Root<V>| Ok((combine(left.0, right.0)?, left.1 | right.1));
    let chunk = rows.chunk();
    let block_rows = (BLOCK_BYTES / size_of::<V>().max(1)).next_power_of_two().min(chunk);
    let roots = Mutex::new(vec![None; rows.len.div_ceil(chunk)]);
    let outcome = rows.run(chunk, &|range| {
        let mut buffer = Box::new_uninit_slice(2 * block_rows + usize::BITS as usize);
        for chunk_range in pieces(range, chunk) {
            let mut tree = Tree::new(&combine);
            for range in pieces(chunk_range.clone(), block_rows) {
                tree.push(block(range.clone(), &mut buffer)?, range.end - 1)?;
            }
            lock(&roots)[chunk_range.start / chunk] = tree.finish()?;
        }
        Ok(())
    });
    // The chunks before a failure are whole, and may combine to an earlier one.
    let (mut tree, roots) = (Tree::new(&combine), lock(&roots));
    for (root, range) in roots.iter().map_while(|root| *root).zip(pieces(0..rows.len, chunk)) {
        tree.push(root, range.end - 1)?;
    }
    outcome?;
    Ok(tree.finish()?.and_then(|(root, any_kept)| any_kept.then_some(root)))
}

pub(crate) fn pieces(range: Range<usize>, len: usize) -> impl Iterator<Item = Range<usize>> {
    range.clone().step_by(len).map(move |start| start..start.saturating_add(len).min(range.end))
}

vectorized! {
    unsafe fn reduce_block<P: Steps, V: Copy, L: Fn(Option<P::Columns>) -> V, C: Fn(V, V) -> Result<V, Fault> + Sync>(
        plan: &P,
        range: Range<usize>,
        buffer: &mut [MaybeUninit<V>],
        leaf: &L,
        combine: &C,
    ) -> Result<Root<V>, Failure> {
        let (leaves, mut free) = buffer.split_at_mut(range.len());
        let mut any_kept = false;
        for at in 0..leaves.len() {
            // SAFETY: the caller's promise.
            match unsafe { plan.row(range.start + at) } {
                Ok(row) => {
                    any_kept |= row.is_some();
                    leaves[at].write(leaf(row));
                }
                Err(fault) => {
                    // SAFETY: the leaves before this one were written.
                    in_order(unsafe { leaves[..at].assume_init_ref() }, range.start, combine)?;
                    return Err(Failure(range.start + at, fault));
                }
            }
        }
        // SAFETY: every leaf was written.
        let leaves = unsafe { leaves.assume_init_ref() };
        let mut level = leaves;
        while level.len() > 1 {
            let (parents, rest) = free.split_at_mut(level.len().div_ceil(2));
            if !halve(level, parents, combine) {
                let root = in_order(leaves, range.start, combine)?.finish()?;
                return Ok((root.unwrap_or(leaves[0]), any_kept));
            }
            // SAFETY: every parent was written.
            (level, free) = (unsafe { parents.assume_init_ref() }, rest);
        }
        Ok((level[0], any_kept))
    }
}

vectorized! {
    /// Writes the parent of each pair of nodes, and an odd last node as it is. Gives false after a
    /// fault. As a function of its own, it shows the optimiser that the levels do not overlap.
    #[inline(never)]
    fn halve<V: Copy, C: Fn(V, V) -> Result<V, Fault>>(level: &[V], parents: &mut [MaybeUninit<V>], combine: &C) -> bool {
        let (paired, odd) = parents.split_at_mut(level.len() / 2);
        #[expect(clippy::needless_range_loop, reason = "this form is known to vectorise")]
        for at in 0..paired.len() {
            // SAFETY: there are two nodes for each of these parents.
            let (left, right) = unsafe { (*level.get_unchecked(2 * at), *level.get_unchecked(2 * at + 1)) };
            let Ok(parent) = combine(left, right) else { return false };
            paired[at].write(parent);
        }
        if let ([parent], [.., last]) = (odd, level) {
            parent.write(*last);
        }
        true
    }
}

/// Adds leaves one by one, which finds the first fault among them.
#[cold]
fn in_order<'a, V: Copy>(
    leaves: &[V],
    first_row: usize,
    combine: &'a Combine<'a, V>,
) -> Result<Tree<'a, V>, Failure> {
    let mut tree = Tree::new(combine);
    leaves.iter().zip(first_row..).try_for_each(|(leaf, row)| tree.push(*leaf, row))?;
    Ok(tree)
}
