//! The scratch memory that the manual states, and the CPU's unsafe code.

use zipwise::prelude::*;

use super::cases::{Padded, assert_same, mix, pairs};
use crate::common::{cpu, fresh_gpu, options};

#[test]
fn scratch_memory_is_within_the_stated_bounds() {
    const ROWS: usize = 3 << 19;
    let (dev, bytes) = (fresh_gpu(options()), 4.0 * ROWS as f64);
    let keys = indices(ROWS).map(kernel!(|at: usize| (at as u32).wrapping_mul(40_503) & 0x0f0f));
    let keys = keys.collect(&dev).unwrap();
    // Beyond the input and the result, in sizes of the input. Peaks only rise, and so do these.
    let scratch = |result: Array<u32>| {
        let peak = dev.stats().peak_bytes_held as f64;
        assert_eq!(result.len(), ROWS);
        drop(result);
        dev.trim().unwrap();
        peak / bytes - 2.0
    };
    let plan = zip((&keys,));
    let scan = scratch(plan.scan(&dev, 0, kernel!(|a: u32, b: u32| a ^ b)).unwrap());
    let filter = scratch(plan.filter(kernel!(|key: u32| key < 1 << 16)).collect(&dev).unwrap());
    let sort = scratch(plan.sort_by_key(&dev, kernel!(|key: u32| key)).unwrap());
    assert!(scan < 0.04 && filter < 0.05 && (1.0..1.1).contains(&sort), "{scan} {filter} {sort}");
}

#[test]
fn cpu_memory_of_the_algorithms() {
    let (dev, len) = (cpu(), 3000);
    let structs: Vec<_> = (0..len as u64).map(|at| Padded::of(mix(at))).collect();
    let all = zip((indices(len), &structs));
    let plan = all.filter(kernel!(|at: usize, _row: Padded| at != 5));
    let mut wanted: Vec<_> = structs.iter().copied().enumerate().filter(|row| row.0 != 5).collect();
    assert_same(&dev, &pairs(plan.collect(&dev).unwrap()), &wanted);

    let (last, first) = (kernel!(|_a: (usize, Padded), b: (usize, Padded)| b), (7, structs[0]));
    let later = pairs(plan.exclusive_scan(&dev, first, last).unwrap());
    assert_same(&dev, &later, &[&[first], &wanted[..len - 2]].concat());
    assert_eq!(pairs(all.exclusive_scan(&dev, first, last).unwrap())[len - 1], wanted[len - 3]);

    let mut copy = vec![structs[5]; len];
    plan.scatter(&dev, &mut copy).unwrap();
    assert_same(&dev, &copy, &structs);

    wanted.sort_by_key(|row| row.1.tag);
    let sorted = plan.sort_by_key(&dev, kernel!(|_at: usize, row: Padded| row.tag)).unwrap();
    assert_same(&dev, &pairs(sorted), &wanted);
}
