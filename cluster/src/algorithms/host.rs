//! Rows and kernels between a device and the host.

use std::ops::ControlFlow;

use zipwise::__private::internals;
use zipwise::{Device, Error, Result};
use zipwise_core::element::row::Row;
use zipwise_core::memory::bind::{Bind, Binder, Data};
use zipwise_core::memory::{Bytes, Mirror, RawArray};
use zipwise_core::plan::{Columns, Steps};

use super::tree::Block;

/// Lets the host run a kernel, whose captured arrays may be on a GPU, until the result is dropped.
pub(super) fn mirrors(kernel: &dyn Bind) -> Result<Vec<Mirror>> {
    struct Captured<'a>(Vec<&'a RawArray>);

    impl<'a> Binder<'a> for Captured<'a> {
        fn value(&mut self, data: Data<'a>) {
            self.0.extend(data.array());
        }

        fn slice(&mut self, data: Data<'a>) {
            self.0.extend(data.array());
        }
    }

    let mut captured = Captured(Vec::new());
    kernel.bind(&mut captured);
    captured.0.into_iter().filter_map(|array| array.mirror().transpose()).collect()
}

/// The first fault when the rows of `plan`, from row `start` of all, go to `add` one by one.
///
/// A device works on many blocks at once, so the fault that it meets need not be the first.
pub(super) fn first_fault<P: Steps>(
    plan: P,
    start: usize,
    add: &mut dyn FnMut(Block<P::Columns>) -> Result<()>,
) -> Option<Error> {
    let (mut row, mut first) = (start, None);
    let replayed = internals::replay(plan, &mut |computed| {
        first = computed
            .map_err(|fault| fault.at_row(row))
            .and_then(|root| add(Block { len: 1, root }))
            .err();
        row += 1;
        if first.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    replayed.ok().and(first)
}

/// `rows` on the CPU.
pub(super) fn download<R: Row>(rows: Columns<R>) -> Result<Columns<R>> {
    let sources: Option<Vec<_>> = rows.view().columns().iter().map(Data::on_device).collect();
    let Some(sources) = sources else { return Ok(rows) };
    // SAFETY: each column gets the bytes of the same column of `rows`, or there is an error.
    unsafe {
        filled(internals::allocate(&Device::cpu(), rows.len())?, |columns| {
            sources
                .iter()
                .zip(columns)
                .try_for_each(|((storage, offset), to)| storage.read(*offset, to))
        })
    }
}

/// `rows`, which are on the CPU, on `dev`.
pub(super) fn upload<R: Row>(dev: &Device, rows: Columns<R>) -> Result<Columns<R>> {
    // SAFETY: it is only returned once every column has been written.
    let copy = unsafe { internals::allocate::<R>(dev, rows.len()) }?;
    let targets: Option<Vec<_>> = copy.view().columns().iter().map(Data::on_device).collect();
    let Some(targets) = targets else { return Ok(rows) };
    for ((storage, offset), &column) in targets.into_iter().zip(rows.view().columns()) {
        storage.write(offset, bytes_of(column))?;
    }
    Ok(copy)
}

/// The bytes of a stored column on the host.
pub(super) fn bytes_of(column: Data<'_>) -> &Bytes {
    assert!(column.on_device().is_none() && !column.host_start().is_null());
    // SAFETY: its elements lie one after another, and are borrowed.
    unsafe {
        std::slice::from_raw_parts(column.host_start().cast(), column.len() * column.shape().size())
    }
}

/// `rows`, after `fill` has had the bytes of each column.
///
/// # Safety
///
/// They must be on the CPU. Unless `fill` fails, it must initialise every scalar.
pub(super) unsafe fn filled<R: Row>(
    rows: Columns<R>,
    fill: impl FnOnce(Vec<&mut Bytes>) -> Result<()>,
) -> Result<Columns<R>> {
    let columns = rows.view().columns().to_vec();
    // SAFETY: the columns are in host memory, apart from each other, and owned here.
    let bytes = |column: &Data<'_>| unsafe {
        std::slice::from_raw_parts_mut(
            column.host_start().cast(),
            rows.len() * column.shape().size(),
        )
    };
    fill(columns.iter().map(bytes).collect())?;
    for column in columns {
        // SAFETY: the column is on the host and owned here, and `fill` has initialised its scalars.
        unsafe { column.shape().repair(column.host_start(), rows.len()) };
    }
    Ok(rows)
}
