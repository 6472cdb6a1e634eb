//! Merges and merge sorts, by merge path.
//!
//! One pass [cuts](cuts) the outputs into tiles, by finding how many of those before each tile come
//! from the first run. Another merges each [tile] in shared memory. If the cuts contradict each other,
//! the comparison is no order, and the rows stay as they lie. The CPU takes the same steps.

mod cuts;
mod tile;

use zipwise_core::call::{Job, Memory, Operand};
use zipwise_core::error::Result;
use zipwise_core::memory::Storage;
use zipwise_core::plan::comparing::{SHARE, TILE};

use self::cuts::Cuts;
use self::tile::{Step, Tiles};
use super::columns::{Columns, allocate};
use super::stored::stored_columns;
use crate::launch::{Call, Region, arguments};
use crate::runtime::{Buffer, Gpu};

/// A number of rows, and the memory of each of their columns.
type Rows = (usize, Vec<Box<dyn Storage>>);

arguments! {
    /// Pairs of runs. The first of a pair starts at a multiple of `pair` in `first`, and has up to
    /// `width` rows. The second follows it there, or is all of `second`.
    struct Runs<'a> => RunVals {
        first: &'a [Region<'a>],
        second: Option<&'a [Region<'a>]>,
        width: usize,
        /// A power of two.
        pair: usize,
        /// The rows of all runs.
        len: usize,
        /// For each tile, how many of its pair's outputs before it come from the first run.
        splits: Region<'a>,
        /// Two words. The first is set if the cuts contradict each other, and the second if a row of a
        /// merge belongs before the one in front of it.
        flags: Region<'a>,
        outputs: &'a [Region<'a>],
        /// For a merge, a bit for each output that is set if it comes from the second run.
        masks: Option<Region<'a>>,
    }
}

impl Gpu {
    /// Merges the rows of `job` and `second` by the job's comparison, and gives the masks too. Both are
    /// stored on the device, and neither is empty. It is `None` if either is not in order.
    pub fn merge(
        &self,
        job: &Job,
        second: &[Operand],
        second_len: usize,
    ) -> Result<Option<[Rows; 2]>> {
        let call = Call::new(self, job)?;
        let first = &stored_columns(&call).expect("the rows are stored");
        let columns = second.iter().zip(first).map(|(operand, like)| match operand.memory() {
            Memory::Device(storage, offset) => {
                Region { buffer: Buffer::of(storage), offset, size: like.size, len: second_len }
            }
            Memory::Host(_) => unreachable!("the rows are on the device"),
        });
        let second: Vec<_> = columns.collect();
        let (len, width) = (call.rows + second_len, call.rows);
        let (merged, masks) = (
            Columns::new(self, &call.output_sizes(), len)?,
            Columns::new(self, &[2], len.div_ceil(SHARE))?,
        );
        let scratch = Scratch::new(self, len)?;
        let outputs = merged.regions();
        let runs = scratch.runs(first, [width, len.next_power_of_two().max(TILE)], &outputs);
        let runs = Runs { second: Some(&second), masks: masks.regions().pop(), ..runs };
        pass(&call, &runs)?;
        let seen = self.readback(8)?;
        runs.flags.copy_to(Region::of(&seen, 8, 1))?;
        call.check()?;
        Ok((seen.read_value::<u64>(0)? == 0).then(|| [merged, masks].map(Columns::into_storage)))
    }

    /// Sorts the rows of `job`, which are stored on the device, by its comparison. If that faults, the
    /// error's row is any.
    pub fn merge_sort(&self, job: &Job) -> Result<Rows> {
        let call = Call::new(self, job)?;
        let new = || Columns::new(self, &call.output_sizes(), call.rows);
        let mut sorted = new()?;
        if call.rows == 0 {
            return Ok(sorted.into_storage());
        }
        let (scratch, rows) =
            (Scratch::new(self, call.rows)?, stored_columns(&call).expect("the rows are stored"));
        let launcher = call.launcher(Tiles::new(&call, Step::Sort));
        launcher.run(call.rows, &scratch.runs(&rows, [TILE / 2, TILE], &sorted.regions()))?;
        let (mut spare, mut width) = (None, TILE);
        while width < call.rows {
            let merged = spare.take().map_or_else(new, Ok)?;
            pass(&call, &scratch.runs(&sorted.regions(), [width, 2 * width], &merged.regions()))?;
            (spare, width) = (Some(std::mem::replace(&mut sorted, merged)), 2 * width);
        }
        call.check()?;
        Ok(sorted.into_storage())
    }
}

/// Merges each pair of `runs`.
fn pass(call: &Call, runs: &Runs<'_>) -> Result<()> {
    let tiles = runs.len.div_ceil(TILE);
    call.launcher(Cuts::Find).awaited().run(tiles, runs)?;
    call.launcher(Cuts::Check).awaited().run(tiles, runs)?;
    call.launcher(Tiles::new(call, Step::Merge)).run(runs.len, runs)
}

/// What a pass over `len` rows needs besides them.
struct Scratch {
    len: usize,
    splits: Buffer,
    flags: Buffer,
}

impl Scratch {
    fn new(gpu: &Gpu, len: usize) -> Result<Scratch> {
        Ok(Scratch { len, splits: allocate(gpu, 8, len.div_ceil(TILE))?, flags: gpu.buffer(8)? })
    }

    fn runs<'a>(
        &'a self,
        first: &'a [Region<'a>],
        [width, pair]: [usize; 2],
        outputs: &'a [Region<'a>],
    ) -> Runs<'a> {
        let Scratch { len, ref splits, ref flags } = *self;
        let (splits, flags) = (Region::of(splits, 8, len.div_ceil(TILE)), Region::of(flags, 8, 1));
        Runs { first, second: None, width, pair, len, splits, flags, outputs, masks: None }
    }
}
