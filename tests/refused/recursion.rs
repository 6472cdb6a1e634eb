use zipwise::prelude::*;

#[kernel_fn]
fn factorial(n: u64) -> u64 {
    if n == 0 { 1 } else { n * factorial(n - 1) }
}

#[kernel_fn]
fn is_even(n: u32) -> bool {
    n == 0 || is_odd(n - 1)
}

#[kernel_fn]
fn is_odd(n: u32) -> bool {
    n != 0 && is_even(n - 1)
}

fn main() {
    kernel!(|n: u64| factorial(n));
}
