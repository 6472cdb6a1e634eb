//! Compaction, scans and the keyed algorithms: all that needs a prefix of the rows before a row.
//!
//! A *node* summarises some consecutive rows, and two nodes merge. One pass does it all: a workgroup
//! computes the rows of its tile and their node, [looks back](lookback) for the prefix before the
//! tile, and writes its outputs.

mod lookback;
mod node;
mod shader;
mod sift;
mod spill;

use std::sync::atomic::Ordering::Relaxed;

use zipwise_core::call::{Job, Memory};
use zipwise_core::error::Result;
use zipwise_core::ir::Ty;
use zipwise_core::memory::Storage;

use self::node::{Counts, Format};
use self::shader::{Part, ScanArgs, ScanPass};
use self::spill::{Records, WriteRecords};
use super::columns::Columns;
use super::row_work;
use super::update::update;
use crate::launch::{Call, Launcher, Region};
use crate::runtime::{Buffer, Gpu, Piece};
use crate::tuning::scan::{ScanPolicy, ScanWork};
use crate::tuning::{Cost, Tiling};
use crate::workgroup::ticket::Tickets;

/// Outputs of up to this size get room for all source rows, whatever the last call kept.
const SMALL_OUTPUT_BYTES: usize = 4 << 20;

/// An algorithm that goes through the kept rows in order.
///
/// If the program has an `Init` function, a scan combines its value on the left of every output. If
/// it has a `Carry` function, that gives the prefix before the first row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Prefix {
    /// The rows themselves.
    Compact,
    /// The inclusive scan with the program's combining function.
    Scan,
    /// The same, one position later. Its first row is that of `Init`, combined with any carry.
    ExclusiveScan,
    /// The inclusive scan of each run of equal keys.
    ScanByKey,
    /// The same, one position later. Each run starts with the row of `Init`.
    ExclusiveScanByKey,
    /// The combination of each run.
    ReduceByKey,
    /// The first row of each run.
    UniqueByKey,
}

impl Gpu {
    /// Runs `prefix` on the rows of `job`. Gives the number of outputs, and the memory of each
    /// column. It waits for the device only if that number depends on the data, or a row can fault.
    pub fn scan(&self, job: &Job, prefix: Prefix) -> Result<(usize, Vec<Box<dyn Storage>>)> {
        Ok(scan(&Call::new(self, job)?, prefix)?.into_storage())
    }
}

pub(super) fn scan(call: &Call, prefix: Prefix) -> Result<Columns> {
    if call.rows == 0 {
        return Columns::new(call.gpu, &call.output_sizes(), 0);
    }
    let scan = Scan::new(call, prefix)?;
    let columns = scan.outputs().map_err(|error| {
        call.lowest_fault(error, |rows| {
            scan.walk(scan.launcher.quiet(), rows, &scan.columns(0)?, |_| Ok(()))
        })
    })?;
    update(call)?;
    Ok(columns)
}

struct Scan<'a> {
    call: &'a Call<'a>,
    launcher: Launcher<'a, ScanPass>,
    /// The bytes of one output, in all columns.
    row_bytes: usize,
    /// What each tile publishes.
    board: Columns,
    /// What [`spill`] keeps of each source row.
    records: Option<Columns>,
    tickets: Tickets,
    /// The number of outputs up to the last piece, if it depends on the data.
    total: Option<Buffer>,
}

impl<'a> Scan<'a> {
    fn new(call: &'a Call<'a>, prefix: Prefix) -> Result<Self> {
        let (gpu, format) = (call.gpu, Format::of(&call.traced, prefix));
        let policy = policy(call, &format);
        // Tiles are numbered by `U32`s. More of them are refused as too much memory.
        let tiles = u32::try_from(call.rows.div_ceil(policy.tiling.tile()));
        let size = 4 * lookback::published_words(format.words(Ty::U64));
        let counted = format.counts != Counts::Nothing;
        let launcher = call.launcher(ScanPass { prefix, part: Part::Outputs, policy });
        Ok(Scan {
            call,
            launcher: Launcher { awaited: counted, ..launcher },
            row_bytes: call.output_sizes().iter().map(|&size| size as usize).sum(),
            board: Columns::new(gpu, &[size], tiles.map_or(usize::MAX, |tiles| tiles as usize))?,
            records: format
                .spill
                .map(|spill| Columns::new(gpu, &[spill.record_bytes()], call.rows))
                .transpose()?,
            total: counted.then(|| gpu.readback(8)).transpose()?,
            tickets: Tickets::new(gpu)?,
        })
    }

    fn columns(&self, len: usize) -> Result<Columns> {
        Columns::new(self.call.gpu, &self.call.output_sizes(), len)
    }

