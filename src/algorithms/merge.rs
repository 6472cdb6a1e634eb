//! `merge`, of two plans that are checked to be sorted.

use frunk::hlist;
use zipwise_core::element::array::Array;
use zipwise_core::element::row::Row;
use zipwise_core::error::{Error, ErrorKind, Result, row_error};
use zipwise_core::plan::comparing::{ByKeys, SHARE};
use zipwise_core::plan::{Columns, Compose, Falls, First, Keying, Repeat, Steps, View, indices};

use super::position::position;
use super::store::{Stored, collect, column};
use crate::device::Device;
use crate::primitives;

/// The rows of both plans in ascending order of their keys, and the masks of [`primitives::merge`].
pub(crate) fn merge<R: Row, A: Steps<Columns = R>, B: Steps<Columns = R>>(
    dev: &Device,
    (mut first, mut second): (A, B),
    keying: impl Keying<R>,
) -> Result<(Columns<R>, Array<u16>)> {
    let stored = [
        Stored::with_keys(dev, &mut first, &keying)?,
        Stored::with_keys(dev, &mut second, &keying)?,
    ];
    let merged = merge_stored(dev, stored.each_ref().map(Stored::view), &keying)?;
    drop(stored);
    merged.or_else(|(side, at)| {
        Err(if side == 0 {
            unsorted(dev, first, at, "first")
        } else {
            unsorted(dev, second, at, "second")
        }?)
    })
}

/// The merged rows, or the first side that is not sorted and the row where its keys fall.
type Outcome<R> = std::result::Result<(Columns<R>, Array<u16>), (usize, usize)>;

fn merge_stored<R: Row>(
    dev: &Device,
    sides: [View<'_, R>; 2],
    keying: impl Keying<R>,
) -> Result<Outcome<R>> {
    if !sides.iter().any(View::is_empty)
        && let Some(merged) = primitives::merge(dev, sides.clone(), ByKeys(&keying))?
    {
        return Ok(Ok(merged));
    }
    for (side, rows) in sides.iter().enumerate() {
        if let Some(at) = position(dev, indices(rows.len()).apply(Falls(rows.gather(), &keying)))? {
            return Ok(Err((side, at)));
        }
    }
    let (side, mask) = if sides[0].is_empty() { (&sides[1], u16::MAX) } else { (&sides[0], 0) };
    let masks = column(dev, Repeat { len: side.len().div_ceil(SHARE), row: hlist![mask] })?;
    Ok(Ok((collect(dev, side.clone())?, masks)))
}

/// The error for a plan whose key falls at the kept row `at`.
fn unsorted<P: Steps>(dev: &Device, plan: P, at: usize, which: &str) -> Result<Error> {
    // A plan that updates its inputs cannot run again to tell its source rows.
    let row = match P::FILTERED && !P::IN_PLACE {
        true => collect(dev, plan.numbered().apply(First))?.view().read(at)?.head,
        false => at,
    };
    let message = format_args!(
        "the {which} plan is not sorted: the key of row {row} is less than the one before it"
    );
    Ok(row_error(ErrorKind::InvalidArgument, row, message))
}
