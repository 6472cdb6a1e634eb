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

#[test]
fn a_filter_holds_little_more_than_it_keeps_whatever_the_last_call_kept() {
    const ROWS: usize = 1 << 18;
    let dev = fresh_gpu(options());
    for step in [1, 1000, 900, 3, 2] {
        let plan = indices(ROWS).filter(kernel!(|at: usize| at % step == 0));
        let kept = plan.map(kernel!(|at: usize| [at; 3])).collect(&dev).unwrap();
        dev.trim().unwrap();
        let (held, bytes) = (dev.stats().bytes_held as usize, 24 * kept.len());
        assert!(held <= bytes / 2 * 3 + (32 << 10), "{held} bytes are held for {bytes}");
        let wanted: Vec<_> = (0..ROWS).step_by(step).map(|at| [at; 3]).collect();
        assert_same(&dev, &kept.to_vec().unwrap(), &wanted);
    }
}

#[test]
fn a_filter_needs_memory_only_for_the_rows_that_it_keeps() {
    const ROWS: usize = 1 << 19;
    let dev = fresh_gpu(options());
    dev.set_memory_budget(Some(1 << 20)).unwrap();
    let every = |step: usize| indices(ROWS).filter(kernel!(move |at: usize| at % step == 0));
    assert_eq!(every(2).collect(&dev).unwrap_err().kind(), ErrorKind::OutOfMemory);
    for step in [1000, 6] {
        let wanted: Vec<_> = (0..ROWS).step_by(step).collect();
        assert_same(&dev, &every(step).collect(&dev).unwrap().to_vec().unwrap(), &wanted);
    }
}
