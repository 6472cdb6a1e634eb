//! One call of a terminal, on the shader's side.

use std::sync::Arc;

use zipwise_core::error::fault::DETAILS;
use zipwise_core::ir::{Layout, Op, Program, Role, Ty};

use super::arguments::{Constant, Slot, Unread};
use super::faults::{ThreadFault, detect_cut_loops};
use super::run::Run;
use super::tables::{PlacedTable, TableView};
use super::{Traced, arguments};
use crate::spirv::{Environment, Reach, Rows, Shader, Val};

arguments! {
    /// What every pass gets from its call.
    pub(super) struct Frame<'a> => FrameVals {
        /// The first item of the dispatch, and the end of its piece.
        start: u32,
        end: u32,
        /// The position of the piece.
        first: usize,
        /// See [`Context::step`].
        step: Constant,
        lanes: &'a [LaneArgs<'a>],
        /// For each grid, the cell of the piece's first row.
        cells: &'a [CellArgs],
        tables: &'a [PlacedTable<'a>],
        record: Option<RecordArgs<'a>>,
        params: Unread<'a>,
    }
}

arguments! {
    pub(super) struct LaneArgs<'a> => LaneVals {
        buffer: Slot<'a>,
        /// The offset of the piece's first element.
        skew: u32,
        /// How far its runs are past a unit.
        residue: Constant,
    }
}

arguments! {
    pub(super) struct CellArgs => CellVals {
        x: u32,
        y: u32,
        /// For [`Val::div_rem`] by the width.
        reciprocal: u32,
    }
}

arguments! {
    pub(super) struct RecordArgs<'a> => RecordVals {
        buffer: Slot<'a>,
        /// The address of the alarm.
        alarm: u64,
        /// The number of the dispatch.
        dispatch: u32,
        /// How far the loop that detects cut loops counts.
        canary_trips: u32,
    }
}

/// What the shader of a [`Pass`](super::Pass) can reach of its job. *Items* are `U32` positions within
/// the launch's piece.
pub(crate) struct Context<'s> {
    pub(crate) shader: &'s Shader<'s>,
    pub(crate) traced: Arc<Traced>,
    pub(super) frame: FrameVals<'s>,
    pub(super) fault: Option<ThreadFault<'s>>,
    loops_may_be_cut: bool,
    source: bool,
}

impl<'s> Context<'s> {
    pub(super) fn new(
        shader: &'s Shader<'s>,
        traced: Arc<Traced>,
        frame: FrameVals<'s>,
        source: bool,
    ) -> Self {
        let traits = traced.traits(source);
        let fault = traits.checks.then(|| ThreadFault::new(shader));
        let loops_may_be_cut = traits.loops && shader.target.limits.caps_loops;
        Context { shader, traced, frame, fault, loops_may_be_cut, source }
    }

    pub(crate) fn program(&self) -> &Program {
        &self.traced.program
    }

    /// Whether the driver may end loops early, so that no loop may hold a barrier.
    pub(crate) fn loops_may_be_cut(&self) -> bool {
        self.loops_may_be_cut
    }

