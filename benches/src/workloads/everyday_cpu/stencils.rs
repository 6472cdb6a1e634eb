//! Stencils. A peer takes lines in parallel, and keeps their ends out of its vectorised loop.

use std::array::from_fn;

use zipwise::prelude::*;
use zipwise_peer::Result;
use zipwise_peer::inputs::{cuboid, rectangle, signed};

use super::in_pieces;
use crate::contestant::Contestant::Rayon;
use crate::measure::Trial;

/// The position in `0..side` that stands for `at`, which is at most `side` outside.
#[inline(always)]
fn fold<T>(edge: &Edge<T>, at: isize, side: usize) -> Option<usize> {
    let side = side as isize;
    let folded = match edge {
        _ if (0..side).contains(&at) => at,
        Edge::Wrap => at - at.signum() * side,
        Edge::Clamp => at.clamp(0, side - 1),
        Edge::Mirror => (if at < 0 { -1 } else { 2 * side - 1 }) - at,
        _ => return None,
    };
    Some(folded as usize)
}

/// Writes `rule` of the `N` by `N` cells around each cell.
fn by_lines<T: Copy + Default + Send + Sync, const N: usize>(
    (cells, width, edge): (&[T], usize, Edge<T>),
    out: &mut [T],
    rule: impl Fn([[T; N]; N]) -> T + Sync,
) {
    let outside = if let Edge::Constant(value) = edge { value } else { T::default() };
    let (beyond, reach) = (vec![outside; width], N / 2);
    let near =
        |at: usize, step: usize, side| fold(&edge, (at + step) as isize - reach as isize, side);
    in_pieces(
        out,
        width,
        #[inline(always)]
        |first, out| {
            let line =
                |dy| near(first / width, dy, cells.len() / width).map(|y| &cells[y * width..]);
            let lines: [&[T]; N] = from_fn(|dy| &line(dy).unwrap_or(&beyond)[..width]);
            for (x, out) in out[reach..width - reach].iter_mut().enumerate() {
                let mut around = [[outside; N]; N];
                for (around, line) in around.iter_mut().zip(lines) {
                    for (dx, cell) in around.iter_mut().enumerate() {
                        // SAFETY: `x + N` is at most the width, which is the line's length.
                        *cell = unsafe { *line.get_unchecked(x + dx) };
                    }
                }
                *out = rule(around);
            }
            for x in (0..reach).chain(width - reach..width) {
                let columns: [_; N] = from_fn(|dx| near(x, dx, width));
                out[x] = rule(lines.map(|line| columns.map(|x| x.map_or(outside, |x| line[x]))));
            }
        },
    );
}

pub(super) fn life(trial: &mut Trial, edge: Edge<u8>) -> Result<()> {
    let (cells, (width, height)) = (trial.column(|bits| (bits % 2) as u8), rectangle(trial.rows));
    let (grid, mut out) = (Grid::new(&*cells, width, height, edge)?, vec![0; trial.rows]);
    let rule = kernel!(|x: i32, y: i32| {
        let above = grid.at(x - 1, y - 1) + grid.at(x, y - 1) + grid.at(x + 1, y - 1);
        let below = grid.at(x - 1, y + 1) + grid.at(x, y + 1) + grid.at(x + 1, y + 1);
        let around = above + grid.at(x - 1, y) + grid.at(x + 1, y) + below;
        ((around | grid.at(x, y)) == 3) as u8
    });
    trial.on_cpu(&mut out, |dev, out| indices_2d(width, height).map(rule).write(dev, out))?;
    trial.plain(Rayon, &mut out, |out| {
        by_lines(
            (&cells, width, edge),
            out,
            #[inline(always)]
            |[[a, b, c], [d, cell, e], [f, g, h]]| {
                u8::from((a + b + c + d + e + f + g + h) | cell == 3)
            },
        );
    });
    Ok(())
}

pub(super) fn cross(trial: &mut Trial, edge: Edge<f32>) -> Result<()> {
    let (cells, (width, height)) = (trial.column(signed), rectangle(trial.rows));
    let (grid, mut out) = (Grid::new(&*cells, width, height, edge)?, vec![0.0; trial.rows]);
    let rule = kernel!(|x: i32, y: i32| {
        let around = grid.at(x - 1, y) + grid.at(x + 1, y) + grid.at(x, y - 1) + grid.at(x, y + 1);
        0.5 * grid.at(x, y) + 0.125 * around
    });
    trial.on_cpu(&mut out, |dev, out| indices_2d(width, height).map(rule).write(dev, out))?;
    trial.plain(Rayon, &mut out, |out| {
        by_lines(
            (&cells, width, edge),
            out,
            #[inline(always)]
            |[[_, up, _], [left, cell, right], [_, down, _]]| {
                0.5 * cell + 0.125 * (left + right + up + down)
            },
        );
    });
    Ok(())
}

