//! Results that no order changes. Each rank finds its own, and those are merged.

use std::any::type_name;
use std::fmt::Display;

use frunk::hlist;
use mpi::collective::SystemOperation;
use zipwise::{Array, Kernel, Plan, Position, Result};
use zipwise_core::element::row::{List, OneColumn, Row};
use zipwise_core::lang::reducible::Reducible;
use zipwise_core::memory::bind::rows_of;
use zipwise_core::plan::Steps;

use super::name_of;
use super::tree::{Block, Stretch};
use crate::cluster::Cluster;

impl Cluster {
    /// [`Plan::count`] of all ranks' rows, on every rank.
    pub fn count<P: Plan>(&self, plan: P) -> Result<usize> {
        let call = format_args!("`count` of `{}`", name_of::<P::Row>());
        let own = |plan: P| plan.count(self.device()).map(Some);
        Ok(self.merged(call, plan, own, |a, b| a + b)?.unwrap_or(0))
    }

    /// [`Plan::min`] of all ranks' rows, on every rank.
    pub fn min<P: Plan, T: Reducible>(&self, plan: P) -> Result<Option<T>>
    where
        <P::Row as List>::Args: OneColumn<T>,
    {
        let call = format_args!("`min` of `{}`", type_name::<T>());
        self.merged(call, plan, |plan| plan.min(self.device()), T::__min)
    }

    /// [`Plan::max`] of all ranks' rows, on every rank.
    pub fn max<P: Plan, T: Reducible>(&self, plan: P) -> Result<Option<T>>
    where
        <P::Row as List>::Args: OneColumn<T>,
    {
        let call = format_args!("`max` of `{}`", type_name::<T>());
        self.merged(call, plan, |plan| plan.max(self.device()), T::__max)
    }

    /// [`Plan::any`] of all ranks' rows, on every rank.
    pub fn any<P: Plan>(&self, plan: P) -> Result<bool>
    where
        <P::Row as List>::Args: OneColumn<bool>,
    {
        let own = |plan: P| plan.any(self.device()).map(Some);
        Ok(self.merged("`any`", plan, own, |a, b| a | b)?.unwrap_or(false))
    }

    /// [`Plan::all`] of all ranks' rows, on every rank.
    pub fn all<P: Plan>(&self, plan: P) -> Result<bool>
    where
        <P::Row as List>::Args: OneColumn<bool>,
    {
        let own = |plan: P| plan.all(self.device()).map(Some);
        Ok(self.merged("`all`", plan, own, |a, b| a & b)?.unwrap_or(true))
    }

    /// [`Plan::histogram`] of all ranks' rows, on every rank's device. All give the same `bins`.
    pub fn histogram<P, K, B>(&self, plan: P, bins: usize, bin: K) -> Result<Array<usize>>
    where
        P: Plan,
        K: Kernel<P::Row, Output = B>,
        B: Position,
    {
        let call = format_args!("`histogram` of `{}` with {bins} bins", name_of::<P::Row>());
        let (layout, ()) = self.link.open(call, rows_of(&plan), Ok(()))?;
        let own = plan.histogram(self.device(), bins, bin).and_then(|counts| counts.to_vec());
        let mut counts = self.link.agree_from(layout.own().start, own)?;
        self.link.reduce(&mut counts, SystemOperation::sum());
        self.link.agree_from(0, self.device().upload(&counts))
    }

    /// [`Cluster::in_any_order`] for results of one element.
    fn merged<P: Steps, T: zipwise::Element>(
        &self,
        call: impl Display,
        plan: P,
        own: impl FnOnce(P) -> Result<Option<T>>,
        merge: impl Fn(T, T) -> T,
    ) -> Result<Option<T>> {
        let own = |plan| Ok(own(plan)?.map(|value| hlist![value]));
        let all = self.in_any_order(call, plan, own, |a, b| hlist![merge(a.head, b.head)])?;
        Ok(all.map(|row| row.head))
    }

    /// Merges what `own` gives for each rank's `plan`.
    pub(super) fn in_any_order<P: Steps, R: Row>(
        &self,
        call: impl Display,
        plan: P,
        own: impl FnOnce(P) -> Result<Option<R>>,
        merge: impl Fn(R, R) -> R,
    ) -> Result<Option<R>> {
        let (layout, ()) = self.link.open(call, rows_of(&plan), Ok(()))?;
        let own = own(plan).map_err(|met| self.link.blame(met, layout.own().start));
        // The tree has a leaf for each rank.
        let own = Stretch::of(self.rank(), own.map(|root| vec![Block { len: 1, root }]));
        let combine = &|left, right| Ok(merge(left, right));
        self.link.sweep(own, &|left, right| left.then(right, combine)).all.root(combine)
    }
}
