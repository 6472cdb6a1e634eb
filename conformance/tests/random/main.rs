//! Random kernels give Rust's values and faults. The build script writes them.

mod items;

use std::sync::Mutex;
use std::thread;

use items::{Device, Input, Words};
use zipwise_conformance::{Case, Rng, Tally, hold, samples};

#[allow(warnings, arithmetic_overflow, overflowing_literals, unconditional_panic, clippy::all)]
mod rust {
    include!(concat!(env!("OUT_DIR"), "/rust.rs"));
}

#[allow(warnings, arithmetic_overflow, overflowing_literals, unconditional_panic, clippy::all)]
mod kernels {
    include!(concat!(env!("OUT_DIR"), "/kernels.rs"));
}

/// A seed, its code untouched, and its code as a kernel.
type Entry = (u64, fn(Input, &[i32], u16) -> u64, fn(&Device, &[Input], &[i32], u16) -> Words);

const KERNELS: &[Entry] = include!(concat!(env!("OUT_DIR"), "/list.rs"));

fn run(&(seed, rust, kernel): &Entry) -> Tally {
    let mut rng = Rng(seed);
    let (inputs, table) = (samples::<Input>(&mut rng, 200), samples::<i32>(&mut rng, 7));
    let gain = rng.magnitude(16) as u16;
    hold(&Case {
        name: &format!("seed{seed} of {}/kernels.rs", env!("OUT_DIR")),
        rows: inputs.len(),
        show: &|row| format!("{:?}", inputs[row]),
        rust: &|row| rust(inputs[row], &table, gain),
        kernel: &|dev, rows| {
            kernel(dev, &Vec::from_iter(rows.iter().map(|&row| inputs[row])), &table, gain)
        },
    })
}

#[test]
fn random_kernels_mean_what_rust_means() {
    let only = std::env::var("ZIPWISE_ONLY").ok();
    let is_named = |seed: u64| {
        only.as_ref().is_none_or(|only| only.split(' ').any(|word| word.parse() == Ok(seed)))
    };
    let chosen = Vec::from_iter(KERNELS.iter().filter(|entry| is_named(entry.0)));
    let (waiting, tallies) = (Mutex::new(chosen.iter()), Mutex::new(Vec::new()));
    let next = || waiting.lock().unwrap().next();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().unwrap().get() {
            scope.spawn(|| {
                for entry in std::iter::from_fn(next) {
                    let tally = std::panic::catch_unwind(|| run(entry));
                    tallies.lock().unwrap().extend(tally);
                }
            });
        }
    });
    let tallies = tallies.into_inner().unwrap();
    let count = |test: fn(&Tally) -> bool| tallies.iter().filter(|tally| test(tally)).count();
    let (all, valued, faulting) = (chosen.len(), count(|t| t.values > 0), count(|t| t.faults > 0));
    println!("{} of {all} agree; {valued} have values, and {faulting} have faults", tallies.len());
    assert_eq!(tallies.len(), all, "some kernels differ from Rust");
    assert!(all < 100 || (valued >= all * 8 / 10 && faulting >= all / 10), "the mix is too thin");
}
