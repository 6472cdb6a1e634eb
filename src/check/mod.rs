//! Cross-checks: the same work on a device and on the CPU reference, compared bit for bit.

mod compare;
mod report;

use zipwise_core::error::Result;
use zipwise_core::memory::HostBuffer;
use zipwise_core::memory::bind::Bind;
use zipwise_core::plan::comparable::{Checked, Part};
use zipwise_core::plan::{Numbered, Steps};

use compare::Table;
pub use report::Report;

use crate::device::Device;
use crate::run::{self, Setup};

impl Device {
    /// Runs `program` on this device and then on the CPU, and compares what it returns.
    ///
    /// On the CPU, this device's arrays are copied for the program to read. Arrays that it changes
    /// must be made inside it, on the device that it is given.
    ///
    /// Results that differ are no error: ask the [`Report`]. A fault that both sides agree on is
    /// returned as the error, as is any other error.
    ///
    /// ```
    /// use zipwise::prelude::*;
    ///
    /// let dev = Device::best()?;
    /// let x = dev.upload(&[0.1_f32, 0.2, 0.3])?;
    /// let report = dev.cross_check(|dev| Ok((zip((&x,)).sum(dev)?, zip((&x,)).max(dev)?)))?;
    /// assert!(report.passed(), "{report}");
    /// # Ok::<(), zipwise::Error>(())
    /// ```
    pub fn cross_check<T: Checked>(
        &self,
        mut program: impl FnMut(&Device) -> Result<T>,
    ) -> Result<Report> {
        let mut parts = |dev: &Device| {
            let mut parts = Vec::new();
            T::split(&program(dev)?, "result", &mut parts).map(|()| parts)
        };
        both(self, &mut parts, |report, ours: &Vec<Part>, reference| {
            for (ours, reference) in ours.iter().zip(reference) {
                compare_parts(report, ours, reference);
            }
            Ok(())
        })
    }
}

fn compare_parts(report: &mut Report, ours: &Part, reference: &Part) {
    match (ours, reference) {
        (Part::Values(name, Some(a)), Part::Values(_, Some(b))) => {
            let tables = [a, b].map(|values| Table::new(std::slice::from_ref(values), false));
            compare::tables(report, name, &tables, &[]);
        }
        (Part::Presence(name, a), Part::Presence(_, b)) if a != b => {
            let [a, b] = [a, b].map(|is_some| if *is_some { "Some" } else { "None" });
            report.add_mismatch(format!("{name}: the device gave {a}, the reference {b}"));
        }
        _ => {}
    }
}

/// Runs both sides, and lets `compare` fill the report if neither fails.
pub(crate) fn both<T>(
    dev: &Device,
    run: &mut dyn FnMut(&Device) -> Result<T>,
    compare: impl FnOnce(&mut Report, &T, &T) -> Result<()>,
) -> Result<Report> {
    let mut report = Report::new(dev);
    let ours = match run(dev) {
        Err(error) if !report::is_fault(&error) => return Err(error),
        ours => ours,
    };
    match (ours, run(&Device::reference())) {
        (Ok(ours), Ok(reference)) => compare(&mut report, &ours, &reference)?,
        (Err(ours), Err(reference)) if ours == reference => return Err(ours),
        (_, Err(error)) if !report::is_fault(&error) => return Err(error),
        (ours, reference) => report.add_faults([ours.err(), reference.err()]),
    }
    Ok(report)
}

pub(crate) fn plan<P: Steps>(dev: &Device, plan: P) -> Result<Report> {
    const {
        assert!(
            !P::IN_PLACE,
            "a plan with a `&mut` input cannot run twice: use `Device::cross_check`"
        );
    }
    // After a filter, each row carries its source row.
    let plan = std::cell::RefCell::new(Numbered(plan));
    let mut run = |dev: &Device| match P::FILTERED {
        true => run::buffers(dev, &mut *plan.borrow_mut()),
        false => run::buffers(dev, &mut plan.borrow_mut().0),
    };
    both(dev, &mut run, |report, ours, reference| {
        compare_rows(report, &*plan.borrow(), [ours, reference], P::FILTERED)
    })
}

pub(crate) fn compare_rows(
    report: &mut Report,
    plan: &dyn Bind,
    sides: [&[HostBuffer]; 2],
    numbered: bool,
) -> Result<()> {
    let tables = sides.map(|side| Table::new(side, numbered));
    let blank = report.clone();
    compare::tables(report, "row", &tables, &[]);
    if report.passed() {
        return Ok(());
    }
    // Only rows that differ show their inputs, so only now are device inputs copied to the host.
    let reference = Device::reference();
    let setup = Setup::check(&reference, plan, &[])?;
    *report = blank;
    compare::tables(report, "row", &tables, &setup.columns(plan));
    Ok(())
}
