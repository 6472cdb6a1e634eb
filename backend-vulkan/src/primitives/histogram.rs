//! The histogram. Where the bins fit shared memory each workgroup counts there, and then adds its
//! counts to the result.

use zipwise_core::call::Job;
use zipwise_core::error::Result;
use zipwise_core::ir::Ty;
use zipwise_core::memory::Storage;

use super::columns::allocate;
use super::row_work;
use super::update::update;
use crate::launch::{Call, Pass, Region, Tile, arguments};
use crate::runtime::Gpu;
use crate::spirv::{Opcode, Val};
use crate::tuning::Tiling;
use crate::workgroup::load;

/// The sizes of shared histograms. Every device has room for the largest.
const SHARED_BINS: [u32; 2] = [1024, 4096];
/// The runs of a thread, over which clearing and adding up a shared histogram is spread.
const RUNS: u32 = 32;
/// How many of them it loads at once.
const RUNS_AT_ONCE: u32 = 2;
/// A count is a `usize`.
const COUNT_BYTES: u32 = size_of::<usize>() as u32;

impl Gpu {
    /// For each of `bins` bins, the number of kept rows of `job` that name it, as a `usize`. A row
    /// is one `U64`, and must fault if that is no bin.
    pub fn histogram(&self, job: &Job, bins: usize) -> Result<Box<dyn Storage>> {
        let call = Call::new(self, job)?;
        let counts = allocate(self, COUNT_BYTES, bins)?;
        let args = Bins { counts: Region::of(&counts, COUNT_BYTES, bins), bins };
        args.counts.fill(0)?;
        if call.rows > 0 {
            let tiling = row_work(&call, 8).independent(RUNS, self.limits());
            let shared = SHARED_BINS.into_iter().find(|&most| bins <= most as usize);
            let launcher = call.launcher(Histogram { tiling, shared });
            let counted = launcher.run(call.rows, &args).and_then(|()| call.check());
            counted.map_err(|error| {
                call.lowest_fault(error, |rows| launcher.quiet().run(rows, &args))
            })?;
            update(&call)?;
        }
        Ok(Box::new(counts))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Histogram {
    tiling: Tiling,
    /// The bins in shared memory.
    shared: Option<u32>,
}

arguments! {
    struct Bins<'a> => BinVals {
        counts: Region<'a>,
        bins: usize,
    }
}

impl Pass for Histogram {
    const NAME: &'static str = "histogram";
    type Args<'a> = Bins<'a>;

    fn tiling(&self) -> Tiling {
        self.tiling
    }

    fn write<'s>(&self, tile: &Tile<'s, '_>, args: BinVals<'s>) {
        shader(tile, args, self.shared);
    }
}

fn shader<'s>(tile: &Tile<'s, '_>, args: BinVals<'s>, shared: Option<u32>) {
    let (s, bins, threads) = (tile.s, args.bins, tile.tiling.threads);
    let add_to_result = |bin: Val<'s>, count: Val<'s>| {
        let before = args.counts.word(bin, 0).atomic(Opcode::AtomicIAdd, count);
        s.when((before + count).lt(before) & s.bool(COUNT_BYTES == 8), || {
            args.counts.word(bin, 1).atomic(Opcode::AtomicIAdd, s.u32(1));
        });
    };
    let for_each_row = |add: &dyn Fn(Val<'s>)| {
        let together = tile.tiling.runs.min(16 / tile.tiling.run).min(RUNS_AT_ONCE);
        s.for_each(s.u32(tile.tiling.runs / together), |at| {
            let start = tile.start + at * (threads * tile.tiling.run * together);
            for row in load::rows_from(tile, start, together) {
                s.when(row.kept & row.leaves[0].lt(bins), || add(row.leaves[0]));
            }
        });
    };
    let Some(capacity) = shared else {
        return for_each_row(&|bin| add_to_result(bin, s.u32(1)));
    };

    let (counts, used) = (s.shared(Ty::U32, capacity), bins.cast(Ty::U32));
    let for_each_bin = |visit: &dyn Fn(Val<'s>)| {
        let own = (used + (threads - 1) - s.thread()) / threads;
        s.for_each(own, |at| visit(at * threads + s.thread()));
    };
    for_each_bin(&|bin| counts.at(bin).set(s.u32(0)));
    s.barrier();
    for_each_row(&|bin| _ = counts.at(bin.cast(Ty::U32)).atomic(Opcode::AtomicIAdd, s.u32(1)));
    s.barrier();
    for_each_bin(&|bin| {
        let count = counts.at(bin).get();
        s.when(count.ne(0), || add_to_result(bin, count));
    });
}
