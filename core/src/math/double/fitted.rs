//! Polynomials and constants. `scripts/fit-math.py` writes this file: change that instead.
//!
//! An error is relative to the result of the function that uses the polynomial.

#![expect(clippy::approx_constant, reason = "the script derives every digit")]

use zipwise_macros::kernel_fn;

/// ln(2), as a sum.
pub(super) const LN_2: [f64; 2] = [0.6931471805599453, 2.3190468138462996e-17];
/// log2(e), as a sum.
pub(super) const LOG2_E: [f64; 2] = [1.4426950408889634, 2.0355273740931033e-17];
/// log10(e), as a sum.
pub(super) const LOG10_E: [f64; 2] = [0.4342944819032518, 1.098319650216765e-17];
/// π/2, as a sum.
pub(super) const HALF_PI: [f64; 3] =
    [1.5707963267948966, 6.123233995736766e-17, -1.4973849048591698e-33];
/// 2/3, as a sum.
pub(super) const TWO_THIRDS: [f64; 2] = [0.6666666666666666, 3.700743415417188e-17];
/// The cube root of 2.
pub(super) const CBRT_2: f64 = 1.2599210498948732;
/// From here on, `erf` rounds to 1.
pub(super) const ERF_SATURATION: f64 = 6.0;

/// `(exp(x) - 1 - x) / x²`, from -0.347 to 0.347. It adds an error of 2^-61.5.
#[kernel_fn(plain)]
pub(super) fn exp_series(x: f64) -> f64 {
    let sum = x.mul_add(2.0889463017237637e-09, 2.5109189104880004e-08);
    let sum = x.mul_add(sum, 2.7557353011129417e-07);
    let sum = x.mul_add(sum, 2.7557243768158097e-06);
    let sum = x.mul_add(sum, 2.4801587237409577e-05);
    let sum = x.mul_add(sum, 0.000198412698865772);
    let sum = x.mul_add(sum, 0.0013888888888923844);
    let sum = x.mul_add(sum, 0.008333333333321442);
    let sum = x.mul_add(sum, 0.04166666666666661);
    let sum = x.mul_add(sum, 0.16666666666666677);
    x.mul_add(sum, 0.5)
}

/// `(exp2(x) - 1) / x`, from -0.500 to 0.500. It adds an error of 2^-57.4.
#[kernel_fn(plain)]
pub(super) fn exp2_series(x: f64) -> f64 {
    let sum = x.mul_add(4.4503442462603545e-10, 7.073762840220363e-09);
    let sum = x.mul_add(sum, 1.0178084031262723e-07);
    let sum = x.mul_add(sum, 1.3215435412438217e-06);
    let sum = x.mul_add(sum, 1.5252733812467692e-05);
    let sum = x.mul_add(sum, 0.0001540353045682106);
    let sum = x.mul_add(sum, 0.0013333558146373218);
    let sum = x.mul_add(sum, 0.009618129107594384);
    let sum = x.mul_add(sum, 0.05550410866482229);
    let sum = x.mul_add(sum, 0.2402265069591013);
    x.mul_add(sum, 0.6931471805599453)
}

/// `(sinh(t) - t) / t³`, where `x = t²`, from 0.000 to 0.120. It adds an error of 2^-61.7.
#[kernel_fn(plain)]
pub(super) fn sinh_series(x: f64) -> f64 {
    let sum = x.mul_add(2.5109198505571944e-08, 2.755724374367404e-06);
    let sum = x.mul_add(sum, 0.00019841269886597426);
    let sum = x.mul_add(sum, 0.008333333333321436);
    x.mul_add(sum, 0.16666666666666677)
}

/// `(cosh(t) - 1) / t²`, where `x = t²`, from 0.000 to 0.120. It adds an error of 2^-58.0.
#[kernel_fn(plain)]
pub(super) fn cosh_series(x: f64) -> f64 {
    let sum = x.mul_add(2.763154471168669e-07, 2.480148914592504e-05);
    let sum = x.mul_add(sum, 0.001388888894787018);
    let sum = x.mul_add(sum, 0.04166666666651161);
    x.mul_add(sum, 0.5000000000000013)
}

/// `(ln(1 + x) - x) / x²`, from -0.293 to 0.414. It adds an error of 2^-58.9.
#[kernel_fn(plain)]
pub(super) fn ln_series(x: f64) -> f64 {
    let sum = x.mul_add(-0.024528538810171075, 0.05735262101002008);
    let sum = x.mul_add(sum, -0.06285306778531877);
    let sum = x.mul_add(sum, 0.054043881184955476);
    let sum = x.mul_add(sum, -0.05320204764968866);
    let sum = x.mul_add(sum, 0.05818770072348105);
    let sum = x.mul_add(sum, -0.0627105615626892);
    let sum = x.mul_add(sum, 0.06675194127951582);
    let sum = x.mul_add(sum, -0.07141877479801935);
    let sum = x.mul_add(sum, 0.07691699918798106);
    let sum = x.mul_add(sum, -0.08333352675877075);
    let sum = x.mul_add(sum, 0.0909093465991708);
    let sum = x.mul_add(sum, -0.10000000152216543);
    let sum = x.mul_add(sum, 0.11111110469928746);
    let sum = x.mul_add(sum, -0.12499999986447499);
    let sum = x.mul_add(sum, 0.14285714294827853);
    let sum = x.mul_add(sum, -0.16666666666870486);
    let sum = x.mul_add(sum, 0.1999999999993574);
    let sum = x.mul_add(sum, -0.2499999999999909);
    let sum = x.mul_add(sum, 0.3333333333333349);
    x.mul_add(sum, -0.5)
}

