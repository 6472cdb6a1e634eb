//! The tiles of a map.

use smallvec::SmallVec;
use zipwise_core::ir::passes::Pattern;

use super::{Cost, SHARED_BYTES, THREADS, Tiling, floor, longest_run, whole_units};
use crate::runtime::Limits;

/// The most bytes that one thread of a map moves for one operand, and for all together. Longer runs
/// spread the accesses of a warp over too many cache lines, or take too many registers.
const MAP_BYTES: [u64; 2] = [48, 320];
/// The most for one operand, if it takes so many for its elements to be whole 16-byte units.
const STRUCT_BYTES: u64 = 128;
/// The smallest workgroup that is worth having so that it can store together.
const FEWEST_THREADS: u32 = 64;

/// The neighbouring threads whose reads a device is taken to serve together. Only speed depends on it.
pub(crate) const SQUAD: u32 = 32;
/// The rows of a squad along a line, where reads cross the lines: 32 bytes of `f32`s.
const CROSSING: u32 = 8;
/// From this many reads by position on, those of neighbouring lines are taken to overlap.
const NEIGHBOURS: u32 = 3;
/// A stencil of up to this many reads shares too few with the line below for a band to beat whole units.
const STAR: u32 = 8;
/// The rows of a thread in a patch, and the most bytes that they have in one operand and in all.
const TURNS: u32 = 4;
const TURN_BYTES: [u64; 2] = [64, 192];
/// Wider elements are better off in runs, which are stored together.
const PATCH_BYTES: u32 = 8;

/// The elements of one operand of a map.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stride {
    pub(crate) bytes: u32,
    pub(crate) written: bool,
}

/// What a map does for each row.
pub(crate) struct MapWork<'a> {
    pub(crate) operands: &'a [Stride],
    /// The cost of most rows.
    pub(crate) cost: Cost,
    pub(crate) pattern: Pattern,
    /// If rows have a shorter way where they are clear of a grid's edges, its reads. Else 0.
    pub(crate) stencil_reads: u32,
    /// How many sources give its rows a cell.
    pub(crate) grids: usize,
    /// The longest runs whose reads by position can share units.
    pub(crate) step: u32,
}

/// How a map's rows are shared among threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Shape {
    pub(crate) tiling: Tiling,
    pub(crate) order: Order,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Order {
    /// A thread takes consecutive rows. With `together`, a workgroup passes its results through shared
    /// memory: stores that are 48 bytes apart in neighbouring threads reach 0.65 of adjacent ones.
    Runs {
        together: bool,
    },
    Patches(Patch),
    /// A thread takes a column of a few lines.
    Bands,
}

/// The rectangle of rows that a workgroup takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Patch {
    /// Its rows along a line.
    pub(crate) width: u32,
    /// Those of a [`SQUAD`].
    pub(crate) squad_width: u32,
}

/// The shape for a map.
pub(crate) fn shape(work: &MapWork, limits: &Limits) -> Shape {
    let threads = floor(THREADS.min(limits.max_group_size).into());
    patches(work, threads, limits).unwrap_or_else(|| runs(work, threads, limits))
}

/// The shape for rows that read tables by their position. In a run, the reads of neighbouring threads
/// would lie a run apart, and each would take several cache lines.
fn patches(work: &MapWork, threads: u32, limits: &Limits) -> Option<Shape> {
    let MapWork { operands, cost, pattern, stencil_reads, grids, step } = *work;
    let is_stencil = stencil_reads > 0;
    let widest = operands.iter().map(|operand| operand.bytes).max().unwrap_or(4);
    let shares_lines = pattern.line.is_some() && (pattern.by_position >= NEIGHBOURS || cost.heavy);
    let is_in_step = grids == 1 && widest * step >= 16 && !cost.heavy;
    let (width, squad_width) = match () {
        () if pattern.by_position == 0 => return None,
        () if pattern.crosses && pattern.line.is_some() => (SQUAD, CROSSING),
        // The cells of a run overlap, which saves more where many fit one unit.
        () if is_stencil && widest < 4 => return None,
        () if is_in_step
            && (widest < 4 || (widest == 4 && (1..=STAR).contains(&stencil_reads))) =>
        {
            return None;
        }
        () if shares_lines => (2 * SQUAD, SQUAD),
        () if cost.heavy || widest > PATCH_BYTES => return None,
        () => (threads, SQUAD),
    };
    let by_bytes =
        longest_run(&Vec::from_iter(operands.iter().map(|x| x.bytes)), TURN_BYTES, cost, limits);
    let in_bands = (is_stencil || by_bytes > 1) && grids == 1 && !pattern.crosses;
    // The lines of a stencil's band share their reads.
    let turns = if in_bands && is_stencil { 2 * TURNS } else { TURNS };
    let tiling = Tiling { threads, run: 1, runs: turns.min(by_bytes) };
    Some(Shape {
        tiling,
        order: if in_bands { Order::Bands } else { Order::Patches(Patch { width, squad_width }) },
    })
}

