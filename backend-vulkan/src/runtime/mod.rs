//! Everything between a finished shader and the driver: devices, memory, the queue and streaming.
//!
//! Three rules keep the rest simple.
//!
//! - **One order.** Each device has one queue, with a barrier between any two commands. So a
//!   dropped buffer can be handed out again at once: its new owner's commands run after the old.
//! - **Serials.** Batches of commands are numbered, and each block of memory notes the last batch
//!   that uses it. The host waits for that batch before it touches or frees the block.
//! - **Short locks.** No lock is held while waiting for the device, running rayon work or calling
//!   the user, so calls from inside rayon tasks cannot deadlock.

mod adapter;
mod batch;
mod buffer;
mod commands;
mod copy;
mod driver;
mod exit;
mod gpu;
mod instance;
mod limits;
mod options;
mod pace;
mod pipeline;
mod pool;
mod queue;
mod ring;
mod slab;
mod spare;
#[cfg(test)]
mod tests;
mod transfer;
mod trial;
mod walk;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use adapter::{Adapter, AdapterKind, Description};
pub(crate) use buffer::{Buffer, Kept, Range};
pub(crate) use commands::Dispatch;
pub use driver::{Failure, Injection};
pub use gpu::Gpu;
pub use limits::{FloatControls, Independence, Limits, Offer, Subgroup};
pub use options::Options;
pub(crate) use pace::{Pace, Work};
#[cfg(feature = "shader")]
pub(crate) use pipeline::Loaded;
pub(crate) use pipeline::{Pipeline, PipelineDesc};
pub(crate) use transfer::as_bytes;
pub(crate) use walk::{Access, Lane, Piece, Walk};

/// Locks, ignoring poison: destructors take these locks, and must not panic.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
