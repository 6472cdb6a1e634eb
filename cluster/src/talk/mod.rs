//! How ranks talk. Nothing here knows a plan or a device.

mod agreement;
mod errors;
mod layout;
mod link;
mod sweep;
pub(crate) mod wire;

pub(crate) use errors::{first_of, in_row};
pub(crate) use layout::Layout;
pub(crate) use link::Link;
