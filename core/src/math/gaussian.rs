//! The error function, and normal numbers.

use zipwise_macros::kernel_fn;

use super::F;
use super::circular::cos_of_turns;
use super::exponential::exp;
use super::fitted::{ERF_SATURATION, erf_series, ln_erfc};
use super::format::bounded;
use super::logarithm::ln;
use crate::math::relaxed::plain::*;

/// The error function.
#[kernel_fn(plain)]
pub(crate) fn erf(x: F) -> F {
    let size = bounded(x.abs(), ERF_SATURATION);
    let (series, tiny) = (erf_series(size * size), size.restored());
    let near = if size < F::MIN_POSITIVE {
        tiny.mul_add(series.restored(), tiny).relaxed()
    } else {
        size.mul_add(series, size)
    };
    let far = 1.0 - exp(ln_erfc(size - 1.0));
    (if size < 1.0 { near } else { far }).copysign(x)
}

/// A normal number from two uniform ones, the first above zero (Box and Muller's method).
#[kernel_fn(plain)]
pub(crate) fn normal(tail: F, turns: F) -> F {
    ((-2.0 * ln(tail.relaxed())).sqrt() * cos_of_turns(turns.relaxed())).restored()
}
