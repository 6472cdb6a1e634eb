//! Searches, selections and shuffles.

use zipwise::prelude::*;

use super::cases::{assert_same, long, pairs, random};
use super::faults::outcome;
use super::model::Trees;
use super::scan::stir;
use crate::common::{cpu, devices, gpu};

#[test]
fn extremes_have_the_first_place_and_the_ties_of_std() {
    const NAN: f32 = f32::NAN;
    for dev in devices() {
        let places = |values: &[f32]| {
            (zip((values,)).argmin(&dev).unwrap(), zip((values,)).argmax(&dev).unwrap())
        };
        assert_eq!(places(&[]), (None, None));
        assert_eq!(places(&[1.0, 2.0, NAN, 5.0, 5.0, 1.0]), (Some(0), Some(3)));
        assert_eq!(places(&[-NAN, NAN]), (Some(0), Some(0)));
        assert_eq!(places(&[NAN, 0.0, -0.0, 0.0]), (Some(2), Some(1)));

        let values = random(long(9000), 1, |bits| (bits >> 56) as i8);
        let odd =
            zip((&values, indices(values.len()))).filter(kernel!(|x: i8, _at: usize| x % 2 != 0));
        let rows = || values.iter().copied().zip(0..).filter(|row| row.0 % 2 != 0);
        let key = kernel!(|x: i8, _at: usize| x / 8);
        assert_eq!(odd.min_by_key(&dev, key).unwrap(), rows().min_by_key(|row| row.0 / 8));
        assert_eq!(odd.max_by_key(&dev, key).unwrap(), rows().max_by_key(|row| row.0 / 8));
        let place = odd.map(kernel!(|x: i8, _at: usize| x)).argmax(&dev).unwrap();
        assert_eq!(place, values.iter().position(|&x| x == i8::MAX));
    }
    let key = kernel!(|at: usize| 10 / (at ^ 700));
    assert_eq!(outcome(|dev| indices(5000).max_by_key(dev, key)).unwrap().row(), Some(700));
}

#[test]
fn a_search_stops_at_its_row() {
    for dev in [cpu(), gpu()] {
        let is = |wanted: usize| kernel!(move |at: usize| at >= wanted);
        assert_eq!(indices(1 << 60).map(is(70_001)).position(&dev).unwrap(), Some(70_001));
        assert_eq!(indices(70_001).map(is(70_001)).position(&dev).unwrap(), None);
        assert!(
            indices(1 << 60).map(is(5)).any(&dev).unwrap()
                && !indices(1 << 60).map(is(5)).all(&dev).unwrap()
        );
        assert!(
            !indices(70_001).map(is(70_001)).any(&dev).unwrap()
                && indices(70_001).map(is(0)).all(&dev).unwrap()
        );

        // Only a row before the one that is found can fault. `any` computes all that can.
        let found = |wanted: usize| {
            indices(100_000).map(kernel!(move |at: usize| (at == wanted) & (1 / (at ^ 900) < 2)))
        };
        assert_eq!(found(899).position(&dev).unwrap(), Some(899));
        assert_eq!(found(901).position(&dev).unwrap_err().row(), Some(900));
        assert_eq!(found(899).any(&dev).unwrap_err().row(), Some(900));
    }
}

#[test]
fn top_k_is_the_start_of_a_stable_descending_sort() {
    let len = long(9000);
    let patterns = [
        random(len, 1, |bits| (bits % 500) as u16),
        vec![3; len],
        (0..len).map(|at| (at / 61) as u16).collect(),
        Vec::new(),
    ];
    for keys in patterns {
        let mut sorted: Vec<_> = keys.iter().copied().zip(0_usize..).collect();
        sorted.sort_by_key(|row| std::cmp::Reverse(row.0));
        for (dev, k) in
            [cpu(), gpu()].into_iter().flat_map(|dev| [0, 1, 30, len + 1].map(|k| (dev.clone(), k)))
        {
            let best = zip((&keys, indices(keys.len()))).top_k(
                &dev,
                k,
                kernel!(|key: u16, _at: usize| key),
            );
            assert_same(&dev, &pairs(best.unwrap()), &sorted[..k.min(keys.len())]);
        }
    }
}

#[test]
fn a_partition_keeps_both_sides_in_order_and_updates_once() {
    for dev in devices() {
        let mut values = random(3000, 1, |bits| (bits >> 50) as u32);
        let wanted: (Vec<_>, Vec<_>) = values.iter().map(|x| x + 1).partition(|x| x % 3 == 0);
        let counted = zip((&mut values,)).map(kernel!(|x: &mut u32| {
            *x += 1;
            *x
        }));
        let (kept, rest) = counted.partition(&dev, kernel!(|x: u32| x % 3 == 0)).unwrap();
        assert_eq!((kept.to_vec().unwrap(), rest.to_vec().unwrap()), wanted);
        let (kept, rest) = zip((&values,)).partition(&dev, kernel!(|x: u32| x % 3 == 0)).unwrap();
        assert_eq!((kept.to_vec().unwrap(), rest.to_vec().unwrap()), wanted);
    }
}

#[test]
fn an_exclusive_scan_by_key_starts_each_run_with_its_first_value() {
    let len = long(5000);
    let (keys, words): (Vec<_>, _) =
        ((0..len).map(|at| at.isqrt() as u16).collect(), random(len, 1, |bits| bits));
    let trees = Trees::new(words.iter().copied().map(Some), stir);
    let before = |at: usize| {
        trees.fold(at.isqrt().pow(2), at).map_or((0, 5), |prefix| (keys[at], stir(5, prefix)))
    };
    let wanted: Vec<_> = (0..len).map(before).collect();
    let combine = kernel!(|a: (u16, u64), b: (u16, u64)| (b.0, stir(a.1, b.1)));
    for dev in devices() {
        let scanned = zip((&keys, &words)).exclusive_scan_by_key(
            &dev,
            kernel!(|key: u16, _word: u64| key),
            (0, 5),
            combine,
        );
        assert_same(&dev, &pairs(scanned.unwrap()), &wanted);
    }
}

#[test]
fn a_shuffle_is_a_fair_permutation_that_its_seed_decides() {
    let shuffled =
        |dev: &Device, len, seed| indices(len).shuffle(dev, seed).unwrap().to_vec().unwrap();
    for len in [0, 1, 1000, 4096] {
        let mut rows = shuffled(&cpu(), len, 7);
        assert_same(&gpu(), &shuffled(&gpu(), len, 7), &rows);
        assert!(len < 2 || rows != shuffled(&cpu(), len, 8));
        rows.sort_unstable();
        assert!(rows.into_iter().eq(0..len));
    }
    let mut seen = std::collections::HashMap::new();
    (0..2400).for_each(|seed| *seen.entry(shuffled(&cpu(), 4, seed)).or_insert(0) += 1);
    assert!(seen.len() == 24 && seen.values().all(|count| (60..140).contains(count)), "{seen:?}");
}

#[test]
fn a_key_that_computes_nan_sorts_last_on_every_device() {
    for dev in devices() {
        let sorted =
            zip((&[-1.0_f32, 1.0, -4.0],)).sort_by_key(&dev, kernel!(|x: f32| x.sqrt())).unwrap();
        assert_eq!(sorted.to_vec().unwrap(), [1.0, -1.0, -4.0]);
    }
}
