//! Every kind of pipeline, for `scripts/on-driver` to build on drivers that run nothing.

use std::sync::{Arc, Mutex};

use tracing::field::{Field, Visit};
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};
use zipwise::__private::testing::{self, FloatMethod, Options};
use zipwise::prelude::*;
use zipwise::{Error, ErrorKind};

use super::{disguises, scrambled};
use crate::common::{fresh_gpu, options};

type Kind = (&'static str, fn(&Device) -> Result<(), Error>);

/// Enough for several levels of partial results.
const ROWS: usize = 100_000;

#[derive(Clone, Copy, Element)]
struct Particle {
    place: [f32; 3],
    mass: f16,
    kind: u8,
}

fn keys(dev: &Device) -> Result<Array<u32>, Error> {
    dev.upload(&scrambled(ROWS))
}

const FLOATS: [Kind; 3] = [
    ("f32", |dev| {
        let x = dev.filled(ROWS, 0.5_f32)?;
        let all =
            kernel!(|x: f32| (x / 3.0).exp().mul_add(x.sqrt(), x % 0.3).floor() * x.sin().min(x));
        zip((&x,)).map(all).collect(dev).map(drop)
    }),
    ("f64", |dev| {
        let x = dev.filled(ROWS, 0.5_f32)?;
        let all = kernel!(|x: f32| ((x as f64).sqrt() / 3.0 + (x as f64).ln() * 0.1) as f32);
        zip((&x,)).map(all).collect(dev).map(drop)
    }),
    ("fast math", |dev| {
        let x = dev.filled(ROWS, 0.5_f32)?;
        zip((&x,)).map(kernel!(|x: f32| x.powf(x) / x.cos() + x)).fast_math().collect(dev).map(drop)
    }),
];

const OTHERS: [Kind; 17] = [
    ("segments", |dev| {
        let rows = Segments::along(&[100, ROWS / 100], 1)?;
        zip((&keys(dev)?,))
            .reduce_segments(dev, &rows, 0, kernel!(|a: u32, b: u32| a ^ b))
            .map(drop)
    }),
    ("scatter of sums", |dev| {
        let keys = keys(dev)?;
        let amounts = zip((&keys,)).map(kernel!(|k: u32| (k as usize & 63, k as u64)));
        amounts.scatter_add(dev, &mut dev.filled(64, 0_u64)?)
    }),
    ("short sort", |dev| {
        zip((keys(dev)?.slice(..500),)).sort_by_key(dev, kernel!(|k: u32| !k)).map(drop)
    }),
    ("structs in place", |dev| {
        let mut all = dev.filled(ROWS, Particle { place: [1.0; 3], mass: f16::ONE, kind: 2 })?;
        let step = kernel!(|p: &mut Particle| p.place[1] += p.mass.to_f32() * p.kind as f32);
        zip((all.slice_mut(1..),)).for_each(dev, step)
    }),
    ("gathers, loops and local arrays", |dev| {
        let table = keys(dev)?;
        let tally = kernel!(|i: usize| {
            let mut seen = [0_u64; 80];
            for at in 0..i % 7 {
                seen[table[at] as usize % 80] += i as u64 / (at as u64 + 1);
            }
            seen[i % 80]
        });
        indices(ROWS).map(tally).collect(dev).map(drop)
    }),
    ("stencil", |dev| {
        let cells = keys(dev)?;
        let grid = Grid::new(&cells, 500, ROWS / 500, Edge::Wrap)?;
        let mix = kernel!(|x: i32, y: i32| grid.at(x - 1, y) ^ grid.at(x, y + 1));
        indices_2d(500, ROWS / 500).map(mix).collect(dev).map(drop)
    }),
    ("sum", |dev| zip((&keys(dev)?,)).map(kernel!(|k: u32| k as f32)).sum(dev).map(drop)),
    ("count", |dev| zip((&keys(dev)?,)).filter(kernel!(|k: u32| k & 1 == 0)).count(dev).map(drop)),
    ("reduce", |dev| {
        let ends = kernel!(|a: (u32, usize), b: (u32, usize)| (a.0, b.1));
        zip((&keys(dev)?, indices(ROWS))).reduce(dev, (0, 0), ends).map(drop)
    }),
    ("filter", |dev| {
        zip((&keys(dev)?,)).filter(kernel!(|k: u32| k & 1 == 0)).collect(dev).map(drop)
    }),
    ("scan", |dev| zip((&keys(dev)?,)).scan(dev, 0, kernel!(|a: u32, b: u32| a ^ b)).map(drop)),
    ("sort", |dev| zip((&keys(dev)?,)).sort_by_key(dev, kernel!(|k: u32| k)).map(drop)),
    ("sort of pairs", |dev| {
        let key = kernel!(|k: u32, _: usize| (k as u64) << 20);
        zip((&keys(dev)?, indices(ROWS))).sort_by_key(dev, key).map(drop)
    }),
    ("reduce by key", |dev| {
        let (key, both) = (kernel!(|k: u32| k >> 20), kernel!(|a: u32, b: u32| a | b));
        zip((&keys(dev)?,)).reduce_by_key(dev, key, both).map(drop)
    }),
    ("scan by key", |dev| {
        let (key, both) = (kernel!(|k: u32| k >> 20), kernel!(|a: u32, b: u32| a | b));
        zip((&keys(dev)?,)).scan_by_key(dev, key, both).map(drop)
    }),
    ("histogram", |dev| zip((&keys(dev)?,)).histogram(dev, 64, kernel!(|k: u32| k & 63)).map(drop)),
    ("scatter", |dev| zip((indices(ROWS), &keys(dev)?)).scatter(dev, &mut keys(dev)?)),
];

/// Keeps the SPIR-V of each module.
#[derive(Default)]
struct Modules(Mutex<Vec<Vec<u8>>>);

impl Visit for &Modules {
    fn record_bytes(&mut self, _: &Field, spirv: &[u8]) {
        self.0.lock().unwrap().push(spirv.to_vec());
    }

    fn record_debug(&mut self, _: &Field, _: &dyn std::fmt::Debug) {}
}

impl Subscriber for Modules {
    fn event(&self, event: &Event) {
        event.record(&mut &*self);
    }

    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.is_event()
    }

    fn new_span(&self, _: &Attributes) -> Id {
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn enter(&self, _: &Id) {}
    fn exit(&self, _: &Id) {}
}

fn only_compiling() -> Options {
    Options { only_compiles: true, ..options() }
}

/// Any other error comes from results that read as zeros.
fn build(dev: &Device, kinds: &[Kind]) {
    use ErrorKind::{DeviceLost, Driver, Unsupported};
    for (name, run) in kinds.iter().filter(|kind| kind.0 != "f64" || dev.info().supports_f64) {
        let start = std::time::Instant::now();
        let before = dev.stats().pipelines_built;
        if let Err(error) = run(dev) {
            assert!(![DeviceLost, Driver, Unsupported].contains(&error.kind()), "{name}: {error}");
        }
        let built = dev.stats().pipelines_built - before;
        assert!(built > 0, "{name} built nothing on {dev}");
        println!("{dev}: {built} for {name}, in {:.1?}", start.elapsed());
    }
}

#[test]
#[ignore = "for a driver that runs nothing"]
fn every_kind_of_pipeline_builds() {
    let dev = fresh_gpu(only_compiling());
    build(&dev, &FLOATS);
    build(&dev, &OTHERS);
    // The probe cannot choose among these.
    for method in [FloatMethod::Native, FloatMethod::Refined, FloatMethod::Integer] {
        build(&testing::open_with_floats(&only_compiling(), method).unwrap(), &FLOATS[..1]);
    }
    // Here buffers go by address, and tables are paged.
    build(&fresh_gpu(only_compiling().tight()), &OTHERS[1..2]);
}

#[test]
#[ignore = "for a driver that runs nothing"]
fn work_that_never_ran_is_a_lost_device() {
    type Call = fn(&Device) -> Result<(), Error>;
    let calls: [Call; 4] = [
        |dev| dev.filled(5, 1_u32).and_then(|_kept| dev.sync()),
        |dev| indices(5).map(kernel!(|i: usize| i as u8)).to_vec(dev).map(drop),
        |dev| indices(5).map(kernel!(|i: usize| 60 / i)).collect(dev).map(drop),
        |dev| indices(5).max(dev).map(drop),
    ];
    for call in calls {
        let dev = fresh_gpu(options());
        assert_eq!(call(&dev).unwrap_err().kind(), ErrorKind::DeviceLost);
        assert_eq!(dev.upload(&[1]).unwrap_err().kind(), ErrorKind::DeviceLost);
    }
}

#[test]
#[ignore = "for a driver that runs nothing"]
fn the_modules_for_metal_are_written() {
    let folder = std::env::var("MODULES").expect("MODULES names a folder");
    let modules = Arc::new(Modules::default());
    tracing::subscriber::set_global_default(modules.clone()).unwrap();
    let dev = fresh_gpu(Options { disguise: Some(disguises::molten), ..only_compiling() });
    build(&dev, &FLOATS);
    build(&dev, &OTHERS);
    let modules = modules.0.lock().unwrap();
    assert!(modules.len() as u64 >= dev.stats().pipelines_built);
    for (at, spirv) in modules.iter().enumerate() {
        std::fs::write(format!("{folder}/{at}.spv"), spirv).unwrap();
    }
}
