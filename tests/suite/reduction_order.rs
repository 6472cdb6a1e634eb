//! Reductions follow the balanced tree over source positions, on every device and thread count.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rayon::{ThreadPool, ThreadPoolBuilder};
use zipwise::ErrorKind;
use zipwise::prelude::*;

use crate::common::{cpu, devices, gpu, tight_gpu};

/// The definition: split at the largest power of two below the length.
fn tree<T: Copy>(rows: &[Option<T>], combine: fn(T, T) -> T) -> Option<T> {
    if rows.len() < 2 {
        return rows.first().copied().flatten();
    }
    let (left, right) = rows.split_at(rows.len().next_power_of_two() / 2);
    match (tree(left, combine), tree(right, combine)) {
        (Some(left), Some(right)) => Some(combine(left, right)),
        (left, right) => left.or(right),
    }
}

/// Neither commutes nor associates, so any other tree gives another result.
#[kernel_fn]
fn tangle(left: u32, right: u32) -> u32 {
    (left.rotate_left(5) ^ right).wrapping_mul(0x9e37_79b1).wrapping_add(1)
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct Wide {
    words: [u64; 24],
    byte: i8,
    odd: bool,
}

#[kernel_fn]
fn widen(x: u32) -> Wide {
    let mut words = [7; 24];
    words[x as usize % 24] = (x as u64) << 20;
    Wide { words, byte: x as i8, odd: x % 2 == 1 }
}

#[kernel_fn]
fn tangle_wide(left: Wide, right: Wide) -> Wide {
    let mut words = left.words;
    for (word, other) in words.iter_mut().zip(right.words) {
        *word = word.wrapping_mul(3) ^ other;
    }
    Wide { words, byte: left.byte.wrapping_sub(right.byte), odd: left.odd != right.odd }
}

fn noise(len: usize, seed: u32) -> Vec<u32> {
    (0..len as u32).map(|row| tangle(tangle(seed, row), row)).collect()
}

/// Runs `check` on both Vulkan devices, and on the CPU with 1, 3 and 8 threads.
fn everywhere(check: impl Fn(&Device) + Sync) {
    static POOLS: LazyLock<[ThreadPool; 3]> = LazyLock::new(|| {
        [1, 3, 8].map(|threads| ThreadPoolBuilder::new().num_threads(threads).build().unwrap())
    });
    check(&gpu());
    check(&tight_gpu());
    POOLS.iter().for_each(|pool| pool.install(|| check(&cpu())));
}

/// Lengths up to about `2^bits`, of every magnitude, half of them next to a multiple of a power of two.
fn lengths(bits: u32) -> impl Strategy<Value = usize> {
    let any = (0..=bits).prop_flat_map(|bits| 0..=1_usize << bits);
    let edge = (0..bits - 1, 1..4_usize, 0..3_usize)
        .prop_map(|(bits, times, by)| (times << bits) + by - 1);
    prop_oneof![any, edge]
}

/// The greatest value that a filter keeps: from hardly any to all.
fn thresholds() -> impl Strategy<Value = u32> {
    (0..20_u32).prop_map(|bits| u32::MAX >> bits)
}

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..Default::default()
    }
}

