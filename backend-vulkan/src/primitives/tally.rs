//! Tallies: each row adds a number to the cell that it names, by atomics. Where
//! the cells fit shared memory each workgroup adds up there, and then adds its sums to the result.

use zipwise_core::call::Job;
use zipwise_core::error::Result;
use zipwise_core::ir::Ty;
use zipwise_core::memory::Storage;

use super::columns::Columns;
use super::row_work;
use super::update::update;
use crate::launch::{Call, Pass, Region, Run, Tile, arguments};
use crate::runtime::Gpu;
use crate::spirv::{Opcode, Val};
use crate::tuning::Tiling;
use crate::workgroup::words::{join, split};

/// The sizes of shared tallies.
const SHARED_CELLS: [u32; 3] = [256, 1024, 4096];
/// A tally of so many cells fits the shared memory of any device, and leaves room for other workgroups.
pub const FEW_CELLS: usize = SHARED_CELLS[1] as usize;
/// The words of a workgroup's sum of numbers. Those are below 2^64 in size, and it has few rows.
const SHARED_WORDS: u32 = 3;
/// The sums of fewer rows than this fit their halves without a carry.
const MAX_UNCARRIED_ROWS: usize = 1 << 30;
/// The runs of a thread, over which clearing and adding up a shared tally is spread.
const RUNS: u32 = 8;
/// How many of them it loads at once.
const RUNS_AT_ONCE: u32 = 2;

impl Gpu {
    /// Adds up the kept rows of `job` in `cells` cells. A row's first column is its cell, a `U64`, and
    /// it must fault if that is none.
    ///
    /// If that is its only column, the result is a column of `U64` counts. Otherwise the second has an `I64`,
    /// or the halves of a 128-bit number below 2^64 in size, and the result a column for each half.
    pub fn tally(&self, job: &Job, cells: usize) -> Result<(usize, Vec<Box<dyn Storage>>)> {
        let call = Call::new(self, job)?;
        let counts = call.program().outputs.len() == 1;
        let sums = Columns::new(self, if counts { &[8] } else { &[8, 8] }, cells)?;
        let args = Cells { halves: &sums.regions(), cells };
        args.halves.iter().try_for_each(|half| half.fill(0))?;
        if call.rows > 0 {
            let (limits, words) = (self.limits(), if counts { 1 } else { SHARED_WORDS });
            let fits =
                |&most: &u32| cells <= most as usize && 4 * words * most <= limits.shared_bytes;
            let shared = SHARED_CELLS.into_iter().find(fits);
            let runs = if shared.is_some() { RUNS } else { 1 };
            let tiling = row_work(&call, 8 + 4 * words).independent(runs, limits);
            let is_dense = (cells.saturating_mul(4)..MAX_UNCARRIED_ROWS).contains(&call.rows);
            let carries = counts || shared.is_some() || !is_dense || !limits.atomics64;
            let launcher = call.launcher(Tally { tiling, shared, carries });
            let added = launcher.run(call.rows, &args).and_then(|()| call.check());
            added.map_err(|error| {
                call.lowest_fault(error, |rows| launcher.quiet().run(rows, &args))
            })?;
            if !carries {
                Call::blank(self)?.launcher(Carry).run(cells, &args)?;
            }
            update(&call)?;
        }
        Ok(sums.into_storage())
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Tally {
    tiling: Tiling,
    /// The cells in shared memory.
    shared: Option<u32>,
    /// If not, no thread waits for an atomic's result. The halves of a cell are then two signed sums, of
    /// the numbers' low words and of what is above those, which [`Carry`] puts together.
    carries: bool,
}

arguments! {
    struct Cells<'a> => CellVals {
        halves: &'a [Region<'a>],
        cells: usize,
    }
}

impl Pass for Tally {
    const NAME: &'static str = "tally";
    type Args<'a> = Cells<'a>;

    fn tiling(&self) -> Tiling {
        self.tiling
    }

