//! What was measured, and the figures that follow from it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::contestant::Contestant;
use crate::workloads::{self, Group, WORKLOADS, Workload};

/// Marks the measuring process's events among criterion's output.
pub(crate) const EVENT_PREFIX: &str = "event ";

#[derive(Serialize, Deserialize)]
pub(crate) enum Event {
    Machine(Machine),
    Point(Point),
    /// The next of the selected workloads is done.
    Finished,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Machine {
    pub(crate) gpu: String,
    pub(crate) driver: String,
    pub(crate) cpu: String,
    /// What each GPU peer says of itself, or why it is missing.
    pub(crate) peers: BTreeMap<Contestant, String>,
}

/// One contestant on one workload at one size.
#[derive(Serialize, Deserialize)]
pub(crate) struct Point {
    pub(crate) workload: String,
    pub(crate) contestant: Contestant,
    pub(crate) rows: usize,
    /// Each input read once, and each output written once.
    pub(crate) bytes: usize,
    #[serde(flatten)]
    pub(crate) outcome: Outcome,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Outcome {
    /// Criterion's median time of one call.
    Seconds(f64),
    /// The contestant is absent, or cannot run this workload.
    Missing(String),
    /// An error, or a result that differs from the CPU reference.
    Failed(String),
}

impl Point {
    pub(crate) fn new(
        workload: &Workload,
        contestant: Contestant,
        rows: usize,
        outcome: Outcome,
    ) -> Self {
        let (workload, bytes) = (workload.name.to_owned(), rows * workload.row_bytes);
        Self { workload, contestant, rows, bytes, outcome }
    }

    pub(crate) fn is_zipwise_failure(&self) -> bool {
        self.contestant.is_zipwise() && matches!(self.outcome, Outcome::Failed(_))
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Results {
    pub(crate) command: String,
    /// Of zipwise.
    pub(crate) version: String,
    pub(crate) machine: Machine,
    pub(crate) points: Vec<Point>,
}

#[derive(Clone, Copy)]
pub(crate) struct Figure {
    pub(crate) rows: usize,
    pub(crate) seconds: f64,
    pub(crate) gb_per_s: f64,
}

impl Results {
    pub(crate) fn workloads(&self) -> impl Iterator<Item = &'static Workload> {
        WORKLOADS.iter().filter(|workload| self.points_of(workload).next().is_some())
    }

    pub(crate) fn points_of(&self, workload: &Workload) -> impl Iterator<Item = &Point> {
        let name = workload.name;
        self.points.iter().filter(move |point| point.workload == name)
    }

    /// A contestant's figures, smallest size first. There are none if zipwise failed the workload.
    pub(crate) fn series(&self, workload: &Workload, who: Contestant) -> Vec<Figure> {
        if self.points_of(workload).any(Point::is_zipwise_failure) {
            return Vec::new();
        }
        let figure = |point: &Point| match point.outcome {
            Outcome::Seconds(seconds) if point.contestant == who => {
                let gb_per_s = point.bytes as f64 / seconds / 1e9;
                Some(Figure { rows: point.rows, seconds, gb_per_s })
            }
            _ => None,
        };
        let mut figures: Vec<_> = self.points_of(workload).filter_map(figure).collect();
        figures.sort_by_key(|figure| figure.rows);
        figures
    }

    /// A contestant's figure at its largest size.
    pub(crate) fn headline(&self, workload: &Workload, who: Contestant) -> Option<Figure> {
        self.series(workload, who).pop()
    }

    /// The speed of `who` over that of `other` at each size that both ran, smallest first.
    fn ratios(&self, workload: &Workload, who: Contestant, other: Contestant) -> Vec<(usize, f64)> {
        let others = self.series(workload, other);
        let ratio = |ours: Figure| {
            let theirs = others.iter().find(|theirs| theirs.rows == ours.rows)?;
            Some((ours.rows, theirs.seconds / ours.seconds))
        };
        self.series(workload, who).into_iter().filter_map(ratio).collect()
    }

    /// The speed of `who` over that of `peer`, at the largest size that both ran.
    pub(crate) fn ratio(
        &self,
        workload: &Workload,
        who: Contestant,
        peer: Contestant,
    ) -> Option<f64> {
        self.ratios(workload, who, peer).pop().map(|(_, ratio)| ratio)
    }

    /// The geometric mean and the least of the ratios to CUB over some groups' workloads.
    pub(crate) fn against_cub(&self, groups: &[Group]) -> Option<(f64, f64)> {
        let chosen = WORKLOADS.iter().filter(|workload| groups.contains(&workload.group));
        let ratios = chosen.map(|workload| self.ratio(workload, Contestant::Gpu, Contestant::Cuda));
        let ratios: Vec<f64> = ratios.collect::<Option<_>>()?;
        let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
        Some((mean, ratios.into_iter().reduce(f64::min)?))
    }

    /// The fastest copy that a backend or any of its peers made, in GB/s.
    pub(crate) fn copy_bandwidth(&self, backend: Contestant) -> Option<f64> {
        let copy = workloads::find("copy")?;
        let all = backend.peers().iter().chain([&backend]);
        all.filter_map(|&who| Some(self.headline(copy, who)?.gb_per_s)).reduce(f64::max)
    }

    /// The size from which `who` beats the CPU at every size measured: `Some(None)` if it loses at
    /// the largest, and `None` if fewer than two sizes were compared.
    pub(crate) fn pays_from(&self, workload: &Workload, who: Contestant) -> Option<Option<usize>> {
        let ratios = self.ratios(workload, who, Contestant::Cpu);
        let wins = ratios.iter().rev().take_while(|(_, ratio)| *ratio > 1.0);
        (ratios.len() > 1).then(|| wins.last().map(|(rows, _)| *rows))
    }
}
