use zipwise::prelude::*;

use super::cases::{Padded, assert_same, for_cases};
use crate::common::devices;

#[test]
fn a_histogram_counts_the_kept_rows() {
    for_cases(|case| {
        let (keys, keep) = (case.keys(|key| (key >> 32) as u32), case.values(|bits| bits & 7 != 0));
        // Few bins are counted in shared memory, and very many lie in several allocations.
        for bins in [1 + case.seed as u32 % 256, 4096, 40_001] {
            let mut wanted = vec![0; bins as usize];
            (0..case.len())
                .for_each(|at| wanted[(keys[at] % bins) as usize] += usize::from(keep[at]));
            let plan = zip((&keys, &keep)).filter(kernel!(|_key: u32, keep: bool| keep));
            for dev in devices() {
                let bin = kernel!(|key: u32, _keep: bool| key % bins);
                let counts = plan.histogram(&dev, bins as usize, bin).unwrap();
                assert_same(&dev, &counts.to_vec().unwrap(), &wanted);
            }
        }
    });
}

#[test]
fn the_highest_source_row_wins_a_scatter() {
    for_cases(|case| {
        let len = 1 + case.len() / (1 + case.seed as usize % 3);
        let (places, structs) =
            (case.keys(|key| (((key >> 32) * len as u64) >> 32) as u32), case.values(Padded::of));
        let mut wanted = (vec![Padded::of(1); len], vec![usize::MAX; len + 1]);
        for at in (0..case.len()).filter(|&at| structs[at].flag) {
            (wanted.0[places[at] as usize], wanted.1[places[at] as usize + 1]) = (structs[at], at);
        }
        let plan = zip((&places, &structs, indices(case.len())))
            .filter(kernel!(|_place: u32, row: Padded, _at: usize| row.flag));
        for dev in devices() {
            let (mut host, mut array) =
                (vec![Padded::of(1); len], dev.upload(&vec![usize::MAX; len + 1]).unwrap());
            plan.scatter(&dev, (&mut host, array.slice_mut(1..))).unwrap();
            assert_same(&dev, &host, &wanted.0);
            assert_same(&dev, &array.to_vec().unwrap(), &wanted.1);
        }
    });
}

#[test]
fn a_scatter_of_bytes_reaches_every_window() {
    let (rows, len) = (70_000, 30_011);
    let mut wanted = vec![0_u8; len];
    (0..rows).for_each(|at| wanted[at * 7 % len] = (at / 300) as u8);
    for dev in devices() {
        let mut bytes = vec![0_u8; len];
        let plan = indices(rows).map(kernel!(|at: usize| (at * 7 % len, (at / 300) as u8)));
        plan.scatter(&dev, &mut bytes).unwrap();
        assert_same(&dev, &bytes, &wanted);
    }
}

#[test]
fn partition_point_is_that_of_std() {
    for_cases(|case| {
        let (mut table, wanted) = (case.keys(|key| (key >> 54) as u16), 0..1025_u16);
        table.sort_unstable();
        let bounds =
            |x| (table.partition_point(|&item| item < x), table.partition_point(|&item| item <= x));
        let wanted: (Vec<_>, Vec<_>) = wanted.map(bounds).unzip();
        let plan = indices(1025).map(kernel!(|at: usize| {
            let x = at as u16;
            (table.partition_point(|&item| item < x), table.partition_point(|&item| item <= x))
        }));
        for dev in devices() {
            assert!(plan.to_vec(&dev).unwrap() == wanted, "on {}", dev.name());
        }
    });
}
