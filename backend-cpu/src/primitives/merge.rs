//! Merges and merge sorts, by merge path.
//!
//! The outputs are cut into tiles, and those into shares. A binary search finds how many of the
//! outputs before each cut come from the first run, and then each share is merged on its own. If the
//! cuts contradict each other, the comparison is no order, and those rows stay as they lie. The GPU
//! takes the same steps.

use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use frunk::{HCons, HList};
use rayon::prelude::*;
use zipwise_core::element::row::Row;
use zipwise_core::error::fault::Fault;
use zipwise_core::error::{Error, Result};
use zipwise_core::plan::comparing::{Comparing, SHARE, TILE};
use zipwise_core::plan::{Columns, Gather, Steps, View, partition_point};

use super::Work;
use super::elements::{Starts, new_columns, store_rows};
use crate::schedule::lock;

/// The shares that are merged side by side, so that the processor need not wait for each comparison.
const LANES: usize = 4;
/// Where the comparison is an order, shares of any length give the same rows. Long ones need few searches.
const LONG_SHARE: usize = TILE / LANES;

/// Whether the first row belongs strictly before the second.
trait Precedes<R>: Fn(R, R) -> Result<bool, Fault> + Sync {}

impl<R, F: Fn(R, R) -> Result<bool, Fault> + Sync> Precedes<R> for F {}

impl<R: Row> Work<'_, View<'_, R>> {
    /// Its rows and those of `second` as one run, or `None` if either is not in order. Neither is
    /// empty. With them come a bit for each, a share at a time, that is set if it is from `second`.
    pub fn merge(
        &self,
        second: &View<'_, R>,
        comparing: &impl Comparing<R>,
    ) -> Result<Option<Merged<R>>> {
        let precedes = &|a, b| comparing.precedes(a, b);
        let (runs, lens) = ([self.plan.gather(), second.gather()], [self.plan.len(), second.len()]);
        let (len, is_sorted) = (lens[0] + lens[1], AtomicBool::new(true));
        let Some(tiles) =
            cut(len, &|_| [0..lens[0], 0..lens[1]], runs, precedes).map_err(somewhere)?
        else {
            return Ok(None);
        };
        let mut rows = None;
        // SAFETY: the tiles cover the outputs, and each writes its own rows and masks.
        let masks = unsafe {
            new_columns(len.div_ceil(SHARE), |masks| {
                let write = |outputs: Starts<'_>| {
                    each_tile(len, |tile, buffers| {
                        let parts = &tiles[tile];
                        buffers.load(runs, parts);
                        if !buffers.are_in_order(runs, parts, precedes)? {
                            is_sorted.store(false, Relaxed);
                        }
                        let own = buffers.merge::<LONG_SHARE>(parts[0].len(), TILE, precedes)?;
                        let first = masks.get()[0].cast::<u16>().add(tile * TILE / SHARE);
                        first.copy_from_nonoverlapping(
                            own.as_ptr(),
                            buffers.rows.len().div_ceil(SHARE),
                        );
                        buffers.store(outputs, tile);
                        Ok(())
                    })
                };
                new_columns(len, write).map(|written| rows = Some(written))
            })
        }?;
        Ok(rows.filter(|_| is_sorted.into_inner()).map(|rows| (rows, masks)))
    }
}

/// The rows of a merge, and their masks.
pub type Merged<R> = (Columns<R>, Columns<HList![u16]>);

impl<R: Row, P: Steps<Columns = R>> Work<'_, P> {
    /// Its kept rows, stably sorted. After a fault, [`Work::first_fault_of_sort`] tells whose it is.
    pub fn merge_sort(&self, comparing: &impl Comparing<R>) -> Result<Columns<R>> {
        sort(self.collect()?, &|a, b| comparing.precedes(a, b))
    }
}

