//! Results that stay on the device.

use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake};
use std::thread::{self, Thread};

use zipwise::prelude::*;

use super::cases::{long, random};
use super::model::tree;
use super::scan::stir;
use crate::common::devices;

/// The smallest executor.
fn block_on<T>(future: impl Future<Output = T>) -> T {
    struct Unpark(Thread);

    impl Wake for Unpark {
        fn wake(self: Arc<Self>) {
            self.0.unpark();
        }
    }

    let (waker, mut future) = (Arc::new(Unpark(thread::current())).into(), pin!(future));
    loop {
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(value) => return value,
            Poll::Pending => thread::park(),
        }
    }
}

#[test]
fn a_later_result_is_the_same_whether_waited_for_or_awaited() {
    let words = random(long(5000), 1, |bits| bits);
    for dev in devices() {
        let array = dev.upload(&words).unwrap();
        let combine = kernel!(|a: u64, b: u64| stir(a, b));
        let root = zip(&array).reduce_later(&dev, 7, combine).unwrap();
        assert_eq!(root.wait().ok(), tree(&words, &stir));
        assert_eq!(block_on(root).ok(), tree(&words, &stir));
        let none =
            zip(&array).filter(kernel!(|word: u64| word == 1)).reduce_later(&dev, 7, combine);
        assert_eq!(none.unwrap().wait(), Ok(7));
        assert_eq!(zip((array.slice(..0),)).reduce_later(&dev, 7, combine).unwrap().wait(), Ok(7));

        let floats = zip(&array).map(kernel!(|word: u64| (word as f32, [word as u8 as f64; 2])));
        assert_eq!(floats.sum_later(&dev).unwrap().wait(), floats.sum(&dev));
        block_on(async { dev.pending().await }).unwrap();
    }
}

#[test]
fn a_fault_reaches_whoever_waits() {
    for dev in devices() {
        let shares =
            indices(100).map(kernel!(|at: usize| (7 / (at ^ 42)) as f32)).sum_later(&dev).unwrap();
        assert_eq!(shares.wait().unwrap_err().row(), Some(42));
        assert_eq!(block_on(shares).unwrap_err().kind(), ErrorKind::DivideByZero);
        let total = zip((&[200_u8, 100],)).sum_later(&dev).unwrap();
        assert_eq!(total.wait().unwrap_err().kind(), ErrorKind::Overflow);
        let unequal = zip((&[1.0_f32], &[1.0_f32, 2.0])).sum_later(&dev);
        assert_eq!(unequal.unwrap_err().kind(), ErrorKind::LengthMismatch);
    }
}

#[test]
fn a_kernel_reads_a_later_result() {
    let values = random(3000, 2, |bits| (bits % 1000) as f32);
    for dev in devices() {
        let array = dev.upload(&values).unwrap();
        let moments = zip(&array).map(kernel!(|x: f32| (x, [x * x, 1.0], x as u64)));
        let (sum, [squares, count], whole) = moments.sum(&dev).unwrap();
        let (total, all) = (zip(&array).sum_later(&dev).unwrap(), moments.sum_later(&dev).unwrap());
        let scaled = zip(&array).map(kernel!(|x: f32| {
            let (_, [squares, count], whole) = all.get();
            x / total.get() + squares / count + whole as f32
        }));
        let expected = values.iter().map(|x| x / sum + squares / count + whole as f32);
        assert_eq!(scaled.to_vec(&dev).unwrap(), Vec::from_iter(expected));
        assert!(scaled.cross_check(&dev).unwrap().passed());

        let faulted = indices(9).map(kernel!(|at: usize| 7 / (at ^ 4))).sum_later(&dev).unwrap();
        let error = indices(3).map(kernel!(|at: usize| at + faulted.get())).to_vec(&dev);
        assert_eq!(error, Err(faulted.wait().unwrap_err()));
    }
}
