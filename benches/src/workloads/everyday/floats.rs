//! Maps whose time goes to float arithmetic and conversions.

use zipwise::prelude::*;
use zipwise::{bf16, f16};
use zipwise_peer::Result;
use zipwise_peer::inputs::{random_bits, rectangle, signed};

use crate::measure::Turn;

/// Times writing a plan to an array, under fast math if the workload asks for it.
macro_rules! time_write {
    ($turn:ident, $zero:expr, $plan:expr) => {{
        let (dev, fast) = ($turn.dev, $turn.fast);
        $turn.time(dev.filled($turn.rows, $zero)?, |out| match fast {
            true => $plan.fast_math().write(dev, out),
            false => $plan.write(dev, out),
        })
    }};
}

/// `N` floats from -1 to 1.
fn point<const N: usize>(bits: u32) -> [f32; N] {
    std::array::from_fn(|axis| signed(random_bits(axis as u32, bits)))
}

pub(super) fn axpy_f16(turn: &mut Turn) -> Result<()> {
    let half = |bits| f16::from_f32(signed(bits));
    let (dev, x, y, a) = (turn.dev, turn.column(half)?, turn.column(half)?, 0.4_f32);
    let axpy = kernel!(|x: f16, y: f16| f16::from_f32(a * x.to_f32() + y.to_f32()));
    turn.time(dev.filled(turn.rows, f16::ZERO)?, |out| transform(dev, (&x, &y), out, axpy))
}

pub(super) fn gelu_bf16(turn: &mut Turn) -> Result<()> {
    let x = turn.column(|bits| bf16::from_f32(4.0 * signed(bits)))?;
    let gelu = kernel!(|x: bf16| {
        let x = x.to_f32();
        bf16::from_f32(0.5 * x * (1.0 + (0.797_884_6 * (x + 0.044_715 * x * x * x)).tanh()))
    });
    time_write!(turn, bf16::ZERO, zip((&x,)).map(gelu))
}

pub(super) fn nearest_centre(turn: &mut Turn) -> Result<()> {
    let points = turn.column(point::<16>)?;
    let centres = turn.table(64, |_, bits| point::<16>(bits))?;
    let nearest = kernel!(|point: [f32; 16]| {
        let (mut best, mut least) = (0, f32::INFINITY);
        for (at, centre) in centres.iter().enumerate() {
            let mut distance = 0.0;
            for axis in 0..16 {
                let step = point[axis] - centre[axis];
                distance += step * step;
            }
            if distance < least {
                (best, least) = (at as u32, distance);
            }
        }
        best
    });
    time_write!(turn, 0_u32, zip((&points,)).map(nearest))
}

pub(super) fn mandelbrot(turn: &mut Turn) -> Result<()> {
    let (width, height) = rectangle(turn.rows);
    let (across, down) = (4.0 / width as f32, 4.0 / height as f32);
    let rounds = kernel!(|x: i32, y: i32| {
        let c = (x as f32 * across - 2.5, y as f32 * down - 2.0);
        let (mut re, mut im, mut rounds) = (0.0_f32, 0.0_f32, 0_u32);
        while rounds < 256 && re * re + im * im <= 4.0 {
            (re, im) = (re * re - im * im + c.0, 2.0 * re * im + c.1);
            rounds += 1;
        }
        rounds
    });
    time_write!(turn, 0_u32, indices_2d(width, height).map(rounds))
}

pub(super) fn forces(turn: &mut Turn) -> Result<()> {
    let points = turn.column(point::<3>)?;
    let bodies = turn.table(1024, |_, bits| point::<4>(bits))?;
    let pull = kernel!(|p: [f32; 3]| {
        let mut total = [0.0_f32; 3];
        for body in &bodies {
            let d = [body[0] - p[0], body[1] - p[1], body[2] - p[2]];
            let square = d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + 0.01;
            let strength = body[3] / (square * square.sqrt());
            for axis in 0..3 {
                total[axis] += strength * d[axis];
            }
        }
        total[0].abs() + total[1].abs() + total[2].abs()
    });
    time_write!(turn, 0.0_f32, zip((&points,)).map(pull))
}
