//! The primitives, each on either backend. Every other algorithm is written above them, once.
//!
//! A primitive describes its work as a [`Call`](zipwise_core::call::Call), and gives the driver what to
//! do with it on the CPU and on a GPU. Nothing else in this crate tells the backends apart.

mod driver;
mod inspect;
mod map;
mod merge;
mod reduce;
mod scan;
mod scatter;
mod sort;
mod spans;

pub(crate) use inspect::{can_fault, explain};
pub(crate) use map::{Home, map_into, map_new};
pub(crate) use merge::{first_fault_of_sort, merge, merge_sort};
pub(crate) use reduce::{count, operate, reduce, reduce_on_device, total};
pub(crate) use scan::{compact, reduce_runs, scan, scan_runs, unique};
pub(crate) use scatter::{add_cells, count_cells, few_to_tally, scatter};
pub(crate) use sort::{few_to_sort, sort};
pub(crate) use spans::{Replay, first_fault, reduce_spans};
