//! The workloads. Each is written with zipwise and its CPU peers here, and again in `peers/`.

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
mod everyday;
mod everyday_cpu;
mod latency;
mod life;
mod maps;
mod reductions;
mod relational;
mod structs;

use rayon::prelude::*;
use zipwise::Device;

use zipwise_peer::Result;

use crate::group::Group;
use crate::measure::Workload;

/// All workloads, in the order in which they run.
pub(crate) fn all() -> impl Iterator<Item = &'static Workload> {
    [&[maps::TRIAD_AFTER_PAUSE], everyday::WORKLOADS, relational::WORKLOADS, TUNED]
        .into_iter()
        .chain(everyday_cpu::WORKLOADS)
        .flatten()
}

const TUNED: &[Workload] = &[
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
    algorithms::SORT_U64,
    maps::TRIAD_HOST,
    latency::QUEUED,
    latency::WAIT,
    latency::SMALL_MAP,
];

pub(crate) fn find(name: &str) -> Option<&'static Workload> {
    all().find(|workload| workload.name == name)
}

/// The names of the workloads that match a name, a group or a prefix ending in `*`.
pub(crate) fn select(patterns: &[String]) -> Result<Vec<String>> {
    let matches = |pattern: &String, workload: &Workload| match pattern.strip_suffix('*') {
        Some(prefix) => workload.name.starts_with(prefix),
        None => pattern == workload.name || *pattern == workload.group.key(),
    };
    if let Some(unknown) = patterns.iter().find(|p| !all().any(|w| matches(p, w))) {
        return Err(format!("no workload matches `{unknown}`; --help lists them").into());
    }
    let chosen = |w: &&Workload| patterns.is_empty() || patterns.iter().any(|p| matches(p, w));
    Ok(all().filter(chosen).map(|workload| workload.name.to_owned()).collect())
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
