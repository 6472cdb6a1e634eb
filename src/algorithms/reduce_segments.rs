//! The reduction of each segment.
//!
//! Segments are cut into *spans* of a power of two of rows, counted from their own start. The trees of
//! those are subtrees of the segment's, and are the rows of the next *level*, until each segment has
//! one. No span is long, so work is even however the lengths differ.

use std::marker::PhantomData;

use frunk::hlist;
use zipwise_core::call::Spans;
use zipwise_core::element::array::{Array, data_of};
use zipwise_core::element::row::Row;
use zipwise_core::error::fault::Cause;
use zipwise_core::error::{Error, ErrorKind, Result, error, row_error};
use zipwise_core::plan::combining::{ADD, Operation};
use zipwise_core::plan::sums::{Adding, Lift, Summands, Totals};
use zipwise_core::plan::{Columns, Combining, Compose, Steps, indices, zip};

use super::segments::Segments;
use super::store::{collect, column};
use crate::device::Device;
use crate::kernel;
use crate::primitives::{Replay, first_fault, reduce_spans, scan};

/// The most rows of a span on a GPU and on the CPU, where they are consecutive,
const CONSECUTIVE: [usize; 2] = [1 << 12, 1 << 13];
/// and where they are not.
const SPACED: [usize; 2] = [1 << 6, 1 << 8];
/// On a GPU, every listed span takes threads for this many rows at least.
const SHORTEST_LISTED: usize = 16;
/// Above the first level most segments have one row, and take a thread each. Long spans then cost
/// nothing, and save levels.
const ABOVE_LISTED: usize = 1 << 8;
/// On the CPU listed spans may be this long, since each further level goes through all segments.
const LONGEST_LISTED: usize = 1 << 20;

pub(crate) fn reduce_segments<P: Steps>(
    dev: &Device,
    plan: P,
    segments: &Segments,
    (combining, identity): (impl Combining<P::Columns>, P::Columns),
) -> Result<Columns<P::Columns>> {
    segments.expect_to_cover(&plan)?;
    if const { P::IN_PLACE } {
        with_first_fault(dev, collect(dev, plan)?.view(), segments, (combining, identity))
    } else {
        with_first_fault(dev, plan, segments, (combining, identity))
    }
}

pub(crate) fn sum_segments<R: Summands, P: Steps<Columns = R>>(
    dev: &Device,
    plan: P,
    segments: &Segments,
) -> Result<Columns<R>> {
    let adding = (Adding::<R>(PhantomData), R::__ZEROS);
    let sums = match reduce_segments(dev, plan.apply(Lift), segments, adding)?.retyped() {
        Ok(floats) => return Ok(floats),
        Err(sums) => sums,
    };
    collect(dev, sums.view().apply(Totals::<R>(PhantomData))).map_err(|error| {
        let overflows = Cause::TOTAL.row_in(&error);
        overflows.map_or(error, |at| {
            let message = format_args!(
                "attempt to add with overflow: the sum of segment {at} does not fit its type"
            );
            row_error(ErrorKind::Overflow, at, message)
        })
    })
}

fn with_first_fault<P: Steps>(
    dev: &Device,
    mut plan: P,
    segments: &Segments,
    (combining, identity): (impl Combining<P::Columns>, P::Columns),
) -> Result<Columns<P::Columns>> {
    let totals = by_levels(dev, &mut plan, segments, (&combining, identity));
    totals.or_else(|met| Err(replayed(met, plan, segments, combining, false)?))
}

/// The fault that comes first when each segment is reduced or scanned, given the one that was `met`.
pub(super) fn replayed<P: Steps>(
    met: Error,
    plan: P,
    segments: &Segments,
    combining: impl Combining<P::Columns>,
    scans: bool,
) -> Result<Error> {
    if met.row().is_none() {
        return Ok(met);
    }
    let (count, segment) = (segments.len(), &segments.on_host()?);
    let replay = Replay { count, segment, scans, source_row: &|row| row, finish: &|_, _| Ok(()) };
    Ok(first_fault(plan, combining, &replay)?.unwrap_or(met))
}

