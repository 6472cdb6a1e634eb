//! The few algorithms that the backend implements itself. All others are written above them.

mod columns;
pub(crate) mod map;
mod merge;
mod reduce;
mod scan;
mod scatter;
mod sort;
mod spans;
mod stored;
mod tally;
mod update;

pub use scan::Prefix;
pub use tally::FEW_CELLS;

use crate::launch::Call;
use crate::tuning::rows::RowWork;

/// The work of computing a source row of `call`, for a thread that also holds `held` bytes for it.
fn row_work(call: &Call, held: u32) -> RowWork {
    let strides = call.columns.iter().map(|lane| lane.stride as u32).collect();
    RowWork { strides, held, cost: call.traced.traits(true).cost }
}
