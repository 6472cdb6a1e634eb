//! How rows are shared among threads: a pure function of the work and of the limits.
//!
//! The figures were measured on an NVIDIA H100.

use std::fmt::{self, Display};

use zipwise_core::ir::{Binary, Function, Op, Stmt, Ty, Unary};

use crate::runtime::Limits;
use crate::spirv::unit_of;

/// The size of a workgroup, where nothing calls for a smaller one.
const THREADS: u32 = 256;
/// The most bytes that one thread of a map moves for one operand, and for all together. Longer runs
/// spread the accesses of a warp over too many cache lines, or take too many registers.
const MAP_BYTES: [u64; 2] = [48, 320];
/// The same for a reduction, which has the cost of its workgroup's tree to spread.
const REDUCE_BYTES: [u64; 2] = [64, 128];
/// The most operations that unrolling may give a thread, on hardware and on a software driver,
/// whose compiler is slow.
const OPERATIONS: [u64; 2] = [2048, 384];
/// A variable larger than this is in memory, where copies of it gain nothing.
const LARGE_VARIABLE: u32 = 16;
/// More shared memory than this for one workgroup leaves too few of them running.
const SHARED_BYTES: u32 = 32 << 10;
/// A reduction of this many rows that reads no column is better off with few, long threads.
const MANY_ROWS: usize = 1 << 28;

/// What one call of a function costs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Cost {
    /// Roughly, the instructions of its code.
    pub(crate) operations: u32,
    /// Whether it has a loop or a large variable, so that a thread should call it only once.
    pub(crate) heavy: bool,
}

impl Cost {
    pub(crate) fn of(function: &Function) -> Cost {
        let mut operations = function.results.len() as u32;
        function.any_stmt(|stmt| {
            operations += match *stmt {
                Stmt::Let(value) => weight(function.ty(value), function.op(value)),
                _ => 2,
            };
            false
        });
        let large = function.vars.iter().any(|var| var.len > LARGE_VARIABLE);
        Cost { operations, heavy: large || function.has_loop() }
    }

    /// The cost of calling both.
    pub(crate) fn and(self, other: Cost) -> Cost {
        Cost { operations: self.operations + other.operations, heavy: self.heavy || other.heavy }
    }
}

fn weight(ty: Ty, op: Op) -> u32 {
    match op {
        Op::Binary(Binary::Rem, ..) if ty.is_float() => 100,
        Op::Binary(Binary::Div | Binary::Rem, ..) | Op::Unary(Unary::Sqrt, _) => 20,
        _ => 1,
    }
}

/// The shape of a dispatch. All its numbers are powers of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tiling {
    /// Threads in a workgroup.
    pub(crate) threads: u32,
    /// Consecutive rows that a thread loads at once.
    pub(crate) run: u32,
    /// Consecutive runs that a thread takes, in a loop.
    pub(crate) runs: u32,
}

impl Tiling {
    /// For a map whose operands have these element sizes. A run is just long enough to be whole
    /// 16-byte units in every operand, if nothing calls for less.
    pub(crate) fn map(strides: &[u32], cost: Cost, limits: &Limits) -> Tiling {
        let whole_units = strides.iter().map(|&stride| 16 / unit_of(stride)).max().unwrap_or(1);
        let run = whole_units.min(longest_run(strides, MAP_BYTES, cost, limits));
        Tiling { threads: floor(THREADS.min(limits.max_group_size).into()), run, runs: 1 }
    }

    /// For a reduction of `rows` elements of these sizes, where each thread hands `shared_bytes` to
    /// its workgroup. A tile has at least two rows, and fits one binding if two rows do.
    pub(crate) fn reduce(
        strides: &[u32],
        cost: Cost,
        shared_bytes: u32,
        rows: usize,
        limits: &Limits,
    ) -> Tiling {
        // Shared arrays have a spare item for each 32, and may be padded to their alignment.
        let room = limits.shared_bytes.min(SHARED_BYTES) / 16 * 15 / shared_bytes.max(1);
        let widest = strides.iter().copied().max().unwrap_or(1);
        let tile = floor((limits.max_range as u64 - 512) / u64::from(widest)).max(2);

        let threads = floor(THREADS.min(limits.max_group_size).min(room).min(tile).into());
        let run = longest_run(strides, REDUCE_BYTES, cost, limits).min(32).min(tile / threads);
        let span = match strides {
            _ if cost.heavy => 1,
            [] if rows >= MANY_ROWS => 1024,
            _ => 8,
        };
        Tiling { threads, run, runs: span.clamp(2 / threads, tile / threads).div_ceil(run) }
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

fn longest_run(strides: &[u32], [each, all]: [u64; 2], cost: Cost, limits: &Limits) -> u32 {
    if cost.heavy {
        return 1;
    }
    let strides = || strides.iter().map(|&stride| u64::from(stride));
    let by_bytes = (each / strides().max().unwrap_or(1)).min(all / strides().sum::<u64>().max(1));
    let by_code = OPERATIONS[usize::from(limits.software)] / u64::from(cost.operations.max(1));
    floor(by_bytes.min(by_code))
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

    #[test]
    fn a_map_moves_whole_units_where_it_can() {
        for limits in vendors() {
            let run = |strides: &[u32]| Tiling::map(strides, CHEAP, &limits).run;
            assert_eq!(run(&[1, 1, 1]), 16);
            assert_eq!(run(&[4, 4, 4]), 4);
            assert_eq!(run(&[8, 8, 8]), 2);
            assert_eq!(run(&[4, 1, 8, 4, 4]), 4);
            assert_eq!(run(&[4; 17]), 4);
            assert_eq!(run(&[12, 12]), 4);
            assert_eq!(run(&[24, 24]), 2);
        }
    }

    #[test]
    fn big_kernels_and_many_inputs_take_one_row_per_thread() {
        for limits in vendors() {
            let run = |strides: &[u32], cost| Tiling::map(strides, cost, &limits).run;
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
                for cost in [CHEAP, Cost { heavy: true, ..CHEAP }] {
                    let tiling = Tiling::reduce(&[stride], cost, shared, 1 << 30, &limits);
                    let Tiling { threads, run, runs } = tiling;
                    assert!([threads, run, runs].iter().all(|n| n.is_power_of_two()));
                    assert!(threads <= limits.max_group_size && tiling.tile() >= 2);
                    assert!(
                        threads == 1 || (threads + threads / 32) * shared <= limits.shared_bytes
                    );
                    assert!(tiling.tile() * stride as usize + 512 <= limits.max_range);
                }
            }
        }
    }
}
