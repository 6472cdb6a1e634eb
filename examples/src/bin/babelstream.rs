//! BabelStream: the memory bandwidth of five small kernels over `f64` arrays.
//!
//! Usage: `babelstream [ROWS]`

use std::time::Instant;

use zipwise::prelude::*;
use zipwise_examples::{Result, argument, device, expect_close};

const ROUNDS: usize = 100;
const PUBLISHED_ROWS: usize = 1 << 25;
/// Each kernel's name, and how many arrays it reads or writes.
const KERNELS: [(&str, usize); 5] = [("Copy", 2), ("Mul", 2), ("Add", 3), ("Triad", 3), ("Dot", 2)];

fn main() -> Result {
    let dev = device()?;
    let rows = argument(1, "row count", PUBLISHED_ROWS)?;
    let (mut a, mut b) = (dev.filled(rows, 0.1_f64)?, dev.filled(rows, 0.2_f64)?);
    let (mut c, s) = (dev.filled(rows, 0.0_f64)?, 0.4_f64);

    let (mut dot, mut times) = (0.0, [const { Vec::new() }; 5]);
    for _ in 0..ROUNDS {
        for (step, times) in times.iter_mut().enumerate() {
            let start = Instant::now();
            match step {
                0 => transform(&dev, (&a,), &mut c, kernel!(|a: f64| a))?,
                1 => transform(&dev, (&c,), &mut b, kernel!(|c: f64| s * c))?,
                2 => transform(&dev, (&a, &b), &mut c, kernel!(|a: f64, b: f64| a + b))?,
                3 => transform(&dev, (&b, &c), &mut a, kernel!(|b: f64, c: f64| b + s * c))?,
                _ => dot = zip((&a, &b)).map(kernel!(|a: f64, b: f64| a * b)).sum(&dev)?,
            }
            dev.sync()?;
            times.push(start.elapsed().as_secs_f64());
        }
    }

    println!("Function    MBytes/sec  Min (sec)   Max         Average");
    for ((name, arrays), times) in KERNELS.into_iter().zip(&mut times) {
        // The first round builds the pipelines.
        let times = &mut times[1..];
        times.sort_by(f64::total_cmp);
        let (min, max) = (times[0], times[times.len() - 1]);
        let average = times.iter().sum::<f64>() / times.len() as f64;
        let megabytes = (arrays * rows * size_of::<f64>()) as f64 / 1e6;
        println!("{name:<12}{:<12.1}{min:<12.6}{max:<12.6}{average:.6}", megabytes / min);
    }

    let published = [
        ("a", &a, 0.0016870319358849757),
        ("b", &b, 0.0007029299732854065),
        ("c", &c, 0.0024602549064989226),
    ];
    for (name, array, value) in published {
        for (end, found) in
            [("Least", zip((array,)).min(&dev)?), ("Greatest", zip((array,)).max(&dev)?)]
        {
            expect_close(
                &format!("{end} {name}"),
                found.ok_or("there are no rows")?,
                value,
                1e-14,
            )?;
        }
    }
    expect_close("dot", dot, 39.79103702713014 * rows as f64 / PUBLISHED_ROWS as f64, 1e-13)
}
