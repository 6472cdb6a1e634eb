//! Consts and statics from another module or crate work in a kernel as they do anywhere.

use zipwise::prelude::*;
use zipwise_examples::tpch::START_OF_1995;
use zipwise_examples::{Result, device, expect};

mod settings {
    pub(crate) const BOUND: u32 = 7;
    pub(crate) static PRIMES: [u32; 4] = [2, 3, 5, 7];
}

fn main() -> Result {
    let dev = device()?;

    let triangle = indices(1).map(kernel!(|_: usize| {
        let mut sum = 0;
        for i in 0..settings::BOUND {
            sum += i;
        }
        sum
    }));
    expect("The sum of 0..BOUND", triangle.to_vec(&dev)?, vec![21])?;

    let primes = indices(4).map(kernel!(|i: usize| settings::PRIMES[i]));
    expect("A static table", primes.to_vec(&dev)?, vec![2, 3, 5, 7])?;

    let days = indices(2).map(kernel!(|i: usize| START_OF_1995 + i as i32));
    expect("A const from another crate", days.to_vec(&dev)?, vec![9131, 9132])
}
