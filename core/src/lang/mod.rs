//! The kernel language: what both copies of a kernel call.
//!
//! Each part imports only from those before it: `trace`, `twin`, `native`, `operator`, `key`, `reducible`,
//! `arithmetic`, `intrinsics`, `iter`, and then `number`, `kernel` and `nearby`.

pub(crate) mod arithmetic;
pub(crate) mod intrinsics;
pub(crate) mod iter;
pub mod kernel;
pub mod key;
pub(crate) mod native;
pub(crate) mod nearby;
pub mod number;
pub(crate) mod operator;
pub mod reducible;
pub mod trace;
pub(crate) mod twin;
