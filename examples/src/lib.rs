//! What the programs in `src/bin` share: arguments, checks, pictures and data.

pub mod measure;
pub mod picture;
pub mod problems;
pub mod tpch;

use std::fmt::{Debug, Display};
use std::ops::RangeInclusive;
use std::str::FromStr;

/// The result of a program, or of one of its steps.
pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The best device, after printing its name.
pub fn device() -> Result<zipwise::Device> {
    let dev = zipwise::Device::best()?;
    println!("Running on {}", dev.name());
    Ok(dev)
}

/// The command line's argument at `position`, counting from 1, or else `default`.
pub fn argument<T: FromStr<Err: Display>>(position: usize, name: &str, default: T) -> Result<T> {
    match std::env::args().nth(position) {
        Some(text) => Ok(text.parse().map_err(|why| format!("bad {name} `{text}`: {why}"))?),
        None => Ok(default),
    }
}

/// The first argument, which must be `within` a range, or else `default`.
pub fn size<T>(name: &str, default: T, within: RangeInclusive<T>) -> Result<T>
where
    T: FromStr<Err: Display> + Display + PartialOrd,
{
    let size = argument(1, name, default)?;
    if !within.contains(&size) {
        let (least, most) = within.into_inner();
        return Err(format!("the {name} {size} is not from {least} to {most}").into());
    }
    Ok(size)
}

/// Prints a value, or fails if it is not the expected one.
pub fn expect<T: PartialEq + Debug>(what: &str, got: T, expected: T) -> Result {
    if got != expected {
        return Err(format!("{what}: got {got:?}, expected {expected:?}").into());
    }
    println!("{what}: {got:?}");
    Ok(())
}

/// Prints a number, or fails if its relative error is above `tolerance`.
pub fn expect_close(what: &str, got: f64, expected: f64, tolerance: f64) -> Result {
    let close = (got - expected).abs() <= tolerance * expected.abs();
    expect(what, got, if close { got } else { expected })
}

/// Fails unless each number is the expected one, within `tolerance` times the sum of its size and
/// `floor`.
pub fn expect_all_close(
    what: &str,
    got: &[f32],
    expected: &[f32],
    (tolerance, floor): (f32, f32),
) -> Result {
    let close = |&(got, expected): &(&f32, &f32)| {
        (got - expected).abs() <= tolerance * (expected.abs() + floor)
    };
    expect(what, got.iter().zip(expected).filter(close).count(), expected.len().max(got.len()))
}