impl<R: Row, P: Steps<Columns = HCons<usize, R>>> Work<'_, P> {
    /// The lowest fault in a sort of these rows, each of which has its source row in front. It belongs
    /// to the row that faults when it is compared with itself, or else to the later of the two.
    pub fn first_fault_of_sort(&self, comparing: &impl Comparing<R>) -> Result<Option<Error>> {
        let lowest = Mutex::new(None::<(usize, usize, Fault)>);
        sort(self.collect()?, &|a: P::Columns, b: P::Columns| {
            comparing.precedes(a.tail, b.tail).or_else(|fault| {
                let culprits = [a, b]
                    .into_iter()
                    .filter(|row| comparing.precedes(row.tail, row.tail).is_err());
                let row = culprits.map(|row| row.head).min().unwrap_or(a.head.max(b.head));
                let (mut lowest, other) = (lock(&lowest), a.head ^ b.head ^ row);
                if lowest.is_none_or(|known| (row, other) < (known.0, known.1)) {
                    *lowest = Some((row, other, fault));
                }
                Ok(false)
            })
        })?;
        Ok(lock(&lowest).map(|(row, _, fault)| fault.at_row(row)))
    }
}

/// The error for a fault whose row is not known.
fn somewhere(fault: Fault) -> Error {
    fault.at_row(0)
}

fn sort<R: Row>(mut rows: Columns<R>, precedes: &impl Precedes<R>) -> Result<Columns<R>> {
    let (len, mut spare, mut width) = (rows.len(), None, TILE / 2);
    while width < len || width < TILE {
        let view = rows.view();
        let runs = [view.gather(); 2];
        let pair = |tile: usize| {
            let start = tile * TILE / (2 * width) * (2 * width);
            [start..len.min(start + width), len.min(start + width)..len.min(start + 2 * width)]
        };
        let tiles = match width < TILE {
            true => Some((0..len.div_ceil(TILE)).map(pair).collect()),
            false => cut(len, &pair, runs, precedes).map_err(somewhere)?,
        };
        if let Some(tiles) = tiles {
            let write = |outputs: Starts<'_>| {
                each_tile(len, |tile, buffers| {
                    buffers.load(runs, &tiles[tile]);
                    match width < TILE {
                        true => buffers.sort(precedes)?,
                        false => {
                            _ = buffers.merge::<SHARE>(tiles[tile][0].len(), TILE, precedes)?
                        }
                    }
                    // SAFETY: the outputs have `len` rows, and each tile has its own.
                    unsafe { buffers.store(outputs, tile) };
                    Ok(())
                })
            };
            // SAFETY: the tiles cover the outputs.
            let written = unsafe { overwritten(spare.take(), len, write) }?;
            drop(view);
            spare = Some(std::mem::replace(&mut rows, written));
        }
        width *= 2;
    }
    Ok(rows)
}

