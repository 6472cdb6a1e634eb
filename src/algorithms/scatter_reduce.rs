//! `scatter_reduce`: the rows are grouped by position, and each group's total joins what was there.

use frunk::HCons;
use zipwise_core::call::Targets;
use zipwise_core::element::row::Row;
use zipwise_core::error::Result;
use zipwise_core::plan::outputs::Writes;
use zipwise_core::plan::{
    Addressed, Combining, Compose, First, OnRest, Pairwise, Rest, Steps, Widen, zip,
};

use super::group_by::Groups;
use super::scatter::{Values, within};
use super::store::{collect, for_host, gather};
use crate::device::Device;
use crate::primitives::{scatter, sort};

pub(crate) fn scatter_reduce<P: Steps<Columns: Addressed>>(
    dev: &Device,
    plan: P,
    outputs: impl Writes<Values<P>>,
    combining: impl Combining<Values<P>>,
) -> Result<()> {
    within(dev, plan, outputs, |rows, targets| {
        if const { P::IN_PLACE } {
            reduce_into(dev, collect(dev, rows.numbered())?.view(), targets, combining)
        } else {
            reduce_into(dev, rows.numbered(), targets, combining)
        }
    })
}

/// `numbered` has each row's source row in front, and may run twice.
fn reduce_into<V: Row>(
    dev: &Device,
    mut numbered: impl Steps<Columns = HCons<usize, HCons<u64, V>>>,
    targets: &mut Targets<'_, V>,
    combining: impl Combining<V>,
) -> Result<()> {
    let sorted = sort(dev, (&mut numbered).apply(Rest), First)?;
    let (positions, values) = sorted.view().split();
    let groups = Groups::of(dev, positions.clone(), First)?;
    let positions = gather(dev, &positions, zip(&groups.starts))?;
    let old = gather(dev, &targets.view(), positions.view().apply(Widen))?;
    let new = groups.reduce(dev, values.clone(), &combining).and_then(|totals| {
        collect(dev, Pairwise { left: old.view(), right: totals.view(), combining: &combining })
    });
    let new = new.or_else(|met| {
        let old = for_host(dev, old.view())?;
        let old = old.view();
        let finish = |group, total| combining.combine(old.gather().get(group), total).map(drop);
        let sources = || Ok(sort(dev, numbered, OnRest(First))?.split().0);
        Err(groups.replayed(met, (values, sources), &combining, &finish)?)
    })?;
    scatter(dev, new.behind(positions.split().0).view(), targets)
}
