//! What the algorithms ask of keys and positions, and the steps that check those.

mod key;
mod position;

pub use key::{Key, Keyed, same_keys, trace_key};
pub use position::{Addressed, Bounded, Position};
