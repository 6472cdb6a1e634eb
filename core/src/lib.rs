//! Elements, rows, plans, the IR, float functions and errors of zipwise.
//!
//! This crate knows no backend. Its API serves the other zipwise crates and may change in any
//! release: depend on `zipwise`.

// The macros name the library as its users do.
extern crate self as zipwise;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
pub mod algorithms;
pub mod array;
pub mod bind;
pub mod checked;
pub mod element;
pub mod error;
pub mod fault;
pub mod grid;
mod interop;
mod intrinsics;
pub mod ir;
mod items;
pub mod job;
pub mod kernel;
mod located;
mod lookup;
pub mod math;
pub mod number;
mod operator;
pub mod outputs;
pub mod plan;
pub mod reducible;
pub mod row;
pub mod scattered;
pub mod shape;
pub mod trace;
mod tuples;