    fn write<'s>(&self, tile: &Tile<'s, '_>, CellVals { halves, cells }: CellVals<'s>) {
        let (Tile { s, context, tiling: Tiling { threads, run, runs }, start, end, .. }, counts) =
            (*tile, halves.len() == 1);
        let add_to_result = |cell: Val<'s>, number: &[Val<'s>]| match s.target.limits.atomics64 {
            true if !self.carries => {
                let low = number[0].cast(Ty::I32).cast(Ty::U64);
                let above = Val::join(number[1], number[2]) + (number[0] >> 31).cast(Ty::U64);
                for (half, addend) in halves.iter().zip([low, above]) {
                    s.when(addend.ne(0), || _ = half.memory(cell, 0).add_wide(addend));
                }
            }
            true => {
                let number =
                    Vec::from_iter(number.chunks(2).map(|words| Val::join(words[0], words[1])));
                add(&number, |half, addend| halves[half as usize].memory(cell, 0).add_wide(addend));
            }
            false => add(number, |word, addend| {
                halves[word as usize / 2].word(cell, word % 2).atomic(Opcode::AtomicIAdd, addend)
            }),
        };
        let for_each_row = |visit: &dyn Fn(Val<'s>, Val<'s>, &[Val<'s>])| {
            let visit_all = |mut sources: Vec<Run<'s, '_>>| {
                let rows = |source: &mut Run<'s, '_>| {
                    Vec::from_iter((0..source.count()).map(|_| source.next_row()))
                };
                for (leaves, kept) in Vec::from_iter(sources.iter_mut().flat_map(rows)) {
                    let number = match leaves[1..] {
                        [] => vec![s.u32(1), s.u32(0)],
                        [only] => [only, only >> 63].into_iter().flat_map(split).collect(),
                        _ => leaves[1..].iter().copied().flat_map(split).collect(),
                    };
                    let may_stray = context.traced.traits(true).checks;
                    visit(
                        if may_stray { kept & leaves[0].lt(cells) } else { kept },
                        leaves[0],
                        &number,
                    );
                }
            };
            let together = runs.min(RUNS_AT_ONCE);
            let whole = || {
                s.for_each_rolled(runs / together, |at| {
                    let item = |turn| start + ((at * together + turn) * threads + s.thread()) * run;
                    visit_all((0..together).map(|turn| context.source(item(turn), run)).collect());
                });
            };
            let ragged = || {
                s.for_each_rolled(run * runs, |at| {
                    let item = start + at * threads + s.thread();
                    s.when(item.lt(end), || visit_all(vec![context.source(item, 1)]));
                });
            };
            s.branch(
                s.bool(run * runs > 1) & (start + threads * run * runs).le(end),
                whole,
                ragged,
            );
        };
        let Some(capacity) = self.shared else {
            return for_each_row(&|is_added, cell, number| {
                s.when(is_added, || add_to_result(cell, number))
            });
        };

        let words = if counts { 1 } else { SHARED_WORDS };
        let (sums, used) = (s.shared(Ty::U32, words * capacity), cells.cast(Ty::U32));
        let place = |cell: Val<'s>, word: u32| sums.at(cell + word * capacity);
        let for_each_cell = |visit: &dyn Fn(Val<'s>)| {
            s.for_each_rolled(capacity.div_ceil(threads), |at| {
                let cell = at * threads + s.thread();
                s.when(cell.lt(used), || visit(cell));
            });
        };
        for_each_cell(&|cell| (0..words).for_each(|word| place(cell, word).set(s.u32(0))));
        s.barrier();
        for_each_row(&|is_added, cell, number| {
            let cell = cell.cast(Ty::U32);
            if counts {
                // A branch would cost more than the atomic, so a dropped row adds 0 to some cell.
                let cell = is_added.select(cell, s.thread() & (capacity - 1));
                place(cell, 0).atomic(Opcode::AtomicIAdd, is_added.cast(Ty::U32));
            } else {
                let add_word = |word, addend| place(cell, word).atomic(Opcode::AtomicIAdd, addend);
                s.when(is_added, || add(&number[..words as usize], add_word));
            }
        });
        s.barrier();
        for_each_cell(&|cell| {
            let mut sum: Vec<_> = (0..words).map(|word| place(cell, word).get()).collect();
            let sign = if counts { s.u32(0) } else { s.u32(0) - (sum[sum.len() - 1] >> 31) };
            sum.push(sign);
            add_to_result(cell, &sum);
        });
    }
}

/// Turns the two sums of each cell into the halves of one number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Carry;

impl Pass for Carry {
    const NAME: &'static str = "carry";
    type Args<'a> = Cells<'a>;

    fn tiling(&self) -> Tiling {
        Tiling { threads: 128, run: 1, runs: 1 }
    }

    fn computes_rows(&self) -> bool {
        false
    }

    fn write<'s>(&self, tile: &Tile<'s, '_>, CellVals { halves, .. }: CellVals<'s>) {
        let item = tile.start + tile.s.thread();
        tile.s.when(item.lt(tile.end), || {
            let cell = tile.position(item);
            let [low, above] =
                [0, 1].map(|half| join(Ty::I64, &mut halves[half].load(cell).into_iter()));
            let sum = low + (above << 32);
            let carry = sum.bits().lt(low.bits()).cast(Ty::I64);
            for (half, value) in halves.iter().zip([sum, (low >> 63) + (above >> 32) + carry]) {
                half.store(cell, &value.halves());
            }
        });
    }
}

/// Adds the parts of `number`, lowest first, with their carries. `add_part` adds to one and gives what it
/// held. A part that would not change is not touched, so a small number of either sign takes one atomic.
fn add<'s>(number: &[Val<'s>], add_part: impl Fn(u32, Val<'s>) -> Val<'s>) {
    let (s, mut carry) = (number[0].shader, number[0].like(0));
    for (at, &part) in (0..).zip(number) {
        let addend = part + carry;
        let carries = s.var(addend.lt(carry));
        s.when(addend.ne(0), || {
            let before = add_part(at, addend);
            carries.set((before + addend).lt(before));
        });
        carry = carries.get().cast(part.ty);
    }
}
