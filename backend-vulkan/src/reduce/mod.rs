//! The reduction, in the order of the balanced tree over source positions.
//!
//! Each workgroup reduces a *tile*, a power of two of consecutive items, to one *partial*. The
//! partials of the source rows are the items of the next level, and so on until one is left. A level
//! holds a bounded number of partials, and is emptied into the next whenever it is full.

mod partial;
mod shader;

use std::cell::Cell;
use std::sync::Arc;

use smallvec::SmallVec;
use zipwise_core::call::Job;
use zipwise_core::error::{ErrorKind, Result, error};
use zipwise_core::ir::{Table, TableData};

use self::partial::Format;
use crate::kernel::{Call, Context, Kernel, Launch, MAX_PIECE_ROWS, Pass, Stage};
use crate::runtime::{Access, Buffer, Gpu, Lane, Piece, Walk};
use crate::tiling::{Items, Reduction, Tiling};

/// The memory of one level. Enough for gigabytes of source rows between two emptyings.
const LEVEL_BYTES: usize = 4 << 20;

impl Gpu {
    /// Reduces the kept rows of `job` with its first function. Gives the zero-extended bits of each
    /// leaf of the result, or `None` if no row was kept.
    pub fn reduce(&self, job: &Job) -> Result<Option<Vec<u64>>> {
        let call = Call::new(self, job)?;
        let rows = job.args.rows;
        if rows == 0 {
            return Ok(None);
        }
        let (format, lanes) = (Format::of(&call.traced), call.columns());
        let (pass, fan) = pass(&call, &format, &lanes, true);
        let kernel = kernel(&call, &format, &pass, fan)?;
        let tree = Tree::new(&call, &format, pass.tiling.tile())?;

        let (granule, max_rows) = (pass.tiling.tile(), MAX_PIECE_ROWS);
        let walk = Walk {
            rows,
            lanes: &lanes,
            granule,
            max_rows,
            progress: job.progress,
            work: call.work(None),
        };
        self.walk(&walk, &mut |piece| tree.feed(0, &pass, fan, &kernel, piece))?;
        call.check()?;
        format.read(&tree.levels.last().expect("a tree has a level").partials)
    }
}

/// The pass that reduces source rows, or else the one that reduces partials.
fn pass<'a>(call: &Call, format: &Format, lanes: &'a [Lane<'a>], source: bool) -> (Pass<'a>, Fan) {
    let strides: SmallVec<[u32; 20]> = lanes.iter().map(|lane| lane.stride as u32).collect();
    let (tiling, fan) = tiling(call, format, &strides, source);
    let (name, buffers) = (if source { "reduce" } else { "reduce partials" }, &[Access::Write]);
    (Pass { name, tiling, source, lanes, head: 0, buffers, words: shader::WORDS }, fan)
}

/// See [`Reduction::tiling`].
type Fan = Option<u32>;

fn tiling(call: &Call, format: &Format, strides: &[u32], source: bool) -> (Tiling, Fan) {
    let captured = |table: &Table| matches!(table.data, TableData::Captured(_));
    let items = match source {
        true if call.traced.program.tables.iter().any(captured) => Items::Gathers,
        true => Items::Rows,
        false => Items::Partials,
    };
    let (cost, combine) = (call.traced.traits(source).cost, call.traced.traits(false));
    let (rows, shared_bytes, combine) =
        (call.rows, format.shared_bytes(), (combine.cost, combine.checks));
    Reduction { strides, rows, items, cost, combine, shared_bytes }.tiling(call.gpu.limits())
}

fn kernel(call: &Call, format: &Format, pass: &Pass, fan: Fan) -> Result<Arc<Kernel>> {
    let write =
        |context: &Context<'_>| shader::write(context, format, pass.tiling, fan, pass.source);
    call.kernel_for(pass, fan.as_slice(), write)
}

struct Level {
    partials: Buffer,
    capacity: usize,
    /// How many partials pass through it in all.
    total: usize,
    /// How many have arrived so far.
    arrived: Cell<usize>,
    /// The stage of the dispatches that fill it.
    stage: Stage,
}

struct Tree<'a> {
    call: &'a Call<'a>,
    format: &'a Format,
    /// The last one has the result.
    levels: SmallVec<[Level; 4]>,
}

impl<'a> Tree<'a> {
    fn new(call: &'a Call<'a>, format: &'a Format, mut tile: usize) -> Result<Self> {
        let (gpu, size) = (call.gpu, format.layout.size as usize);
        if 2 * size > gpu.limits().max_range {
            let message =
                format_args!("an accumulator of {size} bytes is too large for this device");
            return Err(error(ErrorKind::Unsupported, message));
        }
        let mut levels = SmallVec::new();
        let (mut total, mut stage) = (call.rows.div_ceil(tile), Stage::default());
        let arrived = Cell::new(0);
        if total > 1 {
            let (upper, _) = tiling(call, format, &[size as u32], false);
            let room = LEVEL_BYTES.min(gpu.limits().max_range) / size;
            while total > 1 {
                let capacity = total.min((room / upper.tile()).max(1) * upper.tile());
                let partials = gpu.buffer(capacity * size)?;
                levels.push(Level { partials, capacity, total, arrived: arrived.clone(), stage });
                stage =
                    Stage { order: stage.order + 1, item_shift: stage.item_shift + tile.ilog2() };
                tile = upper.tile();
                total = total.div_ceil(tile);
            }
        }
        levels.push(Level { partials: gpu.readback(size)?, capacity: 1, total, arrived, stage });
        Ok(Tree { call, format, levels })
    }

    /// Reduces each tile of `piece` into the level `at`.
    fn feed(&self, at: usize, pass: &Pass, fan: Fan, kernel: &Kernel, piece: &Piece) -> Result<()> {
        let (level, tile) = (&self.levels[at], pass.tiling.tile());
        let ranks = pass.tiling.threads * if fan.is_some() { pass.tiling.runs } else { 1 };
        let mut done = 0;
        while done < piece.rows {
            let held = level.arrived.get() % level.capacity;
            let most =
                (level.capacity - held).min(self.call.max_groups_ranked(pass, ranks) as usize);
            let groups = (piece.rows - done).div_ceil(tile).min(most);
            let launch = Launch {
                piece,
                buffers: &[level.partials.whole()],
                words: &[done as u32, piece.rows as u32, held as u32],
                groups: groups as u32,
                stage: level.stage,
                awaited: true,
            };
            self.call.launch(pass, kernel, &launch)?;
            done += groups * tile;
            level.arrived.set(level.arrived.get() + groups);
            let ready = held + groups == level.capacity || level.arrived.get() == level.total;
            if ready && level.total > 1 {
                self.empty(at, held + groups)?;
            }
        }
        Ok(())
    }

    /// Reduces the `held` partials of the level `at` into the next.
    fn empty(&self, at: usize, held: usize) -> Result<()> {
        let Level { partials, arrived, .. } = &self.levels[at];
        let lanes = [Lane::device(partials, 0, self.format.layout.size as usize, Access::Read)];
        let (pass, fan) = pass(self.call, self.format, &lanes, false);
        let piece = Piece { first: arrived.get() - held, rows: held, ranges: &[partials.whole()] };
        self.feed(at + 1, &pass, fan, &*kernel(self.call, self.format, &pass, fan)?, &piece)
    }
}
