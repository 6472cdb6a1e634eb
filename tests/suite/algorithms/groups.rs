//! Groups, joins, and adding into positions.

use std::collections::BTreeMap;

use zipwise::prelude::*;

use super::cases::{assert_same, long, pairs, random, triples};
use super::faults::outcome;
use super::model::tree;
use super::scan::stir;
use crate::common::{cpu, devices, gpu};

/// The values of each key, in order.
fn grouped<K: Ord + Copy, T: Copy>(keys: &[K], values: &[T]) -> BTreeMap<K, Vec<T>> {
    let mut groups = BTreeMap::<K, Vec<T>>::new();
    keys.iter().zip(values).for_each(|(&key, &value)| groups.entry(key).or_default().push(value));
    groups
}

#[test]
fn groups_and_positions_reduce_their_rows_in_source_order() {
    for len in [0, 1, long(5000)] {
        let keys = random(len, 1, |bits| (bits % (1 << (bits >> 61))) as u16);
        let words = random(len, 2, |bits| bits);
        let groups = grouped(&keys, &words);
        let wanted: Vec<_> =
            groups.iter().map(|(&key, own)| (key, tree(own, &stir).unwrap())).collect();
        let mut table = vec![9; 200];
        wanted.iter().for_each(|&(key, total)| table[key as usize] = stir(9, total));
        for dev in devices() {
            let combine = kernel!(|a: (u16, u64), b: (u16, u64)| (a.0, stir(a.1, b.1)));
            let totals =
                zip((&keys, &words)).group_by(&dev, kernel!(|key: u16, _word: u64| key), combine);
            assert_same(&dev, &pairs(totals.unwrap()), &wanted);
            let mut out = vec![9; 200];
            zip((&keys, &words))
                .scatter_reduce(&dev, &mut out, kernel!(|a: u64, b: u64| stir(a, b)))
                .unwrap();
            assert_same(&dev, &out, &table);
        }
    }
}

#[test]
fn a_fault_in_a_group_has_its_source_row() {
    let add = kernel!(|a: u32, b: u32| {
        assert!(a + b != 64);
        a + b
    });
    // Position 1 has the rows 0, 2, 4.., and position 0 the others.
    let plan = |len| indices(len).map(kernel!(|at: usize| (1 - at % 2, 1_u32)));
    assert_eq!(
        outcome(|dev| plan(400).scatter_reduce(dev, &mut [0; 2], add)).unwrap().row(),
        Some(126)
    );
    let mut out = [60, 60];
    assert_eq!(plan(8).scatter_reduce(&gpu(), &mut out, add).unwrap_err().row(), Some(6));
    assert_eq!(out, [60, 60]);
}

#[test]
fn integers_add_up_exactly_or_not_at_all() {
    for positions in [100, 5000] {
        let len = long(6000);
        let (places, small) = (
            random(len, 1, |bits| (bits % positions) as u32),
            random(len, 2, |bits| (bits >> 56) as i8),
        );
        // The partial sums overflow, though the totals do not.
        let large: Vec<i64> =
            (0..len).map(|at| if at % 2 == 0 { i64::MAX } else { -i64::MAX }).collect();
        let paired: Vec<_> = (0..len).map(|at| places[at / 2]).collect();
        let mut wanted = (vec![5_i32; positions as usize], vec![-3_i64; positions as usize]);
        (0..len).for_each(|at| wanted.0[paired[at] as usize] += i32::from(small[at]));
        for dev in devices() {
            let (mut sums, mut kept) =
                (dev.filled(positions as usize, 5).unwrap(), vec![-3; positions as usize]);
            let plan = zip((&paired, &small, &large))
                .map(kernel!(|at: u32, x: i8, y: i64| (at, x as i32, y)));
            plan.scatter_add(&dev, (&mut sums, &mut kept)).unwrap();
            assert_eq!((sums.to_vec().unwrap(), kept), wanted, "on {dev}");
        }
    }
    let overflow = outcome(|dev| {
        let mut out = [1_u8, 250, 3];
        zip((&[0_u8, 1, 1], &[1_u8, 3, 3]))
            .scatter_add(dev, &mut out)
            .inspect_err(|_| assert_eq!(out, [1, 250, 3]))
    });
    assert_eq!(
        overflow.unwrap().to_string(),
        "attempt to add with overflow: the total at position 1 does not fit in `u8`"
    );
    assert_eq!(
        outcome(|dev| zip((&[0_u8, 3], &[1_u8, 3])).scatter_add(dev, &mut [0; 3])).unwrap().row(),
        Some(1)
    );
}

