//! Reduces each of many short spans of rows on its own, in the order of the balanced tree.
//!
//! Which row faults first is not found here: see [`replay`](super::replay).

use std::mem::MaybeUninit;
use std::ops::Range;

use zipwise_core::call::Spans;
use zipwise_core::element::array::{ArraySlice, data_of};
use zipwise_core::element::row::Row;
use zipwise_core::error::Result;
use zipwise_core::error::fault::Fault;
use zipwise_core::plan::{Columns, Combining, Steps, partition_point};

use super::Work;
use super::elements::{new_columns, store_rows};
use crate::eights::{LARGEST_FUSED, MANY, fused_tree, long_tree, tree};
use crate::fusing::Fusing;
use crate::reduce::fused_root;
use crate::schedule::{Failure, Rows, pieces};
use crate::source::Source;
use crate::tree::Tree;

/// The bytes of the rows that a task holds at once. They fit the first cache.
const BATCH_BYTES: usize = 16 << 10;
/// The bytes of a strip of neighbouring lines that are reduced side by side.
const STRIP_BYTES: usize = 4 << 10;

impl<R: Row, P: Steps<Columns = R>> Work<'_, P> {
    /// The tree of each of `spans`, which cover the rows, or `identity` for an empty one.
    pub fn reduce_spans(
        &self,
        spans: Spans<'_>,
        combining: &impl Combining<R>,
        identity: R,
    ) -> Result<Columns<R>> {
        assert!(!P::FILTERED && !P::IN_PLACE);
        let (source, count, len) = (self.source(), spans.count(), self.rows.len);
        let plan = self.plan;
        // SAFETY: the plan is prepared, and the reducer passes only rows that it has.
        let fused = &|first, ends: &[usize], room: &mut [_], totals: &mut [R]| unsafe {
            fused_trees(plan, (first, ends), room, totals, (combining, identity))
        };
        let fusing = Fusing::of(fused, size_of::<R>() <= LARGEST_FUSED, self.rows);
        let reducer = Reducer { source: &source, len, combining, identity, fused, fusing };
        let bounds = match spans {
            Spans::Listed { bounds, .. } => on_host(bounds),
            Spans::Lines { .. } => &[],
        };
        // A task's spans have about as many rows as a chunk of a map.
        let chunk = (self.rows.chunk() / len.div_ceil(count.max(1)).max(1)).next_power_of_two();
        let (tasks, progress) =
            (Rows { len: count, progress: None, ..self.rows }, self.rows.progress);
        // SAFETY: every span is in one task, which stores its row once, at its own position.
        let totals = unsafe {
            new_columns(count, |outputs| {
                let store = &|first, totals: &[R]| store_rows(totals, outputs.get(), first);
                Ok(match spans {
                    Spans::Listed { .. } => {
                        // Tasks are even in the sum of their rows and their spans.
                        let steps = Rows { len: len + count, ..tasks };
                        let span =
                            |step| partition_point([0, count], |at| Ok(bounds[at] + at < step));
                        steps.run(steps.chunk(), &|range| {
                            let [start, end] =
                                [range.start, range.end].map(|step| span(step).unwrap_or(0));
                            reducer.consecutive(start..end, |at| bounds[at], store)
                        })
                    }
                    Spans::Lines { len, inner: 1, most, .. } => tasks.run(chunk, &|range| {
                        let cuts = len.div_ceil(most).max(1);
                        match cuts {
                            1 => reducer.consecutive(range, move |at| at * len, store),
                            _ => reducer.consecutive(
                                range,
                                |at| at / cuts * len + at % cuts * most,
                                store,
                            ),
                        }
                    }),
                    Spans::Lines { len, inner, most, .. } => {
                        let strip = (STRIP_BYTES / size_of::<R>().max(1)).next_power_of_two();
                        tasks.run(chunk.max(strip), &|range| {
                            reducer.side_by_side(range, [len, inner, most, strip], store)
                        })
                    }
                }?)
            })
        }?;
        progress.inspect(|progress| progress(len, len));
        Ok(totals)
    }
}

fn on_host<'a>(bounds: ArraySlice<'a, usize>) -> &'a [usize] {
    let data = data_of(bounds);
    assert!(data.on_device().is_none(), "the bounds are on the CPU");
    // SAFETY: an array on the CPU holds its elements one after another, and stays borrowed.
    unsafe { std::slice::from_raw_parts(data.host_start().cast(), data.len()) }
}

