//! 64-bit division, which a GPU does by multiplication. An estimate that is off shows at the
//! multiples of the divisor, and just below them.

use zipwise::prelude::*;
use zipwise_conformance::Rng;

use crate::operations::Operands;

/// For each divisor, rows with its greatest multiple, a random one, and the numbers below both.
fn multiples(divisors: impl Iterator<Item = u64>) -> Vec<Operands> {
    let mut rng = Rng(3);
    let rows = divisors.flat_map(|b| {
        let tops = [u64::MAX, u64::MAX >> 1, rng.word(), rng.magnitude(64)];
        let exact = tops.map(|top| top - top % b);
        exact.into_iter().flat_map(move |a| [a, a.wrapping_sub(1)].map(|a| [a, b, 0]))
    });
    rows.collect()
}

#[test]
fn by_a_variable() {
    let mut rng = Rng(4);
    let near_powers = (1..64).flat_map(|at| [(1 << at) - 1, 1 << at, (1 << at) + 1]);
    let random = (0..3000).map(|at| (rng.word() >> (at % 64)).max(1));
    let rows = multiples(near_powers.chain(random));
    operations!(rows,
        [[a, b, _] => let (s, t) = (a as i64, b as i64);],
        pair (a / b, a % b);
        pair (s.wrapping_div(t), s.wrapping_rem(t));
        pair (s.wrapping_neg().wrapping_div(t), s.wrapping_rem(t.wrapping_neg()));
    );
}

macro_rules! by_constants {
    ($($b:expr),*) => {{
        let rows = multiples([$($b),*].into_iter().cycle().take(200));
        operations!(rows,
            [[a, _, _] => let s = a as i64;],
            $(
                pair (a / $b, a % $b);
                pair (s.wrapping_div($b as i64), s.wrapping_neg().wrapping_rem(($b as i64).wrapping_neg()));
            )*
        );
    }};
}

#[test]
fn by_a_constant() {
    by_constants!(
        2_u64,
        3_u64,
        7_u64,
        10_u64,
        1_000_000_007_u64,
        0xffff_ffff_u64,
        0x1_0000_0000_u64,
        0x1_0000_0001_u64,
        0x7fff_ffff_ffff_ffff_u64,
        0x8000_0000_0000_0000_u64,
        0x8000_0000_0000_0001_u64,
        0xffff_ffff_ffff_fff9_u64,
        u64::MAX
    );
}
