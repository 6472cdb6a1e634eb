//! Random numbers for kernels.

use zipwise_macros::{Element, kernel_fn};

use super::{double, single};

/// One round, and the key of the next.
#[kernel_fn(plain)]
fn philox_round(state: ([u32; 4], [u32; 2])) -> ([u32; 4], [u32; 2]) {
    let (words, key) = state;
    let (first, second) = (words[0] as u64 * 0xd251_1f53, words[2] as u64 * 0xcd9e_8d57);
    let mixed = [
        (second >> 32) as u32 ^ words[1] ^ key[0],
        second as u32,
        (first >> 32) as u32 ^ words[3] ^ key[1],
        first as u32,
    ];
    (mixed, [key[0].wrapping_add(0x9e37_79b9), key[1].wrapping_add(0xbb67_ae85)])
}

#[kernel_fn(plain)]
fn five_rounds(state: ([u32; 4], [u32; 2])) -> ([u32; 4], [u32; 2]) {
    philox_round(philox_round(philox_round(philox_round(philox_round(state)))))
}

/// The block function Philox4x32-10: four random words for each counter and key.
///
/// [`Philox`] makes streams of numbers from it.
#[kernel_fn(plain)]
pub fn philox4x32(counter: [u32; 4], key: [u32; 2]) -> [u32; 4] {
    five_rounds(five_rounds((counter, key))).0
}

/// A stream of random numbers that is the same on every device, and in ordinary Rust.
///
/// Making one costs nothing, so give each row its own stream. It is not for cryptography.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Element)]
pub struct Philox {
    seed: u64,
    stream: u64,
    /// The number of the next block.
    block: u64,
    /// The last block's words, of which the first `left` are still unused.
    spare: [u32; 3],
    left: u32,
}

const F32_STEP: f32 = f32::EPSILON / 2.0;
const F64_STEP: f64 = f64::EPSILON / 2.0;
const WORD_STEP: f32 = 1.0 / (1u64 << 32) as f32;

#[kernel_fn(unchecked)]
impl Philox {
    /// The start of one of a seed's 2^64 independent streams.
    ///
    /// Its words are those of [`philox4x32`] with the key `seed` and the counters
    /// `(stream << 64) + 0, 1, 2, ..`, each split into words from the lowest up.
    pub fn new(seed: u64, stream: u64) -> Philox {
        Philox { seed, stream, block: 0, spare: [0; 3], left: 0 }
    }

    /// The next word.
    pub fn next_u32(&mut self) -> u32 {
        let mut words = [self.spare[0], self.spare[1], self.spare[2], 0];
        if self.left == 0 {
            let counter = [
                self.block as u32,
                (self.block >> 32) as u32,
                self.stream as u32,
                (self.stream >> 32) as u32,
            ];
            words = philox4x32(counter, [self.seed as u32, (self.seed >> 32) as u32]);
            self.block = self.block.wrapping_add(1);
        }
        self.spare = [words[1], words[2], words[3]];
        self.left = self.left.wrapping_sub(1) & 3;
        words[0]
    }

    /// The next two words, the first as the low half.
    pub fn next_u64(&mut self) -> u64 {
        let low = self.next_u32() as u64;
        low | (self.next_u32() as u64) << 32
    }

    /// A multiple of 2^-24 that is at least 0 and below 1. It takes one word.
    pub fn uniform_f32(&mut self) -> f32 {
        (self.next_u32() >> 8) as f32 * F32_STEP
    }

    /// A multiple of 2^-53 that is at least 0 and below 1. It takes two words.
    pub fn uniform_f64(&mut self) -> f64 {
        (self.next_u64() >> 11) as f64 * F64_STEP
    }

    /// A normal number with mean 0 and variance 1, by Box and Muller's method. It takes two words,
    /// and is never further out than 6.8.
    pub fn normal_f32(&mut self) -> f32 {
        let tail = (self.next_u32() as f32 + 0.5) * WORD_STEP;
        single::gaussian::normal(tail, self.uniform_f32())
    }

    /// A normal number with mean 0 and variance 1, by Box and Muller's method. It takes four words,
    /// and is never further out than 8.6.
    pub fn normal_f64(&mut self) -> f64 {
        let tail = 1.0 - self.uniform_f64();
        double::gaussian::normal(tail, self.uniform_f64())
    }
}
