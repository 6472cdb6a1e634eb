//! What each reduction gives. `reduction_order` holds their order against a plain tree.

use zipwise::prelude::*;

use crate::common::devices;

#[test]
fn no_rows_give_each_reduction_its_empty_result() {
    for dev in devices() {
        let (none, some) = (dev.upload::<f32>(&[]).unwrap(), vec![1.0_f32; 70]);
        let positive = kernel!(|x: f32| x > 0.0);
        let dropped = zip((&some,)).filter(kernel!(|x: f32| x < 0.0));
        let sums = [zip((&none,)).sum(&dev).unwrap(), dropped.sum(&dev).unwrap()];
        assert_eq!(sums.map(f32::to_bits), [0, 0]);
        assert_eq!((zip((&none,)).min(&dev).unwrap(), dropped.max(&dev).unwrap()), (None, None));
        assert_eq!((zip((&none,)).count(&dev).unwrap(), dropped.count(&dev).unwrap()), (0, 0));
        assert!(
            !dropped.map(positive).any(&dev).unwrap() && dropped.map(positive).all(&dev).unwrap()
        );
        assert_eq!(dropped.reduce(&dev, 7.0, kernel!(|a: f32, b: f32| a + b)).unwrap(), 7.0);
        assert_eq!(indices(0).sum(&dev).unwrap(), 0);
    }
}

#[test]
fn the_identity_is_never_combined() {
    for dev in devices() {
        let add = kernel!(|a: (usize, u8), b: (usize, u8)| (a.0 + b.0, a.1.max(b.1)));
        assert_eq!(
            zip((indices(4), &[3_u8, 9, 1, 2])).reduce(&dev, (1000, 200), add).unwrap(),
            (6, 9)
        );
    }
}

#[test]
fn an_integer_sum_is_exact_or_an_overflow() {
    for dev in devices() {
        assert_eq!(zip((&[127_i8, 127, -128, -100],)).sum(&dev).unwrap(), 26);
        assert_eq!(zip((&[i64::MAX, i64::MAX, i64::MIN, -7],)).sum(&dev).unwrap(), i64::MAX - 8);
        assert_eq!(zip((&[i64::MIN, -1, 1],)).sum(&dev).unwrap(), i64::MIN);
        assert_eq!(zip((&[u64::MAX - 5, 5],)).sum(&dev).unwrap(), u64::MAX);
        let errors = [
            (zip((&[200_u8, 56],)).sum(&dev).unwrap_err(), "256, which does not fit in `u8`"),
            (zip((&[i32::MIN, -1],)).sum(&dev).unwrap_err(), "-2147483649"),
            (zip((&vec![u64::MAX; 3000],)).sum(&dev).unwrap_err(), "55340232221128654845000"),
            (zip((&[i64::MIN, -1],)).sum(&dev).unwrap_err(), "-9223372036854775809"),
        ];
        for (error, text) in errors {
            assert_eq!(error.kind(), ErrorKind::Overflow);
            assert!(error.to_string().contains(text), "{error}");
        }
    }
}

#[test]
fn a_float_sum_does_not_drift() {
    for dev in devices() {
        let sum = zip((&dev.filled(1_000_000, 100_f32).unwrap(),)).sum(&dev).unwrap();
        assert!(sum.to_bits().abs_diff(1e8_f32.to_bits()) <= 1, "{sum}");
        assert_eq!(zip((&[-0.0_f64; 3],)).sum(&dev).unwrap().to_bits(), (-0.0_f64).to_bits());
    }
}

#[test]
fn min_and_max_ignore_nan_and_order_zeros() {
    for dev in devices() {
        let extremes = |items: &[f32]| {
            let plan = zip((items,));
            [plan.min(&dev), plan.max(&dev)].map(|found| format!("{:?}", found.unwrap().unwrap()))
        };
        assert_eq!(extremes(&[f32::NAN, 2.0, -1.5, f32::NAN]), ["-1.5", "2.0"]);
        assert_eq!(extremes(&[0.0, -0.0]), ["-0.0", "0.0"]);
        assert_eq!(extremes(&[-0.0, 0.0]), ["-0.0", "0.0"]);
        assert_eq!(extremes(&[f32::NAN; 3]), ["NaN", "NaN"]);
        let top = zip((&[i16::MAX, 4],)).filter(kernel!(|x: i16| x != 4));
        assert_eq!(top.min(&dev).unwrap(), Some(i16::MAX));
    }
}

