//! Compaction by ballots, for the algorithms whose outputs are some of the rows themselves.
//!
//! A subgroup has consecutive rows, and takes one for each of its threads in a round. A thread holds
//! only its rows and a bit for each, and a ballot gives their ranks. So more tiles fit on the device
//! than with a node for each row, and neighbouring threads write neighbouring outputs.

use zipwise_core::ir::{Ty, Unary};

use super::lookback::Lookback;
use super::node::{Counts, Merger, Node};
use super::shader::{ScanPass, ScanVals, report_total};
use crate::launch::Tile;
use crate::spirv::Val;
use crate::workgroup::load::{self, Loaded};
use crate::workgroup::nodes::{Nodes, Slots};
use crate::workgroup::scan::Sweep;
use crate::workgroup::store::{Compacted, Output};

/// Writes the outputs of the tile `own`. Subgroups have `size` threads, at most 32.
pub(super) fn write<'s, 'a>(
    pass: &ScanPass,
    (own, size): (&Tile<'s, 'a>, u32),
    merger: Merger<'s, 'a>,
    args: &ScanVals<'s>,
) {
    let (s, tiling, member) = (own.s, own.tiling, own.s.subgroup_thread());
    let (len, width) = (tiling.threads / size, size * tiling.runs);
    let summarise = |tile: &Tile<'s, 'a>| {
        let first = tile.start + s.subgroup() * width + member;
        let rows = load::spaced_rows(tile, first, size);
        let (marks, node) = match merger.format.counts {
            Counts::Runs => run_starts(merger, &rows, (first, size)),
            _ => kept_rows(merger, &rows, (first, size)),
        };
        let slots = Slots::new(s, merger, len + 1, 0);
        s.when(member.eq(0), || slots.set(s.subgroup() + 1, &node));
        s.barrier();
        let sweep = Sweep { slots, len, stages: pass.policy.stages, start: tile.start, width };
        sweep.up();
        (sweep, rows, marks, node)
    };
    let lookback = Lookback::new(own, merger, pass.policy, args.board);
    lookback.run(
        summarise,
        |summary| summary.0.root(),
        |(sweep, rows, mut marks, node), around| {
            let [base, total] = around().map(|prefix| prefix.count);
            let follows = own.number().ne(0);
            sweep.spread(follows, || around().map(|prefix| prefix.counted_from(base)));
            let before = sweep.slots.get(s.subgroup());
            if merger.format.counts == Counts::Runs {
                let before = merger.only_if(follows | s.subgroup().ne(0), before.clone());
                marks = marks & !(member.eq(0) & merger.joins(&before, &node)).cast(Ty::U32);
            }

            let (lower, mut next) = ((s.u32(1) << member) - 1, before.count);
            let output = |(round, leaves): (u32, &Vec<Val<'s>>)| {
                let exists = (marks & (1 << round)).ne(0);
                let votes = s.ballot(exists, 1)[0];
                let rank = next + (votes & lower).unary(Unary::CountOnes);
                next = next + votes.unary(Unary::CountOnes);
                Output { columns: load::columns(own, leaves), rank, exists }
            };
            let compacted = Compacted { base, skipped: s.u32(0), len: args.capacity };
            compacted.write(own, &args.outputs, (0..).zip(&rows.leaves).map(output));
            s.when((own.start + tiling.tile() as u32).ge(own.end), || report_total(args, total));
        },
    );
}

/// A bit for each row of the thread that is an output, and the node of its subgroup.
type Marked<'s> = (Val<'s>, Node<'s>);

fn kept_rows<'s>(
    merger: Merger<'s, '_>,
    rows: &Loaded<'s>,
    (first, size): (Val<'s>, u32),
) -> Marked<'s> {
    let count = first.shader.subgroup_sum(rows.kept.unary(Unary::CountOnes), size);
    (rows.kept, Node { count, ..merger.leaf(&rows.row(0), first) })
}

/// The subgroup's first row starts a run, until the row before it is known. The node is right only
/// in its first thread.
fn run_starts<'s>(
    merger: Merger<'s, '_>,
    rows: &Loaded<'s>,
    (first, size): (Val<'s>, u32),
) -> Marked<'s> {
    let (s, member) = (first.shader, first.shader.subgroup_thread());
    let leaves =
        (0..rows.leaves.len() as u32).map(|at| merger.leaf(&rows.row(at), first + at * size));
    let leaves: Vec<_> = leaves.collect();
    let from_left = |word| s.subgroup_shuffle(word, (member - 1) & (size - 1));
    let mut starts = member.eq(0).cast(Ty::U32);
    for (round, leaf) in leaves.iter().enumerate() {
        // The first thread's neighbour is the last thread, a round earlier.
        let pairs = leaf.keys[0].iter().zip(&leaves[round.saturating_sub(1)].keys[0]);
        let differs = pairs.fold(s.bool(false), |differs, (&own, &earlier)| {
            differs | from_left(member.eq(size - 1).select(earlier, own)).ne(own)
        });
        starts = starts | differs.select(s.u32(1 << round), 0);
    }
    // A node counts a run even if all its rows lie past the end.
    let counted = starts & (rows.kept | member.eq(0).cast(Ty::U32));
    let count = s.subgroup_sum(counted.unary(Unary::CountOnes), size);
    let last = leaves[leaves.len() - 1].keys[0].iter().copied().map(from_left).collect();
    let keys = [leaves[0].keys[0].clone(), last];
    (starts & rows.kept, Node { count, broken: count.gt(1), keys, ..leaves[0].clone() })
}
