//! Scans, and the algorithms over runs of equal keys.

use frunk::{HList, hlist};
use smallvec::SmallVec;
use zipwise_core::element::row::{self, Arrays, Row, Value, from_value, into_value};
use zipwise_core::error::Result;
use zipwise_core::error::fault::Fault;
use zipwise_core::lang::kernel::Kernel;
use zipwise_core::memory::bind::Bind;
use zipwise_core::memory::{HostBuffer, RawArray};
use zipwise_core::plan::{Key, trace_key};
use zipwise_core::plan::{Steps, trace_row};
use zipwise_cpu::PerRun;
use zipwise_vulkan::Prefix;

use super::counted::{Recipe, store_pieces};
use crate::device::{Backend, Device};
use crate::run::{RawArrays, Setup, host_starts, new_arrays, trace_combine, typed_arrays};

/// A kernel that combines two rows of `R`.
pub(crate) trait Combines<R: Row>:
    Kernel<HList![Value<R>, Value<R>], Output = Value<R>>
{
    #[inline(always)]
    fn combine(&self, left: R, right: R) -> Result<R, Fault> {
        self.call(hlist![into_value(left), into_value(right)]).map(from_value)
    }

    fn record(&self) {
        trace_combine(&row::shapes::<R>(), &|values| self.trace(values));
    }
}

impl<R: Row, K: Kernel<HList![Value<R>, Value<R>], Output = Value<R>>> Combines<R> for K {}

/// Tell apart the programs of one plan and the same kernels.
struct Scan;
struct Unique;

pub(crate) fn scan<P: Steps, K>(dev: &Device, plan: P, kernel: K) -> Result<Arrays<P::Columns>>
where
    K: Combines<P::Columns>,
{
    // SAFETY: there is a full array for each column.
    Ok(unsafe { typed_arrays::<P::Columns>(scan_into(dev, plan, kernel, Prefix::Scan)?) })
}

pub(crate) fn exclusive_scan<P: Steps, K: Combines<P::Columns>>(
    dev: &Device,
    plan: P,
    identity: Value<P::Columns>,
    kernel: K,
) -> Result<Arrays<P::Columns>> {
    let mut arrays = scan_into(dev, plan, kernel, Prefix::ExclusiveScan)?;
    let identity: P::Columns = from_value(identity);
    // SAFETY: each start has room for an element of its column.
    write_first(&mut arrays, &|starts| unsafe { Row::store(identity, starts, 0) })?;
    // SAFETY: each column's array is full now.
    Ok(unsafe { typed_arrays::<P::Columns>(arrays) })
}

/// Sets the first element of each array, if it has one, to what `store` writes to host memory.
fn write_first(arrays: &mut [RawArray], store: &dyn Fn(&[*mut u8])) -> Result<()> {
    if arrays.iter().any(RawArray::is_empty) {
        return Ok(());
    }
    if arrays.iter().all(|array| array.storage().is_none()) {
        store(&arrays.iter().map(|array| array.data().host_start()).collect::<Vec<_>>());
        return Ok(());
    }
    let buffers = arrays.iter().map(|array| HostBuffer::new(array.shape(), 1));
    let mut buffers = buffers.collect::<Result<SmallVec<[_; 4]>>>()?;
    store(&buffers.iter().map(HostBuffer::start).collect::<Vec<_>>());
    let mut columns = arrays.iter().filter_map(RawArray::storage).zip(&mut buffers);
    columns.try_for_each(|(storage, buffer)| storage.write(0, buffer.bytes_mut()))
}

