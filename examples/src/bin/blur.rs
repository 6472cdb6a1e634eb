//! A Gaussian blur of a PNG, in one pass along the rows and one down the columns.
//!
//! Usage: `blur INPUT.png [OUTPUT.png] [SIGMA]`

use zipwise::prelude::*;
use zipwise_examples::picture::Picture;
use zipwise_examples::{Result, argument, device, expect};

/// Weights that add up to 1, out to three standard deviations on each side.
fn gaussian(sigma: f32) -> Vec<f32> {
    let radius = (3.0 * sigma).ceil() as i32;
    let bell = (-radius..=radius).map(|at| (-0.5 * (at as f32 / sigma).powi(2)).exp());
    let total: f32 = bell.clone().sum();
    bell.map(|weight| weight / total).collect()
}

fn blur(dev: &Device, picture: &Picture, weights: &[f32]) -> zipwise::Result<Vec<[u8; 4]>> {
    let (width, height, radius) = (picture.width, picture.height, weights.len() as i32 / 2);

    // Colours are weighted by alpha, so that those of transparent pixels do not spread.
    let premultiply = kernel!(|pixel: [u8; 4]| {
        let alpha = pixel[3] as f32;
        [pixel[0] as f32 * alpha, pixel[1] as f32 * alpha, pixel[2] as f32 * alpha, alpha]
    });
    let mut pixels = zip((&picture.pixels,)).map(premultiply).collect(dev)?;

    for (dx, dy) in [(1_i32, 0_i32), (0, 1)] {
        let grid = Grid::new(&pixels, width, height, Edge::Mirror)?;
        let convolve = kernel!(|x: i32, y: i32| {
            let mut sum = [0.0_f32; 4];
            for tap in 0..weights.len() {
                let reach = tap as i32 - radius;
                let pixel = grid.at(x + dx * reach, y + dy * reach);
                for channel in 0..4 {
                    sum[channel] += weights[tap] * pixel[channel];
                }
            }
            sum
        });
        pixels = indices_2d(width, height).map(convolve).collect(dev)?;
    }

    let to_bytes = kernel!(|pixel: [f32; 4]| {
        let [red, green, blue, alpha] = pixel;
        [byte(red / alpha), byte(green / alpha), byte(blue / alpha), byte(alpha)]
    });
    zip((&pixels,)).map(to_bytes).to_vec(dev)
}

#[kernel_fn]
fn byte(level: f32) -> u8 {
    level.round() as u8
}

fn main() -> Result {
    let input = std::env::args().nth(1).ok_or("usage: blur INPUT.png [OUTPUT.png] [SIGMA]")?;
    let output = argument(2, "output", "blurred.png".to_owned())?;
    let sigma = argument(3, "sigma", 4.0_f32)?;
    if !(0.3..=500.0).contains(&sigma) {
        return Err(format!("sigma {sigma} is not from 0.3 to 500").into());
    }
    let (picture, weights, dev) = (Picture::read(&input)?, gaussian(sigma), device()?);

    let pixels = blur(&dev, &picture, &weights)?;
    expect("Equal to the CPU's blur", pixels == blur(&Device::cpu(), &picture, &weights)?, true)?;
    Picture { pixels, ..picture }.write(&output)
}