#[test]
fn floats_add_up_to_the_nearest_of_their_exact_sum() {
    // These have 24 bits and 41 exponents, so an `i128` holds any sum exactly.
    let number = |bits: u64| i128::from(bits as i32 >> 8) << ((bits >> 32) % 41);
    for positions in [3, 2000] {
        let len = long(6000);
        let (places, numbers) =
            (random(len, 1, |bits| (bits % positions) as u16), random(len, 2, number));
        let floats: Vec<_> = numbers.iter().map(|&x| x as f32 / 1024.0).collect();
        let (mut singles, mut doubles) =
            (vec![0.0; positions as usize], vec![0.0; positions as usize]);
        for (at, own) in grouped(&places, &numbers) {
            let total: i128 = own.iter().sum();
            (singles[at as usize], doubles[at as usize]) =
                (total as f32 / 1024.0, total as f64 / 1024.0);
        }
        for dev in [cpu(), gpu()] {
            let mut out = (vec![0.0_f32; positions as usize], vec![0.0_f64; positions as usize]);
            let plan = zip((&places, &floats)).map(kernel!(|at: u16, x: f32| (at, x, x as f64)));
            plan.scatter_add(&dev, (&mut out.0, &mut out.1)).unwrap();
            assert_same(&dev, &out.0, &singles);
            assert_same(&dev, &out.1, &doubles);
        }
    }
}

#[test]
fn special_floats_and_arrays_add_up_too() {
    const INF: f32 = f32::INFINITY;
    let rows = [
        (0_u8, [1e-45, INF]),
        (0, [3e-45, 1.0]),
        (1, [f32::MAX, INF]),
        (1, [f32::MAX, -INF]),
        (2, [1e30, f32::NAN]),
        (2, [1e-30, 0.0]),
        (2, [-1e30, 0.0]),
        (4, [f32::MAX, -INF]),
        (4, [f32::MAX, 2.0]),
        (4, [-f32::MAX, 2.0]),
    ];
    let (places, values): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
    // With many positions, so wide a range of exponents is added up by a sort.
    for (positions, rest) in [(5, ["1e-30", "3.4028235e38"]), (40_000, ["0.0", "inf"])] {
        for dev in [cpu(), gpu()] {
            let mut out = vec![[-0.0_f32; 2]; positions];
            zip((&places, &values)).scatter_add(&dev, &mut out).unwrap();
            let wanted = format!(
                "[[4e-45, inf], [inf, NaN], [{}, NaN], [-0.0, -0.0], [{}, -inf]]",
                rest[0], rest[1]
            );
            assert_eq!(format!("{:?}", &out[..5]), wanted, "on {dev}");
        }
    }
}

