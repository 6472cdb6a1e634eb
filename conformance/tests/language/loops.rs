//! Counted loops, which Vulkan runs in groups of rounds: every remainder, and floats that spoil a
//! group's guess.

use zipwise::prelude::*;
use zipwise_conformance::{Rng, agree, samples};

#[test]
fn every_number_of_rounds_reads_its_table() {
    let table = samples::<u32>(&mut Rng(1), 12);
    let tally = agree!(|from: u8, to: u8| {
        let mut hash = 0_u32;
        for at in from as usize % 4..to as usize % 16 {
            hash = hash.rotate_left(5) ^ table[at];
        }
        hash
    });
    assert!(tally.faults > 5);
}

#[test]
fn a_counter_may_end_at_its_greatest_value() {
    let table = samples::<u16>(&mut Rng(2), 7);
    agree!(|rounds: u8| {
        let (mut first, mut second) = (0_u32, 0_u32);
        for at in u8::MAX - rounds % 11..u8::MAX {
            first = first * 3 + u32::from(table[at as usize % 7]) % 5;
        }
        for at in u8::MAX - rounds % 11..=u8::MAX {
            second = second * 3 + u32::from(table[at as usize % 7]) % 5;
        }
        (first, second)
    });
}

#[test]
fn an_unusual_float_in_any_round_has_its_bits() {
    let table = samples::<f32>(&mut Rng(3), 64);
    agree!(|x: f32, from: u8, rounds: u8| {
        let (from, mut sum, mut least) = (from as usize % 50, 0.0_f32, f32::INFINITY);
        for &y in &table[from..from + rounds as usize % 11] {
            let share = x / (y * y).sqrt();
            sum += share;
            least = if share < least { share } else { least };
        }
        (sum, least)
    });
}
