//! Merges, set operations and sorts by a comparison.

use std::cmp::Ordering;

use zipwise::prelude::*;

use super::cases::{assert_same, long, pairs, random};
use super::faults::outcome;
use crate::common::{cpu, devices, gpu};

type Tagged = (u16, u32);

/// `len` sorted keys below `range`, each with a number of its own.
fn sorted(len: usize, range: u64, seed: u32) -> Vec<Tagged> {
    let mut keys = random(len, seed.into(), |bits| (bits % range) as u16);
    keys.sort_unstable();
    keys.into_iter().zip(seed << 24..).collect()
}

/// The rows of a set operation that keeps those that are matched, only in `a`, and only in `b`.
fn model(mut a: &[Tagged], mut b: &[Tagged], keeps: [bool; 3]) -> Vec<Tagged> {
    let mut rows = Vec::new();
    while !a.is_empty() || !b.is_empty() {
        let key = |rows: &[Tagged]| rows.first().map_or(u32::MAX, |row| row.0.into());
        let (kind, row) = match key(a).cmp(&key(b)) {
            Ordering::Equal => (0, b.split_off_first().and(a.split_off_first())),
            Ordering::Less => (1, a.split_off_first()),
            Ordering::Greater => (2, b.split_off_first()),
        };
        rows.extend(row.filter(|_| keeps[kind]));
    }
    rows
}

#[test]
fn merges_and_set_operations_are_those_of_cpp() {
    let key = kernel!(|key: u16, _tag: u32| key);
    for (lens, range) in [
        ([0, 0], 9),
        ([0, 40], 9),
        ([40, 0], 9),
        ([1, 1], 2),
        ([long(5000), 4097], 3000),
        ([100, 7000], 3),
        ([700, 644], 100),
        ([900, 901], 2500),
    ] {
        let [a, b] = [0, 1].map(|side| sorted(lens[side], range, side as u32));
        let mut merged = [&a[..], &b].concat();
        merged.sort_by_key(|row| row.0);
        let columns: [(Vec<_>, Vec<_>); 2] = [&a, &b].map(|rows| rows.iter().copied().unzip());
        for dev in devices() {
            let on_device =
                (dev.upload(&columns[0].0).unwrap(), dev.upload(&columns[0].1).unwrap());
            let (first, second) = (zip(&on_device), zip((&columns[1].0, &columns[1].1)));
            assert_same(&dev, &pairs(first.merge(&dev, second, key).unwrap()), &merged);
            let results = [
                (first.set_union(&dev, second, key), [true; 3]),
                (first.set_intersection(&dev, second, key), [true, false, false]),
                (first.set_difference(&dev, second, key), [false, true, false]),
                (first.set_symmetric_difference(&dev, second, key), [false, true, true]),
            ];
            for (rows, keeps) in results {
                assert_same(&dev, &pairs(rows.unwrap()), &model(&a, &b, keeps));
            }
        }
    }
}

#[test]
fn unsorted_input_to_a_merge_is_an_error_with_its_row() {
    let key = kernel!(|key: u32| key);
    let rising = |len: usize, dip: usize| {
        indices(len).map(kernel!(move |at: usize| if at == dip { 0 } else { at as u32 }))
    };
    for (dip, others) in [(2, 5000), (1024, 5000), (4999, 5000), (77, 0)] {
        let error = outcome(|dev| rising(others, 0).merge(dev, rising(5000, dip), key)).unwrap();
        let message = format!(
            "the second plan is not sorted: the key of row {dip} is less than the one before it"
        );
        assert_eq!((error.row(), error.to_string()), (Some(dip), message));
    }
    let even = rising(100, 51).filter(kernel!(|key: u32| key % 2 == 0));
    assert_eq!(outcome(|dev| even.merge(dev, rising(3, 0), key)).unwrap().row(), Some(51));
}

#[test]
fn a_sort_by_a_comparison_is_stable_for_narrow_and_wide_rows() {
    for len in [0, 1, 17, 2048, long(9000)] {
        let (keys, wide) = (random(len, 1, |bits| bits as u32), random(len, 2, |bits| [bits; 3]));
        let mut wanted: Vec<_> = keys.iter().copied().zip(wide.iter().copied()).collect();
        wanted.sort_by_key(|row| std::cmp::Reverse(row.0 % 1000));
        for dev in devices() {
            let narrow =
                zip((&keys,)).sort_by(&dev, kernel!(|a: u32, b: u32| (b % 1000).cmp(&(a % 1000))));
            assert_same(
                &dev,
                &narrow.unwrap().to_vec().unwrap(),
                &Vec::from_iter(wanted.iter().map(|row| row.0)),
            );
            let compare =
                kernel!(|a: (u32, [u64; 3]), b: (u32, [u64; 3])| (b.0 % 1000).cmp(&(a.0 % 1000)));
            assert_same(&dev, &pairs(zip((&keys, &wide)).sort_by(&dev, compare).unwrap()), &wanted);
        }
    }
}

#[test]
fn a_comparison_that_is_no_order_loses_no_row_and_agrees_on_every_device() {
    for rarity in [2, 5000] {
        let compare = kernel!(|a: u32, b: u32| {
            if (a.wrapping_mul(0x9e37_79b9) ^ b).wrapping_mul(0x85eb_ca6b) % rarity == 0 {
                b.cmp(&a)
            } else {
                a.cmp(&b)
            }
        });
        let mut values = random(9000, 1, |bits| bits as u32);
        let [mut on_cpu, on_gpu] = [cpu(), gpu()]
            .map(|dev| zip((&values,)).sort_by(&dev, compare).unwrap().to_vec().unwrap());
        assert_same(&gpu(), &on_gpu, &on_cpu);
        on_cpu.sort_unstable();
        values.sort_unstable();
        assert_same(&cpu(), &on_cpu, &values);
    }
}

#[test]
fn a_comparison_faults_in_the_source_row_that_causes_it() {
    let table: Vec<u8> = (0..100).rev().collect();
    let rows = indices(6000).filter(kernel!(|at: usize| at % 3 != 0));
    let rows = rows.map(kernel!(|at: usize| if at == 4801 || at == 5000 { 100 } else { at % 100 }));
    let error =
        outcome(|dev| rows.sort_by(dev, kernel!(|a: usize, b: usize| table[a].cmp(&table[b]))))
            .unwrap();
    assert_eq!((error.kind(), error.row()), (ErrorKind::IndexOutOfBounds, Some(4801)));
}
