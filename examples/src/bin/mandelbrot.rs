//! Draws the Mandelbrot set.
//!
//! Usage: `mandelbrot [WIDTH] [OUTPUT.png]`

use zipwise::prelude::*;
use zipwise_examples::picture::Picture;
use zipwise_examples::{Result, argument, device, expect, expect_close};

const MAX_STEPS: u32 = 1000;
const INSIDE: [u8; 4] = [0, 0, 0, 255];

/// How many steps the orbit of `re + im·i` takes to escape, with a fraction for smooth colours.
#[kernel_fn]
fn escape_time(re: f32, im: f32) -> Option<f32> {
    let (mut x, mut y) = (0.0_f32, 0.0_f32);
    for step in 0..MAX_STEPS {
        let square = x * x + y * y;
        if square > 256.0 {
            return Some(step as f32 + 3.0 - square.log2().log2());
        }
        let next_x = x * x - y * y + re;
        y = 2.0 * x * y + im;
        x = next_x;
    }
    None
}

#[kernel_fn]
fn wave(phase: f32) -> u8 {
    (135.0 - 120.0 * phase.cos()) as u8
}

fn main() -> Result {
    let dev = device()?;
    let width: usize = argument(1, "width", 1800)?;
    let path = argument(2, "output", "mandelbrot.png".to_owned())?;
    if width < 100 {
        return Err("the width must be at least 100".into());
    }
    let (height, pitch) = (width / 5 * 4, 3.0 / width as f32);

    let picture = indices_2d(width, height).map(kernel!(|x: i32, y: i32| {
        match escape_time((x as f32 + 0.5) * pitch - 2.2, (y as f32 + 0.5) * pitch - 1.2) {
            Some(time) => {
                let phase = 1.6 * time.ln() - 2.4;
                [wave(phase - 0.3), wave(phase), wave(phase + 0.7), 255]
            }
            None => INSIDE,
        }
    }));
    expect("The cross-check passed", picture.cross_check(&dev)?.passed(), true)?;
    let pixels = picture.to_vec(&dev)?;

    // Pixel counts of the set's area come to about 1.5066.
    let inside = pixels.iter().filter(|&&pixel| pixel == INSIDE).count();
    expect_close("Area", inside as f64 * f64::from(pitch * pitch), 1.5066, 0.02)?;
    Picture { width, height, pixels }.write(&path)
}
