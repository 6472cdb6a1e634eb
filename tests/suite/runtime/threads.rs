//! One device shared by many threads, and by rayon tasks.

use rayon::prelude::*;
use zipwise::prelude::*;

use super::{scrambled, unvalidated_gpu};
use crate::common::{cpu, devices, gpu};

#[test]
fn eight_threads_update_their_own_arrays_from_a_shared_one() {
    for (dev, launches) in [(cpu(), 10_000), (unvalidated_gpu(), 10_000), (gpu(), 200)] {
        let ones = dev.filled(8, 1u32).unwrap();
        let count = || {
            let mut own = dev.filled(8, 0u32).unwrap();
            for _ in 0..launches {
                let add = kernel!(|x: &mut u32, one: u32| *x = x.wrapping_add(one));
                zip((&mut own, &ones)).for_each(&dev, add).unwrap();
            }
            assert_eq!(own.to_vec().unwrap(), [launches; 8]);
        };
        std::thread::scope(|scope| (0..8).for_each(|_| drop(scope.spawn(count))));
    }
}

#[test]
fn threads_open_and_close_devices_at_once() {
    let cycle = || {
        for round in 0..3_u32 {
            let [dev, _] = [unvalidated_gpu(), unvalidated_gpu()];
            assert_eq!(dev.stats(), zipwise::Stats::default());
            assert_eq!(dev.upload(&[round]).unwrap().to_vec().unwrap(), [round]);
        }
    };
    std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(cycle))));
}

#[test]
fn a_fault_belongs_to_its_own_thread() {
    for dev in devices() {
        let divide = |thread: usize| {
            let mut divisors = [2u32; 40];
            let faults = thread % 2 == 1;
            divisors[thread] = if faults { 0 } else { 2 };
            for _ in 0..50 {
                let sum = zip((&divisors[..],)).map(kernel!(|d: u32| 6 / d)).sum(&dev);
                assert_eq!(
                    sum.map_err(|e| e.row()),
                    if faults { Err(Some(thread)) } else { Ok(120) }
                );
            }
        };
        std::thread::scope(|scope| {
            (0..6).for_each(|thread| drop(scope.spawn(move || divide(thread))))
        });
    }
}

#[test]
fn threads_write_neighbouring_bytes_of_host_memory() {
    for dev in devices() {
        let mut bytes = vec![0u8; 7 * 33];
        bytes.par_chunks_mut(33).enumerate().for_each(|(part, out)| {
            indices(33).map(kernel!(|i: usize| (33 * part + i) as u8)).write(&dev, out).unwrap();
        });
        assert!(bytes.into_iter().eq(0..231), "{dev}");
    }
}

/// The copies are large enough to be rayon jobs themselves, so workers steal whole calls while
/// they are inside others.
#[test]
fn rayon_tasks_stream_without_deadlock() {
    let data = scrambled(400_000);
    let total: u64 = data.iter().map(|&x| u64::from(x)).sum();
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        for dev in [cpu(), gpu()] {
            let task = |task: u64| {
                let array = dev.upload(&data).unwrap();
                let plan =
                    zip((&data, &array)).map(kernel!(|a: u32, b: u32| (a + b) as u64 + task));
                assert_eq!(plan.sum(&dev).unwrap(), 2 * total + task * data.len() as u64);
            };
            pool.install(|| (0..8).into_par_iter().for_each(task));
        }
    }
}
