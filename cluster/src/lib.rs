#![doc = include_str!("../README.md")]

// Each module imports only from those before it: `talk`, `cluster`, and then `algorithms` and `slab`.
mod algorithms;
mod cluster;
mod slab;
mod talk;

pub use cluster::Cluster;
pub use mpi;
pub use slab::{Layers, Slab};
