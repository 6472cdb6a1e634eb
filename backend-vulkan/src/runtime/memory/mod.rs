//! Allocations, the pool that keeps them, and the budget that threads share.

mod pool;
mod slab;
mod turn;

pub(super) use pool::Pool;
pub(super) use slab::{Block, MemoryTypes, Place};
pub use turn::Turn;
pub(super) use turn::Turns;
