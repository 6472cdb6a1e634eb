//! `group_by`: a stable sort makes each key a segment, which is then reduced.

use frunk::HCons;
use zipwise_core::element::array::Array;
use zipwise_core::element::row::{self, Row};
use zipwise_core::error::fault::Fault;
use zipwise_core::error::{Error, Result};
use zipwise_core::plan::{
    Columns, Combining, Compose, Descending, Falls, Keying, OnRest, Probe, Rest, Steps, View,
    indices,
};

use super::reduce_segments::by_levels;
use super::segments::Segments;
use super::store::{collect, column};
use crate::device::Device;
use crate::kernel;
use crate::primitives::{Replay, first_fault, sort};

pub(crate) fn group_by<P: Steps>(
    dev: &Device,
    plan: P,
    (keying, combining): (impl Keying<P::Columns>, impl Combining<P::Columns>),
) -> Result<Columns<P::Columns>> {
    if const { P::IN_PLACE } {
        let rows = collect(dev, plan.apply(Probe(&keying)).numbered())?;
        reduce_groups(dev, rows.view(), keying, combining)
    } else {
        reduce_groups(dev, plan.numbered(), keying, combining)
    }
}

/// `numbered` has each row's source row in front, and may run twice.
fn reduce_groups<R: Row>(
    dev: &Device,
    mut numbered: impl Steps<Columns = HCons<usize, R>>,
    keying: impl Keying<R>,
    combining: impl Combining<R>,
) -> Result<Columns<R>> {
    let sorted = sort(dev, (&mut numbered).apply(Rest), &keying)?;
    let groups = Groups::of(dev, sorted.view(), &keying)?;
    groups.reduce(dev, sorted.view(), &combining).or_else(|met| {
        let sources = || Ok(sort(dev, numbered, OnRest(keying))?.split().0);
        Err(groups.replayed(met, (sorted.view(), sources), combining, &|_, _| Ok(()))?)
    })
}

/// The runs of equal keys in some sorted rows.
pub(super) struct Groups {
    /// The first row of each.
    pub(super) starts: Array<usize>,
    segments: Segments,
}

impl Groups {
    pub(super) fn of<R: Row>(
        dev: &Device,
        sorted: View<'_, R>,
        keying: impl Keying<R>,
    ) -> Result<Groups> {
        let rises = indices(sorted.len())
            .numbered()
            .apply(OnRest(Falls(sorted.gather(), Descending(keying))));
        let starts = rises.through(kernel!(|at: usize, rises: bool| (rises | (at == 0), at)));
        Groups::starting_at(dev, column(dev, starts.flagged::<true>())?, sorted.len())
    }

    fn starting_at(dev: &Device, starts: Array<usize>, rows: usize) -> Result<Groups> {
        let offsets =
            indices(starts.len() + 1).through(kernel!(|at: usize| match starts.get(at) {
                Some(start) => *start,
                None => rows,
            }));
        Ok(Groups { segments: Segments::listed(dev, column(dev, offsets)?)?, starts })
    }

    /// The tree of each group's `rows`. A fault may be any of those that they have.
    pub(super) fn reduce<R: Row>(
        &self,
        dev: &Device,
        rows: View<'_, R>,
        combining: impl Combining<R>,
    ) -> Result<Columns<R>> {
        // No group is empty, so any identity will do.
        by_levels(dev, rows, &self.segments, (combining, row::from_bits([])))
    }

    /// The fault of the lowest source row, given the one that was `met`. `sources` gives the source row
    /// of each of `rows`, and `finish` repeats what became of each group's total.
    pub(super) fn replayed<R: Row>(
        &self,
        met: Error,
        (rows, sources): (View<'_, R>, impl FnOnce() -> Result<Array<usize>>),
        combining: impl Combining<R>,
        finish: &(dyn Fn(usize, R) -> Result<(), Fault> + Sync),
    ) -> Result<Error> {
        if met.row().is_none() {
            return Ok(met);
        }
        let (sources, segment) = (sources()?.to_vec()?, &self.segments.on_host()?);
        let source_row = &|row: usize| sources[row];
        let replay =
            Replay { count: self.segments.len(), segment, scans: false, source_row, finish };
        Ok(first_fault(rows, combining, &replay)?.unwrap_or(met))
    }
}
