//! Polynomials and constants. `scripts/fit-math.py` writes this file: change that instead.
//!
//! An error is relative to the result of the function that uses the polynomial.

#![expect(clippy::approx_constant, reason = "the script derives every digit")]

use zipwise_macros::kernel_fn;

/// ln(2), as a sum.
pub(super) const LN_2: [f32; 2] = [0.6931472, -1.9046542e-09];
/// log2(e), as a sum.
pub(super) const LOG2_E: [f32; 2] = [1.442695, 1.925963e-08];
/// log10(e), as a sum.
pub(super) const LOG10_E: [f32; 2] = [0.4342945, -1.010305e-08];
/// π/2, as a sum.
pub(super) const HALF_PI: [f32; 3] = [1.5707964, -4.371139e-08, -1.7151245e-15];
/// 2/3, as a sum.
pub(super) const TWO_THIRDS: [f32; 2] = [0.6666667, -1.9868216e-08];
/// The cube root of 2.
pub(super) const CBRT_2: f32 = 1.2599211;
/// From here on, `erf` rounds to 1.
pub(super) const ERF_SATURATION: f32 = 4.0;

/// `(exp(x) - 1 - x) / x²`, from -0.347 to 0.347. It adds an error of 2^-26.1.
#[kernel_fn(plain)]
pub(super) fn exp_series(x: f32) -> f32 {
    let sum = x.mul_add(0.001386426, 0.008366551);
    let sum = x.mul_add(sum, 0.041667506);
    let sum = x.mul_add(sum, 0.16666543);
    x.mul_add(sum, 0.49999997)
}

/// `(exp2(x) - 1) / x`, from -0.500 to 0.500. It adds an error of 2^-27.9.
#[kernel_fn(plain)]
pub(super) fn exp2_series(x: f32) -> f32 {
    let sum = x.mul_add(0.00015197096, 0.0013391305);
    let sum = x.mul_add(sum, 0.009619001);
    let sum = x.mul_add(sum, 0.05550359);
    let sum = x.mul_add(sum, 0.24022643);
    x.mul_add(sum, 0.6931472)
}

/// `(sinh(t) - t) / t³`, where `x = t²`, from 0.000 to 0.120. It adds an error of 2^-34.1.
#[kernel_fn(plain)]
pub(super) fn sinh_series(x: f32) -> f32 {
    let sum = x.mul_add(0.000199593, 0.008333191);
    x.mul_add(sum, 0.16666667)
}

/// `(cosh(t) - 1) / t²`, where `x = t²`, from 0.000 to 0.120. It adds an error of 2^-33.2.
#[kernel_fn(plain)]
pub(super) fn cosh_series(x: f32) -> f32 {
    let sum = x.mul_add(0.0013935773, 0.041666456);
    x.mul_add(sum, 0.5)
}

/// `(ln(1 + x) - x) / x²`, from -0.293 to 0.414. It adds an error of 2^-25.0.
#[kernel_fn(plain)]
pub(super) fn ln_series(x: f32) -> f32 {
    let sum = x.mul_add(0.08734221, -0.14308196);
    let sum = x.mul_add(sum, 0.14918193);
    let sum = x.mul_add(sum, -0.16570283);
    let sum = x.mul_add(sum, 0.19962044);
    let sum = x.mul_add(sum, -0.25001776);
    let sum = x.mul_add(sum, 0.3333395);
    x.mul_add(sum, -0.4999999)
}

/// `(2 atanh(t) - 2t - 2t³/3) / t⁵`, where `x = t²`, from 0.000 to 0.029. It adds an error of 2^-36.8.
#[kernel_fn(plain)]
pub(super) fn ln_ratio_series(x: f32) -> f32 {
    let sum = x.mul_add(0.23419277, 0.285471);
    x.mul_add(sum, 0.40000153)
}

