//! The tiles of a map.

use smallvec::SmallVec;

use super::{Cost, SHARED_BYTES, THREADS, Tiling, floor, longest_run, whole_units};
use crate::runtime::Limits;

/// The most bytes that one thread of a map moves for one operand, and for all together. Longer runs
/// spread the accesses of a warp over too many cache lines, or take too many registers.
const MAP_BYTES: [u64; 2] = [48, 320];
/// The most for one operand, if it takes so many for its elements to be whole 16-byte units.
const STRUCT_BYTES: u64 = 128;
/// The smallest workgroup that is worth having so that it can store together.
const FEWEST_THREADS: u32 = 64;

/// The elements of one operand of a map.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stride {
    pub(crate) bytes: u32,
    pub(crate) written: bool,
}

/// For a map whose operands have these element sizes. A run is just long enough to be whole
/// 16-byte units in every operand, if nothing calls for less.
pub(crate) fn tiling(operands: &[Stride], cost: Cost, limits: &Limits) -> Tiling {
    let strides: SmallVec<[u32; 20]> = operands.iter().map(|operand| operand.bytes).collect();
    let widest = strides.iter().copied().max().unwrap_or(1);
    let for_widest = u64::from(widest) * u64::from(whole_units(&[widest]));
    let each = if for_widest <= STRUCT_BYTES { for_widest.max(MAP_BYTES[0]) } else { MAP_BYTES[0] };
    let run = whole_units(&strides).min(longest_run(&strides, [each, MAP_BYTES[1]], cost, limits));
    let threads = floor(THREADS.min(limits.max_group_size).into());
    let threads = together(operands, run, cost, limits).map_or(threads, |most| most.min(threads));
    Tiling { threads, run, runs: 1 }
}

/// Whether the workgroups of this map pass their results through shared memory. Stores that
/// are 48 bytes apart in neighbouring threads reach 0.65 of the speed of adjacent ones.
pub(crate) fn stores_together(
    tiling: Tiling,
    operands: &[Stride],
    cost: Cost,
    limits: &Limits,
) -> bool {
    together(operands, tiling.run, cost, limits).is_some()
}

/// The most threads that can store runs of `run` rows together, if they should.
fn together(operands: &[Stride], run: u32, cost: Cost, limits: &Limits) -> Option<u32> {
    let written = operands.iter().filter(|operand| operand.written);
    let runs = written.map(|operand| u64::from(operand.bytes) * u64::from(run));
    let shared: u64 = runs.filter(|&bytes| bytes > 16 && bytes.is_multiple_of(16)).sum();
    let threads = floor(u64::from(limits.shared_bytes.min(SHARED_BYTES)).checked_div(shared)?);
    (threads >= FEWEST_THREADS && !cost.heavy).then_some(threads)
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
                let tiling = super::tiling(&operands, CHEAP, &limits);
                let together = stores_together(tiling, &operands, CHEAP, &limits);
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
            let run = |strides: &[u32]| super::tiling(&operands(strides), CHEAP, &limits).run;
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
            let run = |strides: &[u32], cost| super::tiling(&operands(strides), cost, &limits).run;
            assert_eq!(run(&[4, 4], Cost { heavy: true, ..CHEAP }), 1);
            assert_eq!(run(&[4, 4], Cost { operations: 5000, ..CHEAP }), 1);
            assert_eq!(run(&[4; 100], CHEAP), 1);
            assert_eq!(run(&[4000, 1], CHEAP), 1);
        }
    }
}
