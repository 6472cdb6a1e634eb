//! Grids: every edge with every read, and Life.

use zipwise::prelude::*;

use crate::common::{devices, fresh_gpu, gpu, options};

fn edges<T>(constant: T) -> [Edge<T>; 4] {
    [Edge::Wrap, Edge::Clamp, Edge::Mirror, Edge::Constant(constant)]
}

/// What `at` means, in plain Rust.
fn cell<T: Copy>(cells: &[T], width: usize, edge: Edge<T>, x: i64, y: i64) -> T {
    let (width, height) = (width as i64, (cells.len() / width) as i64);
    let fold = |at: i64, side: i64| match edge {
        Edge::Wrap => at.rem_euclid(side),
        Edge::Mirror if at.div_euclid(side) % 2 == 0 => at.rem_euclid(side),
        Edge::Mirror => side - 1 - at.rem_euclid(side),
        _ => at.clamp(0, side - 1),
    };
    match edge {
        Edge::Constant(value) if (fold(x, width), fold(y, height)) != (x, y) => value,
        _ => cells[(fold(y, height) * width + fold(x, width)) as usize],
    }
}

#[test]
fn an_invalid_grid_cannot_be_built() {
    let cells = gpu().upload(&[0_u8; 6]).unwrap();
    let cases = [
        (0, 6, ErrorKind::InvalidArgument, "zero"),
        (6, 0, ErrorKind::InvalidArgument, "zero"),
        (2, 2, ErrorKind::LengthMismatch, "needs 4 cells, but the array has 6"),
        (1 << 31, 1, ErrorKind::InvalidArgument, "at most 2147483647"),
        // The product of these wraps to 6.
        (2, usize::MAX / 2 + 4, ErrorKind::InvalidArgument, "too large"),
    ];
    for (width, height, kind, text) in cases {
        let error = Grid::new(&cells, width, height, Edge::Wrap).unwrap_err();
        assert!(error.kind() == kind && error.to_string().contains(text), "{error:?}");
    }
    assert!(Grid::new(&cells.slice(..0), 0, 0, Edge::Clamp).is_err());
    let grid = Grid::new(&cells, 3, 2, Edge::Mirror).unwrap();
    assert_eq!((grid.width(), grid.height()), (3, 2));
}

#[test]
fn every_position_has_a_value_under_every_edge() {
    let far = [i32::MIN, i32::MIN + 1, -1_000_003, 65_536, i32::MAX - 1, i32::MAX];
    let axis: Vec<i32> = (-16..=16).chain(far).collect();
    let (xs, ys): (Vec<_>, Vec<_>) =
        axis.iter().flat_map(|&y| axis.iter().map(move |&x| (x, y))).unzip();
    for dev in devices() {
        for (width, height) in [(1, 1), (1, 4), (2, 1), (7, 5), (8, 8)] {
            let cells: Vec<u16> = (0..=(width * height) as u16).collect();
            let array = dev.upload(&cells).unwrap();
            let (host, view) = (&cells[1..], array.slice(1..));
            for edge in edges(999) {
                let at = |(&x, &y): (&i32, &i32)| cell(host, width, edge, x.into(), y.into());
                let expected: Vec<_> = xs.iter().zip(&ys).map(at).collect();
                let on_host = Grid::new(host, width, height, edge);
                for grid in [on_host, Grid::new(&view, width, height, edge)].map(Result::unwrap) {
                    let plan = zip((&xs, &ys)).map(kernel!(|x: i32, y: i32| grid.at(x, y)));
                    assert!(plan.to_vec(&dev).unwrap() == expected, "{grid:?} on {}", dev.name());
                    assert!(plan.cross_check(&dev).unwrap().passed());
                }
            }
        }
    }
}

