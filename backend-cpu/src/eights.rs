//! The balanced tree of a few rows, by rounds in which eight nodes become one. Rounds of four
//! take the many rows of a long tree, since those vectorise.

use std::mem::MaybeUninit;
use std::ops::Range;

use zipwise_core::error::fault::Fault;

/// Larger nodes are not fused, since eight of them lie on the stack.
pub(crate) const LARGEST_FUSED: usize = 64;

/// From this many nodes on, vectors pay.
pub(crate) const MANY: usize = 128;

/// Combines two neighbours, the left one first.
pub(crate) trait Join<N>: Fn(N, N) -> Result<N, Fault> {}

impl<N, F: Fn(N, N) -> Result<N, Fault>> Join<N> for F {}

#[inline(always)]
fn four<N: Copy>(nodes: &[N], join: &impl Join<N>) -> Result<N, Fault> {
    join(join(nodes[0], nodes[1])?, join(nodes[2], nodes[3])?)
}

#[inline(always)]
fn eight<N: Copy>(nodes: &[N], join: &impl Join<N>) -> Result<N, Fault> {
    join(four(&nodes[..4], join)?, four(&nodes[4..], join)?)
}

/// The tree of fewer than eight `nodes`, and then of the rows of `tail`.
#[inline(always)]
fn few<N: Copy>(nodes: &[N], mut tail: Option<N>, join: &impl Join<N>) -> Result<Option<N>, Fault> {
    let mut put_before =
        |node| tail.map_or(Ok(node), |tail| join(node, tail)).map(|all| tail = Some(all));
    let len = nodes.len();
    if len & 1 != 0 {
        put_before(nodes[len - 1])?;
    }
    if len & 2 != 0 {
        put_before(join(nodes[len & !3], nodes[(len & !3) + 1])?)?;
    }
    if len & 4 != 0 {
        put_before(four(nodes, join)?)?;
    }
    Ok(tail)
}

/// The tree of `level`, which it overwrites, and then of the rows of `tail`.
#[inline(always)]
pub(crate) fn tree<N: Copy>(
    mut level: &mut [N],
    mut tail: Option<N>,
    join: &impl Join<N>,
) -> Result<Option<N>, Fault> {
    if const { size_of::<N>() > LARGEST_FUSED } {
        return by_pairs(level, tail, join);
    }
    while !level.is_empty() {
        let parents = level.len() / 8;
        tail = few(&level[8 * parents..], tail, join)?;
        for at in 0..parents {
            level[at] = eight(&level[8 * at..][..8], join)?;
        }
        level = &mut level[..parents];
    }
    Ok(tail)
}

vectorized! {
    /// [`tree`] of a `level` that may be long. `room` takes a third as many nodes.
    pub(crate) fn long_tree<N: Copy, J: Join<N>>(level: &mut [N], room: &mut [MaybeUninit<N>], tail: Option<N>, join: &J) -> Result<Option<N>, Fault> {
        let (mut level, mut room, mut tail) = (level, room, tail);
        if const { size_of::<N>() <= LARGEST_FUSED } {
            while level.len() >= MANY {
                let (groups, rest) = level.as_chunks::<4>();
                let (parents, others) = room.split_at_mut(groups.len());
                tail = few(rest, tail, join)?;
                for (parent, nodes) in parents.iter_mut().zip(groups) {
                    parent.write(four(nodes, join)?);
                }
                // SAFETY: the loop has written each.
                (level, room) = (unsafe { parents.assume_init_mut() }, others);
            }
        }
        tree(level, tail, join)
    }
}

/// [`tree`] with few nodes on the stack.
fn by_pairs<N: Copy>(
    level: &mut [N],
    tail: Option<N>,
    join: &impl Join<N>,
) -> Result<Option<N>, Fault> {
    assert!(tail.is_none(), "large nodes are not fused");
    let mut apart = 1;
    while apart < level.len() {
        for left in (0..level.len() - apart).step_by(2 * apart) {
            level[left] = join(level[left], level[left + apart])?;
        }
        apart *= 2;
    }
    Ok(level.first().copied())
}

