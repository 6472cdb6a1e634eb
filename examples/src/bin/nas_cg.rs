//! CG of the NAS Parallel Benchmarks: conjugate gradients on a sparse matrix, whose rows are segments.
//!
//! Usage: `nas_cg [S|A|C] [TIMED_RUNS]`

use zipwise::prelude::*;
use zipwise_examples::problems::nas_cg::{self, Class, STEPS};
use zipwise_examples::{Result, argument, device, expect, expect_close, measure};

type Vector = Array<f64>;

struct Matrix {
    rows: Segments,
    columns: Array<u32>,
    values: Vector,
}

impl Matrix {
    fn times(&self, dev: &Device, x: &Vector) -> zipwise::Result<Vector> {
        zip((&self.values, &self.columns))
            .map(kernel!(|value: f64, column: u32| value * x[column as usize]))
            .sum_segments(dev, &self.rows)
    }
}

fn products(a: &Vector, b: &Vector) -> impl Plan<Row = HList![f64]> {
    zip((a, b)).map(kernel!(|a: f64, b: f64| a * b))
}

/// The `z` for which `matrix * z` is nearly `x`. Its dot products stay on the device.
fn conjugate_gradients(dev: &Device, matrix: &Matrix, x: &Vector) -> zipwise::Result<Vector> {
    let (mut z, mut r, mut p) = (dev.filled(x.len(), 0.0)?, x.to_array()?, x.to_array()?);
    let mut rho = products(&r, &r).sum_later(dev)?;
    for _ in 0..STEPS {
        let q = matrix.times(dev, &p)?;
        let curvature = products(&p, &q).sum_later(dev)?;
        let step = kernel!(|z: &mut f64, r: &mut f64, p: f64, q: f64| {
            let alpha = rho.get() / curvature.get();
            *z += alpha * p;
            *r -= alpha * q;
            *r * *r
        });
        let next = zip((&mut z, &mut r, &p, &q)).map(step).sum_later(dev)?;
        let turn = kernel!(|p: &mut f64, r: f64| *p = r + next.get() / rho.get() * *p);
        zip((&mut p, &r)).for_each(dev, turn)?;
        rho = next;
    }
    Ok(z)
}

/// The eigenvalue, and the norm of the last solve's residual.
fn inverse_iteration(dev: &Device, class: Class, matrix: &Matrix) -> zipwise::Result<(f64, f64)> {
    let (mut x, mut answer) = (dev.filled(class.order, 1.0)?, (0.0, 0.0));
    for _ in 0..class.iterations {
        let z = conjugate_gradients(dev, matrix, &x)?;
        let (misses, xz, zz): (f64, f64, f64) = zip((&x, &z, &matrix.times(dev, &z)?))
            .map(kernel!(|x: f64, z: f64, az: f64| ((x - az) * (x - az), x * z, z * z)))
            .sum(dev)?;
        answer = (class.shift + 1.0 / xz, misses.sqrt());
        let norm = zz.sqrt();
        transform(dev, (&z,), &mut x, kernel!(|z: f64| z / norm))?;
    }
    Ok(answer)
}

fn main() -> Result {
    let dev = device()?;
    let class = argument(1, "class", Class::S)?;
    let csr = nas_cg::matrix(class);
    let matrix = Matrix {
        rows: Segments::from_offsets(&dev, &csr.offsets)?,
        columns: dev.upload(&csr.columns)?,
        values: dev.upload(&csr.values)?,
    };

    let (zeta, residual) = measure::on_device(&dev, || inverse_iteration(&dev, class, &matrix))?;
    measure::print_digest([zeta, residual].map(f64::to_bits));
    expect_close("Zeta", zeta, class.zeta, 1e-10)?;
    expect("The residual is below 1e-10", residual < 1e-10, true)?;
    let (plain, _) = measure::with_rayon(|| nas_cg::solve(class, &csr))?;
    expect_close("Zeta with rayon", plain, class.zeta, 1e-10)
}
