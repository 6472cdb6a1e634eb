//! A cast gives its operand the type that Rust gives it.

use zipwise::prelude::*;
use zipwise_conformance::agree;

#[test]
fn a_literal_keeps_its_own_type_in_a_cast_to_an_inferred_one() {
    agree!(|x: u8| {
        let (wide, narrow): (u64, u8) = (-1 as _, 300 as _);
        let twice_rounded: f32 = 1.000_000_178_813_934_326_171_874_99 as _;
        (wide, narrow ^ x, twice_rounded)
    });
}

#[kernel_fn]
enum Lone {
    Only = -70_000,
}

#[kernel_fn]
enum Hollow {
    Round(),
    Curly {},
    Bare,
}

#[test]
fn enums_without_room_or_fields_are_cast_to_their_discriminants() {
    agree!(|x: u8| {
        let hollow = match x % 3 {
            0 => Hollow::Round(),
            1 => Hollow::Curly {},
            _ => Hollow::Bare,
        };
        (Lone::Only as i64, hollow as i16)
    });
}

#[test]
fn a_cast_types_the_literal_that_ends_a_block() {
    agree!(|x: u8| {
        let mut steps = x / 2;
        let single = {
            steps += 1;
            1.000_000_059_604_644_78
        } as f32;
        let wide = {
            steps += 1;
            !0xffff_ffff
        } as u64;
        (single, wide, const { 16_777_217.000_000_000_1 } as f32, const { 65 } as char, steps)
    });
}

#[test]
fn a_double_rounds_once_to_a_subnormal_brain_float() {
    agree!(|n: u16| {
        let tiny = 4.591779399674368e-41 * (1 + n % 700) as f64;
        [tiny, -tiny * 1.5, tiny * n as f64 * 1e76].map(|x| bf16::from_f64(x).to_bits())
    });
}

#[test]
fn a_literal_that_becomes_a_char_is_a_byte() {
    agree!(|x: u8| [!0 as char, !190 as char, 65 as char, x as char].map(|it| it as u32));
}
