//! Other libraries' arrays as inputs and outputs, each behind its feature.

#[cfg(feature = "arrow")]
mod arrow;
#[cfg(feature = "ndarray")]
pub mod ndarray;
