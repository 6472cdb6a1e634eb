//! One call of a terminal, on the host's side.

use std::sync::Arc;

use smallvec::SmallVec;
use zipwise_core::call::{Args, Job, Operand};
use zipwise_core::error::{ErrorKind, Result};

use super::faults::{self, Records};
use super::pipeline::split;
use super::tables::{Table, TableView, table_words};
use super::{Context, Kernel, Stage, Traced};
use crate::layout::BindingLayout;
use crate::runtime::{Access, Gpu, Lane, Piece, Range, Work};
use crate::spirv::{Branches, Target, unit_of};
use crate::tiling::Tiling;

/// Positions within a piece are `U32`s, and are added to a grid's width.
pub(crate) const MAX_PIECE_ROWS: usize = 1 << 30;

/// How far the loop that detects cut loops counts.
const CANARY_TRIPS: u32 = 2;

/// One of a terminal's shaders. Its code may depend on these fields and on the program alone.
pub(crate) struct Pass<'a> {
    pub(crate) name: &'static str,
    pub(crate) tiling: Tiling,
    /// Whether it computes source rows. If so, its first lanes are the columns.
    pub(crate) source: bool,
    /// The operands that have an element for each of its items.
    pub(crate) lanes: &'a [Lane<'a>],
    /// Its runs start this many items past a multiple of their length. Its code must not depend on
    /// the number.
    pub(crate) head: u32,
    /// How it uses its other buffers.
    pub(crate) buffers: &'a [Access],
    /// How many words of its own it takes.
    pub(crate) words: u32,
}

/// One dispatch of a pass.
pub(crate) struct Launch<'a> {
    /// The position of the first item of the lanes, and a range for each lane.
    pub(crate) piece: &'a Piece<'a>,
    pub(crate) buffers: &'a [Range<'a>],
    pub(crate) words: &'a [u32],
    /// At most [`Call::max_groups`].
    pub(crate) groups: u32,
    pub(crate) stage: Stage,
    /// Whether another command or a wait follows at once, even if nothing can fault.
    pub(crate) awaited: bool,
}

/// Where a pass finds what its call provides. The slots are the lanes, the pass's buffers, the
/// tables and the fault record. The words are the pass's own, then these in order.
pub(crate) struct Frame {
    pub(crate) layout: BindingLayout,
    pub(crate) tables: Vec<TableView>,
    pub(crate) record: Option<usize>,
    /// Two words: the position of the piece.
    pub(super) first: u32,
    /// If there is a record: the number of the dispatch, and [`CANARY_TRIPS`].
    pub(super) dispatch: u32,
    /// For each lane, the offset of its first element in its range.
    pub(super) skews: u32,
    /// For each grid, the cell of the piece's first row.
    pub(super) cells: u32,
    pub(crate) params: u32,
}

/// A job whose program is known and whose tables are on the device.
pub(crate) struct Call<'a> {
    pub(crate) gpu: &'a Gpu,
    pub(crate) rows: usize,
    operands: &'a [Operand<'a>],
    params: &'a [u32],
    pub(crate) traced: Arc<Traced>,
    tables: Vec<Table<'a>>,
    records: Records,
}

impl<'a> Call<'a> {
    pub(crate) fn new(gpu: &'a Gpu, job: &'a Job) -> Result<Self> {
        gpu.check()?;
        let traced = Traced::of(gpu, job)?;
        let Args { rows, columns, tables: captured, params } = &job.args;
        let tables = traced.program.tables.iter().zip(&traced.constants);
        let tables = tables.map(|(table, kept)| Table::new(gpu, table, kept, captured));
        let tables = tables.collect::<Result<_>>()?;
        Ok(Call {
            gpu,
            rows: *rows,
            operands: columns,
            params,
            traced,
            tables,
            records: Records::default(),
        })
    }

    /// A lane for each column.
    pub(crate) fn columns(&self) -> SmallVec<[Lane<'a>; 8]> {
        let columns = self.traced.program.columns.iter().zip(self.operands);
        let lanes = columns.map(|(column, operand)| {
            let access = if column.updated { Access::Update } else { Access::Read };
            Lane::new(operand, column.layout.size as usize, access)
        });
        lanes.collect()
    }

    /// What a walk over the source rows does for each.
    pub(crate) fn work<'w>(&'w self, faulted: Option<&'w dyn Fn() -> Result<()>>) -> Work<'w> {
        let (traits, pace) = (self.traced.traits(true), &self.traced.pace);
        let (steps, loops) = (traits.cost.operations, traits.loops);
        Work { steps, loops, pace, params: self.params, faulted }
    }

    /// The most workgroups that one launch of `pass` may have.
    pub(crate) fn max_groups(&self, pass: &Pass) -> u32 {
        self.max_groups_ranked(pass, pass.tiling.threads)
    }

    /// [`Call::max_groups`] for a pass whose workgroups take `ranks` ranks of faults each.
    pub(crate) fn max_groups_ranked(&self, pass: &Pass, ranks: u32) -> u32 {
        let most = if self.can_fail(pass) { faults::MAX_RANKS } else { MAX_PIECE_ROWS as u32 };
        self.gpu.limits().max_groups[0].min(most / ranks)
    }

    fn can_fail(&self, pass: &Pass) -> bool {
        let traits = self.traced.traits(pass.source);
        traits.checks || (traits.loops && self.gpu.limits().caps_loops)
    }

