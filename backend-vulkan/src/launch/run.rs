//! Consecutive source rows in one thread.

use zipwise_core::error::fault::DETAILS;
use zipwise_core::ir::passes::Payload;
use zipwise_core::ir::{Axis, Function, Op, Ty};

use super::Context;
use crate::spirv::{Environment, Outcome, Place, Reach, Rows, Val, unit_of};

/// Source rows whose columns are loaded. Compute each with [`Run::next_row`], then
/// [`Run::store_updates`].
#[derive(Clone)]
pub(crate) struct Run<'s, 'c> {
    context: &'c Context<'s>,
    item: Val<'s>,
    count: u32,
    /// Where its rows are known to be, if they are a stencil's.
    part: Option<Part>,
    /// Whether the row being computed has failed, if it leaves the details to a replay.
    failed: Option<Place<'s>>,
    /// By column, row and leaf.
    columns: Vec<Vec<Vec<Val<'s>>>>,
    /// By row, update and leaf. There is one entry for each row computed so far.
    updates: Vec<Vec<Vec<Val<'s>>>>,
    /// The `U32` position of its first row.
    position: Val<'s>,
    /// The first row's cell in each grid, or the next row's if a line may end within the run.
    cells: Vec<Cell<'s>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Interior,
    Edge,
}

#[derive(Clone, Copy)]
struct Cell<'s> {
    x: Val<'s>,
    y: Val<'s>,
    width: Val<'s>,
}

impl<'s, 'c> Run<'s, 'c> {
    /// Loads the columns that are not marked in `later`.
    pub(super) fn load(
        context: &'c Context<'s>,
        item: Val<'s>,
        count: u32,
        later: &[bool],
    ) -> Self {
        Run::load_with(context, item, count, later, |_, rows| rows)
    }

    /// [`Run::load`], where `adjust` gets each column's number and elements first.
    pub(super) fn load_with(
        context: &'c Context<'s>,
        item: Val<'s>,
        count: u32,
        later: &[bool],
        adjust: impl Fn(usize, Rows<'s, 'c>) -> Rows<'s, 'c>,
    ) -> Self {
        let frame = &context.frame;
        let columns = context.program().columns.iter().enumerate();
        let columns = columns.map(|(at, column)| match later.get(at) {
            Some(true) => Vec::new(),
            _ if !context.traced.loaded[at] => Vec::new(),
            _ => adjust(at, context.lane(at, &column.layout, item, count)).load(),
        });
        let in_step = |first: Val<'s>| first.multiple_of(context.step().min(count));
        let cells = frame.cells.iter().zip(&context.traced.widths).map(|(first, &width)| {
            let width = frame.params.get(width);
            let (down, x) = (first.x + item).div_rem(width, first.reciprocal);
            Cell { x: in_step(x), y: first.y + down, width }
        });
        Run {
            context,
            item,
            count,
            part: None,
            failed: None,
            columns: columns.collect(),
            updates: Vec::new(),
            position: in_step(context.first().cast(Ty::U32) + item),
            cells: cells.collect(),
        }
    }

    /// Loads the payload of each run that reads it. The others get zeros.
    pub(super) fn load_payload(runs: &mut [Self], payload: &Payload) {
        let reads = |run: &Self| {
            let (mut tested, no) = (run.clone(), run.context.shader.bool(false));
            (0..run.count).fold(no, |reads, _| reads | tested.step(&payload.test).0[0])
        };
        let reads: Vec<_> = runs.iter().map(reads).collect();
        for (run, reads) in runs.iter_mut().zip(reads) {
            let columns = run.context.program().columns.iter().enumerate();
            for (at, column) in columns.filter(|&(at, _)| payload.columns[at]) {
                let rows = run.context.lane(at, &column.layout, run.item, run.count);
                run.columns[at] = rows.load_if(reads);
            }
        }
    }

    /// For a stencil: whether all rows are in its interior and in one line of each grid, and the
    /// run to compute if so.
    pub(crate) fn interior(&self) -> Option<(Val<'s>, Self)> {
        let test = &self.context.traced.interior.as_ref()?.test;
        let interior = Run { part: Some(Part::Interior), ..self.clone() };
        let in_line = self.cells.iter().map(|cell| (cell.x + self.count).le(cell.width));
        let mut tested = interior.clone();
        let inside = (0..self.count).map(|_| tested.step(test).0[0]);
        Some((in_line.chain(inside).reduce(|a, b| a & b)?, interior))
    }

    /// The same row, which lies this many `lines` below that of `above` in the program's only grid.
    pub(crate) fn below(self, above: &Self, lines: u32) -> Self {
        let cell = |above: &Cell<'s>| Cell { y: above.y + lines, ..*above };
        Run { cells: above.cells.iter().map(cell).collect(), ..self }
    }

    /// The same rows, which are likely to be at an edge if they are a stencil's.
    pub(crate) fn at_an_edge(self) -> Self {
        Run { part: Some(Part::Edge), ..self }
    }

    /// Computes the next row: its results, and whether it is kept.
    pub(crate) fn next_row(&mut self) -> (Vec<Val<'s>>, Val<'s>) {
        let (context, item) = (self.context, self.current());
        let function = match (&context.traced.interior, self.part) {
            (Some(interior), Some(Part::Interior)) => &interior.row,
            (Some(interior), Some(Part::Edge)) => &interior.edge,
            _ => &context.program().row,
        };
        let Some(fault) = context.fault.as_ref().filter(|_| context.replays()) else {
            let row = self.step(function);
            context.blame(item);
            return row;
        };
        // A flag of its own lets the row start before the last one has ended. But after a fault no
        // loop may run, for it might never end.
        let s = context.shader;
        let failed = s.var(if function.has_loop() { fault.happened() } else { s.bool(false) });
        self.failed = Some(failed);
        let row = self.step(function);
        fault.note(failed.get(), item);
        self.keep_inputs_if(failed.get());
        row
    }

