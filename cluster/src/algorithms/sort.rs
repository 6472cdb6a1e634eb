//! The stable sort. Each rank sorts its rows, sends each once to the rank whose share it is in, and
//! sorts those that it gets.

use std::any::type_name;

use zipwise::__private::internals;
use zipwise::plans::Arrays;
use zipwise::{Kernel, Key, Plan, Result};
use zipwise_core::element::row::Row;
use zipwise_core::memory::bind::rows_of;
use zipwise_core::plan::{ByKernel, Columns, Keying, Steps};

use super::borders::{Border, Keys, borders};
use super::host::{download, mirrors};
use super::name_of;
use crate::cluster::Cluster;

impl Cluster {
    /// This rank's [share](Cluster::share) of the [`Plan::sort_by_key`] of all ranks' rows, however many
    /// keys are equal.
    pub fn sort_by_key<P, K>(&self, plan: P, key: K) -> Result<Arrays<P::Row>>
    where
        P: Plan,
        K: Kernel<P::Row, Output: Key>,
    {
        let call = format_args!(
            "`sort_by_key` of `{}` by `{}`",
            name_of::<P::Row>(),
            type_name::<K::Output>()
        );
        let (layout, ()) = self.link.open(call, rows_of(&plan), Ok(()))?;
        let (rows, _) =
            self.sorted(plan, layout.own().start, &ByKernel(key), |border| border.row)?;
        Ok(rows.into_arrays())
    }

    /// This rank's part of all rows in sorted order, and the border before each rank's share. `plan`
    /// starts at row `start` of all, and `cut` says where a border divides this rank's sorted rows.
    pub(super) fn sorted<R: Row, K: Keying<R>>(
        &self,
        plan: impl Steps<Columns = R>,
        start: usize,
        keying: &K,
        cut: fn(&Border) -> usize,
    ) -> Result<(Columns<R>, Vec<Border>)> {
        let own = internals::sort(self.device(), plan, keying);
        if self.size() == 1 {
            return Ok((own?, Vec::new()));
        }
        let own = own.and_then(|rows| Ok((download(rows)?, mirrors(keying)?)));
        let (own, _mirrors) = self.link.agree_from(start, own)?;
        let (received, borders) = {
            let view = own.view();
            // The device has computed every key without a fault.
            let ordered = &|row, scalar| {
                keying.key(view.gather().get(row)).map_or(0, |key| Key::__ordered(&key, scalar))
            };
            let borders = borders(
                &self.link,
                &Keys { rows: view.len(), scalars: K::Key::__SCALARS, ordered },
            );
            let ends = borders[1..].iter().map(cut).chain([view.len()]);
            // Under fast math the host's keys may be a little out of order. Each row still goes once.
            let ranges =
                ends.scan(0, |next, end| Some(std::mem::replace(next, end.max(*next))..*next));
            (self.exchange(&view, &Vec::from_iter(ranges))?, borders)
        };
        drop(own);
        let rows = internals::sort(self.device(), received.view(), keying);
        Ok((self.link.agree_from(0, rows)?, borders))
    }
}
