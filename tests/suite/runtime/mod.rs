//! The runtime's promises: any size, streaming, memory, the queue, threads and failures.

mod devices;
mod disguises;
mod drivers;
mod failures;
mod memory;
mod sizes;
mod spans;
mod streaming;
mod survival;
mod threads;

use zipwise::__private::testing::Options;
use zipwise::prelude::*;

use crate::common::{fresh_gpu, options};

/// Numbers that differ from row to row, so that a misplaced piece shows.
fn scrambled(rows: usize) -> Vec<u32> {
    (0..rows as u32).map(|i| i.wrapping_mul(0x9e37_79b1) >> 8).collect()
}

/// A device of the test's own that stages transfers, as a discrete GPU does.
fn staged_gpu() -> Device {
    fresh_gpu(Options { staged: true, ..options() })
}

/// A device of the test's own, without the layers, which cost more than a small launch does.
fn unvalidated_gpu() -> Device {
    fresh_gpu(Options { validate: false, ..options() })
}

/// Adds 1 to each element. It cannot fault, so it is queued.
fn increment(dev: &Device, array: &mut Array<u32>) -> Result<(), zipwise::Error> {
    zip((array,)).for_each(dev, kernel!(|x: &mut u32| *x = x.wrapping_add(1)))
}
