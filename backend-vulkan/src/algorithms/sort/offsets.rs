//! From the number of each digit in each tile to where those rows go.
//!
//! The counts are a table with a row for each tile and a column for each digit. Each *level* is
//! summed down its columns in blocks of rows: a count becomes the sum of those above it in its block,
//! and the blocks' totals are the next level. The last level is one row, which is summed across.

use zipwise_core::error::Result;
use zipwise_core::ir::Ty;

use super::exchange::sum_before;
use crate::algorithms::region::{Region, allocate, halves, index_type};
use crate::algorithms::step::{Spec, Step, Tile, blank_job};
use crate::algorithms::words::{join, split};
use crate::kernel::{Call, Stage};
use crate::runtime::{Buffer, Gpu};
use crate::spirv::Val;
use crate::tiling::Tiling;

pub(super) const LEVELS: usize = 4;
/// The rows that a thread loads at once, and those of a block of the first level. So its sums fit 16
/// bits, if a tile has at most 4096 rows.
const BATCH: usize = 16;

pub(super) struct Offsets {
    radix: u32,
    pub(super) far: bool,
    /// The memory and the rows of each level.
    levels: Vec<(Buffer, usize)>,
    /// The logarithm of the rows in a block of the second level.
    pub(super) middle_shift: u32,
}

impl Offsets {
    pub(super) fn new(gpu: &Gpu, tiles: usize, radix: u32, far: bool) -> Result<Offsets> {
        let blocks = tiles.div_ceil(BATCH);
        let middle = blocks.isqrt().next_power_of_two().max(BATCH);
        let mut offsets = Offsets { radix, far, levels: Vec::new(), middle_shift: middle.ilog2() };
        for (at, rows) in [tiles, blocks, blocks.div_ceil(middle), 1].into_iter().enumerate() {
            offsets.levels.push((allocate(gpu, offsets.size(at), rows * radix as usize)?, rows));
        }
        Ok(offsets)
    }

    fn size(&self, level: usize) -> u32 {
        if level == 0 { 2 } else { index_type(self.far).bytes() }
    }

    pub(super) fn regions(&self) -> [Region<'_>; LEVELS] {
        std::array::from_fn(|at| {
            let (buffer, rows) = &self.levels[at];
            Region::of(buffer, self.size(at), rows * self.radix as usize)
        })
    }

    /// Turns the counts in the first level into offsets.
    pub(super) fn accumulate(&self, gpu: &Gpu) -> Result<()> {
        let (job, regions) = (blank_job(), self.regions());
        let call = Call::new(gpu, &job)?;
        let blocks = [BATCH, 1 << self.middle_shift, self.levels[2].1];
        for (at, block) in blocks.into_iter().enumerate() {
            let top = at == LEVELS - 2;
            let spec = Spec {
                name: "sum digits",
                tiling: Tiling { threads: self.radix, run: 1, runs: 1 },
                source: None,
                regions: &regions[at..at + 2],
                far: self.far,
                choices: &[top.into()],
                words: 3,
                stage: Stage::default(),
                awaited: true,
            };
            let [low, high] = halves(self.levels[at].1 as u64);
            let words = [low, high, block.div_ceil(BATCH) as u32];
            Step::new(&call, spec, |tile| shader(tile, top))?.run(regions[at + 1].len, &words)?;
        }
        Ok(())
    }
}

/// Sums one block, with a thread for each digit. The words are the level's rows, and the batches in
/// a block.
fn shader(tile: &Tile, top: bool) {
    let (s, radix, batches) = (tile.s, tile.tiling.threads, tile.word(2));
    let (rows, level) = (tile.wide_word(0).cast(tile.index), tile.views[0]);
    let cell = |row| cell(tile, radix, row, s.thread());
    let total = s.var(s.constant(tile.index, 0));
    s.for_each(batches, |batch| {
        let first =
            (tile.number() * batches.cast(tile.index) + batch.cast(tile.index)) * BATCH as u32;
        let batch = (0..BATCH as u32).map(|at| first + at);
        let counts: Vec<_> =
            batch.map(|row| (row, load(tile, 0, cell(row.min(rows - 1))))).collect();
        for (row, count) in counts {
            let sum = total.get();
            s.when(row.lt(rows), || level.store(cell(row), &split(sum)));
            total.set(sum + row.lt(rows).select(count, 0));
        }
    });
    let total = if top { sum_before(s, total.get(), radix) } else { total.get() };
    tile.views[1].store(cell(tile.number()), &split(total));
}

/// The index of a digit's count in a row of a level.
pub(super) fn cell<'s>(tile: &Tile<'s, '_>, radix: u32, row: Val<'s>, digit: Val<'s>) -> Val<'s> {
    row * radix + digit.cast(tile.index)
}

fn load<'s>(tile: &Tile<'s, '_>, level: usize, cell: Val<'s>) -> Val<'s> {
    let view = tile.views[level];
    join(Ty::int(view.size as usize, false), &mut view.load(cell).into_iter()).cast(tile.index)
}

/// Where this tile's first row with `digit` goes. The levels are the first regions.
pub(super) fn lookup<'s>(
    tile: &Tile<'s, '_>,
    radix: u32,
    digit: Val<'s>,
    middle_shift: Val<'s>,
) -> Val<'s> {
    let block = tile.number() >> BATCH.ilog2();
    let rows = [tile.number(), block, block >> middle_shift, block.like(0)].into_iter().enumerate();
    let parts = rows.map(|(level, row)| load(tile, level, cell(tile, radix, row, digit)));
    parts.fold(block.like(0), |sum, part| sum + part)
}
