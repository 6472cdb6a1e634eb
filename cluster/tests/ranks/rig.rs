//! Devices, shares and rows for the checks.

use std::ops::Range;

use zipwise::__private::testing::{self, Options};
use zipwise::prelude::*;
use zipwise_mpi::Cluster;

/// A Vulkan device of its own.
pub(crate) fn vulkan() -> Device {
    testing::open(&Options::from_env(true).unwrap()).unwrap()
}

/// The middle rank gets a Vulkan device, and the others the CPU.
pub(crate) fn mixed(cluster: Cluster) -> Cluster {
    let device = if cluster.rank() == cluster.size() / 2 { vulkan() } else { Device::cpu() };
    cluster.with_device(device)
}

fn scrambled(seed: usize) -> u32 {
    let bits = (seed as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((bits ^ (bits >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32) as u32
}

pub(crate) fn words(len: usize) -> Vec<u32> {
    (0..len).map(scrambled).collect()
}

/// Floats of many sizes, whose sum shows its order.
pub(crate) fn floats(len: usize) -> Vec<f32> {
    words(len).into_iter().map(|word| word as i32 as f32 / (1_u32 << (word % 29)) as f32).collect()
}

/// It neither commutes nor associates, so a result shows its whole tree.
#[kernel_fn]
pub(crate) fn tangled(a: u32, b: u32) -> u32 {
    a.wrapping_mul(0x0100_0193).rotate_left(7) ^ b.wrapping_add(1)
}

/// This rank's rows in several ways to share `len`: evenly, unevenly, and with ranks that have none.
pub(crate) fn shares(cluster: &Cluster, len: usize) -> Vec<Range<usize>> {
    let (rank, size) = (cluster.rank(), cluster.size());
    let between = |border: &dyn Fn(usize) -> usize| {
        let mut borders = Vec::from_iter((1..size).map(border).chain([0, len]));
        borders.sort_unstable();
        borders[rank]..borders[rank + 1]
    };
    let anywhere = |seed: usize| scrambled(len + seed) as usize % (len + 1);
    let mut shares = vec![cluster.share(len)];
    if size > 1 {
        shares.extend([
            between(&anywhere),
            between(&|at| anywhere(100 + at.div_ceil(2))),
            between(&|at| if at <= size / 2 { 0 } else { len }),
            between(&|at| (at * 8).min(len)),
        ]);
    }
    shares
}

/// Each of `lens` with each of its [`shares`].
pub(crate) fn cases(cluster: &Cluster, lens: &[usize]) -> Vec<(usize, Range<usize>)> {
    let of = |&len: &usize| shares(cluster, len).into_iter().map(move |own| (len, own));
    lens.iter().flat_map(of).collect()
}