pub(super) fn blur(trial: &mut Trial, edge: Edge<f32>) -> Result<()> {
    const WEIGHTS: [f32; 5] = [0.06, 0.24, 0.4, 0.24, 0.06];
    let (cells, (width, height)) = (trial.column(signed), rectangle(trial.rows));
    let (grid, mut out) = (Grid::new(&*cells, width, height, edge)?, vec![0.0; trial.rows]);
    let rule = kernel!(|x: i32, y: i32| {
        let mut sum = 0.0;
        for dy in -2..=2 {
            for dx in -2..=2 {
                let weight = WEIGHTS[(dy + 2) as usize] * WEIGHTS[(dx + 2) as usize];
                sum += weight * grid.at(x + dx, y + dy);
            }
        }
        sum
    });
    trial.on_cpu(&mut out, |dev, out| indices_2d(width, height).map(rule).write(dev, out))?;
    trial.plain(Rayon, &mut out, |out| {
        by_lines(
            (&cells, width, edge),
            out,
            #[inline(always)]
            |around: [[f32; 5]; 5]| {
                let mut sum = 0.0;
                for dy in 0..5 {
                    for dx in 0..5 {
                        sum += WEIGHTS[dy] * WEIGHTS[dx] * around[dy][dx];
                    }
                }
                sum
            },
        );
    });
    Ok(())
}

/// Writes the inside of a line of a 7-point stencil, from the line and its four neighbours.
#[inline(always)]
fn seven_points(out: &mut [f32], here: &[f32], others: [&[f32]; 4]) {
    let len = out.len() - 2;
    let (left, cell, right) = (&here[..len], &here[1..][..len], &here[2..][..len]);
    let ([a, b, c, d], out) = (others.map(|line| &line[1..][..len]), &mut out[1..][..len]);
    for x in 0..len {
        out[x] = 0.4 * cell[x] + 0.1 * (left[x] + right[x] + a[x] + b[x] + c[x] + d[x]);
    }
}

pub(super) fn grid3(trial: &mut Trial) -> Result<()> {
    let (u, (e, depth)) = (trial.column(signed), cuboid(trial.rows));
    let (grid, mut out) = (Grid3::new(&*u, e, e, depth, Edge::Clamp)?, vec![0.0; trial.rows]);
    let step = kernel!(|x: i32, y: i32, z: i32| {
        let flat = grid.at(x - 1, y, z)
            + grid.at(x + 1, y, z)
            + grid.at(x, y - 1, z)
            + grid.at(x, y + 1, z);
        0.4 * grid.at(x, y, z) + 0.1 * (flat + grid.at(x, y, z - 1) + grid.at(x, y, z + 1))
    });
    trial.on_cpu(&mut out, |dev, out| indices_3d(e, e, depth).map(step).write(dev, out))?;
    trial.plain(Rayon, &mut out, |out| {
        in_pieces(
            out,
            e * e,
            #[inline(always)]
            |first, plane| {
                let (z, line) = (first / (e * e), |y: usize, z: usize| &u[(z * e + y) * e..][..e]);
                let (near, far) = (z.saturating_sub(1), (z + 1).min(depth - 1));
                for (y, out) in plane.chunks_mut(e).enumerate() {
                    let (up, down, here) = (y.saturating_sub(1), (y + 1).min(e - 1), line(y, z));
                    let others = [line(up, z), line(down, z), line(y, near), line(y, far)];
                    seven_points(out, here, others);
                    for [left, x, right] in [[0, 0, 1], [e - 2, e - 1, e - 1]] {
                        let around =
                            others.iter().fold(here[left] + here[right], |sum, line| sum + line[x]);
                        out[x] = 0.4 * here[x] + 0.1 * around;
                    }
                }
            },
        );
    });
    Ok(())
}

pub(super) fn indexed(trial: &mut Trial) -> Result<()> {
    let (n, cells, (e, depth)) = (trial.rows, trial.column(signed), cuboid(trial.rows));
    let (u, mut out) = (&*cells, vec![0.0; n]);
    let step = kernel!(|i: usize| {
        let (x, y, z) = (i % e, i / e % e, i / (e * e));
        if x == 0 || y == 0 || z == 0 || x == e - 1 || y == e - 1 || z == depth - 1 {
            u[i]
        } else {
            let around = u[i - 1] + u[i + 1] + u[i - e] + u[i + e] + u[i - e * e] + u[i + e * e];
            0.4 * u[i] + 0.1 * around
        }
    });
    trial.on_cpu(&mut out, |dev, out| indices(n).map(step).write(dev, out))?;
    trial.plain(Rayon, &mut out, |out| {
        in_pieces(
            out,
            e * e,
            #[inline(always)]
            |first, plane| {
                let is_face = first == 0 || first + e * e == n;
                for (y, out) in plane.chunks_mut(e).enumerate() {
                    let (i, line) = (first + y * e, |i: usize| &u[i..][..e]);
                    if is_face || y == 0 || y == e - 1 {
                        out.copy_from_slice(line(i));
                    } else {
                        seven_points(out, line(i), [i - e, i + e, i - e * e, i + e * e].map(line));
                        (out[0], out[e - 1]) = (u[i], u[i + e - 1]);
                    }
                }
            },
        );
    });
    Ok(())
}