#[test]
fn a_stencil_is_right_at_every_edge_and_width() {
    for dev in devices() {
        for (width, height) in [(1, 9), (3, 3), (16, 4), (37, 21), (1030, 70)] {
            let cells: Vec<u8> = (0..width * height).map(|at| (at * at / 7) as u8).collect();
            let array = dev.upload(&cells).unwrap();
            for edge in edges(200) {
                let grid = Grid::new(&array, width, height, edge).unwrap();
                let stencil = kernel!(|x: i32, y: i32| {
                    let mut hash = grid.width() as u8;
                    for dy in -1..=1 {
                        for dx in [-2, 1] {
                            hash = hash.wrapping_mul(3).wrapping_add(grid.at(x + dx, y + dy));
                        }
                    }
                    hash
                });
                let expected = (0..cells.len()).map(|at| {
                    let (x, y) = ((at % width) as i64, (at / width) as i64);
                    let around =
                        (0..6).map(|k| cell(&cells, width, edge, x + k % 2 * 3 - 2, y + k / 2 - 1));
                    around.fold(width as u8, |hash, cell| hash.wrapping_mul(3).wrapping_add(cell))
                });
                let found = indices_2d(width, height).map(stencil).to_vec(&dev).unwrap();
                assert!(found.into_iter().eq(expected), "{grid:?} on {}", dev.name());
            }
        }
    }
}

#[test]
fn a_stencil_under_fast_math() {
    let cells: Vec<f32> = (0..120).map(|at| (at * at % 17) as f32).collect();
    let grid = Grid::new(&cells, 40, 3, Edge::Clamp).unwrap();
    // Every step is exact, however it is contracted.
    let plan = indices_2d(40, 3)
        .map(kernel!(|x: i32, y: i32| 2.0 * grid.at(x, y) - 0.5 * grid.at(x + 1, y)));
    let expected = (0..120).map(|at| 2.0 * cells[at] - 0.5 * cells[at + usize::from(at % 40 < 39)]);
    assert!(plan.fast_math().to_vec(&gpu()).unwrap().into_iter().eq(expected));
}

#[test]
fn cells_can_be_large() {
    let cells = [[1_u64; 20], [2; 20]];
    for dev in devices() {
        for (edge, expected) in edges([9; 20]).into_iter().zip([2, 1, 1, 9]) {
            let grid = Grid::new(&cells, 2, 1, edge).unwrap();
            let plan = indices_2d(3, 1).map(kernel!(|x: i32, y: i32| grid.at(x - 1, y)[19]));
            assert_eq!(plan.to_vec(&dev).unwrap(), [expected, 1, 2], "{grid:?}");
        }
    }
}

#[test]
fn samples_are_bilinear_under_every_edge() {
    let cells = [1.0_f32, 8.0, -3.0, 20.0, 5.5, 64.0];
    for dev in devices() {
        let array = dev.upload(&cells).unwrap();
        for edge in edges(100.0) {
            // Quarters keep every step exact.
            let expected = (0..48 * 48).map(|row: i64| {
                let (x, y) = (row % 48 - 20, row / 48 - 20);
                let weight =
                    |at: i64, far: i64| (if far == 1 { at & 3 } else { 4 - (at & 3) }) as f32 / 4.0;
                let corner = |(dx, dy)| {
                    cell(&cells, 3, edge, (x >> 2) + dx, (y >> 2) + dy)
                        * weight(x, dx)
                        * weight(y, dy)
                };
                [(0, 0), (1, 0), (0, 1), (1, 1)].map(corner).iter().sum::<f32>()
            });
            let grid = Grid::new(&array, 3, 2, edge).unwrap();
            let sample =
                kernel!(|x: i32, y: i32| grid.sample(x as f32 * 0.25 - 5.0, y as f32 * 0.25 - 5.0));
            let found = indices_2d(48, 48).map(sample).to_vec(&dev).unwrap();
            assert!(found.into_iter().eq(expected), "{grid:?} on {}", dev.name());
        }
    }
}

