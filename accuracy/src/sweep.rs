//! Measures a function of one `f32` on every argument.

use rayon::prelude::*;
use zipwise::prelude::*;

use crate::catalog::{Function, Symmetry};
use crate::measure::Finding;
use crate::truth::Truth;

/// The floats of one sign and exponent.
const BINADE: usize = 1 << 23;
/// As many as stay in a core's cache.
const CHUNK: usize = 1 << 14;
const SIGN: u32 = 1 << 31;

/// A hash of an argument's bits and its result. All NaNs hash alike.
#[kernel_fn]
#[inline]
fn fingerprint(bits: u32, result: f32) -> u64 {
    let result = if result.is_nan() { u32::MAX } else { result.to_bits() };
    let mixed = (bits.wrapping_mul(0x9e37_79b9) ^ result).wrapping_mul(0x85eb_ca6b);
    (mixed ^ mixed >> 15).wrapping_mul(0xc2b2_ae35) as u64
}

/// Consecutive floats and their results, on one device.
struct Block {
    dev: Device,
    columns: [Array<f32>; 3],
    results: Array<f32>,
}

impl Block {
    fn new(dev: &Device, len: usize) -> zipwise::Result<Block> {
        let columns = [dev.filled(len, 0.0)?, dev.filled(0, 0.0)?, dev.filled(0, 0.0)?];
        Ok(Block { dev: dev.clone(), columns, results: dev.filled(len, 0.0)? })
    }

    /// Evaluates the floats from the bits `first` on, and sums their fingerprints.
    fn run(&mut self, function: &Function<f32>, first: u32) -> zipwise::Result<u64> {
        let Block { dev, columns, results } = self;
        let argument = kernel!(|at: usize| f32::from_bits(first | at as u32));
        indices(results.len()).map(argument).write(dev, &mut columns[0])?;
        (function.run)(dev, columns, results)?;
        let print = kernel!(|x: f32, result: f32| fingerprint(x.to_bits(), result));
        zip((&columns[0], &*results)).map(print).sum(dev)
    }
}

/// Runs all 2^32 arguments, or those of every `step`th exponent, and if `measures` finds the error.
///
/// The device's results are fetched only for a binade whose fingerprints differ from the CPU's.
pub(crate) fn sweep(
    dev: &Device,
    function: &Function<f32>,
    step: usize,
    measures: bool,
) -> zipwise::Result<Finding> {
    let firsts: Vec<u32> = (0..SIGN).step_by(BINADE * step).collect();
    let on_cpu = firsts.par_iter().map(|&first| measure_binades(function, first, measures));
    let on_cpu = on_cpu.with_max_len(1).collect::<zipwise::Result<Vec<_>>>()?;
    let (mut block, mut total) = (Block::new(dev, BINADE)?, Finding::default());
    for (first, (errors, prints)) in firsts.into_iter().zip(on_cpu) {
        total = total.and(errors);
        for (first, print) in [first, first | SIGN].into_iter().zip(prints) {
            if block.run(function, first)? != print {
                total = total.and(compare(function, first, &block)?);
            }
        }
    }
    Ok(total)
}

/// The CPU's worst error in a binade and its negative, and the fingerprints of each.
fn measure_binades(
    function: &Function<f32>,
    first: u32,
    measures: bool,
) -> zipwise::Result<(Finding, [u64; 2])> {
    let (mut block, mut results) =
        (Block::new(&Device::cpu(), CHUNK)?, [vec![0.0; CHUNK], vec![0.0; CHUNK]]);
    let (mut worst, mut prints) = ((0.0, 0.0), [0; 2]);
    let mut truths = vec![Truth::default(); CHUNK];
    for first in (first..first + BINADE as u32).step_by(CHUNK) {
        for (side, first) in [first, first | SIGN].into_iter().enumerate() {
            prints[side] += block.run(function, first)?;
            block.results.copy_to(&mut results[side])?;
        }
        if !measures {
            continue;
        }
        for (first, results) in [first, first | SIGN].into_iter().zip(&results) {
            let arguments = (0..CHUNK as u32).map(|at| f32::from_bits(first | at));
            let sign = match function.symmetry {
                Symmetry::Odd if first >= SIGN => SIGN,
                Symmetry::Even if first >= SIGN => 0,
                _ => {
                    for (x, truth) in arguments.clone().zip(&mut truths) {
                        (function.truth)([x; 3], truth);
                    }
                    0
                }
            };
            for ((x, result), truth) in arguments.zip(results).zip(&truths) {
                let result = f32::from_bits(result.to_bits() ^ sign);
                let error = truth.error(result);
                if error > worst.0 {
                    worst = (error, x);
                }
            }
        }
    }
    Ok((Finding::error(worst.0, [worst.1; 3]), prints))
}

/// Compares each result of a binade on a device with the CPU's.
fn compare(function: &Function<f32>, first: u32, on_device: &Block) -> zipwise::Result<Finding> {
    let mut on_cpu = Block::new(&Device::cpu(), BINADE)?;
    on_cpu.run(function, first)?;
    let rows = (on_cpu.results.to_vec()?, on_device.results.to_vec()?).into_par_iter().enumerate();
    let findings = rows.map(|(at, results)| {
        Finding::comparison([f32::from_bits(first | at as u32); 3], results.into())
    });
    Ok(findings.reduce(Finding::default, Finding::and))
}
