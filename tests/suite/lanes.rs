//! The CPU's SIMD lanes give the bits and the faults of the native copies.
//!
//! Lanes are as wide as a kernel's widest value, so each width needs kernels of its own.

use std::fmt::Debug;

use zipwise::__private::testing::{Code, cpu_with};
use zipwise::prelude::*;

/// Holds a call in lanes against the same call natively. At least `least` rows must be in lanes.
#[track_caller]
fn agree<T: Debug>(least: u64, call: impl Fn(&Device) -> T) {
    let shown = |code| format!("{:#?}", call(&cpu_with(code)));
    let native = shown(Code::Native);
    for code in [Code::Lanes, Code::Interpreted] {
        let (before, lanes) = (Code::rows_forced_into_lanes(), shown(code));
        let differing = lanes.lines().zip(native.lines()).enumerate().find(|(_, (a, b))| a != b);
        assert_eq!((differing, lanes.len()), (None, native.len()), "{code:?}");
        let rows = Code::rows_forced_into_lanes() - before;
        assert!(rows >= least, "{code:?}: only {rows} rows were in lanes");
    }
}

/// Small numbers, those around powers of two, and random ones.
fn words() -> impl Iterator<Item = u64> + Clone {
    let near =
        [7, 8, 15, 16, 24, 31, 32, 53, 63].into_iter().flat_map(|bit| [(1 << bit) - 1, 1 << bit]);
    let random = (1..6_u64).map(|at| at.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    [0, 1, 2, 3, 7, u64::MAX, u64::MAX - 2].into_iter().chain(near).chain(random)
}

/// Each of `values` with each.
fn pairs<T: Copy>(values: impl Iterator<Item = T> + Clone) -> (Vec<T>, Vec<T>) {
    values.clone().flat_map(|a| values.clone().map(move |b| (a, b))).unzip()
}

/// Integer operations in lanes of the type's own size, and in those of `$wide`.
macro_rules! integers {
    ($($name:ident: $ty:ty, $wide:ty;)*) => {$(
        #[test]
        fn $name() {
            let (a, b) = pairs(words().map(|word| word as $ty));
            let plain = kernel!(|a: $ty, b: $ty| {
                let chosen = if a < b { a | b } else if a == b { !a } else { a ^ b };
                let sum = a.wrapping_add(b).wrapping_sub(a & 5);
                (chosen, sum, a.min(b), a.max(b), a <= b, (a << 3) ^ (b >> 2), a.wrapping_neg() != b)
            });
            let wide = Vec::from_iter(a.iter().map(|&a| a as $wide));
            agree(800, |dev| zip((&a, &b)).map(plain).to_vec(dev));
            agree(800, |dev| zip((zip((&a, &b)).map(plain), &wide)).to_vec(dev));
            let products = kernel!(|a: $ty, b: $ty| (a.wrapping_mul(b), a / 7, b % 10, a.overflowing_mul(b).1));
            agree(800, |dev| zip((&a, &b)).map(products).to_vec(dev));
            for by in [1, 3, 64, <$ty>::MAX, <$ty>::MIN | 1] {
                let others = kernel!(|a: $ty, b: $ty| {
                    let shifts = a.wrapping_shl(b as u32) ^ a.wrapping_shr(b as u32);
                    (a / by, a % by, shifts, a.leading_zeros(), a as f32, (b as f32 * 1.5) as $ty)
                });
                agree(800, |dev| zip((&a, &b)).map(others).to_vec(dev));
            }
        }
    )*};
}

integers! {
    operations_of_u8: u8, u16;
    operations_of_i8: i8, i32;
    operations_of_u16: u16, u32;
    operations_of_i16: i16, i64;
    operations_of_u32: u32, u64;
    operations_of_i32: i32, i64;
}

fn floats() -> impl Iterator<Item = f64> + Clone {
    let odd = [0.0, 0.5, 1.5, 2.5, 1e-40, 255.9, 3e38, 1e300, f64::INFINITY, f64::NAN];
    odd.into_iter().chain(words().skip(7).map(|word| word as f64)).flat_map(|x| [x, -x])
}

#[test]
fn operations_of_floats() {
    let (a, b) = pairs(floats().map(|x| x as f32));
    let single = kernel!(|a: f32, b: f32| {
        let extremes = [a.min(b), a.max(b), a.max(0.0), a.min(0.0), a.max(-0.0), a.min(2.0)];
        let rounded = [
            a.floor(),
            a.ceil(),
            a.round(),
            a.trunc(),
            a.abs().sqrt(),
            a.mul_add(b, -a),
            a / b,
            a.exp(),
        ];
        (
            extremes,
            rounded,
            [a < b, a <= b, a == b, a != b],
            a as u32,
            a as i32,
            a as u8,
            f16::from_f32(a).to_f32(),
        )
    });
    agree(4000, |dev| zip((&a, &b)).map(single).to_vec(dev));
    agree(4000, |dev| zip((zip((&a, &b)).map(single), indices(a.len()))).to_vec(dev));

    let ((a, b), whole) = (pairs(floats()), Vec::from_iter(words().cycle().take(a.len())));
    let double = kernel!(|a: f64, b: f64, n: u64| {
        let narrow =
            [a as f32, n as f32, n as i64 as f32, (n ^ 1 << 39 | 1) as f32, a as f32 % b as f32];
        let wide =
            [a.min(b), a.max(b), n as f64, n as i64 as f64, n as i32 as f64, b as f32 as f64];
        (narrow, wide, a as u64, a as i64, a as u32, a as i16, a as f32 as i64)
    });
    agree(4000, |dev| zip((&a, &b, &whole)).map(double).to_vec(dev));
}

#[test]
fn lines_end_where_they_wrap_or_bend() {
    let table = Vec::from_iter((0..4000_u32).map(|at| (at * at % 251) as u8));
    for (period, start) in [(1, 0), (5, 7), (64, i32::MAX - 700), (300, -900), (1024, -3)] {
        let plan = indices(2000).map(kernel!(|i: usize| {
            let (x, back) = ((i as i32).wrapping_add(start), table[1999 - i]);
            let bent =
                table[i % period] ^ table[i / period] ^ table[i & (period - 1)] ^ table[2 * i];
            let clamped =
                table[x.clamp(0, 1500) as usize] ^ table[if i > 600 { i - 600 } else { 3 }];
            let masked = if back > 100 && i >= 40 { table[i - 40] } else { 0 };
            (
                x as i64,
                x as u32 as u64,
                x % period as i32,
                x as f32,
                [back, bent, clamped, masked],
                x == 5,
            )
        }));
        agree(1000, |dev| plan.to_vec(dev));
    }
}

#[test]
fn a_zip_with_the_rest_of_a_slice_ends_where_that_does() {
    let (signal, taps) = (Vec::from_iter((0..700).map(|at| at as f32 * 0.3)), vec![0.7_f32; 15]);
    let filter =
        kernel!(|at: usize| taps.iter().zip(&signal[at..]).map(|(a, b)| a * b).sum::<f32>());
    agree(600, |dev| indices(701).map(filter).to_vec(dev));
    agree(0, |dev| indices(900).map(filter).to_vec(dev));
}

#[test]
fn stencils_are_in_lanes_at_every_width_and_edge() {
    let cells = Vec::from_iter((0..6000_u32).map(|at| (at * at % 251) as f32));
    for (width, reach) in [(3, 1), (20, 1), (150, 2), (600, 5)] {
        for edge in [Edge::Wrap, Edge::Clamp, Edge::Mirror, Edge::Constant(-1.0)] {
            let grid = Grid::new(&cells, width, 6000 / width, edge).unwrap();
            let plan = indices_2d(width, 6000 / width).map(kernel!(|x: i32, y: i32| {
                let mut sum = grid.at(x + 1, y - 1) - grid.at(y, x);
                for step in -reach..=reach {
                    sum = 0.5 * sum + grid.at(x + step, y + step);
                }
                sum
            }));
            agree(2000, |dev| plan.to_vec(dev));
        }
    }
}

#[test]
fn rows_leave_loops_and_index_arrays_each_in_their_own_way() {
    let (seeds, table) = (Vec::from_iter(1..700_u32), Vec::from_iter((0..50_i16).map(|at| 9 - at)));
    let plan =
        zip((&seeds,)).filter(kernel!(|seed: u32| seed % 5 != 0)).map(kernel!(|seed: u32| {
            let (mut n, mut counts, mut pair) = (seed, [0_i16; 7], (1_u32, 2_u32));
            'rounds: for round in 0..seed % 60 {
                n = if n % 2 == 0 { n / 2 } else { 3 * n + 1 };
                for at in 0..(n % 4) as usize {
                    if n == 16 {
                        break 'rounds;
                    }
                    counts[(n as usize + at) % 7] += table[at + seed as usize % 40];
                    pair = (pair.1, pair.0);
                }
                counts[round as usize % 7] ^= 1;
            }
            (n, counts, pair.0)
        }));
    let mix = kernel!(|n: u32, counts: [i16; 7], first: u32| {
        let mut hash = (n ^ first << 20) as u64;
        for count in counts {
            hash = (hash * 31 + count as u16 as u64) % 1_000_000_007;
        }
        hash
    });
    agree(600, |dev| plan.map(mix).sum(dev));
}

