//! The primitives whose rows name positions in their first column, which have been checked.

use frunk::{HCons, HList};
use zipwise_core::call::{Call, Fit, open_into};
use zipwise_core::element::row::{self, Row};
use zipwise_core::error::Result;
use zipwise_core::plan::outputs::Writes;
use zipwise_core::plan::sums::Term;
use zipwise_core::plan::{Columns, Steps};

use super::driver::{drive, drive_ready, on_device};
use crate::device::{Backend, Device};

/// Writes the other columns of each kept row to its position. The highest source row wins.
pub(crate) fn scatter<V: Row, P: Steps<Columns = HCons<u64, V>>>(
    dev: &Device,
    plan: P,
    outputs: impl Writes<V>,
) -> Result<()> {
    row::assert_values::<V>();
    open_into::<_, V, _, _>(
        dev.venue(),
        Call::on(plan),
        (outputs, Fit::Freely),
        |ready, targets| {
            drive_ready(
                dev,
                ready,
                targets,
                |work, targets| work.scatter(targets),
                |gpu, job, targets| gpu.scatter(job, &targets.operands()),
            )
        },
    )
}

/// For each of `cells` positions, the number of kept rows that name it.
pub(crate) fn count_cells<P: Steps<Columns = HList![u64]>>(
    dev: &Device,
    plan: P,
    cells: usize,
) -> Result<Columns<HList![u64]>> {
    drive(
        dev,
        Call::on(plan),
        |work, _| work.count_cells(cells),
        |gpu, job| gpu.tally(job, cells).map(on_device),
    )
}

/// For each of `cells` positions, the low and the high half of the sum of the terms of the kept rows
/// that name it. Most sums are expected to fit a `T`.
pub(crate) fn add_cells<T, N: Term>(
    dev: &Device,
    plan: impl Steps<Columns = HList![u64, N]>,
    cells: usize,
) -> Result<Columns<HList![u64, u64]>> {
    drive(
        dev,
        Call::on(plan),
        |work, _| work.add_cells::<T>(cells),
        |gpu, job| gpu.tally(job, cells).map(on_device),
    )
}

/// The most cells that `dev` tallies about as quickly as it does a few.
pub(crate) fn few_to_tally(dev: &Device) -> usize {
    match dev.backend() {
        Backend::Cpu => zipwise_cpu::FEW_CELLS,
        Backend::Vulkan(_) => zipwise_vulkan::FEW_CELLS,
    }
}
