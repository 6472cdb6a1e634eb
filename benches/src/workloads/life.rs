//! A stencil: one step of Life on a torus.

use ndarray::{ArrayViewMut2, aview1, azip, par_azip, s};
use rayon::prelude::*;
use zipwise::prelude::*;
use zipwise_peer::inputs::rectangle;

use super::{Group, Workload};
use crate::Result;
use crate::contestant::Contestant::{Ndarray, Rayon};
use crate::measure::Trial;

pub(super) const LIFE: Workload = Workload::new(
    "life",
    Group::Kernels,
    1 << 28,
    2,
    life,
    "A step of Life on a square torus of bytes; in CUDA, a plain kernel with one thread per cell",
)
.slow_on_host();

fn life(trial: &mut Trial) -> Result<()> {
    let (width, height) = rectangle(trial.rows);
    let cells = trial.column(|bits| (bits % 2) as u8);
    let mut out = vec![0_u8; trial.rows];

    on_every_backend!(trial, out, [cells], |dev| {
        let grid = Grid::new(&cells, width, height, Edge::Wrap)?;
        let rule = kernel!(|x: i32, y: i32| {
            let above = grid.at(x - 1, y - 1) + grid.at(x, y - 1) + grid.at(x + 1, y - 1);
            let below = grid.at(x - 1, y + 1) + grid.at(x, y + 1) + grid.at(x + 1, y + 1);
            let around = above + grid.at(x - 1, y) + grid.at(x + 1, y) + below;
            ((around | grid.at(x, y)) == 3) as u8
        });
        indices_2d(width, height).map(rule).write(dev, out)
    });

    let lines = |y| [y + height - 1, y, y + 1].map(|y| &cells[y % height * width..][..width]);
    trial.plain(Rayon, &mut out, |out| {
        out.par_chunks_mut(width).enumerate().for_each(|(y, out)| {
            // Slices of one known length leave the loop without bounds checks.
            let (inner, [up, here, down]) = (&mut out[1..width - 1], lines(y));
            let len = inner.len();
            let (a, b, c) = (&up[..len], &up[1..][..len], &up[2..][..len]);
            let (d, cell, e) = (&here[..len], &here[1..][..len], &here[2..][..len]);
            let (f, g, h) = (&down[..len], &down[1..][..len], &down[2..][..len]);
            for x in 0..len {
                let around = a[x] + b[x] + c[x] + d[x] + e[x] + f[x] + g[x] + h[x];
                inner[x] = u8::from(around | cell[x] == 3);
            }
            wrap_ends(lines(y), out);
        });
    });
    trial.plain(Ndarray, &mut out, |out| {
        let mut out = ArrayViewMut2::from_shape((height, width), out).expect("it fills the torus");
        par_azip!((index y, mut out in out.rows_mut()) {
            let column = |x: usize| lines(y).map(|line| aview1(&line[x..x + width - 2]));
            let ([a, b, c], [d, cell, e], [f, g, h]) = (column(0), column(1), column(2));
            // ndarray zips at most six arrays, so the sum takes two passes over a line.
            let mut inner = out.slice_mut(s![1..width - 1]);
            azip!((sum in &mut inner, a in a, b in b, c in c, d in d, e in e) {
                *sum = a + b + c + d + e;
            });
            azip!((sum in &mut inner, f in f, g in g, h in h, cell in cell) {
                *sum = u8::from((*sum + f + g + h) | cell == 3);
            });
            wrap_ends(lines(y), out.into_slice().expect("a line is contiguous"));
        });
    });
    Ok(())
}

/// The next state of the cell in column `x`, between the columns `left` and `right`.
fn next([up, here, down]: [&[u8]; 3], [left, x, right]: [usize; 3]) -> u8 {
    let sides = |line: &[u8]| line[left] + line[right];
    u8::from((sides(up) + up[x] + sides(here) + sides(down) + down[x]) | here[x] == 3)
}

/// The first and last cells of a line, which the peers keep out of their vectorised loops.
fn wrap_ends(lines: [&[u8]; 3], out: &mut [u8]) {
    let last = out.len() - 1;
    out[0] = next(lines, [last, 0, 1]);
    out[last] = next(lines, [last - 1, last, 0]);
}
