//! Shows a long job's progress as a bar, while host data streams through the device.
//!
//! It counts the primes below a bound by trial division. Argument: the bound.

use indicatif::{ProgressBar, ProgressStyle};
use zipwise::prelude::*;
use zipwise_examples::{Result, argument, device, expect};

#[kernel_fn]
fn is_prime(n: u32) -> bool {
    let mut divisor = 2;
    while divisor <= n / divisor {
        if n / divisor * divisor == n {
            return false;
        }
        divisor += 1;
    }
    n >= 2
}

fn main() -> Result {
    let bound: u32 = argument(1, "bound", 50_000_000)?;
    let numbers: Vec<u32> = (0..bound).collect();

    let style =
        ProgressStyle::with_template("{wide_bar} {human_pos} of {human_len} rows, {eta} left")?;
    let bar = ProgressBar::no_length().with_style(style);
    let shown = bar.clone();
    let dev = device()?.with_progress(move |done, total| {
        shown.set_length(total as u64);
        shown.set_position(done as u64);
    });

    let primes = zip((&numbers,)).filter(kernel!(|n: u32| is_prime(n))).count(&dev)?;
    bar.abandon();
    expect("rows reported", bar.position(), bound.into())?;
    expect(&format!("primes below {bound}"), primes, sieve(bound as usize))
}

/// The same count by the sieve of Eratosthenes.
fn sieve(bound: usize) -> usize {
    let mut prime = vec![true; bound];
    for factor in 2..=bound.isqrt() {
        (factor * factor..bound).step_by(factor).for_each(|multiple| prime[multiple] = false);
    }
    prime.iter().skip(2).filter(|&&is| is).count()
}
