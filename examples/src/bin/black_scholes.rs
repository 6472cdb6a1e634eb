//! Prices European options with the Black-Scholes formula: a call and a put for each row.
//!
//! Arguments: the number of options.

use std::time::Instant;

use zipwise::math::erf;
use zipwise::prelude::*;
use zipwise::random::Philox;
use zipwise_examples::{Result, argument, device};

const RATE: f32 = 0.02;
const VOLATILITY: f32 = 0.3;
/// The greatest error of all calls together, relative to their total.
const TOLERANCE: f64 = 1e-6;

#[kernel_fn]
fn normal_cdf(x: f32) -> f32 {
    0.5 + 0.5 * erf(x * std::f32::consts::FRAC_1_SQRT_2)
}

#[kernel_fn]
fn call_and_put(price: f32, strike: f32, years: f32) -> (f32, f32) {
    let spread = VOLATILITY * years.sqrt();
    let d1 = ((price / strike).ln() + RATE * years) / spread + 0.5 * spread;
    let discounted = strike * (-RATE * years).exp();
    let call = price * normal_cdf(d1) - discounted * normal_cdf(d1 - spread);
    (call, call + discounted - price)
}

/// The call in `f64`.
fn reference_call(price: f64, strike: f64, years: f64) -> f64 {
    let (rate, variance) = (0.02, 0.09 * years);
    let forward = price * (rate * years).exp();
    let cdf = |half: f64| {
        (1.0 + erf(((forward / strike).ln() + half * variance) / (2.0 * variance).sqrt())) / 2.0
    };
    price * (cdf(0.5) - strike / forward * cdf(-0.5))
}

fn main() -> Result {
    let count = argument(1, "number of options", 4_000_000_usize)?;
    let dev = device()?;
    let (prices, strikes, years) = indices(count)
        .map(kernel!(|row: usize| {
            let mut random = Philox::new(1973, row as u64);
            let (a, b, c) = (random.uniform_f32(), random.uniform_f32(), random.uniform_f32());
            (5.0 + 25.0 * a, 1.0 + 99.0 * b, 0.25 + 9.75 * c)
        }))
        .collect(&dev)?;
    let options = zip((&prices, &strikes, &years))
        .map(kernel!(|price: f32, strike: f32, years: f32| call_and_put(price, strike, years)));

    let report = options.cross_check(&dev)?;
    println!("{report}");
    if !report.passed() {
        return Err("the device and the CPU disagree".into());
    }

    let terms = prices.to_vec()?.into_iter().zip(strikes.to_vec()?).zip(years.to_vec()?);
    let truth: Vec<f64> =
        terms.map(|((p, s), y)| reference_call(p.into(), s.into(), y.into())).collect();
    let (mut calls, mut puts) = options.collect(&dev)?;
    dev.sync()?;
    let start = Instant::now();
    options.write(&dev, (&mut calls, &mut puts))?;
    dev.sync()?;
    println!("{count} calls and puts in {:.2?}", start.elapsed());

    let (fast_calls, _) = options.fast_math().to_vec(&dev)?;
    println!(
        "Relative L1 error of the calls with fast math: {:.1e}",
        l1_error(&fast_calls, &truth)
    );
    let error = l1_error(&calls.to_vec()?, &truth);
    println!("Relative L1 error of the calls: {error:.1e}");
    if error <= TOLERANCE {
        Ok(())
    } else {
        Err(format!("the error is above {TOLERANCE:e}").into())
    }
}

fn l1_error(found: &[f32], truth: &[f64]) -> f64 {
    let misses = found.iter().zip(truth).map(|(&found, truth)| (f64::from(found) - truth).abs());
    misses.sum::<f64>() / truth.iter().sum::<f64>().max(f64::MIN_POSITIVE)
}
