//! A struct cannot take a pointer into itself to a device, where the address would mean nothing.
//! zipwise refuses it at compile time. Indices do the same job, and mean the same everywhere.

use zipwise::prelude::*;
use zipwise_examples::{Result, device, expect};

/// Ten pairs, each of which refers to one rising and one falling number.
#[derive(Clone, Copy, Element)]
struct Pairs {
    rising: [i32; 10],
    falling: [i32; 10],
    pairs: [[usize; 2]; 10],
}

fn main() -> Result {
    println!("This is refused:\n\n{}", include_str!("../../refused/self_pointing.rs"));
    println!("{}", include_str!("../../refused/self_pointing.stderr"));

    let dev = device()?;
    let data = Pairs {
        rising: std::array::from_fn(|i| i as i32 + 1),
        falling: std::array::from_fn(|i| 10 - i as i32),
        pairs: std::array::from_fn(|i| [i, i]),
    };
    let sums = indices(10).map(kernel!(|i: usize| {
        let [first, second] = data.pairs[i];
        data.rising[first] + data.falling[second]
    }));
    expect("With indices, each pair's sum", sums.to_vec(&dev)?, vec![11; 10])?;
    expect("The total", sums.sum(&dev)?, 110)
}
