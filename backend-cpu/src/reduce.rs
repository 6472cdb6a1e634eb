//! Reductions in the order of the balanced tree.
//!
//! A block of rows is halved level by level, each column in a buffer of its own, so that the loop
//! vectorises. Cheap rows are [fused](crate::fusing) instead. The roots of blocks, and then those of threads, go
//! through a [`Tree`].

use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::Mutex;

use frunk::{HList, hlist};
use zipwise_core::element::Element;
use zipwise_core::element::row::{self, Row, Shapes};
use zipwise_core::error::Result;
use zipwise_core::error::fault::Fault;
use zipwise_core::plan::Steps;

use crate::block::{Block, Room, lay_out};
use crate::eights::{Join, LARGEST_FUSED, long_fused_tree};
use crate::fusing::Fusing;
use crate::schedule::{Failure, Rows, lock};
use crate::source::{ROWS_BETWEEN_LOOKS, Source};
use crate::tree::{Combine, Subtrees, Tree, subtrees};

/// Reduces the kept rows of `plan`. Gives `None` if there are none.
///
/// # Safety
///
/// The plan must have been prepared with valid columns of `rows` elements.
pub(crate) unsafe fn reduce<P: Steps>(
    plan: &P,
    rows: Rows<'_>,
    combine: impl Fn(P::Columns, P::Columns) -> Result<P::Columns, Fault> + Sync,
) -> Result<Option<P::Columns>> {
    // SAFETY: the caller has prepared `plan` with columns of `rows` elements.
    let source = unsafe { Source::new(plan, rows) };
    if const { !P::FILTERED } {
        let combine = |Every(left), Every(right)| combine(left, right).map(Every);
        let leaf = |row: Option<_>| Every(row.expect("the plan has no filter"));
        // SAFETY: the nodes are the plan's rows.
        let root = unsafe { reduce_nodes((plan, &source), rows, &|_| true, leaf, &combine) }?;
        return Ok(root.map(|Every(row)| row));
    }
    let either = |left, right| match (left, right) {
        (Some(left), Some(right)) => combine(left, right).map(Some),
        (one, None) | (None, one) => Ok(one),
    };
    // SAFETY: as above.
    unsafe { reduce_nodes((plan, &source), rows, &|_| true, |row| row, &either) }
        .map(Option::flatten)
}

/// Reduces the kept rows of `plan` with an operation that cannot fault, and for which `neutral`
/// changes nothing. It stands in for dropped rows, so that no loop has a branch.
///
/// # Safety
///
/// The plan must have been prepared with valid columns of `rows` elements. Zero bytes must be a `T`.
pub(crate) unsafe fn reduce_with_neutral<P: Steps<Columns = HList![T]>, T: Element>(
    plan: &P,
    rows: Rows<'_>,
    neutral: impl Fn() -> T + Sync,
    combine: impl Fn(T, T) -> T + Sync,
) -> Result<Option<T>> {
    // SAFETY: the caller has prepared `plan` with columns of `rows` elements.
    let source = unsafe { Source::new(plan, rows) };
    let fill = |block: &Block<'_>| {
        block.kept().is_none_or(|kept| {
            let start = block.columns()[0].cast();
            // SAFETY: the block has a `T` for each flag, and is ours to overwrite.
            fill_gaps(unsafe { std::slice::from_raw_parts_mut(start, kept.len()) }, kept, neutral())
        })
    };
    let combine = |Every(left): Every<HList![T]>, Every(right): Every<HList![T]>| {
        Ok(Every(hlist![combine(left.head, right.head)]))
    };
    let leaf = |row: Option<_>| Every(row.unwrap_or(hlist![neutral()]));
    // SAFETY: the source's one column is of `T`, and `fill` gives each dropped row a value.
    let root = unsafe { reduce_nodes((plan, &source), rows, &fill, leaf, &combine) }?;
    Ok(root.map(|Every(row)| row.head))
}

vectorized! {
    /// Puts `neutral` in place of each dropped value. Gives whether any is kept.
    fn fill_gaps<T: Copy>(values: &mut [T], kept: &[bool], neutral: T) -> bool {
        let mut any_kept = false;
        for (value, &kept) in values.iter_mut().zip(kept) {
            *value = std::hint::select_unpredictable(kept, *value, neutral);
            any_kept |= kept;
        }
        any_kept
    }
}

/// A node of the tree, as it lies in the columns of a block and in the flags that follow them.
trait Node: Copy + Send {
    type Row: Row;

    /// # Safety
    ///
    /// Element `at` of `starts` must hold a node.
    unsafe fn load(starts: &[*mut u8], at: usize) -> Self;

    /// # Safety
    ///
    /// Element `at` of `starts` must be valid to write.
    unsafe fn store(self, starts: &[*mut u8], at: usize);
}

/// A node that has a row, whatever its flag says.
#[derive(Clone, Copy)]
struct Every<R>(R);

