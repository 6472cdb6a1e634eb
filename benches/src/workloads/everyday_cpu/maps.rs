//! Maps without loops, which index or can fault.

use std::hint::black_box;

use zipwise::prelude::*;
use zipwise_peer::Result;
use zipwise_peer::inputs::{rectangle, signed, wide};

use super::{CHUNK, each, in_pieces};
use crate::contestant::Contestant::Rayon;
use crate::measure::Trial;

pub(super) fn reverse(trial: &mut Trial) -> Result<()> {
    let (n, values) = (trial.rows, trial.column(signed));
    let (x, mut out) = (&*values, vec![0.0; n]);
    let reversed = kernel!(|i: usize| x[n - 1 - i]);
    trial.on_cpu(&mut out, |dev, out| indices(n).map(reversed).write(dev, out))?;
    trial.plain(Rayon, &mut out, |out| {
        in_pieces(
            out,
            CHUNK,
            #[inline(always)]
            |first, out| {
                out.iter_mut().zip(x[..n - first].iter().rev()).for_each(|(out, x)| *out = *x);
            },
        );
    });
    Ok(())
}

pub(super) fn transpose(trial: &mut Trial) -> Result<()> {
    let (n, values, (width, height)) = (trial.rows, trial.column(signed), rectangle(trial.rows));
    let (x, mut out) = (&*values, vec![0.0; n]);
    let across = kernel!(|i: usize| x[i % height * width + i / height]);
    trial.on_cpu(&mut out, |dev, out| indices(n).map(across).write(dev, out))?;
    trial.plain(Rayon, &mut out, |out| {
        in_pieces(
            out,
            height,
            #[inline(always)]
            |first, out| {
                let column = x[first / height..].iter().step_by(width);
                out.iter_mut().zip(column).for_each(|(out, x)| *out = *x);
            },
        );
    });
    Ok(())
}

pub(super) fn gather(trial: &mut Trial) -> Result<()> {
    let (len, values) = (trial.rows / 64, trial.column(signed));
    let (places, table) = (trial.column(|bits| bits % len as u32), &values[..len]);
    let (look_up, mut out) = (kernel!(|at: u32| table[at as usize]), vec![0.0; trial.rows]);
    trial.on_cpu(&mut out, |dev, out| transform(dev, (&*places,), out, look_up))?;
    trial.plain(Rayon, &mut out, |out| each(out, &places, |at| table[at as usize]));
    Ok(())
}

pub(super) fn add_bias(trial: &mut Trial) -> Result<()> {
    let (n, x, values) = (trial.rows, trial.column(signed), trial.column(signed));
    let (bias, mut out) = (&values[..1000], vec![0.0; n]);
    let add = kernel!(|x: f32, i: usize| x + bias[i % bias.len()]);
    trial.on_cpu(&mut out, |dev, out| transform(dev, (&*x, indices(n)), out, add))?;
    trial.plain(Rayon, &mut out, |out| {
        in_pieces(
            out,
            bias.len(),
            #[inline(always)]
            |first, out| {
                out.iter_mut()
                    .zip(&x[first..])
                    .zip(bias)
                    .for_each(|((out, x), bias)| *out = x + bias);
            },
        );
    });
    Ok(())
}

pub(super) fn rem_u64(trial: &mut Trial) -> Result<()> {
    let (keys, m) = (trial.column(wide), black_box(1_000_000_007_u64));
    let (rest, mut out) = (kernel!(|k: u64| k % m), vec![0; trial.rows]);
    trial.on_cpu(&mut out, |dev, out| transform(dev, (&*keys,), out, rest))?;
    trial.plain(Rayon, &mut out, |out| each(out, &keys, |k| k % m));
    Ok(())
}

pub(super) fn gelu(trial: &mut Trial) -> Result<()> {
    let (x, mut out) = (trial.column(|bits| 4.0 * signed(bits)), vec![0.0; trial.rows]);
    let gelu =
        kernel!(|x: f32| 0.5 * x * (1.0 + (0.797_884_6 * (x + 0.044_715 * x * x * x)).tanh()));
    trial.on_cpu(&mut out, |dev, out| transform(dev, (&*x,), out, gelu))?;
    trial.plain(Rayon, &mut out, |out| {
        each(out, &x, |x| 0.5 * x * (1.0 + (0.797_884_6 * (x + 0.044_715 * x * x * x)).tanh()));
    });
    Ok(())
}