struct Reducer<'a, R, C> {
    source: &'a Source<'a>,
    /// The number of its rows, which are of `R`, and which it only reads.
    len: usize,
    combining: &'a C,
    identity: R,
    fused: &'a Fused<'a, R>,
    fusing: Fusing,
}

/// [`fused_trees`] of its plan.
type Fused<'a, R> =
    dyn Fn(usize, &[usize], &mut [MaybeUninit<R>], &mut [R]) -> Result<(), Fault> + Sync + 'a;

impl<R: Row, C: Combining<R>> Reducer<'_, R, C> {
    /// Appends `rows` to `buffer`.
    #[inline(always)]
    fn compute(&self, rows: Range<usize>, buffer: &mut Vec<R>) -> Result<(), Failure> {
        assert!(rows.end <= self.len);
        // SAFETY: the source has these rows, which are of `R`, and no filter or update.
        unsafe { self.source.append(rows, buffer) }
    }

    /// Reduces `spans`, each of which starts at its `bound` and ends at the next one's.
    fn consecutive(
        &self,
        spans: Range<usize>,
        bound: impl Fn(usize) -> usize,
        store: &dyn Fn(usize, &[R]),
    ) -> Result<(), Failure> {
        let rows = bound(spans.end) - bound(spans.start);
        self.fusing
            .run(rows, &mut |is_fused| self.in_batches(spans.clone(), is_fused, &bound, store))
    }

    fn in_batches(
        &self,
        mut spans: Range<usize>,
        is_fused: bool,
        bound: impl Fn(usize) -> usize,
        store: &dyn Fn(usize, &[R]),
    ) -> Result<(), Failure> {
        let ([mut rows, mut room, mut totals], mut ends) = ([const { Vec::new() }; 3], Vec::new());
        let batch = BATCH_BYTES.div_ceil(size_of::<R>().max(1)).next_power_of_two();
        let mut reduce = |first: usize, ends: &[usize], totals: &mut Vec<R>| {
            let len = ends[ends.len() - 1];
            rows.clear();
            room.reserve(len / 3);
            totals.resize(ends.len(), self.identity);
            let room = room.spare_capacity_mut();
            let outcome = if is_fused {
                assert!(first + len <= self.len);
                (self.fused)(first, ends, room, totals)
            } else {
                self.compute(first..first + len, &mut rows)?;
                trees(&mut rows, room, ends, totals, self.combining, self.identity)
            };
            outcome.map_err(|fault| Failure(first, fault))
        };
        while !spans.is_empty() {
            let first = bound(spans.start);
            let candidates = [spans.start + 1, spans.end.min(spans.start + batch)];
            let end = partition_point(candidates, |at| Ok(bound(at + 1) <= first + batch));
            ends.clear();
            ends.extend((spans.start..end.unwrap_or(0)).map(|at| bound(at + 1) - first));
            match ends[..] {
                [len] if len > batch => {
                    self.in_pieces(first..first + len, batch, &mut reduce, &mut totals)
                }
                _ => reduce(first, &ends, &mut totals),
            }?;
            store(spans.start, &totals);
            spans.start += totals.len();
        }
        Ok(())
    }

    /// Has `reduce` take a long span `batch` rows at a time, and leaves its tree in `totals`.
    fn in_pieces(
        &self,
        span: Range<usize>,
        batch: usize,
        reduce: &mut impl FnMut(usize, &[usize], &mut Vec<R>) -> Result<(), Failure>,
        totals: &mut Vec<R>,
    ) -> Result<(), Failure> {
        let combine = |left, right| self.combining.combine(left, right);
        let mut tree = Tree::new(&combine);
        for piece in pieces(0..span.len(), batch) {
            reduce(span.start + piece.start, &[piece.len()], totals)?;
            tree.push(piece, totals[0])?;
        }
        totals[0] = tree.finish()?.unwrap_or(self.identity);
        Ok(())
    }

    /// Reduces `spans` of lines whose rows are `inner` apart, `strip` neighbours at a time.
    fn side_by_side(
        &self,
        mut spans: Range<usize>,
        [len, inner, most, strip]: [usize; 4],
        store: &dyn Fn(usize, &[R]),
    ) -> Result<(), Failure> {
        let cuts = len.div_ceil(most).max(1);
        // The roots of the whole subtrees so far, largest first, each with a row for each line.
        let mut roots = Vec::new();
        while !spans.is_empty() {
            let (line, cut, outer) =
                (spans.start % inner, spans.start / inner % cuts, spans.start / inner / cuts);
            let (width, depth) =
                (strip.min(inner - line).min(spans.len()), most.min(len - cut * most));
            let first = (outer * len + cut * most) * inner + line;
            roots.clear();
            // The steps of whole lines follow each other, so many are computed at once.
            let together = if width == inner { (2 * strip / width).next_power_of_two() } else { 1 };
            for (group, steps) in pieces(0..depth, together).enumerate() {
                let (start, kept) = (first + steps.start * inner, roots.len());
                self.compute(start..start + width * steps.len(), &mut roots)?;
                join_steps(&mut roots[kept..], width, self.combining)
                    .map_err(|fault| Failure(start, fault))?;
                roots.truncate(kept + width);
                let merges = match steps.end < depth {
                    true => group.trailing_ones() as usize,
                    false => kept / width,
                };
                for _ in 0..merges {
                    let kept = roots.len() - width;
                    join_steps(&mut roots[kept - width..], width, self.combining)
                        .map_err(|fault| Failure(start, fault))?;
                    roots.truncate(kept);
                }
            }
            roots.resize(width, self.identity);
            store(spans.start, &roots);
            spans.start += width;
        }
        Ok(())
    }
}

