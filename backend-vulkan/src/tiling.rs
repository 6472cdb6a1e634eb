//! How rows are shared among threads: a pure function of the work and of the limits.
//!
//! The figures were measured on an NVIDIA H200.

use std::fmt::{self, Display};

use smallvec::SmallVec;
pub(crate) use zipwise_core::ir::passes::Cost;

use crate::runtime::Limits;
use crate::spirv::unit_of;

/// The size of a workgroup, where nothing calls for a smaller one.
const THREADS: u32 = 256;
/// The size of one that has the device to itself.
const MOST_THREADS: u32 = 1024;
/// The most bytes that one thread of a map moves for one operand, and for all together. Longer runs
/// spread the accesses of a warp over too many cache lines, or take too many registers.
const MAP_BYTES: [u64; 2] = [48, 320];
/// The most for one operand, if it takes so many for its elements to be whole 16-byte units.
const STRUCT_BYTES: u64 = 128;
/// The most for one operand and for all together in one run of a reduction,
const REDUCE_BYTES: [u64; 2] = [32, 128];
/// and for all the runs of a thread, which has the cost of its workgroup's tree to spread.
const TURN_BYTES: u64 = 256;
/// The most rows of such a thread if they gather.
const GATHER_ROWS: u32 = 8;
/// The most nodes that one thread joins between two barriers.
const FAN: u32 = 8;
/// The most operations that unrolling may give a thread, on hardware and on a software driver,
/// whose compiler is slow.
const OPERATIONS: [u64; 2] = [2048, 384];
/// More shared memory than this for one workgroup leaves too few of them running.
const SHARED_BYTES: u32 = 16 << 10;
/// The smallest workgroup that is worth having so that it can store together.
const FEWEST_THREADS: u32 = 64;
/// A reduction of this many rows that reads no column is better off with few, long threads.
const MANY_ROWS: usize = 1 << 28;

/// The elements of one operand of a map.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stride {
    pub(crate) bytes: u32,
    pub(crate) written: bool,
}

/// The shape of a dispatch. All its numbers are powers of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tiling {
    /// Threads in a workgroup.
    pub(crate) threads: u32,
    /// Consecutive rows that a thread loads at once.
    pub(crate) run: u32,
    /// The runs that a thread takes.
    pub(crate) runs: u32,
}

impl Tiling {
    /// For a map whose operands have these element sizes. A run is just long enough to be whole
    /// 16-byte units in every operand, if nothing calls for less.
    pub(crate) fn map(operands: &[Stride], cost: Cost, limits: &Limits) -> Tiling {
        let strides: SmallVec<[u32; 20]> = operands.iter().map(|operand| operand.bytes).collect();
        let widest = strides.iter().copied().max().unwrap_or(1);
        let for_widest = u64::from(widest) * u64::from(whole_units(&[widest]));
        let each =
            if for_widest <= STRUCT_BYTES { for_widest.max(MAP_BYTES[0]) } else { MAP_BYTES[0] };
        let run =
            whole_units(&strides).min(longest_run(&strides, [each, MAP_BYTES[1]], cost, limits));
        let threads = floor(THREADS.min(limits.max_group_size).into());
        let threads =
            together(operands, run, cost, limits).map_or(threads, |most| most.min(threads));
        Tiling { threads, run, runs: 1 }
    }

    /// Whether the workgroups of this map pass their results through shared memory. Stores that
    /// are 48 bytes apart in neighbouring threads reach 0.65 of the speed of adjacent ones.
    pub(crate) fn stores_together(self, operands: &[Stride], cost: Cost, limits: &Limits) -> bool {
        together(operands, self.run, cost, limits).is_some()
    }

    /// The rows of one thread.
    pub(crate) fn span(self) -> u32 {
        self.run * self.runs
    }

    /// The rows of one workgroup.
    pub(crate) fn tile(self) -> usize {
        (self.threads * self.span()) as usize
    }
}

