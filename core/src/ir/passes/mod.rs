//! Analyses and rewrites of the IR. None of them knows a device, or changes a result or a fault.

mod cost;
mod interior;
mod payload;
mod prune;
mod rewrite;

pub use cost::Cost;
pub use interior::Interior;
pub use payload::Payload;
pub use rewrite::unroll;
