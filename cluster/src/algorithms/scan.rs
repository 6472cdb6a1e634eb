//! The scan, in the order of the whole plan's.
//!
//! A sweep gives each rank the blocks before its rows. Within one of its own blocks, a prefix is the one
//! before the block and then a scan of the block alone, which its device computes from that carry. Only
//! the last row of a block that completes a larger one differs, and the host computes that.

use std::ops::Range;

use frunk::HCons;
use zipwise::__private::internals;
use zipwise::plans::{Arrays, Pair, Value};
use zipwise::{Kernel, Plan, Result};
use zipwise_core::element::row::{Row, from_value};
use zipwise_core::error::{Error, row_error};
use zipwise_core::memory::bind::rows_of;
use zipwise_core::plan::{ByKernel, Columns, Combining, Compose, Present, Repeat, Steps, View};

use super::host::{first_fault, mirrors};
use super::name_of;
use super::tree::{Block, Prefixes, Stretch};
use crate::cluster::Cluster;
use crate::talk::Layout;
use crate::talk::wire::bits_of;

/// Stored source rows, any range of which is a plan.
trait Source<R> {
    fn rows(&self, range: Range<usize>) -> impl Steps<Columns = R>;

    fn is_kept(&self, row: usize) -> Result<bool>;
}

impl<R: Row> Source<R> for View<'_, R> {
    fn rows(&self, range: Range<usize>) -> impl Steps<Columns = R> {
        self.slice(range)
    }

    fn is_kept(&self, _: usize) -> Result<bool> {
        Ok(true)
    }
}

/// The rows of a [`Present`].
struct Sparse<'a, R>(View<'a, HCons<bool, R>>);

impl<R: Row> Source<R> for Sparse<'_, R> {
    fn rows(&self, range: Range<usize>) -> impl Steps<Columns = R> {
        self.0.slice(range).flagged::<true>()
    }

    fn is_kept(&self, row: usize) -> Result<bool> {
        Ok(self.0.split().0.read(row)?.head)
    }
}

/// A scan, as one rank sees it.
struct Scan<'a, R, C> {
    cluster: &'a Cluster,
    layout: Layout,
    init: R,
    combining: C,
}

impl Cluster {
    /// This rank's rows of the [`Plan::scan`] of all ranks' rows. All give the same `init`.
    pub fn scan<P, K>(&self, plan: P, init: Value<P::Row>, combine: K) -> Result<Arrays<P::Row>>
    where
        P: Plan,
        K: Kernel<Pair<P::Row>, Output = Value<P::Row>>,
    {
        let (init, combining): (P::Row, _) = (from_value(init), ByKernel(combine));
        let (name, bits) = (name_of::<P::Row>(), bits_of(&init));
        let call = format_args!("`scan` of `{name}` from the bits {bits:x?}");
        let (layout, _mirrors) = self.link.open(call, rows_of(&plan), mirrors(&combining))?;
        let start = layout.own().start;
        let scan = Scan { cluster: self, layout, init, combining };
        let own = if const { P::IN_PLACE } {
            let rows = internals::collect(self.device(), Present::new(plan));
            scan.of(self.link.agree_from(start, rows)?.view().flagged::<true>())
        } else {
            scan.of(plan)
        };
        Ok(self.link.agree(own)?.into_arrays())
    }
}

impl<R: Row, C: Combining<R>> Scan<'_, R, C> {
    /// This rank's outputs, for a plan that only reads.
    fn of<P: Steps<Columns = R>>(&self, mut plan: P) -> Result<Columns<R>> {
        let dev = self.cluster.device();
        let (before, outputs) = if const { P::FILTERED } {
            let rows = internals::collect(dev, Present::new(&mut plan));
            self.of_stored(rows.as_ref().map(|rows| Sparse(rows.view())).map_err(Clone::clone))
        } else if let Some(view) = internals::view_of(dev, &plan) {
            self.of_stored(Ok(view))
        } else {
            let rows = internals::collect(dev, &mut plan);
            self.of_stored(rows.as_ref().map(Columns::view).map_err(Clone::clone))
        };
        let met = match outputs {
            Err(met) if met.row().is_some() => met,
            outputs => return outputs,
        };
        let combine = &|left, right| self.combining.combine(left, right);
        let mut prefixes = Prefixes::of(&before, combine)?;
        let add = &mut |leaf: Block<R>| {
            prefixes.push(leaf, combine)?;
            leaf.root.map_or(Ok(()), |_| prefixes.output(self.init, combine).map(drop))
        };
        Err(first_fault(plan, self.layout.own().start, add).unwrap_or(met))
    }

    /// The rows of the earlier ranks, and this rank's outputs. A fault may be any of those that it has.
    fn of_stored(&self, source: Result<impl Source<R>>) -> (Stretch<R>, Result<Columns<R>>) {
        let (Scan { cluster, combining, .. }, own) = (self, self.layout.own());
        let reduced = source.and_then(|source| {
            // A rank that has all the rows neither gives a carry nor takes one.
            let blocks = match own.len() == self.layout.total() {
                true => Vec::new(),
                false => cluster.blocks(source.rows(0..own.len()), own.clone(), combining)?,
            };
            Ok((source, blocks))
        });
        let reduced = reduced.map_err(|met| cluster.link.blame(met, own.start));
        // Later ranks repeat this error. It must not come before the first fault, which is found afterwards.
        let last = |met: &Error| match met.row() {
            Some(_) => row_error(met.kind(), own.end - 1, met),
            None => met.clone(),
        };
        let blocks = reduced.as_ref().map(|(_, blocks)| blocks.clone()).map_err(last);
        let combine = &|left, right| combining.combine(left, right);
        let swept = cluster
            .link
            .sweep(Stretch::of(own.start, blocks), &|left, right| left.then(right, combine));
        let before = swept.before.unwrap_or(Stretch::at(0));
        let outputs = reduced.and_then(|(source, blocks)| {
            self.outputs(&source, &blocks, Prefixes::of(&before, combine)?)
        });
        (before, outputs)
    }

    fn outputs(
        &self,
        source: &impl Source<R>,
        blocks: &[Block<R>],
        mut prefixes: Prefixes<R>,
    ) -> Result<Columns<R>> {
        let (dev, own) = (self.cluster.device(), self.layout.own());
        let blame = |met| self.cluster.link.blame(met, own.start);
        let scan = |rows: Range<usize>, carry| {
            let outputs = internals::scan(
                dev,
                source.rows(rows.clone()),
                &self.combining,
                (self.init, carry),
            );
            outputs.map_err(|met| self.cluster.link.blame(met, own.start + rows.start))
        };
        let combine = &|left, right| self.combining.combine(left, right);
        let (mut pieces, mut next) = (Vec::new(), 0);
        for &block in blocks {
            let completes_another = (own.start + next) & block.len != 0;
            if !completes_another {
                break;
            }
            let last = next + block.len - 1;
            pieces.push(scan(next..last, prefixes.last())?);
            prefixes.push(block, combine)?;
            if source.is_kept(last).map_err(blame)? {
                let row = prefixes.output(self.init, combine)?;
                pieces.push(internals::collect(dev, Repeat { len: 1, row }).map_err(blame)?);
            }
            next = last + 1;
        }
        // The other blocks shrink, as those of a plan of their own do.
        pieces.push(scan(next..own.len(), prefixes.last())?);
        internals::concatenate(dev, pieces).map_err(blame)
    }
}
