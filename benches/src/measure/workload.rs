//! What is known of a workload before it runs.

use zipwise_peer::Result;

use super::Trial;
use crate::contestant::Contestant;
use crate::events::{Outcome, Point};
use crate::group::Group;

pub(crate) struct Workload {
    pub(crate) name: &'static str,
    pub(crate) about: &'static str,
    pub(crate) group: Group,
    pub(crate) rows: usize,
    /// Each input read once, and each output written once.
    pub(crate) row_bytes: usize,
    /// Whether the GPU must give the CPU's bits.
    pub(crate) exact: bool,
    /// Whether contestants that use the host's cores get one size less.
    pub(crate) slow_on_host: bool,
    /// Whether zipwise leaves out work that its peers do. Such a workload enters no mean.
    pub(crate) skips_work: bool,
    pub(crate) run: fn(&mut Trial) -> Result<()>,
}

impl Workload {
    pub(crate) const fn new(
        name: &'static str,
        group: Group,
        rows: usize,
        row_bytes: usize,
        run: fn(&mut Trial) -> Result<()>,
        about: &'static str,
    ) -> Self {
        let (exact, slow_on_host, skips_work) = (true, false, false);
        Self { name, about, group, rows, row_bytes, exact, slow_on_host, skips_work, run }
    }

    pub(crate) const fn slow_on_host(self) -> Self {
        Self { slow_on_host: true, ..self }
    }

    pub(crate) const fn skips_work(self) -> Self {
        Self { skips_work: true, ..self }
    }

    pub(crate) const fn offset_as(self, name: &'static str) -> Self {
        Self { name, group: Group::Offset, ..self }
    }

    /// The same work, beside a CUDA peer that is built with `-fmad=false`. `name` ends in `+nofma`.
    pub(crate) const fn unfused_as(self, name: &'static str) -> Self {
        Self { name, group: Group::Floats, ..self }
    }

    /// The same work under fast math on both sides. `name` ends in `+fast`.
    pub(crate) const fn fast_as(self, name: &'static str) -> Self {
        Self { name, group: Group::Floats, exact: false, ..self }
    }

    pub(crate) fn offset(&self) -> usize {
        usize::from(self.group == Group::Offset)
    }

    /// The name that peers know.
    pub(crate) fn base_name(&self) -> &'static str {
        self.name.trim_end_matches("+1")
    }

    /// A contestant's result at one size.
    pub(crate) fn point(&self, contestant: Contestant, rows: usize, outcome: Outcome) -> Point {
        let (workload, bytes) = (self.name.to_owned(), rows * self.row_bytes);
        Point { workload, contestant, rows, bytes, outcome, first_call: None, after_pause: None }
    }
}
