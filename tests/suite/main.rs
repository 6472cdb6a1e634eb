//! The integration tests. They are one binary, because linking is most of each one's build time.

mod common;

mod devices;
mod gathers;
mod grids;
mod plans;
