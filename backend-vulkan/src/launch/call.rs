//! One call of a terminal, on the host's side.

use std::any::TypeId;
use std::sync::Arc;

use smallvec::SmallVec;
use zipwise_core::call::{Args, Job, Progress};
use zipwise_core::error::{Error, Result};
use zipwise_core::ir::Program;

use super::cache::Params;
use super::faults::Records;
use super::tables::PlacedTable;
use super::{Launcher, Pass, Stage, Traced, lookup};
use crate::runtime::{Access, Gpu, Lane};

/// From this many rows on, runs in step are worth a pipeline of their own.
const STEPPED_ROWS: usize = 1 << 16;
const LONGEST_STEP: u32 = 16;

/// A job whose program is known and whose tables are on the device.
pub(crate) struct Call<'a> {
    pub(crate) gpu: &'a Gpu,
    pub(crate) rows: usize,
    /// A lane for each column.
    pub(crate) columns: Vec<Lane<'a>>,
    pub(crate) traced: Arc<Traced>,
    pub(crate) progress: Option<&'a Progress>,
    pub(crate) params: Params,
    pub(super) tables: Vec<PlacedTable<'a>>,
    pub(super) records: Records,
}

impl<'a> Call<'a> {
    pub(crate) fn new(gpu: &'a Gpu, job: &'a Job) -> Result<Self> {
        let call = Call::unstarted(gpu, job)?;
        if let (Some((traced, len)), Some(PlacedTable::Uploaded(table))) =
            (&call.traced.lookup, call.tables.last())
        {
            let filler = Call::of_form(gpu, traced.clone(), call.params.clone());
            lookup::fill(&Call { rows: *len, ..filler }, table)?;
        }
        Ok(call)
    }

    /// A call that has run nothing, and may only be described.
    pub(crate) fn unstarted(gpu: &'a Gpu, job: &'a Job) -> Result<Self> {
        let Args { rows, columns, tables: captured, .. } = &job.args;
        let call = Call::without_values(gpu, job)?;
        let Traced { program, constants, lookup, .. } = &*call.traced;
        let tables =
            program.tables.iter().zip(constants).enumerate().map(
                |(at, (table, kept))| match lookup {
                    Some((_, len)) if at + 1 == program.tables.len() => {
                        gpu.buffer(len * table.stride as usize).map(PlacedTable::Uploaded)
                    }
                    _ => PlacedTable::new(gpu, table, kept, captured),
                },
            );
        let tables = tables.collect::<Result<_>>()?;
        let columns = program.columns.iter().zip(columns).map(|(column, operand)| {
            let access = if column.updated { Access::Update } else { Access::Read };
            Lane::new(operand, column.layout.size as usize, access)
        });
        let columns = columns.collect();
        Ok(Call { rows: *rows, columns, progress: job.progress, tables, ..call })
    }

    /// A call without code. The passes that run none of the user's belong to it, so that all kernels
    /// share their pipelines.
    pub(crate) fn blank(gpu: &'a Gpu) -> Result<Self> {
        struct Blank;
        let (key, args) = (TypeId::of::<Blank>(), Args::default());
        let job = Job { key, trace: &|| Ok(Program::default()), args, progress: None };
        Call::without_values(gpu, &job)
    }

    fn without_values(gpu: &'a Gpu, job: &Job) -> Result<Self> {
        gpu.check()?;
        let (traced, params) = Traced::of(gpu, job)?;
        Ok(Call::of_form(gpu, traced, params))
    }

    fn of_form(gpu: &'a Gpu, traced: Arc<Traced>, params: Params) -> Self {
        let (columns, tables, records) = Default::default();
        Call { gpu, rows: 0, columns, traced, progress: None, params, tables, records }
    }

    pub(crate) fn program(&self) -> &Program {
        &self.traced.program
    }

    /// The size of an element in each column of the result.
    pub(crate) fn output_sizes(&self) -> SmallVec<[u32; 8]> {
        self.program().outputs.iter().map(|layout| layout.size).collect()
    }

    /// For each table, whether one address reaches it.
    pub(crate) fn near_tables(&self) -> impl Iterator<Item = bool> {
        self.tables.iter().map(|table| table.bytes().is_ok())
    }

    /// The longest runs that can be *in step* with its tables, which is a power of two. Every line and
    /// pitch is whole runs, and every table starts at a unit. Rows that read by their position then share units.
    pub(crate) fn step(&self) -> u32 {
        let Traced { pattern, widths, pitches, .. } = &*self.traced;
        if self.rows < STEPPED_ROWS
            || pattern.by_position == 0
            || !self.tables.iter().all(PlacedTable::is_aligned)
        {
            return 1;
        }
        let sizes = widths.iter().chain(pitches).map(|&word| self.params[word as usize]);
        1 << sizes.fold(LONGEST_STEP, |all, size| all | size).trailing_zeros()
    }

    /// What launches `pass`. If that computes rows, it has the columns and reports progress.
    pub(crate) fn launcher<P: Pass>(&self, pass: P) -> Launcher<'_, P> {
        Launcher {
            call: self,
            pass,
            lanes: if pass.computes_rows() { &self.columns } else { &[] },
            progress: self.progress.filter(|_| pass.computes_rows()),
            head: 0,
            stage: Stage::default(),
            awaited: false,
        }
    }

    /// The error for the first fault of the launches since the last check. It waits for them only if
    /// they can fault.
    pub(crate) fn check(&self) -> Result<()> {
        self.records.check(self.gpu, &self.traced.program.sites, self.rows)
    }

    /// The error of the lowest failing row, given that of some failing row.
    ///
    /// A thread reports the fault that it meets first, and not every shader takes its rows in order. So
    /// `attempt`, which has no output, runs on the rows before the fault until they pass.
    pub(crate) fn lowest_fault(
        &self,
        mut error: Error,
        attempt: impl Fn(usize) -> Result<()>,
    ) -> Error {
        let attempt = |rows| attempt(rows).and_then(|()| self.check());
        while let Some(Err(lower)) = error.row().filter(|&row| row > 0).map(attempt) {
            error = lower;
        }
        error
    }
}
