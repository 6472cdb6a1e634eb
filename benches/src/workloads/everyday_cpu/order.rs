//! Merges, sets, partitions and sorts by comparison.

use rayon::prelude::*;
use zipwise::prelude::*;
use zipwise_peer::Result;
use zipwise_peer::inputs::{random_bits, signed};

use super::algorithms::kept;
use super::{CHUNK, fresh};
use crate::contestant::Contestant::Rayon;
use crate::measure::{Collected, Trial};

/// Two rising columns that have a quarter of their numbers in common.
fn rising(rows: usize) -> [Vec<u32>; 2] {
    let half = |side| (0..rows as u32 / 2).map(move |at| 4 * at + random_bits(side, at) % 4);
    [0, 1].map(|side| half(side).collect())
}

/// Pieces of two rising columns that cover the same keys.
fn pieces<'a>(mut a: &'a [u32], mut b: &'a [u32]) -> Vec<[&'a [u32]; 2]> {
    let mut all = Vec::new();
    while let Some(&border) = a.get(CHUNK) {
        let ends = [CHUNK, b.partition_point(|&key| key < border)];
        all.push([&a[..ends[0]], &b[..ends[1]]]);
        (a, b) = (&a[ends[0]..], &b[ends[1]..]);
    }
    all.push([a, b]);
    all
}

/// Visits the keys of both in order. A key of both is visited once if they are `SETS`.
#[inline(always)]
fn walk<const SETS: bool>([a, b]: [&[u32]; 2], mut visit: impl FnMut(u32)) {
    let (mut i, mut j) = (0, 0);
    while let (Some(&x), Some(&y)) = (a.get(i), b.get(j)) {
        visit(x.min(y));
        i += usize::from(x <= y);
        j += usize::from(if SETS { y <= x } else { y < x });
    }
    a[i..].iter().chain(&b[j..]).for_each(|&key| visit(key));
}

/// The keys that [`walk`] visits. For sets, a first pass counts them.
fn merged<const SETS: bool>(a: &[u32], b: &[u32]) -> Vec<u32> {
    let count = |&piece: &[&[u32]; 2]| {
        let mut count = 0;
        if SETS {
            walk::<SETS>(piece, |_| count += 1)
        } else {
            count = piece[0].len() + piece[1].len()
        }
        count
    };
    let pieces = pieces(a, b);
    let counts: Vec<usize> = pieces.par_iter().map(count).collect();
    let mut all = fresh(counts.iter().sum());
    let mut rest = &mut all[..];
    let shares = Vec::from_iter(counts.iter().filter_map(|&count| rest.split_off_mut(..count)));
    shares.into_par_iter().zip(pieces).for_each(|(out, piece)| {
        let mut at = 0;
        walk::<SETS>(piece, |key| (out[at], at) = (key, at + 1));
    });
    all
}

pub(super) fn merge(trial: &mut Trial) -> Result<()> {
    let ([a, b], key, mut out) =
        (rising(trial.rows), kernel!(|key: u32| key), Collected::default());
    trial.on_cpu(&mut out, |dev, out| out.renew(|| zip((&a,)).merge(dev, zip((&b,)), key)))?;
    trial.plain(Rayon, &mut out, |out| out.host = merged::<false>(&a, &b));
    Ok(())
}

pub(super) fn set_union(trial: &mut Trial) -> Result<()> {
    let ([a, b], key, mut out) =
        (rising(trial.rows), kernel!(|key: u32| key), Collected::default());
    trial.on_cpu(&mut out, |dev, out| out.renew(|| zip((&a,)).set_union(dev, zip((&b,)), key)))?;
    trial.plain(Rayon, &mut out, |out| out.host = merged::<true>(&a, &b));
    Ok(())
}

pub(super) fn partition(trial: &mut Trial) -> Result<()> {
    let (x, even) = (trial.column(|bits| bits), kernel!(|x: u32| x & 1 == 0));
    let mut out = (Collected::default(), Collected::default());
    trial.on_cpu(&mut out, |dev, out| {
        *out = Default::default();
        let (evens, odds) = zip((&*x,)).partition(dev, even)?;
        out.0.renew(|| Ok(evens)).and(out.1.renew(|| Ok(odds)))
    })?;
    trial.plain(Rayon, &mut out, |out| {
        (out.0.host, out.1.host) = (kept(&x, |x| x & 1 == 0), kept(&x, |x| x & 1 == 1));
    });
    Ok(())
}

pub(super) fn sort_by(trial: &mut Trial) -> Result<()> {
    let (x, mut out) = (trial.column(|bits| bits), Collected::default());
    let order = kernel!(|a: u32, b: u32| a.cmp(&b));
    trial.on_cpu(&mut out, |dev, out| out.renew(|| zip((&*x,)).sort_by(dev, order)))?;
    trial.plain(Rayon, &mut out, |out| {
        out.host = fresh(x.len());
        out.host
            .par_chunks_mut(CHUNK)
            .zip(x.par_chunks(CHUNK))
            .for_each(|(a, b)| a.copy_from_slice(b));
        out.host.par_sort_by(u32::cmp);
    });
    Ok(())
}

pub(super) fn top_100(trial: &mut Trial) -> Result<()> {
    let (x, key, mut out) = (trial.column(signed), kernel!(|x: f32| x), Collected::default());
    trial.on_cpu(&mut out, |dev, out| out.renew(|| zip((&*x,)).top_k(dev, 100, key)))?;
    trial.plain(Rayon, &mut out, |out| {
        let offer = |mut best: Vec<f32>, values: &[f32]| {
            let mut bound = best.get(99).copied().unwrap_or(f32::MIN);
            for &value in values {
                if value > bound {
                    best.insert(best.partition_point(|&better| better >= value), value);
                    best.truncate(100);
                    bound = best.get(99).copied().unwrap_or(bound);
                }
            }
            best
        };
        out.host = x.par_chunks(CHUNK).fold(Vec::new, offer).reduce(Vec::new, |a, b| offer(a, &b));
    });
    Ok(())
}
