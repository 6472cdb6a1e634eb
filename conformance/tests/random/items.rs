//! What random kernels name.

pub(crate) use zipwise::prelude::*;
use zipwise_conformance::{Rng, Sample};

pub(crate) type Words = Result<Vec<u64>, zipwise::Error>;

#[kernel_fn]
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Element)]
pub(crate) enum Suit {
    Clubs = -3,
    Hearts = 1,
    Spades = 100,
}

#[kernel_fn]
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

pub(crate) const GET: &[u8] = b"GET";

/// Its variants have the names of `Option`'s.
#[derive(Clone, Copy, PartialEq, Element)]
pub(crate) enum Mode {
    Some,
    None,
}

/// These have the names of std's functions.
pub(crate) mod cmp {
    #[zipwise::kernel_fn]
    pub(crate) fn max(a: u32, b: u32) -> u32 {
        if a % 4 > b % 4 { a } else { b }
    }
}

pub(crate) mod mem {
    #[zipwise::kernel_fn]
    pub(crate) fn take(a: u32) -> u32 {
        a / 2
    }
}

#[kernel_fn]
pub(crate) fn bump(count: &mut u32) -> u32 {
    *count += 1;
    *count
}

#[kernel_fn]
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Element)]
pub(crate) struct Digits(pub(crate) u32);

#[kernel_fn]
impl Digits {
    pub(crate) fn min(self, other: Digits) -> Digits {
        Digits(self.0 & other.0)
    }
}

#[kernel_fn]
impl std::ops::AddAssign for Digits {
    fn add_assign(&mut self, other: Digits) {
        self.0 = self.0 * 10 + other.0;
    }
}

pub(crate) trait Weighed {
    fn weight(&self) -> u32;
}

#[kernel_fn]
impl Weighed for Digits {
    fn weight(&self) -> u32 {
        self.0 % 10 + self.0 / 10
    }
}

#[kernel_fn]
pub(crate) fn twice(mut f: impl FnMut(u32) -> u32, x: u32) -> u32 {
    let once = f(x);
    f(once)
}

#[kernel_fn]
#[derive(Clone, Copy, PartialEq, PartialOrd, Element)]
pub(crate) enum Token {
    End,
    One(u32),
    Pair { b: u8, a: u32 },
}

#[kernel_fn]
impl Token {
    pub(crate) fn new(n: u32) -> Token {
        [Token::One(n), Token::Pair { a: n / 2, b: n as u8 % 2 }, Token::End][n as usize % 3]
    }

    pub(crate) fn value(self) -> u32 {
        match self {
            Token::End => 1,
            Token::One(a) | Token::Pair { a, b: 0 } => a,
            Token::Pair { a, .. } => !a,
        }
    }
}
