//! Maps with a loop in each row. A peer runs the kernel's own function, and so has its bits.

use zipwise::prelude::*;
use zipwise_peer::Result;
use zipwise_peer::inputs::{random_bits, rectangle, signed};

use super::{CHUNK, each, in_pieces};
use crate::contestant::Contestant::Rayon;
use crate::measure::Trial;

/// `N` floats from -1 to 1.
fn point<const N: usize>(bits: u32) -> [f32; N] {
    std::array::from_fn(|axis| signed(random_bits(axis as u32, bits)))
}

/// An input that is not one for each row, from each element's index and random bits.
fn table<T>(len: usize, value: impl Fn(u32, u32) -> T) -> Vec<T> {
    (0..len as u32).map(|at| value(at, random_bits(len as u32, at))).collect()
}

pub(super) fn search(trial: &mut Trial) -> Result<()> {
    let (len, mut out) = (trial.rows / 16, vec![0; trial.rows]);
    let wanted = trial.column(|bits| bits % (16 * len as u32));
    let sorted = table(len, |at, bits| 16 * at + bits % 16);
    let rank = kernel!(|key: u32| sorted.partition_point(|&item| item < key) as u32);
    trial.on_cpu(&mut out, |dev, out| transform(dev, (&*wanted,), out, rank))?;
    trial.plain(Rayon, &mut out, |out| {
        each(out, &wanted, |key| sorted.partition_point(|&item| item < key) as u32);
    });
    Ok(())
}

pub(super) fn fir(trial: &mut Trial) -> Result<()> {
    let (n, mut out) = (trial.rows, vec![0.0; trial.rows]);
    let [signal, taps] = [n + 14, 15].map(|len| table(len, |_, bits| signed(bits)));
    let filtered = kernel!(|i: usize| {
        let mut sum = 0.0;
        for k in 0..taps.len() {
            sum += taps[k] * signal[i + k];
        }
        sum
    });
    trial.on_cpu(&mut out, |dev, out| indices(n).map(filtered).write(dev, out))?;
    // With the loop over taps outside, the one over rows vectorises.
    trial.plain(Rayon, &mut out, |out| {
        in_pieces(
            out,
            2048,
            #[inline(always)]
            |first, out| {
                out.fill(0.0);
                for (k, tap) in taps.iter().enumerate() {
                    out.iter_mut().zip(&signal[first + k..]).for_each(|(sum, x)| *sum += tap * x);
                }
            },
        );
    });
    Ok(())
}

pub(super) fn spmv(trial: &mut Trial) -> Result<()> {
    let (n, vector, mut out) = (trial.rows, trial.column(signed), vec![0.0; trial.rows]);
    let (x, starts) = (&*vector, table(n + 1, |row, bits| 16 * row + bits % 9));
    // Each entry lies within 4096 columns of the diagonal.
    let columns = table(16 * n + 8, |at, bits| (at / 16 + bits % 4096) % n as u32);
    let values = table(16 * n + 8, |_, bits| signed(bits));
    let product = kernel!(|row: usize| {
        let mut sum = 0.0;
        for at in starts[row] as usize..starts[row + 1] as usize {
            sum += values[at] * x[columns[at] as usize];
        }
        sum
    });
    trial.on_cpu(&mut out, |dev, out| indices(n).map(product).write(dev, out))?;
    trial.plain(Rayon, &mut out, |out| {
        in_pieces(
            out,
            CHUNK / 16,
            #[inline(always)]
            |first, out| {
                for (out, ends) in out.iter_mut().zip(starts[first..].windows(2)) {
                    let entries = ends[0] as usize..ends[1] as usize;
                    let terms = values[entries.clone()].iter().zip(&columns[entries]);
                    *out =
                        terms.fold(0.0, |sum, (value, &column)| sum + value * x[column as usize]);
                }
            },
        );
    });
    Ok(())
}

#[kernel_fn]
#[inline(always)]
fn escape(c: (f32, f32)) -> u32 {
    let (mut re, mut im, mut rounds) = (0.0_f32, 0.0_f32, 0_u32);
    while rounds < 256 && re * re + im * im <= 4.0 {
        (re, im) = (re * re - im * im + c.0, 2.0 * re * im + c.1);
        rounds += 1;
    }
    rounds
}

pub(super) fn mandelbrot(trial: &mut Trial) -> Result<()> {
    let ((width, height), mut out) = (rectangle(trial.rows), vec![0; trial.rows]);
    let (across, down) = (3.0 / width as f32, 3.0 / height as f32);
    let rounds = kernel!(|x: i32, y: i32| escape((x as f32 * across - 2.0, y as f32 * down - 1.5)));
    trial.on_cpu(&mut out, |dev, out| indices_2d(width, height).map(rounds).write(dev, out))?;
    trial.plain(Rayon, &mut out, |out| {
        in_pieces(
            out,
            width,
            #[inline(always)]
            |first, out| {
                for (x, out) in out.iter_mut().enumerate() {
                    *out = escape((x as f32 * across - 2.0, (first / width) as f32 * down - 1.5));
                }
            },
        );
    });
    Ok(())
}

#[kernel_fn]
#[inline(always)]
fn pull(p: [f32; 4], bodies: &[[f32; 4]]) -> f32 {
    let mut total = [0.0_f32; 3];
    for body in bodies {
        let d = [body[0] - p[0], body[1] - p[1], body[2] - p[2]];
        let square = d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + 0.01;
        let strength = body[3] / (square * square.sqrt());
        total =
            [total[0] + strength * d[0], total[1] + strength * d[1], total[2] + strength * d[2]];
    }
    total[0].abs() + total[1].abs() + total[2].abs()
}

pub(super) fn forces(trial: &mut Trial) -> Result<()> {
    let (column, mut out) = (trial.column(point::<4>), vec![0.0; trial.rows]);
    let bodies = &*column;
    let on_body = kernel!(|body: [f32; 4]| pull(body, bodies));
    trial.on_cpu(&mut out, |dev, out| transform(dev, (bodies,), out, on_body))?;
    trial.plain(Rayon, &mut out, |out| {
        each(
            out,
            bodies,
            #[inline(always)]
            |body| pull(body, bodies),
        )
    });
    Ok(())
}

#[kernel_fn]
#[inline(always)]
fn closest(point: [f32; 16], centres: &[[f32; 16]]) -> u32 {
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
}

pub(super) fn nearest(trial: &mut Trial) -> Result<()> {
    let (points, mut out) = (trial.column(point::<16>), vec![0; trial.rows]);
    let centres = &table(64, |_, bits| point::<16>(bits))[..];
    let nearest = kernel!(|point: [f32; 16]| closest(point, centres));
    trial.on_cpu(&mut out, |dev, out| transform(dev, (&*points,), out, nearest))?;
    trial.plain(Rayon, &mut out, |out| {
        each(
            out,
            &points,
            #[inline(always)]
            |point| closest(point, centres),
        )
    });
    Ok(())
}
