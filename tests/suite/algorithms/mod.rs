//! The algorithms against plain Rust, on every device.

mod cases;
mod faults;
mod filter;
mod groups;
mod keyed;
mod later;
mod memory;
mod merges;
mod model;
mod order;
mod positions;
mod scan;
mod segments;
mod sizes;
mod sort;
mod steps;
