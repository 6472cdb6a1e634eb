//! What was measured, and the figures that follow from it.

use serde::{Deserialize, Serialize};

use crate::contestant::Contestant;
use crate::events::{Machine, Outcome, Point};
use crate::group::Group;
use crate::measure::Workload;
use crate::workloads;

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
        workloads::all().filter(|workload| self.points_of(workload).next().is_some())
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

    /// The geometric mean of the ratios to CUDA over some groups' workloads, and the lowest with its
    /// workload. It takes a ratio for each of them, so that no failure can raise a mean.
    pub(crate) fn against_cuda(&self, groups: &[Group]) -> Option<(f64, (f64, &'static str))> {
        let counts =
            |workload: &&Workload| groups.contains(&workload.group) && !workload.skips_work;
        let ratio = |workload: &Workload| {
            Some((self.ratio(workload, Contestant::Gpu, Contestant::Cuda)?, workload.name))
        };
        let ratios: Vec<_> = workloads::all().filter(counts).map(ratio).collect::<Option<_>>()?;
        let logs: f64 = ratios.iter().map(|(ratio, _)| ratio.ln()).sum();
        let mean = (logs / ratios.len() as f64).exp();
        Some((mean, ratios.into_iter().min_by(|a, b| a.0.total_cmp(&b.0))?))
    }

    /// The seconds of zipwise's first call on the GPU.
    pub(crate) fn first_call(&self, workload: &Workload) -> Option<f64> {
        self.points_of(workload).find_map(|point| point.first_call)
    }

    /// The GPU's speed after a pause, as a share of its warm speed.
    pub(crate) fn after_pause(&self) -> Option<f64> {
        self.points.iter().find_map(|point| match point.outcome {
            Outcome::Seconds(warm) => Some(warm / point.after_pause?),
            _ => None,
        })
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
