//! How rows are shared among threads: a policy for each primitive, which is a pure function of the
//! work and of the device's limits.
//!
//! The figures were measured on NVIDIA's H100 and H200. Where there are two, the second is for software
//! drivers, whose compilers are slow.

pub(crate) mod map;
pub(crate) mod reduce;
pub(crate) mod rows;
pub(crate) mod scan;
pub(crate) mod sort;
pub(crate) mod spans;

use std::fmt::{self, Display};

pub(crate) use zipwise_core::ir::passes::Cost;

use crate::runtime::{Limits, Subgroup};
use crate::spirv::unit_of;

/// The size of a workgroup, where nothing calls for a smaller one.
const THREADS: u32 = 256;
/// The most operations that unrolling may give a thread.
const OPERATIONS: [u64; 2] = [2048, 384];
/// More shared memory than this for one workgroup of short threads leaves too few of them running.
const SHARED_BYTES: u32 = 16 << 10;

/// The shape of a dispatch. All its numbers are powers of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Tiling {
    /// Threads in a workgroup.
    pub(crate) threads: u32,
    /// Consecutive rows that a thread loads at once.
    pub(crate) run: u32,
    /// The runs that a thread takes.
    pub(crate) runs: u32,
}

impl Tiling {
    /// The rows of one thread.
    pub(crate) fn span(self) -> u32 {
        self.run * self.runs
    }

    /// The rows of one workgroup.
    pub(crate) fn tile(self) -> usize {
        (self.threads * self.span()) as usize
    }
}

impl Display for Tiling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} threads per workgroup, {} rows per thread", self.threads, self.span())
    }
}

/// The fewest rows that are whole 16-byte units in every operand.
fn whole_units(strides: &[u32]) -> u32 {
    strides.iter().map(|&stride| 16 / unit_of(stride)).max().unwrap_or(1)
}

/// How many copies of a function one thread may have.
fn rows_by_code(cost: Cost, limits: &Limits) -> u32 {
    let operations = OPERATIONS[usize::from(limits.software)];
    if cost.heavy { 1 } else { floor(operations / u64::from(cost.operations.max(1))) }
}

fn longest_run(strides: &[u32], [each, all]: [u64; 2], cost: Cost, limits: &Limits) -> u32 {
    let strides = || strides.iter().map(|&stride| u64::from(stride));
    let by_bytes = (each / strides().max().unwrap_or(1)).min(all / strides().sum::<u64>().max(1));
    floor(by_bytes).min(rows_by_code(cost, limits))
}

/// The greatest power of two up to `limit`, from 1 to 2^30.
fn floor(limit: u64) -> u32 {
    1 << limit.clamp(1, 1 << 30).ilog2()
}

/// The most items of `widest` bytes in a tile: it has to fit one binding, unless two items do not.
fn largest_tile(widest: u32, limits: &Limits) -> u32 {
    floor((limits.max_range as u64 - 512) / u64::from(widest)).max(2)
}

/// The size of the subgroups in a workgroup of `threads`, if it is fixed and they can vote and shuffle.
fn fixed_subgroups(threads: u32, limits: &Limits) -> Option<u32> {
    let Subgroup { size, min_size, max_size, basic, ballot, shuffle, .. } = limits.subgroup;
    let is_fixed = (min_size, max_size) == (size, size) && (4..=threads).contains(&size);
    (is_fixed && basic && ballot && shuffle).then_some(size)
}

/// Whether workgroups that need the tiles before their own draw tickets for them. That takes a round
/// trip to memory, and gains nothing where they start in order anyway, or are few.
pub(crate) fn draws_tickets(limits: &Limits) -> bool {
    !keeps_order(limits) && limits.max_groups[0] > 64
}

/// How often a workgroup asks for what another should publish, before it computes that itself.
///
/// It is `None` where the driver may cut `loops` short. No loop may then hold a barrier, so the host
/// has to launch the workgroups in an order in which none lacks anything.
pub(crate) fn patience(loops: bool, limits: &Limits) -> Option<u32> {
    let polls = match limits {
        _ if limits.software => 4,
        _ if keeps_order(limits) => 4096,
        _ => 128,
    };
    (!(loops && limits.caps_loops)).then_some(polls)
}

/// Whether the device is known to start workgroups in order, and to starve none. Only speed depends
/// on that.
fn keeps_order(limits: &Limits) -> bool {
    limits.is_nvidia()
}

/// Whether a device is known to have registers for the longest tiles. Adreno's driver ends the process
/// if a workgroup with a barrier does not fit.
fn is_roomy(limits: &Limits) -> bool {
    limits.is_nvidia()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::layout::tests::vendors;

    pub(super) fn devices_and_costs() -> impl Iterator<Item = (Limits, Cost)> {
        let costs = [(4, false), (900, false), (4, true)];
        let costs = costs.map(|(operations, heavy)| Cost { operations, heavy });
        let devices = vendors().into_iter().chain([Limits::tiny()]);
        devices.flat_map(move |limits| costs.map(|cost| (limits.clone(), cost)))
    }
}
