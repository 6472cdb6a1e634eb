//! Statements whose meaning depends on names, borrows or the order of evaluation.
//!
//! Each is a block that mixes a value into `hash`. In a template, `#u` stands for any `u32`, `#b` for
//! a `bool`, and `#i` for a `usize` below 3.

use crate::types::{Int, Ty};
use crate::writer::Writer;

/// Each kind's name, which `ZIPWISE_KINDS` can list, and its templates.
const KINDS: &[(&str, &[&str])] = &[
    (
        "shadowing",
        &[
            "let s = #u; let s = { let s = s ^ #u; s >> 1 } ^ s; s",
            "let gain = gain as u32 ^ #u; let N = #u; match #u { gain @ 0..9 => gain ^ N, _ => gain }",
            "let m = [Mode::Some, Mode::None][#i % 2]; (m == Mode::None) as u32 + matches!(m, Mode::Some) as u32 * 2",
        ],
    ),
    (
        "modules",
        &[
            "cmp::max(#u, #u)",
            "std::cmp::max(#u, #u) ^ mem::take(#u)",
            "use std::cmp::min; min(Digits(#u), Digits(#u)).0",
            "std::cmp::min(Digits(#u), Digits(#u)).0 ^ Digits(#u).min(Digits(#u)).0",
        ],
    ),
    (
        "patterns",
        &[
            "let mut a = [#u, #u, 1]; let ref mut v = a[#i]; *v ^= 10; a[0] ^ a[1] << 1",
            "let mut a = [Some(#u), None, Some(2)]; if let Some(ref mut v) = a[#i] { *v ^= 5; } a[0].unwrap_or(0)",
            "let t = [b'G', b'E', b'S' + #i as u8]; match &t[..] { GET => 1, [.., b'S'] => 2, _ => 3 }",
            "let mut n = 0; match (#i, #i) { (0, _) | (_, 0) if bump(&mut n) > 1 => n + 10, _ => n }",
        ],
    ),
    (
        "borrows",
        &[
            "let r = &mut 0; *r ^= #u; Some(*r).take().unwrap_or(1)",
            "let (mut a, mut b) = (#u, #u); *(if #b { &mut a } else { &mut b }) ^= 9; a ^ b << 1",
            "let t = [#u, #u, 3]; let mut s = &t[..]; for _ in 0..#i { s = if #b { &s[1..] } else { &[7, 8] }; } s[0]",
        ],
    ),
    (
        "order",
        &[
            "let mut n = #u % 9; let s = &mut n; s.wrapping_add(bump(s) * 100)",
            "let mut n = 0; let mut a = [#u % 9; 3]; a[bump(&mut n) as usize] += bump(&mut n); a[1] + a[2] * 16",
            "let mut x = #u; x.max({ x = #u; 3 }) ^ x",
        ],
    ),
    (
        "operators",
        &[
            "let mut n = 0; let mut a = [Digits(#u % 9); 3]; a[bump(&mut n) as usize] += Digits(bump(&mut n)); a[1].0 + a[2].0 * 128",
            "let mut d = Digits(#u % 99); d += Digits(#i as u32); d.weight()",
        ],
    ),
    (
        "closures",
        &[
            "let mut acc = #u; let last = [1, 2, 3].map(move |v| { acc ^= v << v; acc })[2]; last ^ acc << 1",
            "[#u % 64].map(|n| -> u64 { 1 << n })[0] as f64",
        ],
    ),
    (
        "helpers",
        &[
            "let (k, mut calls) = (#u, 0); let mut f = |x: u32| { calls += 1; x.rotate_left(3) ^ k }; let y = twice(&mut f, #u); f(y) ^ calls",
            "let f = |x: u32| { if x % 2 == 0 { return None; } x.checked_sub(3)?.checked_mul(#u) }; f(#u).or_else(|| f(7)).filter(|x| *x > 2).map_or(1, |x| x ^ 4)",
        ],
    ),
    (
        "enums",
        &[
            "let mut t = [Token::new(#u), Token::new(#u)]; if let Token::Pair { a, .. } | Token::One(a) = &mut t[#i % 2] { *a ^= 3; } t[0].value() ^ (t[0] < t[1]) as u32",
            "let mut best = Token::End; for k in 0..#i as u32 + 1 { let t = Token::new(#u ^ k); if t > best { best = t; } } best.value()",
        ],
    ),
    (
        "wide",
        &[
            "let w = (#u as u128) << (#u % 100) ^ #u as u128; w.wrapping_mul(hash as u128) >> (#u % 128)",
            "((hash as i64 as i128) << (#u % 64)) / (#u as i32 as i128 | 1) >> (#u % 70)",
            "char::from_u32(#u % 200).filter(char::is_ascii_alphanumeric).map_or(0, |c| c.to_ascii_uppercase() as u32)",
        ],
    ),
    (
        "loops",
        &[
            "let (mut a, k) = ([None; 2], #i); for r in 0..3 { for _ in 0..=#i { if r == k { a[0] = Some(r as u32 + 1); } } } a[0].or(a[1]).unwrap_or(9)",
            "let (mut at, mut h, last) = (0, 0_u32, #u as usize % 20); loop { h = h.rotate_left(3) ^ table[at % table.len()] as u32; if at >= last { break h ^ at as u32; } at += 1; }",
            "let mut h = #u; for at in #i..#u as usize % table.len() + #i { h = h.rotate_left(3) ^ table[at] as u32; } h",
            "let (x, mut h) = (#u as f32, 0_u32); for at in 0..#u % 20 { h = h.rotate_left(3) ^ (x / (at as f32 - 2.5)).to_bits(); } h",
            "let mut a = [#u, #u, 7, #u]; if #b { a.sort(); } else { a.sort_by_key(|x| x % 4); } a[#i] ^ a[3] >> 1",
        ],
    ),
    ("chains", &[]),
    (
        "macros",
        &[
            "let (x, $x) = (#u, #u); x ^ $x << 1 ^ k ^ $k << 8",
            "let mut n = 0; $label: for _ in 0..3 { 'same: loop { n += 1; if #b { break $label; } break 'same; } } n",
        ],
    ),
];