#[test]
fn halves_are_reduced_as_halves() {
    let numbers = [2048.0, 1.0, 0.5, -3.0];
    for dev in devices() {
        let (halves, brains) = (numbers.map(f16::from_f32), numbers.map(bf16::from_f32));
        assert_eq!(
            zip((&halves,)).sum(&dev).unwrap(),
            (halves[0] + halves[1]) + (halves[2] + halves[3])
        );
        assert_eq!(
            zip((&brains,)).sum(&dev).unwrap(),
            (brains[0] + brains[1]) + (brains[2] + brains[3])
        );
        assert_eq!(zip((&halves,)).min(&dev).unwrap(), Some(halves[3]));
    }
}

#[test]
fn count_any_and_all_see_every_kept_row() {
    for dev in devices() {
        let thirds = indices(10_000).filter(kernel!(|i: usize| i % 3 == 0));
        assert_eq!(
            (indices(10_000).count(&dev).unwrap(), thirds.count(&dev).unwrap()),
            (10_000, 3334)
        );
        for (sought, found) in [(0, true), (9999, true), (9998, false)] {
            assert_eq!(thirds.map(kernel!(|i: usize| i == sought)).any(&dev).unwrap(), found);
            assert_eq!(thirds.map(kernel!(|i: usize| i != sought)).all(&dev).unwrap(), !found);
        }
        let error = indices(100).map(kernel!(|i: usize| 99 / (99 - i) > 0)).any(&dev).unwrap_err();
        assert_eq!((error.kind(), error.row()), (ErrorKind::DivideByZero, Some(99)));
    }
}

#[test]
fn a_fault_while_combining_belongs_to_the_last_row_of_its_node() {
    const ROWS: usize = 5000;
    // Adding ones first passes `limit` in the first node that has more rows than that.
    let cases = [
        (1, ROWS, 1),
        (5, ROWS, 7),
        (5, 6, 6),
        (5, 7, 7),
        (300, 9, 9),
        (300, 600, 511),
        (4096, ROWS, 4999),
    ];
    for (limit, bad_row, row) in cases {
        let ones = indices(ROWS).map(kernel!(|i: usize| {
            assert!(i != bad_row, "row");
            1_u32
        }));
        let add = kernel!(|a: u32, b: u32| {
            assert!(a + b <= limit, "node");
            a + b
        });
        let errors = devices().map(|dev| ones.reduce(&dev, 0, add).unwrap_err());
        assert_eq!(errors[0].row(), Some(row));
        assert!(errors[0].to_string().contains(if row == bad_row { ": row" } else { ": node" }));
        assert!(errors.iter().all(|error| *error == errors[0]), "{errors:?}");
    }
}

#[test]
fn a_sum_of_128_bit_integers_is_exact_or_an_error() {
    let swings = [i128::MAX, i128::MAX, -1, i128::MIN, u64::MAX.into(), i128::MIN].repeat(500);
    let expected = (i128::from(u64::MAX) - 3) * 500;
    for dev in devices() {
        assert_eq!(zip((&swings,)).sum(&dev).unwrap(), expected);
        assert_eq!(zip((&swings,)).sum_later(&dev).unwrap().wait().unwrap(), expected);
        let halves = [u128::MAX / 2, 1, u128::MAX / 2, 1];
        assert_eq!(zip((&halves[..3],)).sum(&dev).unwrap(), u128::MAX);
        let later = zip((&halves[..],)).sum_later(&dev).and_then(|sum| sum.wait());
        for error in [later.unwrap_err(), zip((&halves[..],)).sum(&dev).unwrap_err()] {
            assert_eq!(error.kind(), ErrorKind::Overflow);
        }
    }
}
