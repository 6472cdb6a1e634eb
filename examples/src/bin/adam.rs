//! The Adam optimiser's step as one kernel, in place on four arrays.
//!
//! Usage: `adam [WEIGHTS]`

use zipwise::prelude::*;
use zipwise_examples::{Result, argument, device, expect};

const STEPS: i32 = 200;
const RATE: f32 = 0.05;
const BETA1: f32 = 0.9;
const BETA2: f32 = 0.999;

/// Updates a weight and its two moments, and clears its gradient. `bias` is `1 - beta^step`.
#[kernel_fn]
fn adam(weight: &mut f32, gradient: &mut f32, m: &mut f32, v: &mut f32, bias: [f32; 2]) {
    *m = BETA1 * *m + (1.0 - BETA1) * *gradient;
    *v = BETA2 * *v + (1.0 - BETA2) * *gradient * *gradient;
    *weight -= RATE * (*m / bias[0]) / ((*v / bias[1]).sqrt() + 1e-8);
    *gradient = 0.0;
}

fn bias(step: i32) -> [f32; 2] {
    [1.0 - BETA1.powi(step), 1.0 - BETA2.powi(step)]
}

fn main() -> Result {
    let dev = device()?;
    let len = argument(1, "weight count", 1 << 20)?;
    let targets: Vec<f32> = (0..len).map(|i| (i as f32).sin()).collect();

    // The loss is the squared distance from the targets.
    let goal = dev.upload(&targets)?;
    let zeros = || dev.filled(len, 0.0_f32);
    let (mut weights, mut gradients, mut m, mut v) = (zeros()?, zeros()?, zeros()?, zeros()?);
    for step in 1..=STEPS {
        let backward = kernel!(|g: &mut f32, weight: f32, goal: f32| *g += 2.0 * (weight - goal));
        zip((&mut gradients, &weights, &goal)).for_each(&dev, backward)?;

        let bias = bias(step);
        let update =
            kernel!(|w: &mut f32, g: &mut f32, m: &mut f32, v: &mut f32| adam(w, g, m, v, bias));
        zip((&mut weights, &mut gradients, &mut m, &mut v)).for_each(&dev, update)?;
    }

    let weights = weights.to_vec()?;
    let near = weights.iter().zip(&targets).filter(|(weight, goal)| (*weight - *goal).abs() < 1e-3);
    expect("Weights within 0.001 of their targets", near.count(), len)?;

    let plain = |goal: &f32| {
        let (mut weight, mut m, mut v) = (0.0, 0.0, 0.0);
        for step in 1..=STEPS {
            let mut gradient = 2.0 * (weight - goal);
            adam(&mut weight, &mut gradient, &mut m, &mut v, bias(step));
        }
        weight
    };
    let same = weights.iter().zip(&targets).take(1000).all(|(weight, goal)| *weight == plain(goal));
    expect("The first weights equal plain Rust's", same, true)
}
