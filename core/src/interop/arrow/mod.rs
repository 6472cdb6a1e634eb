//! Arrow's arrays, in and out.

mod inputs;
mod outputs;

pub use inputs::{Nullable, nullable};
pub use outputs::IntoArrow;
