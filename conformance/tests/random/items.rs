//! What random kernels name.

pub(crate) use zipwise::prelude::*;
use zipwise_conformance::{Rng, Sample};

pub(crate) type Words = Result<Vec<u64>, zipwise::Error>;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Element)]
pub(crate) enum Suit {
    Clubs = -3,
    Hearts = 1,
    Spades = 100,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Element)]
pub(crate) struct Card {
    pub(crate) rank: u8,
    pub(crate) worth: i64,
    pub(crate) suit: Suit,
    pub(crate) marks: [i16; 3],
}

pub(crate) const JOKER: Card = Card { rank: 9, worth: -40, suit: Suit::Spades, marks: [3, -2, 1] };
pub(crate) static SQUARES: [u64; 7] = [0, 1, 4, 9, 16, 25, 36];

macro_rules! input {
    ($($ty:ident)*) => {
        /// A row: one field of each type, under that type's name.
        #[derive(Clone, Copy, Debug, Element)]
        pub(crate) struct Input {
            $(pub(crate) $ty: $ty,)*
            pub(crate) card: Card,
        }

        impl Sample for Input {
            fn sample(rng: &mut Rng) -> Self {
                let suit = rng.pick(&[Suit::Clubs, Suit::Hearts, Suit::Spades]);
                let (rank, worth, marks) = (u8::sample(rng), i64::sample(rng), Sample::sample(rng));
                Input { $($ty: $ty::sample(rng),)* card: Card { rank, worth, suit, marks } }
            }
        }
    };
}

input!(u8 i8 u16 i16 u32 i32 u64 i64 usize f32 f64 bool);

#[kernel_fn]
pub(crate) fn mix(hash: u64, word: u64) -> u64 {
    (hash ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ hash >> 29
}

#[kernel_fn]
impl Card {
    pub(crate) fn word(&self) -> u64 {
        let [a, b, c] = self.marks;
        let marks = (a as u64) << 40 ^ (b as u64) << 20 ^ c as u64;
        mix(self.worth as u64 ^ (self.rank as u64) << 8 ^ self.suit as u64, marks)
    }
}

/// The bits of a float, with one pattern for every NaN.
#[kernel_fn]
pub(crate) fn float_word(x: f64) -> u64 {
    if x.is_nan() { 1 } else { x.to_bits() }
}

/// Zero for a value so small that sums of such values could be subnormal.
#[kernel_fn]
pub(crate) fn tame_f32(x: f32) -> f32 {
    if x.abs() < 1e-18 { 0.0 } else { x }
}

#[kernel_fn]
pub(crate) fn tame_f64(x: f64) -> f64 {
    if x.abs() < 1e-18 { 0.0 } else { x }
}
