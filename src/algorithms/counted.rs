//! Rows whose number is known only once they are computed.

use std::any::TypeId;

use smallvec::SmallVec;
use zipwise_core::call::{Job, Operand};
use zipwise_core::element::row;
use zipwise_core::error::Result;
use zipwise_core::lang::trace;
use zipwise_core::memory::RawArray;
use zipwise_core::memory::bind::{Bind, Data};
use zipwise_core::plan::{Steps, trace_row};
use zipwise_cpu::Pieces;
use zipwise_vulkan::{Gpu, Prefix};

use crate::device::Backend;
use crate::run::{RawArrays, Setup, Store, host_starts};

/// What a GPU needs to run a plan and a terminal's kernels.
pub(super) struct Recipe<'a> {
    /// Calls with one key must record one program.
    pub(super) key: TypeId,
    /// The plan and then the kernels, in the order that `record` traces them.
    pub(super) parts: &'a [&'a dyn Bind],
    pub(super) fast_math: bool,
    pub(super) record: &'a dyn Fn(),
}

impl Recipe<'_> {
    /// Hands its job to `run`.
    pub(super) fn with_job<T>(&self, setup: &Setup<'_>, run: impl FnOnce(&Job<'_>) -> T) -> T {
        run(&setup.job(self.key, self.parts, &|| trace::program(self.fast_math, self.record)))
    }

    /// Runs `prefix` on a GPU, into new arrays of `shapes`.
    pub(super) fn arrays(
        &self,
        (gpu, setup): (&Gpu, &Setup<'_>),
        prefix: Prefix,
        shapes: &row::Shapes,
    ) -> Result<RawArrays> {
        let (len, columns) = self.with_job(setup, |job| gpu.scan(job, prefix))?;
        Ok(shapes
            .iter()
            .zip(columns)
            .map(|(shape, column)| RawArray::on_device(shape, len, column))
            .collect())
    }

    /// Runs `prefix` on a GPU.
    ///
    /// # Safety
    ///
    /// `store` must keep the rules of [`Store`].
    pub(super) unsafe fn run(
        &self,
        (gpu, setup): (&Gpu, &Setup<'_>),
        prefix: Prefix,
        store: &mut Store<'_>,
    ) -> Result<()> {
        self.with_job(setup, |job| {
            let (rows, columns) = gpu.scan(job, prefix)?;
            // SAFETY: the outputs may be written.
            store(rows, &|outputs| gpu.copy_into(&columns, &unsafe { operands(outputs) }))
        })
    }
}

/// # Safety
///
/// The outputs must be mutable borrows.
pub(super) unsafe fn operands<'a>(outputs: &[Data<'a>]) -> SmallVec<[Operand<'a>; 4]> {
    // SAFETY: the caller's promise.
    outputs.iter().map(|data| unsafe { data.operand() }).collect()
}

/// Stores `pieces` from the position `skipped` on.
///
/// # Safety
///
/// `store` must keep the rules of [`Store`].
pub(super) unsafe fn store_pieces(
    pieces: &Pieces,
    skipped: usize,
    store: &mut Store<'_>,
) -> Result<()> {
    store(pieces.rows(), &|outputs| {
        // SAFETY: the caller's promise.
        unsafe { pieces.write(&host_starts(outputs), skipped) };
        Ok(())
    })
}

/// Computes the kept rows of `plan` into new arrays of a GPU.
pub(crate) fn compact_arrays<P: Steps>(on: (&Gpu, &Setup<'_>), plan: &P) -> Result<RawArrays> {
    row::assert_values::<P::Columns>();
    let record = &|| trace_row(plan);
    let recipe = Recipe { key: typeid::of::<P>(), parts: &[plan], fast_math: P::FAST_MATH, record };
    recipe.arrays(on, Prefix::Compact, &row::shapes::<P::Columns>())
}

/// Computes the kept rows of `plan`.
///
/// # Safety
///
/// `setup` must have been opened for the plan, and `store` must keep the rules of [`Store`].
pub(crate) unsafe fn compact<P: Steps>(
    setup: &Setup<'_>,
    plan: &P,
    store: &mut Store<'_>,
) -> Result<()> {
    row::assert_values::<P::Columns>();
    let Backend::Vulkan(gpu) = setup.dev.backend() else {
        // SAFETY: the caller's promise.
        return unsafe { store_pieces(&zipwise_cpu::compact(plan, setup.rows())?, 0, store) };
    };
    let record = &|| trace_row(plan);
    let recipe = Recipe { key: typeid::of::<P>(), parts: &[plan], fast_math: P::FAST_MATH, record };
    // SAFETY: the caller's promise.
    unsafe { recipe.run((gpu, setup), Prefix::Compact, store) }
}