/// `(2 atanh(t) - 2t - 2t³/3) / t⁵`, where `x = t²`, from 0.000 to 0.029. It adds an error of 2^-66.3.
#[kernel_fn(plain)]
pub(super) fn ln_ratio_series(x: f64) -> f64 {
    let sum = x.mul_add(0.1319646240417596, 0.13256800628463342);
    let sum = x.mul_add(sum, 0.1538675820437586);
    let sum = x.mul_add(sum, 0.18181784344538593);
    let sum = x.mul_add(sum, 0.22222222520232748);
    let sum = x.mul_add(sum, 0.2857142857009746);
    x.mul_add(sum, 0.4000000000000226)
}

/// `1 / cbrt(1 + x)`, from -0.293 to 0.414. It adds an error of 2^-30.7.
#[kernel_fn(plain)]
pub(super) fn inverse_cbrt_estimate(x: f64) -> f64 {
    let sum = x.mul_add(0.059324800948874046, -0.10106426738255202);
    let sum = x.mul_add(sum, 0.0992185128651042);
    let sum = x.mul_add(sum, -0.09942304634009833);
    let sum = x.mul_add(sum, 0.1103058895668437);
    let sum = x.mul_add(sum, -0.12484495552704533);
    let sum = x.mul_add(sum, 0.14405606802236154);
    let sum = x.mul_add(sum, -0.1728396168343754);
    let sum = x.mul_add(sum, 0.22222193559305511);
    let sum = x.mul_add(sum, -0.3333333312827605);
    x.mul_add(sum, 1.0000000005720084)
}

/// `(sin(t) - t) / t³`, where `x = t²`, from 0.000 to 0.623. It adds an error of 2^-57.8.
#[kernel_fn(plain)]
pub(super) fn sin_series(x: f64) -> f64 {
    let sum = x.mul_add(1.5894871644992123e-10, -2.5050725631302403e-08);
    let sum = x.mul_add(sum, 2.755731349006371e-06);
    let sum = x.mul_add(sum, -0.00019841269829247557);
    let sum = x.mul_add(sum, 0.008333333333321754);
    x.mul_add(sum, -0.1666666666666663)
}

/// `(cos(t) - 1) / t²`, where `x = t²`, from 0.000 to 0.623. It adds an error of 2^-63.8.
#[kernel_fn(plain)]
pub(super) fn cos_series(x: f64) -> f64 {
    let sum = x.mul_add(-1.1357371341075301e-11, 2.087567867271162e-09);
    let sum = x.mul_add(sum, -2.7557314018729585e-07);
    let sum = x.mul_add(sum, 2.4801587288304788e-05);
    let sum = x.mul_add(sum, -0.0013888888888872195);
    let sum = x.mul_add(sum, 0.04166666666666659);
    x.mul_add(sum, -0.5)
}

/// `(asin(t) - t) / t³`, where `x = t²`, from 0.000 to 0.250. It adds an error of 2^-59.9.
#[kernel_fn(plain)]
pub(super) fn asin_series(x: f64) -> f64 {
    let sum = x.mul_add(0.032620909025433235, -0.020986547238111875);
    let sum = x.mul_add(sum, 0.021698471102451523);
    let sum = x.mul_add(sum, 0.0037101545060821066);
    let sum = x.mul_add(sum, 0.010779245598051075);
    let sum = x.mul_add(sum, 0.01139909475543879);
    let sum = x.mul_add(sum, 0.013980797888828164);
    let sum = x.mul_add(sum, 0.017351613933062275);
    let sum = x.mul_add(sum, 0.02237221487915171);
    let sum = x.mul_add(sum, 0.030381942711693824);
    let sum = x.mul_add(sum, 0.04464285717452905);
    let sum = x.mul_add(sum, 0.07499999999970888);
    x.mul_add(sum, 0.1666666666666676)
}

