//! `group_by`: the rows are sorted into even shares, so that no key can overload a rank. A group that
//! crosses a border is reduced as the whole plan is, by its blocks.

use std::any::type_name;
use std::ops::Range;

use frunk::HCons;
use zipwise::__private::internals;
use zipwise::plans::{Arrays, Pair, Value};
use zipwise::{Array, Error, Kernel, Key, Plan, Result, Segments, indices, kernel};
use zipwise_core::element::row::Row;
use zipwise_core::memory::bind::rows_of;
use zipwise_core::plan::{
    ByKernel, Columns, Combining, Compose, First, Keying, OnFirst, OnRest, Probe, Repeat, Rest,
    Steps, View,
};

use super::host::mirrors;
use super::name_of;
use super::tree::Stretch;
use crate::cluster::Cluster;
use crate::talk::in_row;

/// The groups in a rank's share. A stretch counts its rows from the start of its group.
struct Groups<R> {
    /// The last rows of a group that an earlier rank began.
    closing: Option<Stretch<R>>,
    /// The result of each group that has all its rows here.
    whole: Option<Columns<R>>,
    /// The rows of a group that a later rank goes on with.
    open: Stretch<R>,
}

impl Cluster {
    /// This rank's [share](Cluster::share) of the [`Plan::group_by`] of all ranks' rows.
    pub fn group_by<P, K, C>(&self, plan: P, key: K, combine: C) -> Result<Arrays<P::Row>>
    where
        P: Plan,
        K: Kernel<P::Row, Output: Key>,
        C: Kernel<Pair<P::Row>, Output = Value<P::Row>>,
    {
        let (keying, combining) = (ByKernel(key), ByKernel(combine));
        let call = format_args!(
            "`group_by` of `{}` by `{}`",
            name_of::<P::Row>(),
            type_name::<K::Output>()
        );
        let (layout, _mirrors) = self.link.open(call, rows_of(&plan), mirrors(&combining))?;
        let start = layout.own().start;
        let results = if const { P::IN_PLACE } {
            let rows = internals::collect(self.device(), plan.apply(Probe(&keying)).numbered());
            self.grouped(self.link.agree_from(start, rows)?.view(), start, &keying, &combining)
        } else {
            self.grouped(plan.numbered(), start, &keying, &combining)
        };
        Ok(self.evened(results?)?.into_arrays())
    }

    /// The results of the groups that end in this rank's share. `numbered` has each row's place among
    /// this rank's source rows in front, and may run twice.
    fn grouped<R: Row>(
        &self,
        mut numbered: impl Steps<Columns = HCons<usize, R>>,
        start: usize,
        keying: &impl Keying<R>,
        combining: &impl Combining<R>,
    ) -> Result<Columns<R>> {
        let (rows, borders) =
            self.sorted((&mut numbered).apply(Rest), start, keying, |border| border.row)?;
        let equal =
            [0, 1].map(|next| borders.get(self.rank() + next).map_or(0, |border| border.equal));
        let groups = self.groups(&rows.view(), equal, keying, combining);
        drop(rows);
        match self.link.agree(self.completed(groups, combining)) {
            Err(met) if met.row().is_some() => {
                let numbered = numbered.apply(OnFirst(kernel!(move |row: usize| start + row)));
                Err(self.first_fault_of_groups(numbered, keying, combining).unwrap_or(met))
            }
            results => results,
        }
    }

