//! k-means: Lloyd's algorithm on points in overlapping clouds.

use std::array::from_fn;

use rayon::prelude::*;
use zipwise::random::Philox;

/// The coordinates of a point.
pub const DIMENSIONS: usize = 8;
/// The centres to find. The first points are the first guess.
pub const CLUSTERS: usize = 16;
/// How often the centres move.
pub const ROUNDS: usize = 10;

/// A point, or a centre.
pub type Point = [f32; DIMENSIONS];

/// Points from each of the clouds in turn.
pub fn points(count: usize) -> Vec<Point> {
    let normal = |seed, stream: usize| -> Point {
        let mut random = Philox::new(seed, stream as u64);
        from_fn(|_| random.normal_f32())
    };
    let clouds: [Point; CLUSTERS] = from_fn(|cloud| normal(1, cloud));
    let point = |at| {
        let noise = normal(2, at);
        from_fn(|axis| 3.0 * clouds[at % CLUSTERS][axis] + noise[axis])
    };
    (0..count).into_par_iter().map(point).collect()
}

/// The centres after the last round.
pub fn solve(points: &[Point]) -> Vec<Point> {
    let mut centres = points[..CLUSTERS].to_vec();
    for _ in 0..ROUNDS {
        let tally = |points: &[Point]| {
            let mut totals = [([0.0_f64; DIMENSIONS], 0_u32); CLUSTERS];
            for point in points {
                let (sum, count) = &mut totals[nearest(&centres, point)];
                *sum = from_fn(|axis| sum[axis] + point[axis] as f64);
                *count += 1;
            }
            totals
        };
        let totals = points.par_chunks(1 << 12).map(tally).reduce_with(|a, b| {
            from_fn(|at| (from_fn(|axis| a[at].0[axis] + b[at].0[axis]), a[at].1 + b[at].1))
        });
        for (centre, (sum, count)) in centres.iter_mut().zip(totals.into_iter().flatten()) {
            if count > 0 {
                *centre = sum.map(|sum| (sum / count as f64) as f32);
            }
        }
    }
    centres
}

fn nearest(centres: &[Point], point: &Point) -> usize {
    let mut best = (0, f32::INFINITY);
    for (at, centre) in centres.iter().enumerate() {
        let distance = centre.iter().zip(point).map(|(c, p)| (c - p) * (c - p)).sum();
        if distance < best.1 {
            best = (at, distance);
        }
    }
    best.0
}