proptest! {
    #![proptest_config(config(24))]

    #[test]
    fn an_operation_that_does_not_commute(len in lengths(18), skip in 0..2_usize, seed: u32) {
        let values = noise(skip + len, seed);
        let expected = tree(&values[skip..].iter().copied().map(Some).collect::<Vec<_>>(), tangle);
        everywhere(|dev| {
            let (array, combine) = (dev.upload(&values).unwrap(), kernel!(|a: u32, b: u32| tangle(a, b)));
            let results = [
                zip((array.slice(skip..),)).reduce(dev, 99, combine).unwrap(),
                zip((&values[skip..],)).reduce(dev, 99, combine).unwrap(),
            ];
            assert_eq!(results, [expected.unwrap_or(99); 2], "{}", dev.name());
        });
    }

    #[test]
    fn a_filter_leaves_rows_in_their_positions(len in lengths(18), most in thresholds(), seed: u32) {
        let values = noise(len, seed);
        let expected = tree(&values.iter().map(|&x| (x <= most).then_some(x)).collect::<Vec<_>>(), tangle);
        everywhere(|dev| {
            let kept = zip((&values,)).filter(kernel!(|x: u32| x <= most));
            let result = kept.reduce(dev, 99, kernel!(|a: u32, b: u32| tangle(a, b))).unwrap();
            assert_eq!(result, expected.unwrap_or(99), "{}", dev.name());
        });
    }

    #[test]
    fn a_float_sum_has_the_same_bits_everywhere(len in lengths(18), seed: u32) {
        let values: Vec<f32> = noise(len, seed).iter().map(|&x| x as i32 as f32 / (x % 999 + 1) as f32).collect();
        let expected = tree(&values.iter().copied().map(Some).collect::<Vec<_>>(), |a, b| a + b);
        everywhere(|dev| {
            let sum: f32 = zip((&values,)).sum(dev).unwrap();
            assert_eq!(sum.to_bits(), expected.unwrap_or(0.0).to_bits(), "{}", dev.name());
        });
    }
}

proptest! {
    #![proptest_config(config(8))]

    #[test]
    fn an_accumulator_of_two_hundred_bytes(len in lengths(14), most in thresholds(), seed: u32) {
        let (values, identity) = (noise(len, seed), widen(0));
        let rows: Vec<_> = values.iter().map(|&x| (x <= most).then(|| widen(x))).collect();
        let expected = tree(&rows, tangle_wide).unwrap_or(identity);
        everywhere(|dev| {
            let kept = zip((&values,)).filter(kernel!(|x: u32| x <= most)).map(kernel!(|x: u32| widen(x)));
            let result = kept.reduce(dev, identity, kernel!(|a: Wide, b: Wide| tangle_wide(a, b))).unwrap();
            assert_eq!(result, expected, "{}", dev.name());
        });
    }
}

/// The tree over `tangle(0, row)` for these rows, with no array of them.
fn tree_of_positions(first: u32, len: u32) -> u32 {
    let half = len.next_power_of_two() / 2;
    match len {
        1 => tangle(0, first),
        _ => tangle(tree_of_positions(first, half), tree_of_positions(first + half, len - half)),
    }
}

#[test]
fn partials_pass_through_levels_of_bounded_size() {
    // The loop gives each row a thread, so that tiny limits take three levels and refill the first.
    let rows = 5_000_001;
    let positions = indices(rows).map(kernel!(|row: usize| {
        let mut value = 0;
        while value == 0 {
            value = tangle(0, row as u32);
        }
        value
    }));
    let result = positions.reduce(&tight_gpu(), 0, kernel!(|a: u32, b: u32| tangle(a, b)));
    assert_eq!(result.unwrap(), tree_of_positions(0, rows as u32));
}

#[test]
fn ten_billion_ones() {
    let ones = indices(10_000_000_000).map(kernel!(|_row: usize| 1_u64));
    assert_eq!(ones.sum(&gpu()).unwrap(), 10_000_000_000);
}

#[test]
fn a_sum_of_more_than_two_billion_rows_carries_and_keeps_its_sign() {
    let terms = indices((1 << 31) + 2).map(kernel!(|row: usize| match row {
        0 | 1 | 70_000 => i64::MIN,
        2 | 2_147_483_649 => i64::MAX,
        _ => 0,
    }));
    let error = terms.sum(&gpu()).unwrap_err();
    assert!(error.to_string().contains("the sum is -9223372036854775810,"), "{error}");
}

