//! What the threads of a workgroup do together. The primitives are composed of these blocks.
//!
//! Every thread of the workgroup must reach a block that has a barrier.

pub(crate) mod exchange;
pub(crate) mod load;
pub(crate) mod nodes;
pub(crate) mod rank;
pub(crate) mod reduce;
pub(crate) mod scan;
pub(crate) mod store;
pub(crate) mod ticket;
pub(crate) mod words;