/// `(atan(t) - t) / t³`, where `x = t²`, from 0.000 to 1.000. It adds an error of 2^-57.6.
#[kernel_fn(plain)]
pub(super) fn atan_series(x: f64) -> f64 {
    let sum = x.mul_add(1.3202468896785515e-05, -0.00015193462170068133);
    let sum = x.mul_add(sum, 0.0008302745760529568);
    let sum = x.mul_add(sum, -0.002881943687904593);
    let sum = x.mul_add(sum, 0.007190702638356718);
    let sum = x.mul_add(sum, -0.013892330595197993);
    let sum = x.mul_add(sum, 0.0219760682967033);
    let sum = x.mul_add(sum, -0.029896660742802846);
    let sum = x.mul_add(sum, 0.036637334930207155);
    let sum = x.mul_add(sum, -0.042189522203901854);
    let sum = x.mul_add(sum, 0.047222347509866494);
    let sum = x.mul_add(sum, -0.052534924468053947);
    let sum = x.mul_add(sum, 0.05880521855859682);
    let sum = x.mul_add(sum, -0.06666403036134819);
    let sum = x.mul_add(sum, 0.07692279711226563);
    let sum = x.mul_add(sum, -0.09090906991687726);
    let sum = x.mul_add(sum, 0.11111111006362408);
    let sum = x.mul_add(sum, -0.1428571428255138);
    let sum = x.mul_add(sum, 0.19999999999951018);
    x.mul_add(sum, -0.33333333333333065)
}

/// `erf(t) / t - 1`, where `x = t²`, from 0.000 to 1.000. It adds an error of 2^-56.3.
#[kernel_fn(plain)]
pub(super) fn erf_series(x: f64) -> f64 {
    let sum = x.mul_add(6.692303235378973e-11, -1.18350096023146e-09);
    let sum = x.mul_add(sum, 1.4787687815765443e-08);
    let sum = x.mul_add(sum, -1.6370806247900201e-07);
    let sum = x.mul_add(sum, 1.646310269031967e-06);
    let sum = x.mul_add(sum, -1.492573945131783e-05);
    let sum = x.mul_add(sum, 0.00012055337815605753);
    let sum = x.mul_add(sum, -0.0008548327190575165);
    let sum = x.mul_add(sum, 0.005223977629110705);
    let sum = x.mul_add(sum, -0.026866170645620795);
    let sum = x.mul_add(sum, 0.11283791670958747);
    let sum = x.mul_add(sum, -0.37612638903183876);
    x.mul_add(sum, 0.1283791670955126)
}

/// `ln(1 - erf(1 + x))`, from 0.000 to 5.000. It adds an error of 2^-56.8.
#[kernel_fn(plain)]
pub(super) fn ln_erfc(x: f64) -> f64 {
    let sum = x.mul_add(-4.984506431481168e-12, 1.2193588012708262e-10);
    let sum = x.mul_add(sum, -1.344710852346936e-09);
    let sum = x.mul_add(sum, 8.668142384543713e-09);
    let sum = x.mul_add(sum, -3.396910540907956e-08);
    let sum = x.mul_add(sum, 5.9577778247358576e-08);
    let sum = x.mul_add(sum, 2.0174867114095805e-07);
    let sum = x.mul_add(sum, -2.1275515146071204e-06);
    let sum = x.mul_add(sum, 9.66675059453001e-06);
    let sum = x.mul_add(sum, -2.719539600731742e-05);
    let sum = x.mul_add(sum, 2.6294322258297395e-05);
    let sum = x.mul_add(sum, 0.00023731723307417248);
    let sum = x.mul_add(sum, -0.0019779014347382747);
    let sum = x.mul_add(sum, 0.010033825218586504);
    let sum = x.mul_add(sum, -0.04156109802943511);
    let sum = x.mul_add(sum, -0.8431072563591502);
    let sum = x.mul_add(sum, -2.638967514234783);
    x.mul_add(sum, -1.8496055099332482)
}

/// Four words of 2/π in binary. Word 0 is its integer part.
#[kernel_fn(plain)]
pub(super) fn two_over_pi_words(first: u32) -> (u64, u64, u64, u64) {
    if first < 1 {
        (0x0, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041)
    } else if first < 2 {
        (0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561)
    } else if first < 3 {
        (0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561, 0xb7246e3a424dd2e0)
    } else if first < 4 {
        (0xdb6295993c439041, 0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x6492eea09d1921c)
    } else if first < 5 {
        (0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x6492eea09d1921c, 0xfe1deb1cb129a73e)
    } else if first < 6 {
        (0xb7246e3a424dd2e0, 0x6492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484)
    } else if first < 7 {
        (0x6492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41)
    } else if first < 8 {
        (0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4)
    } else if first < 9 {
        (0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b)
    } else if first < 10 {
        (0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f)
    } else if first < 11 {
        (0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f)
    } else if first < 12 {
        (0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7)
    } else if first < 13 {
        (0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d)
    } else if first < 14 {
        (0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b)
    } else if first < 15 {
        (0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b, 0x3d0739f78a5292ea)
    } else if first < 16 {
        (0x4f463f669e5fea2d, 0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08)
    } else {
        (0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab)
    }
}
