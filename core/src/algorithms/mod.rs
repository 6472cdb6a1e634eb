//! What the algorithms ask of keys and positions, and the steps that check those.

mod key;
mod position;

pub use key::{Key, Keyed, same_keys, trace_key};
pub use position::{Addressed, Bounded, Position};

/// Keeps keys and positions to the library's own types. A derive does not implement it.
pub trait Builtin {}
