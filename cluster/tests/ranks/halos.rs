//! Stencils across the ranks' borders.

use zipwise::prelude::*;
use zipwise_mpi::Cluster;

use crate::rig::{cases, tangled, words};

const EDGES: [Edge<u32>; 4] = [Edge::Wrap, Edge::Clamp, Edge::Mirror, Edge::Constant(5)];
const WIDTH: usize = 3;
const HEIGHT: usize = 2;
const REACH: usize = 2;

fn around(grid: Grid<'_, u32>) -> impl Kernel<HList![i32, i32], Output = u32> {
    kernel!(move |x: i32, y: i32| {
        let near = tangled(grid.at(x - 1, y - 1), grid.at(x, y + 1));
        tangled(near, tangled(grid.at(x, y - 2), grid.at(x + 1, y + 2)))
    })
}

fn around_3d(grid: Grid3<'_, u32>) -> impl Kernel<HList![i32, i32, i32], Output = u32> {
    kernel!(move |x: i32, y: i32, z: i32| {
        let near = tangled(grid.at(x - 1, y, z - 1), grid.at(x, y, z + 1));
        tangled(near, tangled(grid.at(x, y, z - 2), grid.at(x, y + 1, z + 2)))
    })
}

pub(crate) fn check(cluster: &Cluster) {
    let (cpu, dev) = (&Device::cpu(), cluster.device());
    for (depth, own) in cases(cluster, &[1, 3, 29]) {
        for edge in EDGES {
            let case = format!("{own:?} of {depth} with {edge:?}");
            let cells = |layer: usize| own.start * layer..own.end * layer;

            let all = words(WIDTH * depth);
            let whole = Grid::new(&all, WIDTH, depth, edge).unwrap();
            let expected = indices_2d(WIDTH, depth).map(around(whole)).to_vec(cpu).unwrap();
            let part = dev.upload(&all[cells(WIDTH)]).unwrap();
            let mut slab = cluster.slab(&part, [WIDTH], REACH, edge).unwrap();
            let rows = slab.swap_halos().unwrap();
            assert_eq!(rows.origin(), own.start as isize - REACH as isize);
            let got = rows.indices().map(around(rows.grid().unwrap())).to_vec(dev).unwrap();
            assert_eq!(got, expected[cells(WIDTH)], "{case}");

            let mut all = words(WIDTH * HEIGHT * depth);
            let part = dev.upload(&all[cells(WIDTH * HEIGHT)]).unwrap();
            let [mut now, mut next] =
                [(); 2].map(|()| cluster.slab(&part, [WIDTH, HEIGHT], REACH, edge).unwrap());
            for _ in 0..2 {
                let whole = Grid3::new(&all, WIDTH, HEIGHT, depth, edge).unwrap();
                all = indices_3d(WIDTH, HEIGHT, depth).map(around_3d(whole)).to_vec(cpu).unwrap();
                now.stencil(next.cells_mut(), |planes, out| {
                    planes.indices().map(around_3d(planes.grid()?)).write(dev, out)
                })
                .unwrap();
                std::mem::swap(&mut now, &mut next);
            }
            assert_eq!(now.cells().to_vec().unwrap(), all[cells(WIDTH * HEIGHT)], "{case}");
        }
    }
}
