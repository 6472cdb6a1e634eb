//! The scan of each segment.
//!
//! A scan's order depends on where its rows lie. So each segment is moved to a *slot* that starts at a
//! multiple of a power of two at least as long as itself, where it has the order that it has alone.
//! One scan then goes over all slots, and starts afresh at each segment and in each gap.

use frunk::HCons;
use zipwise_core::element::row::{self, Row};
use zipwise_core::error::{ErrorKind, Result, error};
use zipwise_core::plan::combining::Restarting;
use zipwise_core::plan::{Columns, Combining, Compose, OnRest, Steps, View, indices};

use super::reduce_segments::replayed;
use super::segments::{Segments, locate, row_of_line, start_of};
use super::store::{Stored, collect, gather};
use crate::device::Device;
use crate::primitives::scan;
use crate::{kernel, kernel_fn};

/// A listed segment has this many times its rows to itself, which always holds an aligned slot.
const SPREAD: usize = 3;

pub(crate) fn scan_segments<P: Steps>(
    dev: &Device,
    mut plan: P,
    segments: &Segments,
    combining: impl Combining<P::Columns>,
) -> Result<Columns<P::Columns>> {
    segments.expect_to_cover(&plan)?;
    let met = match Stored::of(dev, &mut plan) {
        Err(met) => met,
        Ok(rows) => {
            let scanned = in_slots(dev, &rows.view(), segments, &combining);
            return scanned
                .or_else(|met| Err(replayed(met, rows.view(), segments, combining, true)?));
        }
    };
    // A combination may fault in an earlier row than the plan has.
    Err(if P::IN_PLACE { met } else { replayed(met, plan, segments, combining, true)? })
}

fn in_slots<R: Row>(
    dev: &Device,
    rows: &View<'_, R>,
    segments: &Segments,
    combining: impl Combining<R>,
) -> Result<Columns<R>> {
    if rows.is_empty() {
        return collect(dev, rows.clone());
    }
    let (offsets, lines) = (&segments.offsets, segments.lines);
    let (is_listed, line) = (segments.is_listed(), segments.longest.next_power_of_two());
    let places =
        if is_listed { rows.len().checked_mul(SPREAD) } else { segments.len().checked_mul(line) };
    let places = places
        .ok_or_else(|| error(ErrorKind::OutOfMemory, "out of memory: the segments are too long"))?;
    let spread = indices(places).through(kernel!(|place: usize| {
        if !is_listed {
            let rank = place % line.max(1);
            return (rank == 0 || rank >= lines.len, row_of_line(lines, place / line.max(1), rank));
        }
        let (segment, _) = locate(offsets, lines, place / SPREAD);
        let (start, rank) =
            (start_of(offsets, segment), place.wrapping_sub(slot(offsets, segment)));
        (
            rank == 0 || rank >= start_of(offsets, segment.wrapping_add(1)).wrapping_sub(start),
            start.wrapping_add(rank),
        )
    }));
    // Every prefix holds a row that starts afresh, so this is never combined.
    let unused = HCons { head: true, tail: row::from_bits([]) };
    let scanned =
        scan(dev, spread.apply(OnRest(rows.gather())), Restarting(combining), [unused], false)?;
    let places = indices(rows.len()).through(kernel!(|row: usize| {
        let (segment, rank) = locate(offsets, lines, row);
        rank.wrapping_add(if is_listed {
            slot(offsets, segment)
        } else {
            segment.wrapping_mul(line)
        })
    }));
    gather(dev, &scanned.split().1.view(), places)
}

/// Where the slot of a listed segment starts.
#[kernel_fn]
fn slot(offsets: &[usize], segment: usize) -> usize {
    let start = start_of(offsets, segment);
    let last = start_of(offsets, segment.wrapping_add(1)).wrapping_sub(start).wrapping_sub(1);
    let mask = if last == 0 { 0 } else { usize::MAX.wrapping_shr(last.leading_zeros()) };
    start.wrapping_mul(SPREAD).wrapping_add(mask) & !mask
}
