//! What to measure, and how.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::contestant::Contestant;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Settings {
    pub(crate) workloads: Vec<String>,
    pub(crate) contestants: Vec<Contestant>,
    /// Whether to go through the smaller sizes too, and write a report.
    pub(crate) report: bool,
    pub(crate) quick: bool,
    pub(crate) shrink: Option<u32>,
    pub(crate) millis: u64,
    pub(crate) out: PathBuf,
}