/// [`new_columns`] in the memory of `spare`, if there is one. It has `len` rows.
unsafe fn overwritten<R: Row>(
    spare: Option<Columns<R>>,
    len: usize,
    write: impl FnOnce(Starts<'_>) -> Result<()>,
) -> Result<Columns<R>> {
    // SAFETY: the caller's `write` fills them.
    let Some(mut spare) = spare else { return unsafe { new_columns(len, write) } };
    // SAFETY: `write` stores only valid rows.
    let starts: Vec<_> =
        unsafe { spare.raw_mut() }.iter().map(|array| array.data().host_start()).collect();
    write(Starts(&starts)).map(|()| spare)
}

/// The rows of both runs that make each tile, given the `pair` of runs that it is in. It is `None` if
/// the cuts contradict each other.
fn cut<R: Row>(
    len: usize,
    pair: &(dyn Fn(usize) -> [Range<usize>; 2] + Sync),
    runs: [Gather<'_, R>; 2],
    precedes: &impl Precedes<R>,
) -> Result<Option<Vec<[Range<usize>; 2]>>, Fault> {
    let split = |tile: usize| {
        let [a, b] = pair(tile);
        let before = tile * TILE - a.start;
        let bounds = [before.saturating_sub(b.len()), before.min(a.len())];
        let stays =
            |at| Ok(!precedes(runs[1].get(b.start + before - 1 - at), runs[0].get(a.start + at))?);
        partition_point(bounds, stays).map(|from_a| [a.start + from_a, b.start + before - from_a])
    };
    let splits = (0..len.div_ceil(TILE)).into_par_iter().with_min_len(64).map(split);
    let splits = splits.collect::<Result<Vec<_>, _>>()?;
    let parts = |(tile, start): (usize, &[usize; 2])| {
        let [a, b] = pair(tile);
        let is_last = (tile + 1) * TILE - a.start >= a.len() + b.len();
        let end = if is_last { [a.end, b.end] } else { splits[tile + 1] };
        (start[0] <= end[0] && start[1] <= end[1]).then(|| [start[0]..end[0], start[1]..end[1]])
    };
    Ok(splits.iter().enumerate().map(parts).collect())
}

fn each_tile<R: Row>(
    len: usize,
    work: impl Fn(usize, &mut Buffers<R>) -> Result<(), Fault> + Sync,
) -> Result<()> {
    let buffers = || Buffers { rows: Vec::new(), spare: Vec::new() };
    let done = match len.div_ceil(TILE) {
        1 => work(0, &mut buffers()),
        tiles => (0..tiles)
            .into_par_iter()
            .try_for_each_init(buffers, |buffers, tile| work(tile, buffers)),
    };
    done.map_err(somewhere)
}

/// The rows of a tile, and room for as many.
struct Buffers<R> {
    rows: Vec<R>,
    spare: Vec<R>,
}

impl<R: Row> Buffers<R> {
    fn load(&mut self, runs: [Gather<'_, R>; 2], parts: &[Range<usize>; 2]) {
        self.rows.clear();
        runs.iter().zip(parts).for_each(|(run, part)| self.rows.extend(run.rows(part.clone())));
        self.rows.first().inspect(|&&any| self.spare.resize(self.rows.len(), any));
    }

    /// # Safety
    ///
    /// `outputs` must be columns of `R` that have the rows of `tile`, which nothing else accesses.
    unsafe fn store(&self, outputs: Starts<'_>, tile: usize) {
        // SAFETY: the tile's rows start there, and it has no more than these.
        unsafe { store_rows(&self.rows, outputs.get(), tile * TILE) };
    }

    /// Whether none of the rows that were loaded belongs before the one in front of it in its run.
    fn are_in_order(
        &self,
        runs: [Gather<'_, R>; 2],
        parts: &[Range<usize>; 2],
        precedes: &impl Precedes<R>,
    ) -> Result<bool, Fault> {
        let (a, b) = self.rows.split_at(parts[0].len());
        let mut falls = false;
        for ((rows, run), part) in
            [a, b].into_iter().zip(runs).zip(parts).filter(|(_, part)| !part.is_empty())
        {
            falls |= precedes(rows[0], run.get(part.start.saturating_sub(1)))?;
            for &[before, row] in rows.array_windows() {
                falls |= precedes(row, before)?;
            }
        }
        Ok(!falls)
    }

    /// Sorts each share by insertion, and then merges ever longer runs.
    fn sort(&mut self, precedes: &impl Precedes<R>) -> Result<(), Fault> {
        for share in self.rows.chunks_mut(SHARE) {
            for next in 1..share.len() {
                let (row, mut at) = (share[next], next);
                while at > 0 && precedes(row, share[at - 1])? {
                    (share[at], at) = (share[at - 1], at - 1);
                }
                share[at] = row;
            }
        }
        let widths = std::iter::successors(Some(SHARE), |width| Some(2 * width));
        let len = self.rows.len();
        widths
            .take_while(|&width| width < len)
            .try_for_each(|width| self.merge::<SHARE>(width, 2 * width, precedes).map(drop))
    }

    /// Merges each `pair` rows, of which the first `width` are one run. A share has `LEN` rows.
    /// Gives a mask for each [`SHARE`].
    fn merge<const LEN: usize>(
        &mut self,
        width: usize,
        pair: usize,
        precedes: &impl Precedes<R>,
    ) -> Result<[u16; TILE / SHARE], Fault> {
        let (rows, merged, len) = (&self.rows[..], &mut self.spare[..], self.rows.len());
        // The ends of both runs of the pair that a share is in.
        let ends = |share: usize| {
            let start = (share * LEN) & !(pair - 1);
            [start, len.min(start + width), len.min(start + pair)]
        };
        let (shares, mut masks) = (len.div_ceil(LEN), [0; TILE / SHARE]);
        // For each share, where it starts and ends in the first run.
        let mut taken = [[0; 2]; TILE / SHARE];
        for first in (0..shares).step_by(LANES) {
            // Lanes past the last share repeat it.
            let own: [_; LANES] = std::array::from_fn(|lane| (first + lane).min(shares - 1));
            let ends = own.map(ends);
            let mut bounds: [_; LANES] = std::array::from_fn(|lane| {
                let ([start, middle, end], at) = (ends[lane], own[lane] * LEN);
                (start.max((at + middle).saturating_sub(end)), at.min(middle))
            });
            while bounds.iter().any(|(low, high)| low < high) {
                for lane in 0..LANES {
                    let (low, high) = bounds[lane];
                    if low < high {
                        let at = low + (high - low) / 2;
                        let passes =
                            precedes(rows[ends[lane][1] + own[lane] * LEN - 1 - at], rows[at])?;
                        bounds[lane] = select_unpredictable(passes, (low, at), (at + 1, high));
                    }
                }
            }
            let mut heads: [_; LANES] = std::array::from_fn(|lane| {
                [bounds[lane].0, ends[lane][1] + own[lane] * LEN - bounds[lane].0]
            });
            for done in (0..LEN).step_by(SHARE) {
                let places = own.map(|share| share * LEN + done);
                let own_masks = advance(rows, merged, (&mut heads, &ends, places), precedes)?;
                for lane in 0..LANES {
                    masks[places[lane] / SHARE] = own_masks[lane];
                }
            }
            for lane in 0..LANES {
                taken[own[lane]] = [bounds[lane].0, heads[lane][0]];
            }
        }
        let agrees = |share: usize| {
            let [_, middle, end] = ends(share);
            taken[share][1] == if (share + 1) * LEN < end { taken[share + 1][0] } else { middle }
        };
        if (0..shares).all(agrees) {
            std::mem::swap(&mut self.rows, &mut self.spare);
        }
        Ok(masks)
    }
}

/// Has each lane merge the next [`SHARE`] rows, from its `heads` in the two runs to its place. `ends` are
/// the start of its first run, and the ends of both. Gives its mask.
#[inline(always)]
fn advance<R: Row>(
    rows: &[R],
    merged: &mut [R],
    (heads, ends, places): (&mut [[usize; 2]; LANES], &[[usize; 3]; LANES], [usize; LANES]),
    precedes: &impl Precedes<R>,
) -> Result<[u16; LANES], Fault> {
    let mut masks = [0_u16; LANES];
    let has_plenty = |lane: usize| {
        let ([a, b], [_, middle, end]) = (heads[lane], ends[lane]);
        a + SHARE <= middle && b + SHARE <= end
    };
    if (0..LANES).all(has_plenty) {
        // No run can end, so each lane works in windows that need no checks.
        let window = |at: usize| rows[at..].first_chunk::<SHARE>().expect("the run has them");
        let (runs, mut taken) = (heads.map(|heads| heads.map(window)), [0; LANES]);
        assert!(places.iter().all(|place| place + SHARE <= merged.len()));
        for step in 0..SHARE {
            for lane in 0..LANES {
                // SAFETY: a lane has taken at most `step` rows, which is less than a window's.
                let [a, b] = unsafe {
                    [
                        runs[lane][0].get_unchecked(step - taken[lane]),
                        runs[lane][1].get_unchecked(taken[lane]),
                    ]
                };
                let from_b = precedes(*b, *a)?;
                let row = match size_of::<R>() {
                    ..=8 => select_unpredictable(from_b, *b, *a),
                    _ => *select_unpredictable(from_b, b, a),
                };
                // SAFETY: the assertion covers it.
                unsafe { *merged.get_unchecked_mut(places[lane] + step) = row };
                taken[lane] += usize::from(from_b);
                masks[lane] = masks[lane] << 1 | u16::from(from_b);
            }
        }
        for (heads, taken) in heads.iter_mut().zip(taken) {
            *heads = [heads[0] + SHARE - taken, heads[1] + taken];
        }
        return Ok(masks.map(u16::reverse_bits));
    }
    for step in 0..SHARE {
        for lane in 0..LANES {
            let ([a, b], [_, middle, end]) = (heads[lane], ends[lane]);
            let from_b = match (a < middle, b < end) {
                (true, true) => precedes(rows[b], rows[a])?,
                (false, false) => continue,
                (_, has_b) => has_b,
            };
            merged[places[lane] + step] = rows[select_unpredictable(from_b, b, a)];
            heads[lane] = [a + usize::from(!from_b), b + usize::from(from_b)];
            masks[lane] |= u16::from(from_b) << step;
        }
    }
    Ok(masks)
}
