//! What the measuring process reports.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::contestant::Contestant;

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
    /// The seconds of zipwise's first call on the GPU, which compiles its shaders.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) first_call: Option<f64>,
    /// The mean seconds of the first calls after a pause.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) after_pause: Option<f64>,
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
    pub(crate) fn is_zipwise_failure(&self) -> bool {
        self.contestant.is_zipwise() && matches!(self.outcome, Outcome::Failed(_))
    }
}