    /// The kernel of `pass`. `body` writes it, and runs only if it is not in the cache.
    pub(crate) fn kernel(
        &self,
        pass: &Pass,
        body: impl for<'s> Fn(&Context<'s>),
    ) -> Result<Arc<Kernel>> {
        self.kernel_for(pass, &[], body)
    }

    /// [`Call::kernel`] for a `body` whose code also depends on the numbers in `choices`.
    pub(crate) fn kernel_for(
        &self,
        pass: &Pass,
        choices: &[u32],
        body: impl for<'s> Fn(&Context<'s>),
    ) -> Result<Arc<Kernel>> {
        let limits = self.gpu.limits();
        let Tiling { threads, run, runs } = pass.tiling;
        let residue = |lane: &Lane| {
            let start = lane.skew(limits) + pass.head as usize * lane.stride;
            start as u32 % unit_of(run * lane.stride as u32)
        };
        let mut variant: SmallVec<[u32; 32]> = pass.lanes.iter().map(residue).collect();
        variant.extend(self.tables.iter().map(|table| u32::from(table.is_paged())));
        variant.extend([threads, run, runs]);
        variant.extend_from_slice(choices);
        if let Some(kernel) = self.traced.variants.get(pass.name, &variant) {
            return Ok(kernel);
        }

        let Traced { program, variants, .. } = &*self.traced;
        let floats = self.traced.floats;
        let build = |branches| {
            let target = Target { limits, floats, fast_math: program.fast_math, threads, branches };
            let (frame, name) = (self.frame(pass), format!("{} {}", pass.name, program.name));
            Kernel::build(self.gpu, &name, true, target, frame.layout.clone(), |shader| {
                let residues = variant[..pass.lanes.len()].to_vec();
                let context =
                    Context::new(shader, self.traced.clone(), frame, pass.source, residues);
                body(&context);
                context.report_faults();
            })
        };
        let retry = |built: Result<Kernel>, branches| match built {
            Err(error) if error.kind() == ErrorKind::Driver => build(branches),
            built => built,
        };
        variants.build(pass.name, &variant, || {
            [Branches::Hidden, Branches::Predicated].into_iter().fold(build(Branches::Plain), retry)
        })
    }

    pub(crate) fn frame(&self, pass: &Pass) -> Frame {
        let lanes = pass.lanes.iter().map(|lane| lane.access);
        let mut slots: Vec<_> = lanes.chain(pass.buffers.iter().copied()).collect();
        let mut add_slot = |access| {
            slots.push(access);
            slots.len() - 1
        };
        let mut words = pass.words;
        let mut add_words = |count: u32| {
            words += count;
            words - count
        };
        let first = add_words(2);
        let dispatch = add_words(if self.can_fail(pass) { 2 } else { 0 });
        let skews = add_words(pass.lanes.len() as u32);
        let cells = add_words(2 * self.traced.widths.len() as u32);
        let view = |paged| {
            let (slot, first_word) = (add_slot(Access::Read), add_words(table_words(paged)));
            TableView { slot, first_word, paged }
        };
        let tables = self.tables.iter().map(Table::is_paged).map(view).collect();
        let params = add_words(self.traced.program.param_words);
        let record = self.can_fail(pass).then(|| add_slot(Access::Update));
        let layout = BindingLayout::new(slots, words, self.gpu.limits());
        Frame { layout, tables, record, first, dispatch, skews, cells, params }
    }

    /// Queues a dispatch, with its slots and words in the order of [`Frame`].
    pub(crate) fn launch(&self, pass: &Pass, kernel: &Kernel, launch: &Launch) -> Result<()> {
        self.launch_reaching(pass, kernel, launch, &[])
    }

    /// [`Call::launch`] for a shader that finds the memory `reached` through its own words.
    pub(crate) fn launch_reaching(
        &self,
        pass: &Pass,
        kernel: &Kernel,
        launch: &Launch,
        reached: &[Range],
    ) -> Result<()> {
        let (gpu, first, params) = (self.gpu, launch.piece.first, self.params);
        let record =
            self.can_fail(pass).then(|| self.records.next(gpu, launch.stage)).transpose()?;
        let mut slots = SmallVec::<[Range; 20]>::from_slice(launch.piece.ranges);
        slots.extend_from_slice(launch.buffers);

        let mut words = SmallVec::<[u32; 64]>::from_slice(launch.words);
        words.extend(split(first as u64));
        words.extend(record.iter().flat_map(|&(_, dispatch)| [dispatch, CANARY_TRIPS]));
        words.extend(pass.lanes.iter().map(|lane| lane.skew(gpu.limits()) as u32));
        for &width in &self.traced.widths {
            let width = params[width as usize] as usize;
            words.extend([(first % width) as u32, (first / width) as u32]);
        }
        let mut reached = reached.to_vec();
        slots.extend(self.tables.iter().map(|table| table.bind(gpu, &mut words, &mut reached)));
        words.extend_from_slice(params);
        slots.extend(record.iter().map(|(record, _)| record.whole()));
        kernel.launch(
            gpu,
            &slots,
            &words,
            &reached,
            launch.groups,
            launch.awaited || record.is_some(),
        )
    }

    /// The error for the first fault of the launches so far. It waits for them only if they can
    /// fault.
    pub(crate) fn check(&self) -> Result<()> {
        self.records.check(self.gpu, &self.traced.program.sites, self.rows)
    }
}
