//! MG of the NAS Parallel Benchmarks: multigrid in a periodic cube. A `Grid3` wraps around, so there are
//! no ghost cells to keep.
//!
//! Usage: `nas_mg [S|A|C] [TIMED_RUNS]`

use zipwise::prelude::*;
use zipwise_examples::problems::nas_mg::{self, Class, LAPLACIAN, RESTRICTION, Weights};
use zipwise_examples::{Result, argument, device, expect_close, measure};

type Cells = Array<f64>;

fn cube(cells: &Cells, side: usize) -> zipwise::Result<Grid3<'_, f64>> {
    Grid3::new(cells, side, side, side, Edge::Wrap)
}

/// In the plane of one `x`: a cell, the sum of the four beside it, and that of the four diagonal to it.
#[kernel_fn(kernel_only)]
fn rings(g: &Grid3<'_, f64>, x: i32, y: i32, z: i32) -> [f64; 3] {
    let (south, north, down, up) = (y - 1, y + 1, z - 1, z + 1);
    [
        g.at(x, y, z),
        g.at(x, south, z) + g.at(x, north, z) + g.at(x, y, down) + g.at(x, y, up),
        g.at(x, south, down) + g.at(x, north, down) + g.at(x, south, up) + g.at(x, north, up),
    ]
}

#[kernel_fn(kernel_only)]
fn stencil(w: Weights, g: &Grid3<'_, f64>, x: i32, y: i32, z: i32) -> f64 {
    let (west, own, east) = (rings(g, x - 1, y, z), rings(g, x, y, z), rings(g, x + 1, y, z));
    let (faces, edges) = (own[1] + west[0] + east[0], own[2] + west[1] + east[1]);
    w[0] * own[0] + w[1] * faces + w[2] * edges + w[3] * (west[2] + east[2])
}

/// Sets `r` to `v` less the Laplacian of `u`.
fn residual(dev: &Device, side: usize, u: &Cells, v: &Cells, r: &mut Cells) -> zipwise::Result<()> {
    let u = cube(u, side)?;
    let miss = kernel!(|v: f64, x: i32, y: i32, z: i32| v - stencil(LAPLACIAN, &u, x, y, z));
    transform(dev, (v, indices_3d(side, side, side)), r, miss)
}

/// A cube of half the side. Its cell `x` lies on the fine cell `2x + 1`.
fn restrict(dev: &Device, side: usize, fine: &Cells) -> zipwise::Result<Cells> {
    let fine = cube(fine, side)?;
    let gather = kernel!(|x: i32, y: i32, z: i32| {
        stencil(RESTRICTION, &fine, 2 * x + 1, 2 * y + 1, 2 * z + 1)
    });
    indices_3d(side / 2, side / 2, side / 2).map(gather).collect(dev)
}

/// Adds to `u` what lies between the cells of a cube of half its side.
fn prolong(dev: &Device, side: usize, coarse: &Cells, u: &mut Cells) -> zipwise::Result<()> {
    let coarse = cube(coarse, side / 2)?;
    let add = kernel!(|u: &mut f64, x: i32, y: i32, z: i32| {
        *u += coarse.sample((x - 1) as f64 / 2.0, (y - 1) as f64 / 2.0, (z - 1) as f64 / 2.0);
    });
    zip((u, indices_3d(side, side, side))).for_each(dev, add)
}

/// Brings the Laplacian of `u` closer to `v`. `r` has the residual, and is used up.
fn v_cycle(
    dev: &Device,
    smoother: Weights,
    side: usize,
    (u, v, r): (&mut Cells, &Cells, &mut Cells),
) -> zipwise::Result<()> {
    if side > 2 {
        let coarse = restrict(dev, side, r)?;
        let mut error = dev.filled(coarse.len(), 0.0)?;
        v_cycle(dev, smoother, side / 2, (&mut error, &coarse, &mut coarse.to_array()?))?;
        prolong(dev, side, &error, u)?;
        residual(dev, side, u, v, r)?;
    }
    let r = cube(r, side)?;
    let smooth = kernel!(|u: &mut f64, x: i32, y: i32, z: i32| {
        *u += stencil(smoother, &r, x, y, z);
    });
    zip((u, indices_3d(side, side, side))).for_each(dev, smooth)
}

/// The norm of the last residual.
fn multigrid(dev: &Device, class: Class, charges: &Cells) -> zipwise::Result<f64> {
    let (mut u, mut r) = (dev.filled(charges.len(), 0.0)?, charges.to_array()?);
    for _ in 0..class.cycles {
        v_cycle(dev, class.smoother, class.side, (&mut u, charges, &mut r))?;
        residual(dev, class.side, &u, charges, &mut r)?;
    }
    let squares: f64 = zip((&r,)).map(kernel!(|r: f64| r * r)).sum(dev)?;
    Ok((squares / r.len() as f64).sqrt())
}

fn main() -> Result {
    let dev = device()?;
    let class = argument(1, "class", Class::S)?;
    let on_host = nas_mg::charges(class);
    let charges = dev.upload(&on_host)?;

    let norm = measure::on_device(&dev, || multigrid(&dev, class, &charges))?;
    measure::print_digest([norm.to_bits()]);
    expect_close("Residual norm", norm, class.norm, 1e-8)?;
    let plain = measure::with_rayon(|| nas_mg::solve(class, &on_host))?;
    expect_close("Residual norm with rayon", plain, class.norm, 1e-8)
}
