//! Every device reports the first fault of the lowest failing source row.

use zipwise::prelude::*;

use super::cases::{for_cases, mix};
use crate::common::devices;

/// The error of `call`, which must be the same on every device.
pub(super) fn outcome<T>(call: impl Fn(&Device) -> Result<T, Error>) -> Option<Error> {
    let [cpu, others @ ..] = devices().map(|dev| call(&dev).err());
    others.iter().for_each(|other| assert_eq!(*other, cpu));
    cpu
}

/// The first row at which a scan of `steps` meets a sum beyond `limit`, or a step of 0.
fn first_failure(steps: &[i32], limit: i32) -> Option<(usize, ErrorKind)> {
    let mut sums = vec![0];
    steps.iter().enumerate().find_map(|(at, &step)| {
        if step == 0 {
            return Some((at, ErrorKind::DivideByZero));
        }
        let (end, sum) = (at + 1, sums[at] + 6 / step);
        sums.push(sum);
        let blocks = (1..=end.trailing_zeros()).map(|level| sum - sums[end - (1 << level)]);
        let beyond = blocks.chain([sum]).any(|sum| sum < -limit || sum > limit);
        beyond.then_some((at, ErrorKind::Assertion))
    })
}

#[test]
fn a_scan_faults_where_a_walk_through_its_rows_does() {
    for_cases(|case| {
        let rarity = case.len() as u64 + 1;
        let steps =
            case.values(
                |bits| if bits % rarity == 0 { 0 } else { [-3, -2, 2, 3][(bits >> 62) as usize] },
            );
        let plan = zip((&steps,)).map(kernel!(|step: i32| 6 / step));
        for limit in [case.len().isqrt() as i32, 3 * case.len().isqrt() as i32] {
            let add = kernel!(|a: i32, b: i32| {
                assert!(a + b >= -limit && a + b <= limit);
                a + b
            });
            let error = outcome(|dev| plan.scan(dev, 0, add));
            let found = error.map(|error| (error.row().unwrap(), error.kind()));
            assert_eq!(found, first_failure(&steps, limit));
        }
    });
}

#[test]
fn a_sum_of_whole_tiles_faults_in_their_last_row() {
    let add = kernel!(|a: u32, b: u32| {
        assert!(a + b != 1 << 15);
        a + b
    });
    let error = outcome(|dev| indices(40_000).map(kernel!(|_at: usize| 1_u32)).scan(dev, 0, add));
    assert_eq!(error.unwrap().row(), Some((1 << 15) - 1));
}

#[test]
fn no_garbage_reaches_a_kernel_that_loops() {
    // It would loop for ever on 0, which is what a row that faulted might hold.
    let lowest_bit = kernel!(|a: u32, b: u32| {
        let mut bit = 1_u32;
        while (b & bit) == 0 {
            bit = bit.wrapping_add(bit);
        }
        a | bit
    });
    let values: Vec<u32> = (0..900).map(|at| u32::from(at != 511) * (at + 1)).collect();
    let plan = zip((&values,)).map(kernel!(|value: u32| {
        assert!(value != 0);
        value
    }));
    assert_eq!(outcome(|dev| plan.scan(dev, 0, lowest_bit)).unwrap().row(), Some(511));
}

#[test]
fn a_key_faults_in_its_source_row() {
    let table = vec![5_u8, 3, 9];
    let mut slots: Vec<u8> = (0..5000).map(|at| (mix(at) % 3) as u8).collect();
    // The filter drops the first of these.
    (slots[100], slots[3211], slots[3212], slots[4100]) = (200, 7, 8, 9);
    let plan = zip((&slots,)).filter(kernel!(|slot: u8| slot < 100));
    let key = kernel!(|slot: u8| table[slot as usize]);
    for error in
        [outcome(|dev| plan.sort_by_key(dev, key)), outcome(|dev| plan.unique_by_key(dev, key))]
    {
        let message = error.unwrap().to_string();
        assert!(message.contains("the len is 3 but the index is 7, in row 3211"), "{message}");
    }
}

#[test]
fn a_position_out_of_range_is_an_error_with_its_row() {
    let mut places: Vec<u64> = (0..9000).map(|at| at % 10).collect();
    (places[777], places[778], places[1024], places[8000]) = (10, 11, u64::MAX, 1 << 32);
    let count =
        |bins| outcome(|dev| zip((&places,)).histogram(dev, bins, kernel!(|place: u64| place)));
    let scatter = |len| outcome(|dev| zip((&places, &places)).scatter(dev, &mut vec![0_u64; len]));
    for (len, index, row) in [(10, 10, 777), (12, u64::MAX, 1024), (0, 0, 0)] {
        for (name, error) in
            [("histogram", count(len).unwrap()), ("scatter", scatter(len).unwrap())]
        {
            assert_eq!((error.kind(), error.row()), (ErrorKind::IndexOutOfBounds, Some(row)));
            let text = format!("index out of bounds: the len is {len} but the index is {index}");
            assert_eq!(error.to_string(), format!("{name} {text}, in row {row}"));
        }
    }
    assert_eq!(count(usize::MAX).unwrap().kind(), ErrorKind::OutOfMemory);

    let plan = zip((&places, &places, &places));
    let unequal = outcome(|dev| plan.scatter(dev, (&mut vec![0_u64; 5], &mut vec![0_u64; 4])));
    assert_eq!(unequal.unwrap().to_string(), "output 1 has length 4, but output 0 has length 5");
}
