//! Solves Poisson's equation on a square by conjugate gradients. Each step depends on two sums, so with
//! MPI's own sums even the number of steps can change with the number of ranks. Here no bit does.
//!
//! Usage: `[mpirun -n RANKS] conjugate_gradients [SIDE] [TOLERANCE]`

mod common;

use common::{Result, argument};
use zipwise::ArraySlice;
use zipwise::prelude::*;
use zipwise_mpi::{Cluster, Slab};

fn dot(cluster: &Cluster, a: ArraySlice<'_, f64>, b: ArraySlice<'_, f64>) -> zipwise::Result<f64> {
    cluster.sum(zip((a, b)).map(kernel!(|a: f64, b: f64| a * b)))
}

/// Multiplies by the matrix of the five-point Laplacian.
fn multiply(
    dev: &Device,
    vector: &mut Slab<'_, f64, 1>,
    product: &mut Array<f64>,
) -> zipwise::Result<()> {
    vector.stencil(product.slice_mut(..), |rows, out| {
        let grid = rows.grid()?;
        let row = kernel!(|x: i32, y: i32| {
            let around =
                grid.at(x - 1, y) + grid.at(x + 1, y) + grid.at(x, y - 1) + grid.at(x, y + 1);
            4.0 * grid.at(x, y) - around
        });
        rows.indices().map(row).write(dev, out)
    })
}

fn main() -> Result {
    let (side, tolerance) = (argument(1, "side", 512_usize)?, argument(2, "tolerance", 1e-10_f64)?);
    let cluster = Cluster::init()?;
    let (dev, rows) = (cluster.device(), cluster.share(side));

    // The right side is that of a known solution.
    let first = rows.start as i32;
    let known = kernel!(|x: i32, y: i32| 1.0 / (1 + x + 2 * (y + first)) as f64);
    let known = indices_2d(side, rows.len()).map(known).collect(dev)?;
    let [solution, residual, product] = [(); 3].map(|()| dev.filled(known.len(), 0.0));
    let (mut solution, mut residual, mut product) = (solution?, residual?, product?);
    multiply(dev, &mut cluster.slab(&known, [side], 1, Edge::Constant(0.0))?, &mut residual)?;

    let mut direction = cluster.slab(&residual, [side], 1, Edge::Constant(0.0))?;
    let mut square = dot(&cluster, residual.slice(..), residual.slice(..))?;
    let (enough, mut steps) = (square * tolerance * tolerance, 0);
    while square > enough && steps < 100 * side {
        multiply(dev, &mut direction, &mut product)?;
        let alpha = square / dot(&cluster, direction.cells(), product.slice(..))?;
        let advance = kernel!(|x: &mut f64, r: &mut f64, p: f64, q: f64| {
            *x += alpha * p;
            *r -= alpha * q;
        });
        zip((&mut solution, &mut residual, direction.cells(), &product)).for_each(dev, advance)?;
        let next = dot(&cluster, residual.slice(..), residual.slice(..))?;
        let beta = next / square;
        let turn = kernel!(|p: &mut f64, r: f64| *p = r + beta * *p);
        zip((direction.cells_mut(), &residual)).for_each(dev, turn)?;
        (square, steps) = (next, steps + 1);
    }

    let errors = zip((&solution, &known)).map(kernel!(|x: f64, known: f64| (x - known).abs()));
    let error = cluster.max(errors)?.ok_or("the square has no cells")?;
    if cluster.rank() == 0 {
        println!("Squared residual after {steps} steps: {square:e} ({:#018x})", square.to_bits());
        println!("Greatest error: {error:e} ({:#018x})", error.to_bits());
    }
    // The condition number of the matrix is about `side * side`.
    if error > tolerance.max(f64::EPSILON) * (side * side) as f64 {
        return Err("the solution is not the known one".into());
    }
    Ok(())
}
