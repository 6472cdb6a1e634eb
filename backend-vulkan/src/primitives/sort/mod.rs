//! The stable radix sort, lowest digit first.
//!
//! A [survey] counts the digits of all rows, which tells where the rows with each value of a digit
//! start, and in which digits all rows agree. Each other digit takes one pass, which [spread]s the
//! rows from one copy of the columns to another. Keys are computed from the rows wherever they are
//! needed, so they take no memory.

mod chain;
mod keys;
mod spread;
mod survey;

use std::cell::Cell;

use zipwise_core::call::Job;
use zipwise_core::error::Result;
use zipwise_core::memory::Storage;

use self::chain::Board;
use self::spread::{Spread, SpreadArgs};
use self::survey::{DIGITS_AT_ONCE, Survey};
use super::columns::Columns;
use super::stored::{gather, stored_columns};
use crate::launch::{Call, Launcher, Region};
use crate::runtime::Gpu;
use crate::tuning::sort::{SortPolicy, few_rows, passes_unasked};
use crate::workgroup::ticket::Tickets;

impl Gpu {
    /// Sorts the kept rows of `job` by its key function. Gives their number, and the memory of each
    /// column. The row function must fault wherever the key's does.
    pub fn sort(&self, job: &Job) -> Result<(usize, Vec<Box<dyn Storage>>)> {
        let call = Call::new(self, job)?;
        let stored = stored_columns(&call).filter(|_| call.rows > 0);
        let gathered = stored.is_none().then(|| gather(&call)).transpose()?;
        let sorted = match gathered {
            Some(gathered) if gathered.len == 0 => gathered,
            _ => {
                let rows = gathered.as_ref().map_or(call.rows, |gathered| gathered.len);
                Sort::new(&call, rows)?.run(stored.as_deref(), gathered)?
            }
        };
        call.check()?;
        if let Some(progress) = job.progress.filter(|_| stored.is_some()) {
            self.sync()?;
            progress(call.rows, call.rows);
        }
        Ok(sorted.into_storage())
    }

    /// The most rows that it sorts as quickly as it does a few.
    pub fn few_to_sort(&self) -> usize {
        few_rows(self.limits())
    }
}

struct Sort<'a> {
    call: &'a Call<'a>,
    rows: usize,
    launcher: Launcher<'a, Spread>,
    survey: Survey<'a>,
    board: Board,
    tickets: Tickets,
    /// The most tiles of one dispatch.
    most_tiles: usize,
    /// The number of dispatches so far.
    dispatches: Cell<usize>,
}

impl<'a> Sort<'a> {
    fn new(call: &'a Call<'a>, rows: usize) -> Result<Self> {
        let (gpu, sizes, key) = (call.gpu, call.output_sizes(), call.traced.traits(false));
        let policy = SortPolicy::new(rows, &sizes, key.cost, key.loops, gpu.limits());
        let launcher = call.launcher(Spread(policy));
        let bytes = rows.saturating_mul(sizes.iter().map(|&size| size as usize).sum());
        let most_tiles = policy.most_tiles(bytes).min(launcher.max_groups() as usize);
        let tiles = most_tiles.min(rows.div_ceil(policy.tiling.tile()));
        Ok(Sort {
            call,
            rows,
            launcher,
            survey: Survey::new(call, policy, rows)?,
            board: Board::new(gpu, tiles, policy.radix())?,
            tickets: Tickets::new(gpu)?,
            most_tiles,
            dispatches: Cell::new(0),
        })
    }

    /// Sorts the `stored` columns, which it leaves as they are, or else those in `current`.
    fn run(&self, stored: Option<&[Region]>, mut current: Option<Columns>) -> Result<Columns> {
        let Sort { call, rows, survey, .. } = self;
        let new_columns = || Columns::new(call.gpu, &call.output_sizes(), *rows);
        let mut spare = Some(new_columns()?);
        let digits = keys::bits(call.program()).div_ceil(self.launcher.pass.0.bits);
        for first in (0..digits).step_by(DIGITS_AT_ONCE as usize) {
            let surveyed = first..digits.min(first + DIGITS_AT_ONCE);
            // A wide key is likely to have digits that need no pass.
            let unasked =
                if digits > DIGITS_AT_ONCE { 0 } else { passes_unasked(*rows, call.gpu.limits()) };
            survey.count(&source(stored, &current), first, unasked < surveyed.len())?;
            for (at, digit) in surveyed.enumerate() {
                let must_copy = current.is_none() && digit + 1 == digits;
                if at >= unasked && !must_copy && !survey.varies(at)? {
                    continue;
                }
                let to = spare.take().map_or_else(new_columns, Ok)?;
                self.spread(&source(stored, &current), &to.regions(), digit, survey.starts(at))?;
                spare = current.replace(to);
            }
        }
        call.gpu.flush()?;
        Ok(current.expect("stored columns are copied at least once"))
    }

    /// Moves the rows by one digit, whose values have these `starts`.
    fn spread(&self, from: &[Region], to: &[Region], digit: u32, starts: Region) -> Result<()> {
        let (launcher, SortPolicy { tiling, bits, .. }) =
            (self.launcher.awaited(), self.launcher.pass.0);
        let (tile, mut starts) = (tiling.tile(), starts);
        launcher.walk(self.rows, |piece| {
            for start in (0..piece.rows).step_by(self.most_tiles * tile) {
                let groups = (piece.rows - start).div_ceil(tile).min(self.most_tiles);
                let next_starts =
                    self.survey.spare_starts(self.dispatches.replace(self.dispatches.get() + 1));
                let args = SpreadArgs {
                    bit: digit * bits,
                    rows: self.rows,
                    from,
                    to,
                    starts,
                    next_starts,
                    groups: groups as u32,
                    board: self.board.next(groups)?,
                    ticket: self.tickets.next(groups),
                };
                launcher.dispatch(piece, start as u32, groups as u32, &args)?;
                starts = next_starts;
            }
            Ok(())
        })
    }
}

/// Where the rows are.
fn source<'a>(stored: Option<&[Region<'a>]>, current: &'a Option<Columns>) -> Vec<Region<'a>> {
    current.as_ref().map_or_else(|| stored.unwrap_or_default().to_vec(), Columns::regions)
}
