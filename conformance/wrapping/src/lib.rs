//! Items that the language tests use from another crate, which has no debug assertions.

use zipwise::prelude::*;

/// The end of a range to sum.
pub const BOUND: u32 = 7;

/// The first primes.
pub static PRIMES: [u16; 20] =
    [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71];

/// Wraps, since this crate has no debug assertions.
#[kernel_fn]
pub fn triple(x: u8) -> u8 {
    x * 3
}

/// A function that shares its name with its module.
pub mod blend {
    use zipwise::prelude::*;

    #[kernel_fn]
    fn rest<T: Float>(share: T) -> T {
        T::ONE - share
    }

    /// Goes from `a` to `b`, through a private function.
    #[kernel_fn]
    pub fn blend<T: Float>(a: T, b: T, share: T) -> T {
        a * rest(share) + b * share
    }
}

pub use blend::blend;

/// An element with a private field.
#[derive(Clone, Copy, Debug, Element)]
pub struct Counter {
    count: u32,
}

#[kernel_fn]
impl Counter {
    /// Starts at `count`.
    pub fn new(count: u32) -> Self {
        Counter { count }
    }

    /// Counts one more, and gives the count before.
    pub fn bump(&mut self) -> u32 {
        self.count += 1;
        self.count - 1
    }
}
