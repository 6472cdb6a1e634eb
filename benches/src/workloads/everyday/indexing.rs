//! Maps that compute positions, and read captured arrays there.

use zipwise::prelude::*;
use zipwise_peer::Result;
use zipwise_peer::inputs::{cuboid, rectangle, signed, wide};

use crate::measure::Turn;

pub(super) fn stencil7(turn: &mut Turn) -> Result<()> {
    let (dev, n, u) = (turn.dev, turn.rows, turn.column(signed)?);
    let (e, depth) = cuboid(n);
    let step = kernel!(|i: usize| {
        let (x, y, z) = (i % e, i / e % e, i / (e * e));
        if x == 0 || y == 0 || z == 0 || x == e - 1 || y == e - 1 || z == depth - 1 {
            u[i]
        } else {
            let around = u[i - 1] + u[i + 1] + u[i - e] + u[i + e] + u[i - e * e] + u[i + e * e];
            0.4 * u[i] + 0.1 * around
        }
    });
    turn.time(dev.filled(n, 0.0_f32)?, |out| indices(n).map(step).write(dev, out))
}

pub(super) fn transpose(turn: &mut Turn) -> Result<()> {
    let (dev, n, x) = (turn.dev, turn.rows, turn.column(signed)?);
    let (width, height) = rectangle(n);
    let across = kernel!(|i: usize| x[i % height * width + i / height]);
    turn.time(dev.filled(n, 0.0_f32)?, |out| indices(n).map(across).write(dev, out))
}

pub(super) fn rem_u64(turn: &mut Turn) -> Result<()> {
    let (dev, keys, m) = (turn.dev, turn.column(wide)?, 1_000_000_007_u64);
    let rest = kernel!(|k: u64| k % m);
    turn.time(dev.filled(turn.rows, 0_u64)?, |out| transform(dev, (&keys,), out, rest))
}

pub(super) fn gather(turn: &mut Turn) -> Result<()> {
    let (dev, n, len) = (turn.dev, turn.rows, turn.rows / 64);
    let places = turn.table(n, |_, bits| bits % len as u32)?;
    let table = turn.table(len, |_, bits| signed(bits))?;
    let look_up = kernel!(|at: u32| table[at as usize]);
    turn.time(dev.filled(n, 0.0_f32)?, |out| transform(dev, (&places,), out, look_up))
}

pub(super) fn add_bias(turn: &mut Turn) -> Result<()> {
    let (dev, n, x) = (turn.dev, turn.rows, turn.column(signed)?);
    let bias = turn.table(1000, |_, bits| signed(bits))?;
    let add = kernel!(|x: f32, i: usize| x + bias[i % bias.len()]);
    turn.time(dev.filled(n, 0.0_f32)?, |out| transform(dev, (&x, indices(n)), out, add))
}

pub(super) fn search(turn: &mut Turn) -> Result<()> {
    let (dev, n, len) = (turn.dev, turn.rows, turn.rows / 64);
    let wanted = turn.table(n, |_, bits| bits % (16 * len as u32))?;
    let sorted = turn.table(len, |at, bits| 16 * at + bits % 16)?;
    let rank = kernel!(|key: u32| sorted.partition_point(|&item| item < key) as u32);
    turn.time(dev.filled(n, 0_u32)?, |out| transform(dev, (&wanted,), out, rank))
}

pub(super) fn spmv(turn: &mut Turn) -> Result<()> {
    let (dev, n) = (turn.dev, turn.rows);
    let starts = turn.table(n + 1, |row, bits| 16 * row + bits % 9)?;
    // Each entry lies within 4096 columns of the diagonal.
    let columns = turn.table(16 * n + 8, |at, bits| (at / 16 + bits % 4096) % n as u32)?;
    let values = turn.table(16 * n + 8, |_, bits| signed(bits))?;
    let x = turn.column(signed)?;
    let product = kernel!(|row: usize| {
        let mut sum = 0.0;
        for at in starts[row] as usize..starts[row + 1] as usize {
            sum += values[at] * x[columns[at] as usize];
        }
        sum
    });
    turn.time(dev.filled(n, 0.0_f32)?, |out| indices(n).map(product).write(dev, out))
}

pub(super) fn blur5(turn: &mut Turn) -> Result<()> {
    let (dev, n, cells) = (turn.dev, turn.rows, turn.column(signed)?);
    let (width, height) = rectangle(n);
    let grid = Grid::new(&cells, width, height, Edge::Clamp)?;
    let blur = kernel!(|x: i32, y: i32| {
        let around = grid.at(x - 1, y) + grid.at(x + 1, y) + grid.at(x, y - 1) + grid.at(x, y + 1);
        0.5 * grid.at(x, y) + 0.125 * around
    });
    turn.time(dev.filled(n, 0.0_f32)?, |out| indices_2d(width, height).map(blur).write(dev, out))
}

pub(super) fn stencil_grid3(turn: &mut Turn) -> Result<()> {
    let (dev, n, cells) = (turn.dev, turn.rows, turn.column(signed)?);
    let (side, depth) = cuboid(n);
    let u = Grid3::new(&cells, side, side, depth, Edge::Clamp)?;
    let step = kernel!(|x: i32, y: i32, z: i32| {
        let flat = u.at(x - 1, y, z) + u.at(x + 1, y, z) + u.at(x, y - 1, z) + u.at(x, y + 1, z);
        0.4 * u.at(x, y, z) + 0.1 * (flat + u.at(x, y, z - 1) + u.at(x, y, z + 1))
    });
    turn.time(dev.filled(n, 0.0_f32)?, |out| {
        indices_3d(side, side, depth).map(step).write(dev, out)
    })
}

pub(super) fn fir(turn: &mut Turn) -> Result<()> {
    let (dev, n) = (turn.dev, turn.rows);
    let signal = turn.table(n + 14, |_, bits| signed(bits))?;
    let taps = turn.table(15, |_, bits| signed(bits))?;
    let filtered = kernel!(|i: usize| {
        let mut sum = 0.0;
        for k in 0..taps.len() {
            sum += taps[k] * signal[i + k];
        }
        sum
    });
    turn.time(dev.filled(n, 0.0_f32)?, |out| indices(n).map(filtered).write(dev, out))
}
