//! `sort_by`: a merge sort of the stored rows.

use frunk::HCons;
use zipwise_core::element::row::Row;
use zipwise_core::error::{Error, Result};
use zipwise_core::plan::comparing::Comparing;
use zipwise_core::plan::{Columns, Compose, Steps, View};

use super::store::{Stored, collect};
use crate::device::Device;
use crate::primitives::{first_fault_of_sort, merge_sort};

pub(crate) fn sort_by<P: Steps>(
    dev: &Device,
    mut plan: P,
    comparing: impl Comparing<P::Columns>,
) -> Result<Columns<P::Columns>> {
    if const { P::IN_PLACE } {
        let numbered = collect(dev, plan.numbered())?;
        let sorted = merge_sort(dev, numbered.view().split().1, &comparing);
        return sorted.or_else(|met| Err(blamed(met, numbered.view(), comparing)?));
    }
    let sorted = merge_sort(dev, Stored::of(dev, &mut plan)?.view(), &comparing);
    sorted.or_else(|met| match met.row() {
        Some(_) => Err(blamed(met, collect(dev, plan.numbered())?.view(), comparing)?),
        None => Err(met),
    })
}

/// The error with its source row, given the one that was `met`.
fn blamed<R: Row>(
    met: Error,
    numbered: View<'_, HCons<usize, R>>,
    comparing: impl Comparing<R>,
) -> Result<Error> {
    Ok(met
        .row()
        .map(|_| first_fault_of_sort(numbered, comparing))
        .transpose()?
        .flatten()
        .unwrap_or(met))
}
