//! Strings: their validity, searches, parts and numbers.

use zipwise::prelude::*;
use zipwise_conformance::agree;

/// Six bytes, from the digits of `seed`.
#[kernel_fn]
fn spelled(seed: u32, alphabet: &[u8; 8]) -> [u8; 6] {
    let mixed = seed.wrapping_mul(0x9e37_79b9) >> 8;
    std::array::from_fn(|at| alphabet[(mixed >> (3 * at)) as usize & 7])
}

#[test]
fn only_valid_utf8_is_a_string() {
    agree!(|seed: u32, len: u8| {
        let early = spelled(seed, b"\xe0\xed\xc1\xc2\x80\x9f\xa0a");
        let late = spelled(seed, b"\xf0\xf4\xf5\x80\x8f\x90\xbf\x80");
        let len = len as usize % 5;
        let first = std::str::from_utf8(&early[..len]).ok().and_then(|text| text.chars().next());
        (first, str::from_utf8(&late[..4]).is_ok())
    });
}

#[test]
fn searches_take_characters_and_strings() {
    agree!(|which: u8, seed: u32| {
        let text = ["", "aé€😀é", "\u{2003} a=b=c\n", "é", "=="][which as usize % 5];
        let (c, s) =
            (['é', '😀', '=', '€'][seed as usize % 4], ["", "é€", "=", "c\n"][seed as usize % 4]);
        let lens = |(a, b): (&str, &str)| [a.len(), b.len()];
        (
            [text.find(c), text.rfind(s), text.strip_prefix(s).map(|rest| rest.len())],
            [text.contains(s), text.starts_with(c), text.ends_with(s), text.is_ascii()],
            [text.split_once(c).map(lens), text.rsplit_once(s).map(lens)],
            [text.trim().len(), text.strip_suffix(c).unwrap_or("none").len()],
            text.split(c).fold(0, |all, part| all * 16 + part.len() + 1),
        )
    });
}

#[test]
fn integers_are_parsed() {
    let tally = agree!(|seed: u32, len: u8, radix: u8| {
        let bytes = spelled(seed, b"1280-+f1");
        let text = std::str::from_utf8(&bytes[..len as usize % 5]).unwrap_or("");
        let radix = [2, 10, 16, 36, 37][radix as usize % 5];
        (text.parse::<u8>().ok(), text.parse::<i8>().ok(), i16::from_str_radix(text, radix).ok())
    });
    assert!(tally.faults > 10);
    agree!(|which: u8| {
        let text = ["-128", "-129", "127", "128", "-0", "+", "+5"][which as usize % 7];
        (text.parse::<i8>().ok(), text.parse::<u64>().ok())
    });
}
