//! Cross-checks: the same work on a device and on the CPU reference, compared bit for bit.

mod compare;
mod report;

use zipwise_core::call::{Call, open};
use zipwise_core::element::checked::{Checked, Part};
use zipwise_core::error::Result;
use zipwise_core::memory::HostBuffer;
use zipwise_core::plan::{Numbered, Steps};

use compare::Side;
pub use report::Report;

use crate::algorithms::store::for_host;
use crate::device::Device;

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
        let (mut report, sides) = both(self, &mut parts)?;
        for (ours, reference) in
            sides.iter().flat_map(|[ours, reference]| ours.iter().zip(reference))
        {
            compare_parts(&mut report, ours, reference);
        }
        Ok(report)
    }
}

fn compare_parts(report: &mut Report, ours: &Part, reference: &Part) {
    match (ours, reference) {
        (Part::Values(name, Some(a)), Part::Values(_, Some(b))) => {
            let sides = [a, b].map(|values| Side::new(std::slice::from_ref(values), false));
            compare::sides(report, name, &sides, &[]);
        }
        (Part::Presence(name, a), Part::Presence(_, b)) if a != b => {
            let [a, b] = [a, b].map(|is_some| if *is_some { "Some" } else { "None" });
            report.add_mismatch(format!("{name}: the device gave {a}, the reference {b}"));
        }
        _ => {}
    }
}

/// Runs both sides. Gives a report of their faults, or else an empty one and their results.
pub(crate) fn both<T>(
    dev: &Device,
    run: &mut dyn FnMut(&Device) -> Result<T>,
) -> Result<(Report, Option<[T; 2]>)> {
    let mut report = Report::new(dev);
    let ours = match run(dev) {
        Err(error) if !report::is_fault(&error) => return Err(error),
        ours => ours,
    };
    match (ours, run(&Device::reference())) {
        (Ok(ours), Ok(reference)) => return Ok((report, Some([ours, reference]))),
        (Err(ours), Err(reference)) if ours == reference => return Err(ours),
        (_, Err(error)) if !report::is_fault(&error) => return Err(error),
        (ours, reference) => report.add_faults([ours.err(), reference.err()]),
    }
    Ok((report, None))
}

pub(crate) fn plan<P: Steps>(dev: &Device, plan: P) -> Result<Report> {
    const {
        assert!(
            !P::IN_PLACE,
            "a plan with a `&mut` input cannot run twice: use `Device::cross_check`"
        );
    }
    // After a filter, each row carries its source row.
    let mut plan = Numbered(plan);
    let mut run = |dev: &Device| match P::FILTERED {
        true => for_host(dev, &mut plan)?.into_host(),
        false => for_host(dev, &mut plan.0)?.into_host(),
    };
    let (mut report, sides) = both(dev, &mut run)?;
    sides.map_or(Ok(()), |sides| compare_rows(&mut report, plan, &sides, P::FILTERED))?;
    Ok(report)
}

/// Fills `report` from the columns of both sides, which `plan` computed.
pub(crate) fn compare_rows(
    report: &mut Report,
    plan: impl Steps,
    sides: &[Vec<HostBuffer>; 2],
    numbered: bool,
) -> Result<()> {
    let compared = sides.each_ref().map(|side| Side::new(side, numbered));
    let blank = report.clone();
    compare::sides(report, "row", &compared, &[]);
    if report.passed() {
        return Ok(());
    }
    // Only rows that differ show their inputs, so only now are device inputs copied to the host.
    *report = blank;
    open(Device::reference().venue(), Call::on(plan), |ready| {
        compare::sides(report, "row", &compared, &ready.columns());
        Ok(())
    })
}