#[test]
fn many_rows_in_few_positions_add_up_over_all_exponents() {
    let mut rows = vec![(2_u8, 0.25, [[1.0_f32, -0.0]]); 30_000];
    rows[7] = (0, f64::MAX, [[f32::MAX, f32::INFINITY]]);
    rows[900] = (0, 5e-324, [[1e-45, 1.0]]);
    rows[20_000] = (0, f64::MIN, [[f32::MIN, 1.0]]);
    rows[29_999] = (1, f64::NEG_INFINITY, [[f32::NAN, -3.0]]);
    let (places, doubles, nested): (Vec<_>, Vec<_>, Vec<_>) = rows.into_iter().collect();
    for dev in [cpu(), gpu()] {
        let (places, doubles) = (dev.upload(&places).unwrap(), dev.upload(&doubles).unwrap());
        let (nested, mut out) = (dev.upload(&nested).unwrap(), ([0.0; 3], [[[0.0; 2]]; 3]));
        zip((&places, &doubles, &nested)).scatter_add(&dev, (&mut out.0, &mut out.1)).unwrap();
        assert_eq!(
            format!("{out:?}"),
            "([5e-324, -inf, 7499.0], [[[1e-45, inf]], [[NaN, -3.0]], [[29996.0, 0.0]]])",
            "on {dev}"
        );
        let error = zip((&places, &nested)).scatter_add(&dev, &mut out.1[..2]).unwrap_err();
        assert_eq!((error.kind(), error.row()), (ErrorKind::IndexOutOfBounds, Some(0)));
    }
}

#[test]
fn a_join_gives_each_pair_of_source_rows_in_order() {
    for (lefts, rights) in [(0, 5), (5, 0), (long(900), 700)] {
        let (left, right) =
            (random(lefts, 1, |bits| (bits % 400) as i16), random(rights, 2, |bits| bits % 300));
        let matches = grouped(&right, &Vec::from_iter(0..rights));
        let of = |at: usize| {
            matches.get(&(left[at] as u64)).into_iter().flatten().map(move |&other| (at, other))
        };
        let wanted: Vec<_> = (0..lefts)
            .filter(|&at| left[at] % 5 != 0)
            .flat_map(of)
            .filter(|pair| right[pair.1] % 7 != 0)
            .collect();
        for dev in devices() {
            let left = zip((&left,)).filter(kernel!(|key: i16| key % 5 != 0));
            let right = zip((&right,)).filter(kernel!(|key: u64| key % 7 != 0));
            let joined = left.join(
                &dev,
                right,
                kernel!(|key: i16| key as u32),
                kernel!(|key: u64| key as u32),
            );
            assert_same(&dev, &pairs(joined.unwrap()), &wanted);
        }
    }
}

#[test]
fn a_join_finds_keys_wherever_they_lie() {
    let ends = [i64::MIN, i64::MIN + 1, -1, 0, 5, 6, 1 << 40, i64::MAX - 1, i64::MAX];
    let left = random(300, 1, |bits| ends[(bits % 9) as usize]);
    let key = kernel!(|key: i64| (std::cmp::Reverse(key >> 1), key as u8));
    for right in [&ends[..], &ends[3..6], &ends[4..5], &ends[..2], &[6, 5, 6, i64::MAX, 6]] {
        let all = (0..left.len()).flat_map(|at| (0..right.len()).map(move |other| (at, other)));
        let wanted = Vec::from_iter(all.filter(|&(at, other)| left[at] == right[other]));
        for dev in devices() {
            let joined = zip((&left,)).join(&dev, zip((right,)), key, key);
            assert_same(&dev, &pairs(joined.unwrap()), &wanted);
        }
    }
}

#[test]
fn expand_numbers_the_copies_of_each_row() {
    for len in [0, long(700)] {
        let counts = random(len, 1, |bits| (bits % (1 << (bits >> 61))) as u8);
        let copies = |at: usize| (0..counts[at] as usize).map(move |copy| (at, copy));
        let wanted: Vec<_> =
            (0..len).flat_map(copies).map(|(at, copy)| (counts[at], at, copy)).collect();
        for dev in devices() {
            let rows =
                zip((&counts, indices(len))).expand(&dev, kernel!(|count: u8, _at: usize| count));
            assert_same(&dev, &triples(rows.unwrap()), &wanted);
        }
    }
}

#[test]
fn a_result_too_large_for_the_device_is_refused() {
    for dev in [cpu(), gpu()] {
        for count in [1_u64 << 50, u64::MAX] {
            let copies = indices(3).expand(&dev, kernel!(|_at: usize| count));
            assert_eq!(copies.unwrap_err().kind(), ErrorKind::OutOfMemory);
        }
    }
}
