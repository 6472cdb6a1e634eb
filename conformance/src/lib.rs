//! Holds kernels against the same code as untouched Rust, on the CPU and on Vulkan.
//!
//! - `tests/language` has a case for each construct.
//! - `tests/numbers` has every operator, method and cast of the integers and the half floats.
//! - `tests/random` runs the kernels that `generator` writes.
//! - `tests/arrays` runs `ZIPWISE_SCRIPTS` random kernels of long local arrays on Vulkan.
//!
//! The package in `wrapping` runs `numbers` and `random` again without debug assertions.
//! `ZIPWISE_KERNELS` sets the number of random kernels in each package, and `ZIPWISE_SEED` the seed
//! of the first kernel or script. `ZIPWISE_ONLY` runs just the kernels whose seeds it lists.
//! `ZIPWISE_KINDS` lists the kinds of `generator/kinds.rs` to write, if not all.
//! `ZIPWISE_FAULTS` sets how many of a case's failing rows are each run in a call of their own.

mod agree;
mod oracle;
mod rng;
mod sample;
mod settings;

pub use agree::{Columns, hold_shown};
pub use oracle::{Case, Tally, devices, hold};
pub use rng::Rng;
pub use sample::{Sample, edges, samples};
pub use settings::setting;