impl<R: Row> Node for Every<R> {
    type Row = R;

    #[inline(always)]
    unsafe fn load(starts: &[*mut u8], at: usize) -> Self {
        // SAFETY: the caller's columns hold a valid row at `at`.
        Every(unsafe { R::load(starts, at) })
    }

    #[inline(always)]
    unsafe fn store(self, starts: &[*mut u8], at: usize) {
        // SAFETY: the caller's columns have room for a row at `at`.
        unsafe { R::store(self.0, starts, at) }
    }
}

impl<R: Row> Node for Option<R> {
    type Row = R;

    #[inline(always)]
    unsafe fn load(starts: &[*mut u8], at: usize) -> Self {
        // SAFETY: the caller's last column has a flag at `at`, and a node whose flag is set has a row.
        unsafe { (*starts[starts.len() - 1].add(at) != 0).then(|| R::load(starts, at)) }
    }

    #[inline(always)]
    unsafe fn store(self, starts: &[*mut u8], at: usize) {
        // SAFETY: the caller's columns have room for a row and its flag at `at`.
        unsafe {
            starts[starts.len() - 1].add(at).write(self.is_some().into());
            self.inspect(|row| R::store(*row, starts, at));
        }
    }
}

/// Writes the parents of this many nodes. Gives false after a fault.
type Halve<'a> = dyn Fn(&[*mut u8], usize, &[*mut u8]) -> bool + Sync + 'a;
/// Makes a block's rows nodes, and gives whether any of them is kept.
type Prepare<'a> = dyn Fn(&Block<'_>) -> bool + Sync + 'a;
/// Gives the root of some rows, unless they have a fault. It gets room for a third as many nodes.
type Fused<'a, N> = dyn Fn(Range<usize>, &mut [MaybeUninit<N>]) -> Option<Root<N>> + Sync + 'a;

/// The rows that are fused at once.
const FUSED_ROWS: usize = 4096;

/// # Safety
///
/// `source` must be the prepared `plan`'s. Once a block of it is prepared, that must hold the `leaf` of each row.
unsafe fn reduce_nodes<P: Steps, N: Node>(
    (plan, source): (&P, &Source<'_>),
    rows: Rows<'_>,
    prepare: &Prepare<'_>,
    leaf: impl Fn(Option<P::Columns>) -> N + Sync,
    combine: &(impl Fn(N, N) -> Result<N, Fault> + Sync),
) -> Result<Option<N>> {
    // SAFETY: the levels hold nodes, and have room for them.
    let halve: &Halve<'_> = &|level, len, parents| unsafe { halve(level, len, parents, combine) };
    // SAFETY: the reducer passes rows of the plan, and only if that updates nothing.
    let fused =
        &|range, room: &mut [_]| unsafe { fused_root(plan, range, room, &leaf, combine).ok()? };
    let fusing = Fusing::of(fused, !P::IN_PLACE && size_of::<N>() <= LARGEST_FUSED, rows);
    let reducer =
        Reducer { shapes: row::shapes::<N::Row>(), prepare, halve, combine, fused, fusing };
    // SAFETY: each prepared block of the caller's `source` holds an `N` for each row.
    unsafe { reducer.reduce(source, rows) }
}

vectorized! {
    /// The root of the `leaf` of each of `rows`. `room` takes a third as many nodes.
    ///
    /// # Safety
    ///
    /// The plan must be prepared with these rows, and must update nothing.
    #[inline(never)]
    pub(crate) unsafe fn fused_root<P: Steps, N: Copy, L: Fn(Option<P::Columns>) -> N, J: Join<N>>(plan: &P, rows: Range<usize>, room: &mut [MaybeUninit<N>], leaf: &L, join: &J) -> Result<Option<Root<N>>, Fault> {
        let mut any_kept = false;
        let root = long_fused_tree(rows, room, #[inline(always)] |at| {
            // SAFETY: the plan has this row, and only reads.
            let row = unsafe { plan.row(at) }?;
            any_kept |= row.is_some();
            Ok(leaf(row))
        }, join)?;
        Ok(root.map(|root| (root, any_kept)))
    }
}

/// What a reduction needs of its operation. Only `halve` and `fused` have that inlined.
struct Reducer<'a, N> {
    shapes: Shapes,
    prepare: &'a Prepare<'a>,
    halve: &'a Halve<'a>,
    combine: &'a Combine<'a, N>,
    fused: &'a Fused<'a, N>,
    fusing: Fusing,
}

/// A subtree's root, and whether any of its rows was kept.
pub(crate) type Root<N> = (N, bool);

