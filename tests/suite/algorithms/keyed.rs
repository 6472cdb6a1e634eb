use zipwise::prelude::*;

use super::cases::{assert_same, for_cases, pairs, triples};
use super::model::Trees;
use super::scan::stir;
use crate::common::{devices, gpu, tight_gpu};

type Row = (u16, u64);

/// The scan, the total and the first row of each run of rows whose first columns are equal.
fn by_definition(rows: &[Option<Row>]) -> [Vec<Row>; 3] {
    let trees = Trees::new(rows.iter().copied(), |a: Row, b: Row| (a.0, stir(a.1, b.1)));
    let kept: Vec<_> =
        rows.iter().enumerate().filter_map(|(at, row)| Some((at, (*row)?))).collect();
    let runs: Vec<_> = kept.chunk_by(|a, b| a.1.0 == b.1.0).collect();
    let ends = runs.iter().skip(1).map(|next| next[0].0).chain([rows.len()]);
    let scans = runs.iter().flat_map(|run| run.iter().map(|row| trees.fold(run[0].0, row.0 + 1)));
    let totals = runs.iter().zip(ends).map(|(run, end)| trees.fold(run[0].0, end));
    [
        scans.flatten().collect(),
        totals.flatten().collect(),
        runs.iter().map(|run| run[0].1).collect(),
    ]
}

fn check(plan: impl Plan<Row = HList![u16, u64]> + Copy, rows: &[Option<Row>], on: &[Device]) {
    let [scans, totals, firsts] = by_definition(rows);
    // The key has several words, and straddles them.
    let key = kernel!(|key: u16, _value: u64| (key as u8 as f32, (key >> 8) as i8));
    let combine = kernel!(|a: (u16, u64), b: (u16, u64)| (a.0, stir(a.1, b.1)));
    for dev in on {
        assert_same(dev, &pairs(plan.scan_by_key(dev, key, combine).unwrap()), &scans);
        assert_same(dev, &pairs(plan.reduce_by_key(dev, key, combine).unwrap()), &totals);
        assert_same(dev, &pairs(plan.unique_by_key(dev, key).unwrap()), &firsts);
    }
}

#[test]
fn runs_of_equal_keys_are_combined_in_the_order_of_a_scan() {
    for_cases(|case| {
        let (keys, values) =
            (case.keys(|key| (key >> 48) as u16 & 0xc180), case.values(|bits| bits));
        // A third of the cases drop nothing, a third half, and a third almost everything.
        let above = [0, 1 << 63, u64::MAX / 64 * 63][(case.seed % 3) as usize];
        let row = |(&key, &value): (&u16, &u64)| (value >= above).then_some((key, value));
        let plan = zip((&keys, &values)).filter(kernel!(|_key: u16, value: u64| value >= above));
        check(plan, &keys.iter().zip(&values).map(row).collect::<Vec<_>>(), &devices());
        let all: Vec<_> = keys.iter().copied().zip(values.iter().copied()).map(Some).collect();
        check(zip((&keys, &values)), &all, &[gpu()]);
    });
}

#[test]
fn float_keys_are_equal_if_their_bits_are_or_both_are_nan() {
    let keys = vec![0.0, -0.0, -0.0, f32::NAN, f32::NAN, -f32::NAN, 1.0];
    for dev in devices() {
        let (_, lengths) = zip((&keys,))
            .map(kernel!(|key: f32| (key, 1_u32)))
            .reduce_by_key(
                &dev,
                kernel!(|key: f32, _count: u32| key),
                kernel!(|a: (f32, u32), b: (f32, u32)| (a.0, a.1 + b.1)),
            )
            .unwrap();
        assert_eq!(lengths.to_vec().unwrap(), [1, 2, 3, 1], "on {}", dev.name());
    }
}

#[test]
fn keys_and_the_columns_that_are_passed_on_may_be_long() {
    type Long = ([u32; 33], u64, [u16; 3]);
    let key = |run: usize| std::array::from_fn(|at| u32::from(at == run * 5 % 33));
    let rows: Vec<Long> =
        (0..1500).map(|at| (key(at * at / 9000), at as u64, [at as u16; 3])).collect();
    let combine = |a: Long, b: Long| (a.0, a.1 + b.1, b.2);
    let runs = rows.iter().copied().filter(|row| row.1 % 5 != 0).collect::<Vec<_>>();
    let runs = runs.chunk_by(|a, b| a.0 == b.0);
    let totals: Vec<_> = runs.flat_map(|run| run.iter().copied().reduce(combine)).collect();

    let (keys, counts, tags): (Vec<_>, Vec<_>, Vec<_>) = rows.into_iter().collect();
    let found = zip((&keys, &counts, &tags))
        .filter(kernel!(|_key: [u32; 33], count: u64, _tag: [u16; 3]| count % 5 != 0))
        .reduce_by_key(
            &tight_gpu(),
            kernel!(|key: [u32; 33], _count: u64, _tag: [u16; 3]| key),
            kernel!(|a: Long, b: Long| (a.0, a.1 + b.1, b.2)),
        );
    assert_same(&tight_gpu(), &triples(found.unwrap()), &totals);
}
