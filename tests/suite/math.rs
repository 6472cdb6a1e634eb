//! Float results that users of other libraries reported wrong, and random numbers. The `accuracy`
//! package measures each function.

use zipwise::math::erf;
use zipwise::prelude::*;
use zipwise::random::{Philox, philox4x32};

use crate::common::{cpu, gpu};

/// Compares as text, which tells the zeros apart and lets NaN equal itself.
macro_rules! assert_gives {
    ($plan:expr, $expected:expr) => {
        for dev in [cpu(), gpu()] {
            let found = $plan.to_vec(&dev).unwrap();
            assert_eq!(format!("{found:?}"), format!("{:?}", $expected), "on {}", dev.name());
        }
    };
}

#[test]
fn a_remainder_has_the_sign_of_the_dividend() {
    let (x, y) = (vec![-5.5_f32, 5.5, -4.0, 1e30], vec![2.0_f32, -2.0, 2.0, 7.0]);
    assert_gives!(
        zip((&x, &y)).map(kernel!(|x: f32, y: f32| x % y)),
        [-1.5, 1.5, -0.0, 1e30_f32 % 7.0]
    );
}

#[test]
fn tanh_of_a_large_argument_is_one() {
    let x = vec![44.0_f32, 45.0, 1000.0, -1000.0];
    let plan = zip((&x,)).map(kernel!(|x: f32| x.tanh()));
    assert_gives!(plan, [1.0, 1.0, 1.0, -1.0]);
    assert_gives!(plan.fast_math(), [1.0, 1.0, 1.0, -1.0]);
}

#[test]
fn powf_takes_negative_and_zero_bases() {
    let (x, y) = (vec![-1.0_f32, -4.0, 0.0, -8.0, 0.0], vec![1.0_f32, 2.0, 0.0, 0.5, -1.0]);
    let plan = zip((&x, &y)).map(kernel!(|x: f32, y: f32| x.powf(y)));
    let expected = [-1.0, 16.0, 1.0, f32::NAN, f32::INFINITY];
    assert_gives!(plan, expected);
    assert_gives!(plan.fast_math().map(kernel!(|x: f32| (x * 1024.0).round() / 1024.0)), expected);
}

#[test]
fn clamp_keeps_nan_and_min_drops_it() {
    let x = vec![f32::NAN];
    assert_gives!(
        zip((&x,)).map(kernel!(|x: f32| (x.clamp(-100.0, 100.0), x.min(1.0)))),
        ([f32::NAN], [1.0])
    );
}

#[test]
fn round_takes_ties_away_from_zero() {
    let x = vec![1.5_f32, 2.5, 3.5, 4.5, -0.5];
    assert_gives!(zip((&x,)).map(kernel!(|x: f32| x.round())), [2.0, 3.0, 4.0, 5.0, -1.0]);
}

#[test]
fn f64_functions_have_full_precision_with_fast_math_too() {
    let (x, y) = (vec![std::f64::consts::E], vec![1e-6_f64]);
    let plan = zip((&x, &y)).map(kernel!(|x: f64, y: f64| (x.ln(), y.exp())));
    assert_gives!(plan, ([1.0], [1.0000010000005]));
    assert_gives!(plan.fast_math(), ([1.0], [1.0000010000005]));
}

#[test]
fn results_that_a_float_can_hold_are_exact() {
    let n: Vec<f32> = (1..=10_u8).map(f32::from).collect();
    let plan = zip((&n,)).map(kernel!(|n: f32| {
        let (cube, power) = (n.powf(3.0), 10_f32.powf(n));
        [
            cube,
            cube.cbrt(),
            power.log10(),
            power.log(10.0),
            n.exp2().log2(),
            (3.0 * n).hypot(4.0 * n),
        ]
    }));
    assert_gives!(plan, n.iter().map(|&n| [n * n * n, n, n, n, n, 5.0 * n]).collect::<Vec<_>>());
}

#[kernel_fn]
fn circle<T: Float>(angle: T) -> [T; 5] {
    let (sine, cosine) = angle.sin_cos();
    [sine, cosine, angle.sin(), angle.cos(), erf(angle)]
}

#[test]
fn generic_functions_reach_the_same_code_in_and_out_of_kernels() {
    let angles = vec![0.5_f32, -2.0, 1e20];
    let plan = zip((&angles,)).map(kernel!(|angle: f32| circle(angle)));
    let expected: Vec<_> = angles.iter().map(|&angle| circle(angle)).collect();
    assert!(expected.iter().all(|values| values[..2] == values[2..4]));
    assert_gives!(plan, expected);
}

/// The known-answer vectors of Random123, the reference implementation.
#[test]
fn philox_gives_its_published_answers() {
    let counters = vec![[0; 4], [u32::MAX; 4], [0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344]];
    let keys = vec![[0; 2], [u32::MAX; 2], [0xa4093822, 0x299f31d0]];
    let answers: [[u32; 4]; 3] = [
        [0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8],
        [0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd],
        [0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1],
    ];
    let blocks = kernel!(|counter: [u32; 4], key: [u32; 2]| philox4x32(counter, key));
    assert_gives!(zip((&counters, &keys)).map(blocks), answers);
}

#[test]
fn a_stream_is_the_blocks_of_consecutive_counters() {
    let plan = indices(3).map(kernel!(|row: usize| {
        let (mut random, mut words) = (Philox::new(7 << 32 | 5, 9 << 32 | row as u64), [0_u32; 12]);
        for at in 0..12 {
            words[at] = random.next_u32();
        }
        words
    }));
    let stream = |row| [0, 1, 2].map(|block| philox4x32([block, 0, row, 9], [5, 7])).concat();
    assert_gives!(plan, [0, 1, 2].map(stream));
}