#[test]
fn long_threads_keep_the_order_and_positions_past_32_bits() {
    let rows = (1 << 32) + 12_345;
    let kept = indices(rows).filter(kernel!(|row: usize| row >= (1 << 32) - 16_384));
    let values = kept.map(kernel!(|row: usize| tangle(0, row as u32)));
    let result = values.reduce(&gpu(), 0, kernel!(|a: u32, b: u32| tangle(a, b))).unwrap();
    let before: Vec<_> = (u32::MAX - 16_383..=u32::MAX).map(|row| Some(tangle(0, row))).collect();
    assert_eq!(result, tangle(tree(&before, tangle).unwrap(), tree_of_positions(0, 12_345)));
}

#[test]
fn a_combination_faults_in_the_last_row_of_its_node() {
    let rows = 300_001;
    // The two rows that overflow when they meet, and the last row under the node where they do.
    let cases = [
        (0, 1, 1),
        (4, 7, 7),
        (3, 20, 31),
        (500, 600, 1023),
        (1, 70_000, 131_071),
        (0, 300_000, 300_000),
    ];
    for dev in devices() {
        for (first, second, last) in cases {
            // The row after the node divides by zero, and so comes second. Its own last row wins.
            for (bad, kind, row) in
                [(last + 1, ErrorKind::Assertion, last), (last, ErrorKind::DivideByZero, last)]
            {
                let values = indices(rows).map(kernel!(|row: usize| {
                    (row == first || row == second) as u32 / (row != bad) as u32
                }));
                let at_most_one = kernel!(|a: u32, b: u32| {
                    assert!(a + b < 2);
                    a + b
                });
                let error = values.reduce(&dev, 0, at_most_one).unwrap_err();
                assert_eq!(
                    (error.kind(), error.row()),
                    (kind, Some(row)),
                    "{error} on {}",
                    dev.name()
                );
            }
        }
    }
}

#[test]
fn columns_that_only_kept_rows_read_are_there_for_each_of_them() {
    let keys = noise(20_001, 1);
    let flags: Vec<bool> = keys.iter().map(|key| key & 4 == 0).collect();
    let amounts: Vec<[u16; 3]> =
        noise(20_001, 2).iter().map(|&x| [x as u16, 1, (x >> 16) as u16]).collect();
    let dev = gpu();
    let columns =
        (dev.upload(&keys).unwrap(), dev.upload(&flags).unwrap(), dev.upload(&amounts).unwrap());
    for (skip, most) in [(0, 0), (0, u32::MAX >> 6), (0, u32::MAX), (1, u32::MAX >> 3)] {
        let rows = zip((columns.0.slice(skip..), columns.1.slice(skip..), columns.2.slice(skip..)));
        // The flags decide whether the amounts are read, though only some rows read the flags.
        let terms = rows.map(kernel!(|key: u32, flag: bool, amount: [u16; 3]| {
            if key <= most && flag {
                amount[0] as u32 / amount[1] as u32 + amount[2] as u32
            } else {
                3
            }
        }));
        let term = |row: usize| match amounts[row] {
            [low, _, high] if keys[row] <= most && flags[row] => u32::from(low) + u32::from(high),
            _ => 3,
        };
        assert_eq!(terms.sum(&dev).unwrap(), (skip..keys.len()).map(term).sum::<u32>());
        assert!(terms.explain(&dev).unwrap().contains("a reduction loads input 2 only where"));
    }
}

#[test]
fn absent_rows_are_never_combined() {
    // With a zero on either side, this would fault, or else never end.
    let gcd = kernel!(|a: u32, b: u32| {
        let (mut a, mut b) = (a + 0 / a, b);
        while a != b {
            if a > b { a -= b } else { b -= a }
        }
        a
    });
    for dev in devices() {
        for len in [1, 5, 1000, 40_001] {
            let values: Vec<u32> = (0..len).map(|row| [12, 0, 0, 18, 0][row % 5]).collect();
            let result = zip((&values,)).filter(kernel!(|x: u32| x != 0)).reduce(&dev, 0, gcd);
            assert_eq!(result.unwrap(), if len == 1 { 12 } else { 6 }, "{len} on {}", dev.name());
        }
    }
}
