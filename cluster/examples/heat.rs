//! Heat spreads through an insulated cube, whose planes the ranks share. It prints the same bits for
//! any number of ranks.
//!
//! Usage: `[mpirun -n RANKS] heat [SIDE] [STEPS]`

mod common;

use common::{Result, argument};
use zipwise::prelude::*;
use zipwise_mpi::Cluster;

fn main() -> Result {
    let (side, steps) = (argument(1, "side", 128_usize)?, argument(2, "number of steps", 100_u32)?);
    let cluster = Cluster::init()?;
    let (dev, planes) = (cluster.device(), cluster.share(side));

    let first = planes.start as i32;
    let warmth = kernel!(|x: i32, y: i32, z: i32| 100.0 / (1 + x + 2 * y + 3 * (z + first)) as f32);
    let cells = cluster.agree(indices_3d(side, side, planes.len()).map(warmth).collect(dev))?;
    let before = cluster.sum(zip(&cells))?;

    // No heat crosses a face, because the cell beyond it is as warm as the one within.
    let mut now = cluster.slab(&cells, [side, side], 1, Edge::Clamp)?;
    let mut next = cluster.slab(&cells, [side, side], 1, Edge::Clamp)?;
    for _ in 0..steps {
        now.stencil(next.cells_mut(), |planes, out| {
            let grid = planes.grid()?;
            let step = kernel!(|x: i32, y: i32, z: i32| {
                let across = grid.at(x - 1, y, z) + grid.at(x + 1, y, z);
                let along = grid.at(x, y - 1, z) + grid.at(x, y + 1, z);
                let through = grid.at(x, y, z - 1) + grid.at(x, y, z + 1);
                0.25 * grid.at(x, y, z) + 0.125 * (across + along + through)
            });
            planes.indices().map(step).write(dev, out)
        })?;
        std::mem::swap(&mut now, &mut next);
    }

    let total = cluster.sum(zip((now.cells(),)))?;
    let hottest = cluster.max(zip((now.cells(),)))?.ok_or("the cube has no cells")?;
    if cluster.rank() == 0 {
        println!("Heat after {steps} steps: {total} ({:#010x})", total.to_bits());
        println!("Hottest cell: {hottest} ({:#010x})", hottest.to_bits());
    }
    if (total - before).abs() > 1e-4 * before {
        return Err(format!("the heat was {before} at the start").into());
    }
    Ok(())
}
