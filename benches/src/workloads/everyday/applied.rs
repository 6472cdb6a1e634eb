//! Steps of real programs. They were written after the backend's policies, as a test of those.

use zipwise::prelude::*;
use zipwise_peer::Result;
use zipwise_peer::inputs::{price, random_bits, rectangle, signed};

use crate::measure::{Total, Turn};

pub(super) fn matmul(turn: &mut Turn) -> Result<()> {
    let (dev, (width, height), inner) = (turn.dev, rectangle(turn.rows), 128);
    let a = turn.table(height * inner, |_, bits| signed(bits))?;
    let b = turn.table(inner * width, |_, bits| signed(bits))?;
    let product = kernel!(|x: i32, y: i32| {
        let mut sum = 0.0;
        for k in 0..inner {
            sum += a[y as usize * inner + k] * b[k * width + x as usize];
        }
        sum
    });
    turn.time(dev.filled(turn.rows, 0.0_f32)?, |out| {
        indices_2d(width, height).map(product).write(dev, out)
    })
}

pub(super) fn max_pool(turn: &mut Turn) -> Result<()> {
    let (dev, n, (width, _)) = (turn.dev, turn.rows, rectangle(turn.rows));
    let x = turn.table(4 * n, |_, bits| signed(bits))?;
    let pool = kernel!(|i: usize| {
        let at = i / width * 4 * width + i % width * 2;
        x[at].max(x[at + 1]).max(x[at + 2 * width]).max(x[at + 2 * width + 1])
    });
    turn.time(dev.filled(n, 0.0_f32)?, |out| indices(n).map(pool).write(dev, out))
}

pub(super) fn embedding(turn: &mut Turn) -> Result<()> {
    let (dev, n, width) = (turn.dev, turn.rows, 256);
    let words = n / 2048 + 1;
    let tokens = turn.table(n / width, |_, bits| bits % words as u32)?;
    let vectors = turn.table(words * width, |_, bits| signed(bits))?;
    let embed = kernel!(|i: usize| vectors[tokens[i / width] as usize * width + i % width]);
    turn.time(dev.filled(n, 0.0_f32)?, |out| indices(n).map(embed).write(dev, out))
}

pub(super) fn gray(turn: &mut Turn) -> Result<()> {
    let (dev, pixels) = (turn.dev, turn.column(|bits| [0, 8, 16].map(|by| (bits >> by) as u8))?);
    let luma = kernel!(
        |p: [u8; 3]| ((77 * p[0] as u32 + 150 * p[1] as u32 + 29 * p[2] as u32) >> 8) as u8
    );
    turn.time(dev.filled(turn.rows, 0_u8)?, |out| transform(dev, (&pixels,), out, luma))
}

pub(super) fn checksum(turn: &mut Turn) -> Result<()> {
    let record =
        |bits| -> [u8; 16] { std::array::from_fn(|at| random_bits(at as u32, bits) as u8) };
    let (dev, records, table) = (turn.dev, turn.column(record)?, turn.table(256, |_, bits| bits)?);
    let crc = kernel!(|record: [u8; 16]| {
        let mut crc = u32::MAX;
        for byte in record {
            crc = table[((crc ^ byte as u32) & 0xff) as usize] ^ (crc >> 8);
        }
        crc
    });
    turn.time(dev.filled(turn.rows, 0_u32)?, |out| transform(dev, (&records,), out, crc))
}

pub(super) fn adam(turn: &mut Turn) -> Result<()> {
    let (dev, slopes, rate) = (turn.dev, turn.column(signed)?, 0.01_f32);
    let state = (turn.column(signed)?, (turn.column(signed)?, turn.column(price)?));
    let step = kernel!(|weight: &mut f32, mean: &mut f32, square: &mut f32, slope: f32| {
        *mean = 0.9 * *mean + 0.1 * slope;
        *square = 0.999 * *square + 0.001 * slope * slope;
        *weight -= rate * *mean / (square.sqrt() + 1e-8);
    });
    turn.time(state, |(weights, (means, squares))| {
        zip((weights, means, squares, &slopes)).for_each(dev, step)
    })
}

pub(super) fn swiglu_bf16(turn: &mut Turn) -> Result<()> {
    let half = |bits| bf16::from_f32(4.0 * signed(bits));
    let (dev, gates, values) = (turn.dev, turn.column(half)?, turn.column(half)?);
    let gated = kernel!(|gate: bf16, value: bf16| {
        let gate = gate.to_f32();
        bf16::from_f32(gate / (1.0 + (-gate).exp()) * value.to_f32())
    });
    turn.time(dev.filled(turn.rows, bf16::ZERO)?, |out| {
        transform(dev, (&gates, &values), out, gated)
    })
}

pub(super) fn haversine(turn: &mut Turn) -> Result<()> {
    let (dev, lats, lons, home) =
        (turn.dev, turn.column(signed)?, turn.column(signed)?, (0.9_f32, 0.2_f32));
    let distance = kernel!(|lat: f32, lon: f32| {
        let (north, east) = ((0.5 * (lat - home.0)).sin(), (0.5 * (lon - home.1)).sin());
        12_742.0 * (north * north + lat.cos() * home.0.cos() * east * east).sqrt().asin()
    });
    turn.time(dev.filled(turn.rows, 0.0_f32)?, |out| transform(dev, (&lats, &lons), out, distance))
}

pub(super) fn moments(turn: &mut Turn) -> Result<()> {
    let (dev, x) = (turn.dev, turn.column(price)?);
    let powers = kernel!(|x: f32| (x, x * x));
    let add = kernel!(|a: (f32, f32), b: (f32, f32)| (a.0 + b.0, a.1 + b.1));
    turn.time_new(|| {
        let (sum, squares) = zip((&x,)).map(powers).reduce(dev, (0.0, 0.0), add)?;
        Ok((Total(sum), Total(squares)))
    })
}

pub(super) fn peaks(turn: &mut Turn) -> Result<()> {
    let (dev, n, x) = (turn.dev, turn.rows, turn.column(signed)?);
    let is_peak = kernel!(|i: usize| x[i] < x[i + 1] && x[i + 1] > x[i + 2]);
    turn.time_new(|| indices(n - 2).filter(is_peak).count(dev).map(Total))
}

pub(super) fn unique(turn: &mut Turn) -> Result<()> {
    let (dev, keys) = (turn.dev, turn.table(turn.rows, |at, bits| (at + bits % 2) / 4)?);
    turn.time_new(|| zip((&keys,)).unique_by_key(dev, kernel!(|key: u32| key)))
}
