//! Other libraries' arrays and numbers, each behind its feature.

#[cfg(feature = "arrow")]
pub mod arrow;
#[cfg(feature = "num-complex")]
mod complex;
#[cfg(feature = "glam")]
mod glam;
#[cfg(any(feature = "glam", feature = "num-complex"))]
mod lanes;
#[cfg(feature = "ndarray")]
mod ndarray;

/// The traits that hold their kernel methods.
pub(crate) mod methods {
    #[cfg(feature = "num-complex")]
    pub use super::complex::ComplexMethods as _;
    #[cfg(feature = "glam")]
    pub use super::glam::methods::*;
    #[cfg(feature = "ndarray")]
    pub use super::ndarray::captures::{MatrixSideMethods as _, TableMethods as _};
}
