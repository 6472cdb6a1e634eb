//! One call of a primitive: its parts as plain data, its checked operands, and its job for a GPU.
//!
//! A [`Call`] names a plan and the primitive's own functions. Its type is its cache key, and its
//! fields are bound and traced in one order, so nothing has to be matched by hand. [`open`] checks
//! it, and lends it out as [`Ready`] for either backend.

mod job;
mod operands;
mod packed;
mod parts;
mod ready;
mod spans;
mod targets;

pub use job::{Args, Job, Memory, Operand, Progress, Stats};
pub use parts::{
    Absent, Call, CombineFn, CompareFn, Function, KeyFn, Parts, Start, ZerosForDropped,
};
pub use ready::{Ready, Venue, open, open_any, open_into};
pub use spans::{Span, Spans};
pub use targets::{Fit, Targets};
