//! The outcome of a cross-check.

use std::fmt;

use zipwise_core::error::{Error, ErrorKind};

use crate::device::Device;

/// How many differing rows a report shows.
const SHOWN: usize = 8;

/// How far apart two results are. A later variant is worse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Distance {
    /// Floats, by this many units in the last place.
    Ulps(u64),
    /// Integers, bools or enums, by this much.
    Exact(u128),
    /// A NaN and a number, or a result that only one side has.
    Unbounded,
}

/// How a device's results compare with the CPU reference's. Print it to see where they differ.
///
/// Results are equal if their bits are, or if both are NaN.
#[derive(Clone)]
#[must_use = "a cross-check that fails is no error: ask the report whether it `passed`"]
pub struct Report {
    device: Device,
    pub(super) compared: usize,
    differing: usize,
    worst: Option<Distance>,
    shown: Vec<String>,
}

/// Whether `error` is a result of the program, which both sides must agree on.
pub(super) fn is_fault(error: &Error) -> bool {
    use ErrorKind::*;
    matches!(error.kind(), DivideByZero | Overflow | IndexOutOfBounds | Assertion)
}

impl Report {
    /// Whether every result is equal.
    pub fn passed(&self) -> bool {
        self.worst.is_none()
    }

    /// Whether every float is within `ulps` units in the last place of the reference, and
    /// everything else is equal.
    pub fn within(&self, ulps: u64) -> bool {
        self.worst <= Some(Distance::Ulps(ulps))
    }

    pub(super) fn new(device: &Device) -> Report {
        Report { device: device.clone(), compared: 0, differing: 0, worst: None, shown: Vec::new() }
    }

    /// Counts a row that differs.
    pub(super) fn add(&mut self, distance: Distance, describe: impl FnOnce() -> String) {
        self.differing += 1;
        self.worst = self.worst.max(Some(distance));
        if self.shown.len() < SHOWN {
            self.shown.push(describe());
        }
    }

    /// Counts a result that has no distance.
    pub(super) fn add_mismatch(&mut self, text: String) {
        self.compared += 1;
        self.add(Distance::Unbounded, || text);
    }

    /// Counts faults that the sides do not agree on.
    pub(super) fn add_faults(&mut self, faults: [Option<Error>; 2]) {
        let [ours, reference] = faults.map(|fault| {
            fault.map_or("succeeded".to_owned(), |fault| format!("failed with `{fault}`"))
        });
        self.add_mismatch(format!("the device {ours}, but the reference {reference}"));
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Report { device, compared, differing, .. } = self;
        let rows = if *compared == 1 { "row" } else { "rows" };
        let Some(worst) = self.worst else {
            return write!(
                f,
                "cross-check passed: {device} and the CPU reference agree on {compared} {rows}"
            );
        };
        write!(
            f,
            "cross-check FAILED: {device} and the CPU reference differ in {differing} of {compared} {rows}"
        )?;
        match worst {
            Distance::Ulps(ulps) => write!(f, "\nworst distance: {ulps} ULP"),
            Distance::Exact(distance) => {
                write!(f, "\nworst distance: {distance}, between values that are not floats")
            }
            Distance::Unbounded => {
                write!(f, "\nworst distance: unbounded, as one side has a NaN or no such result")
            }
        }?;
        self.shown.iter().try_for_each(|line| write!(f, "\n  {line}"))?;
        if *differing > self.shown.len() {
            write!(f, "\n  and {} more", differing - self.shown.len())?;
        }
        Ok(())
    }
}

/// Shows the same as `Display`, for failed assertions.
impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
