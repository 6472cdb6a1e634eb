//! `shuffle`: a gather through a random bijection of the positions.

use zipwise_core::error::Result;
use zipwise_core::plan::{Columns, Compose, Steps, indices};

use super::store::{Stored, gather};
use crate::device::Device;
use crate::{kernel, kernel_fn};

/// A network on fewer bits than twice this has too few permutations to be fair.
const FEWEST_BITS: u32 = 3;

pub(crate) fn shuffle<P: Steps>(
    dev: &Device,
    mut plan: P,
    seed: u64,
) -> Result<Columns<P::Columns>> {
    let rows = Stored::of(dev, &mut plan)?;
    let rows = rows.view();
    let len = rows.len() as u64;
    let half = (u64::BITS - len.saturating_sub(1).leading_zeros()).div_ceil(2).max(FEWEST_BITS);
    let keys: [u32; 12] =
        std::array::from_fn(|round| mix(mix(seed).wrapping_add(round as u64)) as u32);
    // A Feistel network permutes all numbers of `2 * half` bits. Following it until it is back below
    // `len` permutes the positions.
    let places = indices(rows.len()).through(kernel!(|row: usize| {
        let (mut place, mask) = (row as u64, u32::MAX.wrapping_shr(32_u32.wrapping_sub(half)));
        loop {
            let (mut left, mut right) = (place.wrapping_shr(half) as u32, place as u32 & mask);
            for key in keys {
                let mixed = left.wrapping_add(scramble(right ^ key)) & mask;
                left = right;
                right = mixed;
            }
            place = (left as u64).wrapping_shl(half) | right as u64;
            if place < len {
                return place as usize;
            }
        }
    }));
    gather(dev, &rows, places)
}

/// Each bit of the result depends on every bit of `x`.
fn mix(x: u64) -> u64 {
    let x = x.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ x >> 31
}

/// The same for 32 bits.
#[kernel_fn]
fn scramble(x: u32) -> u32 {
    let x = (x ^ x >> 16).wrapping_mul(0x85eb_ca6b);
    let x = (x ^ x >> 13).wrapping_mul(0xc2b2_ae35);
    x ^ x >> 16
}
