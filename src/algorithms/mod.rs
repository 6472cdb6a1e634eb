//! Compaction, scans, the sort and the keyed algorithms, without their public signatures.

mod counted;
mod methods;
mod positions;
mod scan;
mod sort;

pub(crate) use counted::{compact, compact_arrays};
pub(crate) use methods::methods;
pub(crate) use positions::{histogram, scatter};
pub(crate) use scan::{by_key, exclusive_scan, scan, unique_by_key};
pub(crate) use sort::sort_by_key;
