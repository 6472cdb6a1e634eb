use zipwise::prelude::*;

use super::cases::{Padded, assert_same, for_cases, mix, pairs, triples};
use crate::common::{cpu, devices, gpu};

#[test]
fn a_sort_of_one_column_is_that_of_std() {
    for_cases(|case| {
        let keys = case.keys(|key| (key >> 32) as u32);
        let mut wanted = keys.clone();
        wanted.sort_unstable();
        for dev in devices() {
            let array = dev.upload(&keys).unwrap();
            let sorted = zip((&array,)).sort_by_key(&dev, kernel!(|key: u32| key)).unwrap();
            assert_same(&dev, &sorted.to_vec().unwrap(), &wanted);
            assert_same(&dev, &array.to_vec().unwrap(), &keys);
        }
    });
}

#[test]
fn a_sort_is_stable_and_carries_every_kept_column() {
    for_cases(|case| {
        let (keys, structs) = (case.keys(|key| (key >> 56) as i8), case.values(Padded::of));
        let rows = (0..case.len()).map(|at| (keys[at], structs[at], at));
        let mut wanted: Vec<_> = rows.filter(|row| row.1.tag & 3 != 0).collect();
        wanted.sort_by_key(|row| (row.1.flag, row.0));
        let plan = zip((&keys, &structs, indices(case.len())))
            .filter(kernel!(|_key: i8, row: Padded, _at: usize| row.tag & 3 != 0));
        let key = kernel!(|key: i8, row: Padded, _at: usize| (row.flag, key));
        for dev in devices() {
            assert_same(&dev, &triples(plan.sort_by_key(&dev, key).unwrap()), &wanted);
        }
    });
}

#[test]
fn floats_sort_by_value_with_every_nan_last() {
    let edges =
        [0.0, f64::MIN_POSITIVE, 5e-324, 1e-40, 6e-8, 1.0, f64::MAX, f64::INFINITY, f64::NAN];
    let random = (0..600).map(|at| f64::from_bits(mix(at)));
    let doubles: Vec<_> = edges.into_iter().flat_map(|x| [x, -x]).chain(random).collect();
    // Each type decides the order of a third of the rows.
    let rows = (0..3).flat_map(|own| {
        doubles.iter().map(move |&x| {
            let [a, b, c] = [0, 1, 2].map(|column| if column == own { x } else { 0.0 });
            (f16::from_f64(a), b as f32, c)
        })
    });
    let mut wanted: Vec<_> = rows.collect();
    let (halves, (singles, doubles)): (Vec<_>, (Vec<_>, Vec<_>)) =
        wanted.iter().map(|&(a, b, c)| (a, (b, c))).unzip();
    let order = |a: f64, b: f64| match (a.is_nan(), b.is_nan()) {
        (false, false) => a.total_cmp(&b),
        (a, b) => a.cmp(&b),
    };
    wanted.sort_by(|a, b| {
        order(a.0.into(), b.0.into()).then(order(a.1.into(), b.1.into())).then(order(a.2, b.2))
    });
    let bits = |rows: Vec<(f16, f32, f64)>| -> Vec<_> {
        rows.into_iter().map(|(a, b, c)| (a.to_bits(), b.to_bits(), c.to_bits())).collect()
    };
    for dev in [cpu(), gpu()] {
        let key = kernel!(|a: f16, b: f32, c: f64| (a, b, c));
        let sorted = zip((&halves, &singles, &doubles)).sort_by_key(&dev, key).unwrap();
        assert_same(&dev, &bits(triples(sorted)), &bits(wanted.clone()));
    }
}

#[test]
fn a_key_may_loop_and_read_captures_and_the_columns_may_be_views() {
    let ranks: Vec<i64> = (0..16).map(|at| mix(at) as i64 >> (at * 4)).collect();
    let names: Vec<_> =
        (0..3001).map(|at| [0, 8, 16].map(|shift| (mix(at) >> shift) as u8)).collect();
    let ids: Vec<u16> = (0..3001).collect();
    let mut wanted: Vec<_> = names.iter().copied().zip(ids.iter().copied()).skip(1).collect();
    wanted.sort_by_key(|(name, _)| name.map(|letter| ranks[letter as usize % 16]));
    let key = kernel!(|name: [u8; 3], _id: u16| {
        let mut key = [0_i64; 3];
        for at in 0..3 {
            key[at] = ranks[name[at] as usize % 16];
        }
        key
    });
    for dev in [cpu(), gpu()] {
        let (names, ids) = (dev.upload(&names).unwrap(), dev.upload(&ids).unwrap());
        let plan = zip((names.slice(1..), ids.slice(1..)));
        assert_same(&dev, &pairs(plan.sort_by_key(&dev, key).unwrap()), &wanted);
        // This key cannot fault, so the sort reads the views where they lie.
        let (_, ids) = plan.sort_by_key(&dev, kernel!(|_name: [u8; 3], id: u16| !id)).unwrap();
        assert_same(&dev, &ids.to_vec().unwrap(), &(1..3001).rev().collect::<Vec<_>>());
    }
}
