//! Inputs: small numbers, the edges of each type, and random bits.

use zipwise::prelude::*;

use crate::Rng;

/// A type with interesting values.
pub trait Sample: Sized {
    /// One of them.
    fn sample(rng: &mut Rng) -> Self;
}

/// `count` values.
pub fn samples<T: Sample>(rng: &mut Rng, count: usize) -> Vec<T> {
    (0..count).map(|_| T::sample(rng)).collect()
}

/// The values of an integer of `bits` bits at which operations change their ways, signed or not.
pub fn edges(bits: u32) -> Vec<u64> {
    let powers = [0, 1, 3, bits / 2 - 1, bits / 2, bits - 2, bits - 1].map(|shift| 1_u64 << shift);
    let near = powers.into_iter().flat_map(|power| [power - 1, power, power + 1]);
    let mut edges: Vec<_> = near
        .chain([10, bits.into()])
        .flat_map(|value| [value, value.wrapping_neg()])
        .map(|value| value & u64::MAX >> (64 - bits))
        .collect();
    edges.sort_unstable();
    edges.dedup();
    edges
}

macro_rules! integers {
    ($($ty:ty)*) => {$(
        impl Sample for $ty {
            fn sample(rng: &mut Rng) -> Self {
                match rng.below(10) {
                    0..5 => rng.below(10) as $ty,
                    5 => (rng.below(10) as $ty).wrapping_neg(),
                    6 => rng.pick(&edges(<$ty>::BITS)) as $ty,
                    _ => rng.magnitude(<$ty>::BITS) as $ty,
                }
            }
        }
    )*};
}

integers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

impl Sample for bool {
    fn sample(rng: &mut Rng) -> Self {
        rng.chance(50)
    }
}

impl Sample for f64 {
    fn sample(rng: &mut Rng) -> Self {
        let size = match rng.below(10) {
            0..4 => rng.below(20) as f64 / 2.0,
            4 => rng.pick(&[0.0, f64::INFINITY, f64::NAN, 255.5, 3e9, 1e19, 1e30, 3e-41, 1e-310]),
            _ => (1 + rng.word() % (1 << 53)) as f64 * 2f64.powi(rng.below(24) as i32 - 60),
        };
        if rng.chance(35) { -size } else { size }
    }
}

impl Sample for f32 {
    fn sample(rng: &mut Rng) -> Self {
        f64::sample(rng) as f32
    }
}

impl Sample for f16 {
    fn sample(rng: &mut Rng) -> Self {
        f16::from_f32(f32::sample(rng))
    }
}

impl Sample for bf16 {
    fn sample(rng: &mut Rng) -> Self {
        bf16::from_f32(f32::sample(rng))
    }
}

impl<T: Sample> Sample for Option<T> {
    fn sample(rng: &mut Rng) -> Self {
        rng.chance(70).then(|| T::sample(rng))
    }
}

impl<T: Sample, const N: usize> Sample for [T; N] {
    fn sample(rng: &mut Rng) -> Self {
        std::array::from_fn(|_| T::sample(rng))
    }
}