    /// Undoes the updates of the last row if `cond` is true, so that a replay reads what it did.
    fn keep_inputs_if(&mut self, cond: Val<'s>) {
        let (row, updates) = (self.updates.len() - 1, &self.context.program().row.updates);
        for (new, update) in self.updates[row].iter_mut().zip(updates) {
            let old = &self.columns[update.column as usize][row];
            new.iter_mut().zip(old).for_each(|(new, &old)| *new = cond.select(old, *new));
        }
    }

    /// Computes the first row for its fault alone.
    pub(super) fn replay(mut self) {
        self.step(&self.context.program().row);
    }

    fn step(&mut self, function: &Function) -> (Vec<Val<'s>>, Val<'s>) {
        let s = self.context.shader;
        let Outcome { results, keep, updates } = s.inline(function, &[], Some(self), s.bool(true));
        self.updates.push(updates);
        if !self.is_in_line() {
            for Cell { x, y, width } in &mut self.cells {
                let next = *x + 1;
                let wraps = next.eq(*width);
                (*x, *y) = (wraps.select(s.u32(0), next), *y + wraps.cast(Ty::U32));
            }
        }
        (results, keep)
    }

    /// Whether all its rows lie in one line of each grid.
    fn is_in_line(&self) -> bool {
        self.part == Some(Part::Interior) || self.context.step() >= self.count
    }

    /// Its first item.
    pub(crate) fn item(&self) -> Val<'s> {
        self.item
    }

    /// The number of its rows.
    pub(crate) fn count(&self) -> u32 {
        self.count
    }

    /// Writes the columns that are updated in place, once every row is computed.
    pub(crate) fn store_updates(self) {
        self.store_updates_with(|rows, elements| rows.store(elements));
    }

    /// [`Run::store_updates`] with another way to store the leaves of each element.
    pub(crate) fn store_updates_with(self, store: impl Fn(Rows<'s, '_>, &[&[Val<'s>]])) {
        let program = self.context.program();
        for (at, update) in program.row.updates.iter().enumerate() {
            let (lane, count) = (update.column as usize, self.updates.len() as u32);
            let rows = self.context.lane(lane, &program.columns[lane].layout, self.item, count);
            store(rows, &Vec::from_iter(self.updates.iter().map(|row| &row[at][..])));
        }
    }

    fn current(&self) -> Val<'s> {
        self.item + self.updates.len() as u32
    }
}

impl<'s> Environment<'s> for Run<'s, '_> {
    fn leaf(&self, ty: Ty, op: Op) -> Val<'s> {
        let (done, step) = (self.updates.len() as u32, self.context.step().min(self.count));
        match op {
            Op::Row if ty == Ty::U32 => self.position + done,
            Op::Row => self.context.first().cast(ty) + self.current().cast(ty),
            Op::Read { column, leaf } => {
                self.columns[column as usize][self.updates.len()][leaf as usize]
            }
            Op::Cell { axis, width } => {
                let grid = self.context.traced.widths.binary_search(&width);
                let Cell { x, y, .. } = self.cells[grid.expect("every grid is listed")];
                let x = if self.is_in_line() { x + done } else { x };
                if axis == Axis::X { x } else { y }.cast(ty)
            }
            Op::Param(word) if self.context.traced.pitches.contains(&word) => {
                self.context.leaf(ty, op).multiple_of(step)
            }
            _ => self.context.leaf(ty, op),
        }
    }

    fn fetch(&self, table: u32, unit: u32, index: Val<'s>, reach: Reach) -> Vec<Val<'s>> {
        let (table, may_stray) = self.context.table(table, reach);
        match reach == Reach::Sure || self.context.step().min(self.count) > 1 {
            true => table.load_with_neighbours(unit, index, may_stray),
            false => table.load(unit, index, may_stray),
        }
    }

    fn holds(&self, table: u32, unit: u32, index: Val<'s>) -> Val<'s> {
        self.context.holds(table, unit, index)
    }

    fn item(&self, ty: Ty, column: u32, at: Val<'s>, reach: Reach) -> Val<'s> {
        let (lane, size) = (column as usize, ty.bytes());
        let rows = self.context.lane(
            lane,
            &self.context.program().columns[lane].layout,
            self.current(),
            1,
        );
        let load = |unit: u32, at| rows.buffer.load(unit, (rows.offset >> unit.ilog2()) + at);
        let widest =
            if reach == Reach::Sure { unit_of(rows.layout.size | rows.residue) } else { size };
        match at.in_widest_unit([size, widest], load)[..] {
            [low, high] => Val::join(low, high).read_as(ty),
            ref word => word[0].read_as(ty),
        }
    }

    fn check(&self, failed: Val<'s>, site: u32, details: [Val<'s>; DETAILS]) {
        match self.failed {
            Some(flag) => flag.set(flag.get() | failed),
            None => self.context.check(failed, site, details),
        }
    }

    fn faulted(&self) -> Val<'s> {
        self.failed.map_or_else(|| self.context.faulted(), Place::get)
    }
}
