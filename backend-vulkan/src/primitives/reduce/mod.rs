//! The reduction, in the order of the balanced tree over source positions.
//!
//! Each workgroup reduces a *tile*, a power of two of consecutive items, to one *partial*. The
//! partials of the source rows are the items of the next level, and so on until one is left. A level
//! holds a bounded number of partials, and is emptied into the next whenever it is full. The
//! last few partials are reduced within the dispatch that makes them.

mod partial;
mod shader;

use std::cell::Cell;

use smallvec::SmallVec;
use zipwise_core::call::{Job, Operand};
use zipwise_core::error::{Error, ErrorKind, Result, error};
use zipwise_core::ir::{Table, TableData};

use self::partial::Format;
use self::shader::{Joint, Reduce, Results};
use super::columns::with_outputs;
use crate::launch::{Call, Launcher, Region, Stage};
use crate::runtime::{Access, Buffer, Gpu, Lane, Piece};
use crate::tuning::reduce::{Origin, Reduction};

/// The memory of one level. Enough for gigabytes of source rows between two emptyings.
const LEVEL_BYTES: usize = 4 << 20;

impl Gpu {
    /// Reduces the kept rows of `job` with its combining function. Gives the zero-extended bits of
    /// each leaf of the result, or `None` if no row was kept.
    pub fn reduce(&self, job: &Job) -> Result<Option<Vec<u64>>> {
        let call = Call::new(self, job)?;
        if call.rows == 0 {
            return Ok(None);
        }
        let format = Format::of(&call.traced);
        let root = self.readback(format.layout.size as usize)?;
        reduce(&call, &format, Root::Partial(&root))?;
        format.read(&root)
    }

    /// [`Gpu::reduce`] into the one element of each of `outputs`, which stay as they are if no row is
    /// kept. It is queued as a map is.
    pub fn reduce_into(&self, job: &Job, outputs: &[Operand]) -> Result<()> {
        let call = Call::new(self, job)?;
        if call.rows == 0 {
            return Ok(());
        }
        with_outputs(self, outputs, call.output_sizes().into_iter(), Access::Update, |outputs| {
            reduce(&call, &Format::of(&call.traced), Root::Row(outputs))
        })
    }
}

/// Where the result goes.
#[derive(Clone, Copy)]
enum Root<'a> {
    Partial(&'a Buffer),
    Row(&'a [Region<'a>]),
}

fn reduce(call: &Call, format: &Format, root: Root) -> Result<()> {
    let launcher = call.launcher(pass(call, format, true));
    let levels = Levels::new(call, format, launcher.pass.tiling.tile(), root)?;
    let faulted = || call.check().map_err(|error| levels.lowest_fault(error));
    call.gpu
        .walk(&launcher.tiles(call.rows, &faulted), &mut |piece| levels.feed(0, launcher, piece))?;
    call.check()
}

/// The pass that reduces `source` rows, or else the one that reduces partials.
fn pass(call: &Call, format: &Format, source: bool) -> Reduce {
    let captured = |table: &Table| matches!(table.data, TableData::Captured(_));
    let origin = match source {
        true if call.program().tables.iter().any(captured) => Origin::Gathers,
        true => Origin::Rows,
        false => Origin::Partials,
    };
    let columns: SmallVec<[_; 20]> = call.columns.iter().map(|lane| lane.stride as u32).collect();
    let strides = if source { &columns[..] } else { &[format.layout.size] };
    let (cost, combine) = (call.traced.traits(source).cost, call.traced.traits(false));
    let (rows, shared_bytes, combine) =
        (call.rows, 4 * format.words(), (combine.cost, combine.checks));
    let reduction = Reduction { strides, rows, origin, cost, combine, shared_bytes };
    let (tiling, fan) = reduction.tiling(call.gpu.limits());
    Reduce { tiling, fan, source }
}

struct Level {
    partials: Buffer,
    capacity: usize,
    /// How many partials pass through it in all.
    total: usize,
    /// How many have arrived so far.
    arrived: Cell<usize>,
    /// The stage of the dispatches that empty it.
    stage: Stage,
}

/// The levels between the source rows and the root.
struct Levels<'a> {
    call: &'a Call<'a>,
    format: &'a Format,
    levels: SmallVec<[Level; 4]>,
    root: Root<'a>,
}

