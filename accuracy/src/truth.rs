//! True values, and how far a result is from one.

use crate::real::Real;

/// A real number, as seen from one float format.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub(crate) struct Truth {
    /// The float nearest to it.
    nearest: f64,
    /// The distance between the floats on either side of it: one ULP.
    spacing: f64,
    /// How many ULP it lies above `nearest`.
    excess: f64,
}

impl Truth {
    /// A result that only the same bits match.
    pub(crate) fn exactly<T: Real>(value: T) -> Truth {
        Truth { nearest: value.widen(), spacing: 0.0, excess: 0.0 }
    }

    /// `value`, as seen from `f32`.
    #[inline]
    pub(crate) fn for_f32(value: f64) -> Truth {
        let nearest = f64::from(value as f32);
        let binade = f64::from_bits(value.to_bits() & f64::INFINITY.to_bits());
        let spacing = binade.max(f32::MIN_POSITIVE.into()) * f64::from(f32::EPSILON);
        Truth { nearest, spacing, excess: (value - nearest) / spacing }
    }

    /// The same value, with errors counted in multiples of `ulps`.
    pub(crate) fn in_units_of(self, ulps: f64) -> Truth {
        Truth { spacing: self.spacing * ulps, excess: self.excess / ulps, ..self }
    }

    /// The error of `result` in ULP. A wrong sign, NaN or infinity is infinitely wrong.
    #[inline]
    pub(crate) fn error<T: Real>(self, result: T) -> f64 {
        let result = result.widen();
        if result.to_bits() == self.nearest.to_bits() && result.is_finite() {
            self.excess.abs()
        } else if self.nearest.is_nan() || result.is_nan() {
            if self.nearest.is_nan() == result.is_nan() { 0.0 } else { f64::INFINITY }
        } else if result.is_sign_negative() != self.nearest.is_sign_negative() {
            f64::INFINITY
        } else if self.nearest.is_infinite() || self.spacing == 0.0 {
            if result == self.nearest { 0.0 } else { f64::INFINITY }
        } else {
            ((result - self.nearest) / self.spacing - self.excess).abs()
        }
    }
}
