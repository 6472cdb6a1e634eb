//! The loop over a plan's native copies.
//!
//! Its first columns and its flags are `&mut` parameters. The optimiser then knows that no store changes
//! what a plan reaches through references, and keeps those loads out of the loop.

use std::mem::MaybeUninit;
use std::ops::Range;

use zipwise_core::element::row::Row;
use zipwise_core::plan::Steps;

use crate::schedule::Failure;
use crate::source::Sink;

type Room = [MaybeUninit<u8>];

/// Computes `range` into `sink`, up to the first row that faults.
///
/// # Safety
///
/// As for `Source::compute`.
#[inline]
pub(crate) unsafe fn rows<P: Steps>(
    plan: &P,
    range: Range<usize>,
    sink: Sink<'_>,
) -> Result<(), Failure> {
    // SAFETY: these elements of the caller's columns and flags are this thread's to write.
    let [a, b, c, kept] =
        unsafe { rooms(sink, <P::Columns as Row>::SIZES, P::FILTERED, range.len()) };
    // SAFETY: the caller vouches for the plan and the range, and each room has all its rows.
    unsafe { fill(plan, range, a, b, c, kept, sink.columns, sink.at) }
}

/// The room for `len` rows in each of up to three columns of these sizes, and in any flags.
///
/// # Safety
///
/// `sink` must have that room, which nothing else accesses.
#[inline]
unsafe fn rooms(
    sink: Sink<'_>,
    [a, b, c, more]: [usize; 4],
    filtered: bool,
    len: usize,
) -> [&mut Room; 4] {
    let room = |start: Option<&*mut u8>, size: usize| match start {
        // SAFETY: the caller vouches for these elements.
        Some(start) if size != 0 => unsafe {
            std::slice::from_raw_parts_mut(start.add(sink.at * size).cast(), len * size)
        },
        _ => &mut [],
    };
    let column = |at: usize, size: usize| room(sink.columns.get(at).filter(|_| more == 0), size);
    [column(0, a), column(1, b), column(2, c), room(Some(&sink.kept.cast()), filtered.into())]
}

vectorized! {
    /// A row of up to three columns goes to `a`, `b` and `c`, and a longer one to `all` columns from `first` on.
    #[allow(clippy::too_many_arguments, reason = "only a parameter of its own is known not to alias")]
    unsafe fn fill<P: Steps>(plan: &P, range: Range<usize>, a: &mut Room, b: &mut Room, c: &mut Room, kept: &mut Room, all: &[*mut u8], first: usize) -> Result<(), Failure> {
        let few = [a.as_mut_ptr().cast(), b.as_mut_ptr().cast(), c.as_mut_ptr().cast()];
        let (columns, at) = if const { <P::Columns as Row>::SIZES[3] == 0 } { (&few[..], 0) } else { (all, first) };
        for step in 0..range.len() {
            // SAFETY: the plan is prepared, and the caller gave these rows of the plan to this thread alone.
            let row = match unsafe { plan.row(range.start + step) } {
                Ok(row) => row,
                Err(fault) => return Err(Failure(range.start + step, fault)),
            };
            // SAFETY: the columns, and the flags of a filter, have room for each row of the range.
            unsafe {
                if P::FILTERED {
                    kept.get_unchecked_mut(step).write(row.is_some().into());
                }
                match row {
                    Some(row) => Row::store(row, columns, at + step),
                    None => <P::Columns as Row>::clear(columns, at + step),
                }
            }
        }
        Ok(())
    }
}
