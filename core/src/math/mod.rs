//! The library's own float functions, which give the same bits on every device.
//!
//! Each is written once, in the kernel language, from operations that IEEE 754 defines exactly.
//! `single` and `double` compile the same files with their own float `F`, word `U` and polynomials.
//!
//! Under `#[kernel_fn(plain)]` the CPU runs a function as it stands, which is far less work for the
//! compiler. So these functions call only those methods of std that are exact, and spell out where
//! an integer wraps. They choose between values rather than jump, so that loops over them vectorise.

#![expect(clippy::duplicate_mod, reason = "each format compiles the same files")]

mod double;
mod driver;
mod halfway;
mod random;
mod relaxed;
mod routine;
mod single;

pub use halfway::almost_halfway_quotient;
pub use random::{Philox, philox4x32};
pub use routine::Routine;
use zipwise_macros::kernel_fn;

use crate::lang::number::Float;

/// The error function, within 2 ULP, with the same bits in kernels and in ordinary Rust.
///
/// Inside `kernel!`, and for a generic `T: Float`, `x.erf()` is the same.
#[kernel_fn]
#[inline]
pub fn erf<T: Float>(x: T) -> T {
    x.erf()
}