#[test]
fn a_row_is_updated_once_and_the_lowest_fault_is_found() {
    for bad in [0, 1, 130, 998, 5000] {
        agree(if bad < 999 { 0 } else { 600 }, |dev| {
            let (mut cells, divisors) = (vec![[1_u32; 3]; 999], Vec::from_iter(0..999_u32));
            let plan = zip((&mut cells, &divisors, indices_2d(37, 27)));
            let outcome = plan.for_each(
                dev,
                kernel!(|cell: &mut [u32; 3], at: u32, x: i32, _y: i32| {
                    cell[1] += x as u32 + 5000 / (bad as u32).saturating_sub(at);
                }),
            );
            outcome.map(|()| cells)
        });
    }
}

#[test]
fn racing_changes_no_result() {
    let mut counts = vec![0_u32; 100_000];
    for _ in 0..5 {
        let step = kernel!(|count: &mut u32, i: usize| *count += (i % 7) as u32);
        zip((&mut counts, indices(100_000))).for_each(&Device::cpu(), step).unwrap();
        let squares = indices(100_000).map(kernel!(|i: usize| i * i)).sum(&Device::cpu());
        assert_eq!(squares.unwrap(), 333_328_333_350_000);
    }
    assert!(counts.into_iter().eq((0..100_000).map(|at| at % 7 * 5)));
}
