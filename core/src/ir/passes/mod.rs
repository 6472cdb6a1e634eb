//! Analyses and rewrites of the IR. None of them knows a device, or changes a result or a fault.
//!
//! A traced program goes through the rewrites in this order. [`Family`] applies them.
//!
//! | Pass | Does |
//! | --- | --- |
//! | `arrays` | copies no long array in a loop, and none from a column |
//! | `unroll` | unrolls short loops |
//! | `eager` | turns a cheap `&&` or `\|\|` into one expression, which `ranges` can read |
//! | `uniform` | moves products and reciprocals of captured integers, and `settled` floats, to the host |
//! | `lookup` | puts a costly function of a 16-bit number in a table, for calls with many rows |
//! | `fetches` | counts table positions in units, and makes neighbouring scalars share one |
//! | `narrow` | uses the `ranges` of integers: 32-bit arithmetic, fewer checks, no `division` |

mod arrays;
mod copy;
mod cost;
mod counted;
mod depends;
mod division;
mod eager;
mod family;
mod fetches;
mod flatten;
mod halves;
mod interior;
mod lookup;
mod narrow;
mod pattern;
mod payload;
mod prune;
mod ranges;
mod settled;
mod sizes;
#[cfg(test)]
mod tests;
mod uniform;
mod unroll;

pub use arrays::hoist_copies;
pub use cost::Cost;
pub use counted::{Counted, Foresight};
pub use family::{Arguments, Assumptions, Family};
pub use halves::drop_converters;
pub use interior::Interior;
pub use pattern::{Line, Pattern};
pub use payload::Payload;
pub use unroll::unroll;
