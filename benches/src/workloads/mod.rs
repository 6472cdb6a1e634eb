//! The workloads. Each is written with zipwise, rayon and ndarray here, and again in `peers/`.

/// Runs one zipwise call on the CPU, on the GPU from host memory, and on the GPU's own memory.
/// Inside the call, each column's name stands for a host slice or for a slice of an array.
macro_rules! on_every_backend {
    ($trial:ident, $out:ident, [$($column:ident),*], |$dev:ident| $call:expr) => {{
        use $crate::contestant::Contestant::{Gpu, Streamed};
        {
            $(let $column = &$column[..];)*
            let call = $crate::workloads::call_on(&$out, |$dev, $out| $call);
            $trial.on_cpu(&mut $out, call)?;
            $trial.on_gpu(Streamed, &mut $out, call);
        }
        if let Some(gpu) = $trial.gpu(Gpu) {
            $(let $column = (gpu.upload(&$column.whole)?, $column.offset);)*
            $(let $column = $column.0.slice($column.1..);)*
            let mut resident = $crate::measure::Output::resident(&$out, gpu)?;
            $trial.on_gpu(Gpu, &mut resident, |$dev, $out| $call);
        }
    }};
}

mod algorithms;
mod black_scholes;
mod latency;
mod life;
mod maps;
mod reductions;
mod structs;

use rayon::prelude::*;
use zipwise::Device;

use crate::Result;
use crate::contestant::Contestant::{self, *};
use crate::measure::Trial;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Group {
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
        !matches!(self, Offset | Host) && !self.is_per_call()
    }

    /// Whether the size is fixed, and the figure is a call's time.
    pub(crate) fn is_per_call(self) -> bool {
        matches!(self, Latency | Small)
    }

    pub(crate) fn has(self, who: Contestant) -> bool {
        match self {
            Offset => matches!(who, Gpu | Cuda),
            Host => matches!(who, Gpu | Cuda | Torch | Glsl),
            Latency => matches!(who, Gpu | Cuda | Massively),
            Small => matches!(who, Cpu | Loop),
            Algorithms => !matches!(who, Loop | Ndarray),
            _ => who != Loop,
        }
    }
}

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
    pub(crate) run: fn(&mut Trial) -> Result<()>,
}

impl Workload {
    const fn new(
        name: &'static str,
        group: Group,
        rows: usize,
        row_bytes: usize,
        run: fn(&mut Trial) -> Result<()>,
        about: &'static str,
    ) -> Self {
        Self { name, about, group, rows, row_bytes, exact: true, slow_on_host: false, run }
    }

    const fn slow_on_host(self) -> Self {
        Self { slow_on_host: true, ..self }
    }

    const fn offset_as(self, name: &'static str) -> Self {
        Self { name, group: Offset, ..self }
    }

    pub(crate) fn offset(&self) -> usize {
        usize::from(self.group == Offset)
    }

    /// The name that peers know.
    pub(crate) fn base_name(&self) -> &'static str {
        self.name.trim_end_matches("+1")
    }
}

pub(crate) static WORKLOADS: &[Workload] = &[
    maps::COPY,
    maps::TRIAD_F32,
    maps::TRIAD_F64,
    maps::ADD_U8,
    maps::MIXED4,
    maps::SUM16,
    black_scholes::EXACT,
    reductions::DOT_F32,
    reductions::Q6,
    maps::TRIAD_F32.offset_as("triad_f32+1"),
    maps::TRIAD_F64.offset_as("triad_f64+1"),
    maps::ADD_U8.offset_as("add_u8+1"),
    maps::MIXED4.offset_as("mixed4+1"),
    maps::SUM16.offset_as("sum16+1"),
    black_scholes::EXACT.offset_as("black_scholes+1"),
    reductions::DOT_F32.offset_as("dot_f32+1"),
    reductions::Q6.offset_as("q6+1"),
    black_scholes::FAST,
    structs::STRUCT12,
    structs::STRUCT24,
    life::LIFE,
    algorithms::SCAN,
    algorithms::FILTER,
    algorithms::SORT,
    maps::TRIAD_HOST,
    latency::QUEUED,
    latency::WAIT,
    latency::SMALL_MAP,
];

pub(crate) fn find(name: &str) -> Option<&'static Workload> {
    WORKLOADS.iter().find(|workload| workload.name == name)
}

/// The names of the workloads that match a name, a group or a prefix ending in `*`.
pub(crate) fn select(patterns: &[String]) -> Result<Vec<String>> {
    let matches = |pattern: &String, workload: &Workload| match pattern.strip_suffix('*') {
        Some(prefix) => workload.name.starts_with(prefix),
        None => pattern == workload.name || *pattern == workload.group.key(),
    };
    if let Some(unknown) = patterns.iter().find(|p| !WORKLOADS.iter().any(|w| matches(p, w))) {
        return Err(format!("no workload matches `{unknown}`; --help lists them").into());
    }
    let chosen = |w: &&Workload| patterns.is_empty() || patterns.iter().any(|p| matches(p, w));
    Ok(WORKLOADS.iter().filter(chosen).map(|workload| workload.name.to_owned()).collect())
}

/// Gives a closure its parameters' types.
fn call_on<O, F: Fn(&Device, &mut O) -> zipwise::Result<()>>(_: &O, call: F) -> F {
    call
}

/// The rows in one task of a rayon peer.
const CHUNK: usize = 1 << 14;

/// A hand-written rayon map: chunks in parallel, and in each a loop that the compiler vectorises.
/// `values` gives the results from a row on.
fn rayon_map<T: Send, I: Iterator<Item = T>>(out: &mut [T], values: impl Fn(usize) -> I + Sync) {
    out.par_chunks_mut(CHUNK).enumerate().for_each(|(chunk, out)| {
        for (out, value) in out.iter_mut().zip(values(chunk * CHUNK)) {
            *out = value;
        }
    });
}
