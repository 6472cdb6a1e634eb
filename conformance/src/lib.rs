//! Holds kernels against the same code as untouched Rust, on the CPU and on Vulkan.
//!
//! - `tests/language` has a case for each construct.
//! - `tests/numbers` has every operator, method and cast of the integers and the half floats.
//! - `tests/random` runs the kernels that `generator` writes.
//!
//! The package in `wrapping` runs the last two again without debug assertions. `ZIPWISE_KERNELS`
//! and `ZIPWISE_SEED` set the number of random kernels in each package, and the first one's seed.
//! `ZIPWISE_ONLY` runs just the seeds that it lists.
//! `ZIPWISE_FAULTS` sets how many of a case's failing rows are each run in a call of their own.

mod agree;
mod oracle;
mod rng;
mod sample;

pub use agree::{Columns, hold_shown};
pub use oracle::{Case, Tally, devices, hold};
pub use rng::Rng;
pub use sample::{Sample, edges, samples};
