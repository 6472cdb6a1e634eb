//! Computes rows in SIMD lanes, by compiling a plan's IR at run time.
//!
//! rustc vectorises a loop over rows only while a row has no branch, loop, check or computed index.
//! The IR says more: that rows are independent, and that a fault need only be noticed.
//!
//! `lower` makes a `listing` of the row function, and `machine` makes that executable. `runs` covers a
//! range of rows with it, and `choice` decides whether that is faster than the native copy.

mod choice;
mod inputs;
mod listing;
mod lower;
#[cfg_attr(target_arch = "x86_64", path = "x86/mod.rs")]
mod machine;
mod runs;

pub(crate) use choice::Chooser;