/// Fills `level` with the tree of each `WIDTH` of `rows`, which is four or eight. Gives it, and the tree of
/// the rows that are left.
#[inline(always)]
fn fused_level<'a, const WIDTH: usize, N: Copy>(
    rows: Range<usize>,
    level: &'a mut [MaybeUninit<N>],
    mut leaf: impl FnMut(usize) -> Result<N, Fault>,
    join: &impl Join<N>,
) -> Result<(&'a mut [N], Option<N>), Fault> {
    let level = &mut level[..rows.len() / WIDTH];
    for (at, parent) in level.iter_mut().enumerate() {
        let mut nodes = [MaybeUninit::uninit(); WIDTH];
        let nodes = leaves(rows.start + WIDTH * at, &mut nodes, &mut leaf)?;
        parent.write(if const { WIDTH == 4 } { four(nodes, join) } else { eight(nodes, join) }?);
    }
    let (mut nodes, rest) = ([MaybeUninit::uninit(); WIDTH], rows.len() % WIDTH);
    let tail = few(leaves(rows.end - rest, &mut nodes[..rest], &mut leaf)?, None, join)?;
    // SAFETY: the loop has written each.
    Ok((unsafe { level.assume_init_mut() }, tail))
}

/// The tree of the `leaf` of each of `rows`. `room` takes a node for each eight.
#[inline(always)]
pub(crate) fn fused_tree<N: Copy>(
    rows: Range<usize>,
    room: &mut [MaybeUninit<N>],
    leaf: impl FnMut(usize) -> Result<N, Fault>,
    join: &impl Join<N>,
) -> Result<Option<N>, Fault> {
    let (level, tail) = fused_level::<8, N>(rows, room, leaf, join)?;
    tree(level, tail, join)
}

/// [`fused_tree`] of `rows` that may be many, for a caller that is vectorised. `room` takes a third as
/// many nodes.
#[inline(always)]
pub(crate) fn long_fused_tree<N: Copy>(
    rows: Range<usize>,
    room: &mut [MaybeUninit<N>],
    leaf: impl FnMut(usize) -> Result<N, Fault>,
    join: &impl Join<N>,
) -> Result<Option<N>, Fault> {
    let (level, room) = room.split_at_mut(rows.len() / 4);
    let (level, tail) = fused_level::<4, N>(rows, level, leaf, join)?;
    long_tree(level, room, tail, join)
}

/// Visits the prefix that ends at each of `rows`, in the order of a scan. Their number is a power of two,
/// and at least eight. `ends` are the prefix before them and the one that ends at them.
#[inline(always)]
pub(crate) fn fused_prefixes<N: Copy>(
    rows: Range<usize>,
    [before, after]: [N; 2],
    mut leaf: impl FnMut(usize) -> Result<N, Fault>,
    join: &impl Join<N>,
    mut visit: impl FnMut(usize, N) -> Result<(), Fault>,
) -> Result<(), Fault> {
    // Above an entry for `before`: the whole blocks so far, each with the prefix that ends at it.
    let (mut stack, mut top, groups) = ([[before; 2]; 64], 0, rows.len() / 8);
    for group in 0..groups {
        let (first, mut nodes) = (rows.start + 8 * group, [MaybeUninit::uninit(); 8]);
        let nodes = leaves(first, &mut nodes, &mut leaf)?;
        let (mut prefix, mut halves) = (stack[top % 64][1], [before; 2]);
        for (half, nodes) in nodes.as_chunks::<4>().0.iter().enumerate() {
            let pair = join(nodes[0], nodes[1])?;
            halves[half] = join(pair, join(nodes[2], nodes[3])?)?;
            let second = join(prefix, pair)?;
            visit(first + 4 * half, join(prefix, nodes[0])?)?;
            visit(first + 4 * half + 1, second)?;
            visit(first + 4 * half + 2, join(second, nodes[2])?)?;
            if half == 0 {
                prefix = join(prefix, halves[0])?;
                visit(first + 3, prefix)?;
            }
        }
        let mut block = join(halves[0], halves[1])?;
        for _ in 0..group.trailing_ones() {
            (block, top) = (join(stack[top % 64][0], block)?, top - 1);
        }
        let prefix = if group + 1 == groups { after } else { join(stack[top % 64][1], block)? };
        top += 1;
        stack[top % 64] = [block, prefix];
        visit(first + 7, prefix)?;
    }
    Ok(())
}

/// Fills `nodes` with the leaves of the rows from `first` on.
#[inline(always)]
fn leaves<N>(
    first: usize,
    nodes: &mut [MaybeUninit<N>],
    mut leaf: impl FnMut(usize) -> Result<N, Fault>,
) -> Result<&[N], Fault> {
    for (step, node) in nodes.iter_mut().enumerate() {
        node.write(leaf(first + step)?);
    }
    // SAFETY: the loop has written each.
    Ok(unsafe { nodes.assume_init_ref() })
}
