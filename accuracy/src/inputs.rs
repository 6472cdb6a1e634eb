//! Seeded arguments, drawn so that the places where float functions go wrong are common.

use std::f64::consts::{E, FRAC_1_SQRT_2, FRAC_PI_2, FRAC_PI_4, LN_2, SQRT_2};

use zipwise_core::math::almost_halfway_quotient;

use crate::real::Real;

/// The arguments of sample `index`. The first samples are all pairs of [`landmarks`].
pub(crate) fn sample<T: Real>(landmarks: &[T], index: u64) -> [T; 3] {
    let mut draw = Draw { state: index, landmarks };
    let count = landmarks.len() as u64;
    let (x, y) = if index < count * count {
        (landmarks[(index % count) as usize], landmarks[(index / count) as usize])
    } else {
        draw.pair()
    };
    let product = x.widen() * y.widen();
    let z = match draw.below(4) {
        0 => draw.single(),
        1 => draw.landmark(),
        2 => draw.nudged(-product),
        _ => T::narrow(product * draw.signed() * (draw.signed() * 120.0).exp2()),
    };
    [x, y, z]
}

/// Special values, and the points where a function changes its method or leaves the range.
pub(crate) fn landmarks<T: Real>() -> Vec<T> {
    let least = T::with_bits(1).widen();
    let plain = [0.0, 0.5, 1.0, 2.0, 3.0, 4.0, 6.0, 10.0, E, SQRT_2, FRAC_1_SQRT_2, FRAC_PI_4];
    let ends = [least, T::LEAST_NORMAL, T::GREATEST];
    // The floats that are nearest to a multiple of π/2.
    let hardest = [16367173.0 * 2f64.powi(72), 6381956970095103.0 * 2f64.powi(797)];
    let others = [T::GREATEST.ln() + LN_2, 2f64.powi(T::DIGITS as i32), f64::INFINITY, f64::NAN];
    (plain.into_iter().chain(hardest).chain(others))
        .chain(ends.into_iter().flat_map(|end| [end, end.sqrt(), end.ln(), end.log2()]))
        .flat_map(|x| [T::narrow(x), T::narrow(-x)])
        .collect()
}

struct Draw<'a, T> {
    state: u64,
    landmarks: &'a [T],
}

impl<T: Real> Draw<'_, T> {
    /// SplitMix64.
    fn word(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.state ^ self.state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    fn below(&mut self, limit: u64) -> u64 {
        self.word() % limit
    }

    /// From -1 to 1.
    fn signed(&mut self) -> f64 {
        self.word() as i64 as f64 / -(i64::MIN as f64)
    }

    fn landmark(&mut self) -> T {
        self.landmarks[self.below(self.landmarks.len() as u64) as usize]
    }

    /// `x`, moved by anything from no steps to a whole binade.
    fn nudged(&mut self, x: f64) -> T {
        let size = self.below(T::DIGITS.into()).min(self.below(T::DIGITS.into()));
        let steps = (self.signed() * (1u64 << size) as f64).round() as i64;
        T::with_bits(T::narrow(x).bits().wrapping_add_signed(steps))
    }

    fn single(&mut self) -> T {
        let whole = (self.signed() * (self.signed().abs() * 40.0).exp2()).round();
        let near = match self.below(10) {
            0 | 1 => return T::with_bits(self.word()),
            2 => self.signed(),
            3 => self.signed() * 4.0,
            4 => self.signed() * T::GREATEST.log2(),
            5 => self.signed() * (self.signed() * f64::from(T::DIGITS + 8)).exp2(),
            6 => whole * FRAC_PI_2,
            7 => whole % 4096.0 * LN_2 / 2.0,
            _ => self.landmark().widen(),
        };
        self.nudged(near)
    }

    fn pair(&mut self) -> (T, T) {
        let x = self.single();
        let y = match self.below(8) {
            0 => return self.almost_halfway_quotient(),
            1 => self.nudged(x.widen()),
            2 => T::narrow(x.widen() * self.signed() * 4.0),
            3 => T::narrow((self.signed() * 40.0).round()),
            // A power anywhere in the range.
            4 | 5 => T::narrow(self.signed() * T::GREATEST.ln() * 1.05 / x.widen().abs().ln()),
            _ => self.single(),
        };
        (x, y)
    }

    fn almost_halfway_quotient(&mut self) -> (T, T) {
        let (x, y) = almost_halfway_quotient(T::DIGITS, self.word());
        let mut scaled = |n: u64| T::narrow(n as f64 * (self.signed() * 100.0).round().exp2());
        (scaled(x), scaled(y))
    }
}