#[test]
fn random_floats_follow_their_distributions_with_the_same_bits_everywhere() {
    const COUNT: usize = 40_000;
    let plan = indices(COUNT).map(kernel!(|row: usize| {
        let mut random = Philox::new(11, row as u64);
        [
            random.uniform_f32() as f64,
            random.uniform_f64(),
            random.normal_f32() as f64,
            random.normal_f64(),
        ]
    }));
    let draws = plan.to_vec(&gpu()).unwrap();
    assert!(draws == plan.to_vec(&cpu()).unwrap());
    for column in 0..4 {
        let normal_cdf = |x: f64| 0.5 + 0.5 * erf(x / 2_f64.sqrt());
        let share_below =
            |draw: &[f64; 4]| if column < 2 { draw[column] } else { normal_cdf(draw[column]) };
        let mut shares: Vec<f64> = draws.iter().map(share_below).collect();
        shares.sort_by(f64::total_cmp);
        assert!(shares[0] >= 0.0 && shares[COUNT - 1] < 1.0);
        // Kolmogorov's test at the 0.1% level.
        let gaps =
            shares.iter().enumerate().map(|(at, share)| (share - at as f64 / COUNT as f64).abs());
        assert!(gaps.fold(0.0, f64::max) < 1.95 / (COUNT as f64).sqrt(), "column {column}");
    }
}

#[test]
fn a_constant_zero_keeps_its_ieee_meaning() {
    let x = vec![-0.0_f32, -2.0, f32::INFINITY];
    let plan = zip((&x,)).map(kernel!(|x: f32| {
        let mut sum = 0.0;
        for _ in 0..2 {
            sum += x;
        }
        [sum, x * 0.0, 0.0 / x, x - x]
    }));
    let nan = f32::NAN;
    assert_gives!(plan, [[0.0, -0.0, nan, 0.0], [-4.0, -0.0, -0.0, 0.0], [x[2], nan, 0.0, nan]]);
}

#[kernel_fn]
fn exact_methods<T: Float>(x: T, y: T) -> [T; 8] {
    let ordered = if x.total_cmp(&y).is_lt() { x.next_up() } else { x.next_down() };
    let digits = T::from_i64(T::MANTISSA_DIGITS as i64);
    let rounded = T::from_bits(x.round().to_bits());
    [
        ordered,
        digits,
        rounded,
        x.rem_euclid(y),
        x.div_euclid(y),
        x.midpoint(y),
        x.abs_sub(y),
        T::TAU.to_degrees(),
    ]
}

#[test]
fn generic_code_has_the_exact_methods_and_the_constants() {
    let (x, y) = (vec![-7.5_f32, 2.5], vec![2.0_f32, -4.0]);
    let plan = zip((&x, &y)).map(kernel!(|x: f32, y: f32| {
        (exact_methods(x, y), exact_methods(x as f64, y as f64))
    }));
    let single = [
        [(-7.5_f32).next_up(), 24.0, -8.0, 0.5, -4.0, -2.75, 0.0, 360.0],
        [2.5_f32.next_down(), 24.0, 3.0, 2.5, -0.0, -0.75, 6.5, 360.0],
    ];
    let double = [
        [(-7.5_f64).next_up(), 53.0, -8.0, 0.5, -4.0, -2.75, 0.0, 360.0],
        [2.5_f64.next_down(), 53.0, 3.0, 2.5, -0.0, -0.75, 6.5, 360.0],
    ];
    assert_gives!(plan, (single, double));
}

#[test]
fn fast_math_keeps_the_meaning_of_sums_of_products() {
    let x = vec![2.0_f32, -3.0];
    let plan = zip((&x,)).map(kernel!(|x: f32| {
        let mut total = x * x - 1.0;
        for step in 1..4 {
            total = step as f32 - total * x;
        }
        total
    }));
    assert_gives!(plan.fast_math(), [-21.0, 234.0]);
}

macro_rules! settled {
    ($($name:ident: $ty:ident;)*) => {$(
        /// The quotient makes each of these costly enough to go to the host.
        #[test]
        fn $name() {
            let sizes = [0.0, 0.3, 1.0, 2.5, 1e9, $ty::MIN_POSITIVE / 8.0, $ty::MAX, $ty::INFINITY, $ty::NAN];
            let numbers = Vec::from_iter(sizes.into_iter().flat_map(|size: $ty| [size, -size]));
            let (dev, rows) = (gpu(), [1.0 as $ty, -0.0]);
            for (&a, &b) in numbers.iter().flat_map(|a| numbers.iter().map(move |b| (a, b))) {
                let plan = zip((&rows,)).map(kernel!(|x: $ty| {
                    let q = a / b;
                    let rounded = [q.floor(), q.ceil(), q.trunc(), q.round(), -q.abs(), q as f32 as $ty, q as f64 as $ty];
                    let mixed = [q.min(a), q.max(b), q.mul_add(a, b), a % b, a.sqrt(), a.cos(), a.exp(), a.powf(b)];
                    let whole = [q as i8 as u64, q as u64, (q as i64).leading_zeros() as u64, (q as u16).reverse_bits() as u64];
                    (rounded.map(|y| y * x), mixed.map(|y| y * x), whole, (q as i64) as $ty * x, q <= a, a.powf(x))
                }));
                let report = plan.cross_check(&dev).unwrap();
                assert!(report.passed(), "{a:e} and {b:e}: {report}");
            }
            let a = numbers[2];
            let turned = zip((&rows,)).map(kernel!(|x: $ty| x * (a.cos() / a)));
            let text = turned.explain(&dev).unwrap();
            assert!(text.lines().count() < 25, "{text}");
        }
    )*};
}

settled! {
    the_host_computes_with_captured_singles_as_a_row_would: f32;
    the_host_computes_with_captured_doubles_as_a_row_would: f64;
}
