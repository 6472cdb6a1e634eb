//! Random inputs for the properties. `PROPTEST_CASES` sets how many of each pattern there are.

use proptest::prelude::*;
use proptest::test_runner::{Config, TestRunner, contextualize_config};
use zipwise::DeviceKind;
use zipwise::prelude::*;

use crate::common::gpu;

#[derive(Clone, Copy, Debug)]
enum Pattern {
    Random,
    Sorted,
    Reversed,
    Equal,
    FewValued,
    /// Runs of all lengths, from one row to thousands.
    Runs,
}

/// A struct with padding, whose size is no power of two.
#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C)]
pub(super) struct Padded {
    pub(super) tag: u16,
    pub(super) weight: u64,
    pub(super) flag: bool,
}

impl Padded {
    pub(super) fn of(bits: u64) -> Padded {
        Padded { tag: (bits >> 7) as u16, weight: bits, flag: bits & 8 != 0 }
    }
}

pub(super) struct Case {
    /// They follow the pattern, and so do their high bits.
    keys: Vec<u64>,
    pub(super) seed: u64,
}

impl Case {
    fn new(pattern: Pattern, len: usize, seed: u64) -> Case {
        let mut run = 0;
        let key = |at: u64| match pattern {
            Pattern::Equal => mix(seed),
            Pattern::FewValued => mix(seed ^ (mix(!seed ^ at) % 3)),
            Pattern::Runs => {
                run += u64::from(mix(seed ^ at).is_multiple_of(1 << (mix(run) % 12)));
                mix(seed ^ run)
            }
            _ => mix(seed ^ at),
        };
        let mut keys: Vec<_> = (0..len as u64).map(key).collect();
        match pattern {
            Pattern::Sorted => keys.sort_unstable(),
            Pattern::Reversed => keys.sort_unstable_by(|a, b| b.cmp(a)),
            _ => {}
        }
        Case { keys, seed }
    }

    pub(super) fn len(&self) -> usize {
        self.keys.len()
    }

    /// A column that follows the pattern.
    pub(super) fn keys<T>(&self, convert: impl Fn(u64) -> T) -> Vec<T> {
        self.keys.iter().copied().map(convert).collect()
    }

    /// A random column.
    pub(super) fn values<T>(&self, convert: impl Fn(u64) -> T) -> Vec<T> {
        (0..self.len() as u64).map(|at| convert(mix(mix(self.seed) ^ at))).collect()
    }
}

pub(super) fn mix(mut bits: u64) -> u64 {
    for _ in 0..2 {
        bits = (bits ^ (bits >> 31)).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }
    bits ^ (bits >> 32)
}

/// Checks `property` for no rows, for one, and for random lengths in each pattern. One case is long
/// enough for three levels of tiles, and for arrays of several allocations under tiny limits.
pub(super) fn for_cases(property: impl Fn(&Case)) {
    use Pattern::*;
    (0..2).for_each(|len| property(&Case::new(Random, len, 1)));
    let (usual, long) = match gpu().info().kind {
        DeviceKind::Software => (12_u32, 33_000..36_000),
        _ => (17, 4_200_000..4_300_000_usize),
    };
    let near_a_power = (1..usual, 0..3_usize).prop_map(|(bits, past)| (1_usize << bits) - 1 + past);
    let lengths = prop_oneof![1 => near_a_power, 2 => 2..1_usize << usual];
    let config = || Config { cases: 2, failure_persistence: None, ..Config::default() };
    let check = |pattern: Pattern, lengths: BoxedStrategy<usize>, config: Config| {
        let config = Config { max_shrink_iters: 32, ..config };
        let outcome = TestRunner::new(config).run(&(lengths, any::<u64>()), |(len, seed)| {
            property(&Case::new(pattern, len, seed));
            Ok(())
        });
        outcome.unwrap_or_else(|failure| panic!("{pattern:?} keys, (len, seed): {failure}"));
    };
    for pattern in [Random, Sorted, Reversed, Equal, FewValued, Runs] {
        check(pattern, lengths.clone().boxed(), contextualize_config(config()));
    }
    check(Runs, long.boxed(), Config { cases: 1, ..config() });
}

/// `usual`, or on hardware a length that fills the device many times.
pub(super) fn long(usual: usize) -> usize {
    if gpu().info().kind == DeviceKind::Software { usual } else { 61 * usual }
}

/// `len` random values.
pub(super) fn random<T>(len: usize, seed: u64, convert: impl Fn(u64) -> T) -> Vec<T> {
    (0..len as u64).map(|at| convert(mix(mix(seed) ^ at))).collect()
}

/// Compares long columns, and names the first difference.
#[track_caller]
pub(super) fn assert_same<T: PartialEq + std::fmt::Debug>(dev: &Device, got: &[T], wanted: &[T]) {
    assert_eq!(got.len(), wanted.len(), "the length on {}", dev.name());
    if let Some(at) = (0..got.len()).find(|&at| got[at] != wanted[at]) {
        panic!("row {at} on {} is {:?}, not {:?}", dev.name(), got[at], wanted[at]);
    }
}

pub(super) fn pairs<A: Element, B: Element>((a, b): (Array<A>, Array<B>)) -> Vec<(A, B)> {
    assert_eq!(a.len(), b.len());
    a.to_vec().unwrap().into_iter().zip(b.to_vec().unwrap()).collect()
}

pub(super) fn triples<A: Element, B: Element, C: Element>(
    (a, b, c): (Array<A>, Array<B>, Array<C>),
) -> Vec<(A, B, C)> {
    assert_eq!(a.len(), c.len());
    pairs((a, b)).into_iter().zip(c.to_vec().unwrap()).map(|((a, b), c)| (a, b, c)).collect()
}
