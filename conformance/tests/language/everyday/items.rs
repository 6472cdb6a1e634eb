//! The constants, types and functions that the everyday kernels use.

use zipwise::prelude::*;

pub(super) type Real = f32;
pub(super) type Rgb = [u8; 3];
pub(super) const N: usize = 4;
pub(super) const KERNEL: [[f32; 3]; 3] = [[1., 2., 1.], [2., 4., 2.], [1., 2., 1.]];
pub(super) const DIRS: [(i32, i32); 4] = [(0, 1), (1, 0), (0, -1), (-1, 0)];
pub(super) const COEFFS: &[f64] = &[1.0, 0.5, 0.25];
pub(super) const MAYBE: Option<u8> = Some(3);
pub(super) static CRC: [u32; 256] = {
    let mut t = [0; 256];
    let mut i = 0;
    while i < 256 {
        t[i] = (i as u32).wrapping_mul(2654435761);
        i += 1;
    }
    t
};

#[kernel_fn]
#[derive(Clone, Copy, Debug, PartialEq, Default, Element)]
pub(super) struct V3 {
    pub(super) x: f32,
    pub(super) y: f32,
    pub(super) z: f32,
}

#[kernel_fn]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Default, Element)]
#[repr(u8)]
pub(super) enum Cell {
    #[default]
    Dead = 0,
    Alive = 1,
}

#[derive(Clone, Copy, Debug, Element)]
pub(super) struct Mat<const R: usize, const C: usize> {
    pub(super) m: [[f32; C]; R],
}

#[derive(Clone, Copy, Debug, Element, PartialEq, Eq)]
pub(super) struct Id(pub(super) u32);
pub(super) const ROOT: Id = Id(0);

#[kernel_fn]
impl V3 {
    pub(super) const ZERO: V3 = V3 { x: 0., y: 0., z: 0. };
    #[inline]
    #[must_use]
    pub(super) const fn new(x: f32, y: f32, z: f32) -> V3 {
        V3 { x, y, z }
    }
    pub(super) fn dot(&self, o: &V3) -> f32 {
        self.x * o.x + self.y * o.y + self.z * o.z
    }
    pub(super) fn length(self) -> f32 {
        self.dot(&self).sqrt()
    }
    pub(super) fn normalized(&self) -> Option<V3> {
        let l = self.length();
        if l > 0. { Some(*self / l) } else { None }
    }
    pub(super) fn scale(&mut self, by: f32) {
        *self *= by;
    }
    pub(super) fn get(&self, at: usize) -> f32 {
        match at {
            0 => self.x,
            1 => self.y,
            _ => self.z,
        }
    }
    pub(super) fn x_mut(&mut self) -> &mut f32 {
        &mut self.x
    }
    pub(super) fn clamp(self, a: f32, b: f32) -> Self {
        Self::new(self.x.clamp(a, b), self.y, self.z)
    }
    pub(super) fn min(self, o: Self) -> Self {
        Self::new(self.x.min(o.x), self.y, self.z)
    }
}

#[kernel_fn]
impl std::ops::Div<f32> for V3 {
    type Output = V3;
    fn div(self, r: f32) -> V3 {
        V3::new(self.x / r, self.y / r, self.z / r)
    }
}

#[kernel_fn]
impl std::ops::MulAssign<f32> for V3 {
    fn mul_assign(&mut self, r: f32) {
        self.x *= r;
        self.y *= r;
        self.z *= r;
    }
}

#[kernel_fn]
impl<const R: usize, const C: usize> Mat<R, C> {
    pub(super) fn apply(&self, v: [f32; C]) -> [f32; R] {
        let mut out = [0.0; R];
        for (o, row) in out.iter_mut().zip(self.m.iter()) {
            for c in 0..C {
                *o += row[c] * v[c];
            }
        }
        out
    }
}

#[kernel_fn]
pub(super) const fn gcd(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

#[kernel_fn]
pub(super) fn minmax<T: Number>(a: T, b: T) -> (T, T) {
    if a < b { (a, b) } else { (b, a) }
}

#[kernel_fn]
pub(super) fn lerp<T: Float>(a: T, b: T, t: T) -> T {
    a + (b - a) * t * T::from_f64(0.5)
}

#[kernel_fn]
pub(super) fn first<'a>(a: &'a [u8], _b: &[u8]) -> &'a u8 {
    &a[0]
}

#[kernel_fn]
pub(super) fn swap_pair((a, b): (u8, u8)) -> (u8, u8) {
    (b, a)
}

#[kernel_fn]
pub(super) fn horner<T: Float>(c: &[T], x: T) -> T {
    let mut s = T::ZERO;
    for &k in c.iter().rev() {
        s = s * x + k;
    }
    s
}

#[kernel_fn]
pub(super) fn refsum<T: Number>(c: &[T]) -> T {
    let mut s = T::ZERO;
    for k in c {
        s += *k * *k;
    }
    s
}

#[kernel_fn]
pub(super) fn nothing() {}

#[kernel_fn]
pub(super) fn pick<T: Element>(c: bool, a: T, b: T) -> T {
    if c { a } else { b }
}

#[kernel_fn]
pub(super) fn push(stack: &mut [u8; 8], len: &mut usize, v: u8) {
    stack[*len] = v;
    *len += 1;
}

#[kernel_fn]
pub(super) fn parse(b: u8) -> Result<u8, Cell> {
    if b < 5 { Ok(b) } else { Err(Cell::Dead) }
}

#[kernel_fn]
pub(super) fn twice(b: u8) -> Result<u8, Cell> {
    Ok(parse(b)? * 2)
}
