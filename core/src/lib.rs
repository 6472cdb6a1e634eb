//! Elements, rows, plans, the IR, float functions and errors of zipwise.
//!
//! This crate knows no backend. Its API serves the other zipwise crates and may change in any
//! release: depend on `zipwise`.
//!
//! Each folder imports only from those before it: `error`, `ir`, `memory`, `element`, `lang`, `math`,
//! `grid`, `plan`, and then `interop` and `call`.

// The macros name the library as its users do.
extern crate self as zipwise;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
pub mod call;
pub mod element;
pub mod error;
pub mod grid;
pub mod interop;
pub mod ir;
pub mod lang;
pub mod math;
pub mod memory;
pub mod plan;
