//! Options and enums with fields as elements, in each layout that rustc gives them.

use std::cmp::Reverse;
use std::fmt::Debug;

use zipwise::prelude::*;
use zipwise_conformance::{Rng, Sample, agree, devices, samples};

#[kernel_fn]
#[derive(Clone, Copy, Debug, PartialEq, Element)]
enum Figure {
    Point,
    Circle(f32),
    Box { sides: [u16; 3], filled: bool },
    Far(f64, u8),
}

/// Its tag hides in the bool.
#[derive(Clone, Copy, Debug, Element)]
enum Hidden {
    Before,
    Flag(u32, bool),
    After(u8),
}

#[derive(Clone, Copy, Debug, Element)]
#[repr(u16)]
enum Tagged {
    Small(u8),
    Large(u64),
}

#[derive(Clone, Copy, Debug, Element)]
enum Either<A, B> {
    Left(A),
    Right(B),
}

#[derive(Clone, Copy, Debug, Element)]
struct Record {
    id: Option<u8>,
    figure: Option<Figure>,
    flags: [Option<bool>; 2],
}

fn any<T: Sample>(rng: &mut Rng) -> T {
    T::sample(rng)
}

impl Sample for Figure {
    fn sample(rng: &mut Rng) -> Self {
        match rng.below(4) {
            0 => Figure::Point,
            1 => Figure::Circle(any(rng)),
            2 => Figure::Box { sides: any(rng), filled: any(rng) },
            _ => Figure::Far(any(rng), any(rng)),
        }
    }
}

impl Sample for Hidden {
    fn sample(rng: &mut Rng) -> Self {
        let all = [Hidden::Before, Hidden::Flag(any(rng), any(rng)), Hidden::After(any(rng))];
        rng.pick(&all)
    }
}

impl Sample for Record {
    fn sample(rng: &mut Rng) -> Self {
        Record { id: any(rng), figure: any(rng), flags: any(rng) }
    }
}

#[test]
fn options_of_numbers() {
    agree!(|a: Option<u8>, b: Option<f64>, c: Option<f16>, d: [Option<i32>; 2]| (
        a.and_then(|a| a.checked_sub(3)),
        b.map(|b| b as f32),
        c.filter(|c| !c.is_nan()),
        [d[1], d[0].or(a.map(i32::from))],
        d[0].map(i128::from),
    ));
}

#[test]
fn options_that_use_a_spare_value() {
    agree!(|a: Option<bool>, b: Option<Option<bool>>, c: Option<Option<u16>>, code: u32| (
        b.flatten().xor(a),
        Some(a).filter(|_| code % 3 > 0),
        Some(c).filter(|_| code % 2 > 0),
        char::from_u32(code),
        a.map(Reverse),
    ));
}

#[test]
fn enums_with_fields() {
    agree!(|figure: Figure, hidden: Hidden, other: Option<Hidden>| {
        let grown = match figure {
            Figure::Point => Figure::Circle(0.5),
            Figure::Circle(radius) => Figure::Far(radius.into(), 1),
            Figure::Box { sides: [a, b, c], filled } => {
                Figure::Box { sides: [c, a, b], filled: !filled }
            }
            Figure::Far(..) => Figure::Point,
        };
        let (tagged, either) = match hidden {
            Hidden::Before => (Tagged::Small(9), Either::Left(true)),
            Hidden::Flag(number, flag) => (Tagged::Large(number.into()), Either::Left(flag)),
            Hidden::After(number) => (Tagged::Small(number), Either::Right(number as f32)),
        };
        (grown, figure == grown, tagged, either, other.unwrap_or(hidden), Some(hidden))
    });
}

#[test]
fn they_are_fields_captures_and_tables() {
    let (table, spare) = (samples::<Record>(&mut Rng(1), 5), Some(Figure::Circle(2.0)));
    agree!(|record: Record, at: usize| {
        let mut record = record;
        record.flags[at % 2] = table[at % 5].flags[0];
        (Record { figure: record.figure.or(spare), ..record }, table[at % 5].figure)
    });
}

fn shown(value: impl Debug) -> String {
    format!("{value:?}")
}

#[test]
fn algorithms_move_and_order_them() {
    let (keys, figures) =
        (samples::<Option<i16>>(&mut Rng(2), 3000), samples::<Figure>(&mut Rng(3), 3000));
    let mut sorted = Vec::from_iter(keys.iter().copied().zip(figures.iter().copied()));
    sorted.sort_by_key(|row| row.0);
    let sorted: (Vec<_>, Vec<_>) = sorted.into_iter().unzip();
    for dev in devices() {
        let found =
            zip((&keys, &figures)).sort_by_key(&dev, kernel!(|key: Option<i16>, _: Figure| key));
        let (found_keys, found_figures) = found.unwrap();
        assert_eq!(
            shown((found_keys.to_vec().unwrap(), found_figures.to_vec().unwrap())),
            shown(&sorted)
        );
        let last =
            zip((&keys,)).reduce(&dev, None, kernel!(|a: Option<i16>, b: Option<i16>| b.or(a)));
        assert_eq!(last.unwrap(), keys.iter().rev().find_map(|&key| key));
        let mut cleared = keys.clone();
        let clear = kernel!(|key: &mut Option<i16>| *key = key.filter(|key| *key > 3));
        zip((&mut cleared,)).for_each(&dev, clear).unwrap();
        assert_eq!(cleared, Vec::from_iter(keys.iter().map(|key| key.filter(|key| *key > 3))));
        assert!(dev.cross_check(|dev| zip((&keys, &figures)).to_vec(dev)).unwrap().passed());
    }
}
