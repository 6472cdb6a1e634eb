//! Holds the CPU's results against the truth, and a device's against the CPU's.

use std::fmt;

use rayon::prelude::*;
use zipwise::prelude::*;

use crate::Result;
use crate::catalog::{Function, Symmetry};
use crate::inputs::{landmarks, sample};
use crate::real::Real;

/// What was found for one function.
#[derive(Clone, Copy, Default)]
pub(crate) struct Finding {
    /// The greatest error on the CPU, and its arguments.
    worst: (f64, [f64; 3]),
    /// How many of the device's results differ from the CPU's, and the arguments of one.
    differing: (u64, [f64; 3]),
}

impl Finding {
    fn and(self, other: Finding) -> Finding {
        let shown = if self.differing.0 > 0 { self.differing.1 } else { other.differing.1 };
        Finding {
            worst: if other.worst.0 > self.worst.0 { other.worst } else { self.worst },
            differing: (self.differing.0 + other.differing.0, shown),
        }
    }

    /// The finding as a line of a report.
    pub(crate) fn verdict<T: Real>(self, function: &Function<T>) -> Verdict {
        let shown = |arguments: [f64; 3]| {
            arguments.map(|x| format!("{:e}", T::narrow(x)))[..function.arity].join(", ")
        };
        let mut text = format!("{} {:<16}{:.3} ULP", T::NAME, function.name, self.worst.0);
        if self.worst.0 > 0.0 {
            text += &format!(" at {}", shown(self.worst.1));
        }
        if let (count @ 1.., arguments) = self.differing {
            text +=
                &format!("; {count} results differ from the CPU's, one at {}", shown(arguments));
        }
        Verdict { passed: self.worst.0 <= function.bound && self.differing.0 == 0, text }
    }
}

/// Whether a function kept its promises, and its figures.
pub(crate) struct Verdict {
    pub(crate) passed: bool,
    text: String,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", if self.passed { "ok    " } else { "FAILED" }, self.text)
    }
}

/// Whether flushing to zero can change `x`, or the sum or product that rounded up to it.
fn is_flushable(x: f64, least_normal: f64) -> bool {
    x != 0.0 && x.abs() <= least_normal
}

/// Seeded arguments, on the host, the CPU and a device.
pub(crate) struct Samples<T: Real> {
    rows: Vec<[T; 3]>,
    columns: [(Device, [Array<T>; 3]); 2],
}

impl<T: Real> Samples<T> {
    /// All pairs of landmarks, and `count` more.
    pub(crate) fn new(dev: &Device, count: u64) -> Result<Self> {
        let landmarks = landmarks::<T>();
        let count = count + landmarks.len().pow(2) as u64;
        let rows: Vec<_> = (0..count).into_par_iter().map(|at| sample(&landmarks, at)).collect();
        let columns = [0, 1, 2].map(|at| rows.par_iter().map(|row| row[at]).collect::<Vec<_>>());
        let place = |dev: Device| -> Result<_> {
            let [x, y, z] = columns.each_ref().map(|column| dev.upload(column));
            Ok((dev, [x?, y?, z?]))
        };
        Ok(Samples { columns: [place(Device::cpu())?, place(dev.clone())?], rows })
    }

    pub(crate) fn measure(&self, function: &Function<T>) -> Result<Finding> {
        let [on_cpu, on_device] = self.columns.each_ref().map(|(dev, columns)| {
            let mut out = dev.filled(self.rows.len(), T::narrow(0.0))?;
            (function.run)(dev, columns, &mut out)?;
            out.to_vec()
        });
        let flushes = self.columns[1].0.info().flushes_subnormals;
        let findings =
            (&self.rows, on_cpu?, on_device?).into_par_iter().map(|(&row, cpu, device)| {
                let (arguments, value) = (row.map(T::widen), cpu.widen());
                // These two have a step on the way that can be subnormal.
                let (step, least) = match function.name {
                    "powi" => (value.recip(), T::LEAST_NORMAL),
                    "as_other_float" => (value, f32::LEAST_NORMAL),
                    _ => (value, T::LEAST_NORMAL),
                };
                let mut seen = arguments[..function.arity].iter().chain([&value]);
                let excused =
                    is_flushable(step, least) || seen.any(|&x| is_flushable(x, T::LEAST_NORMAL));
                let same = cpu.bits() == device.bits() || value.is_nan() && device.widen().is_nan();
                let differs = !(same || flushes && excused);
                Finding {
                    worst: ((function.truth)(row).error(cpu), arguments),
                    differing: (differs.into(), arguments),
                }
            });
        Ok(findings.reduce(Finding::default, Finding::and))
    }
}

