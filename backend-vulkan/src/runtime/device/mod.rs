//! The driver: finding a device, what it can do, calling it, and leaving it at exit.

mod awake;
mod description;
mod driver;
pub(super) mod exit;
mod instance;
mod limits;
mod options;
mod spare;

pub(super) use awake::Awake;
pub use description::{AdapterKind, Description};
pub(super) use driver::Driver;
pub use driver::{Failure, Injection};
pub(super) use instance::{instance, no_driver};
pub use limits::{FloatControls, Independence, Limits, Offer, Subgroup};
pub use options::Options;
pub(super) use spare::Borrowed;
