//! Sums of segments, and sums for unsorted keys.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use zipwise::prelude::*;
use zipwise_peer::Result;
use zipwise_peer::inputs::price;

use super::{CHUNK, fresh, in_pieces, widest};
use crate::contestant::Contestant::Rayon;
use crate::measure::{Collected, Trial};
use crate::workloads::relational::power_law_offsets;

/// The sum of `values`, through partial sums side by side.
#[inline(always)]
fn total(values: &[f32]) -> f32 {
    let (blocks, rest) = values.as_chunks::<32>();
    let mut sums = [0.0; 32];
    for block in blocks {
        (0..32).for_each(|lane| sums[lane] += block[lane]);
    }
    rest.iter().sum::<f32>() + if blocks.is_empty() { 0.0 } else { sums.iter().sum() }
}

#[inline(always)]
fn add_to<T: Copy + std::ops::AddAssign>(sums: &mut [T], values: &[T]) {
    sums.iter_mut().zip(values).for_each(|(sum, &value)| *sum += value);
}

/// The sums, place by place, of what `add` makes of zeros for each thread's share of `rows` rows.
fn tallied<T: Copy + Default + Send + std::ops::AddAssign>(
    (rows, places): (usize, usize),
    add: impl Fn(std::ops::Range<usize>, &mut [T]) + Sync,
) -> Vec<T> {
    let share = rows.div_ceil(rayon::current_num_threads());
    let each = (0..rows).into_par_iter().step_by(share).map(|first| {
        let mut sums = fresh(places);
        widest(
            #[inline(always)]
            || add(first..rows.min(first + share), &mut sums),
        );
        sums
    });
    let joined = each.reduce_with(|mut sums, more| {
        add_to(&mut sums, &more);
        sums
    });
    joined.unwrap_or_default()
}

pub(super) fn row_sums(trial: &mut Trial, len: usize) -> Result<()> {
    let (x, len, mut out) = (trial.column(price), len.min(trial.rows), Collected::default());
    let rows = Segments::along(&[x.len() / len, len], 1)?;
    trial.on_cpu(&mut out, |dev, out| out.renew(|| zip((&*x,)).sum_segments(dev, &rows)))?;
    trial.plain(Rayon, &mut out, |out| {
        out.host = fresh(x.len() / len);
        in_pieces(
            &mut out.host,
            CHUNK.div_ceil(len),
            #[inline(always)]
            |first, out| {
                let rows = x[first * len..].chunks_exact(len);
                out.iter_mut().zip(rows).for_each(|(out, row)| *out = total(row));
            },
        );
    });
    Ok(())
}

pub(super) fn column_sums(trial: &mut Trial, len: usize) -> Result<()> {
    let (x, len, mut out) = (trial.column(price), len.min(trial.rows), Collected::default());
    let width = x.len() / len;
    let columns = Segments::along(&[len, width], 0)?;
    trial.on_cpu(&mut out, |dev, out| out.renew(|| zip((&*x,)).sum_segments(dev, &columns)))?;
    trial.plain(Rayon, &mut out, |out| {
        if width < CHUNK {
            out.host = tallied(
                (len, width),
                #[inline(always)]
                |rows, sums| rows.for_each(|row| add_to(sums, &x[row * width..])),
            );
            return;
        }
        out.host = fresh(width);
        in_pieces(
            &mut out.host,
            4096,
            #[inline(always)]
            |first, sums| (0..len).for_each(|row| add_to(sums, &x[row * width + first..])),
        );
    });
    Ok(())
}

pub(super) fn power_law_sums(trial: &mut Trial) -> Result<()> {
    let (x, offsets) = (trial.column(price), power_law_offsets(trial.rows));
    let (segments, mut out) =
        (Segments::from_offsets(&Device::cpu(), &offsets)?, Collected::default());
    trial.on_cpu(&mut out, |dev, out| out.renew(|| zip((&*x,)).sum_segments(dev, &segments)))?;
    trial.plain(Rayon, &mut out, |out| {
        out.host = fresh(offsets.len() - 1);
        in_pieces(
            &mut out.host,
            1024,
            #[inline(always)]
            |first, out| {
                for (out, ends) in out.iter_mut().zip(offsets[first..].windows(2)) {
                    *out = total(&x[ends[0] as usize..ends[1] as usize]);
                }
            },
        );
    });
    Ok(())
}

/// The sums of `values` at their `places`, which are below `len`.
fn sums_at<T: Copy + Default + Send + Sync + std::ops::AddAssign>(
    places: &[u32],
    values: &[T],
    len: usize,
) -> Vec<T> {
    tallied(
        (places.len(), len),
        #[inline(always)]
        |rows, sums| {
            let pairs = places[rows.clone()].iter().zip(&values[rows]);
            pairs.for_each(|(&at, &value)| sums[at as usize] += value);
        },
    )
}

macro_rules! scatter_add {
    ($($name:ident: $value:expr;)*) => {$(
        pub(super) fn $name(trial: &mut Trial, len: usize) -> Result<()> {
            let len = len.min(trial.rows);
            let (at, values) = (trial.column(|bits| bits % len as u32), trial.column($value));
            let mut out = fresh(len);
            trial.on_cpu(&mut out, |dev, out| {
                out.fill(Default::default());
                zip((&*at, &*values)).scatter_add(dev, out)
            })?;
            trial.plain(Rayon, &mut out, |out| *out = sums_at(&at, &values, len));
            Ok(())
        }
    )*};
}

scatter_add! {
    add_u32: |bits| bits % 2;
    add_f32: price;
}

/// Like zipwise, the peer takes any keys: each thread has a hash table, and those are then merged.
pub(super) fn group_by(trial: &mut Trial, len: usize) -> Result<()> {
    let len = len.min(trial.rows);
    let (keys, prices) = (trial.column(|bits| bits % len as u32), trial.column(price));
    let (key, mut out) = (kernel!(|key: u32, _price: f32| key), Collected::default());
    let add = kernel!(|a: (u32, f32), b: (u32, f32)| (a.0, a.1 + b.1));
    trial.on_cpu(&mut out, |dev, out| {
        out.renew(|| Ok(zip((&*keys, &*prices)).group_by(dev, key, add)?.1))
    })?;
    trial.plain(Rayon, &mut out, |out| {
        let share = keys.len().div_ceil(rayon::current_num_threads());
        let tables = keys.par_chunks(share).zip(prices.par_chunks(share)).map(|(keys, prices)| {
            let mut sums = FxHashMap::<u32, f32>::default();
            keys.iter()
                .zip(prices)
                .for_each(|(&key, price)| *sums.entry(key).or_default() += price);
            sums
        });
        let mut sums: Vec<_> = tables.flatten_iter().collect();
        sums.par_sort_unstable_by_key(|pair| pair.0);
        let groups = sums.par_chunk_by(|a, b| a.0 == b.0);
        out.host = groups.map(|group| group.iter().map(|pair| pair.1).sum()).collect();
    });
    Ok(())
}
