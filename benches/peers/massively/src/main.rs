//! The benchmarks' workloads written with `massively`, on its wgpu runtime with SPIR-V shaders.
//!
//! Maps are lazy and are copied into an output that already exists, so that no call allocates.

mod ops;

use std::io::{stdin, stdout};
use std::time::Instant;

use cubecl::wgpu::{WgpuDevice, WgpuRuntime};
use massively::vector::{copy, copy_where, gather, inclusive_scan, map, radix_sort_by_key, reduce};
use massively::{Executor, lazy, zip2, zip3, zip4};
use zipwise_peer::{Prepared, Result, probe_positions, serve};

type Exec = Executor<WgpuRuntime>;

fn main() -> Result<()> {
    let exec: &Exec = Box::leak(Box::new(Executor::new(WgpuDevice::DefaultDevice)));
    serve("massively 0.97 on wgpu", stdin().lock(), stdout(), |name, rows, _| {
        exec.client().memory_cleanup();
        prepare(exec, name, rows)
    })
}

fn prepare(exec: &'static Exec, name: &str, len: usize) -> Result<Prepared> {
    let rows = u32::try_from(len)?;
    macro_rules! column {
        ($number:expr, $value:expr) => {{
            let seeds =
                zip2(lazy::constant($number as u32).take(rows), lazy::counting(0).take(rows));
            map(exec, lazy::map(seeds, ops::RandomBits), $value)?
        }};
    }
    macro_rules! probes {
        ($output:expr) => {{
            let positions: Vec<u32> = probe_positions(len).map(|at| at as u32).collect();
            let picked = gather(exec, $output.slice(..), exec.to_device(&positions).slice(..))?;
            exec.to_host(&picked)?.into_iter().map(f64::from).collect::<Vec<_>>()
        }};
    }
    macro_rules! mapped {
        ($ty:ty, $inputs:expr, $op:expr) => {{
            let out = exec.alloc::<$ty>(rows);
            copy(exec, lazy::map($inputs, $op), out.slice_mut(..))?;
            let probes = probes!(out);
            timed(exec, probes, move || copy(exec, lazy::map($inputs, $op), out.slice_mut(..)))
        }};
    }

    Ok(match name {
        "triad_f32" => {
            let (a, b) = (column!(0, ops::SignedF32), column!(1, ops::SignedF32));
            mapped!(f32, zip2(a.slice(..), b.slice(..)), ops::TriadF32)
        }
        "triad_f64" => {
            let (a, b) = (column!(0, ops::SignedF64), column!(1, ops::SignedF64));
            mapped!(f64, zip2(a.slice(..), b.slice(..)), ops::TriadF64)
        }
        "add_u8" => {
            let (a, b) = (column!(0, ops::Byte), column!(1, ops::Byte));
            mapped!(u8, zip2(a.slice(..), b.slice(..)), ops::AddBytes)
        }
        "mixed4" => {
            let (a, b) = (column!(0, ops::SignedF32), column!(1, ops::Byte));
            let (c, d) = (column!(2, ops::SignedF64), column!(3, ops::SmallI32));
            mapped!(f32, zip4(a.slice(..), b.slice(..), c.slice(..), d.slice(..)), ops::Mixed)
        }
        "black_scholes_fast" => {
            let (price, strike) = (column!(0, ops::Price), column!(1, ops::Strike));
            let years = column!(2, ops::Years);
            let (calls, puts) = (exec.alloc::<f32>(rows), exec.alloc::<f32>(rows));
            let outputs = (calls.clone(), puts.clone());
            let call = move || {
                let options = zip3(price.slice(..), strike.slice(..), years.slice(..));
                let values = lazy::map(options, ops::BlackScholes);
                copy(exec, values, zip2(calls.slice_mut(..), puts.slice_mut(..)))
            };
            call()?;
            timed(exec, [probes!(outputs.0), probes!(outputs.1)].concat(), call)
        }
        "dot_f32" => {
            let (a, b) = (column!(0, ops::SignedF32), column!(1, ops::SignedF32));
            let call = move || {
                reduce(exec, lazy::map(zip2(a.slice(..), b.slice(..)), ops::Product), 0.0, ops::Sum)
            };
            timed(exec, vec![call()?.into()], call)
        }
        "q6" => {
            let (day, discount) = (column!(0, ops::ShipDay), column!(1, ops::Discount));
            let (quantity, cents) = (column!(2, ops::Quantity), column!(3, ops::Cents));
            let call = move || {
                let items =
                    zip4(day.slice(..), discount.slice(..), quantity.slice(..), cents.slice(..));
                reduce(exec, lazy::map(items, ops::Revenue), 0, ops::Sum)
            };
            timed(exec, vec![call()? as f64], call)
        }
        "scan_u32" => {
            let values = column!(0, massively::op::Identity);
            let call = move || inclusive_scan(exec, values.slice(..), ops::Sum);
            timed(exec, probes!(call()?), call)
        }
        "filter_u32" => {
            let values = column!(0, massively::op::Identity);
            let call =
                move || copy_where(exec, values.slice(..), lazy::map(values.slice(..), ops::Even));
            let kept = exec.to_host(&call()?)?;
            timed(exec, probe_positions(kept.len()).map(|at| kept[at].into()).collect(), call)
        }
        "sort_u32" => {
            let keys = column!(0, massively::op::Identity);
            let call = move || radix_sort_by_key(exec, keys.slice(..), keys.slice(..));
            timed(exec, probes!(call()?), call)
        }
        "launch_queued" | "launch_wait" => {
            let wait = name == "launch_wait";
            let mut x = map(exec, exec.to_device(&vec![0.0_f32; len]).slice(..), ops::Increment)?;
            let mut y = exec.alloc::<f32>(rows);
            timed(exec, probes!(x), move || {
                copy(exec, lazy::map(x.slice(..), ops::Increment), y.slice_mut(..))?;
                std::mem::swap(&mut x, &mut y);
                if wait { exec.sync() } else { Ok(()) }
            })
        }
        "sum16" => return Err("it zips at most 12 inputs".into()),
        _ => return Err("it has no such workload".into()),
    })
}

fn timed<T>(
    exec: &'static Exec,
    probes: Vec<f64>,
    mut call: impl FnMut() -> std::result::Result<T, massively::Error> + 'static,
) -> Prepared {
    let time = move |calls| {
        let start = Instant::now();
        for _ in 0..calls {
            call()?;
        }
        exec.sync()?;
        Ok(start.elapsed())
    };
    Prepared { probes, time: Box::new(time) }
}
