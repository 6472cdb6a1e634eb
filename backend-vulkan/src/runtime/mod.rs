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
//!
//! Each folder uses only those before it: `device`, `queue`, `memory`, `gpu`, `stream`.

mod device;
mod gpu;
mod memory;
mod queue;
mod stream;
#[cfg(test)]
mod tests;

pub use device::{
    AdapterKind, Description, Failure, FloatControls, Independence, Injection, Limits, Offer,
    Options, Subgroup,
};
#[cfg(feature = "shader")]
pub(crate) use gpu::Loaded;
pub use gpu::{Adapter, Gpu};
pub(crate) use gpu::{Buffer, Dispatch, Kept, PipelineDesc, Range, as_bytes};
pub use memory::Turn;
pub(crate) use queue::Pipeline;
pub(crate) use stream::{Access, Lane, Pace, Piece, Walk, Work};