impl<N: Node> Reducer<'_, N> {
    unsafe fn reduce(&self, source: &Source<'_>, rows: Rows<'_>) -> Result<Option<N>> {
        let combine = |left: Root<N>, right: Root<N>| {
            Ok(((self.combine)(left.0, right.0)?, left.1 | right.1))
        };
        let block_rows = source.block_rows().min(rows.len.next_power_of_two());
        let found = Mutex::new(Subtrees::new());
        let outcome = rows.run(rows.chunk(), &|range| {
            let mut tree = Tree::new(&combine);
            let outcome = subtrees(range, ROWS_BETWEEN_LOOKS).try_for_each(|mut range| {
                source.either_way(self.fusing, &range.clone(), &mut |is_fused| {
                    if is_fused {
                        self.push_fused(&mut range, &mut tree)?;
                    }
                    // SAFETY: the ranges are disjoint and within the caller's rows.
                    unsafe { self.push_blocks(source, range.clone(), block_rows, &mut tree) }
                })
            });
            lock(&found).extend(tree.roots);
            outcome
        });
        // The subtrees before a failure may combine to an earlier one.
        let (mut tree, mut found) = (Tree::new(&combine), lock(&found));
        let end = outcome.map_or_else(|Failure(row, _)| row, |()| rows.len);
        found.sort_unstable_by_key(|(rows, _)| rows.start);
        for (rows, root) in found.drain(..).take_while(|(rows, _)| rows.end <= end) {
            tree.push(rows, root)?;
        }
        outcome?;
        Ok(tree.finish()?.and_then(|(root, any_kept)| any_kept.then_some(root)))
    }

    /// Adds the first rows of `range` to `tree`, and takes them off it. It stops before a fault.
    fn push_fused(
        &self,
        range: &mut Range<usize>,
        tree: &mut Tree<Root<N>>,
    ) -> Result<(), Failure> {
        let mut room = Box::new_uninit_slice(range.len().min(FUSED_ROWS) / 3);
        for rows in subtrees(range.clone(), FUSED_ROWS) {
            let Some(root) = (self.fused)(rows.clone(), &mut room) else { break };
            range.start = rows.end;
            tree.push(rows, root)?;
        }
        Ok(())
    }

    /// Adds `range` to `tree`, in blocks of at most `block_rows`.
    unsafe fn push_blocks(
        &self,
        source: &Source<'_>,
        range: Range<usize>,
        block_rows: usize,
        tree: &mut Tree<Root<N>>,
    ) -> Result<(), Failure> {
        if range.is_empty() {
            return Ok(());
        }
        let (mut room, mut other) = (Room::new(), Room::new());
        let levels =
            [&mut room, &mut other].map(|room| lay_out(room, &self.shapes, block_rows / 2));
        let mut expected = subtrees(range.clone(), block_rows);
        let read = &mut |block: &Block<'_>| {
            let is_whole = expected.next().as_ref() == Some(&block.rows);
            // SAFETY: the block holds an `N` for each row, and each level has room for half of them.
            let root = unsafe { self.root(block, is_whole, [&levels[0], &levels[1]]) }?;
            root.map_or(Ok(()), |root| tree.push(block.rows.clone(), root))
        };
        // SAFETY: the caller gave these rows to this thread alone, and no block is longer.
        unsafe { source.blocks_of(block_rows, &mut subtrees(range, block_rows), read) }
    }

    /// The root of a block. One that a fault has cut short has none, but may hold an earlier fault.
    unsafe fn root(
        &self,
        block: &Block<'_>,
        is_whole: bool,
        levels: [&[*mut u8]; 2],
    ) -> Result<Option<Root<N>>, Failure> {
        let any_kept = (self.prepare)(block);
        let (mut level, mut len, mut parents) = (block.starts, block.rows.len(), levels);
        while is_whole && len > 1 && (self.halve)(level, len, parents[0]) {
            (level, len, parents) = (parents[0], len.div_ceil(2), [parents[1], parents[0]]);
        }
        if is_whole && len == 1 {
            // SAFETY: each level holds nodes.
            return Ok(Some((unsafe { N::load(level, 0) }, any_kept)));
        }
        // One by one, the leaves show their first fault.
        let mut tree = Tree::new(self.combine);
        for (at, row) in block.rows.clone().enumerate() {
            // SAFETY: the block holds nodes.
            tree.push(row..row + 1, unsafe { N::load(block.starts, at) })?;
        }
        Ok(if is_whole { tree.finish()?.map(|root| (root, any_kept)) } else { None })
    }
}

vectorized! {
    /// Writes the parent of each pair of nodes, and an odd last node as it is. Gives false after a fault.
    unsafe fn halve<N: Node, C: Fn(N, N) -> Result<N, Fault>>(level: &[*mut u8], len: usize, parents: &[*mut u8], combine: &C) -> bool {
        // SAFETY: the level has `len` nodes, and there is room for their parents.
        unsafe {
            for at in 0..len / 2 {
                let Ok(parent) = combine(N::load(level, 2 * at), N::load(level, 2 * at + 1)) else { return false };
                parent.store(parents, at);
            }
            if len % 2 == 1 {
                N::load(level, len - 1).store(parents, len / 2);
            }
        }
        true
    }
}
