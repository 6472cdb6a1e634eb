//! The groups of workloads, and who takes part in each.

use crate::contestant::Contestant::{self, *};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Group {
    /// Calls after the GPU has idled. They run before any peer starts, since a peer keeps it awake.
    Pause,
    /// Work that nobody tuned, written as the manual suggests. The report's headline is theirs.
    Everyday,
    /// The everyday work that exact floats slow down, beside CUDA with other flags.
    Floats,
    /// Segments, groups, merges and their like.
    Relational,
    /// Everyday work on the CPU, beside a careful rayon loop.
    Cores,
    Bandwidth,
    Maps,
    Reductions,
    /// The maps and reductions again, with every input offset by one element.
    Offset,
    Kernels,
    Algorithms,
    Host,
    Latency,
    Small,
}

use Group::*;

impl Group {
    pub(crate) fn key(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// Whether a report follows these workloads through smaller sizes.
    pub(crate) fn is_swept(self) -> bool {
        matches!(self, Bandwidth | Maps | Reductions | Kernels | Algorithms)
    }

    /// Whether the size is fixed, and the figure is a call's time.
    pub(crate) fn is_per_call(self) -> bool {
        matches!(self, Latency | Small)
    }

    pub(crate) fn has(self, who: Contestant) -> bool {
        match self {
            Pause => who == Gpu,
            Everyday | Floats | Relational | Offset => matches!(who, Gpu | Cuda),
            Host => matches!(who, Gpu | Cuda | Torch | Glsl),
            Latency => matches!(who, Gpu | Cuda | Massively),
            Cores => matches!(who, Cpu | Rayon),
            Small => matches!(who, Cpu | Loop),
            Algorithms => !matches!(who, Loop | Ndarray),
            _ => who != Loop,
        }
    }
}
