//! Counts the values of several digits at once, over all rows.

use zipwise_core::error::Result;
use zipwise_core::ir::Ty;

use super::keys;
use crate::launch::{Call, Pass, Region, Tile, arguments};
use crate::runtime::Buffer;
use crate::spirv::Opcode;
use crate::tuning::Tiling;
use crate::tuning::sort::SortPolicy;
use crate::workgroup::scan::sum_before;

pub(super) const DIGITS_AT_ONCE: u32 = 8;
/// A workgroup counts up to this many tiles before it adds to the totals,
const ROUNDS: usize = 32;
/// if that leaves this many workgroups.
const FEWEST_GROUPS: usize = 1024;
/// A position is a `U64`.
const START_BYTES: u32 = 8;

pub(super) struct Survey<'a> {
    call: &'a Call<'a>,
    policy: SortPolicy,
    rows: usize,
    /// For each digit and then for two dispatches, the position of the first row with each value.
    starts: Buffer,
    /// Those of the digits, for the host.
    copy: Buffer,
}

impl<'a> Survey<'a> {
    pub(super) fn new(call: &'a Call<'a>, policy: SortPolicy, rows: usize) -> Result<Self> {
        let bytes = |lines: u32| (lines * policy.radix() * START_BYTES) as usize;
        let starts = call.gpu.buffer(bytes(DIGITS_AT_ONCE + 2))?;
        Ok(Survey { call, policy, rows, starts, copy: call.gpu.readback(bytes(DIGITS_AT_ONCE))? })
    }

    /// Queues counting the digits from `first` on. If the host is `asking` about them, that starts at
    /// once, so that its wait does not include the commands that follow.
    pub(super) fn count(&self, columns: &[Region], first: u32, asking: bool) -> Result<()> {
        let (launcher, tile) =
            (self.call.launcher(Count(self.policy)).awaited(), self.policy.tiling.tile());
        let starts = self.lines(0, DIGITS_AT_ONCE as usize);
        // Where a driver counts the rounds of all loops, they are left to the key's.
        let most_rounds = self.policy.patience.map_or(1, |_| ROUNDS);
        starts.fill(0)?;
        launcher.walk(self.rows, |piece| {
            let rounds = (piece.rows / tile / FEWEST_GROUPS).clamp(1, most_rounds);
            let args =
                CountArgs { columns, bit: first * self.policy.bits, rounds: rounds as u32, starts };
            let most = launcher.max_groups() as usize * rounds * tile;
            (0..piece.rows).step_by(most).try_for_each(|start| {
                let groups = (piece.rows - start).min(most).div_ceil(rounds * tile);
                launcher.dispatch(piece, start as u32, groups as u32, &args)
            })
        })?;
        if asking {
            starts.copy_to(Region { buffer: &self.copy, ..starts })?;
            self.call.gpu.flush()?;
        }
        Ok(())
    }

    /// Waits for the count, and gives whether rows differ in its digit `at`. What is queued runs
    /// meanwhile.
    pub(super) fn varies(&self, at: usize) -> Result<bool> {
        let Region { offset, len, .. } = self.starts(at);
        self.call.gpu.flush()?;
        for value in 0..len {
            let start: u64 = self.copy.read_value(offset + value * START_BYTES as usize)?;
            if start > 0 {
                return Ok(start < self.rows as u64);
            }
        }
        Ok(false)
    }

    /// Where the rows with each value of the count's digit `at` start.
    pub(super) fn starts(&self, at: usize) -> Region<'_> {
        self.lines(at, 1)
    }

    /// Room for as many positions, which differs between consecutive dispatches.
    pub(super) fn spare_starts(&self, dispatch: usize) -> Region<'_> {
        self.lines(DIGITS_AT_ONCE as usize + dispatch % 2, 1)
    }

    fn lines(&self, first: usize, count: usize) -> Region<'_> {
        let (radix, size) = (self.policy.radix() as usize, START_BYTES);
        Region {
            buffer: &self.starts,
            offset: first * radix * size as usize,
            size,
            len: count * radix,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Count(SortPolicy);

arguments! {
    struct CountArgs<'a> => CountVals {
        columns: &'a [Region<'a>],
        /// The lowest of the first digit.
        bit: u32,
        /// The tiles of a workgroup.
        rounds: u32,
        starts: Region<'a>,
    }
}

impl Pass for Count {
    const NAME: &'static str = "count digits";
    type Args<'a> = CountArgs<'a>;

    fn tiling(&self) -> Tiling {
        self.0.tiling
    }

    fn computes_rows(&self) -> bool {
        false
    }

    fn write<'s>(&self, tile: &Tile<'s, '_>, args: CountVals<'s>) {
        let (s, Tiling { threads, run, .. }, bits, radix) =
            (tile.s, tile.tiling, self.0.bits, self.0.radix());
        let digits = keys::bits(tile.context.program()).div_ceil(bits).min(DIGITS_AT_ONCE);
        let counts = s.shared(Ty::U32, digits * radix);
        tile.for_each_below(digits * radix, |at| counts.at(at).set(s.u32(0)));
        s.barrier();
        s.for_each(args.rounds, |round| {
            let start = tile.context.start() + (s.group() * args.rounds + round) * (threads * run);
            let items = (0..run).map(|at| start + s.thread() + at * threads);
            let rows: Vec<_> =
                items.map(|item| (item, keys::load(tile, &args.columns, item))).collect();
            for (item, row) in rows {
                let words = keys::words_from(
                    &keys::compute(tile, &row),
                    args.bit,
                    (digits * bits).div_ceil(32),
                );
                s.when(item.lt(tile.end), || {
                    for digit in 0..digits {
                        let value = (words[(digit * bits / 32) as usize] >> (digit * bits % 32))
                            & (radix - 1);
                        counts.at(value + digit * radix).atomic(Opcode::AtomicIAdd, s.u32(1));
                    }
                });
            }
        });
        s.barrier();

        // The sum of each workgroup's running sums is the running sum of all counts.
        let cells: Vec<_> =
            (0..digits).map(|digit| (s.thread() & (radix - 1)) + digit * radix).collect();
        let sums = sum_before(
            s,
            &Vec::from_iter(cells.iter().map(|&cell| counts.at(cell).get())),
            radix,
            counts,
        );
        for (&cell, before) in cells.iter().zip(sums) {
            s.when(s.thread().lt(radix) & before.ne(0), || {
                let low = args.starts.word(cell, 0).atomic(Opcode::AtomicIAdd, before);
                s.when(s.bool(tile.index == Ty::U64) & (low + before).lt(low), || {
                    args.starts.word(cell, 1).atomic(Opcode::AtomicIAdd, s.u32(1));
                });
            });
        }
    }
}
