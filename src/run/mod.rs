//! The terminals, without their public signatures.
//!
//! Each opens a [`Session`], which checks the operands. On the CPU it then runs the plan's native
//! copy. For a GPU it makes a `Job`, whose program is traced only the first time.

mod explain;
mod map;
mod packed;
mod reduce;
mod session;
mod sum;

pub(crate) use explain::explain;
pub(crate) use map::{buffers, collect, for_each, to_vec, write};
pub(crate) use reduce::{Builtin, builtin, decide, reduce};
pub(crate) use session::Session;
pub(crate) use sum::{count, sum};
