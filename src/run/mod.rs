//! The terminals, without their public signatures.
//!
//! Each opens a [`Setup`], which checks the operands. On the CPU it then runs the plan's native
//! copy. For a GPU it makes a `Job`, whose program is traced only the first time.

mod explain;
mod map;
mod packed;
mod reduce;
mod setup;
mod sum;

pub(crate) use explain::explain;
pub(crate) use map::{
    RawArrays, Store, buffers, collect, for_each, host_starts, new_arrays, to_vec, typed_arrays,
    write,
};
pub(crate) use reduce::{Builtin, builtin, decide, reduce, trace_combine};
pub(crate) use setup::Setup;
pub(crate) use sum::{count, sum};
#[cfg(feature = "shader")]
pub(crate) use {map::new_buffers, setup::check_lengths};
