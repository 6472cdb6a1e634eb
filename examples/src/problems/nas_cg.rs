//! NAS CG: an eigenvalue of a random sparse matrix, by inverse iteration.

use std::str::FromStr;

use rayon::prelude::*;

use super::nas_random;

/// The steps of conjugate gradients in each solve.
pub const STEPS: usize = 25;
/// The least eigenvalue before the shift is at least this.
const CONDITION: f64 = 0.1;

/// A size of the benchmark.
#[derive(Clone, Copy)]
pub struct Class {
    /// The matrix's rows, and columns.
    pub order: usize,
    /// The random entries of each vector that the matrix is built from.
    entries: usize,
    /// The solves.
    pub iterations: usize,
    /// What is taken off the diagonal.
    pub shift: f64,
    /// The published eigenvalue.
    pub zeta: f64,
}

impl Class {
    /// The smallest.
    pub const S: Class = Class::new(1400, 7, 15, 10.0, 8.597_177_507_864_8);

    const fn new(order: usize, entries: usize, iterations: usize, shift: f64, zeta: f64) -> Class {
        Class { order, entries, iterations, shift, zeta }
    }
}

impl FromStr for Class {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Class, Self::Err> {
        match name {
            "S" => Ok(Class::S),
            "A" => Ok(Class::new(14_000, 11, 15, 20.0, 17.130_235_054_029)),
            "C" => Ok(Class::new(150_000, 15, 75, 110.0, 28.973_605_592_845)),
            _ => Err("choose S, A or C"),
        }
    }
}

/// A sparse matrix in compressed rows.
pub struct Csr {
    /// Where each row starts, and then where the last ends.
    pub offsets: Vec<u32>,
    /// The column of each entry.
    pub columns: Vec<u32>,
    /// The value of each entry.
    pub values: Vec<f64>,
}

/// The class's matrix: a weighted sum of the outer products of sparse vectors, with a shifted diagonal.
pub fn matrix(class: Class) -> Csr {
    let mut random = nas_random::stream();
    random(); // The specification discards the first.
    let mut rows = vec![Vec::new(); class.order];
    let (mut weight, ratio) = (1.0, CONDITION.powf(1.0 / class.order as f64));
    for own in 0..class.order {
        let vector = sparse_vector(class, own, &mut random);
        for &(row, left) in &vector {
            rows[row].extend(vector.iter().map(|&(at, right)| (at as u32, weight * left * right)));
        }
        rows[own].push((own as u32, CONDITION - class.shift));
        weight *= ratio;
    }

    let mut csr = Csr { offsets: vec![0], columns: Vec::new(), values: Vec::new() };
    for mut row in rows {
        row.sort_by_key(|&(column, _)| column);
        for terms in row.chunk_by(|a, b| a.0 == b.0) {
            csr.columns.push(terms[0].0);
            csr.values.push(terms.iter().map(|&(_, value)| value).sum());
        }
        csr.offsets.push(csr.values.len() as u32);
    }
    csr
}

/// Random values at distinct random places, and a half at the place `own`.
fn sparse_vector(class: Class, own: usize, random: &mut impl FnMut() -> f64) -> Vec<(usize, f64)> {
    let mut vector: Vec<(usize, f64)> = Vec::new();
    while vector.len() < class.entries {
        let value = random();
        let place = (random() * class.order.next_power_of_two() as f64) as usize;
        if place < class.order && vector.iter().all(|&(taken, _)| taken != place) {
            vector.push((place, value));
        }
    }
    vector.retain(|&(place, _)| place != own);
    vector.push((own, 0.5));
    vector
}

/// The eigenvalue, and the norm of the last solve's residual.
pub fn solve(class: Class, matrix: &Csr) -> (f64, f64) {
    let (mut x, mut answer) = (vec![1.0; class.order], (0.0, 0.0));
    for _ in 0..class.iterations {
        let (mut z, mut r, mut p) = (vec![0.0; x.len()], x.clone(), x.clone());
        let mut rho = dot(&r, &r);
        for _ in 0..STEPS {
            let q = times(matrix, &p);
            let alpha = rho / dot(&p, &q);
            let step = (&mut z, &mut r, &p, &q).into_par_iter().with_min_len(GRAIN);
            let next = step.map(|(z, r, p, q)| {
                *z += alpha * p;
                *r -= alpha * q;
                *r * *r
            });
            let next: f64 = next.sum();
            let turn = (&mut p, &r).into_par_iter().with_min_len(GRAIN);
            turn.for_each(|(p, r)| *p = r + next / rho * *p);
            rho = next;
        }
        let misses: f64 = times(matrix, &z).iter().zip(&x).map(|(az, x)| (x - az).powi(2)).sum();
        answer = (class.shift + 1.0 / dot(&x, &z), misses.sqrt());
        let norm = dot(&z, &z).sqrt();
        x = z.iter().map(|z| z / norm).collect();
    }
    answer
}

/// Fewer items of a vector than this are not worth a second thread.
const GRAIN: usize = 1 << 14;

fn dot(a: &[f64], b: &[f64]) -> f64 {
    (a, b).into_par_iter().with_min_len(GRAIN).map(|(a, b)| a * b).sum()
}

fn times(matrix: &Csr, x: &[f64]) -> Vec<f64> {
    let row = |ends: &[u32]| {
        let row = ends[0] as usize..ends[1] as usize;
        let entries = matrix.values[row.clone()].iter().zip(&matrix.columns[row]);
        entries.map(|(value, &column)| value * x[column as usize]).sum::<f64>()
    };
    matrix.offsets.par_windows(2).map(row).collect()
}
