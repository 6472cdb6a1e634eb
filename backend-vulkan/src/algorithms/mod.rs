//! Compaction, scans, the sort, histograms and scatter.
//!
//! No workgroup waits on another, and no shader knows of subgroups. Where a tile needs something
//! from the tiles before it, one pass summarises each tile, small passes scan the summaries, and a
//! last pass reads the rows again.

mod histogram;
mod prefix;
mod region;
mod rows;
mod scatter;
mod sort;
mod step;
mod tiling;
mod words;

pub use prefix::{Pending, Prefix};
