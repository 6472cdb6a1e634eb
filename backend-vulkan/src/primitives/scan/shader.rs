//! The shader of a scan: the prefixes of a tile's rows, and the outputs that they make.

use zipwise_core::ir::{Role, Ty};

use super::lookback::Lookback;
use super::node::{Counts, Format, Merger, Node};
use super::spill::Records;
use super::{Prefix, sift};
use crate::launch::{Pass, Region, Tile, arguments};
use crate::spirv::Val;
use crate::tuning::Tiling;
use crate::tuning::scan::ScanPolicy;
use crate::workgroup::load::{self, Row};
use crate::workgroup::nodes::choose;
use crate::workgroup::scan::TileScan;
use crate::workgroup::store::{self, Compacted, Output};
use crate::workgroup::ticket::{self, Ticket};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ScanPass {
    pub(super) prefix: Prefix,
    pub(super) part: Part,
    pub(super) policy: ScanPolicy,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Part {
    Outputs,
    /// The first output of each run of an exclusive scan behind a filter. There a row writes the
    /// output of the next kept one, and cannot know whether that starts a run.
    RunStarts,
}

arguments! {
    pub(super) struct ScanArgs<'a> => ScanVals {
        /// A node for each tile, which starts as zeros.
        board: Region<'a>,
        ticket: Option<Ticket<'a>>,
        records: Option<Records<'a>>,
        outputs: &'a [Region<'a>],
        /// Their length. What does not fit is dropped.
        capacity: usize,
        /// Gets the count up to the end of the piece, if outputs are counted.
        total: Option<Region<'a>>,
    }
}

impl Pass for ScanPass {
    const NAME: &'static str = "scan";
    type Args<'a> = ScanArgs<'a>;

    fn tiling(&self) -> Tiling {
        self.policy.tiling
    }

    fn write<'s>(&self, tile: &Tile<'s, '_>, mut args: ScanVals<'s>) {
        let own = &ticket::draw(tile, args.ticket.take());
        let (Tile { s, context, tiling, end, .. }, policy) = (*own, self.policy);
        let format = &Format::of(&context.traced, self.prefix);
        let merger = Merger {
            context,
            format,
            records: args.records.as_ref(),
            count: Ty::U32,
            begun: end,
            whole: end,
            blamed: None,
        };
        if let Some(size) = policy.ballots {
            return sift::write(self, (own, size), merger, &args);
        }
        let row_words: u32 = args.outputs.iter().map(|view| view.size.div_ceil(4)).sum();
        let staging = policy.staged.map_or(0, |steps| tiling.threads * steps * row_words);

        let summarise = |tile: &Tile<'s, '_>| {
            let rows = load::rows(tile);
            let leaves: Vec<_> =
                rows.iter().zip(tile.items()).map(|(row, item)| merger.leaf(row, item)).collect();
            (TileScan::new(tile, merger, policy.stages, staging, &leaves), rows, leaves)
        };
        let lookback = Lookback::new(own, merger, policy, args.board);
        lookback.run(
            summarise,
            |summary| summary.0.sweep.root(),
            |(scan, rows, leaves), around| {
                let [base, total] = around().map(|prefix| prefix.count);
                let has_carry = context.program().functions.contains_key(&Role::Carry);
                let follows = s.bool(has_carry || format.sparse) | own.number().ne(0);
                let prefixes =
                    scan.prefixes(follows, || around().map(|prefix| prefix.counted_from(base)));
                let items = own.items().zip(rows).zip(leaves).zip(prefixes);
                let items = items.map(|(((item, row), leaf), [before, after])| Scanned {
                    item,
                    row,
                    leaf,
                    before,
                    after,
                });
                let writer =
                    Writer { pass: self, tile: own, merger, args: &args, items: items.collect() };
                match format.counts {
                    Counts::Nothing => writer.in_place(),
                    _ => writer.compacted(&scan, base, total),
                }
            },
        );
    }
}

/// Tells the host how many outputs there are up to the end of the piece.
pub(super) fn report_total<'s>(args: &ScanVals<'s>, total: Val<'s>) {
    let s = total.shader;
    s.when(s.thread().eq(0), || {
        args.total.iter().for_each(|view| view.store(s.u32(0), &total.halves()));
    });
}

/// One of a thread's items, with the prefixes around it.
struct Scanned<'s> {
    item: Val<'s>,
    row: Row<'s>,
    leaf: Node<'s>,
    before: Node<'s>,
    after: Node<'s>,
}

struct Writer<'s, 'a> {
    pass: &'a ScanPass,
    tile: &'a Tile<'s, 'a>,
    merger: Merger<'s, 'a>,
    args: &'a ScanVals<'s>,
    items: Vec<Scanned<'s>>,
}

