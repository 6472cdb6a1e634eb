//! A device's one queue: commands, their batches, and when those are submitted.

mod batch;
mod commands;
mod encode;
mod order;

pub(crate) use commands::Pipeline;
pub(super) use commands::{Command, Commands, Compiled, Region};
pub(super) use order::{Queue, Start};