    /// `count` elements of a lane from `item` on. `count` divides the length of the pass's runs,
    /// and `item` is the pass's head plus a multiple of `count`.
    pub(crate) fn lane<'l>(
        &self,
        lane: usize,
        layout: &'l Layout,
        item: Val<'s>,
        count: u32,
    ) -> Rows<'s, 'l> {
        let LaneVals { buffer, skew, residue } = self.frame.lanes[lane];
        Rows { buffer, layout, offset: item * layout.size + skew, residue, count, last: None }
    }

    /// Loads `count` source rows from `item` on, under the rules of [`Context::lane`].
    pub(crate) fn source(&self, item: Val<'s>, count: u32) -> Run<'s, '_> {
        Run::load(self, item, count, &[])
    }

    /// [`Context::source`] where rows may lie past the end of the piece. Those are computed from garbage,
    /// which must be [harmless](Traced::takes_garbage).
    pub(crate) fn source_or_garbage(&self, item: Val<'s>, count: u32) -> Run<'s, '_> {
        Run::load_with(self, item, count, &[], |lane, rows| {
            let last = self.frame.end * rows.layout.size + self.frame.lanes[lane].skew - 1;
            Rows { last: Some(last), ..rows }
        })
    }

    /// [`Context::source`] for each of `items`. Columns that only some rows read are loaded last,
    /// and only for the runs that have such a row.
    pub(crate) fn sources(&self, items: &[Val<'s>], count: u32) -> Vec<Run<'s, '_>> {
        let payload = self.traced.payload.as_ref();
        let later = payload.map_or(&[][..], |payload| &payload.columns);
        let mut runs: Vec<_> =
            items.iter().map(|&item| Run::load(self, item, count, later)).collect();
        if let Some(payload) = payload {
            Run::load_payload(&mut runs, payload);
        }
        runs
    }

    /// The results of one of the terminal's own functions, which are garbage unless `active`. A
    /// fault in it belongs to `item`.
    pub(crate) fn call(
        &self,
        role: Role,
        inputs: &[Val<'s>],
        active: Val<'s>,
        item: Val<'s>,
    ) -> Vec<Val<'s>> {
        let function = self.program().function(role);
        let outcome = self.shader.inline(function, inputs, Some(self), active);
        self.blame(item);
        outcome.results
    }

    /// For a pass whose threads take runs in turn: ranks each fault by its run, of `run` items.
    pub(crate) fn rank_faults_by_run(&self, run: u32) {
        self.fault.iter().for_each(|fault| fault.runs.set(Some((self.frame.start, run))));
    }

    /// Whether rows leave the details of a fault to a replay. Where loops may be cut, that could use
    /// up the driver's rounds.
    pub(super) fn replays(&self) -> bool {
        self.source && self.traced.replays && !self.loops_may_be_cut
    }

    pub(super) fn blame(&self, item: Val<'s>) {
        self.fault.iter().for_each(|fault| fault.blame(item));
    }

    /// The `U64` position of the piece's first item.
    pub(crate) fn first(&self) -> Val<'s> {
        self.frame.first
    }

    /// The length of the pass's runs if they are [in step](super::Call::step) with the tables, or else 1.
    pub(super) fn step(&self) -> u32 {
        self.frame.step
    }

    /// A table, and whether an index with this `reach` may be any number.
    pub(super) fn table(&self, table: u32, reach: Reach) -> (TableView<'s>, bool) {
        let may_stray = reach == Reach::Stray || (reach == Reach::Checked && self.fault.is_some());
        (self.frame.tables[table as usize], may_stray)
    }

    /// The first item of the dispatch.
    pub(crate) fn start(&self) -> Val<'s> {
        self.frame.start
    }

    /// Ends the shader. Of the threads that fault, the lowest in rank must have the lowest item.
    pub(super) fn report_faults(&self) {
        let Some(RecordVals { buffer, alarm, dispatch, canary_trips }) = self.frame.record else {
            return;
        };
        let buffers = [buffer, self.shader.memory_at(alarm)];
        if let Some(fault) = &self.fault {
            if self.replays() {
                fault.replay(|item| Run::load(self, item, 1, &[]).replay());
            }
            fault.report(buffers, dispatch, self.first());
        }
        if self.loops_may_be_cut {
            detect_cut_loops(buffers, canary_trips);
        }
    }
}

impl<'s> Environment<'s> for Context<'s> {
    fn leaf(&self, ty: Ty, op: Op) -> Val<'s> {
        let Op::Param(word) = op else { unreachable!("only a row function may use {op:?}") };
        let params = self.frame.params;
        if ty.bytes() == 8 { params.wide(word) } else { params.get(word) }.read_as(ty)
    }

    /// Its inputs may be garbage from another thread's fault, so no index is sure.
    fn fetch(&self, table: u32, unit: u32, index: Val<'s>, reach: Reach) -> Vec<Val<'s>> {
        let (table, may_stray) =
            self.table(table, if reach == Reach::Sure { Reach::Checked } else { reach });
        table.load(unit, index, may_stray)
    }

    fn holds(&self, table: u32, unit: u32, index: Val<'s>) -> Val<'s> {
        self.frame.tables[table as usize].holds(unit, index)
    }

    fn item(&self, _: Ty, _: u32, _: Val<'s>, _: Reach) -> Val<'s> {
        unreachable!("only a row function reads columns")
    }

    fn check(&self, failed: Val<'s>, site: u32, details: [Val<'s>; DETAILS]) {
        self.fault.as_ref().expect("the pass can fault").check(failed, site, details);
    }

    fn faulted(&self) -> Val<'s> {
        self.fault.as_ref().map_or(self.shader.bool(false), ThreadFault::happened)
    }
}
