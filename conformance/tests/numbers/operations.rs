//! Holds a list of operations against Rust, with one kernel that a captured number steers.

use std::panic::{AssertUnwindSafe, catch_unwind};

use zipwise::{Device, Error};
use zipwise_conformance::{Case, Rng, edges, hold};

/// The bits of three operands.
pub(crate) type Operands = [u64; 3];

/// The bits of a result.
pub(crate) type Words = [u64; 2];

/// Takes the rows, then `[pattern => statements]` that turn `Operands` into typed names, and then
/// the operations. Each is a `value`, an `option` or a `pair` of things that `as u64` accepts.
macro_rules! operations {
    ($rows:expr, $head:tt, $($entries:tt)*) => {
        operations!(@next ($rows) $head [] [
            0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31
            32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59
        ] $($entries)*)
    };
    (@next $rows:tt $head:tt [$($arms:tt)*] [$n:tt $($ns:tt)*] value $e:expr; $($rest:tt)*) => {
        operations!(@next $rows $head [$($arms)* $n $e => [$e as u64, 0];] [$($ns)*] $($rest)*)
    };
    (@next $rows:tt $head:tt [$($arms:tt)*] [$n:tt $($ns:tt)*] option $e:expr; $($rest:tt)*) => {
        operations!(@next $rows $head
            [$($arms)* $n $e => if let Some(x) = $e { [x as u64, 1] } else { [0, 0] };]
            [$($ns)*] $($rest)*)
    };
    (@next $rows:tt $head:tt [$($arms:tt)*] [$n:tt $($ns:tt)*] pair $e:expr; $($rest:tt)*) => {
        operations!(@next $rows $head
            [$($arms)* $n $e => { let (x, y) = $e; [x as u64, y as u64] };] [$($ns)*] $($rest)*)
    };
    (@next $rows:tt [$operands:pat => $($setup:tt)*] [$($n:tt $e:expr => $words:expr;)*] $ns:tt) => {{
        #[allow(clippy::all)]
        let rust = |chosen: u8, $operands: [u64; 3]| {
            $($setup)*
            match chosen { $($n => $words,)* _ => [0; 2] }
        };
        let names = [$(concat!(module_path!(), ": ", stringify!($e))),*];
        $crate::operations::hold_each(&names, &$rows, &rust, &|dev, chosen, rows| {
            let kernel = kernel!(|$operands: [u64; 3]| {
                $($setup)*
                match chosen { $($n => $words,)* _ => [0; 2] }
            });
            zip((rows,)).map(kernel).to_vec(dev)
        });
    }};
}

type Run<'a> = &'a dyn Fn(&Device, u8, &[Operands]) -> Result<Vec<Words>, Error>;

pub(crate) fn hold_each(
    names: &[&str],
    rows: &[Operands],
    rust: &dyn Fn(u8, Operands) -> Words,
    kernel: Run<'_>,
) {
    let differs = |&(chosen, name): &(u8, &&str)| {
        let case = Case {
            name,
            rows: rows.len(),
            show: &|row| format!("{:#x?}", rows[row]).replace([' ', '\n'], ""),
            rust: &|row| rust(chosen, rows[row]),
            kernel: &|dev, some| match some.len() == rows.len() {
                true => kernel(dev, chosen, rows),
                false => kernel(dev, chosen, &Vec::from_iter(some.iter().map(|&row| rows[row]))),
            },
        };
        catch_unwind(AssertUnwindSafe(|| hold(&case))).is_err()
    };
    assert_eq!((0..).zip(names).filter(differs).count(), 0, "some operations differ from Rust");
}

/// Every value of 8 bits, or else the edges.
fn values(bits: u32) -> Vec<u64> {
    if bits == 8 { (0..256).collect() } else { edges(bits) }
}

/// Each of the type's values with each of `others`, then seeded random rows for a wide type.
fn crossed(bits: u32, others: &[u64]) -> Vec<Operands> {
    let (mut rng, mut rows) = (Rng(bits.into()), Vec::new());
    for a in values(bits) {
        rows.extend(others.iter().map(|&b| [a, b, rng.magnitude(bits)]));
    }
    if bits > 8 {
        rows.extend((0..500).map(|_| [rng.magnitude(bits), rng.pick(others), rng.word()]));
    }
    rows
}

/// Rows for one operand, with each power of two and of ten, some squares, and their neighbours.
pub(crate) fn singles(bits: u32) -> Vec<Operands> {
    let (mut rng, mut rows) = (Rng(1), crossed(bits, &[0]));
    let squares = (0..100).map(|_| (rng.word() >> (64 - bits / 2)).pow(2));
    let powers = (0..64).map(|at| 1 << at).chain((0..20).map(|at| 10_u64.pow(at)));
    for value in squares.chain(powers) {
        rows.extend([value.wrapping_sub(1), value, value + 1].map(|a| [a, 0, 0]));
    }
    rows
}

/// Rows for two operands of one size, and a third at random.
pub(crate) fn pairs(bits: u32) -> Vec<Operands> {
    let (mut rng, mut rows) = (Rng(2), crossed(bits, &values(bits)));
    rows.extend((0..500).map(|_| [(); 3].map(|()| rng.magnitude(bits))));
    rows
}

/// Rows for an operand and an amount to shift it by, or a power to raise it to.
pub(crate) fn amounts(bits: u32) -> Vec<Operands> {
    let bits_near = [bits / 2, bits - 2, bits - 1, bits, bits + 1].map(u64::from);
    let far = [0, 1, 2, 3, 5, 64, 257, 1 << 31, 1 << 32, u64::MAX];
    crossed(bits, &[&bits_near[..], &far].concat())
}
