//! Compaction, scans and the keyed algorithms: all that needs a prefix of the rows before a row.
//!
//! A *node* summarises some consecutive rows, and two nodes merge. Each tile of source rows gives
//! one node of the first *level*, each tile of those one node of the next, and so on until one is
//! left. Then, from the top down, each node is replaced by the prefix that ends at it. That tells the
//! length of the outputs. A last pass computes the rows again and writes them.

mod node;
mod output;
mod shader;
mod tree;

use smallvec::SmallVec;
use zipwise_core::call::{Job, Operand, Progress};
use zipwise_core::error::{Error, Result};
use zipwise_core::ir::Ty;

use self::node::{Counts, Format};
use super::region::{Region, allocate, halves, with_outputs};
use super::rows;
use super::step::{Spec, Step, Tile, blank_job, lowest_fault};
use super::tiling::{self, Work};
use crate::kernel::{Call, Stage};
use crate::runtime::{Access, Buffer, Gpu, Lane, Piece};
use crate::tiling::{Cost, Tiling};

/// An algorithm that goes through the kept rows in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prefix {
    /// The rows themselves.
    Compact,
    /// The inclusive scan with the program's function.
    Scan,
    /// The same, one position later. The caller has to write the first row afterwards.
    ExclusiveScan,
    /// The inclusive scan of each run. The program's functions give keys, and combine rows.
    ScanByKey,
    /// The combination of each run, with the same functions.
    ReduceByKey,
    /// The first row of each run. The program's function gives keys.
    UniqueByKey,
}

/// An algorithm that knows the length of its outputs, and has yet to write them.
pub struct Pending<'a> {
    scan: Scan<'a>,
    progress: Option<&'a Progress>,
    /// The prefix that ends at each tile, if the length had to come from those.
    prefixes: Option<Buffer>,
    rows: usize,
}

impl Gpu {
    /// Starts `prefix` on the rows of `job`. It does work, and waits for it, only if the length of
    /// the outputs depends on the data.
    pub fn prefix<'a>(&'a self, job: &'a Job, prefix: Prefix) -> Result<Pending<'a>> {
        let scan = Scan::new(Call::new(self, job)?, prefix);
        let counted = scan.format.counts != Counts::Nothing && job.args.rows > 0;
        let prefixes = counted.then(|| scan.sweep(job.args.rows)).transpose()?;
        let rows = prefixes.as_ref().map_or(Ok(job.args.rows), |prefixes| scan.total(prefixes))?;
        Ok(Pending { scan, progress: job.progress, prefixes, rows })
    }
}

impl Pending<'_> {
    /// The length of the outputs.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Fills `outputs`, one of [`Pending::rows`] elements for each of the program's.
    pub fn write(&self, outputs: &[Operand]) -> Result<()> {
        let call = &self.scan.call;
        let sizes = call.traced.program.outputs.iter().map(|layout| layout.size);
        with_outputs(call.gpu, outputs, sizes, Access::Write, |outputs| self.write_to(outputs))
    }

    pub(super) fn write_to(&self, outputs: &[Region]) -> Result<()> {
        let rows = self.scan.call.rows;
        match &self.prefixes {
            _ if rows == 0 => {}
            Some(prefixes) => self.scan.emit(rows, prefixes, outputs, self.progress)?,
            None => self.scan.emit(rows, &self.scan.sweep(rows)?, outputs, self.progress)?,
        }
        self.scan.check()?;
        rows::update(&self.scan.call)
    }
}

struct Scan<'a> {
    call: Call<'a>,
    prefix: Prefix,
    format: Format,
    lanes: SmallVec<[Lane<'a>; 8]>,
    /// For source rows, and for nodes.
    tilings: [Tiling; 2],
    node_bytes: u32,
    /// How many nodes a thread merges between two barriers.
    fan: u32,
}

/// The nodes of the tiles of the level below.
struct Level {
    nodes: Buffer,
    len: usize,
    /// That of the steps whose items its nodes are.
    stage: Stage,
}

impl<'a> Scan<'a> {
    fn new(call: Call<'a>, prefix: Prefix) -> Self {
        let (traced, limits, lanes) = (&call.traced, call.gpu.limits(), call.columns());
        let format = Format::of(traced, prefix);
        let [tile_bytes, node_bytes] =
            [Ty::U32, Ty::U64].map(|count| 4 * format.words(count).max(1));
        let merge =
            if format.combine.is_some() { traced.traits(false).cost } else { Cost::default() };
        let mut source = Work::of_rows(&call, &lanes, tile_bytes);
        source.strides.extend(traced.program.outputs.iter().map(|layout| layout.size));
        // An item takes part in two merges.
        source.cost = source.cost.and(merge);
        let level = Work { strides: SmallVec::new(), held: 4 * node_bytes, cost: merge.and(merge) };
        let source = source.prefix(tile_bytes, format.counts != Counts::Nothing, limits);
        let tilings = [source, level.prefix(node_bytes, false, limits)];
        let fan = tiling::fan(node_bytes, merge, limits);
        Scan { call, prefix, format, lanes, tilings, node_bytes, fan }
    }

