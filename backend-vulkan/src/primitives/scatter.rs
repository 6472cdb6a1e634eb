//! The scatter, in which the highest source row wins a collision.
//!
//! Most scatters have no collision, so the first row to reach a position marks it and writes at once.
//! A later one marks it as *contested*. If any did, a second pass raises the *claim* of each contested
//! position to the stamp of every row that names it, and a third writes the rows whose stamps are
//! left. The marks are bits, which stay in a cache where the outputs do not.
//!
//! The claims take no more memory than the outputs, so narrow outputs are served in up to four
//! *windows*.

use zipwise_core::call::{Job, Operand};
use zipwise_core::error::Result;
use zipwise_core::ir::Ty;

use super::columns::{allocate, with_outputs};
use super::row_work;
use super::update::update;
use crate::launch::{Call, Pass, Region, Tile, View, arguments};
use crate::runtime::{Access, Gpu};
use crate::spirv::{Opcode, Place, Val};
use crate::tuning::Tiling;
use crate::workgroup::load::{self, Row};

/// A window has at least this many positions, so that small outputs need only one.
const SMALLEST_WINDOW: usize = 1 << 12;
/// The most rows of a thread. More would put the writes of neighbouring threads far apart.
const RUN: u32 = 4;
/// Neighbouring positions have their marks in this many different words, so that their atomics do not
/// wait for each other.
const MARK_SPREAD: u32 = 128;

impl Gpu {
    /// Writes each kept row of `job` to the position that its first column, a `U64`, names. There
    /// is one of `outputs` for each other column, and a row must fault if it is outside them.
    pub fn scatter(&self, job: &Job, outputs: &[Operand]) -> Result<()> {
        let call = Call::new(self, job)?;
        if call.rows == 0 {
            return Ok(());
        }
        let sizes = call.output_sizes().into_iter().skip(1);
        with_outputs(self, outputs, sizes, Access::Update, |outputs| scatter(&call, outputs))?;
        update(&call)
    }
}

fn scatter(call: &Call, outputs: &[Region]) -> Result<()> {
    let (len, row_bytes) = (outputs[0].len, outputs.iter().map(|output| output.size).sum::<u32>());
    let window = (len * row_bytes.min(4) as usize).div_ceil(4).max(SMALLEST_WINDOW).min(len);
    let mark_words = window.div_ceil(32).next_multiple_of(MARK_SPREAD as usize);
    let (claims, marks) =
        (allocate(call.gpu, 4, window)?, allocate(call.gpu, 4, 2 * mark_words + 1)?);
    let part =
        |at: usize, len| Region { buffer: &marks, offset: 4 * at * mark_words, size: 4, len };

    let mut tiling = row_work(call, 8 + row_bytes).independent(1, call.gpu.limits());
    tiling.run = tiling.run.min(RUN);
    let launcher = call.launcher(Scatter(tiling));

    // Even empty outputs get a pass, in which every kept row faults.
    for start in (0..len.max(1)).step_by(window.max(1)) {
        let walker = if start + window >= len { launcher } else { launcher.quiet() };
        // The source row whose stamp is 1. The marks start afresh when the stamps run out.
        let mut origin = None;
        walker.walk(call.rows, |piece| {
            let fits = |origin: &usize| piece.first + piece.rows - origin <= u32::MAX as usize;
            if origin.filter(fits).is_none() {
                part(0, 2 * mark_words + 1).fill(0)?;
                origin = None;
            }
            let stamp = (piece.first - *origin.get_or_insert(piece.first)) as u32 + 1;
            let args = |round: Round| ScatterArgs {
                round: round as u32,
                start,
                len: window.min(len - start),
                stamp,
                reached: part(0, mark_words),
                contested: part(1, mark_words),
                any_contested: part(2, 1),
                claims: Region::of(&claims, 4, window),
                outputs,
            };
            launcher.awaited().launch(piece, &args(Round::Mark))?;
            launcher.awaited().launch(piece, &args(Round::Claim))?;
            launcher.launch(piece, &args(Round::Settle))
        })?;
        call.check()?;
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Scatter(Tiling);

/// The passes share one shader, since most of it computes the rows.
#[derive(Clone, Copy)]
enum Round {
    Mark,
    Claim,
    Settle,
}

arguments! {
    struct ScatterArgs<'a> => ScatterVals {
        round: u32,
        /// The window.
        start: usize,
        len: usize,
        /// That of the piece's first row.
        stamp: u32,
        /// The marks.
        reached: Region<'a>,
        contested: Region<'a>,
        any_contested: Region<'a>,
        /// Garbage but where a position is contested.
        claims: Region<'a>,
        outputs: &'a [Region<'a>],
    }
}

