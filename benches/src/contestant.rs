//! Who is timed.

use serde::{Deserialize, Serialize};

/// One of zipwise's ways to run a workload, or a peer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Contestant {
    Gpu,
    /// The GPU, with inputs and outputs in ordinary host memory.
    Streamed,
    Cpu,
    Cuda,
    Torch,
    Glsl,
    Massively,
    Rayon,
    Ndarray,
    Loop,
}

use Contestant::*;

impl Contestant {
    pub(crate) const ALL: [Self; 10] =
        [Gpu, Streamed, Cpu, Cuda, Torch, Glsl, Massively, Rayon, Ndarray, Loop];
    pub(crate) const ZIPWISE: [Self; 3] = [Gpu, Streamed, Cpu];
    /// Each of these runs in a process of its own.
    pub(crate) const GPU_PEERS: [Self; 4] = [Cuda, Torch, Glsl, Massively];
    pub(crate) const CPU_PEERS: [Self; 3] = [Rayon, Ndarray, Loop];

    /// The name on the command line and in files.
    pub(crate) fn key(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub(crate) fn label(self) -> &'static str {
        match self {
            Gpu => "zipwise GPU",
            Streamed => "GPU with transfers",
            Cpu => "zipwise CPU",
            Cuda => "CUDA",
            Torch => "torch.compile",
            Glsl => "GLSL",
            Massively => "massively",
            Rayon => "rayon",
            Ndarray => "ndarray",
            Loop => "plain loop",
        }
    }

    /// The peers that this backend is compared with.
    pub(crate) fn peers(self) -> &'static [Self] {
        match self {
            Gpu => &Self::GPU_PEERS,
            Cpu => &Self::CPU_PEERS,
            _ => &[],
        }
    }

    /// Whether it works on the GPU's own memory.
    pub(crate) fn is_resident(self) -> bool {
        self == Gpu || Self::GPU_PEERS.contains(&self)
    }

    pub(crate) fn is_zipwise(self) -> bool {
        Self::ZIPWISE.contains(&self)
    }
}