/// What a reduction computes.
pub(crate) struct Reduction<'a> {
    /// The size of the elements in each of its inputs.
    pub(crate) strides: &'a [u32],
    pub(crate) rows: usize,
    pub(crate) items: Items,
    /// The cost of one item and one combination.
    pub(crate) cost: Cost,
    /// The cost of the combination alone, and whether it can fault.
    pub(crate) combine: (Cost, bool),
    /// The size of a partial in shared memory.
    pub(crate) shared_bytes: u32,
}

/// Where the items of a reduction come from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Items {
    Rows,
    /// Rows that also read captured arrays, where neighbouring rows often read neighbouring bytes.
    Gathers,
    Partials,
}

impl Reduction<'_> {
    /// Its tiling, whose tile has at least two rows and fits one binding if two rows do.
    ///
    /// With a *fan*, the runs of a tile go to its threads in turn, and each round of the
    /// workgroup's tree joins that many nodes. Without one, a thread's runs are consecutive and
    /// each round joins two, which keeps the faults of combinations in order.
    pub(crate) fn tiling(&self, limits: &Limits) -> (Tiling, Option<u32>) {
        let Reduction { strides, items, cost, combine: (combine, faults), shared_bytes, .. } =
            *self;
        let computed = strides.is_empty() && items == Items::Rows;
        let long_threads = computed && self.rows >= MANY_ROWS;
        let fans = !faults && !long_threads && rows_by_code(combine, limits) >= 4 * FAN;
        // Partials are few, and one large workgroup for them saves a dispatch.
        let (threads, shared) = match items {
            Items::Partials if fans && shared_bytes <= 8 => (MOST_THREADS, limits.shared_bytes),
            _ => (THREADS, limits.shared_bytes.min(SHARED_BYTES)),
        };
        // Shared arrays have a spare item for each 32, and may be padded to their alignment.
        let room = shared / 16 * 15 / shared_bytes.max(1);
        let widest = strides.iter().copied().max().unwrap_or(1);
        let tile = floor((limits.max_range as u64 - 512) / u64::from(widest)).max(2);
        let threads = floor(threads.min(limits.max_group_size).min(room).min(tile).into());
        let most = tile / threads;
        let run = longest_run(strides, REDUCE_BYTES, cost, limits).min(32).min(most);

        if !fans || threads < FAN {
            let run = if items == Items::Gathers { run.min(whole_units(strides)) } else { run };
            let span = match long_threads {
                _ if cost.heavy => 1,
                true => 1024,
                false => 8,
            };
            let runs = span.clamp(2 / threads, most).div_ceil(run);
            return (Tiling { threads, run, runs }, None);
        }
        if computed {
            return (Tiling { threads, run, runs: 1 }, Some(FAN));
        }
        // With no column to go by, this is for gathers of 4-byte elements.
        let run = run.min(whole_units(if strides.is_empty() { &[4] } else { strides }));
        let span = longest_run(strides, [TURN_BYTES; 2], cost, limits).min(most);
        let span = if items == Items::Gathers { span.min(GATHER_ROWS) } else { span };
        let runs = floor((span / run).min(FAN).min(room / threads).into());
        (Tiling { threads, run, runs }, Some(FAN))
    }
}

/// The fewest rows that are whole 16-byte units in every operand.
fn whole_units(strides: &[u32]) -> u32 {
    strides.iter().map(|&stride| 16 / unit_of(stride)).max().unwrap_or(1)
}

