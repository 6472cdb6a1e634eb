use zipwise::prelude::*;

use super::cases::{Padded, assert_same, for_cases, pairs};
use super::model::Trees;
use crate::common::devices;

/// It neither commutes nor associates, so only one order gives its result.
#[kernel_fn]
pub(super) fn stir(a: u64, b: u64) -> u64 {
    (a ^ (a >> 29)).wrapping_mul(0x2545_f491_4f6c_dd1d).wrapping_add(b)
}

fn shifted<T: Copy>(identity: T, inclusive: &[T]) -> Vec<T> {
    [identity].iter().chain(inclusive).take(inclusive.len()).copied().collect()
}

#[test]
fn an_integer_scan_is_the_running_sum() {
    for_cases(|case| {
        let bytes = case.keys(|key| (key >> 56) as u8);
        let running = bytes.iter().scan(77_u8, |sum, &byte| {
            *sum = sum.wrapping_add(byte);
            Some(*sum)
        });
        let (wanted, add): (Vec<_>, _) =
            (running.collect(), kernel!(|a: u8, b: u8| a.wrapping_add(b)));
        for dev in devices() {
            let padded = dev.upload(&[&[0], &bytes[..]].concat()).unwrap();
            let sums = zip((padded.slice(1..),)).scan(&dev, 77, add).unwrap();
            assert_same(&dev, &sums.to_vec().unwrap(), &wanted);
        }
    });
}

#[test]
fn scans_of_floats_and_of_any_operation_have_the_promised_order() {
    for_cases(|case| {
        let (floats, words) =
            (case.keys(|key| (key >> 40) as i32 as f32 - 8e6), case.values(|bits| bits));
        let rows = floats.iter().zip(&words).map(|(&float, &word)| Some((float * 0.3, word)));
        let prefixes = Trees::new(rows, |a, b| (a.0 + b.0, stir(a.1, b.1))).scan();
        let wanted: Vec<_> = prefixes.iter().map(|row| (1.0 + row.0, stir(2, row.1))).collect();
        let plan = zip((&floats, &words)).map(kernel!(|float: f32, word: u64| (float * 0.3, word)));
        let combine = kernel!(|a: (f32, u64), b: (f32, u64)| (a.0 + b.0, stir(a.1, b.1)));
        for dev in devices() {
            assert_same(&dev, &pairs(plan.scan(&dev, (1.0, 2), combine).unwrap()), &wanted);
            let exclusive = plan.exclusive_scan(&dev, (1.0, 2), combine).unwrap();
            assert_same(&dev, &pairs(exclusive), &shifted((1.0, 2), &wanted));
        }
    });
}

#[test]
fn a_filtered_scan_keeps_the_trees_over_source_rows() {
    #[kernel_fn]
    fn combine(a: Padded, b: Padded) -> Padded {
        Padded { tag: b.tag, weight: stir(a.weight, b.weight), flag: a.flag != b.flag }
    }
    for_cases(|case| {
        let (keep, structs) = (case.keys(|key| key >> 62 != 1), case.values(Padded::of));
        let rows = keep.iter().zip(&structs).map(|(&keep, &row)| keep.then_some(row));
        let (prefixes, identity) = (Trees::new(rows, combine).scan(), Padded::of(99));
        let wanted: Vec<_> = prefixes.iter().map(|&row| combine(identity, row)).collect();
        let plan = zip((&keep, &structs))
            .filter(kernel!(|keep: bool, _row: Padded| keep))
            .map(kernel!(|_keep: bool, row: Padded| row));
        let combine = kernel!(|a: Padded, b: Padded| combine(a, b));
        for dev in devices() {
            let inclusive = plan.scan(&dev, identity, combine).unwrap();
            assert_same(&dev, &inclusive.to_vec().unwrap(), &wanted);
            let exclusive = plan.exclusive_scan(&dev, identity, combine).unwrap();
            assert_same(&dev, &exclusive.to_vec().unwrap(), &shifted(identity, &wanted));
        }
    });
}
