//! The roots of a rank's blocks, from one pass of its device over the rows.

use std::ops::Range;
use std::rc::Rc;

use frunk::HCons;
use zipwise::__private::internals;
use zipwise::{Result, Segments};
use zipwise_core::element::row::Row;
use zipwise_core::plan::{Combining, Present, Steps, WherePresent};

use super::host::download;
use super::tree::{Block, blocks_of};
use crate::cluster::Cluster;

/// How many ways to cut its rows a rank remembers.
const REMEMBERED: usize = 8;

impl Cluster {
    /// The largest blocks of `plan`, which only reads, and whose rows are `rows` of all. A fault may be
    /// any of those that they have.
    pub(super) fn blocks<R: Row, P: Steps<Columns = R>>(
        &self,
        plan: P,
        rows: Range<usize>,
        combining: &impl Combining<R>,
    ) -> Result<Vec<Block<R>>> {
        let roots = if blocks_of(rows.clone()).count() <= 1 {
            vec![internals::reduce(self.device(), plan, combining)?]
        } else if const { P::FILTERED } {
            let roots = self.roots(Present::new(plan), &rows, WherePresent(combining))?;
            roots.into_iter().map(|HCons { head, tail }| head.then_some(tail)).collect()
        } else {
            self.roots(plan, &rows, combining)?.into_iter().map(Some).collect()
        };
        Ok(blocks_of(rows).zip(roots).map(|(rows, root)| Block { len: rows.len(), root }).collect())
    }

    fn roots<R: Row>(
        &self,
        plan: impl Steps<Columns = R>,
        rows: &Range<usize>,
        combining: impl Combining<R>,
    ) -> Result<Vec<R>> {
        let segments = self.cut(rows)?;
        let roots =
            download(internals::reduce_segments(self.device(), plan, &segments, combining)?)?;
        let view = roots.view();
        Ok((0..view.len()).map(|at| view.gather().get(at)).collect())
    }

    /// A segment for each of the largest blocks of `rows`.
    fn cut(&self, rows: &Range<usize>) -> Result<Rc<Segments>> {
        let mut known = self.cuts.borrow_mut();
        let segments = match known.iter().position(|(cut, _)| cut == rows) {
            Some(at) => known.remove(at).1,
            None => {
                let ends = blocks_of(rows.clone()).map(|block| block.end - rows.start);
                let offsets = Vec::from_iter([0].into_iter().chain(ends));
                Rc::new(Segments::from_offsets(self.device(), &offsets)?)
            }
        };
        if known.len() == REMEMBERED {
            known.remove(0);
        }
        known.push((rows.clone(), segments.clone()));
        Ok(segments)
    }
}
