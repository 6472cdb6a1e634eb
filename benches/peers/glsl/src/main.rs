//! The benchmarks' maps and reductions as hand-written GLSL, straight on vulkano.
//!
//! The shaders get every advantage: commands are recorded before the clock starts, nothing checks
//! bounds, sums are in any order, and the fastest of several tilings is the one that is timed.

mod gpu;

use std::io::{stdin, stdout};
use std::iter::Sum;
use std::rc::Rc;
use std::time::{Duration, Instant};

use bytemuck::Pod;
use vulkano::buffer::BufferContents;
use zipwise_peer::{Prepared, Result, inputs, probe_positions, serve};

use gpu::{Bytes, Gpu, Launch, Load, Place, THREADS};

macro_rules! shaders {
    ($($name:ident: $path:tt),*) => {$(
        #[allow(unreachable_pub, clippy::undocumented_unsafe_blocks, reason = "generated code")]
        mod $name {
            vulkano_shaders::shader! { ty: "compute", path: $path, vulkan_version: "1.2", generate_structs: false }
        }
    )*};
}

shaders! {
    triad_f32: "shaders/triad_f32.comp", triad_f64: "shaders/triad_f64.comp",
    add_u8: "shaders/add_u8.comp", mixed4: "shaders/mixed4.comp", sum16: "shaders/sum16.comp",
    black_scholes: "shaders/black_scholes.comp", dot_f32: "shaders/dot_f32.comp", q6: "shaders/q6.comp"
}

type Timer = Box<dyn FnMut(u64) -> Result<Duration>>;

fn main() -> Result<()> {
    let gpu = Rc::new(Gpu::open()?);
    let description = format!("GLSL through vulkano-shaders on {}", gpu.name());
    serve(&description, stdin().lock(), stdout(), |name, rows, _| {
        let place = if name == "triad_host" { Place::Pinned } else { Place::Device };
        Job { gpu: gpu.clone(), rows, place, operands: Vec::new() }.prepare(name)
    })
}

/// A workload's operands, in the order of their descriptor sets.
struct Job {
    gpu: Rc<Gpu>,
    rows: usize,
    place: Place,
    operands: Vec<Bytes>,
}

impl Job {
    fn prepare(self, name: &str) -> Result<Prepared> {
        use inputs::*;
        match name {
            "triad_f32" | "triad_host" => {
                self.input(signed)?.input(signed)?.map::<f32>(triad_f32::load, 1)
            }
            "triad_f64" => {
                self.input(signed_f64)?.input(signed_f64)?.map::<f64>(triad_f64::load, 1)
            }
            "add_u8" => self.input(byte)?.input(byte)?.map::<u8>(add_u8::load, 1),
            "mixed4" => {
                let job = self.input(signed)?.input(byte)?.input(signed_f64)?.input(small_int)?;
                job.map::<f32>(mixed4::load, 1)
            }
            "sum16" => {
                (0..16).try_fold(self, |job, _| job.input(signed))?.map::<f32>(sum16::load, 1)
            }
            "black_scholes_fast" => {
                self.input(price)?.input(strike)?.input(years)?.map::<f32>(black_scholes::load, 2)
            }
            "dot_f32" => self.input(signed)?.input(signed)?.sum::<f32>(dot_f32::load, f64::from),
            "q6" => {
                let job = self.input(ship_day)?.input(discount)?.input(quantity)?.input(cents)?;
                job.sum::<i64>(q6::load, |total| total as f64)
            }
            _ => Err("it has no such workload".into()),
        }
    }

    fn input<T: Pod + Send>(mut self, value: impl Fn(u32) -> T + Sync) -> Result<Self> {
        let number = self.operands.len() as u32;
        let element = |index: usize| value(inputs::random_bits(number, index as u32));
        self.operands.push(self.gpu.generate(self.rows, self.place, element)?);
        Ok(self)
    }

    /// One launch for each tiling that divides the rows into whole workgroups.
    fn launches(&self, load: Load, rows_per_item: usize, tilings: &[u32]) -> Result<Vec<Launch>> {
        let tile = |items: u32| rows_per_item * THREADS * items as usize;
        let whole = tilings.iter().filter(|&&items| self.rows.is_multiple_of(tile(items)));
        whole
            .map(|&items| self.gpu.launch(load, items, self.rows / tile(items), &self.operands))
            .collect()
    }

    fn map<T: Pod + Into<f64>>(mut self, load: Load, outputs: usize) -> Result<Prepared> {
        for _ in 0..outputs {
            self.operands.push(self.gpu.buffer(self.rows * size_of::<T>(), self.place)?);
        }
        let launches = self.launches(load, 16 / size_of::<T>(), &[1, 2, 4])?;
        let time = fastest(launches.into_iter().map(|launch| -> Timer {
            let gpu = self.gpu.clone();
            Box::new(move |calls| {
                let commands = gpu.record(&launch, calls)?;
                let start = Instant::now();
                gpu.run(&commands)?;
                Ok(start.elapsed())
            })
        }))?;
        let mut probes = Vec::new();
        for output in &self.operands[self.operands.len() - outputs..] {
            let picked = self.gpu.pick::<T>(output, probe_positions(self.rows))?;
            probes.extend(picked.into_iter().map(Into::into));
        }
        Ok(Prepared { probes, time })
    }

    fn sum<T>(mut self, load: Load, probe: fn(T) -> f64) -> Result<Prepared>
    where
        T: BufferContents + Copy + Sum,
    {
        const TILINGS: [u32; 4] = [16, 32, 64, 128];
        let most_groups = self.rows.div_ceil(4 * THREADS * TILINGS[0] as usize);
        let partials = self.gpu.buffer(most_groups * size_of::<T>(), Place::Pinned)?;
        self.operands.push(partials.clone());

        let (mut probes, mut timers) = (Vec::new(), Vec::<Timer>::new());
        for launch in self.launches(load, 4, &TILINGS)? {
            let (gpu, commands) = (self.gpu.clone(), self.gpu.record(&launch, 1)?);
            let partials = partials.clone().reinterpret::<[T]>().slice(..launch.groups as u64);
            let call = move || -> Result<T> {
                gpu.run(&commands)?;
                Ok(partials.read()?.chunks(64).map(|run| run.iter().copied().sum()).sum())
            };
            probes = vec![probe(call()?)];
            timers.push(Box::new(move |calls| {
                let start = Instant::now();
                for _ in 0..calls {
                    std::hint::black_box(call()?);
                }
                Ok(start.elapsed())
            }));
        }
        Ok(Prepared { probes, time: fastest(timers)? })
    }
}

fn fastest(timers: impl IntoIterator<Item = Timer>) -> Result<Timer> {
    let mut trials = Vec::new();
    for mut time in timers {
        time(1)?;
        trials.push((time(8)?, time));
    }
    let best = trials.into_iter().min_by_key(|(took, _)| *took);
    Ok(best.ok_or("the rows do not fill a workgroup")?.1)
}
