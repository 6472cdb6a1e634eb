//! NAS MG: Poisson's equation in a periodic cube, by V-cycles of multigrid.

use std::str::FromStr;

use rayon::prelude::*;

use super::nas_random;

/// A stencil of 27 points: the weights of the centre, a face, an edge and a corner.
pub type Weights = [f64; 4];

/// The discrete Laplacian.
pub const LAPLACIAN: Weights = [-8.0 / 3.0, 0.0, 1.0 / 6.0, 1.0 / 12.0];
/// What takes a residual to the next coarser cube.
pub const RESTRICTION: Weights = [1.0 / 2.0, 1.0 / 4.0, 1.0 / 8.0, 1.0 / 16.0];

/// A size of the benchmark.
#[derive(Clone, Copy)]
pub struct Class {
    /// The cells along each axis.
    pub side: usize,
    /// The V-cycles.
    pub cycles: usize,
    /// An approximate inverse of the Laplacian.
    pub smoother: Weights,
    /// The published norm of the last residual.
    pub norm: f64,
}

impl Class {
    /// The smallest.
    pub const S: Class = Class {
        side: 32,
        cycles: 4,
        smoother: [-3.0 / 8.0, 1.0 / 32.0, -1.0 / 64.0, 0.0],
        norm: 0.530_770_700_573_4e-4,
    };
}

impl FromStr for Class {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Class, Self::Err> {
        match name {
            "S" => Ok(Class::S),
            "A" => Ok(Class { side: 256, norm: 0.243_336_530_906_9e-5, ..Class::S }),
            "C" => Ok(Class {
                side: 512,
                cycles: 20,
                smoother: [-3.0 / 17.0, 1.0 / 33.0, -1.0 / 61.0, 0.0],
                norm: 0.570_673_228_574_0e-6,
            }),
            _ => Err("choose S, A or C"),
        }
    }
}

/// The right-hand side: of a cube of random numbers, the ten least become -1, the ten greatest 1, and
/// the rest 0.
pub fn charges(class: Class) -> Vec<f64> {
    let mut cells: Vec<_> =
        std::iter::repeat_with(nas_random::stream()).take(class.side.pow(3)).collect();
    let (mut ranked, tenth_last) = (cells.clone(), cells.len() - 10);
    let low = *ranked.select_nth_unstable_by(9, f64::total_cmp).1;
    let high = *ranked.select_nth_unstable_by(tenth_last, f64::total_cmp).1;
    for cell in &mut cells {
        *cell = f64::from(*cell >= high) - f64::from(*cell <= low);
    }
    cells
}

/// The norm of the last residual.
pub fn solve(class: Class, charges: &[f64]) -> f64 {
    let (mut u, mut r) = (vec![0.0; charges.len()], charges.to_vec());
    for _ in 0..class.cycles {
        v_cycle(class.smoother, class.side, &mut u, charges, &mut r);
        residual(class.side, &u, charges, &mut r);
    }
    (r.par_iter().map(|r| r * r).sum::<f64>() / r.len() as f64).sqrt()
}

fn v_cycle(smoother: Weights, side: usize, u: &mut [f64], v: &[f64], r: &mut [f64]) {
    if side > 2 {
        let half = side / 2;
        let (mut coarse, mut error) = (vec![0.0; half.pow(3)], vec![0.0; half.pow(3)]);
        for_each_line(&mut coarse, half, |line, y, z, scratch| {
            let fine = stencil(RESTRICTION, r, side, (2 * y + 1, 2 * z + 1), scratch);
            line.iter_mut().zip(fine.skip(1).step_by(2)).for_each(|(cell, fine)| *cell = fine);
        });
        v_cycle(smoother, half, &mut error, &coarse, &mut coarse.clone());
        prolong(&error, side, u);
        residual(side, u, v, r);
    }
    for_each_line(u, side, |line, y, z, scratch| {
        let changes = stencil(smoother, r, side, (y, z), scratch);
        line.iter_mut().zip(changes).for_each(|(u, change)| *u += change);
    });
}

fn residual(side: usize, u: &[f64], v: &[f64], r: &mut [f64]) {
    for_each_line(r, side, |line, y, z, scratch| {
        let terms = line_of(v, side, y, z).iter().zip(stencil(LAPLACIAN, u, side, (y, z), scratch));
        line.iter_mut().zip(terms).for_each(|(r, (v, au))| *r = v - au);
    });
}

fn prolong(coarse: &[f64], side: usize, u: &mut [f64]) {
    for_each_line(u, side, |line, y, z, [means, ..]| {
        let (south, down) = ((y + side - 1) / 2, (z + side - 1) / 2);
        let [a, b, c, d] = [(south, down), (y / 2, down), (south, z / 2), (y / 2, z / 2)]
            .map(|(y, z)| line_of(coarse, side / 2, y, z));
        padded(means, (0..side / 2).map(|x| (a[x] + b[x] + c[x] + d[x]) / 4.0));
        for (pair, means) in line.chunks_exact_mut(2).zip(means.windows(2)) {
            pair[0] += (means[0] + means[1]) / 2.0;
            pair[1] += means[1];
        }
    });
}

/// Lines that a thread uses again and again.
type Scratch = [Vec<f64>; 3];

fn for_each_line(
    cube: &mut [f64],
    side: usize,
    visit: impl Fn(&mut [f64], usize, usize, &mut Scratch) + Sync,
) {
    let lines = cube.par_chunks_mut(side).enumerate().with_min_len(64);
    lines.for_each_init(Scratch::default, |scratch, (at, line)| {
        visit(line, at % side, at / side, scratch);
    });
}

fn line_of(cube: &[f64], side: usize, y: usize, z: usize) -> &[f64] {
    &cube[((z & (side - 1)) * side + (y & (side - 1))) * side..][..side]
}

/// Fills `line` with `cells`, between the last of them and the first.
fn padded(line: &mut Vec<f64>, cells: impl Iterator<Item = f64>) {
    line.clear();
    line.push(0.0);
    line.extend(cells);
    line[0] = line[line.len() - 1];
    line.push(line[1]);
}

/// A stencil along one line. Neighbouring cells share their sums over `y` and `z`.
fn stencil<'a>(
    w: Weights,
    cube: &[f64],
    side: usize,
    (y, z): (usize, usize),
    [centres, sides, corners]: &'a mut Scratch,
) -> impl Iterator<Item = f64> + use<'a> {
    let (south, down) = (y + side - 1, z + side - 1);
    let sum = |lines: [(usize, usize); 4]| {
        let [a, b, c, d] = lines.map(|(y, z)| line_of(cube, side, y, z));
        a.iter().zip(b).zip(c).zip(d).map(|(((a, b), c), d)| a + b + c + d)
    };
    padded(centres, line_of(cube, side, y, z).iter().copied());
    padded(sides, sum([(south, z), (y + 1, z), (y, down), (y, z + 1)]));
    padded(corners, sum([(south, down), (y + 1, down), (south, z + 1), (y + 1, z + 1)]));
    centres.windows(3).zip(sides.windows(3)).zip(corners.windows(3)).map(move |((a, b), c)| {
        let (faces, edges) = (b[1] + a[0] + a[2], c[1] + b[0] + b[2]);
        w[0] * a[1] + w[1] * faces + w[2] * edges + w[3] * (c[0] + c[2])
    })
}
