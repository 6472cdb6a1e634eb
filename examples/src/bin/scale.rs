//! Checks that size is no obstacle: arrays past every limit of the device, host data far larger
//! than the memory budget, and a million launches.
//!
//! It needs 12 GiB on the device and 17 GiB on the host. Argument: how many times to halve each size.

use std::time::Instant;

use rayon::prelude::*;
use zipwise::prelude::*;
use zipwise_examples::{Result, argument, device, expect};

const GIB: usize = 1 << 30;

fn main() -> Result {
    let halvings: u8 = argument(1, "number of halvings", 0)?;
    let scaled = |size: usize| (size >> halvings.min(20)).max(10);
    let dev = device()?;
    // First, while the peak of the bytes held is its own.
    stream(&dev, scaled(16 * GIB), scaled(256 << 20).max(1 << 20))?;
    one_huge_array(&dev, scaled(6 * GIB))?;
    past_one_binding(&dev, scaled(GIB) + 1)?;
    ones(&dev, scaled(10_000_000_000))?;
    ten_times_the_rows(&dev, scaled(GIB / 4))?;
    launches(&dev, scaled(1_000_000) as u32)
}

/// Updates and sums `bytes` of host data in place.
fn stream(dev: &Device, bytes: usize, budget: usize) -> Result {
    println!("\n{bytes} bytes of host data, within a budget of {budget}");
    dev.set_memory_budget(Some(budget))?;
    let mut data: Vec<u32> = (0..bytes / 4).into_par_iter().map(|i| i as u32).collect();

    let start = Instant::now();
    zip((&mut data,)).for_each(dev, kernel!(|x: &mut u32| *x = x.wrapping_mul(2_654_435_761)))?;
    println!("updated in {:.2?}", start.elapsed());
    let wrong = |&(i, &x): &(usize, &u32)| x != (i as u32).wrapping_mul(2_654_435_761);
    expect("wrong rows", data.par_iter().enumerate().filter(wrong).count(), 0)?;

    let floats = zip((&data,)).map(kernel!(|x: u32| x as f32));
    expect("float sum, beside the CPU's", floats.sum(dev)?, floats.sum(&Device::cpu())?)?;
    if dev.info().limits.is_some() {
        let peak = dev.stats().peak_bytes_held;
        expect(
            &format!("the most held, {peak} bytes, is within the budget"),
            peak <= budget as u64,
            true,
        )?;
    }
    Ok(dev.set_memory_budget(None)?)
}

/// Maps, reduces and gathers from an array of `rows` bytes.
fn one_huge_array(dev: &Device, rows: usize) -> Result {
    println!("\nan array of {rows} bytes");
    let residues: Array<u8> =
        indices(rows).map(kernel!(|i: usize| (i % 251) as u8)).collect(dev)?;
    let mapped: Array<u8> = zip((&residues,)).map(kernel!(|x: u8| x + 1)).collect(dev)?;
    let value = |row: usize| (row % 251) as u8 + 1;
    expect("last row", mapped.slice(rows - 1..).to_vec()?, vec![value(rows - 1)])?;

    let triangle = |n: usize| n * (n + 1) / 2;
    let sum = zip((&mapped,)).map(kernel!(|x: u8| x as usize)).sum(dev)?;
    expect("sum", sum, rows / 251 * triangle(251) + triangle(rows % 251))?;

    let picks: Vec<usize> = (0..=100_000).map(|k| k * (rows - 1) / 100_000).collect();
    let gathered = zip((&picks,)).map(kernel!(|row: usize| mapped[row])).to_vec(dev)?;
    expect(
        "wrong gathers",
        picks.iter().zip(gathered).filter(|&(&row, x)| x != value(row)).count(),
        0,
    )
}

fn past_one_binding(dev: &Device, rows: usize) -> Result {
    println!("\n{rows} floats");
    let mut x = dev.filled(rows, 1.5_f32)?;
    zip((&mut x,)).for_each(dev, kernel!(|x: &mut f32| *x += 1.0))?;
    expect("updated", zip((&x,)).filter(kernel!(|x: f32| x == 2.5)).count(dev)?, rows)
}

fn ones(dev: &Device, rows: usize) -> Result {
    println!("\n{rows} ones");
    let ones = indices(rows).map(kernel!(|_row: usize| 1_u64));
    expect("sum", ones.sum(dev)?, rows as u64)?;
    expect("sum on the CPU", ones.sum(&Device::cpu())?, rows as u64)
}

/// Times a map over `rows` and over ten times as many, on the device and streamed.
fn ten_times_the_rows(dev: &Device, rows: usize) -> Result {
    println!("\n{rows} rows, and ten times as many");
    let mut host = vec![1u32; 10 * rows];
    let mut array = dev.upload(&host)?;
    let step = kernel!(|x: &mut u32| *x = x.wrapping_add(1));
    for streamed in [false, true] {
        let mut measure = |rows: usize| -> Result<(f64, u64)> {
            dev.trim()?;
            let mut best = f64::INFINITY;
            for _ in 0..5 {
                let start = Instant::now();
                if streamed {
                    zip((&mut host[..rows],)).for_each(dev, step)?;
                } else {
                    zip((array.slice_mut(..rows),)).for_each(dev, step)?;
                }
                dev.sync()?;
                best = best.min(start.elapsed().as_secs_f64());
            }
            Ok((best, dev.stats().bytes_held))
        };
        let (few, many) = (measure(rows)?, measure(10 * rows)?);
        let place = if streamed { "streamed" } else { "resident" };
        println!(
            "{place}: {:.1} times the time; {} and {} bytes held",
            many.0 / few.0,
            few.1,
            many.1
        );
    }
    Ok(())
}

fn launches(dev: &Device, count: u32) -> Result {
    println!("\n{count} launches");
    let mut x = dev.filled(1024, 0u32)?;
    let mut held = Vec::new();
    for launch in 1..=count {
        zip((&mut x,)).for_each(dev, kernel!(|x: &mut u32| *x = x.wrapping_add(1)))?;
        if launch == count / 10 || launch == count {
            held.push(dev.stats().bytes_held);
            println!(
                "after {launch}: {} bytes held; process: {}",
                dev.stats().bytes_held,
                resident()
            );
        }
    }
    expect("bytes held at the end", held[1], held[0])?;
    expect("counted", x.to_vec()?[1023], count)
}

/// The memory that this process occupies, where Linux tells.
fn resident() -> String {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    status
        .lines()
        .find_map(|line| line.strip_prefix("VmRSS:"))
        .unwrap_or("unknown")
        .trim()
        .to_owned()
}