impl<'s> Writer<'s, '_> {
    /// Writes an output for each source row.
    fn in_place(&self) {
        let exclusive =
            matches!(self.pass.prefix, Prefix::ExclusiveScan | Prefix::ExclusiveScanByKey);
        let output = |at: &Scanned<'s>| {
            // An exclusive scan faults where the inclusive one does.
            let inclusive = self.with_init(&at.after, at.row.kept, at.item);
            self.output(at, &if exclusive { self.exclusive(at) } else { inclusive }, at.row.kept)
        };
        let outputs: Vec<_> = self.items.iter().map(output).collect();
        let ScanVals { outputs: views, capacity, .. } = self.args;
        self.tile.s.when(capacity.ne(0), || store::in_place(self.tile, views, &outputs));
    }

    /// Writes the outputs from `base` on. `total` is the count after the tile.
    fn compacted(&self, scan: &TileScan<'s, Merger<'s, '_>>, base: Val<'s>, total: Val<'s>) {
        let (tile, s, ScanPass { prefix, part, policy }) = (self.tile, self.tile.s, *self.pass);
        let ScanVals { outputs: views, capacity, .. } = self.args;
        let output = |at: &Scanned<'s>| {
            let starts_run = !self.merger.joins(&at.before, &at.leaf) & at.row.kept;
            match (part, prefix) {
                (Part::RunStarts, _) => self.output(at, &self.init(at), starts_run),
                (_, Prefix::Compact) => self.output(at, &at.row.leaves, at.row.kept),
                (_, Prefix::UniqueByKey) => self.output(at, &at.row.leaves, starts_run),
                (_, Prefix::ReduceByKey) => {
                    self.output(at, &self.merger.row(&at.before.value), starts_run)
                }
                _ => self.output(at, &self.with_init(&at.after, at.row.kept, at.item), at.row.kept),
            }
        };
        let outputs: Vec<_> = self.items.iter().map(output).collect();
        let (base, skipped) = match (part, prefix) {
            (Part::Outputs, Prefix::ExclusiveScan | Prefix::ExclusiveScanByKey) => {
                (base + 1, s.u32(0))
            }
            // The start of a run writes the run before it.
            (_, Prefix::ReduceByKey) => (base - 1, base.eq(0).cast(Ty::U32)),
            _ => (base, s.u32(0)),
        };
        let compacted = Compacted { base, skipped, len: *capacity };
        match policy.staged.filter(|_| part == Part::Outputs) {
            Some(steps) => {
                let runs = steps.div_ceil(tile.tiling.run);
                let (slots, round) = (&scan.sweep.slots, tile.tiling.threads * runs);
                let ends = (0..=scan.sweep.len).step_by(round as usize);
                let bounds: Vec<_> = ends.map(|slot| slots.get(s.u32(slot)).count).collect();
                compacted.write_staged(tile, views, &outputs, (slots.array, steps, &bounds));
            }
            None => compacted.write(tile, views, outputs),
        }
        if prefix == Prefix::ExclusiveScan {
            let first = &self.items[0];
            let opens = tile.number().eq(0) & s.thread().eq(0);
            s.when(opens, || self.store(total.like(0), &self.exclusive(first)));
        }
        s.when((tile.start + tile.tiling.tile() as u32).ge(tile.end), || self.close(total));
    }

    /// Ends a piece, which has `total` outputs so far.
    fn close(&self, total: Val<'s>) {
        let (s, last) = (self.tile.s, self.tile.end - 1);
        report_total(self.args, total);
        if self.pass.prefix == Prefix::ReduceByKey {
            let (mut ends, mut value) = (s.bool(false), self.items[0].after.value.clone());
            for Scanned { item, after, .. } in &self.items {
                (ends, value) = (ends | item.eq(last), choose(item.eq(last), &after.value, &value));
            }
            s.when(ends, || self.store(total - 1, &self.merger.row(&value)));
        }
    }

    /// The output of an exclusive scan for `at`, whose prefix is that of the row before.
    fn exclusive(&self, at: &Scanned<'s>) -> Vec<Val<'s>> {
        let begun = Node { present: self.tile.s.bool(true), ..at.leaf.clone() };
        let follows = self.merger.joins(&at.before, &begun);
        let exists = follows & at.item.lt(self.tile.end);
        choose(follows, &self.with_init(&at.before, exists, at.item), &self.init(at))
    }

    /// The value of `prefix`, with the program's first value combined on its left.
    fn with_init(&self, prefix: &Node<'s>, exists: Val<'s>, item: Val<'s>) -> Vec<Val<'s>> {
        let context = self.tile.context;
        if !context.program().functions.contains_key(&Role::Init) {
            return self.merger.row(&prefix.value);
        }
        let inputs =
            [context.call(Role::Init, &[], exists, item), self.merger.row(&prefix.value)].concat();
        context.call(Role::Combine, &inputs, exists & !prefix.spoilt, item)
    }

    /// The program's first value, or with none some row.
    fn init(&self, at: &Scanned<'s>) -> Vec<Val<'s>> {
        let Tile { s, context, .. } = self.tile;
        match context.program().functions.contains_key(&Role::Init) {
            true => context.call(Role::Init, &[], s.bool(true), at.item),
            false => at.row.leaves.clone(),
        }
    }

    fn output(&self, at: &Scanned<'s>, leaves: &[Val<'s>], exists: Val<'s>) -> Output<'s> {
        Output { columns: load::columns(self.tile, leaves), rank: at.before.count, exists }
    }

    /// Writes one output, if it has room.
    fn store(&self, index: Val<'s>, leaves: &[Val<'s>]) {
        self.tile.s.when(index.lt(self.args.capacity), || {
            let columns = self.args.outputs.iter().zip(load::columns(self.tile, leaves));
            columns.for_each(|(view, words)| view.store(index, &words));
        });
    }
}
