//! Symbolic values, and the [`Program`](crate::ir::Program) that operations on them record.
//!
//! This folder knows no syntax. Plans see values as [`Node`]s, and kernels as [`Sym`]s.

mod address;
mod capture;
pub(crate) mod compare;
pub(crate) mod flow;
mod node;
pub(crate) mod number;
mod program;
mod recorder;
mod route;
mod sequence;
mod store;
pub(crate) mod sym;
mod wide;
pub(crate) mod words;

pub(crate) use capture::{CompiledIn, bound, captured, declared, next_param};
pub use node::Node;
pub(crate) use program::*;
pub use program::{function, function_of_leaves, program, row, row_or_zeros};
pub(crate) use recorder::{
    binary, binary_const, cast, check, check_at, constant, has_failed, not, pointers_written,
    unsupported,
};
pub use recorder::{build, is_fast_math};
pub use sym::Sym;

/// Arrays of up to this many items are made, copied and compared item by item, and longer ones by a loop.
pub(crate) const LONGEST_UNROLLED: usize = 64;
