//! Reductions in the order of the whole plan's tree. Each rank reduces its blocks, and a sweep joins them.

use std::any::type_name;
use std::fmt::Display;
use std::marker::PhantomData;

use frunk::{HList, hlist};
use zipwise::__private::internals;
use zipwise::plans::{Pair, Summands, Value};
use zipwise::{Kernel, Plan, Result};
use zipwise_core::element::row::{List, Row, Tuple, into_value};
use zipwise_core::memory::bind::rows_of;
use zipwise_core::plan::sums::{Adding, Lift, from_exact};
use zipwise_core::plan::{ByKernel, Combining, Compose, Present, Steps};

use super::host::{first_fault, mirrors};
use super::name_of;
use super::tree::{Block, Stretch};
use crate::cluster::Cluster;
use crate::talk::Layout;

impl Cluster {
    /// [`Plan::reduce`] of all ranks' rows, on every rank.
    pub fn reduce<P, K>(
        &self,
        plan: P,
        identity: Value<P::Row>,
        combine: K,
    ) -> Result<Value<P::Row>>
    where
        P: Plan,
        K: Kernel<Pair<P::Row>, Output = Value<P::Row>>,
    {
        let call = format_args!("`reduce` of `{}`", name_of::<P::Row>());
        Ok(self.root(call, plan, ByKernel(combine))?.map_or(identity, into_value))
    }

    /// [`Plan::sum`] of all ranks' rows, on every rank. Only the total of integers must fit their type.
    pub fn sum<P, T>(&self, plan: P) -> Result<T>
    where
        P: Plan<Row: Summands>,
        <P::Row as List>::Args: Tuple<Lone = T>,
    {
        self.sums(format_args!("`sum` of `{}`", type_name::<T>()), plan).map(into_value)
    }

    fn sums<R: Summands>(&self, call: impl Display, plan: impl Steps<Columns = R>) -> Result<R> {
        if const { R::__INTEGER.is_some() } {
            let halves = |total: i128| hlist![(total >> 64) as i64, total as u64];
            let whole = |halves: HList![i64, u64]| {
                i128::from(halves.head) << 64 | i128::from(halves.tail.head)
            };
            let own = |plan| Ok(Some(halves(internals::total(self.device(), plan)?)));
            let total = self.in_any_order(call, plan, own, |a, b| halves(whole(a) + whole(b)))?;
            let total = total.map_or(0, whole);
            from_exact(total).ok_or_else(|| internals::overflow::<R>(Some(total)))
        } else {
            let sums = self.root(call, plan.apply(Lift), Adding::<R>(PhantomData))?;
            R::__totals(sums.unwrap_or(R::__ZEROS)).ok_or_else(|| internals::overflow::<R>(None))
        }
    }

    /// The tree of all ranks' kept rows, if there are any.
    fn root<R: Row, P: Steps<Columns = R>>(
        &self,
        call: impl Display,
        plan: P,
        combining: impl Combining<R>,
    ) -> Result<Option<R>> {
        let (layout, _mirrors) = self.link.open(call, rows_of(&plan), mirrors(&combining))?;
        let own = if const { P::IN_PLACE } {
            let rows = internals::collect(self.device(), Present::new(plan));
            let rows = self.link.agree_from(layout.own().start, rows)?;
            self.stretch(rows.view().flagged::<true>(), &layout, &combining)
        } else {
            self.stretch(plan, &layout, &combining)
        };
        let combine = &|left, right| combining.combine(left, right);
        self.link.sweep(own, &|left, right| left.then(right, combine)).all.root(combine)
    }

    /// This rank's rows of a plan that only reads.
    fn stretch<R: Row>(
        &self,
        mut plan: impl Steps<Columns = R>,
        layout: &Layout,
        combining: &impl Combining<R>,
    ) -> Stretch<R> {
        let rows = layout.own();
        // The last rows of all are one subtree, if the block that would hold them starts where they do.
        let is_subtree = rows.end == layout.total()
            && !rows.is_empty()
            && rows.start.is_multiple_of(rows.len().next_power_of_two());
        let blocks = match is_subtree {
            true => internals::reduce(self.device(), &mut plan, combining)
                .map(|root| vec![Block { len: rows.len(), root }]),
            false => self.blocks(&mut plan, rows.clone(), combining),
        };
        let met = match blocks.map_err(|met| self.link.blame(met, rows.start)) {
            Err(met) if met.row().is_some() => met,
            blocks => return Stretch::of(rows.start, blocks),
        };
        let (mut sound, combine) =
            (Stretch::at(rows.start), &|left, right| combining.combine(left, right));
        let first = first_fault(plan, rows.start, &mut |leaf| sound.push(leaf, combine));
        sound.error = first.or(Some(met));
        sound
    }
}
