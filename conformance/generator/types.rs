//! The types that random kernels use, and their literals.

use std::fmt::{self, Display};

use crate::rng::Rng;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Int {
    pub(crate) name: &'static str,
    pub(crate) bits: u32,
    pub(crate) signed: bool,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Ty {
    Bool,
    Int(Int),
    Float(&'static str),
    /// The enum `Suit`.
    Suit,
    /// The struct `Card`.
    Card,
    Option(Box<Ty>),
    Pair(Box<[Ty; 2]>),
    Array(Box<Ty>, usize),
}

pub(crate) const SUITS: [&str; 3] = ["Suit::Clubs", "Suit::Hearts", "Suit::Spades"];

impl Int {
    pub(crate) fn named(name: &'static str) -> Int {
        Int { name, bits: name[1..].parse().unwrap_or(usize::BITS), signed: name.starts_with('i') }
    }

    pub(crate) fn random(rng: &mut Rng) -> Int {
        let names = ["u8", "i8", "u16", "i16", "u32", "i32", "u32", "i32", "u64", "i64", "usize"];
        Int::named(rng.pick(&names))
    }

    /// A value of the type, most often a small one.
    pub(crate) fn value(self, rng: &mut Rng) -> i128 {
        let word = match rng.below(10) {
            0..6 => rng.below(12) as u64,
            6 => rng.pick(&[u64::MAX, 1 << (self.bits - 1), (1 << (self.bits - 1)) - 1]),
            _ => rng.magnitude(self.bits),
        };
        let (top, unused) = (word << (64 - self.bits), 64 - self.bits);
        if self.signed { (top as i64 >> unused).into() } else { (top >> unused).into() }
    }
}

impl Ty {
    pub(crate) fn int(name: &'static str) -> Ty {
        Ty::Int(Int::named(name))
    }

    pub(crate) fn number(rng: &mut Rng) -> Ty {
        match rng.below(5) {
            0 => Ty::Float(rng.pick(&["f32", "f32", "f64"])),
            _ => Ty::Int(Int::random(rng)),
        }
    }

    /// Any type, nested at most `depth` deep.
    pub(crate) fn random(rng: &mut Rng, depth: usize) -> Ty {
        let part = |rng: &mut Rng| Ty::random(rng, depth - 1);
        match rng.below(if depth == 0 { 12 } else { 19 }) {
            0..10 => Ty::number(rng),
            10 => Ty::Bool,
            11 => Ty::Suit,
            12 => Ty::Card,
            13 | 14 => Ty::Option(part(rng).into()),
            15 => Ty::Pair([part(rng), part(rng)].into()),
            // A shader holds up to 16 items in scalars, and more in memory.
            16 => Ty::Array(Ty::number(rng).into(), [9, 17, 18][rng.below(3)]),
            _ => Ty::Array(part(rng).into(), 1 + rng.below(4)),
        }
    }

    /// The name and type of each field.
    pub(crate) fn fields(&self) -> Vec<(&'static str, Ty)> {
        match self {
            Ty::Pair(parts) => vec![("0", parts[0].clone()), ("1", parts[1].clone())],
            Ty::Card => vec![
                ("rank", Ty::int("u8")),
                ("worth", Ty::int("i64")),
                ("suit", Ty::Suit),
                ("marks", Ty::Array(Ty::int("i16").into(), 3)),
            ],
            _ => Vec::new(),
        }
    }
}

impl Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ty::Bool => write!(f, "bool"),
            Ty::Int(Int { name, .. }) | Ty::Float(name) => write!(f, "{name}"),
            Ty::Suit => write!(f, "Suit"),
            Ty::Card => write!(f, "Card"),
            Ty::Option(value) => write!(f, "Option<{value}>"),
            Ty::Pair(parts) => write!(f, "({}, {})", parts[0], parts[1]),
            Ty::Array(item, len) => write!(f, "[{item}; {len}]"),
        }
    }
}
