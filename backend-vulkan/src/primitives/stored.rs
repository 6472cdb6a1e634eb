//! A call's rows in device memory, for a primitive that reads them in any order.

use zipwise_core::call::Memory;
use zipwise_core::error::Result;
use zipwise_core::ir::{Layout, Op};

use super::columns::Columns;
use super::map::map;
use super::scan::{Prefix, scan};
use crate::launch::{Call, Region};
use crate::runtime::{Access, Buffer, Lane};

/// Calls `read` with a region for each column of the kept rows. None is empty: where there are no
/// rows, they hold one of garbage.
pub(super) fn with_stored<T>(call: &Call, read: impl FnOnce(&[Region]) -> Result<T>) -> Result<T> {
    match stored_columns(call) {
        _ if call.rows == 0 => read(&Columns::new(call.gpu, &call.output_sizes(), 1)?.regions()),
        Some(regions) => read(&regions),
        None => read(&gather(call)?.regions()),
    }
}

/// Computes the kept rows into new columns.
pub(super) fn gather(call: &Call) -> Result<Columns> {
    if call.program().row.keep.is_some() {
        return scan(call, Prefix::Compact);
    }
    let columns = Columns::new(call.gpu, &call.output_sizes(), call.rows)?;
    let regions = columns.regions();
    map(
        call,
        regions.iter().map(|to| Lane::device(to.buffer, 0, to.size as usize, Access::Write)),
    )?;
    Ok(columns)
}

/// The columns of the result, if each is an input on the device as it stands.
pub(super) fn stored_columns<'a>(call: &Call<'a>) -> Option<Vec<Region<'a>>> {
    let (program, row) = (call.program(), &call.program().row);
    if row.keep.is_some() || row.can_fault() || !row.updates.is_empty() {
        return None;
    }
    let mut results = row.results.iter().map(|&value| row.op(value)).peekable();
    let stored = |layout: &Layout| {
        let &Op::Read { column, .. } = results.peek()? else { return None };
        let Memory::Device(storage, offset) = call.columns[column as usize].memory else {
            return None;
        };
        let mut reads = (0..layout.leaves.len() as u32).map(|leaf| Op::Read { column, leaf });
        let same = program.columns[column as usize].layout == *layout
            && reads.all(|read| results.next() == Some(read));
        same.then(|| Region {
            buffer: Buffer::of(storage),
            offset,
            size: layout.size,
            len: call.rows,
        })
    };
    program.outputs.iter().map(stored).collect()
}
