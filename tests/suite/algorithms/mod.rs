//! The algorithms against plain Rust, on every device.

mod cases;
mod faults;
mod filter;
mod keyed;
mod memory;
mod model;
mod positions;
mod scan;
mod sizes;
mod sort;
