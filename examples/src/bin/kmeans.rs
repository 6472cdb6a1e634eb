//! k-means: each point finds its nearest centre, and `scatter_add` gathers each centre's points.
//!
//! Usage: `kmeans [POINTS] [TIMED_RUNS]`

use zipwise::prelude::*;
use zipwise_examples::problems::kmeans::{self, CLUSTERS, DIMENSIONS, Point, ROUNDS};
use zipwise_examples::{Result, device, expect_all_close, measure, size};

#[kernel_fn]
fn nearest(centres: &[Point], point: Point) -> u8 {
    let (mut best, mut least) = (0, f32::INFINITY);
    for (at, centre) in centres.iter().enumerate() {
        let mut distance = 0.0;
        for axis in 0..DIMENSIONS {
            distance += (centre[axis] - point[axis]) * (centre[axis] - point[axis]);
        }
        if distance < least {
            (best, least) = (at as u8, distance);
        }
    }
    best
}

fn lloyd(dev: &Device, points: &Array<Point>) -> zipwise::Result<Vec<Point>> {
    let mut centres = points.slice(..CLUSTERS).to_array()?;
    for _ in 0..ROUNDS {
        let label = kernel!(|point: Point| nearest(&centres, point));
        let labels = zip((points,)).map(label).collect(dev)?;
        let counts = zip((&labels,)).histogram(dev, CLUSTERS, kernel!(|label: u8| label))?;
        let mut sums = dev.filled(CLUSTERS, [0.0; DIMENSIONS])?;
        zip((&labels, points)).scatter_add(dev, &mut sums)?;

        let recentre = kernel!(|centre: &mut Point, sum: Point, count: usize| {
            if count > 0 {
                *centre = sum.map(|sum| sum / count as f32);
            }
        });
        zip((&mut centres, &sums, &counts)).for_each(dev, recentre)?;
    }
    centres.to_vec()
}

fn main() -> Result {
    let dev = device()?;
    let on_host = kmeans::points(size("point count", 2000, CLUSTERS..=1 << 30)?);
    let points = dev.upload(&on_host)?;

    let centres = measure::on_device(&dev, || lloyd(&dev, &points))?.into_flattened();
    measure::print_digest(centres.iter().map(|x| x.to_bits()));
    let plain = measure::with_rayon(|| kmeans::solve(&on_host))?.into_flattened();
    expect_all_close("Coordinates that agree with rayon's", &centres, &plain, (1e-3, 1.0))
}
