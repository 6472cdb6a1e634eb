//! Measures the error of each float function, and compares a device's bits with the CPU's.

mod catalog;
mod fast;
mod inputs;
mod measure;
mod real;
mod sweep;
#[cfg(test)]
mod tests;
mod truth;

use std::process::ExitCode;

use zipwise::Device;

use catalog::{Function, Listed};
use measure::{Samples, Verdict};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "usage: zipwise-accuracy MODE [NUMBER] [FUNCTION..]
  sample [COUNT]  every operation of f32 and f64 on seeded and hard arguments (default 10000000)
  sweep [STEP]    functions of one f32 on all 2^32 arguments, or on every STEPth exponent
  compare [STEP]  the same arguments, but only the device against the CPU, which is quicker
  fast [COUNT]    what fast math loses (default 10000000)
The device is the best GPU, or the one that ZIPWISE_DEVICE names.";

// SAFETY: long_double.c defines it with this signature.
unsafe extern "C" {
    safe fn long_double_digits() -> std::ffi::c_int;
}

/// Fails where `long double` is no reference for `f64`.
fn require_long_double() -> Result<()> {
    match long_double_digits() {
        64.. => Ok(()),
        digits => {
            Err(format!("this C compiler's long double has {digits} bits, and 64 are needed")
                .into())
        }
    }
}

/// The functions with these names, or all if there are none.
fn chosen<T: Listed>(names: &[String]) -> Result<Vec<Function<T>>> {
    let mut all: Vec<_> = T::exact().into_iter().chain(T::approximate()).collect();
    if let Some(name) = names.iter().find(|name| all.iter().all(|function| function.name != *name))
    {
        return Err(format!("there is no function `{name}`").into());
    }
    all.retain(|function| names.is_empty() || names.iter().any(|name| name == function.name));
    Ok(all)
}

/// Prints each verdict as it comes, and says whether all passed.
fn report(mut verdicts: impl Iterator<Item = Result<Verdict>>) -> Result<bool> {
    verdicts.try_fold(true, |passed, verdict| {
        let verdict = verdict?;
        println!("{verdict}");
        Ok(passed && verdict.passed)
    })
}

fn sample<T: Listed>(dev: &Device, count: u32, functions: &[Function<T>]) -> Result<bool> {
    let samples = Samples::new(dev, count.into())?;
    report(functions.iter().map(|function| Ok(samples.measure(function)?.verdict(function))))
}

fn sweep(dev: &Device, step: u32, measures: bool, names: &[String]) -> Result<bool> {
    let mut functions = chosen::<f32>(names)?;
    if let Some(function) =
        functions.iter().find(|function| function.arity > 1 && !names.is_empty())
    {
        return Err(format!("`{}` has too many arguments to sweep", function.name).into());
    }
    let by_default = |function: &Function<f32>| {
        function.bound > 0.0 || ["sqrt", "recip"].contains(&function.name)
    };
    functions.retain(|function| !names.is_empty() || function.arity == 1 && by_default(function));
    report(functions.iter().map(|function| {
        Ok(sweep::sweep(dev, function, step as usize, measures)?.verdict(function))
    }))
}

fn run(arguments: &[String]) -> Result<bool> {
    let (mode, rest) = arguments.split_first().ok_or(USAGE)?;
    let number = rest.first().and_then(|text| text.parse::<std::num::NonZeroU32>().ok());
    let names = &rest[usize::from(number.is_some())..];
    let number_or = |default| number.map_or(default, u32::from);
    let count = number_or(10_000_000);
    let dev = Device::best()?;
    println!("{} ({})", dev.name(), dev.info().driver);
    match mode.as_str() {
        "sample" => {
            require_long_double()?;
            let single = sample::<f32>(&dev, count, &chosen(names)?)?;
            Ok((!dev.info().supports_f64 || sample::<f64>(&dev, count, &chosen(names)?)?) && single)
        }
        "sweep" | "compare" => sweep(&dev, number_or(1), mode == "sweep", names),
        "fast" if names.is_empty() => {
            for fast::Loss { name, range: [low, high], ulps, error } in fast::losses(&dev, count)? {
                println!("{name:<10}{low:>6} to {high:<4}{ulps:>12.1} ULP, error {error:.1e}");
            }
            Ok(true)
        }
        _ => Err(USAGE.into()),
    }
}

fn main() -> ExitCode {
    match run(&std::env::args().skip(1).collect::<Vec<_>>()) {
        Ok(true) => return ExitCode::SUCCESS,
        Ok(false) => eprintln!("some functions failed"),
        Err(error) => eprintln!("{error}"),
    }
    ExitCode::FAILURE
}
