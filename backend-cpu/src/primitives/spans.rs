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
use crate::schedule::{Failure, Rows, pieces};
use crate::source::Source;

/// The bytes of the rows that a task holds at once, unless one span is more. They fit the first cache.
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
        // SAFETY: the source has these rows, which are of `R`, and no filter or update.
        unsafe { self.source.append(rows, buffer) }
    }

    /// Reduces `spans`, each of which starts at its `bound` and ends at the next one's.
    fn consecutive(
        &self,
        mut spans: Range<usize>,
        bound: impl Fn(usize) -> usize,
        store: impl Fn(usize, R),
    ) -> Result<(), Failure> {
        let (mut rows, mut ends, mut totals) = (Vec::new(), Vec::new(), Vec::new());
        let batch = BATCH_BYTES.div_ceil(size_of::<R>().max(1));
        while !spans.is_empty() {
            let first = bound(spans.start);
            let limit = bound(spans.start + 1).max(first + batch);
            let all = spans.clone().take(batch).map(|at| bound(at + 1));
            ends.clear();
            ends.extend(all.take_while(|&end| end <= limit).map(|end| end - first));
            rows.clear();
            self.compute(first..first + ends[ends.len() - 1], &mut rows)?;
            totals.resize(ends.len(), self.identity);
            trees(&mut rows, &ends, &mut totals, self.combining, self.identity)
                .map_err(|fault| Failure(first, fault))?;
            spans.by_ref().take(ends.len()).zip(&totals).for_each(|(at, &total)| store(at, total));
        }
        Ok(())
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
            spans.by_ref().take(width).zip(&roots).for_each(|(at, &total)| store(at, total));
        }
        Ok(())
    }
}

vectorized! {
    /// Writes the tree of each span of `rows`, which it overwrites. The spans follow each other up to `ends`.
    fn trees<R: Copy, C: Combining<R>>(rows: &mut [R], ends: &[usize], totals: &mut [R], combining: &C, identity: R) -> Result<(), Fault> {
        let mut start = 0;
        for (total, &end) in totals.iter_mut().zip(ends) {
            *total = tree(&mut rows[start..end], combining)?.unwrap_or(identity);
            start = end;
        }
        Ok(())
    }
}

/// The tree of `level`, which it overwrites. Each round turns eight nodes into one.
#[inline(always)]
fn tree<R: Copy>(mut level: &mut [R], combining: &impl Combining<R>) -> Result<Option<R>, Fault> {
    let join = |left, right| combining.combine(left, right);
    let four = |nodes: &[R]| join(join(nodes[0], nodes[1])?, join(nodes[2], nodes[3])?);
    // The tree of the rows after those of `level`.
    let mut tail = None;
    while !level.is_empty() {
        let mut put_before =
            |node| tail.map_or(Ok(node), |tail| join(node, tail)).map(|all| tail = Some(all));
        let len = level.len();
        if len & 1 != 0 {
            put_before(level[len - 1])?;
        }
        if len & 2 != 0 {
            put_before(join(level[len & !3], level[(len & !3) + 1])?)?;
        }
        if len & 4 != 0 {
            put_before(four(&level[len & !7..][..4])?)?;
        }
        for at in 0..len / 8 {
            let nodes = &level[8 * at..][..8];
            level[at] = join(four(&nodes[..4])?, four(&nodes[4..])?)?;
        }
        level = &mut level[..len / 8];
    }
    Ok(tail)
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
