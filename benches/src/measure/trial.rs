//! One workload at one size: each contestant is checked, then timed.

use std::collections::BTreeMap;
use std::hint::black_box;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use zipwise::Device;
use zipwise_peer::inputs::random_bits;

use super::check::{Output, Summary};
use super::{Peer, Series, Turn, Workload, emit};
use crate::Result;
use crate::contestant::Contestant::{self, *};
use crate::events::{Event, Outcome, Point};
use crate::group::Group;

/// How long the GPU idles before a workload of [`Group::Pause`], and the calls that are then timed.
const PAUSE: (Duration, u64) = (Duration::from_secs(4), 15);

/// A random input.
pub(crate) struct Column<T> {
    /// `offset` unused elements, then the rows.
    pub(crate) whole: Vec<T>,
    pub(crate) offset: usize,
}

impl<T> std::ops::Deref for Column<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.whole[self.offset..]
    }
}

pub(crate) struct Trial<'a> {
    series: &'a Series<'a>,
    pub(super) workload: &'a Workload,
    pub(crate) rows: usize,
    columns: u32,
    reference: Option<Summary>,
}

impl<'a> Trial<'a> {
    pub(super) fn hold(
        series: &'a Series<'a>,
        workload: &'a Workload,
        rows: usize,
        peers: &mut BTreeMap<Contestant, Result<Peer>>,
    ) {
        let mut trial = Self { series, workload, rows, columns: 0, reference: None };
        if let Err(why) = (workload.run)(&mut trial) {
            let who = if trial.reference.is_some() { Gpu } else { Cpu };
            trial.record(who, Outcome::Failed(why.to_string()));
        }
        for (&who, peer) in peers.iter_mut().filter(|(who, _)| trial.times(**who)) {
            let outcome = match peer {
                Ok(peer) => trial.on_peer(who, peer),
                Err(why) => Outcome::Missing(why.to_string()),
            };
            trial.record(who, outcome);
        }
    }

    /// The workload's next input.
    pub(crate) fn column<T: Send>(&mut self, value: impl Fn(u32) -> T + Sync) -> Column<T> {
        let (number, offset) = (self.columns, self.workload.offset());
        self.columns += 1;
        let indices = (0..(offset + self.rows) as u32).into_par_iter();
        Column { whole: indices.map(|index| value(random_bits(number, index))).collect(), offset }
    }

    /// Runs `work` on the CPU, which gives the reference, and then on the GPU.
    pub(crate) fn on_each_device(&mut self, work: fn(&mut Turn) -> Result<()>) -> Result<()> {
        work(&mut Turn::new(self, Cpu, &Device::cpu()))?;
        self.gpu(Gpu).map_or(Ok(()), |gpu| work(&mut Turn::new(self, Gpu, gpu)))
    }

    /// The GPU, if `who` is to be timed on it.
    pub(crate) fn gpu(&self, who: Contestant) -> Option<&'a Device> {
        if self.times(who) && self.series.gpu.is_none() {
            self.record(who, Outcome::Missing("there is no Vulkan device".to_owned()));
        }
        self.series.gpu.as_ref().filter(|_| self.times(who))
    }

    /// Runs zipwise on the CPU, which gives the reference, and so must come first.
    pub(crate) fn on_cpu<O: Output>(
        &mut self,
        out: &mut O,
        mut call: impl FnMut(&Device, &mut O) -> zipwise::Result<()>,
    ) -> Result<()> {
        let cpu = Device::cpu();
        call(&cpu, out)?;
        self.reference = Some(out.summary()?);
        self.contest(Cpu, None, out, |out| Ok(call(&cpu, out)?));
        Ok(())
    }

    /// Runs zipwise on the GPU, as `Gpu` or `Streamed`.
    pub(crate) fn on_gpu<O: Output>(
        &self,
        who: Contestant,
        out: &mut O,
        mut call: impl FnMut(&Device, &mut O) -> zipwise::Result<()>,
    ) {
        let Some(gpu) = self.gpu(who) else { return };
        self.contest(who, Some(gpu), out, |out| {
            call(gpu, out)?;
            if who == Streamed { out.fetch() } else { Ok(()) }
        });
    }

    /// Runs a peer in this process.
    pub(crate) fn plain<O: Output>(
        &self,
        who: Contestant,
        out: &mut O,
        mut call: impl FnMut(&mut O),
    ) {
        self.contest(who, None, out, |out| {
            call(out);
            Ok(())
        });
    }

    fn contest<O: Output>(
        &self,
        who: Contestant,
        queue: Option<&Device>,
        out: &mut O,
        mut call: impl FnMut(&mut O) -> Result<()>,
    ) {
        if !self.times(who) {
            return;
        }
        let (mut first_call, mut after_pause) = (None, None);
        let mut time = |calls: u64, out: &mut O| -> Result<Duration> {
            let start = Instant::now();
            for _ in 0..calls {
                call(black_box(&mut *out))?;
            }
            queue.map_or(Ok(()), Device::sync)?;
            Ok(start.elapsed())
        };
        let mut run = || {
            out.clear()?;
            queue.map_or(Ok(()), Device::sync)?;
            let built = || queue.map(|gpu| gpu.stats().pipelines_built);
            let (before, first) = (built(), time(1, out)?);
            first_call = (built() != before).then_some(first.as_secs_f64());
            self.check(who, &out.summary()?)?;
            let (series, workload) = (self.series, self.workload);
            let seconds =
                series.measure(workload, who, self.rows, &mut |calls| time(calls, out))?;
            if workload.group == Group::Pause {
                let (idle, calls) = PAUSE;
                std::thread::sleep(idle / (1 << series.shrink));
                after_pause = Some(time(calls, out)?.as_secs_f64() / calls as f64);
            }
            Ok(seconds)
        };
        let point = self.workload.point(who, self.rows, outcome(run()));
        emit(&Event::Point(Point { first_call, after_pause, ..point }));
    }

    fn check(&self, who: Contestant, summary: &Summary) -> Result<()> {
        if who.is_zipwise() && self.workload.exact {
            self.reference()?.expect_same(summary)
        } else {
            self.reference()?.expect_close(&summary.probes)
        }
    }

    fn on_peer(&self, who: Contestant, peer: &mut Peer) -> Outcome {
        let probes =
            match peer.prepare(self.workload.base_name(), self.rows, self.workload.offset()) {
                Ok(probes) => probes,
                Err(why) if peer.ended => return Outcome::Failed(why.to_string()),
                Err(why) => return Outcome::Missing(why.to_string()),
            };
        let timed = self.reference().and_then(|reference| {
            reference.expect_close(&probes)?;
            self.series.measure(self.workload, who, self.rows, &mut |calls| peer.time(calls))
        });
        let released = peer.release();
        outcome(timed.and_then(|seconds| released.map(|()| seconds)))
    }

    fn reference(&self) -> Result<&Summary> {
        Ok(self.reference.as_ref().ok_or("there is no CPU reference")?)
    }

    fn times(&self, who: Contestant) -> bool {
        self.series.times(self.workload, who, self.rows)
    }

    fn record(&self, who: Contestant, outcome: Outcome) {
        emit(&Event::Point(self.workload.point(who, self.rows, outcome)));
    }
}

fn outcome(seconds: Result<f64>) -> Outcome {
    seconds.map_or_else(|why| Outcome::Failed(why.to_string()), Outcome::Seconds)
}