impl<'a> Levels<'a> {
    fn new(
        call: &'a Call<'a>,
        format: &'a Format,
        mut tile: usize,
        root: Root<'a>,
    ) -> Result<Self> {
        let (gpu, size) = (call.gpu, format.layout.size as usize);
        if 2 * size > gpu.limits().max_range {
            let message =
                format_args!("an accumulator of {size} bytes is too large for this device");
            return Err(error(ErrorKind::Unsupported, message));
        }
        let (mut levels, mut stage) = (SmallVec::new(), Stage::default());
        let (mut total, room) =
            (call.rows.div_ceil(tile), LEVEL_BYTES.min(gpu.limits().max_range) / size);
        while total > 1 {
            stage = Stage { order: stage.order + 1, item_shift: stage.item_shift + tile.ilog2() };
            tile = pass(call, format, false).tiling.tile();
            let capacity = total.min((room / tile).max(1) * tile);
            let partials = gpu.buffer(capacity * size)?;
            levels.push(Level { partials, capacity, total, arrived: Cell::new(0), stage });
            total = total.div_ceil(tile);
        }
        Ok(Levels { call, format, levels, root })
    }

    /// Reduces each tile of `piece` into the level `at`, or past the last into the root.
    fn feed(&self, at: usize, launcher: Launcher<Reduce>, piece: &Piece) -> Result<()> {
        let Some(level) = self.levels.get(at) else { return self.feed_root(launcher, piece, None) };
        let Reduce { tiling, fan, source } = launcher.pass;
        let (tile, joined) =
            (tiling.tile(), (tiling.threads * tiling.runs).min(launcher.max_groups()));
        let items = if source { self.call.rows } else { self.levels[at - 1].total };
        let is_all = piece.rows == items && level.capacity == level.total;
        if is_all && fan.is_some() && level.total <= joined as usize {
            let (partials, counter) = (self.partials(&level.partials), self.call.gpu.counter()?);
            let joint = Joint { partials, tiles: level.total as u32, counter: counter.whole() };
            return self.feed_root(launcher, piece, Some(joint));
        }
        let mut done = 0;
        while done < piece.rows {
            let held = level.arrived.get() % level.capacity;
            let most = (level.capacity - held).min(launcher.max_groups() as usize);
            let groups = (piece.rows - done).div_ceil(tile).min(most);
            let partials = Some(self.partials(&level.partials));
            let results = Results { partials, first: held as u32, row: &[], joint: None };
            launcher.awaited().dispatch(piece, done as u32, groups as u32, &results)?;
            done += groups * tile;
            level.arrived.set(level.arrived.get() + groups);
            if held + groups == level.capacity || level.arrived.get() == level.total {
                self.empty(at, held + groups)?;
            }
        }
        Ok(())
    }

    /// Reduces all of `piece` into the root.
    fn feed_root(
        &self,
        launcher: Launcher<Reduce>,
        piece: &Piece,
        joint: Option<Joint>,
    ) -> Result<()> {
        let (partials, row, awaited) = match self.root {
            Root::Partial(buffer) => (Some(self.partials(buffer)), &[][..], true),
            Root::Row(row) => (None, row, false),
        };
        Launcher { awaited, ..launcher }.launch(piece, &Results { partials, first: 0, row, joint })
    }

    fn partials<'b>(&self, buffer: &'b Buffer) -> Region<'b> {
        let size = self.format.layout.size;
        Region::of(buffer, size, buffer.len() / size as usize)
    }

    /// Reduces the `held` partials of the level `at` into the next.
    fn empty(&self, at: usize, held: usize) -> Result<()> {
        let Level { partials, arrived, stage, .. } = &self.levels[at];
        let lanes = &[Lane::device(partials, 0, self.format.layout.size as usize, Access::Read)];
        let launcher = self.call.launcher(pass(self.call, self.format, false));
        let piece = Piece { first: arrived.get() - held, rows: held, ranges: &[partials.whole()] };
        self.feed(at + 1, Launcher { lanes, stage: *stage, ..launcher }, &piece)
    }

    /// The error of a reduction that ends early with `error`. The partials that are still held may
    /// fault in a lower row when they are combined.
    fn lowest_fault(&self, error: Error) -> Error {
        let emptied = self.levels.iter().enumerate().try_for_each(|(at, level)| {
            let held = level.arrived.get() % level.capacity;
            if held > 0 && level.arrived.get() < level.total {
                self.empty(at, held)
            } else {
                Ok(())
            }
        });
        match emptied.and_then(|()| self.call.check()) {
            Err(lower) if lower.row() < error.row() => lower,
            _ => error,
        }
    }
}
