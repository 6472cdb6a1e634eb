//! Elements, rows, plans, the IR, float functions and errors of zipwise.
//!
//! This crate knows no backend. Its API serves the other zipwise crates and may change in any
//! release: depend on `zipwise`.

pub mod error;
pub mod fault;
pub mod ir;
pub mod job;