/// Iterators of `u32`, and whether each knows its length.
const SOURCES: &[(&str, bool)] = &[
    ("(0..#u % 6)", true),
    ("(#u % 3..=#u % 6)", false),
    ("[#u, #u, #u].into_iter()", true),
    ("table[#i..].iter().map(|x| *x as u32)", true),
    ("table.windows(#i + 1).map(|w| (w[0] ^ w[w.len() - 1]) as u32)", true),
    ("table.chunks_exact(#i + 1).map(|c| c[0] as u32)", true),
    ("[#u, 5, #u, 1].iter().copied()", true),
];

/// Adaptors, whether each keeps the length known, and whether it needs that to run backwards.
const ADAPTORS: &[(&str, bool, bool)] = &[
    ("map(|x| x ^ #u)", true, false),
    ("filter(|x| x % 3 != 1)", false, false),
    ("filter_map(|x| x.checked_sub(#u % 4))", false, false),
    ("enumerate().map(|(at, x)| x ^ at as u32)", true, true),
    ("zip(table).map(|(x, y)| x ^ *y as u32)", true, true),
    ("take(#i + 1)", true, true),
    ("skip(#i)", true, true),
    ("step_by(#i + 1)", true, true),
    ("chain(0..#u % 3)", false, false),
];

const CONSUMERS: &[&str] = &[
    "#.sum::<u32>()",
    "#.map(|x| x % 5).product::<u32>()",
    "#.fold(1_u32, |a, x| a.rotate_left(5) ^ x)",
    "#.min().unwrap_or(1)",
    "#.max().unwrap_or(1)",
    "#.min_by_key(|x| x % 2).unwrap_or(1)",
    "#.max_by(|x, y| (x % 3).cmp(&(y % 3))).unwrap_or(1)",
    "#.any(|x| x == 2)",
    "#.all(|x| x > 0)",
    "#.position(|x| x % 2 == 1).unwrap_or(9)",
    "#.find(|x| *x > 2).unwrap_or(1)",
    "#.count()",
    "let mut all = 0_u32; for x in # { if x == 4 { break; } all = all.rotate_left(3) ^ x; } all",
];

impl Writer {
    /// A statement of one of the chosen kinds, if there are any.
    pub(crate) fn of_a_kind(&mut self) -> Option<String> {
        let is_chosen = |name: &str| match name {
            "macros" if !self.in_macro => false,
            _ => self.kinds.as_ref().is_none_or(|kinds| kinds.split(' ').any(|kind| kind == name)),
        };
        let chosen = Vec::from_iter(KINDS.iter().filter(|kind| is_chosen(kind.0)));
        let template = match chosen.get(self.rng.below(chosen.len().max(1)))?.1 {
            [] => self.chain(),
            templates => self.rng.pick(templates).to_owned(),
        };
        let mut pieces = template.split('#');
        let mut text = pieces.next()?.to_owned();
        for piece in pieces {
            let (hole, rest) = piece.split_at(1);
            text += &self.purely(|this| match hole {
                "u" => this.expr(&Ty::int("u32"), 0),
                "b" => this.expr(&Ty::Bool, 1),
                _ => this.small(Int::named("usize"), 3),
            });
            text += rest;
        }
        Some(format!("hash = mix(hash, {{ {text} }} as u64);"))
    }

    fn chain(&mut self) -> String {
        let (source, mut is_exact) = self.rng.pick(SOURCES);
        let (mut chain, mut is_reversible) = (source.to_owned(), true);
        for _ in 0..self.rng.below(4) {
            let (adaptor, keeps_length, needs_length) = self.rng.pick(ADAPTORS);
            is_reversible &= is_exact || !needs_length;
            is_exact &= keeps_length;
            chain = format!("{chain}.{adaptor}");
            if is_reversible && self.rng.chance(25) {
                chain += ".rev()";
            }
        }
        self.rng.pick(CONSUMERS).replace('#', &chain)
    }
}