/// `1 / cbrt(1 + x)`, from -0.293 to 0.414. It adds an error of 2^-14.7.
#[kernel_fn(plain)]
pub(super) fn inverse_cbrt_estimate(x: f32) -> f32 {
    let sum = x.mul_add(0.12820679, -0.1888698);
    let sum = x.mul_add(sum, 0.2243795);
    let sum = x.mul_add(sum, -0.3329039);
    x.mul_add(sum, 0.99997634)
}

/// `(sin(t) - t) / t³`, where `x = t²`, from 0.000 to 0.623. It adds an error of 2^-27.8.
#[kernel_fn(plain)]
pub(super) fn sin_series(x: f32) -> f32 {
    let sum = x.mul_add(-0.00019509623, 0.008332115);
    x.mul_add(sum, -0.16666654)
}

/// `(cos(t) - 1) / t²`, where `x = t²`, from 0.000 to 0.623. It adds an error of 2^-32.9.
#[kernel_fn(plain)]
pub(super) fn cos_series(x: f32) -> f32 {
    let sum = x.mul_add(2.4431425e-05, -0.0013887305);
    let sum = x.mul_add(sum, 0.041666646);
    x.mul_add(sum, -0.5)
}

/// `(asin(t) - t) / t³`, where `x = t²`, from 0.000 to 0.250. It adds an error of 2^-27.6.
#[kernel_fn(plain)]
pub(super) fn asin_series(x: f32) -> f32 {
    let sum = x.mul_add(0.042155374, 0.024186373);
    let sum = x.mul_add(sum, 0.045468874);
    let sum = x.mul_add(sum, 0.07495311);
    x.mul_add(sum, 0.16666752)
}

/// `(atan(t) - t) / t³`, where `x = t²`, from 0.000 to 1.000. It adds an error of 2^-28.5.
#[kernel_fn(plain)]
pub(super) fn atan_series(x: f32) -> f32 {
    let sum = x.mul_add(-0.0017898005, 0.010897266);
    let sum = x.mul_add(sum, -0.031144995);
    let sum = x.mul_add(sum, 0.057923943);
    let sum = x.mul_add(sum, -0.08401434);
    let sum = x.mul_add(sum, 0.10951473);
    let sum = x.mul_add(sum, -0.142641);
    let sum = x.mul_add(sum, 0.19998534);
    x.mul_add(sum, -0.333333)
}

/// `erf(t) / t - 1`, where `x = t²`, from 0.000 to 1.000. It adds an error of 2^-29.3.
#[kernel_fn(plain)]
pub(super) fn erf_series(x: f32) -> f32 {
    let sum = x.mul_add(7.846108e-05, -0.0008007878);
    let sum = x.mul_add(sum, 0.005188074);
    let sum = x.mul_add(sum, -0.026853692);
    let sum = x.mul_add(sum, 0.11283583);
    let sum = x.mul_add(sum, -0.37612626);
    x.mul_add(sum, 0.12837917)
}

/// `ln(1 - erf(1 + x))`, from 0.000 to 3.000. It adds an error of 2^-26.7.
#[kernel_fn(plain)]
pub(super) fn ln_erfc(x: f32) -> f32 {
    let sum = x.mul_add(0.0001763995, -0.0017878457);
    let sum = x.mul_add(sum, 0.009832901);
    let sum = x.mul_add(sum, -0.04146127);
    let sum = x.mul_add(sum, -0.8431304);
    let sum = x.mul_add(sum, -2.6389654);
    x.mul_add(sum, -1.8496056)
}

/// Four words of 2/π in binary. Word 0 is its integer part.
#[kernel_fn(plain)]
pub(super) fn two_over_pi_words(first: u32) -> (u32, u32, u32, u32) {
    if first < 1 {
        (0x0, 0xa2f9836e, 0x4e441529, 0xfc2757d1)
    } else if first < 2 {
        (0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0)
    } else if first < 3 {
        (0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599)
    } else if first < 4 {
        (0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041)
    } else {
        (0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab)
    }
}
