//! Reductions, and algorithms. Where zipwise makes a new array, so does its peer, on huge pages too.

use rayon::prelude::*;
use zipwise::prelude::*;
use zipwise_peer::Result;
use zipwise_peer::inputs::{byte, signed};

use super::{CHUNK, fresh, widest};
use crate::contestant::Contestant::Rayon;
use crate::measure::{Collected, Total, Trial};

/// The partial results that a peer keeps side by side, so that its loop vectorises.
const LANES: usize = 64;

pub(super) fn dot(trial: &mut Trial) -> Result<()> {
    let (a, b, mut out) = (trial.column(signed), trial.column(signed), Total(0.0));
    let product = kernel!(|a: f32, b: f32| a * b);
    trial.on_cpu(&mut out, |dev, out| {
        zip((&*a, &*b)).map(product).sum(dev).map(|sum| out.0 = sum)
    })?;
    trial.plain(Rayon, &mut out, |out| {
        let chunk = |(a, b): (&[f32], &[f32])| {
            widest(
                #[inline(always)]
                || {
                    let mut sums = [0.0; LANES];
                    for (a, b) in a.as_chunks::<LANES>().0.iter().zip(b.as_chunks::<LANES>().0) {
                        (0..LANES).for_each(|lane| sums[lane] += a[lane] * b[lane]);
                    }
                    sums.iter().sum::<f32>()
                },
            )
        };
        out.0 = a.par_chunks(CHUNK).zip(b.par_chunks(CHUNK)).map(chunk).sum();
    });
    Ok(())
}

pub(super) fn greatest_at(trial: &mut Trial) -> Result<()> {
    let (n, x, mut out) = (trial.rows, trial.column(signed), Total(0));
    let greater = kernel!(|a: (f32, usize), b: (f32, usize)| if b.0 > a.0 { b } else { a });
    trial.on_cpu(&mut out, |dev, out| {
        zip((&*x, indices(n))).reduce(dev, (f32::MIN, 0), greater).map(|best| out.0 = best.1)
    })?;
    trial.plain(Rayon, &mut out, |out| {
        let greater = |a: (f32, usize), b: (f32, usize)| if b.0 > a.0 { b } else { a };
        let chunk = |(chunk, x): (usize, &[f32])| {
            widest(
                #[inline(always)]
                || x.iter().copied().zip(chunk * CHUNK..).fold((f32::MIN, 0), greater),
            )
        };
        out.0 = x.par_chunks(CHUNK).enumerate().map(chunk).reduce(|| (f32::MIN, 0), greater).1;
    });
    Ok(())
}

/// The number of `values` that are `wanted`.
fn counted<T: Copy>(values: &[T], wanted: impl Fn(T) -> bool) -> usize {
    widest(
        #[inline(always)]
        || values.iter().map(|&x| u32::from(wanted(x))).sum::<u32>() as usize,
    )
}

pub(super) fn count(trial: &mut Trial) -> Result<()> {
    let (x, positive, mut out) = (trial.column(signed), kernel!(|x: f32| x > 0.0), Total(0));
    trial.on_cpu(&mut out, |dev, out| {
        zip((&*x,)).filter(positive).count(dev).map(|count| out.0 = count)
    })?;
    trial.plain(Rayon, &mut out, |out| {
        out.0 = x.par_chunks(CHUNK).map(|x| counted(x, |x| x > 0.0)).sum()
    });
    Ok(())
}

pub(super) fn scan(trial: &mut Trial) -> Result<()> {
    let (x, add, mut out) =
        (trial.column(u64::from), kernel!(|a: u64, b: u64| a + b), Collected::default());
    trial.on_cpu(&mut out, |dev, out| out.renew(|| zip((&*x,)).scan(dev, 0, add)))?;
    trial.plain(Rayon, &mut out, |out| {
        let total = |x: &[u64]| {
            widest(
                #[inline(always)]
                || x.iter().sum(),
            )
        };
        let mut starts: Vec<u64> = x.par_chunks(CHUNK).map(total).collect();
        starts.iter_mut().fold(0, |sum, start| sum + std::mem::replace(start, sum));
        out.host = fresh(x.len());
        let chunks = (out.host.par_chunks_mut(CHUNK), x.par_chunks(CHUNK), starts);
        chunks.into_par_iter().for_each(|(out, x, mut sum)| {
            for (out, x) in out.iter_mut().zip(x) {
                sum += x;
                *out = sum;
            }
        });
    });
    Ok(())
}

pub(super) fn filter(trial: &mut Trial) -> Result<()> {
    let (x, even, mut out) =
        (trial.column(|bits| bits), kernel!(|x: u32| x & 1 == 0), Collected::default());
    trial.on_cpu(&mut out, |dev, out| out.renew(|| zip((&*x,)).filter(even).collect(dev)))?;
    trial.plain(Rayon, &mut out, |out| out.host = kept(&x, |x| x & 1 == 0));
    Ok(())
}

/// The `values` that are `wanted`. One pass counts, and a second moves without a branch.
pub(super) fn kept(values: &[u32], wanted: impl Fn(u32) -> bool + Sync) -> Vec<u32> {
    let counts: Vec<_> = values.par_chunks(CHUNK).map(|x| counted(x, &wanted)).collect();
    let mut all = fresh(counts.iter().sum());
    let mut rest = &mut all[..];
    let shares = Vec::from_iter(counts.iter().filter_map(|&count| rest.split_off_mut(..count)));
    shares.into_par_iter().zip(values.par_chunks(CHUNK)).for_each(|(out, values)| {
        let mut kept = 0;
        for &x in values {
            let Some(place) = out.get_mut(kept) else { break };
            (*place, kept) = (x, kept + usize::from(wanted(x)));
        }
    });
    all
}

pub(super) fn histogram(trial: &mut Trial) -> Result<()> {
    let (bytes, itself, mut out) =
        (trial.column(byte), kernel!(|byte: u8| byte), Collected::default());
    trial.on_cpu(&mut out, |dev, out| out.renew(|| zip((&*bytes,)).histogram(dev, 256, itself)))?;
    trial.plain(Rayon, &mut out, |out| {
        let count = |mut counts: [usize; 256], bytes: &[u8]| {
            bytes.iter().for_each(|&byte| counts[usize::from(byte)] += 1);
            counts
        };
        let add = |a: [usize; 256], b: [usize; 256]| std::array::from_fn(|bin| a[bin] + b[bin]);
        out.host =
            bytes.par_chunks(4 * CHUNK).fold(|| [0; 256], count).reduce(|| [0; 256], add).into();
    });
    Ok(())
}

pub(super) fn sort_pairs(trial: &mut Trial) -> Result<()> {
    let (keys, values, mut out) =
        (trial.column(|bits| bits), trial.column(signed), Collected::default());
    let key = kernel!(|key: u32, _value: f32| key);
    trial.on_cpu(&mut out, |dev, out| {
        out.renew(|| Ok(zip((&*keys, &*values)).sort_by_key(dev, key)?.1))
    })?;
    trial.plain(Rayon, &mut out, |out| {
        let mut pairs: Vec<(u32, f32)> = fresh(keys.len());
        let rows = keys.par_iter().zip(&*values).zip(&mut pairs);
        rows.for_each(|((&key, &value), pair)| *pair = (key, value));
        pairs.par_sort_by_key(|pair| pair.0);
        out.host = fresh(pairs.len());
        out.host.par_iter_mut().zip(&pairs).for_each(|(out, pair)| *out = pair.1);
    });
    Ok(())
}
