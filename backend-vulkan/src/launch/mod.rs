//! From a shader to its dispatches.
//!
//! A [`Call`] is a job on a device. Each of its shaders is a [`Pass`]: a value that writes the code,
//! and is that code's key in the cache. A [`Launcher`] cuts a pass's items into pieces and tiles, sends
//! it [`arguments`], and turns its faults into errors. Within the shader, the [`Tile`] says which items a
//! workgroup has, and the [`Context`] runs the job's functions. [`Kernel`] compiles and launches a
//! shader that has no job.

mod arguments;
mod cache;
mod call;
mod context;
mod faults;
mod launcher;
mod lookup;
mod pass;
mod pipeline;
mod region;
mod run;
mod tables;

pub(crate) use arguments::{Argument, Packet, Receiver, arguments};
pub(crate) use cache::Traced;
pub(crate) use call::Call;
pub(crate) use context::Context;
pub(crate) use faults::Stage;
pub(crate) use launcher::{Launcher, MAX_PIECE_ROWS};
pub(crate) use pass::{Pass, Tile};
pub(crate) use pipeline::Kernel;
pub(crate) use region::{Region, View};
pub(crate) use run::Run;
