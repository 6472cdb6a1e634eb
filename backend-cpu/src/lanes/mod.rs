//! Computes rows in SIMD lanes, from a plan's IR.
//!
//! rustc vectorises a loop over rows only while a row has no branch, loop, check or computed index.
//! The IR says more: that rows are independent, and that a fault need only be noticed.
//!
//! `lower` makes a `listing` of the row function. `x86` compiles that, and `portable` interprets it.
//! `runs` covers a range of rows with the result, and `choice` decides whether that is faster than the
//! native copy.

mod choice;
mod executable;
mod inputs;
mod listing;
mod lower;
mod portable;
mod runs;
#[cfg(target_arch = "x86_64")]
mod x86;

pub(crate) use choice::Chooser;
