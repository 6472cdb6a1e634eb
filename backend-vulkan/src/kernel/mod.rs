//! From a shader to its dispatches.
//!
//! [`Kernel`] compiles and launches any shader, and [`cache::Variants`] caches kernels. [`Call`] builds on
//! them for shaders that run a job's IR: it passes the columns, tables and captured values, and
//! turns faults into errors. [`Context`] is its counterpart within the shader.

mod cache;
mod call;
mod context;
mod faults;
mod pipeline;
mod run;
mod tables;

pub(crate) use cache::Traced;
pub(crate) use call::{Call, Launch, MAX_PIECE_ROWS, Pass};
pub(crate) use context::Context;
pub(crate) use faults::Stage;
pub(crate) use pipeline::Kernel;
pub(crate) use run::Run;
