//! Times each call of a cluster beside the same call on each rank's own rows, and counts its bytes. The
//! local sum is followed by one `MPI_Allreduce`.
//!
//! Usage: `mpirun -n RANKS benchmark [ROWS OF EACH RANK] [REPEATS]`

mod common;

use std::time::Instant;

use common::{Result, argument};
use zipwise::prelude::*;
use zipwise_mpi::Cluster;
use zipwise_mpi::mpi::collective::SystemOperation;
use zipwise_mpi::mpi::topology::SimpleCommunicator;
use zipwise_mpi::mpi::traits::CommunicatorCollectives;

/// Calls that move rows get this many times fewer of them.
const FEWER: usize = 16;
/// The side of a stencil's planes.
const SIDE: usize = 256;

type Call<'a> = &'a mut dyn FnMut() -> zipwise::Result<()>;

struct Bench<'a> {
    cluster: &'a Cluster,
    world: SimpleCommunicator,
    repeats: usize,
}

impl Bench<'_> {
    fn reduced(&self, own: f64, operation: SystemOperation) -> f64 {
        let mut all = 0.0;
        self.world.all_reduce_into(&own, &mut all, operation);
        all
    }

    /// The microseconds of the slowest rank.
    fn time(&self, call: Call<'_>) -> Result<f64> {
        self.world.barrier();
        let start = Instant::now();
        call().and_then(|()| self.cluster.device().sync())?;
        Ok(self.reduced(start.elapsed().as_secs_f64() * 1e6, SystemOperation::max()))
    }

    /// Prints the median times of two calls that take turns, and the most bytes that a rank sends.
    fn compare(&self, name: &str, rows: usize, local: Call<'_>, shared: Call<'_>) -> Result {
        let before = self.cluster.bytes_sent();
        local().and_then(|()| shared())?;
        let bytes =
            self.reduced((self.cluster.bytes_sent() - before) as f64, SystemOperation::max());
        let mut times = [Vec::new(), Vec::new()];
        for _ in 0..self.repeats.max(1) {
            times[0].push(self.time(local)?);
            times[1].push(self.time(shared)?);
        }
        let [local, shared] = times.map(|mut times| {
            times.sort_by(f64::total_cmp);
            times[times.len() / 2]
        });
        if self.cluster.rank() == 0 {
            println!(
                "| {name} | {rows} | {local:.0} | {shared:.0} | {:.2} | {bytes} |",
                shared / local
            );
        }
        Ok(())
    }
}

fn main() -> Result {
    let (rows, repeats) =
        (argument(1, "number of rows", 1_usize << 26)?, argument(2, "number of repeats", 21)?);
    let cluster = &Cluster::init()?;
    let (dev, bench) =
        (cluster.device(), Bench { cluster, world: SimpleCommunicator::world(), repeats });
    if cluster.rank() == 0 {
        println!("{} ranks, the first on {dev}\n", cluster.size());
        println!(
            "| Call | Rows of a rank | Local, µs | Cluster, µs | Ratio | Bytes that a rank sends |"
        );
        println!("| --- | --- | --- | --- | --- | --- |");
    }
    let first = cluster.rank() * rows;
    let scrambled = kernel!(|row: usize| ((first + row) as u32).wrapping_mul(0x9e37_79b9) as f32);
    let floats = indices(rows).map(scrambled).collect(dev)?;

    // With a power of two of rows, each rank has one block. With a few less it has many.
    for len in [rows, rows - rows / 1000, rows / 1024] {
        let plan = zip((floats.slice(..len),));
        let local =
            &mut || plan.sum(dev).map(|sum| _ = bench.reduced(sum.into(), SystemOperation::sum()));
        bench.compare("`sum`", len, local, &mut || cluster.sum(plan).map(drop))?;
    }
    let len = rows - rows / 1000;
    let (plan, add) = (zip((floats.slice(..len),)), kernel!(|a: f32, b: f32| a + b));
    bench.compare("`max`", len, &mut || plan.max(dev).map(drop), &mut || {
        cluster.max(plan).map(drop)
    })?;
    let bin = kernel!(|x: f32| (x as u32) >> 24);
    let local = &mut || plan.histogram(dev, 256, bin).map(drop);
    bench.compare("`histogram` of 256 bins", len, local, &mut || {
        cluster.histogram(plan, 256, bin).map(drop)
    })?;
    let local = &mut || plan.scan(dev, 0.0, add).map(drop);
    bench.compare("`scan`", len, local, &mut || cluster.scan(plan, 0.0, add).map(drop))?;

    let few = floats.slice(..rows / FEWER).to_array()?;
    let (plan, key) = (zip(&few), kernel!(|x: f32| x));
    let local = &mut || plan.sort_by_key(dev, key).map(drop);
    bench.compare("`sort_by_key`", few.len(), local, &mut || {
        cluster.sort_by_key(plan, key).map(drop)
    })?;
    let local = &mut || plan.group_by(dev, bin, add).map(drop);
    bench.compare("`group_by` of 256 keys", few.len(), local, &mut || {
        cluster.group_by(plan, bin, add).map(drop)
    })?;
    let local = &mut || few.to_array().map(drop);
    bench.compare("`all_gather`", few.len(), local, &mut || cluster.all_gather(&few).map(drop))?;
    stencil(&bench, &floats.slice(..rows / (SIDE * SIDE) * (SIDE * SIDE)).to_array()?)
}

fn slope(grid: Grid3<'_, f32>) -> impl Kernel<HList![i32, i32, i32], Output = f32> {
    kernel!(move |x: i32, y: i32, z: i32| grid.at(x, y, z + 1) - grid.at(x, y, z - 1))
}

fn stencil(bench: &Bench<'_>, cells: &Array<f32>) -> Result {
    let (dev, depth) = (bench.cluster.device(), cells.len() / (SIDE * SIDE));
    let (mut own, mut shared) = (cells.to_array()?, cells.to_array()?);
    let grid = Grid3::new(cells, SIDE, SIDE, depth, Edge::Wrap)?;
    let mut slab = bench.cluster.slab(cells, [SIDE, SIDE], 1, Edge::Wrap)?;
    let local = &mut || indices_3d(SIDE, SIDE, depth).map(slope(grid)).write(dev, &mut own);
    bench.compare("`stencil`", cells.len(), local, &mut || {
        slab.stencil(shared.slice_mut(..), |planes, out| {
            planes.indices().map(slope(planes.grid()?)).write(dev, out)
        })
    })
}