    /// The prefix that ends at each tile of the first `rows` source rows. The first tile's is left
    /// out if nothing needs it.
    fn sweep(&self, rows: usize) -> Result<Buffer> {
        let (gpu, format, fan) = (self.call.gpu, &self.format, self.fan);
        let mut levels = SmallVec::<[Level; 4]>::new();
        while levels.last().is_none_or(|level| level.len > 1) {
            let (items, below) =
                levels.last().map_or((rows, Stage::default()), |l| (l.len, l.stage));
            let tile = self.tilings[levels.len().min(1)].tile();
            let stage =
                Stage { order: below.order + 1, item_shift: below.item_shift + tile.ilog2() };
            let len = items.div_ceil(tile);
            levels.push(Level { nodes: allocate(gpu, self.node_bytes, len)?, len, stage });
        }
        let region = |at: usize| Region::of(&levels[at].nodes, self.node_bytes, levels[at].len);

        if levels.len() > 1 || format.counts != Counts::Nothing {
            let (regions, choices) = ([region(0)], [self.prefix as u32, fan]);
            let spec = self.source_spec("summarise rows", &regions, &choices, 1);
            let step =
                Step::new(&self.call, spec, |tile| shader::summarise(tile, format, fan, true))?;
            step.walk(rows, None, |piece| step.launch(piece, &[piece.rows as u32]))?;
        }

        let job = blank_job();
        let blank = Call::new(gpu, &job)?;
        let call = if format.combine.is_some() { &self.call } else { &blank };
        let pass = |at: usize, name, body: &dyn Fn(&Tile)| {
            let (Level { len, stage, .. }, regions) = (&levels[at], [region(at + 1), region(at)]);
            let spec = Spec {
                name,
                tiling: self.tilings[1],
                source: None,
                regions: &regions,
                far: regions[1].is_far(),
                choices: &[&format.choices()[..], &[fan]].concat(),
                words: 1,
                stage: *stage,
                awaited: true,
            };
            let step = Step::new(call, spec, |tile| body(tile))?;
            let whole = rows.checked_shr(stage.item_shift).unwrap_or(0);
            let live = |piece: &Piece| whole.saturating_sub(piece.first).min(piece.rows) as u32;
            step.walk(*len, None, |piece| step.launch(piece, &[live(piece)]))
        };
        for at in 0..levels.len().saturating_sub(2) {
            pass(at, "summarise nodes", &|tile| shader::summarise(tile, format, fan, false))?;
        }
        for at in (0..levels.len() - 1).rev() {
            pass(at, "scan nodes", &|tile| shader::scan_level(tile, format, fan))?;
        }
        Ok(levels.swap_remove(0).nodes)
    }

    /// Waits for the count in the last prefix.
    fn total(&self, prefixes: &Buffer) -> Result<usize> {
        let (gpu, last) = (self.call.gpu, (self.call.rows - 1) / self.tilings[0].tile());
        let (copy, mut at) = (gpu.readback(8)?, 0);
        for span in prefixes.spans(last * self.node_bytes as usize, 8) {
            gpu.copy(span, copy.whole().slice(at, span.len()))?;
            at += span.len();
        }
        self.check()?;
        Ok(copy.read_value::<u64>(0)? as usize)
    }

    /// Writes the outputs of the first `rows` source rows, as far as they fit.
    fn emit(
        &self,
        rows: usize,
        prefixes: &Buffer,
        outputs: &[Region],
        progress: Option<&Progress>,
    ) -> Result<()> {
        let above = Region::of(prefixes, self.node_bytes, rows.div_ceil(self.tilings[0].tile()));
        let (regions, choices) = ([&[above], outputs].concat(), [self.prefix as u32, self.fan]);
        let spec = self.source_spec("write rows", &regions, &choices, shader::EMIT_WORDS);
        let spec = Spec { awaited: false, ..spec };
        let step = Step::new(&self.call, spec, |tile| {
            shader::emit(tile, &self.format, self.fan, self.prefix)
        })?;
        let [low, high] = halves(outputs.first().map_or(0, |output| output.len as u64));
        step.walk(rows, progress, |piece| {
            let last = (rows - 1 - piece.first).min(i32::MAX as usize) as u32;
            step.launch(piece, &[piece.rows as u32, low, high, last])
        })
    }

    fn source_spec<'r>(
        &'r self,
        name: &'static str,
        regions: &'r [Region],
        choices: &'r [u32],
        words: u32,
    ) -> Spec<'r> {
        Spec {
            name,
            tiling: self.tilings[0],
            source: Some(&self.lanes),
            regions,
            far: regions.iter().any(Region::is_far),
            choices,
            words,
            stage: Stage::default(),
            awaited: true,
        }
    }

    /// The error for the first fault of the lowest failing row, if a step so far has faulted.
    fn check(&self) -> Result<()> {
        self.call.check().map_err(|error| self.lowest(error))
    }

    fn lowest(&self, error: Error) -> Error {
        lowest_fault(error, |rows| {
            let prefixes = self.sweep(rows)?;
            let layouts = self.call.traced.program.outputs.iter();
            let nowhere = layouts.map(|layout| Region::of(&prefixes, layout.size, 0));
            self.emit(rows, &prefixes, &nowhere.collect::<Vec<_>>(), None)?;
            self.call.check()
        })
    }
}
