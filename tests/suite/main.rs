//! The integration tests. They are one binary, because linking is most of each one's build time.

mod common;

mod algorithms;
mod arrays;
mod bad_input;
mod bindings;
mod compile_errors;
mod cpu;
mod cross_check;
mod device_faults;
mod fused;
mod gathers;
mod grids;
mod indexing;
#[cfg(feature = "arrow")]
mod interop_arrow;
#[cfg(feature = "ndarray")]
mod interop_ndarray;
mod lanes;
mod math;
mod plans;
mod reduction_order;
mod reductions;
mod runtime;
mod tiling;
