//! Host data passes through a few pinned chunks, and long work reports progress.

use std::sync::{Arc, Mutex};

use zipwise::prelude::*;

use super::{increment, scrambled, staged_gpu};
use crate::common::{cpu, devices, fresh_gpu, options};

#[test]
fn data_larger_than_the_budget_streams_with_the_same_bits() {
    let (dev, budget) = (staged_gpu(), 1 << 20);
    dev.set_memory_budget(Some(budget)).unwrap();
    let a: Vec<f32> = scrambled(1_000_003).iter().map(|&x| x as f32 / 3.0).collect();
    let b: Vec<u8> = a.iter().map(|x| x.to_bits() as u8).collect();
    let plan = zip((&a, &b)).map(kernel!(|a: f32, b: u8| a * 0.1 + b as f32));

    assert!(plan.to_vec(&dev).unwrap() == plan.to_vec(&cpu()).unwrap());
    assert_eq!(plan.sum(&dev).unwrap().to_bits(), plan.sum(&cpu()).unwrap().to_bits());
    assert!(dev.stats().peak_bytes_held <= budget as u64);
}

#[test]
fn ten_times_the_rows_stream_in_the_same_memory() {
    let dev = staged_gpu();
    dev.set_memory_budget(Some(2 << 20)).unwrap();
    let mut host = vec![0_u32; 3_000_000];
    let peaks = [300_000, 3_000_000].map(|rows| {
        zip((&mut host[..rows],)).for_each(&dev, kernel!(|x: &mut u32| *x ^= 1)).unwrap();
        dev.stats().peak_bytes_held
    });
    assert_eq!(peaks[0], peaks[1]);
    assert!(host[..300_000] == [0; 300_000] && host[300_000..] == vec![1; 2_700_000]);
}

#[test]
fn host_and_device_columns_are_updated_together() {
    for dev in devices() {
        let mut host = scrambled(300_001);
        let mut device = dev.filled(host.len(), 5u32).unwrap();
        let swap = kernel!(|a: &mut u32, b: &mut u32| {
            let old = *a;
            *a = old + *b;
            *b = old;
        });
        zip((&mut host, &mut device)).for_each(&dev, swap).unwrap();
        let before = scrambled(host.len());
        assert!(host.iter().zip(&before).all(|(now, old)| *now == old + 5), "{dev}");
        assert!(device.to_vec().unwrap() == before, "{dev}");
    }
}

#[test]
fn host_memory_may_change_as_soon_as_a_call_returns() {
    for dev in devices() {
        let mut host = vec![0u32; 50_000];
        let mut arrays = Vec::new();
        for value in 0..8 {
            host.fill(value);
            arrays.push((value, dev.upload(&host).unwrap()));
            arrays.push((value, zip((&host,)).map(kernel!(|x: u32| x)).collect(&dev).unwrap()));
        }
        for (value, array) in arrays {
            assert!(array.to_vec().unwrap() == vec![value; host.len()], "{dev}");
        }
    }
}

#[test]
fn only_separate_memory_is_staged() {
    let data = scrambled(1 << 20);
    for dev in [fresh_gpu(options()), staged_gpu()] {
        assert!(dev.upload(&data).unwrap().to_vec().unwrap() == data);
        let stats = dev.stats();
        assert_eq!((stats.bytes_uploaded, stats.bytes_downloaded), (4 << 20, 4 << 20));
        assert_eq!(stats.peak_bytes_held == 4 << 20, dev.info().shares_host_memory);
    }
}

/// The rows that `work` reports done, after checking that they rise to `total`.
fn reports(dev: &Device, total: usize, work: impl FnOnce(&Device)) -> Vec<usize> {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = seen.clone();
    work(&dev.with_progress(move |done, of| log.lock().unwrap().push((done, of))));
    let (done, of): (Vec<usize>, Vec<usize>) = seen.lock().unwrap().iter().copied().unzip();
    assert!(of.iter().all(|&of| of == total), "{dev}: {of:?}");
    assert!(done.is_sorted() && done.last() == Some(&total), "{dev}: {done:?}");
    done
}

#[test]
fn progress_rises_to_the_total() {
    let host = scrambled(2_200_000);
    let rows = host.len();
    for dev in devices() {
        let mut array = dev.upload(&host).unwrap();
        let streamed = reports(&dev, rows, |dev| {
            assert_eq!(zip((&host,)).max(dev).unwrap(), host.iter().copied().max());
        });
        let resident = reports(&dev, rows, |dev| increment(dev, &mut array).unwrap());
        assert!(streamed.len() > 2 && resident.len() > 2, "{dev}: {streamed:?}, {resident:?}");
    }
}

#[test]
fn a_progress_callback_may_use_the_device() {
    for dev in devices() {
        let (inner, host) = (dev.clone(), scrambled(20_000));
        let calls = Arc::new(Mutex::new(dev.filled(1, 0u32).unwrap()));
        let counter = calls.clone();
        let watched = dev.with_progress(move |_, _| {
            increment(&inner, &mut counter.lock().unwrap()).unwrap();
            inner.sync().unwrap();
        });
        assert!(zip((&host,)).map(kernel!(|x: u32| x)).to_vec(&watched).unwrap() == host);
        assert!(calls.lock().unwrap().to_vec().unwrap()[0] > 0);
    }
}
