//! Segments, groups, merges and their like, beside CUB, Thrust or CUDA's atomics.

use zipwise::prelude::*;
use zipwise_peer::Result;
use zipwise_peer::inputs::{price, random_bits, signed};

use crate::group::Group;
use crate::measure::{Total, Turn, Workload};

/// Workloads of 2^26 rows, each a name, the bytes of a row, a function of a turn, and a description.
macro_rules! relational {
    ($($name:literal, $row_bytes:literal, $work:expr, $about:literal;)*) => {
        &[$(Workload::new($name, Group::Relational, 1 << 26, $row_bytes, |trial| trial.on_each_device($work), $about)),*]
    };
}

pub(super) const WORKLOADS: &[Workload] = relational! {
    "row_sums_4", 5, |turn| line_sums(turn, 4, 1), "Sums of rows of 4 f32s";
    "row_sums_64", 4, |turn| line_sums(turn, 64, 1), "Sums of rows of 64";
    "row_sums_4096", 4, |turn| line_sums(turn, 4096, 1), "Sums of rows of 4096";
    "row_sums_1m", 4, |turn| line_sums(turn, 1 << 20, 1), "Sums of rows of 2^20";
    "column_sums_4", 5, |turn| line_sums(turn, 4, 0), "Sums of columns of 4 f32s";
    "column_sums_64", 4, |turn| line_sums(turn, 64, 0), "Sums of columns of 64";
    "column_sums_4096", 4, |turn| line_sums(turn, 4096, 0), "Sums of columns of 4096";
    "column_sums_1m", 4, |turn| line_sums(turn, 1 << 20, 0), "Sums of columns of 2^20";
    "power_law_sums", 5, power_law_sums, "Sums of segments whose lengths follow a power law";
    "merge", 8, merge, "Two sorted columns of u32s as one";
    "set_union", 8, set_union, "The union of two sorted columns";
    "set_intersection", 5, set_intersection, "Their intersection";
    "partition", 8, partition, "The even u32s, and the odd ones";
    "sort_by", 8, sort_by, "A stable sort of u32s by a comparison";
    "max", 4, max, "The greatest f32, which is the measure for top_100";
    "top_100", 4, top_100, "The 100 greatest f32s; CUB has no such algorithm";
    "add_u32_100", 8, |turn| add_ones(turn, 100), "scatter_add of u32s into 100 positions";
    "add_u32_1m", 8, |turn| add_ones(turn, 1 << 20), "scatter_add of u32s into 2^20 positions";
    "add_f32_100", 8, |turn| add_prices(turn, 100), "scatter_add of f32s into 100 positions";
    "add_f32_1m", 8, |turn| add_prices(turn, 1 << 20), "scatter_add of f32s into 2^20 positions";
    "group_by_100", 8, |turn| group_by(turn, 100), "Sums of f32s for 100 unsorted keys";
    "group_by_1m", 8, |turn| group_by(turn, 1 << 20), "Sums of f32s for 2^20 unsorted keys";
};

/// Sums the lines of `len` cells along `axis` of a matrix.
fn line_sums(turn: &mut Turn, len: usize, axis: usize) -> Result<()> {
    let (dev, x, len) = (turn.dev, turn.column(price)?, len.min(turn.rows));
    let mut shape = [turn.rows / len; 2];
    shape[axis] = len;
    let lines = Segments::along(&shape, axis)?;
    turn.time_new(|| zip((&x,)).sum_segments(dev, &lines))
}

/// The offsets of segments that cover `rows` rows. Half as many segments are twice as long.
pub(super) fn power_law_offsets(rows: usize) -> Vec<u32> {
    let (rows, mut offsets) = (rows as u32, vec![0_u32]);
    while let Some(&end) = offsets.last().filter(|&&end| end < rows) {
        let len = 1 << random_bits(1, offsets.len() as u32).trailing_zeros().min(20);
        offsets.push(rows.min(end + len));
    }
    offsets
}

fn power_law_sums(turn: &mut Turn) -> Result<()> {
    let (dev, x) = (turn.dev, turn.column(price)?);
    let segments = Segments::from_offsets(dev, &power_law_offsets(turn.rows))?;
    turn.time_new(|| zip((&x,)).sum_segments(dev, &segments))
}

/// Two rising columns that have a quarter of their numbers in common.
fn rising(turn: &mut Turn) -> Result<[Array<u32>; 2]> {
    let mut half = || turn.table(turn.rows / 2, |at, bits| 4 * at + bits % 4);
    Ok([half()?, half()?])
}

fn merge(turn: &mut Turn) -> Result<()> {
    let (dev, [a, b]) = (turn.dev, rising(turn)?);
    turn.time_new(|| zip((&a,)).merge(dev, zip((&b,)), kernel!(|key: u32| key)))
}

fn set_union(turn: &mut Turn) -> Result<()> {
    let (dev, [a, b]) = (turn.dev, rising(turn)?);
    turn.time_new(|| zip((&a,)).set_union(dev, zip((&b,)), kernel!(|key: u32| key)))
}

fn set_intersection(turn: &mut Turn) -> Result<()> {
    let (dev, [a, b]) = (turn.dev, rising(turn)?);
    turn.time_new(|| zip((&a,)).set_intersection(dev, zip((&b,)), kernel!(|key: u32| key)))
}

fn partition(turn: &mut Turn) -> Result<()> {
    let (dev, x) = (turn.dev, turn.column(|bits| bits)?);
    turn.time_new(|| zip((&x,)).partition(dev, kernel!(|x: u32| x & 1 == 0)))
}

fn sort_by(turn: &mut Turn) -> Result<()> {
    let (dev, x) = (turn.dev, turn.column(|bits| bits)?);
    turn.time_new(|| zip((&x,)).sort_by(dev, kernel!(|a: u32, b: u32| a.cmp(&b))))
}

fn max(turn: &mut Turn) -> Result<()> {
    let (dev, x) = (turn.dev, turn.column(signed)?);
    turn.time_new(|| Ok(zip((&x,)).max(dev)?.map(Total)))
}

fn top_100(turn: &mut Turn) -> Result<()> {
    let (dev, x) = (turn.dev, turn.column(signed)?);
    turn.time_new(|| zip((&x,)).top_k(dev, 100, kernel!(|x: f32| x)))
}

/// A column of places below `len`, or below the number of rows if that is less.
fn places(turn: &mut Turn, len: usize) -> Result<(Array<u32>, usize)> {
    let len = len.min(turn.rows);
    Ok((turn.table(turn.rows, |_, bits| bits % len as u32)?, len))
}

fn add_ones(turn: &mut Turn, len: usize) -> Result<()> {
    let (dev, (at, len), ones) = (turn.dev, places(turn, len)?, turn.column(|bits| bits % 2)?);
    turn.time(dev.filled(len, 0_u32)?, |totals| zip((&at, &ones)).scatter_add(dev, totals))
}

fn add_prices(turn: &mut Turn, len: usize) -> Result<()> {
    let (dev, (at, len), prices) = (turn.dev, places(turn, len)?, turn.column(price)?);
    turn.time(dev.filled(len, 0.0_f32)?, |totals| zip((&at, &prices)).scatter_add(dev, totals))
}

fn group_by(turn: &mut Turn, len: usize) -> Result<()> {
    let (dev, (keys, _), prices) = (turn.dev, places(turn, len)?, turn.column(price)?);
    let key = kernel!(|key: u32, _price: f32| key);
    let add = kernel!(|a: (u32, f32), b: (u32, f32)| (a.0, a.1 + b.1));
    turn.time_new(|| zip((&keys, &prices)).group_by(dev, key, add))
}
