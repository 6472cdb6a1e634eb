//! The handle to a device, and what the backend makes and queues through it.

mod adapter;
mod buffer;
mod context;
mod pipeline;
mod record;

pub use adapter::Adapter;
pub(crate) use buffer::{Buffer, Kept, Range};
pub use context::Gpu;
#[cfg(feature = "shader")]
pub(crate) use pipeline::Loaded;
pub(crate) use pipeline::PipelineDesc;
pub(super) use record::MAX_UPDATE;
pub(crate) use record::{Dispatch, as_bytes};
