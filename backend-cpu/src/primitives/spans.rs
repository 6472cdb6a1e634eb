//! Reduces each of many short spans of rows on its own, in the order of the balanced tree.
//!
//! Which row faults first is not found here: see [`replay`](super::replay).

use std::ops::Range;

use zipwise_core::call::Spans;
use zipwise_core::element::array::{ArraySlice, data_of};
use zipwise_core::element::row::Row;
use zipwise_core::error::Result;
use zipwise_core::error::fault::Fault;
use zipwise_core::plan::{Columns, Combining, Steps};

use super::Work;
use super::elements::new_columns;
use crate::schedule::{Failure, Rows};
use crate::source::Source;

/// The bytes of the rows that a task holds at once, unless one span is more. They fit the second cache.
const BATCH_BYTES: usize = 32 << 10;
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
        let reducer = Reducer { source: &source, len, combining, identity };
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
                let store = |at, total| R::store(total, outputs.get(), at);
                Ok(match spans {
                    Spans::Listed { .. } => tasks
                        .run(chunk, &|range| reducer.consecutive(range, |at| bounds[at], store)),
                    Spans::Lines { len, inner: 1, most, .. } => tasks.run(chunk, &|range| {
                        let cuts = len.div_ceil(most).max(1);
                        match cuts {
                            1 => reducer.consecutive(range, |at| at * len, store),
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
}

impl<R: Row, C: Combining<R>> Reducer<'_, R, C> {
    /// Appends `rows` to `buffer`.
    #[inline(always)]
    fn compute(&self, rows: Range<usize>, buffer: &mut Vec<R>) -> Result<(), Failure> {
        assert!(rows.end <= self.len);
        // SAFETY: the source has these rows, no filter and no update, so its blocks hold valid `R`s.
        unsafe {
            self.source.blocks(rows, &mut |block| {
                buffer.extend((0..block.rows.len()).map(|at| R::load(block.columns(), at)));
                Ok(())
            })
        }
    }

    /// Reduces `spans`, each of which starts at its `bound` and ends at the next one's.
    fn consecutive(
        &self,
        mut spans: Range<usize>,
        bound: impl Fn(usize) -> usize,
        store: impl Fn(usize, R),
    ) -> Result<(), Failure> {
        let (mut rows, mut spare) = (Vec::new(), Vec::new());
        let (batch, end) = (BATCH_BYTES / size_of::<R>().max(1), bound(spans.end));
        while !spans.is_empty() {
            let first = bound(spans.start);
            let last = bound(spans.start + 1).max(end.min(first + batch));
            rows.clear();
            self.compute(first..last, &mut rows)?;
            let mut start = first;
            while let Some(next) =
                (!spans.is_empty()).then(|| bound(spans.start + 1)).filter(|&next| next <= last)
            {
                let total = self.tree(&mut rows[start - first..next - first], &mut spare);
                store(spans.start, total.map_err(|fault| Failure(next - 1, fault))?);
                (start, spans.start) = (next, spans.start + 1);
            }
        }
        Ok(())
    }

    /// The tree of `rows`, which it overwrites.
    #[inline(always)]
    fn tree(&self, rows: &mut [R], spare: &mut Vec<R>) -> Result<R, Fault> {
        let join = |left, right| self.combining.combine(left, right);
        match *rows {
            [] => Ok(self.identity),
            [a] => Ok(a),
            [a, b] => join(a, b),
            [a, b, c] => join(join(a, b)?, c),
            [a, b, c, d] => join(join(a, b)?, join(c, d)?),
            _ => {
                spare.resize(spare.len().max(rows.len()), self.identity);
                halve_all(rows, spare, self.combining)
            }
        }
    }

    /// Reduces `spans` of lines whose rows are `inner` apart, `strip` neighbours at a time.
    fn side_by_side(
        &self,
        mut spans: Range<usize>,
        [len, inner, most, strip]: [usize; 4],
        store: impl Fn(usize, R),
    ) -> Result<(), Failure> {
        let cuts = len.div_ceil(most).max(1);
        // The roots of the whole subtrees so far, largest first, each with a row for each line.
        let (mut roots, mut ahead) = (Vec::new(), Vec::new());
        while !spans.is_empty() {
            let (line, cut, outer) =
                (spans.start % inner, spans.start / inner % cuts, spans.start / inner / cuts);
            let (width, depth) =
                (strip.min(inner - line).min(spans.len()), most.min(len - cut * most));
            let first = (outer * len + cut * most) * inner + line;
            roots.clear();
            for step in 0..depth {
                let start = first + step * inner;
                // The steps of whole lines follow each other, so many are computed at once.
                let together = if width == inner { 4 * strip / width } else { 1 };
                if step % together == 0 {
                    ahead.clear();
                    self.compute(start..start + width * together.min(depth - step), &mut ahead)?;
                }
                roots.extend_from_slice(&ahead[step % together * width..][..width]);
                let merges = if step + 1 < depth {
                    step.trailing_ones() as usize
                } else {
                    roots.len() / width - 1
                };
                for _ in 0..merges {
                    let (kept, len) = (roots.len() - width, roots.len());
                    let (left, right) = roots[len - 2 * width..].split_at_mut(width);
                    join_all(left, right, self.combining).map_err(|fault| Failure(start, fault))?;
                    roots.truncate(kept);
                }
            }
            roots.resize(width, self.identity);
            spans.by_ref().take(width).zip(&roots).for_each(|(at, &total)| store(at, total));
        }
        Ok(())
    }
}

vectorized! {
    /// The root of `level`. It and `spare`, which is at least as long, take turns to hold the levels.
    fn halve_all<R: Copy, C: Combining<R>>(level: &mut [R], spare: &mut [R], combining: &C) -> Result<R, Fault> {
        let (mut level, mut spare) = (level, spare);
        while level.len() > 1 {
            let (pairs, odd) = level.as_chunks();
            let parents = &mut spare[..pairs.len() + odd.len()];
            for (parent, &[left, right]) in parents.iter_mut().zip(pairs) {
                *parent = combining.combine(left, right)?;
            }
            if let [last] = *odd {
                parents[pairs.len()] = last;
            }
            (level, spare) = (parents, level);
        }
        Ok(level[0])
    }
}

vectorized! {
    fn join_all<R: Copy, C: Combining<R>>(left: &mut [R], right: &[R], combining: &C) -> Result<(), Fault> {
        for (left, &right) in left.iter_mut().zip(right) {
            *left = combining.combine(*left, right)?;
        }
        Ok(())
    }
}
