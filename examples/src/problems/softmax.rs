//! Layer norm and then softmax, over each row of a matrix of `bf16`.

use rayon::prelude::*;
use zipwise::bf16;
use zipwise::random::Philox;

/// The numbers in a row.
pub const WIDTH: usize = 1024;
/// What layer norm adds to a variance.
pub const EPSILON: f32 = 1e-5;

/// Rows of normal numbers, each with a mean and a spread of its own.
pub fn activations(rows: usize) -> Vec<bf16> {
    let row = |row: usize| {
        let mut random = Philox::new(1, row as u64);
        let (mean, spread) = (random.normal_f32(), 0.5 + 4.0 * random.uniform_f32());
        (0..WIDTH).map(move |_| bf16::from_f32(mean + spread * random.normal_f32()))
    };
    (0..rows).into_par_iter().flat_map_iter(row).collect()
}

/// Layer norm's gain and bias for each column.
pub fn weights() -> Vec<[f32; 2]> {
    let mut random = Philox::new(2, 0);
    (0..WIDTH).map(|_| [0.5 + random.uniform_f32(), random.normal_f32()]).collect()
}

/// Fills `out` with the probabilities.
pub fn solve(activations: &[bf16], weights: &[[f32; 2]], out: &mut [bf16]) {
    out.par_chunks_mut(WIDTH).zip(activations.par_chunks(WIDTH)).for_each(|(out, row)| {
        let mut row: [f32; WIDTH] = std::array::from_fn(|at| row[at].to_f32());
        let mean = row.iter().sum::<f32>() / WIDTH as f32;
        let variance = row.iter().map(|x| (x - mean) * (x - mean)).sum::<f32>() / WIDTH as f32;
        let scale = 1.0 / (variance + EPSILON).sqrt();
        for (x, [gain, bias]) in row.iter_mut().zip(weights) {
            *x = (*x - mean) * scale * gain + bias;
        }
        let peak = row.iter().copied().fold(f32::NEG_INFINITY, f32::max);
        row.iter_mut().for_each(|x| *x = (*x - peak).exp());
        let total: f32 = row.iter().sum();
        out.iter_mut().zip(row).for_each(|(out, x)| *out = bf16::from_f32(x / total));
    });
}