impl Pass for Scatter {
    const NAME: &'static str = "scatter";
    type Args<'a> = ScatterArgs<'a>;

    fn tiling(&self) -> Tiling {
        self.0
    }

    fn write<'s>(&self, tile: &Tile<'s, '_>, args: ScatterVals<'s>) {
        let (s, any_contested) = (tile.s, args.any_contested.word(tile.s.u32(0), 0));
        let (is_first, goes_on) = (args.round.eq(Round::Mark as u32), s.var(s.bool(true)));
        s.when(!is_first, || goes_on.set(any_contested.get().ne(0)));
        s.when(goes_on.get(), || {
            // All marks are asked for first, so that they are on their way together.
            let ask = |row: Row<'s>| {
                let within = row.leaves[0].cast(Ty::U64) - args.start;
                let (counts, marked) = (row.kept & within.lt(args.len), s.var(s.bool(false)));
                let within = within.cast(tile.index);
                let reach = || marked.set(set_mark(args.reached, within));
                s.when(counts, || {
                    s.branch(is_first, reach, || marked.set(has_mark(args.contested, within)))
                });
                (Row { kept: counts, ..row }, within, marked)
            };
            let asked: Vec<_> = load::rows(tile).into_iter().map(ask).collect();
            let collided = s.var(s.bool(false));
            for (item, (row, within, marked)) in tile.items().zip(asked) {
                let writes = s.var(row.kept & is_first & !marked.get());
                collided.set(collided.get() | (is_first & marked.get()));
                s.when(marked.get(), || writes.set(contest(&args, within, args.stamp + item)));
                s.when(writes.get(), || {
                    let columns =
                        args.outputs.iter().zip(load::columns(tile, &row.leaves).split_off(1));
                    columns.for_each(|(view, words)| view.store(row.leaves[0], &words));
                });
            }
            s.when(collided.get(), || {
                s.when(any_contested.get_atomically().eq(0), || {
                    any_contested.set_atomically(s.u32(1))
                });
            });
        });
    }
}

/// This round's work for a row whose position others name too. Gives whether the row has won it.
fn contest<'s>(args: &ScatterVals<'s>, position: Val<'s>, stamp: Val<'s>) -> Val<'s> {
    let (s, claim) = (stamp.shader, args.claims.word(position, 0));
    let (is, has_won) = (|round: Round| args.round.eq(round as u32), s.var(s.bool(false)));
    s.when(is(Round::Mark), || {
        s.when(!has_mark(args.contested, position), || {
            s.when(!set_mark(args.contested, position), || claim.set(s.u32(0)));
        });
    });
    s.when(is(Round::Claim), || _ = claim.atomic(Opcode::AtomicUMax, stamp));
    s.when(is(Round::Settle), || has_won.set(claim.get().eq(stamp)));
    has_won.get()
}

/// The word that has the mark of a position, and its bit.
fn mark<'s>(marks: View<'s>, position: Val<'s>) -> (Place<'s>, Val<'s>) {
    let line = position >> MARK_SPREAD.ilog2();
    let word = (line >> 5 << MARK_SPREAD.ilog2()) | (position & (MARK_SPREAD - 1));
    (marks.word(word, 0), position.shader.u32(1) << line.cast(Ty::U32))
}

fn has_mark<'s>(marks: View<'s>, position: Val<'s>) -> Val<'s> {
    let (word, bit) = mark(marks, position);
    (word.get_atomically() & bit).ne(0)
}

/// Gives whether the position had the mark already.
fn set_mark<'s>(marks: View<'s>, position: Val<'s>) -> Val<'s> {
    let (word, bit) = mark(marks, position);
    (word.atomic(Opcode::AtomicOr, bit) & bit).ne(0)
}