    fn outputs(&self) -> Result<Columns> {
        let (call, rows) = (self.call, self.call.rows);
        let Some(total) = &self.total else {
            let columns = self.columns(rows)?;
            self.walk(self.launcher, rows, &columns, |_| Ok(()))?;
            return call.check().map(|()| columns);
        };
        let total = || call.check().and_then(|()| Ok(total.read_value::<u64>(0)? as usize));
        let mut columns = self.columns(self.likely_len()).or_else(|_| self.columns(0))?;
        let room_for = |len: usize| {
            call.gpu.admit(len.saturating_sub(columns.len).saturating_mul(self.row_bytes))
        };
        self.walk(self.launcher, rows, &columns, |done| {
            room_for(done).or_else(|_| room_for(total()?))
        })?;
        let len = total()?;
        call.traced.last_yield.store((len as f32 / rows as f32).to_bits(), Relaxed);

        if len > columns.len {
            drop(columns);
            let columns = self.columns(len)?;
            self.walk(self.launcher.quiet(), rows, &columns, |_| Ok(()))?;
            return call.check().map(|()| columns);
        }
        let spare = std::mem::replace(&mut columns.len, len) - len;
        if spare <= len / 4 || spare * self.row_bytes <= 256 {
            return Ok(columns);
        }
        let exact = self.columns(len)?;
        columns
            .regions()
            .iter()
            .zip(exact.regions())
            .try_for_each(|(from, to)| from.copy_to(to))?;
        Ok(exact)
    }

    /// How many outputs to make room for. Too few take a second pass, and far too many a copy. So it
    /// expects a little more than the last call's share, and leaves memory for that copy.
    fn likely_len(&self) -> usize {
        let Call { gpu, rows, columns, traced, .. } = self.call;
        let streams = columns.iter().any(|lane| matches!(lane.memory, Memory::Host(_)));
        let bytes = |len: usize| len.saturating_mul(self.row_bytes);
        let mut len = *rows;
        if !streams && bytes(len) > SMALL_OUTPUT_BYTES {
            let expected = f64::from(f32::from_bits(traced.last_yield.load(Relaxed))) * len as f64;
            len = len.min((expected * 1.125) as usize + 64);
        }
        let most = (gpu.description().memory / 8) as usize;
        while len > 0 && (bytes(len) > most || gpu.admit(3 * bytes(len)).is_err()) {
            len /= 2;
        }
        len
    }

    /// Writes the outputs of the first `rows` source rows, as far as they fit `columns`. After each
    /// piece it tells `queued` the rows so far.
    fn walk(
        &self,
        launcher: Launcher<ScanPass>,
        rows: usize,
        columns: &Columns,
        queued: impl Fn(usize) -> Result<()>,
    ) -> Result<()> {
        let ScanPass { prefix, policy, .. } = launcher.pass;
        let board = Region { len: rows.div_ceil(policy.tiling.tile()), ..self.board.region(0) };
        if board.len > 1 {
            board.fill(0)?;
        }
        let starts =
            Launcher { pass: ScanPass { part: Part::RunStarts, ..launcher.pass }, ..launcher };
        launcher.walk(rows, |piece| {
            if let Some(records) = &self.records {
                let tiling = Tiling { run: 1, runs: 1, ..policy.tiling };
                self.call
                    .launcher(WriteRecords { tiling, prefix })
                    .awaited()
                    .launch(piece, &records.region(0))?;
            }
            self.launch(launcher, piece, board, columns)?;
            if prefix == Prefix::ExclusiveScanByKey && self.total.is_some() {
                self.launch(starts, piece, board, columns)?;
            }
            queued(piece.first + piece.rows)
        })
    }

    fn launch(
        &self,
        launcher: Launcher<ScanPass>,
        piece: &Piece,
        board: Region,
        columns: &Columns,
    ) -> Result<()> {
        let ScanPolicy { tiling, window, patience, .. } = launcher.pass.policy;
        let (tile, window, outputs) = (tiling.tile(), window as usize, columns.regions());
        let mut start = 0;
        while start < piece.rows {
            let mut groups =
                (piece.rows - start).div_ceil(tile).min(launcher.max_groups() as usize);
            if patience.is_none() {
                groups = groups.min(window - (piece.first + start) / tile % window);
            }
            // Within a window, a second dispatch finds all that the first has published.
            for _ in 0..if patience.is_none() && groups > 1 { 2 } else { 1 } {
                let args = ScanArgs {
                    board,
                    ticket: self.tickets.next(groups),
                    records: self
                        .records
                        .as_ref()
                        .map(|all| Records { records: all.region(0), last: all.len - 1 }),
                    outputs: &outputs,
                    capacity: columns.len,
                    total: self.total.as_ref().map(|total| Region::of(total, 8, 1)),
                };
                launcher.dispatch(piece, start as u32, groups as u32, &args)?;
            }
            start += groups * tile;
        }
        Ok(())
    }
}

fn policy(call: &Call, format: &Format) -> ScanPolicy {
    let (sizes, traits) = (call.output_sizes(), call.traced.traits(false));
    let output_bytes = sizes.iter().map(|size| size.next_multiple_of(4)).sum();
    let node_bytes = [Ty::U32, Ty::U64].map(|count| 4 * format.words(count));
    // A row's block has one key of its own.
    let block_bytes = node_bytes[0] - 4 * format.key_words as u32;
    let mut row = row_work(call, block_bytes + if format.combines { 0 } else { output_bytes });
    row.strides.extend(sizes);
    let mut merge = if format.combines { traits.cost } else { Cost::default() };
    merge.heavy |= format.spill.is_some();
    let work = ScanWork {
        row,
        rows: call.rows,
        node_bytes,
        merge,
        own: traits.cost,
        selects: !format.combines && !format.sparse && format.spill.is_none(),
        loops: call.traced.traits(true).loops || format.spill.is_some(),
        compacted_bytes: (format.counts != Counts::Nothing).then_some(output_bytes),
    };
    work.policy(call.gpu.limits())
}
