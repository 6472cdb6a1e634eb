//! Nothing that safe code does crashes or hangs the process.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use zipwise::ErrorKind;
use zipwise::prelude::*;

use super::{scrambled, staged_gpu, unvalidated_gpu};
use crate::common::child::{output_of, passes_with};
use crate::common::{cpu, gpu};

const HUGE: usize = 1 << 60;

#[test]
fn a_process_may_exit_while_another_thread_compiles() {
    let cases = [("open", "return"), ("sort", "return"), ("sort", "exit"), ("run", "return")];
    for (during, how) in cases {
        let caches = [("MESA_SHADER_CACHE_DISABLE", "true"), ("__GL_SHADER_DISK_CACHE", "0")];
        let output = output_of(&[("DURING", during), ("HOW", how), caches[0], caches[1]], || {
            let (stages, reached) = mpsc::channel();
            std::thread::spawn(move || {
                let _ = stages.send("open");
                let (dev, keys) = (Device::vulkan().unwrap(), scrambled(50_000));
                let _ = stages.send("sort");
                loop {
                    zip((&keys,)).sort_by_key(&dev, kernel!(|key: u32| key)).unwrap();
                    let _ = stages.send("run");
                }
            });
            reached.iter().find(|&stage| stage == during).unwrap();
            std::thread::sleep(Duration::from_millis(40));
            if how == "exit" {
                std::process::exit(0);
            }
        });
        let is_clean =
            |output: &std::process::Output| output.status.success() && output.stderr.is_empty();
        assert!(output.as_ref().is_none_or(is_clean), "{how} during {during}: {output:?}");
    }
}

#[test]
fn an_early_fault_ends_a_huge_call() {
    let rows = indices(HUGE).map(kernel!(|i: usize| 7 / (i ^ 1000)));
    // The second row of all overflows when it is combined, long before a row faults by itself.
    let sums = rows.map(kernel!(|n: usize| n | 1 << 63));
    for dev in [cpu(), gpu()] {
        let errors = [
            rows.for_each(&dev, kernel!(|_: usize| ())),
            rows.sum(&dev).map(drop),
            rows.reduce(&dev, 0, kernel!(|a: usize, b: usize| a ^ b)).map(drop),
            rows.histogram(&dev, 8, kernel!(|n: usize| n)).map(drop),
        ];
        for error in errors.map(Result::unwrap_err) {
            assert_eq!((error.kind(), error.row()), (ErrorKind::DivideByZero, Some(1000)), "{dev}");
        }
        let add = kernel!(|a: usize, b: usize| a.checked_add(b).unwrap());
        assert_eq!(sums.reduce(&dev, 0, add).unwrap_err().row(), Some(1), "{dev}");
    }
}

#[test]
fn an_impossible_result_is_refused_at_once() {
    let (key, last) = (kernel!(|i: usize| i / 8), kernel!(|_: usize, b: usize| b));
    for dev in [cpu(), gpu()] {
        let errors = [
            indices(HUGE).scan_by_key(&dev, key, last).map(drop),
            indices(HUGE).scan(&dev, 0, last).map(drop),
            indices(HUGE).sort_by_key(&dev, key).map(drop),
        ];
        for error in errors.map(Result::unwrap_err) {
            assert_eq!(error.kind(), ErrorKind::OutOfMemory, "{dev}: {error}");
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_filter_ends_when_it_runs_out_of_memory() {
    passes_with(&[], || {
        let wide = indices(HUGE).map(kernel!(|i: usize| [i; 16]));
        let all = wide.filter(kernel!(|row: [usize; 16]| row[0] != 5));
        let dev = unvalidated_gpu();
        dev.set_memory_budget(Some(32 << 20)).unwrap();
        assert_eq!(all.collect(&dev).unwrap_err().kind(), ErrorKind::OutOfMemory);

        // Start rayon's threads, and then allow the process little more than it has.
        indices(1 << 20).sum(&cpu()).unwrap();
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        let mut words = status.split_whitespace().skip_while(|&word| word != "VmData:");
        let most = (words.nth(1).unwrap().parse::<u64>().unwrap() << 10) + (64 << 20);
        let arguments = [format!("--pid={}", std::process::id()), format!("--data={most}")];
        assert!(std::process::Command::new("prlimit").args(arguments).status().unwrap().success());
        assert_eq!(all.collect(&cpu()).unwrap_err().kind(), ErrorKind::OutOfMemory);
    });
}

#[test]
fn threads_that_share_a_budget_take_turns() {
    let (dev, data) = (staged_gpu(), scrambled(500_000));
    dev.set_memory_budget(Some(4 << 20)).unwrap();
    let flipped: Vec<u32> = data.iter().map(|x| !x).collect();
    let stream = || {
        assert!(zip((&data,)).map(kernel!(|x: u32| !x)).to_vec(&dev).unwrap() == flipped);
        // Its copy of the table takes half of the budget.
        let ends = indices(2).map(kernel!(|i: usize| data[i * 499_999]));
        assert_eq!(ends.to_vec(&dev).unwrap(), [data[0], data[499_999]]);
    };
    std::thread::scope(|scope| (0..16).for_each(|_| drop(scope.spawn(stream))));
    assert!(dev.stats().peak_bytes_held <= 4 << 20);
}

#[test]
fn a_callback_may_wait_for_another_threads_call_under_a_budget() {
    let dev = staged_gpu();
    dev.set_memory_budget(Some(64 << 20)).unwrap();
    let other = dev.clone();
    let waiting = dev.with_progress(move |done, total| {
        if done == total {
            let sum = std::thread::scope(|scope| scope.spawn(|| indices(4).sum(&other)).join());
            assert_eq!(sum.unwrap().unwrap(), 6);
        }
    });
    assert_eq!(indices(5).sum(&waiting).unwrap(), 10);
}

#[test]
fn work_of_unknown_length_is_cut_and_keeps_its_bits() {
    let (rows, rounds) = (40_000, 3_u32);
    let plan = indices(rows).map(kernel!(|i: usize| {
        let mut x = i as f32;
        for _ in 0..rounds {
            x = x * 0.9 + 0.1;
        }
        x
    }));
    let dev = unvalidated_gpu();
    let array = plan.collect(&dev).unwrap();
    assert!(dev.stats().dispatches > 1, "nothing told the device that these rows are quick");
    assert!(array.to_vec().unwrap() == plan.to_vec(&cpu()).unwrap());

    let first = Arc::new(AtomicUsize::new(usize::MAX));
    let seen = first.clone();
    let reporting = dev.with_progress(move |done, _| _ = seen.fetch_min(done, Ordering::Relaxed));
    assert_eq!(plan.sum(&reporting).unwrap(), plan.sum(&cpu()).unwrap());
    assert!(first.load(Ordering::Relaxed) < rows);
}