    /// Reduces the sorted `rows`. `before` rows of the first group come before them, and `after` is not 0
    /// if the last group goes on. A fault may be any of those that they have.
    fn groups<R: Row>(
        &self,
        rows: &View<'_, R>,
        [before, after]: [usize; 2],
        keying: &impl Keying<R>,
        combining: &impl Combining<R>,
    ) -> Result<Groups<R>> {
        let (dev, len) = (self.device(), rows.len());
        let (starts, _) =
            internals::unique(dev, rows.slice(0..len).numbered(), OnRest(keying))?.split();
        let stretch = |part: Range<usize>, start: usize| -> Result<_> {
            let blocks =
                self.blocks(rows.slice(part.clone()), start..start + part.len(), combining)?;
            Ok(Stretch::of(start, Ok(blocks)))
        };
        if before > 0 && after > 0 && starts.len() == 1 {
            return Ok(Groups { closing: None, whole: None, open: stretch(0..len, before)? });
        }
        let whole = usize::from(before > 0)..starts.len().saturating_sub(usize::from(after > 0));
        let (first, end) =
            (start_of(&starts, whole.start, len)?, start_of(&starts, whole.end, len)?);
        let reduce_whole = || {
            let segments = self.segments(&starts, whole.clone(), first..end)?;
            internals::reduce_segments(dev, rows.slice(first..end), &segments, combining)
        };
        Ok(Groups {
            closing: (before > 0).then(|| stretch(0..first, before)).transpose()?,
            whole: (!whole.is_empty()).then(reduce_whole).transpose()?,
            open: stretch(end..len, 0)?,
        })
    }

    /// A segment for each of `groups`, which have these `rows`.
    fn segments(
        &self,
        starts: &Array<usize>,
        groups: Range<usize>,
        rows: Range<usize>,
    ) -> Result<Segments> {
        let (starts, first, end) = (starts.slice(groups), rows.start, rows.end);
        let offset = kernel!(|at: usize| match starts.get(at) {
            Some(start) => *start - first,
            None => end - first,
        });
        Segments::from_offsets(
            self.device(),
            &indices(starts.len() + 1).map(offset).collect(self.device())?,
        )
    }

    /// The results of the groups that end in this rank's share, once the ranks have passed on their open ones.
    fn completed<R: Row>(
        &self,
        groups: Result<Groups<R>>,
        combining: &impl Combining<R>,
    ) -> Result<Columns<R>> {
        let (dev, blame) = (self.device(), |met| self.link.blame(met, 0));
        let groups = groups.map_err(blame);
        let open = groups
            .as_ref()
            .map_or_else(|met| Stretch::of(0, Err(met.clone())), |groups| groups.open.clone());
        let combine = &|left, right| combining.combine(left, right);
        let merge = |left: Stretch<R>, right: Stretch<R>| match right.rows.start {
            0 => right,
            _ => left.then(right, combine),
        };
        let before = self.link.sweep(open, &merge).before;
        let (Groups { closing, whole, .. }, mut pieces) = (groups?, Vec::new());
        if let Some((before, closing)) = before.zip(closing)
            && let Some(row) = before.then(closing, combine).root(combine)?
        {
            pieces.push(internals::collect(dev, Repeat { len: 1, row }).map_err(blame)?);
        }
        pieces.extend(whole);
        internals::concatenate(dev, pieces).map_err(blame)
    }

    /// The fault of the lowest source row, which `numbered` has in front of each. Each rank gets whole
    /// groups in source order, and so meets its first fault as one device would.
    fn first_fault_of_groups<R: Row>(
        &self,
        numbered: impl Steps<Columns = HCons<usize, R>>,
        keying: &impl Keying<R>,
        combining: &impl Combining<R>,
    ) -> Option<Error> {
        let (rows, _) = self.sorted(numbered, 0, &OnRest(keying), |border| border.lesser).ok()?;
        let own = internals::sort(self.device(), rows.view(), First).and_then(|rows| {
            let (sources, rows) = rows.view().split();
            let Err(met) = internals::group_by(self.device(), rows, (keying, combining)) else {
                return Ok(());
            };
            Err(in_row(&met, sources.read(met.row().ok_or(met.clone())?)?.head))
        });
        self.link.agree_from(0, own).err()
    }
}

/// The first row of `group`, or `end` if that is past the last.
fn start_of(starts: &Array<usize>, group: usize, end: usize) -> Result<usize> {
    if group < starts.len() { Ok(starts.slice(group..=group).to_vec()?[0]) } else { Ok(end) }
}
