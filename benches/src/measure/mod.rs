//! The measuring process: which contestant runs at which size, and criterion.

mod check;
mod peer;
mod trial;
mod turn;
mod workload;

use std::collections::BTreeMap;
use std::time::Duration;

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};
use zipwise::Device;

pub(crate) use check::{Collected, Output, Total, Value};
pub(crate) use trial::{Column, Trial};
pub(crate) use turn::Turn;
pub(crate) use workload::Workload;

use crate::Result;
use crate::contestant::Contestant::{self, *};
use crate::events::{EVENT_PREFIX, Event, Machine};
use crate::group::Group;
use crate::settings::Settings;
use peer::Peer;

/// Each size has this many times the rows of the next smaller one.
const SIZE_STEP: usize = 8;
const FEWEST_ROWS: usize = 1024;

pub(crate) fn run(settings: &Settings, workloads: &[&Workload]) {
    let gpu = Device::vulkan();
    let hardware = gpu.as_ref().is_ok_and(|gpu| gpu.info().kind != zipwise::DeviceKind::Software);
    let shrink = settings.shrink.unwrap_or(if hardware { 0 } else { 4 });
    let shrink = shrink + if settings.quick { 3 } else { 0 };

    let series = Series { settings, gpu: gpu.as_ref().ok().cloned(), shrink };
    let hold = |workloads: &[&Workload], peers: &mut BTreeMap<_, _>| {
        emit(&Event::Machine(machine(&gpu, peers)));
        for workload in workloads {
            for rows in series.sizes(workload) {
                Trial::hold(&series, workload, rows, peers);
            }
            emit(&Event::Finished);
            Peer::revive(peers, &settings.out);
        }
    };
    let (alone, others) =
        workloads.split_at(workloads.partition_point(|workload| workload.group == Group::Pause));
    hold(alone, &mut BTreeMap::new());
    let chosen = Contestant::GPU_PEERS.into_iter().filter(|who| settings.contestants.contains(who));
    hold(others, &mut Peer::start_all(chosen, &settings.out));
}

fn emit(event: &Event) {
    println!("\n{EVENT_PREFIX}{}", serde_json::to_string(event).expect("events are plain data"));
}

fn machine(gpu: &zipwise::Result<Device>, peers: &BTreeMap<Contestant, Result<Peer>>) -> Machine {
    let cpuinfo = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = cpuinfo.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
    let model = model.map_or(std::env::consts::ARCH, |(_, model)| model);
    let (gpu, driver) = match gpu {
        Ok(gpu) => (gpu.name().to_owned(), gpu.info().driver.clone()),
        Err(why) => ("missing".to_owned(), why.to_string()),
    };
    let describe = |peer: &Result<Peer>| match peer {
        Ok(peer) => peer.description.clone(),
        Err(why) => format!("missing: {why}"),
    };
    Machine {
        gpu,
        driver,
        cpu: format!("{model}, {} threads, {}", rayon::current_num_threads(), std::env::consts::OS),
        peers: peers.iter().map(|(&who, peer)| (who, describe(peer))).collect(),
    }
}

struct Series<'a> {
    settings: &'a Settings,
    gpu: Option<Device>,
    shrink: u32,
}

impl Series<'_> {
    /// The size of a contestant's headline figure.
    fn largest(&self, workload: &Workload, who: Contestant) -> usize {
        if workload.group.is_per_call() {
            return workload.rows;
        }
        let slow = workload.slow_on_host && !who.is_resident();
        ((workload.rows >> self.shrink) / if slow { SIZE_STEP } else { 1 }).max(FEWEST_ROWS)
    }

    fn times(&self, workload: &Workload, who: Contestant, rows: usize) -> bool {
        let chosen = self.settings.contestants.contains(&who) && workload.group.has(who);
        let swept = self.settings.report && workload.group.is_swept() && who.is_zipwise();
        let largest = self.largest(workload, who);
        chosen && (rows == largest || swept && rows < largest)
    }

    fn sizes(&self, workload: &Workload) -> Vec<usize> {
        let smaller =
            |&rows: &usize| (rows > FEWEST_ROWS).then(|| (rows / SIZE_STEP).max(FEWEST_ROWS));
        std::iter::successors(Some(self.largest(workload, Gpu)), smaller)
            .filter(|&rows| Contestant::ALL.iter().any(|&who| self.times(workload, who, rows)))
            .collect()
    }

    /// Criterion's median time of one call. `time` makes some calls and says how long they took.
    fn measure(
        &self,
        workload: &Workload,
        who: Contestant,
        rows: usize,
        time: &mut dyn FnMut(u64) -> Result<Duration>,
    ) -> Result<f64> {
        let headline = rows == self.largest(workload, who);
        let span = Duration::from_millis(self.settings.millis) / if headline { 1 } else { 8 };
        let home = self.settings.out.join("criterion");
        let mut criterion = Criterion::default().output_directory(&home).without_plots();
        let mut group = criterion.benchmark_group(workload.name);
        group.sampling_mode(SamplingMode::Flat).sample_size(10).nresamples(1001);
        // A GPU that idled during the check takes some tenths of a second to reach its full speed.
        // A large cache takes a dozen calls to fill, which would count against whoever comes first.
        let is_cold = headline && (who.is_resident() || workload.group == Group::Cores);
        group.warm_up_time(if is_cold { span } else { span / 5 }).measurement_time(span);
        group.throughput(Throughput::BytesDecimal((rows * workload.row_bytes) as u64));

        let mut failure = None;
        group.bench_function(BenchmarkId::new(who.key(), rows), |bencher| {
            // Criterion cannot be stopped, so after an error it is told that calls take long.
            bencher.iter_custom(|calls| {
                let took = if failure.is_none() { time(calls) } else { Ok(span) };
                took.unwrap_or_else(|error| {
                    failure = Some(error);
                    span
                })
            });
        });
        group.finish();
        if let Some(error) = failure {
            return Err(error);
        }
        let path = format!("{}/{}/{rows}/new/estimates.json", workload.name, who.key());
        let estimates: serde_json::Value =
            serde_json::from_slice(&std::fs::read(home.join(path))?)?;
        let nanos = estimates["median"]["point_estimate"].as_f64();
        Ok(nanos.ok_or("criterion wrote no median")? / 1e9)
    }
}
