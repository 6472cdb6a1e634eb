//! Enums with fields, 128-bit integers, characters, and generic integers.

use zipwise::prelude::*;
use zipwise_conformance::{agree, devices};

#[kernel_fn]
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Element)]
enum Figure {
    Point,
    Circle(f32),
    Rectangle { width: f32, height: u8 },
}

#[kernel_fn]
impl Figure {
    fn new(kind: u8, size: f32) -> Self {
        match kind % 3 {
            0 => Self::Point,
            1 => Self::Circle(size),
            _ => Figure::Rectangle { height: kind, width: size },
        }
    }

    fn grow(&mut self) -> f32 {
        match self {
            Figure::Point => 0.0,
            Figure::Circle(size) | Figure::Rectangle { width: size, .. } => {
                *size += 1.0;
                *size
            }
        }
    }
}

#[test]
fn enums_have_fields() {
    let captured = Figure::Circle(2.0);
    agree!(|a: u8, b: u8, x: f32| {
        let mut figures = [Figure::new(a, x), Figure::new(b, 2.0), captured];
        let grown = figures[a as usize % 3].grow();
        let [first, second, _] = figures;
        let tall = matches!(first, Figure::Rectangle { height: 4.., .. });
        (grown, tall, [first == second, first < second, second >= captured, first != Figure::Point])
    });
}

#[kernel_fn]
#[derive(Clone, Copy, Debug, PartialEq)]
enum Problem {
    Empty,
    Digit(usize, &'static str),
}

#[kernel_fn]
struct Parser<'a> {
    text: &'a [u8],
    at: usize,
}

#[kernel_fn]
impl Parser<'_> {
    fn number(&mut self) -> Result<u32, Problem> {
        let mut value = 0;
        self.text.first().ok_or(Problem::Empty)?;
        while let Some(&byte) = self.text.get(self.at) {
            value =
                value * 10 + (byte as char).to_digit(10).ok_or(Problem::Digit(self.at, "no"))?;
            self.at += 1;
        }
        Ok(value)
    }
}

#[test]
fn local_types_hold_references() {
    agree!(|digits: [u8; 3], len: usize| {
        let text = digits.map(|digit| digit % 12 + b'0');
        match (Parser { text: &text[..len % 4], at: 0 }).number() {
            Ok(value) => value,
            Err(Problem::Digit(at, why)) => 2000 + (at + why.len()) as u32,
            Err(Problem::Empty) => 1000,
        }
    });
}

#[test]
fn wide_integers_compute() {
    agree!(|a: u64, b: u64, c: i64, by: u8| {
        let (x, y) = ((a as u128) << 64 | b as u128, (c as i128) << (by % 70));
        let unsigned =
            [a as u128 * b as u128, x.wrapping_mul(y as u128), x.swap_bytes(), x >> (by % 128)];
        let signed = [
            y.wrapping_neg() >> (by % 128),
            y.saturating_mul(y),
            y.rotate_left(by.into()),
            y.min(x as i128),
        ];
        let counts =
            [x.leading_zeros(), y.trailing_zeros(), y.count_ones(), x.overflowing_mul(x).1.into()];
        (
            unsigned,
            signed,
            counts,
            u64::try_from(y).unwrap_or(7),
            i128::from_be_bytes(x.to_le_bytes()),
        )
    });
    let tally = agree!(|a: u64, b: i64, c: i64| {
        let (x, y) = ((b as i128) << 60 ^ a as i128, c as i128 * a as i128);
        (x / y, x as u128 % (c as u128), x + y)
    });
    assert!(tally.faults > 5);
}

#[test]
fn wide_integers_convert_to_and_from_floats() {
    agree!(|a: i64, b: u64, by: u8, x: f32, y: f64| {
        let wide = (a as i128) << (by % 66) ^ b as i128;
        (
            [wide as f32, wide as u128 as f32],
            [wide as f64, wide as u128 as f64],
            [(x * 1e19) as i128, (y * 3e20) as i128],
            [x as u128, (y * 1e25) as u128],
        )
    });
}

