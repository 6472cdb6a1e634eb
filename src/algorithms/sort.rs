//! The sort.

use zipwise_core::element::row::{self, Arrays, Shapes};
use zipwise_core::error::Result;
use zipwise_core::lang::kernel::Kernel;
use zipwise_core::memory::RawArray;
use zipwise_core::memory::bind::Bind;
use zipwise_core::plan::{Key, Keyed, trace_key};
use zipwise_core::plan::{Steps, trace_row};
use zipwise_vulkan::Gpu;

use super::counted::{Recipe, store_pieces};
use crate::device::{Backend, Device};
use crate::run::{RawArrays, Setup, host_starts, new_arrays, typed_arrays};

pub(crate) fn sort_by_key<P: Steps, K: Kernel<P::Columns, Output: Key>>(
    dev: &Device,
    source: P,
    kernel: K,
) -> Result<Arrays<P::Columns>> {
    row::assert_values::<P::Columns>();
    let (mut plan, shapes) = (Keyed { source, kernel }, row::shapes::<P::Columns>());
    let setup = Setup::open(dev, &mut plan, &[])?;
    let arrays = match dev.backend() {
        Backend::Cpu => {
            let rows = setup.rows();
            // SAFETY: the setup has prepared the plan, and `store` makes arrays for its columns.
            let mut arrays = new_arrays(dev, &shapes, &|store| unsafe {
                if const { P::FILTERED } {
                    store_pieces(&zipwise_cpu::compact(&plan, rows)?, 0, store)
                } else {
                    store(rows.len, &|outputs| zipwise_cpu::map(&plan, rows, &host_starts(outputs)))
                }
            })?;
            // SAFETY: they are on the CPU, and hold the rows.
            unsafe { zipwise_cpu::sort(&mut arrays, |row| plan.kernel.call(row)) }?;
            arrays
        }
        Backend::Vulkan(gpu) => {
            let record = &|| {
                trace_row(&plan);
                trace_key(&plan.kernel);
            };
            let (key, parts) = (typeid::of::<Keyed<P, K>>(), &[&plan as &dyn Bind, &plan.kernel]);
            on_gpu(gpu, &setup, &Recipe { key, parts, fast_math: P::FAST_MATH, record }, &shapes)?
        }
    };
    // SAFETY: there is a full array for each column.
    Ok(unsafe { typed_arrays::<P::Columns>(arrays) })
}

fn on_gpu(gpu: &Gpu, setup: &Setup<'_>, recipe: &Recipe<'_>, shapes: &Shapes) -> Result<RawArrays> {
    let (len, columns) = recipe.with_job(setup, |job| gpu.sort(job))?;
    Ok(shapes
        .iter()
        .zip(columns)
        .map(|(shape, column)| RawArray::on_device(shape, len, column))
        .collect())
}