#[test]
fn samples_at_odd_coordinates_and_of_other_cells() {
    let cells = [0.1, 0.1, f32::INFINITY, 7.0];
    let xs = vec![1.0_f32, 0.3, 1.5, 3.0, 3e9, f32::INFINITY, f32::NEG_INFINITY, -1e-30, f32::NAN];
    let (pixels, doubles) = ([[0_u8, 255], [10, 0]], [1.0, 1.0 + 1e-12]);
    let halves = [1.0, 2.0].map(f16::from_f32);
    for dev in devices() {
        let grid = Grid::new(&cells, 4, 1, Edge::Clamp).unwrap();
        let plan = zip((&xs,)).map(kernel!(|x: f32| grid.sample(x, 0.7)));
        let found = plan.to_vec(&dev).unwrap();
        assert_eq!(found[..8], [0.1, 0.1, f32::INFINITY, 7.0, 7.0, 7.0, 0.1, 0.1]);
        assert!(found[8].is_nan());

        let pixels = Grid::new(&pixels, 2, 1, Edge::Wrap).unwrap();
        let doubles = Grid::new(&doubles, 1, 2, Edge::Wrap).unwrap();
        let halves = Grid::new(&halves, 2, 1, Edge::Wrap).unwrap();
        let blends = indices(1).map(kernel!(|_row: usize| {
            (pixels.sample(0.5, 0.0), doubles.sample(0.0, 0.5), halves.sample(-0.25, 0.0))
        }));
        let expected = (vec![[5.0, 127.5]], vec![0.5 + (1.0 + 1e-12) / 2.0], vec![1.25]);
        assert_eq!(blends.to_vec(&dev).unwrap(), expected);
    }
}

/// The cells of a torus after each of the numbers of generations.
fn life<const N: usize>(
    dev: &Device,
    [width, height]: [usize; 2],
    alive: [(usize, usize); 5],
    generations: [usize; N],
) -> [Vec<u8>; N] {
    let mut start = vec![0_u8; width * height];
    alive.iter().for_each(|(x, y)| start[y * width + x] = 1);
    let (mut cells, mut next) = (dev.upload(&start).unwrap(), dev.upload(&start).unwrap());
    let mut done = 0;
    generations.map(|until| {
        for _ in std::mem::replace(&mut done, until)..until {
            let grid = Grid::new(&cells, width, height, Edge::Wrap).unwrap();
            let rule = kernel!(|x: i32, y: i32| {
                let mut block = 0;
                for dy in -1..=1 {
                    block += grid.at(x - 1, y + dy) + grid.at(x, y + dy) + grid.at(x + 1, y + dy);
                }
                (block == 3 || block == 4 && grid.at(x, y) == 1) as u8
            });
            indices_2d(width, height).map(rule).write(dev, &mut next).unwrap();
            std::mem::swap(&mut cells, &mut next);
        }
        cells.to_vec().unwrap()
    })
}

#[test]
fn a_glider_returns_and_the_r_pentomino_grows() {
    for dev in devices() {
        let glider = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];
        let [start, halfway, end] = life(&dev, [7, 5], glider, [0, 70, 140]);
        assert!(start == end && start != halfway, "{}", dev.name());
        let [cells] = life(&dev, [64, 40], [(1, 0), (2, 0), (0, 1), (1, 1), (1, 2)], [100]);
        assert_eq!(cells.iter().filter(|&&cell| cell == 1).count(), 121, "{}", dev.name());
    }
}

#[test]
fn a_read_cannot_fault_and_no_edge_or_size_compiles_again() {
    let dev = fresh_gpu(options());
    let cells = dev.filled(12, 1.0_f32).unwrap();
    for (edge, width) in edges(0.0).into_iter().zip([1, 2, 3, 4]) {
        let grid = Grid::new(&cells, width, 12 / width, edge).unwrap();
        let plan =
            indices_2d(5, 5).map(kernel!(|x: i32, y: i32| grid.at(x, y) + grid.sample(0.5, 9.0)));
        assert!(plan.explain(&dev).unwrap().to_string().contains("faults: none possible"));
        plan.collect(&dev).unwrap();
        assert_eq!(dev.stats().pipelines_built, 2, "one fills the array");
    }
}

