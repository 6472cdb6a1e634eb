//! The scatter, in which the highest source row wins a collision.
//!
//! Each position of the outputs has a *claim*. One pass raises it to the stamp of every row that
//! names the position, and a second writes the rows whose stamps are left. The claims take no more
//! memory than the outputs, so narrow outputs are served in up to four *windows*.

use zipwise_core::call::{Job, Operand};
use zipwise_core::error::Result;
use zipwise_core::ir::Ty;

use super::region::{Region, allocate, halves, with_outputs};
use super::rows::{self, Row};
use super::step::{Spec, Step, Tile};
use super::tiling::Work;
use crate::kernel::{Call, Stage};
use crate::runtime::{Access, Gpu};
use crate::spirv::{Opcode, Val};

/// A window has at least this many positions, so that small outputs need only one.
const SMALLEST_WINDOW: usize = 1 << 12;
/// The most rows of a thread. More would put the writes of neighbouring threads far apart.
const RUN: u32 = 4;

impl Gpu {
    /// Writes each kept row of `job` to the position that its first column, a `U64`, names. There
    /// is one of `outputs` for each other column, and a row must fault if it is outside them.
    pub fn scatter(&self, job: &Job, outputs: &[Operand]) -> Result<()> {
        let call = Call::new(self, job)?;
        if job.args.rows == 0 {
            return Ok(());
        }
        let sizes = call.traced.program.outputs[1..].iter().map(|layout| layout.size);
        with_outputs(self, outputs, sizes, Access::Update, |outputs| scatter(&call, job, outputs))?;
        rows::update(&call)
    }
}

fn scatter(call: &Call, job: &Job, outputs: &[Region]) -> Result<()> {
    let (gpu, lanes) = (call.gpu, call.columns());
    let (len, row_bytes) = (outputs[0].len, outputs.iter().map(|output| output.size).sum::<u32>());
    let window = (len * row_bytes.min(4) as usize).div_ceil(4).max(SMALLEST_WINDOW).min(len);
    let claims = allocate(gpu, 4, window)?;
    let regions = [&[Region::of(&claims, 4, window)], outputs].concat();

    let mut tiling = Work::of_rows(call, &lanes, 8 + row_bytes).independent(1, gpu.limits());
    tiling.run = tiling.run.min(RUN);
    let spec = |name, awaited| Spec {
        name,
        tiling,
        source: Some(&lanes),
        regions: &regions,
        far: regions.iter().any(Region::is_far),
        choices: &[],
        words: 5,
        stage: Stage::default(),
        awaited,
    };
    let claim = Step::new(call, spec("claim", true), claim)?;
    let write = Step::new(call, spec("scatter", false), write)?;

    // Even empty outputs get a pass, in which every kept row faults.
    for start in (0..len.max(1)).step_by(window.max(1)) {
        let ([start0, start1], [len0, len1]) =
            (halves(start as u64), halves(window.min(len - start) as u64));
        // The source row whose stamp is 1. Claims start afresh when the stamps run out.
        let mut origin = None;
        claim.walk(call.rows, job.progress.filter(|_| start + window >= len), |piece| {
            let fits = |origin: &usize| piece.first + piece.rows - origin <= u32::MAX as usize;
            if origin.filter(fits).is_none() {
                regions[0].spans().try_for_each(|span| gpu.fill(span, 0))?;
                origin = None;
            }
            let stamp = (piece.first - *origin.get_or_insert(piece.first)) as u32 + 1;
            let words = [start0, start1, len0, len1, stamp];
            claim.launch(piece, &words)?;
            write.launch(piece, &words)
        })?;
        call.check()?;
    }
    Ok(())
}

/// Visits this thread's rows that fall in the window, with the position there and the stamp. The
/// step's words are the window's start and length, and the stamp of the piece's first row.
fn for_each_row<'s>(tile: &Tile<'s, '_>, visit: impl Fn(&Row<'s>, Val<'s>, Val<'s>)) {
    for (item, row) in tile.items().zip(rows::of_tile(tile)) {
        let within = row.leaves[0].cast(Ty::U64) - tile.wide_word(0);
        let visit = || visit(&row, within, tile.word(4) + item);
        tile.s.when(row.kept & within.lt(tile.wide_word(2)), visit);
    }
}

fn claim(tile: &Tile) {
    for_each_row(tile, |_, within, stamp| {
        tile.views[0].word(within, 0).atomic(Opcode::AtomicUMax, stamp);
    });
}

fn write(tile: &Tile) {
    for_each_row(tile, |row, within, stamp| {
        tile.s.when(tile.views[0].word(within, 0).get().eq(stamp), || {
            let columns = tile.views.iter().zip(rows::columns(tile, &row.leaves)).skip(1);
            columns.for_each(|(view, words)| view.store(row.leaves[0], &words));
        });
    });
}
