//! Reductions, scans, sorts and their like. zipwise allocates its results in each call; CUB does not.

use zipwise::prelude::*;
use zipwise_peer::Result;
use zipwise_peer::inputs::{byte, permuted, signed};

use crate::measure::{Total, Turn};

pub(super) fn dot_small(turn: &mut Turn) -> Result<()> {
    let (dev, a, b) = (turn.dev, turn.column(signed)?, turn.column(signed)?);
    turn.time_new(|| zip((&a, &b)).map(kernel!(|a: f32, b: f32| a * b)).sum(dev).map(Total))
}

pub(super) fn greatest_at(turn: &mut Turn) -> Result<()> {
    let (dev, n, x) = (turn.dev, turn.rows, turn.column(signed)?);
    let greater = kernel!(|a: (f32, usize), b: (f32, usize)| if b.0 > a.0 { b } else { a });
    turn.time_new(|| {
        let (greatest, at) = zip((&x, indices(n))).reduce(dev, (f32::MIN, 0), greater)?;
        Ok((Total(greatest), Total(at)))
    })
}

pub(super) fn scan_u64(turn: &mut Turn) -> Result<()> {
    let (dev, x) = (turn.dev, turn.column(u64::from)?);
    turn.time_new(|| zip((&x,)).scan(dev, 0, kernel!(|a: u64, b: u64| a + b)))
}

pub(super) fn reduce_by_key(turn: &mut Turn) -> Result<()> {
    let (dev, keys, values) =
        (turn.dev, turn.table(turn.rows, |at, _| at / 16)?, turn.column(signed)?);
    let key = kernel!(|key: u32, _value: f32| key);
    let add = kernel!(|a: (u32, f32), b: (u32, f32)| (a.0, a.1 + b.1));
    turn.time_new(|| zip((&keys, &values)).reduce_by_key(dev, key, add))
}

pub(super) fn sort_pairs(turn: &mut Turn) -> Result<()> {
    let (dev, keys, values) = (turn.dev, turn.column(|bits| bits)?, turn.column(signed)?);
    turn.time_new(|| zip((&keys, &values)).sort_by_key(dev, kernel!(|key: u32, _value: f32| key)))
}

pub(super) fn sort_small(turn: &mut Turn) -> Result<()> {
    let (dev, keys) = (turn.dev, turn.column(|bits| bits)?);
    turn.time_new(|| zip((&keys,)).sort_by_key(dev, kernel!(|key: u32| key)))
}

pub(super) fn scatter(turn: &mut Turn) -> Result<()> {
    let (dev, n) = (turn.dev, turn.rows);
    let (places, values) = (turn.table(n, |at, _| permuted(at, n))?, turn.column(signed)?);
    turn.time(dev.filled(n, 0.0_f32)?, |out| zip((&places, &values)).scatter(dev, out))
}

pub(super) fn histogram(turn: &mut Turn) -> Result<()> {
    let (dev, bytes) = (turn.dev, turn.column(byte)?);
    turn.time_new(|| zip((&bytes,)).histogram(dev, 256, kernel!(|byte: u8| byte)))
}
