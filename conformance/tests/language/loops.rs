//! Counted loops, which Vulkan runs in groups of rounds: every remainder, and floats that spoil a
//! group's guess.

use zipwise::prelude::*;
use zipwise_conformance::{Rng, agree, devices, samples};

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

#[test]
fn an_array_that_starts_without_values_keeps_those_of_an_earlier_round() {
    let matrix = [[1_u8, 2, 3], [4, 5, 6], [7, 8, 9]];
    agree!(|x: u8| {
        let (mut slots, mut hit, mut before) = ([None; 2], None, 0);
        let mut outcome: Result<[u8; 2], ()> = Err(());
        for round in 0..3 {
            for _ in 0..1 + x % 2 {
                if round == x % 4 {
                    slots[0] = Some(round);
                }
                before = before * 3 + u32::from(outcome.map_or(0, |pair| pair[1]));
                outcome = Ok([x, round]);
            }
        }
        for row in matrix {
            for item in row {
                if item == x % 11 {
                    hit = Some(row);
                    break;
                }
            }
        }
        (slots, hit, before)
    });
}

#[test]
fn a_long_walk_of_a_shared_table_reads_it_at_any_offset() {
    let (words, bytes) = (samples::<[u32; 3]>(&mut Rng(4), 700), samples::<u8>(&mut Rng(5), 700));
    for dev in devices() {
        let (all_words, all_bytes) = (dev.upload(&words).unwrap(), dev.upload(&bytes).unwrap());
        for skip in [0, 1, 16] {
            let (words_here, bytes_here) = (all_words.slice(skip..), all_bytes.slice(skip..));
            let counts = vec![0_usize, 7, 8, 255, 256, 257, 264, 512, 683, 684];
            let hashes = zip((&counts,)).map(kernel!(|count: usize| {
                (0..count).fold(0_u32, |hash, at| mixed(hash, words_here[at], bytes_here[at]))
            }));
            let wanted = |&count: &usize| {
                (skip..skip + count).fold(0, |hash, at| mixed(hash, words[at], bytes[at]))
            };
            assert_eq!(hashes.to_vec(&dev).unwrap(), Vec::from_iter(counts.iter().map(wanted)));
        }
    }
}

#[kernel_fn]
fn mixed(hash: u32, words: [u32; 3], byte: u8) -> u32 {
    hash.rotate_left(3) ^ words[0] ^ words[2] >> 1 ^ u32::from(byte)
}

#[test]
fn a_long_array_in_a_row_is_walked_where_it_lies() {
    let weights = samples::<u8>(&mut Rng(6), 9);
    agree!(|words: [u32; 40], halves: [u16; 72], count: u8| {
        let all = words.iter().fold(0_u32, |hash, word| hash.rotate_left(3) ^ word);
        let (mut some, mut paired) = (0_u16, 0_u32);
        for at in 0..count as usize % 80 {
            some = some.rotate_left(3) ^ halves[at];
        }
        for (word, weight) in words.iter().zip(&weights) {
            paired = paired.rotate_left(3) ^ word ^ u32::from(*weight);
        }
        (all, some, paired)
    });
}

#[test]
fn quotients_in_a_loop_have_their_bits() {
    let table = samples::<f32>(&mut Rng(7), 64);
    agree!(|x: f32, from: u8| {
        let mut hash = 0_u32;
        for &y in &table[from as usize % 32..][..8 + from as usize / 32] {
            let [first, second] = [x / y, y / 3.0].map(|q| q.max(f32::MIN).to_bits());
            hash = hash.rotate_left(5) ^ first ^ second >> 1;
        }
        hash
    });
}

#[test]
fn a_counter_of_ones_own_stays_at_its_last_round() {
    let table = samples::<u8>(&mut Rng(8), 24);
    agree!(|last: u8| {
        let (mut at, mut sum, last) = (0_u32, 0_u32, u32::from(last % 24));
        loop {
            sum += u32::from(table[at as usize]);
            if at >= last {
                break;
            }
            at += 1;
        }
        (sum, at, table[at as usize])
    });
    agree!(|last: u8| {
        let (mut tiny, mut sum, last) = (0_f32, 0_u32, f32::from_bits(u32::from(last % 24)));
        loop {
            sum += u32::from(table[tiny.to_bits() as usize]);
            if tiny >= last {
                break sum;
            }
            tiny += 1e-45;
        }
    });
}

#[test]
fn a_gather_in_a_loop_faults_at_its_first_bad_index() {
    let (places, items) = (samples::<u8>(&mut Rng(9), 40), samples::<u32>(&mut Rng(10), 250));
    let tally = agree!(|from: u8, to: u8| {
        let mut hash = 0_u32;
        for at in from as usize % 32..to as usize % 48 {
            hash = hash.rotate_left(5) ^ items[places[at] as usize] ^ items[at];
        }
        hash
    });
    assert!(tally.faults > 5);
}

#[test]
fn a_variable_may_point_to_a_local_of_each_round() {
    agree!(|x: u8| {
        let mut outer = [x, 2];
        let mut slice = &mut outer[..];
        for _ in 0..x % 3 {
            slice = &mut slice[1..];
            slice[0] /= 2;
            let mut own = [slice[0]];
            slice = &mut own;
            slice[0] ^= 1;
            outer[0] = slice[0];
            slice = &mut outer;
        }
        outer
    });
}

#[test]
fn a_method_that_borrows_through_a_mutable_reference_gives_a_shared_one() {
    agree!(|x: u8| {
        let lent = &mut [x];
        let choose = |own: bool| if own { lent.iter() } else { b"123456789".iter() };
        let (mut items, mut len) = (lent.iter(), 0);
        for _ in 0..2 {
            len = items.len();
            items = if x < 9 { lent.iter() } else { b"123456789".iter() };
        }
        (len, (0..2).flat_map(|at| choose(at == x)).count())
    });
}