impl Patch {
    /// Its lines.
    pub(crate) fn height(self, tiling: Tiling) -> u32 {
        tiling.tile() as u32 / self.width
    }

    /// The rows of a line, and the patches along and across the lines, that cover `rows` rows. Lines
    /// are the kernel's own, of `line` rows, if that wastes few threads and keeps stores aligned.
    pub(crate) fn cover(
        self,
        tiling: Tiling,
        rows: u32,
        line: u32,
        limits: &Limits,
    ) -> (u32, [u32; 2]) {
        let patches = |pitch: u32| {
            [pitch.div_ceil(self.width), rows.div_ceil(pitch).div_ceil(self.height(tiling))]
        };
        let crosses = self.squad_width < SQUAD;
        let is_worth_it =
            self.width < tiling.threads && line > 0 && (crosses || line.is_multiple_of(8)) && {
                let groups = patches(line).map(u64::from).iter().product::<u64>();
                let slack = if crosses { rows } else { rows / 4 };
                groups * tiling.tile() as u64 <= u64::from(rows + slack)
                    && groups <= limits.max_groups[0].into()
            };
        let pitch = if is_worth_it { line } else { self.width };
        (pitch, patches(pitch))
    }
}

/// The shape for rows that stream. A run is just long enough to be whole 16-byte units in every
/// operand, if nothing calls for less.
fn runs(
    &MapWork { operands, cost, stencil_reads, .. }: &MapWork,
    threads: u32,
    limits: &Limits,
) -> Shape {
    let strides: SmallVec<[u32; 20]> = operands.iter().map(|operand| operand.bytes).collect();
    let widest = strides.iter().copied().max().unwrap_or(1);
    let for_widest = u64::from(widest) * u64::from(whole_units(&[widest]));
    let each = if for_widest <= STRUCT_BYTES { for_widest.max(MAP_BYTES[0]) } else { MAP_BYTES[0] };
    let run = whole_units(&strides).min(longest_run(&strides, [each, MAP_BYTES[1]], cost, limits));
    let together = together(operands, run, cost, limits).filter(|_| stencil_reads == 0);
    let tiling =
        Tiling { threads: together.map_or(threads, |most| most.min(threads)), run, runs: 1 };
    Shape { tiling, order: Order::Runs { together: together.is_some() } }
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

    fn streaming(strides: &[u32], cost: Cost, limits: &Limits) -> Shape {
        let (operands, pattern) = (&operands(strides), Pattern::default());
        shape(&MapWork { operands, cost, pattern, stencil_reads: 0, grids: 0, step: 1 }, limits)
    }

    #[test]
    fn patches_cover_every_row_within_the_limits_and_waste_few_threads() {
        let line = Some(zipwise_core::ir::passes::Line::Param(0));
        let patterns = [(1, None, false), (5, line, false), (1, line, true)];
        for (limits, (by_position, line, crosses)) in
            vendors().iter().flat_map(|l| patterns.map(|p| (l, p)))
        {
            let (operands, pattern) = (&operands(&[4]), Pattern { by_position, line, crosses });
            let Shape { tiling, order } = shape(
                &MapWork { operands, cost: CHEAP, pattern, stencil_reads: 0, grids: 0, step: 1 },
                limits,
            );
            let Order::Patches(patch) = order else { panic!("{pattern:?} has runs") };
            let most = (u64::from(limits.max_groups[0]) * tiling.tile() as u64).min(1 << 30) as u32;
            for (rows, length) in [1, 5000, 1 << 20, most]
                .into_iter()
                .flat_map(|rows| [0, 1, 72, 1000, 4096, u32::MAX].map(|n| (rows, n)))
            {
                let (pitch, [across, down]) = patch.cover(tiling, rows, length, limits);
                assert!(
                    across * patch.width >= pitch && down * patch.height(tiling) * pitch >= rows
                );
                assert!(
                    across * down
                        <= limits.max_groups[0].min(2 * rows.div_ceil(tiling.tile() as u32))
                );
            }
            assert_eq!(patch.cover(tiling, 1 << 20, 1024, limits).0 == 1024, line.is_some());
        }
    }

    #[test]
    fn several_units_for_a_thread_are_stored_together_if_they_fit() {
        for limits in vendors() {
            let together = |strides: &[u32]| {
                let Shape { tiling, order } = streaming(strides, CHEAP, &limits);
                let (together, widest) =
                    (order == Order::Runs { together: true }, strides[strides.len() - 1]);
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
            let run = |strides: &[u32]| streaming(strides, CHEAP, &limits).tiling.run;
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
            let run = |strides: &[u32], cost| streaming(strides, cost, &limits).tiling.run;
            assert_eq!(run(&[4, 4], Cost { heavy: true, ..CHEAP }), 1);
            assert_eq!(run(&[4, 4], Cost { operations: 5000, ..CHEAP }), 1);
            assert_eq!(run(&[4; 100], CHEAP), 1);
            assert_eq!(run(&[4000, 1], CHEAP), 1);
        }
    }
}
