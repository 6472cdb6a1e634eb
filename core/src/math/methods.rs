//! Leads each method to its algorithm, or under fast math to the driver's function.

use zipwise_macros::intrinsics;

use super::{F, arcs, circular, exponential, gaussian, hyperbolic, logarithm, power};
use crate::lang::intrinsics::elementary::ElementaryMethods;
use crate::math::driver::DriverMethods;
use crate::math::relaxed::Relax;

const LOG10_2: F = std::f64::consts::LOG10_2 as F;

#[intrinsics]
impl ElementaryMethods for F {
    fn exp(self) -> Self {
        if F::_is_fast() { self._exp() } else { exponential::exp(self.relaxed()).restored() }
    }

    fn exp2(self) -> Self {
        if F::_is_fast() { self._exp2() } else { exponential::exp2(self.relaxed()).restored() }
    }

    fn exp_m1(self) -> Self {
        exponential::exp_m1(self.relaxed()).restored()
    }

    fn ln(self) -> Self {
        if F::_is_fast() { self._ln() } else { logarithm::ln(self.relaxed()).restored() }
    }

    fn log2(self) -> Self {
        if F::_is_fast() { self._log2() } else { logarithm::log2(self.relaxed()).restored() }
    }

    fn log10(self) -> Self {
        if F::_is_fast() {
            self._log2() * LOG10_2
        } else {
            logarithm::log10(self.relaxed()).restored()
        }
    }

    fn ln_1p(self) -> Self {
        logarithm::ln_1p(self.relaxed()).restored()
    }

    fn log(self, base: Self) -> Self {
        if F::_is_fast() {
            self._log2() / base._log2()
        } else {
            logarithm::log(self.relaxed(), base.relaxed()).restored()
        }
    }

    fn powf(self, n: Self) -> Self {
        if F::_is_fast() {
            let pole = if n < 0.0 { F::INFINITY } else { 0.0 };
            power::signed_power(self, n, if self == 0.0 { pole } else { self.abs()._powf(n) })
        } else {
            power::powf(self.relaxed(), n.relaxed()).restored()
        }
    }

    fn powi(self, n: i32) -> Self {
        power::powi(self, n)
    }

    fn cbrt(self) -> Self {
        power::cbrt(self.relaxed()).restored()
    }

    fn hypot(self, other: Self) -> Self {
        power::hypot(self.relaxed(), other.relaxed()).restored()
    }

    fn sin(self) -> Self {
        if F::_is_fast() { self._sin() } else { circular::sin(self.relaxed()).restored() }
    }

    fn cos(self) -> Self {
        if F::_is_fast() { self._cos() } else { circular::cos(self.relaxed()).restored() }
    }

    fn sin_cos(self) -> (Self, Self) {
        if F::_is_fast() {
            (self._sin(), self._cos())
        } else {
            let (sine, cosine) = circular::sin_cos(self.relaxed());
            (sine.restored(), cosine.restored())
        }
    }

    fn tan(self) -> Self {
        if F::_is_fast() { self._tan() } else { circular::tan(self.relaxed()).restored() }
    }

    fn asin(self) -> Self {
        if F::_is_fast() { self._asin() } else { arcs::asin(self.relaxed()).restored() }
    }

    fn acos(self) -> Self {
        if F::_is_fast() { self._acos() } else { arcs::acos(self.relaxed()).restored() }
    }

    fn atan(self) -> Self {
        if F::_is_fast() { self._atan() } else { arcs::atan(self.relaxed()).restored() }
    }

    fn atan2(self, other: Self) -> Self {
        if F::_is_fast() {
            self._atan2(other)
        } else {
            arcs::atan2(self.relaxed(), other.relaxed()).restored()
        }
    }

    fn sinh(self) -> Self {
        hyperbolic::sinh(self.relaxed()).restored()
    }

    fn cosh(self) -> Self {
        hyperbolic::cosh(self.relaxed()).restored()
    }

    fn tanh(self) -> Self {
        hyperbolic::tanh(self.relaxed()).restored()
    }

    fn asinh(self) -> Self {
        hyperbolic::asinh(self.relaxed()).restored()
    }

    fn acosh(self) -> Self {
        hyperbolic::acosh(self.relaxed()).restored()
    }

    fn atanh(self) -> Self {
        hyperbolic::atanh(self.relaxed()).restored()
    }

    fn erf(self) -> Self {
        gaussian::erf(self.relaxed()).restored()
    }
}
