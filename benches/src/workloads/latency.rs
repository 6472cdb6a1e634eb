//! What a call costs when it has next to no work.

use std::hint::black_box;

use zipwise::prelude::*;
use zipwise_peer::inputs::signed;

use super::{Group, Workload};
use crate::Result;
use crate::contestant::Contestant::{Gpu, Loop};
use crate::measure::Trial;

pub(super) const QUEUED: Workload = Workload::new(
    "launch_queued",
    Group::Latency,
    1024,
    8,
    |trial| increment(trial, false),
    "x += 1 in place, each launch queued behind the last",
);
pub(super) const WAIT: Workload = Workload::new(
    "launch_wait",
    Group::Latency,
    1024,
    8,
    |trial| increment(trial, true),
    "x += 1 in place, waiting for each launch",
);
pub(super) const SMALL_MAP: Workload = Workload::new(
    "small_map",
    Group::Small,
    100,
    12,
    small_map,
    "triad_f32 over 100 rows on the CPU",
);

fn increment(trial: &mut Trial, wait: bool) -> Result<()> {
    let add_one = kernel!(|x: &mut f32| *x += 1.0);
    let call = |dev: &Device, x: &mut Array<f32>| {
        zip((x,)).for_each(dev, add_one)?;
        if wait { dev.sync() } else { Ok(()) }
    };
    trial.on_cpu(&mut Device::cpu().filled(trial.rows, 0.0)?, call)?;
    if let Some(gpu) = trial.gpu(Gpu) {
        trial.on_gpu(Gpu, &mut gpu.filled(trial.rows, 0.0)?, call);
    }
    Ok(())
}

fn small_map(trial: &mut Trial) -> Result<()> {
    let (a, b, scale) = (trial.column(signed), trial.column(signed), 0.4_f32);
    let mut out = vec![0.0_f32; trial.rows];
    let triad = kernel!(|a: f32, b: f32| a + scale * b);
    trial.on_cpu(&mut out, |dev, out| transform(dev, black_box((&*a, &*b)), out, triad))?;
    trial.plain(Loop, &mut out, |out| {
        let (a, b) = black_box((&*a, &*b));
        for ((out, a), b) in out.iter_mut().zip(a).zip(b) {
            *out = a + scale * b;
        }
    });
    Ok(())
}