/// The most threads that can store runs of `run` rows together, if they should.
fn together(operands: &[Stride], run: u32, cost: Cost, limits: &Limits) -> Option<u32> {
    let written = operands.iter().filter(|operand| operand.written);
    let runs = written.map(|operand| u64::from(operand.bytes) * u64::from(run));
    let shared: u64 = runs.filter(|&bytes| bytes > 16 && bytes.is_multiple_of(16)).sum();
    let threads = floor(u64::from(limits.shared_bytes.min(SHARED_BYTES)).checked_div(shared)?);
    (threads >= FEWEST_THREADS && !cost.heavy).then_some(threads)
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

impl Display for Tiling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} threads per workgroup, {} rows per thread", self.threads, self.span())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::layout::tests::vendors;

    const CHEAP: Cost = Cost { operations: 4, heavy: false };

    /// Operands of these sizes, the last of which is the output.
    fn operands(strides: &[u32]) -> Vec<Stride> {
        let stride = |(at, &bytes)| Stride { bytes, written: at + 1 == strides.len() };
        strides.iter().enumerate().map(stride).collect()
    }

    #[test]
    fn several_units_for_a_thread_are_stored_together_if_they_fit() {
        for limits in vendors() {
            let together = |strides: &[u32]| {
                let (operands, widest) = (operands(strides), strides[strides.len() - 1]);
                let tiling = Tiling::map(&operands, CHEAP, &limits);
                let together = tiling.stores_together(&operands, CHEAP, &limits);
                assert!(!together || tiling.tile() as u32 * widest <= limits.shared_bytes);
                together
            };
            assert!([[12, 12], [24, 24], [20, 20], [1, 8], [4, 256]].iter().all(|s| together(s)));
            assert!(![[4, 4], [12, 4], [4, 512], [4, 33]].iter().any(|s| together(s)));
        }
    }

    #[test]
    fn a_map_moves_whole_units_where_it_can() {
        for limits in vendors() {
            let run = |strides: &[u32]| Tiling::map(&operands(strides), CHEAP, &limits).run;
            assert_eq!(run(&[1, 1, 1]), 16);
            assert_eq!(run(&[4, 4, 4]), 4);
            assert_eq!(run(&[8, 8, 8]), 2);
            assert_eq!(run(&[4, 1, 8, 4, 4]), 4);
            assert_eq!(run(&[4; 17]), 4);
            assert_eq!(run(&[12, 12]), 4);
            assert_eq!(run(&[24, 24]), 2);
            assert_eq!(run(&[20, 20]), 4);
        }
    }

    #[test]
    fn big_kernels_and_many_inputs_take_one_row_per_thread() {
        for limits in vendors() {
            let run = |strides: &[u32], cost| Tiling::map(&operands(strides), cost, &limits).run;
            assert_eq!(run(&[4, 4], Cost { heavy: true, ..CHEAP }), 1);
            assert_eq!(run(&[4, 4], Cost { operations: 5000, ..CHEAP }), 1);
            assert_eq!(run(&[4; 100], CHEAP), 1);
            assert_eq!(run(&[4000, 1], CHEAP), 1);
        }
    }

    #[test]
    fn reductions_fit_every_device() {
        for limits in vendors().into_iter().chain([Limits::tiny()]) {
            for (stride, shared) in [(1, 4), (4, 20), (40, 204), (4096, 4096), (60_000, 60_000)] {
                let kinds =
                    [Items::Rows, Items::Gathers, Items::Partials].map(|items| (items, CHEAP));
                for (items, cost) in
                    kinds.into_iter().chain([(Items::Rows, Cost { heavy: true, ..CHEAP })])
                {
                    let (strides, rows, combine) = (&[stride], 1 << 30, (cost, false));
                    let reduction =
                        Reduction { strides, rows, items, cost, combine, shared_bytes: shared };
                    let (tiling @ Tiling { threads, run, runs }, fan) = reduction.tiling(&limits);
                    let nodes = if fan.is_some() { threads * runs } else { threads };
                    assert!(fan.is_none_or(|fan| runs <= fan));
                    assert!([threads, run, runs].iter().all(|n| n.is_power_of_two()));
                    assert!(threads <= limits.max_group_size && tiling.tile() >= 2);
                    assert!(threads == 1 || (nodes + nodes / 32) * shared <= limits.shared_bytes);
                    assert!(tiling.tile() * stride as usize + 512 <= limits.max_range);
                }
            }
        }
    }
}
