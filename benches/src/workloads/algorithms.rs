//! Scan, filter and sort. zipwise and rayon allocate their result in each call; CUB does not.

use rayon::prelude::*;
use zipwise::prelude::*;

use zipwise_peer::inputs::wide;

use super::{CHUNK, Group, Workload};
use crate::Result;
use crate::contestant::Contestant::Rayon;
use crate::measure::{Collected, Trial};

pub(super) const SCAN: Workload = Workload::new(
    "scan_u32",
    Group::Algorithms,
    1 << 28,
    8,
    scan,
    "An inclusive, wrapping sum of u32s",
)
.slow_on_host();
pub(super) const FILTER: Workload = Workload::new(
    "filter_u32",
    Group::Algorithms,
    1 << 28,
    6,
    filter,
    "The even half of random u32s",
)
.slow_on_host();
pub(super) const SORT: Workload =
    Workload::new("sort_u32", Group::Algorithms, 1 << 28, 8, sort, "A stable sort of random u32s")
        .slow_on_host();
pub(super) const SORT_U64: Workload = Workload::new(
    "sort_u64",
    Group::Algorithms,
    1 << 26,
    16,
    sort_u64,
    "A stable sort of random u64s",
)
.slow_on_host();

fn scan(trial: &mut Trial) -> Result<()> {
    let values = trial.column(|bits| bits);
    let mut out = Collected::<u32>::default();
    let add = kernel!(|a: u32, b: u32| a.wrapping_add(b));
    on_every_backend!(trial, out, [values], |dev| out.renew(|| zip((values,)).scan(dev, 0, add)));
    trial.plain(Rayon, &mut out, |out| {
        let total = |chunk: &[u32]| chunk.iter().copied().fold(0, u32::wrapping_add);
        let mut starts: Vec<u32> = values.par_chunks(CHUNK).map(total).collect();
        starts.iter_mut().fold(0_u32, |sum, start| sum.wrapping_add(std::mem::replace(start, sum)));
        out.host = vec![0; values.len()];
        let chunks = (out.host.par_chunks_mut(CHUNK), values.par_chunks(CHUNK), starts);
        chunks.into_par_iter().for_each(|(out, values, mut sum)| {
            for (out, &value) in out.iter_mut().zip(values) {
                sum = sum.wrapping_add(value);
                *out = sum;
            }
        });
    });
    Ok(())
}

fn filter(trial: &mut Trial) -> Result<()> {
    let values = trial.column(|bits| bits);
    let mut out = Collected::<u32>::default();
    let even = kernel!(|value: u32| value & 1 == 0);
    on_every_backend!(trial, out, [values], |dev| {
        out.renew(|| zip((values,)).filter(even).collect(dev))
    });
    trial.plain(Rayon, &mut out, |out| {
        out.host = values.par_iter().copied().filter(|value| value & 1 == 0).collect();
    });
    Ok(())
}

fn sort(trial: &mut Trial) -> Result<()> {
    let keys = trial.column(|bits| bits);
    let mut out = Collected::<u32>::default();
    let itself = kernel!(|key: u32| key);
    on_every_backend!(trial, out, [keys], |dev| out
        .renew(|| zip((keys,)).sort_by_key(dev, itself)));
    trial.plain(Rayon, &mut out, |out| {
        // Equal keys cannot be told apart, so the unstable sort serves.
        out.host = keys.par_iter().copied().collect();
        out.host.par_sort_unstable();
    });
    Ok(())
}

fn sort_u64(trial: &mut Trial) -> Result<()> {
    trial.on_each_device(|turn| {
        let (dev, keys) = (turn.dev, turn.column(wide)?);
        turn.time_new(|| zip((&keys,)).sort_by_key(dev, kernel!(|key: u64| key)))
    })
}