vectorized! {
    /// Writes the tree of each span of `rows`, which it overwrites. The spans follow each other up to `ends`.
    /// `room` takes a third of a span.
    fn trees<R: Copy, C: Combining<R>>(rows: &mut [R], room: &mut [MaybeUninit<R>], ends: &[usize], totals: &mut [R], combining: &C, identity: R) -> Result<(), Fault> {
        let (mut start, join) = (0, &|left, right| combining.combine(left, right));
        for (total, &end) in totals.iter_mut().zip(ends) {
            let span = &mut rows[start..end];
            let root = if span.len() < MANY { tree(span, None, join) } else { long_tree(span, room, None, join) };
            (*total, start) = (root?.unwrap_or(identity), end);
        }
        Ok(())
    }
}

/// Like [`trees`], for the rows of `plan` from `first` on.
///
/// # Safety
///
/// The plan must be prepared with these rows, and have no filter and no update.
#[inline(never)]
unsafe fn fused_trees<R: Row, P: Steps<Columns = R>>(
    plan: &P,
    (first, ends): (usize, &[usize]),
    room: &mut [MaybeUninit<R>],
    totals: &mut [R],
    (combining, identity): (&impl Combining<R>, R),
) -> Result<(), Fault> {
    let (mut start, last) = (first, ends.last().copied().unwrap_or(0));
    let (leaf, join) = (&|row: Option<R>| row.unwrap_or(identity), &|a, b| combining.combine(a, b));
    for (total, &end) in totals.iter_mut().zip(ends) {
        assert!(start <= first + end && end <= last);
        let span = start..first + end;
        let root = if span.len() < MANY {
            fused_tree(
                span,
                room,
                // SAFETY: the plan has this row, and only reads.
                #[inline(always)]
                |at| Ok(leaf(unsafe { plan.row(at) }?)),
                join,
            )?
        } else {
            // SAFETY: as above.
            unsafe { fused_root(plan, span, room, leaf, join) }?.map(|root| root.0)
        };
        (*total, start) = (root.unwrap_or(identity), first + end);
    }
    Ok(())
}

vectorized! {
    /// Leaves the tree of `steps`, each of which has a row for each of `width` lines, in the first.
    fn join_steps<R: Copy, C: Combining<R>>(steps: &mut [R], width: usize, combining: &C) -> Result<(), Fault> {
        let mut apart = width;
        while apart < steps.len() {
            for pair in steps.chunks_mut(2 * apart) {
                let (left, right) = pair.split_at_mut(apart.min(pair.len()));
                for (left, &right) in left[..width].iter_mut().zip(&*right) {
                    *left = combining.combine(*left, right)?;
                }
            }
            apart *= 2;
        }
        Ok(())
    }
}
