//! The algorithms, each written once above the primitives. `crate::plan` gives them their public
//! signatures.

pub(crate) mod expand;
pub(crate) mod extremes;
mod fixed_point;
pub(crate) mod group_by;
pub(crate) mod histogram;
pub(crate) mod join;
pub(crate) mod later;
pub(crate) mod merge;
pub(crate) mod partition;
pub(crate) mod position;
pub(crate) mod reduce_segments;
pub(crate) mod scan_segments;
pub(crate) mod scatter;
pub(crate) mod scatter_add;
pub(crate) mod scatter_reduce;
pub(crate) mod segments;
pub(crate) mod sets;
pub(crate) mod shuffle;
pub(crate) mod sort_by;
pub(crate) mod sort_segments;
pub(crate) mod store;
pub(crate) mod sum;
pub(crate) mod top_k;
