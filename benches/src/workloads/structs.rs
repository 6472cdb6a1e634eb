//! Maps from a column of structs to another.

use ndarray::par_azip;
use zipwise::prelude::*;
use zipwise_peer::inputs::signed;

use super::{Group, Workload, rayon_map};
use crate::Result;
use crate::contestant::Contestant::{Ndarray, Rayon};
use crate::measure::{Trial, Value};

pub(super) const STRUCT12: Workload = Workload::new(
    "struct12",
    Group::Kernels,
    1 << 26,
    24,
    struct12,
    "A map over structs of three f32s",
);
pub(super) const STRUCT24: Workload = Workload::new(
    "struct24",
    Group::Kernels,
    1 << 25,
    48,
    struct24,
    "A map over 24-byte structs of five types, with padding",
);

#[derive(Clone, Copy, Default, Element)]
#[repr(C)]
struct Point {
    x: f32,
    y: f32,
    z: f32,
}

#[derive(Clone, Copy, Default, Element)]
#[repr(C)]
struct Particle {
    mass: f64,
    charge: f32,
    kind: u8,
    id: u32,
    age: u16,
}

const _: () = assert!(size_of::<Point>() == 12 && size_of::<Particle>() == 24);

impl Value for Point {
    fn probe(self) -> f64 {
        f64::from(self.x) + 2.0 * f64::from(self.y) + 4.0 * f64::from(self.z)
    }
}

impl Value for Particle {
    fn probe(self) -> f64 {
        let whole = u32::from(self.kind) + self.id % 256 + u32::from(self.age % 256);
        self.mass + f64::from(self.charge) + f64::from(whole)
    }

    fn fingerprint(self) -> u64 {
        self.probe().to_bits() ^ (u64::from(self.id) << 16 | u64::from(self.age))
    }
}

#[kernel_fn]
#[inline]
fn shear(p: Point) -> Point {
    Point { x: p.x + 0.4 * p.y, y: p.y + 0.4 * p.z, z: p.z + 0.4 * p.x }
}

#[kernel_fn]
#[inline]
fn decay(p: Particle) -> Particle {
    let age = p.age.wrapping_add(1);
    Particle { mass: p.mass * 0.5, charge: p.charge + 1.0, kind: p.kind ^ 1, id: p.id, age }
}

macro_rules! struct_map {
    ($trial:ident, $ty:ident, $step:ident, $value:expr) => {{
        let input = $trial.column($value);
        let mut out = vec![$ty::default(); $trial.rows];
        let step = kernel!(|value: $ty| $step(value));
        on_every_backend!($trial, out, [input], |dev| transform(dev, (input,), out, step));
        $trial.plain(Rayon, &mut out, |out| rayon_map(out, |at| input[at..].iter().map(|&x| $step(x))));
        $trial.plain(Ndarray, &mut out, |out| par_azip!((out in out, &x in &*input) *out = $step(x)));
        Ok(())
    }};
}

fn struct12(trial: &mut Trial) -> Result<()> {
    let point = |bits: u32| Point { x: signed(bits), y: signed(bits << 8), z: signed(bits << 16) };
    struct_map!(trial, Point, shear, point)
}

fn struct24(trial: &mut Trial) -> Result<()> {
    let particle = |bits: u32| Particle {
        mass: signed(bits).into(),
        charge: signed(bits << 8),
        kind: bits as u8,
        id: bits,
        age: (bits >> 16) as u16,
    };
    struct_map!(trial, Particle, decay, particle)
}