/// What `Grid3::at` means: each axis folds on its own.
fn voxel(cells: &[u32], sides: [usize; 3], edge: Edge<u32>, at: [i64; 3]) -> u32 {
    let folded = [0, 1, 2].map(|axis| {
        let places = Vec::from_iter((0..sides[axis]).map(Some));
        let edge = match edge {
            Edge::Wrap => Edge::Wrap,
            Edge::Clamp => Edge::Clamp,
            Edge::Mirror => Edge::Mirror,
            _ => Edge::Constant(None),
        };
        cell(&places, sides[axis], edge, at[axis], 0)
    });
    match (folded, edge) {
        ([Some(x), Some(y), Some(z)], _) => cells[(z * sides[1] + y) * sides[0] + x],
        (_, Edge::Constant(value)) => value,
        _ => unreachable!("only a constant edge has no cell"),
    }
}

#[test]
fn three_dimensions_at_every_edge() {
    const AROUND: [[i32; 3]; 5] = [[0, 0, 0], [-1, 0, 0], [0, 1, 0], [0, 0, -1], [2, -7, 9]];
    for dev in devices() {
        for sides @ [width, height, depth] in [[1, 1, 1], [2, 1, 5], [70, 9, 4]] {
            let cells = Vec::from_iter((0..(width * height * depth) as u32).map(|at| at * at % 97));
            let places = (0..cells.len())
                .map(|at| [at % width, at / width % height, at / width / height].map(|x| x as i64));
            for edge in edges(1000) {
                let grid = Grid3::new(&cells, width, height, depth, edge).unwrap();
                let read = |[x, y, z]: [i64; 3], [dx, dy, dz]: [i64; 3]| {
                    voxel(&cells, sides, edge, [x + dx, y + dy, z + dz])
                };
                let plan =
                    indices_3d(width, height, depth).map(kernel!(|x: i32, y: i32, z: i32| {
                        let mut hash = grid.depth() as u32;
                        for at in 0..4 {
                            let [dx, dy, dz] = AROUND[at];
                            hash = hash * 7 + grid.at(x + dx, y + dy, z + dz);
                        }
                        let [dx, dy, dz] = AROUND[4];
                        let between = grid.sample(x as f32 + 0.5, y as f32 + 0.5, z as f32 + 0.25);
                        (hash + grid.at(x + dx, y + dy, z + dz), between)
                    }));
                let expected = places.clone().map(|at| {
                    let [near @ .., far] = AROUND.map(|step| read(at, step.map(i64::from)));
                    let corner = |k: i64| read(at, [k & 1, k >> 1 & 1, k >> 2]) << (k < 4) as u32;
                    // The near plane weighs three times as much as the far one.
                    let between = (0..8).map(corner).chain((0..4).map(|k| corner(k) / 2));
                    let hash = near.iter().fold(depth as u32, |hash, cell| hash * 7 + cell);
                    (hash + far, between.sum::<u32>() as f32 / 16.0)
                });
                assert!(plan.to_vec(&dev).unwrap() == expected.unzip(), "{grid:?} on {dev}");
            }
        }
    }
}

#[test]
fn bad_shapes_in_three_dimensions_are_errors() {
    let error = |[width, height, depth]: [usize; 3]| {
        Grid3::new(&[0_u8; 6], width, height, depth, Edge::Wrap).unwrap_err().to_string()
    };
    assert!(error([3, 2, 0]).contains("no side may be zero"));
    assert!(error([3, 2, 2]).contains("height 2 and depth 2 needs 12 cells, but the array has 6"));
    assert!(error([usize::MAX; 3]).contains("too large"));
    for dev in devices() {
        assert_eq!(indices_3d(4, 0, 4).count(&dev).unwrap(), 0);
        for [width, height, depth] in [[1 << 31, 1, 1], [0, 1 << 31, 0], [1, 1 << 16, 1 << 16]] {
            let error = indices_3d(width, height, depth).count(&dev).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::InvalidArgument);
            assert!(
                error.to_string().contains(&format!("({width}, {height}, {depth})")),
                "{error}"
            );
        }
    }
}
