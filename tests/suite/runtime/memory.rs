//! Pools, budgets, running out, and leaks.

use zipwise::ErrorKind;
use zipwise::prelude::*;

use super::{increment, scrambled, staged_gpu, unvalidated_gpu};
use crate::common::child::passes_with;
use crate::common::{cpu, devices, fresh_gpu, options};

#[test]
fn an_impossible_size_is_a_prompt_error_with_the_bytes() {
    for dev in devices() {
        let kept = dev.upload(&[1u32, 2, 3]).unwrap();
        let copy = kernel!(|i: usize| i as u32);
        let errors = [
            dev.filled(1 << 50, 0u32).map(drop),
            indices(1 << 50).map(copy).collect(&dev).map(drop),
            indices(1 << 50).map(copy).to_vec(&dev).map(drop),
        ];
        for error in errors.map(Result::unwrap_err) {
            assert_eq!(error.kind(), ErrorKind::OutOfMemory);
            assert!(error.to_string().contains("4503599627370496 bytes"), "{error}");
        }
        for len in [usize::MAX, usize::MAX / 4, usize::MAX / 8] {
            assert_eq!(dev.filled(len, 0u32).unwrap_err().kind(), ErrorKind::OutOfMemory);
        }
        assert_eq!(kept.to_vec().unwrap(), [1, 2, 3]);
    }
}

#[test]
fn a_budget_refuses_more_and_keeps_what_is_there() {
    let dev = staged_gpu();
    dev.set_memory_budget(Some(8 << 20)).unwrap();
    let data = scrambled(1_500_000);
    let first = dev.upload(&data).unwrap();

    let error = dev.upload(&data).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::OutOfMemory);
    let message = error.to_string();
    assert!(
        message.contains("6000000 bytes") && message.contains("budget is 8388608"),
        "{message}"
    );
    assert!(first.to_vec().unwrap() == data);
    assert!(dev.stats().peak_bytes_held <= 8 << 20);

    dev.set_memory_budget(None).unwrap();
    assert_eq!(dev.upload(&data).unwrap().len(), data.len());
}

#[test]
fn pools_give_way_to_arrays_of_other_sizes() {
    let dev = fresh_gpu(options());
    dev.set_memory_budget(Some(4 << 20)).unwrap();
    for (count, len) in [(1, 900_000), (700, 1024), (3, 300_000), (1, 1_000_000), (30, 25_000)] {
        let arrays: Vec<_> = (0..count).map(|k| dev.filled(len, k as u32).unwrap()).collect();
        assert_eq!(arrays[count - 1].slice(len - 1..).to_vec().unwrap(), [count as u32 - 1]);
    }
    assert!(dev.stats().peak_bytes_held <= 4 << 20);
}

#[test]
fn dropped_arrays_are_reused_and_trim_frees_them() {
    let dev = fresh_gpu(options());
    drop(dev.filled(1 << 21, 1u32).unwrap());
    let held = dev.stats().bytes_held;
    assert!(held >= 8 << 20);
    for _ in 0..5 {
        drop(dev.filled(1 << 21, 1u32).unwrap());
    }
    assert_eq!(dev.stats().peak_bytes_held, held);
    dev.trim().unwrap();
    assert_eq!(dev.stats().bytes_held, 0);
}

#[test]
fn queued_work_keeps_dropped_arrays_alive() {
    for dev in devices() {
        let mut array = dev.filled(5_000, 0u32).unwrap();
        for step in 0..150 {
            let ones = dev.filled(5_000, 1u32).unwrap();
            let add = kernel!(|a: u32, b: u32| a.wrapping_add(b));
            array = zip((&array, &ones)).map(add).collect(&dev).unwrap();
            drop(ones);
            drop(dev.upload(&[u32::MAX; 5_000]).unwrap());
            if step % 50 == 25 {
                dev.trim().unwrap();
            }
        }
        assert!(array.to_vec().unwrap() == [150; 5_000], "{dev}");
    }
}

#[test]
fn a_thousand_captured_values_share_one_pipeline() {
    let dev = fresh_gpu(options());
    let mut x = dev.upload(&[0u32; 3]).unwrap();
    for step in 0..1_000u32 {
        zip((&mut x,)).for_each(&dev, kernel!(|x: &mut u32| *x = x.wrapping_add(step))).unwrap();
    }
    assert_eq!(x.to_vec().unwrap(), [499_500; 3]);
    assert_eq!((dev.stats().pipelines_built, dev.stats().dispatches), (1, 1_000));
}

/// The bytes of this process that are in memory, where the system tells.
fn resident_bytes() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
    line.map_or(0, |line| line.split_whitespace().next().unwrap().parse::<usize>().unwrap() << 10)
}

fn launches_leave_memory_flat(read_back: bool) {
    for dev in [cpu(), unvalidated_gpu()] {
        // Without a budget, the context that keeps a card awake would be made meanwhile.
        dev.set_memory_budget(Some(1 << 30)).unwrap();
        let mut x = dev.filled(16, 0u32).unwrap();
        let mut samples = Vec::new();
        for launch in 1..=100_000 {
            increment(&dev, &mut x).unwrap();
            if read_back {
                assert_eq!(x.to_vec().unwrap()[15], launch);
            }
            if launch % 10_000 == 0 {
                samples.push((dev.stats().bytes_held, resident_bytes()));
            }
        }
        assert_eq!(samples[9].0, samples[0].0, "{dev}");
        // The process grows by a step whenever the queue is deeper than ever before. A leak grows
        // it all the time: one of 8 bytes per launch exceeds this margin in every interval.
        let grew = samples.windows(2).filter(|pair| pair[1].1 > pair[0].1 + (64 << 10));
        assert!(grew.count() < 6, "{dev}: {samples:?}");
        assert_eq!(x.to_vec().unwrap(), [100_000; 16]);
    }
}

#[test]
fn queued_launches_leave_memory_flat() {
    passes_with(&[], || launches_leave_memory_flat(false));
}

#[test]
fn launches_that_are_read_back_leave_memory_flat() {
    passes_with(&[], || launches_leave_memory_flat(true));
}
