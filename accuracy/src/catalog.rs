//! Every float operation: its kernel, and where its true value comes from.

use zipwise::math::erf;
use zipwise::prelude::*;

use crate::real::Real;
use crate::truth::Truth;

/// Evaluates a function on columns of arguments.
type Run<T> = fn(&Device, &[Array<T>; 3], &mut Array<T>) -> Result<(), zipwise::Error>;

/// How a function's value at `-x` follows from that at `x`.
#[derive(Clone, Copy)]
pub(crate) enum Symmetry {
    Odd,
    Even,
    Neither,
}

/// A float operation of up to three arguments.
pub(crate) struct Function<T: Real> {
    pub(crate) name: &'static str,
    pub(crate) arity: usize,
    /// The greatest error allowed. It is 0 for an exact operation.
    pub(crate) bound: f64,
    pub(crate) symmetry: Symmetry,
    pub(crate) run: Run<T>,
    /// Writes the true value in place, which halves the time of a sweep.
    pub(crate) truth: fn([T; 3], &mut Truth),
}

/// A float type with a catalog.
pub(crate) trait Listed: Real {
    /// The library's own functions.
    fn approximate() -> Vec<Function<Self>>;
    /// The operations that must give the bits of plain Rust.
    fn exact() -> Vec<Function<Self>>;
}

macro_rules! function {
    ($t:ident, $name:expr, $bound:expr, $symmetry:ident, |$($x:ident),+| $body:expr, $truth:expr) => {
        Function {
            name: $name,
            arity: [$(stringify!($x)),+].len(),
            bound: $bound,
            symmetry: Symmetry::$symmetry,
            run: |dev, [$($x,)+ ..], out| transform(dev, ($($x,)+), out, kernel!(|$($x: $t),+| $body)),
            truth: |[$($x,)+ ..], out| *out = $truth,
        }
    };
}

/// The truth for an `f32` is an `f64` function of the standard library, and for an `f64` one of
/// long_double.c.
macro_rules! truth {
    (f32, $double:path, $long:ident, $($x:ident),+) => {
        Truth::for_f32($double($($x.into()),+))
    };
    (f64, $double:path, $long:ident, $($x:ident),+) => {{
        // SAFETY: long_double.c defines it with this signature, and it accepts every number.
        unsafe extern "C" {
            safe fn $long($($x: f64),+) -> Truth;
        }
        $long($($x),+)
    }};
}

macro_rules! approximate {
    ($t:ident: $($name:ident $symmetry:ident $long:ident |$x:ident $(, $y:ident)?|,)*) => {
        vec![$(function!(
            $t, stringify!($name), 2.0, $symmetry, |$x $(, $y)?| $x.$name($($y)?),
            truth!($t, f64::$name, $long, $x $(, $y)?)
        )),*]
    };
}

macro_rules! exact {
    ($t:ident: $($name:literal |$($x:ident),+| $body:expr,)*) => {
        vec![$(function!($t, $name, 0.0, Neither, |$($x),+| $body, Truth::exactly::<$t>($body))),*]
    };
}

// SAFETY: this is the C library's signature, and the function accepts every number.
unsafe extern "C" {
    #[link_name = "erf"]
    safe fn erf_f64(x: f64) -> f64;
}

/// Has a kernel compute both values, so that the device speculates on two operations.
#[kernel_fn]
fn either<T: Float>(first: bool, a: T, b: T) -> T {
    if first { a } else { b }
}

/// Four answers as one number.
#[kernel_fn]
fn digits([a, b, c, d]: [bool; 4]) -> u8 {
    a as u8 | (b as u8) << 1 | (c as u8) << 2 | (d as u8) << 3
}

/// `min` or `max` as the library defines them: Rust leaves the order of the two zeros open.
fn ordered<T: Real>(x: T, y: T, wanted: std::cmp::Ordering) -> Truth {
    let (a, b) = (x.widen(), y.widen());
    Truth::exactly(if b.is_nan() || !a.is_nan() && a.total_cmp(&b) == wanted { x } else { y })
}

