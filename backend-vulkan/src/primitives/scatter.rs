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
use crate::launch::{Call, Launcher, Pass, Region, Tile, View, arguments};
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
    let launchers = [Round::Mark, Round::Claim, Round::Settle].map(|round| Launcher {
        awaited: round != Round::Settle,
        ..call.launcher(Scatter { tiling, round })
    });

    // Even empty outputs get a pass, in which every kept row faults.
    for start in (0..len.max(1)).step_by(window.max(1)) {
        let walker = if start + window >= len { launchers[0] } else { launchers[0].quiet() };
        // The source row whose stamp is 1. The marks start afresh when the stamps run out.
        let mut origin = None;
        walker.walk(call.rows, |piece| {
            let fits = |origin: &usize| piece.first + piece.rows - origin <= u32::MAX as usize;
            if origin.filter(fits).is_none() {
                part(0, 2 * mark_words + 1).fill(0)?;
                origin = None;
            }
            let args = ScatterArgs {
                start,
                len: window.min(len - start),
                stamp: (piece.first - *origin.get_or_insert(piece.first)) as u32 + 1,
                reached: part(0, mark_words),
                contested: part(1, mark_words),
                any_contested: part(2, 1),
                claims: Region::of(&claims, 4, window),
                outputs,
            };
            launchers.iter().try_for_each(|launcher| launcher.launch(piece, &args))
        })?;
        call.check()?;
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Scatter {
    tiling: Tiling,
    round: Round,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Round {
    Mark,
    Claim,
    Settle,
}

arguments! {
    struct ScatterArgs<'a> => ScatterVals {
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
        self.tiling
    }

    fn write<'s>(&self, tile: &Tile<'s, '_>, args: ScatterVals<'s>) {
        let (s, any_contested) = (tile.s, args.any_contested.word(tile.s.u32(0), 0));
        let store = |row: &Row<'s>| {
            let columns = args.outputs.iter().zip(load::columns(tile, &row.leaves).split_off(1));
            columns.for_each(|(view, words)| view.store(row.leaves[0], &words));
        };
        let claim = |within| args.claims.word(within, 0);
        if self.round == Round::Mark {
            let collided = s.var(s.bool(false));
            for_marked(
                tile,
                &args,
                |within| set_mark(args.reached, within),
                |row, within, _, was_reached| {
                    let contest = || {
                        collided.set(s.bool(true));
                        let is_first = !has_mark(args.contested, within);
                        s.when(is_first, || {
                            s.when(!set_mark(args.contested, within), || {
                                claim(within).set(s.u32(0))
                            });
                        });
                    };
                    s.branch(was_reached, contest, || store(row));
                },
            );
            return s.when(collided.get(), || {
                s.when(any_contested.get_atomically().eq(0), || {
                    any_contested.set_atomically(s.u32(1))
                });
            });
        }
        s.when(any_contested.get().ne(0), || {
            for_marked(
                tile,
                &args,
                |within| has_mark(args.contested, within),
                |row, within, stamp, is_contested| {
                    s.when(is_contested, || match self.round {
                        Round::Claim => _ = claim(within).atomic(Opcode::AtomicUMax, stamp),
                        _ => s.when(claim(within).get().eq(stamp), || store(row)),
                    });
                },
            );
        });
    }
}

/// Visits this thread's rows that fall in the window, with the position there, the stamp, and what
/// `mark` gave for the position. All marks are asked for first, so that they are on their way together.
fn for_marked<'s>(
    tile: &Tile<'s, '_>,
    args: &ScatterVals<'s>,
    mark: impl Fn(Val<'s>) -> Val<'s>,
    visit: impl Fn(&Row<'s>, Val<'s>, Val<'s>, Val<'s>),
) {
    let (s, rows) = (tile.s, load::rows(tile));
    let ask = |row: &Row<'s>| {
        let within = row.leaves[0].cast(Ty::U64) - args.start;
        let (counts, marked) = (row.kept & within.lt(args.len), s.var(s.bool(false)));
        s.when(counts, || marked.set(mark(within.cast(tile.index))));
        (counts, within.cast(tile.index), marked)
    };
    let asked: Vec<_> = rows.iter().map(ask).collect();
    for ((row, item), (counts, within, marked)) in rows.iter().zip(tile.items()).zip(asked) {
        s.when(counts, || visit(row, within, args.stamp + item, marked.get()));
    }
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