/// The arrays of either scan. An exclusive one has yet to get its first row.
fn scan_into<P: Steps, K: Combines<P::Columns>>(
    dev: &Device,
    mut plan: P,
    kernel: K,
    prefix: Prefix,
) -> Result<RawArrays> {
    row::assert_values::<P::Columns>();
    let setup = Setup::open(dev, &mut plan, &[&kernel])?;
    let (rows, skipped) = (setup.rows(), usize::from(prefix == Prefix::ExclusiveScan));
    let combine = |left, right| kernel.combine(left, right);
    let shapes = row::shapes::<P::Columns>();
    if let Backend::Vulkan(gpu) = dev.backend() {
        let record = &|| {
            trace_row(&plan);
            kernel.record();
        };
        let (key, parts) = (typeid::of::<(Scan, P, K)>(), &[&plan as &dyn Bind, &kernel]);
        let recipe = Recipe { key, parts, fast_math: P::FAST_MATH, record };
        return recipe.arrays((gpu, &setup), prefix, &shapes);
    }
    // SAFETY: the setup has prepared the plan, and `store` makes arrays for its columns.
    new_arrays(dev, &shapes, &|store| unsafe {
        if const { P::FILTERED } {
            store_pieces(&zipwise_cpu::scan_filtered(&plan, rows, combine)?, skipped, store)
        } else {
            store(rows.len, &|to| {
                zipwise_cpu::scan(&plan, rows, combine, (&host_starts(to), skipped))
            })
        }
    })
}

/// `scan_by_key` or `reduce_by_key`.
pub(crate) fn by_key<P: Steps, K: Kernel<P::Columns, Output: Key>, C: Combines<P::Columns>>(
    dev: &Device,
    mut plan: P,
    (key, kernel): (K, C),
    per_run: PerRun,
) -> Result<Arrays<P::Columns>> {
    row::assert_values::<P::Columns>();
    let setup = Setup::open(dev, &mut plan, &[&key, &kernel])?;
    let shapes = row::shapes::<P::Columns>();
    let arrays = if let Backend::Vulkan(gpu) = dev.backend() {
        let record = &|| {
            trace_row(&plan);
            trace_key(&key);
            kernel.record();
        };
        let (key, parts) = (typeid::of::<(Scan, P, K, C)>(), &[&plan as &dyn Bind, &key, &kernel]);
        let prefix = if per_run == PerRun::Scan { Prefix::ScanByKey } else { Prefix::ReduceByKey };
        Recipe { key, parts, fast_math: P::FAST_MATH, record }.arrays(
            (gpu, &setup),
            prefix,
            &shapes,
        )
    } else {
        let (key, combine) = (|row| key.call(row), |left, right| kernel.combine(left, right));
        // SAFETY: the setup has prepared the plan, and `store` makes arrays for its columns.
        new_arrays(dev, &shapes, &|store| unsafe {
            store_pieces(
                &zipwise_cpu::scan_runs(&plan, setup.rows(), key, combine, per_run)?,
                0,
                store,
            )
        })
    }?;
    // SAFETY: there is a full array for each column.
    Ok(unsafe { typed_arrays::<P::Columns>(arrays) })
}

pub(crate) fn unique_by_key<P: Steps, K: Kernel<P::Columns, Output: Key>>(
    dev: &Device,
    mut plan: P,
    key: K,
) -> Result<Arrays<P::Columns>> {
    row::assert_values::<P::Columns>();
    let setup = Setup::open(dev, &mut plan, &[&key])?;
    let arrays = new_arrays(dev, &row::shapes::<P::Columns>(), &|store| {
        let Backend::Vulkan(gpu) = dev.backend() else {
            // SAFETY: the setup has prepared the plan, and `store` makes arrays for its columns.
            return unsafe {
                store_pieces(
                    &zipwise_cpu::unique(&plan, setup.rows(), |row| key.call(row))?,
                    0,
                    store,
                )
            };
        };
        let record = &|| {
            trace_row(&plan);
            trace_key(&key);
        };
        let (key, parts) = (typeid::of::<(Unique, P, K)>(), &[&plan as &dyn Bind, &key]);
        let recipe = Recipe { key, parts, fast_math: P::FAST_MATH, record };
        // SAFETY: `store` makes arrays for these columns.
        unsafe { recipe.run((gpu, &setup), Prefix::UniqueByKey, store) }
    })?;
    // SAFETY: there is a full array for each column.
    Ok(unsafe { typed_arrays::<P::Columns>(arrays) })
}
