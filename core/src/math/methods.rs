//! Leads each method to its algorithm, or under fast math to the driver's function.

use zipwise_macros::intrinsics;

use super::{F, arcs, circular, exponential, gaussian, hyperbolic, logarithm, power};
use crate::lang::intrinsics::elementary::ElementaryMethods;
use crate::math::driver::DriverMethods;

const LOG10_2: F = std::f64::consts::LOG10_2 as F;

#[intrinsics]
impl ElementaryMethods for F {
    fn exp(self) -> Self {
        if F::_is_fast() { self._exp() } else { exponential::exp(self) }
    }

    fn exp2(self) -> Self {
        if F::_is_fast() { self._exp2() } else { exponential::exp2(self) }
    }

    fn exp_m1(self) -> Self {
        exponential::exp_m1(self)
    }

    fn ln(self) -> Self {
        if F::_is_fast() { self._ln() } else { logarithm::ln(self) }
    }

    fn log2(self) -> Self {
        if F::_is_fast() { self._log2() } else { logarithm::log2(self) }
    }

    fn log10(self) -> Self {
        if F::_is_fast() { self._log2() * LOG10_2 } else { logarithm::log10(self) }
    }

    fn ln_1p(self) -> Self {
        logarithm::ln_1p(self)
    }

    fn log(self, base: Self) -> Self {
        if F::_is_fast() { self._log2() / base._log2() } else { logarithm::log(self, base) }
    }

    fn powf(self, n: Self) -> Self {
        if F::_is_fast() {
            let pole = if n < 0.0 { F::INFINITY } else { 0.0 };
            power::signed_power(self, n, if self == 0.0 { pole } else { self.abs()._powf(n) })
        } else {
            power::powf(self, n)
        }
    }

    fn powi(self, n: i32) -> Self {
        power::powi(self, n)
    }

    fn cbrt(self) -> Self {
        power::cbrt(self)
    }

    fn hypot(self, other: Self) -> Self {
        power::hypot(self, other)
    }

    fn sin(self) -> Self {
        if F::_is_fast() { self._sin() } else { circular::sin(self) }
    }

    fn cos(self) -> Self {
        if F::_is_fast() { self._cos() } else { circular::cos(self) }
    }

    fn sin_cos(self) -> (Self, Self) {
        if F::_is_fast() { (self._sin(), self._cos()) } else { circular::sin_cos(self) }
    }

    fn tan(self) -> Self {
        if F::_is_fast() { self._tan() } else { circular::tan(self) }
    }

    fn asin(self) -> Self {
        if F::_is_fast() { self._asin() } else { arcs::asin(self) }
    }

    fn acos(self) -> Self {
        if F::_is_fast() { self._acos() } else { arcs::acos(self) }
    }

    fn atan(self) -> Self {
        if F::_is_fast() { self._atan() } else { arcs::atan(self) }
    }

    fn atan2(self, other: Self) -> Self {
        if F::_is_fast() { self._atan2(other) } else { arcs::atan2(self, other) }
    }

    fn sinh(self) -> Self {
        hyperbolic::sinh(self)
    }

    fn cosh(self) -> Self {
        hyperbolic::cosh(self)
    }

    fn tanh(self) -> Self {
        hyperbolic::tanh(self)
    }

    fn asinh(self) -> Self {
        hyperbolic::asinh(self)
    }

    fn acosh(self) -> Self {
        hyperbolic::acosh(self)
    }

    fn atanh(self) -> Self {
        hyperbolic::atanh(self)
    }

    fn erf(self) -> Self {
        gaussian::erf(self)
    }
}
