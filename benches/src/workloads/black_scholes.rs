//! Option prices: the map with the most arithmetic.

use ndarray::par_azip;
use rayon::prelude::*;
use zipwise::prelude::*;
use zipwise_peer::inputs;

use super::{CHUNK, Group, Workload};
use crate::Result;
use crate::contestant::Contestant::{Ndarray, Rayon};
use crate::measure::Trial;

pub(super) const EXACT: Workload = Workload::new(
    "black_scholes",
    Group::Maps,
    1 << 26,
    20,
    |trial| price_options(trial, false),
    "A call and a put per row with exact math; CUB has nvcc's default functions, rayon has std's",
)
.slow_on_host();

pub(super) const FAST: Workload = Workload {
    name: "black_scholes_fast",
    about: "black_scholes with fast_math(); CUB has the hardware's approximate functions",
    group: Group::Kernels,
    exact: false,
    run: |trial| price_options(trial, true),
    ..EXACT
};

/// Formula 26.2.17 of Abramowitz and Stegun.
#[kernel_fn]
#[inline]
fn normal_cdf(d: f32) -> f32 {
    let k = 1.0 / (1.0 + 0.231_641_9 * d.abs());
    let high = 1.781_478 + k * (-1.821_255_9 + k * 1.330_274_5);
    let series = k * (0.319_381_54 + k * (-0.356_563_78 + k * high));
    let tail = 0.398_942_3 * (-0.5 * d * d).exp() * series;
    if d > 0.0 { 1.0 - tail } else { tail }
}

/// At a rate of 0.02 and a volatility of 0.3.
#[kernel_fn]
#[inline]
fn call_and_put(price: f32, strike: f32, years: f32) -> (f32, f32) {
    let spread = 0.3 * years.sqrt();
    let d1 = ((price / strike).ln() + 0.065 * years) / spread;
    let (n1, n2) = (normal_cdf(d1), normal_cdf(d1 - spread));
    let discounted = strike * (-0.02 * years).exp();
    (price * n1 - discounted * n2, discounted * (1.0 - n2) - price * (1.0 - n1))
}

fn price_options(trial: &mut Trial, fast: bool) -> Result<()> {
    let (price, strike) = (trial.column(inputs::price), trial.column(inputs::strike));
    let years = trial.column(inputs::years);
    let mut out = (vec![0.0_f32; trial.rows], vec![0.0_f32; trial.rows]);
    let value = kernel!(|price: f32, strike: f32, years: f32| call_and_put(price, strike, years));
    on_every_backend!(trial, out, [price, strike, years], |dev| {
        let (values, outputs) = (zip((price, strike, years)).map(value), (&mut out.0, &mut out.1));
        if fast { values.fast_math().write(dev, outputs) } else { values.write(dev, outputs) }
    });
    trial.plain(Rayon, &mut out, |(calls, puts)| {
        let rows = (calls, puts, &*price, &*strike, &*years).into_par_iter().with_min_len(CHUNK);
        rows.for_each(|(call, put, &p, &s, &y)| (*call, *put) = call_and_put(p, s, y));
    });
    trial.plain(Ndarray, &mut out, |(calls, puts)| {
        par_azip!((call in calls, put in puts, &p in &*price, &s in &*strike, &y in &*years) {
            (*call, *put) = call_and_put(p, s, y);
        });
    });
    Ok(())
}