macro_rules! catalog {
    ($t:ident, $other:ident) => {
        impl Listed for $t {
            fn approximate() -> Vec<Function<$t>> {
                let mut all = approximate! { $t:
                    exp Neither true_exp |x|,
                    exp2 Neither true_exp2 |x|,
                    exp_m1 Neither true_expm1 |x|,
                    ln Neither true_log |x|,
                    log2 Neither true_log2 |x|,
                    log10 Neither true_log10 |x|,
                    ln_1p Neither true_log1p |x|,
                    log Neither true_log_base |x, y|,
                    powf Neither true_pow |x, y|,
                    cbrt Odd true_cbrt |x|,
                    hypot Neither true_hypot |x, y|,
                    sin Odd true_sin |x|,
                    cos Even true_cos |x|,
                    tan Odd true_tan |x|,
                    asin Odd true_asin |x|,
                    acos Neither true_acos |x|,
                    atan Odd true_atan |x|,
                    atan2 Neither true_atan2 |x, y|,
                    sinh Odd true_sinh |x|,
                    cosh Even true_cosh |x|,
                    tanh Odd true_tanh |x|,
                    asinh Odd true_asinh |x|,
                    acosh Neither true_acosh |x|,
                    atanh Odd true_atanh |x|,
                };
                all.push(function!($t, "erf", 2.0, Odd, |x| erf(x), truth!($t, erf_f64, true_erf, x)));
                all.push(function!($t, "powi", 1.0, Neither, |x, y| x.powi(y as i32), {
                    let n = y as i32;
                    let power = f64::from(n);
                    if x.powi(n).is_normal() && x.powi(n).recip().is_normal() {
                        truth!($t, f64::powf, true_pow, x, power).in_units_of(power.abs().max(1.0))
                    } else {
                        Truth::exactly(x.powi(n))
                    }
                }));
                all
            }

            fn exact() -> Vec<Function<$t>> {
                let mut all = exact! { $t:
                    "div" |x, y| x / y,
                    "rem" |x, y| x % y,
                    "sqrt" |x| x.sqrt(),
                    "recip" |x| x.recip(),
                    "mul_add" |x, y, z| x.mul_add(y, z),
                    "div_or_sqrt" |x, y, z| either(z < 0.0, x / y, x.sqrt()),
                    "div_by_49" |x| x / 49.0,
                    "div_by_8" |x| x / -8.0,
                    "add" |x, y| x + y,
                    "sub" |x, y| x - y,
                    "mul" |x, y| x * y,
                    "add_zero" |x| -x + 0.0,
                    "mul_zero" |x| x * 0.0,
                    "sub_itself" |x| x - x,
                    "zero_minus" |x| 0.0 - x,
                    "zero_over" |x| 0.0 / x,
                    "floor" |x| x.floor(),
                    "ceil" |x| x.ceil(),
                    "trunc" |x| x.trunc(),
                    "round" |x| x.round(),
                    "round_ties_even" |x| x.round_ties_even(),
                    "fract" |x| x.fract(),
                    "signum" |x| x.signum(),
                    "abs" |x| x.abs(),
                    "neg" |x| -x,
                    "copysign" |x, y| x.copysign(y),
                    "div_euclid" |x, y| x.div_euclid(y),
                    "rem_euclid" |x, y| x.rem_euclid(y),
                    "midpoint" |x, y| x.midpoint(y),
                    "to_degrees" |x| x.to_degrees(),
                    "to_radians" |x| x.to_radians(),
                    "next_up" |x| x.next_up(),
                    "next_down" |x| x.next_down(),
                    "total_cmp" |x, y| x.total_cmp(&y) as i8 as $t,
                    "classify" |x| x.classify() as u8 as $t,
                    "clamp" |x| x.clamp(-2.0, 3.0),
                    "compare" |x, y| digits([x < y, x <= y, x != y, x == y]) as $t,
                    "is" |x| digits([x.is_nan(), x.is_finite(), x.is_infinite(), x.is_normal()]) as $t,
                    "is_by_bits" |x| digits([x.is_subnormal(), x.is_sign_positive(), x.is_sign_negative(), false]) as $t,
                    "as_i32" |x| x as i32 as $t,
                    "as_u64" |x| x as u64 as $t,
                    "from_i64" |x| (x.to_bits() as i64).wrapping_mul(0x1_0000_0001) as $t,
                    "as_other_float" |x| x as $other as $t,
                };
                use std::cmp::Ordering::{Greater, Less};
                all.push(function!($t, "min", 0.0, Neither, |x, y| x.min(y), ordered(x, y, Less)));
                all.push(function!($t, "max", 0.0, Neither, |x, y| x.max(y), ordered(x, y, Greater)));
                all
            }
        }
    };
}

catalog!(f32, f64);
catalog!(f64, f32);
