//! Holds the CPU's results against the truth, and a device's against the CPU's.

use std::fmt;

use rayon::prelude::*;
use zipwise::prelude::*;

use crate::Result;
use crate::catalog::Function;
use crate::inputs::{landmarks, sample};
use crate::real::Real;
use crate::truth::Truth;

/// What was found for one function.
#[derive(Clone, Copy, Default)]
pub(crate) struct Finding {
    /// The greatest error on the CPU, and its arguments.
    worst: (f64, [f64; 3]),
    /// How many of the device's results differ from the CPU's, and the arguments of one.
    differing: (u64, [f64; 3]),
}

impl Finding {
    /// A result on the CPU that is `ulps` from the truth.
    pub(crate) fn error<T: Real>(ulps: f64, arguments: [T; 3]) -> Finding {
        Finding { worst: (ulps, arguments.map(T::widen)), ..Finding::default() }
    }

    /// Compares two results.
    pub(crate) fn comparison<T: Real>(arguments: [T; 3], [cpu, device]: [T; 2]) -> Finding {
        let same = cpu.bits() == device.bits() || cpu.widen().is_nan() && device.widen().is_nan();
        Finding { differing: (u64::from(!same), arguments.map(T::widen)), ..Finding::default() }
    }

    pub(crate) fn and(self, other: Finding) -> Finding {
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
        let mut text = format!("{} {}", T::NAME, function.name);
        if self.worst.0 > 0.0 {
            text = format!("{text:<20}{:.3} ULP at {}", self.worst.0, shown(self.worst.1));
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
        let rows = (&self.rows, on_cpu?, on_device?).into_par_iter();
        let findings = rows.map(|(&row, cpu, device)| {
            let mut truth = Truth::default();
            (function.truth)(row, &mut truth);
            let error = Finding::error(truth.error(cpu), row);
            error.and(Finding::comparison(row, [cpu, device]))
        });
        Ok(findings.reduce(Finding::default, Finding::and))
    }
}