/// The floats of one sign and exponent.
const BINADE: usize = 1 << 23;
const SIGN: u32 = 1 << 31;

/// A hash of an argument and its result. All NaNs hash alike, and so does all that may be flushed.
#[kernel_fn]
fn fingerprint(x: f32, result: f32) -> u32 {
    let size = result.to_bits() & !SIGN;
    let tiny = size <= f32::MIN_POSITIVE.to_bits();
    let bits = if result.is_nan() { 1 } else { result.to_bits() - if tiny { size } else { 0 } };
    let mixed = (x.to_bits().wrapping_mul(0x9e37_79b9) ^ bits).wrapping_mul(0x85eb_ca6b);
    (mixed ^ mixed >> 15).wrapping_mul(0xc2b2_ae35)
}

/// The arguments and results of one binade on one device.
struct Binade {
    dev: Device,
    columns: [Array<f32>; 3],
    results: Array<f32>,
}

impl Binade {
    fn new(dev: &Device) -> Result<Binade> {
        let columns = [dev.filled(BINADE, 0.0)?, dev.filled(0, 0.0)?, dev.filled(0, 0.0)?];
        Ok(Binade { dev: dev.clone(), columns, results: dev.filled(BINADE, 0.0)? })
    }

    /// Evaluates the binade that starts at the bits `first`, and sums its fingerprints.
    fn run(&mut self, function: &Function<f32>, first: u32) -> Result<u64> {
        let arguments = indices(BINADE).map(kernel!(|at: usize| f32::from_bits(first | at as u32)));
        arguments.write(&self.dev, &mut self.columns[0])?;
        (function.run)(&self.dev, &self.columns, &mut self.results)?;
        let prints = zip((&self.columns[0], &self.results))
            .map(kernel!(|x: f32, result: f32| fingerprint(x, result) as u64));
        Ok(prints.sum(&self.dev)?)
    }
}

/// Measures a function of one `f32` on all 2^32 arguments, or on every `step`th exponent.
///
/// The device's results stay there: the sums of their fingerprints are compared with the CPU's, and
/// a difference counts as one result.
pub(crate) fn sweep(dev: &Device, function: &Function<f32>, step: usize) -> Result<Finding> {
    let (mut on_cpu, mut on_device) = (Binade::new(&Device::cpu())?, Binade::new(dev)?);
    let mut results = [vec![0.0; BINADE], vec![0.0; BINADE]];
    let mut total = Finding::default();
    for first in (0..SIGN).step_by(BINADE * step) {
        for (start, results) in [first, first | SIGN].into_iter().zip(&mut results) {
            let same = on_cpu.run(function, start)? == on_device.run(function, start)?;
            let differs = !(same || first == 0 && dev.info().flushes_subnormals);
            let differing = (differs.into(), [f32::from_bits(start).into(); 3]);
            total = total.and(Finding { differing, ..Finding::default() });
            on_cpu.results.copy_to(results)?;
        }
        let chunks = results[0].par_chunks(1 << 13).zip(results[1].par_chunks(1 << 13)).enumerate();
        let worst = chunks.map(|(at, (above, below))| {
            worst_of(function, first + (at << 13) as u32, above, below)
        });
        total = total.and(worst.reduce(Finding::default, Finding::and));
    }
    Ok(total)
}

/// The worst of the results for consecutive floats from the bits `first`, and for their negatives.
fn worst_of(function: &Function<f32>, first: u32, above: &[f32], below: &[f32]) -> Finding {
    let mut worst = (0.0, 0.0);
    for ((bits, &above), &below) in (first..).zip(above).zip(below) {
        let x = f32::from_bits(bits);
        let truth = (function.truth)([x; 3]);
        let opposite = match function.symmetry {
            Symmetry::Odd => truth.negated(),
            Symmetry::Even => truth,
            Symmetry::Neither => (function.truth)([-x; 3]),
        };
        for found in [(truth.error(above), x), (opposite.error(below), -x)] {
            if found.0 > worst.0 {
                worst = found;
            }
        }
    }
    Finding { worst: (worst.0, [worst.1.into(); 3]), ..Finding::default() }
}
