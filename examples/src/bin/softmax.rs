//! Layer norm and then softmax, over rows of `bf16`. The normalised rows are a plan that is never
//! stored, and a row's result does not depend on the batch that it is in.
//!
//! Usage: `softmax [ROWS] [TIMED_RUNS]`

use zipwise::prelude::*;
use zipwise_examples::problems::softmax::{self, EPSILON, WIDTH};
use zipwise_examples::{Result, device, expect, expect_all_close, measure, size};

fn norm_and_softmax(
    dev: &Device,
    activations: &Array<bf16>,
    weights: &Array<[f32; 2]>,
    out: &mut Array<bf16>,
) -> zipwise::Result<()> {
    let height = activations.len() / WIDTH;
    let rows = Segments::along(&[height, WIDTH], 1)?;

    let powers = kernel!(|x: bf16| (x.to_f32(), x.to_f32() * x.to_f32()));
    let (sums, squares) = zip((activations,)).map(powers).sum_segments(dev, &rows)?;
    let moments = kernel!(|sum: f32, squares: f32| {
        let mean = sum / WIDTH as f32;
        let variance = (squares / WIDTH as f32 - mean * mean).max(0.0);
        [mean, 1.0 / (variance + EPSILON).sqrt()]
    });
    let norms = zip((&sums, &squares)).map(moments).collect(dev)?;
    let normalise = kernel!(|x: bf16, column: i32, row: i32| {
        let ([mean, scale], [gain, bias]) = (norms[row as usize], weights[column as usize]);
        ((x.to_f32() - mean) * scale * gain + bias, row as usize)
    });
    let logits = zip((activations, indices_2d(WIDTH, height))).map(normalise);

    let peaks = logits.map(kernel!(|logit: f32, _row: usize| logit)).reduce_segments(
        dev,
        &rows,
        f32::NEG_INFINITY,
        kernel!(|a: f32, b: f32| a.max(b)),
    )?;
    let odds = logits.map(kernel!(|logit: f32, row: usize| ((logit - peaks[row]).exp(), row)));
    let totals = odds.map(kernel!(|odds: f32, _row: usize| odds)).sum_segments(dev, &rows)?;
    odds.map(kernel!(|odds: f32, row: usize| bf16::from_f32(odds / totals[row]))).write(dev, out)
}

fn main() -> Result {
    let dev = device()?;
    let on_host = softmax::activations(size("row count", 37, 1..=1 << 22)?);
    let host_weights = softmax::weights();
    let (activations, weights) = (dev.upload(&on_host)?, dev.upload(&host_weights)?);

    let mut out = dev.filled(on_host.len(), bf16::ZERO)?;
    measure::on_device(&dev, || norm_and_softmax(&dev, &activations, &weights, &mut out))?;
    let out = out.to_vec()?;
    measure::print_digest(out.iter().map(|p| p.to_bits()));

    let last = out.len() - WIDTH;
    let mut alone = dev.filled(WIDTH, bf16::ZERO)?;
    norm_and_softmax(&dev, &activations.slice(last..).to_array()?, &weights, &mut alone)?;
    expect("The last row is the same on its own", alone.to_vec()? == out[last..], true)?;

    let mut plain = vec![bf16::ZERO; out.len()];
    measure::with_rayon(|| softmax::solve(&on_host, &host_weights, &mut plain))?;
    let [out, plain]: [Vec<_>; 2] = [out, plain].map(|p| p.into_iter().map(f32::from).collect());
    let last_place = (bf16::EPSILON.to_f32(), 0.0);
    expect_all_close("Probabilities that agree with rayon's", &out, &plain, last_place)
}