/// The reduction of each segment. A fault may be any of those that it has.
pub(crate) fn by_levels<R: Row>(
    dev: &Device,
    plan: impl Steps<Columns = R>,
    segments: &Segments,
    (combining, identity): (impl Combining<R>, R),
) -> Result<Columns<R>> {
    let levels = levels(dev, segments)?;
    let mut totals = reduce_spans(dev, plan, levels[0], (&combining, identity))?;
    for &spans in &levels[1..] {
        totals = reduce_spans(dev, totals.view(), spans, (&combining, identity))?;
    }
    Ok(totals)
}

/// The spans of each level.
fn levels<'a>(dev: &Device, segments: &'a Segments) -> Result<Vec<Spans<'a>>> {
    let (on_cpu, inner) = (usize::from(dev.id() == 0), segments.lines.inner);
    if !segments.is_listed() {
        let limit = if inner == 1 { CONSECUTIVE } else { SPACED }[on_cpu];
        let outer = segments.len().checked_div(inner).unwrap_or(0);
        let lens = std::iter::successors(Some(segments.longest), |&len| {
            (len > limit).then(|| len.div_ceil(limit))
        });
        let level = |len: usize| Spans::Lines {
            outer,
            len,
            inner,
            most: len.min(limit).next_power_of_two(),
        };
        return Ok(lens.map(level).collect());
    }
    let offsets = &segments.offsets;
    let (home, name) = data_of(offsets.slice(..)).array().expect("they are an array").device();
    if home != dev.id() && !dev.is_reference() {
        let message =
            format_args!("the segments were made for {name}, but the call runs on {}", dev.name());
        return Err(error(ErrorKind::WrongDevice, message));
    }
    let known = &segments.levels[usize::from(home != dev.id())];
    if known.get().is_none() {
        let offsets = column(dev, zip(offsets))?;
        _ = known.set(cut(dev, offsets, segments.rows(), segments.longest)?);
    }
    let levels = known.get().into_iter().flatten();
    Ok(levels
        .map(|(bounds, most)| Spans::Listed { bounds: bounds.slice(..), most: *most })
        .collect())
}

/// For each level, the bounds of its spans and the most rows of one.
fn cut(
    dev: &Device,
    mut offsets: Array<usize>,
    mut rows: usize,
    mut longest: usize,
) -> Result<Vec<(Array<usize>, usize)>> {
    let (count, mut levels) = (offsets.len() - 1, Vec::new());
    loop {
        let most = match dev.id() {
            0 => (rows / 128).clamp(CONSECUTIVE[1], LONGEST_LISTED).next_power_of_two(),
            _ if !levels.is_empty() && rows < 4 * count => ABOVE_LISTED,
            _ if longest.next_power_of_two() <= (2 * (rows / count)).min(CONSECUTIVE[0]) => longest,
            _ => (rows / count).clamp(SHORTEST_LISTED, CONSECUTIVE[0]).next_power_of_two(),
        };
        if longest <= most {
            levels.push((offsets, longest.next_power_of_two()));
            return Ok(levels);
        }
        // An empty segment keeps one span, which gives the identity.
        let spans = indices(count + 1).through(kernel!(|at: usize| {
            if at == 0 { 0 } else { (offsets[at] - offsets[at - 1]).div_ceil(most).max(1) }
        }));
        let (above, _) = scan(dev, spans, Operation::<usize, ADD>::IT, [hlist![0]], false)?.split();
        rows = above.slice(count..).to_vec()?[0];
        let bounds = indices(rows + 1).through(kernel!(|span: usize| {
            let segment = above.partition_point(|&first| first <= span) - 1;
            offsets[segment] + (span - above[segment]) * most
        }));
        levels.push((column(dev, bounds)?, most));
        (offsets, longest) = (above, longest.div_ceil(most));
    }
}
