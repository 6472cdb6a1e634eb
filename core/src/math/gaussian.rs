//! The error function.

use zipwise_macros::kernel_fn;

use super::F;
use super::exponential::exp;
use super::fitted::{ERF_SATURATION, erf_series, ln_erfc};
use super::format::bounded;

/// The error function.
#[kernel_fn(plain)]
pub(crate) fn erf(x: F) -> F {
    let size = bounded(x.abs(), ERF_SATURATION);
    let near = size.mul_add(erf_series(size * size), size);
    let far = 1.0 - exp(ln_erfc(size - 1.0));
    (if size < 1.0 { near } else { far }).copysign(x)
}