#[test]
fn characters_are_values() {
    agree!(|a: u8, code: u32| {
        let letter = char::from(a.wrapping_mul(11));
        let kind = match letter {
            'a'..='z' => letter.to_ascii_uppercase(),
            _ if letter.is_whitespace() => '_',
            _ => char::from_digit(a as u32, 16).unwrap_or('?'),
        };
        (
            kind,
            char::from_u32(code).unwrap_or('é').len_utf8(),
            letter.to_digit(36).unwrap_or(99),
            char::try_from(code).is_ok(),
        )
    });
}

#[kernel_fn]
fn scramble<T: Integer>(seed: T) -> T {
    let mut hash = seed.rotate_left(3) ^ seed >> (T::BITS / 2);
    for step in (1..4).map(T::from_i64) {
        hash = hash.wrapping_mul(step | T::ONE).checked_add(step).unwrap_or(T::MAX);
    }
    hash
}

#[test]
fn a_function_is_generic_over_integers() {
    agree!(|a: u8, b: i64| (scramble(a), scramble(b)));
}

#[kernel_fn]
#[derive(Default)]
struct Running<T> {
    total: T,
    seen: [u8; 3],
    window: Window,
}

#[kernel_fn]
struct Window(u32);

#[kernel_fn]
impl Default for Window {
    fn default() -> Window {
        Window(7)
    }
}

#[test]
fn a_struct_that_is_no_element_has_its_derived_default() {
    agree!(|a: u8, b: u8| {
        let mut running = Running::<u32> { seen: [a, b, 9], ..Default::default() };
        for (seen, weight) in std::iter::zip(running.seen, 1..) {
            running.total += u32::from(seen) * weight;
        }
        let taken = std::mem::take(&mut running);
        (taken.total, taken.window.0, running.total, running.seen, running.window.0)
    });
}

#[kernel_fn]
#[derive(Debug, PartialEq)]
struct Odd;

#[kernel_fn]
fn half(n: u8) -> Result<u8, Odd> {
    if n % 2 == 0 { Ok(n / 2) } else { Err(Odd) }
}

#[test]
fn a_struct_without_fields_is_an_error_type() {
    agree!(|n: u8| match half(n).and_then(half) {
        Ok(quarter) => (quarter, half(quarter).is_ok()),
        Err(Odd) => (255, false),
    });
}

#[test]
fn a_char_changes_its_case_in_place() {
    agree!(|x: u8| {
        let (mut upper, mut lower) = (x as char, x as char);
        upper.make_ascii_uppercase();
        lower.make_ascii_lowercase();
        (upper, lower)
    });
}

#[kernel_fn]
fn between<T: Integer>(x: T, low: T, high: T) -> [T; 3] {
    [x.max(low).min(high), x.clamp(T::ONE, T::MAX), [x, low].into_iter().max().unwrap_or(T::MIN)]
}

#[test]
fn a_generic_integer_has_one_min_and_max() {
    agree!(|x: i8| between(x, -3, 40));
}

#[kernel_fn]
#[derive(Copy)]
struct Fickle(u8);

#[expect(clippy::non_canonical_clone_impl, reason = "it is what this test is about")]
impl Clone for Fickle {
    fn clone(&self) -> Fickle {
        Fickle(!self.0)
    }
}

#[test]
fn a_clone_is_a_copy_on_every_device() {
    for dev in devices() {
        let rows = vec![5_u8];
        let copies = zip((&rows,)).map(kernel!(|x: u8| {
            let mut filled = [Fickle(0); 2];
            filled.fill(Fickle(x));
            [Fickle(x).clone().0, filled[0].0, filled[1].0]
        }));
        assert_eq!(copies.to_vec(&dev).unwrap(), [[5; 3]]);
    }
}
