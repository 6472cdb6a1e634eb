//! A map over the cells of a grid, whose rows read tables by their position.
//!
//! A *band* is a few lines, and a thread takes one column of it. Its rows then share their `x`, and the
//! reads that they have in common.

use zipwise_core::error::Result;

use super::{Map, Shares, compute, edges, one_row};
use crate::launch::{Launcher, MAX_PIECE_ROWS, Tile, arguments};
use crate::runtime::Walk;
use crate::spirv::Val;
use crate::tuning::Tiling;

arguments! {
    pub(crate) struct Columns => ColumnVals {
        /// The rows of a line, or of the piece if those are fewer, and the reciprocal of that.
        pitch: u32,
        reciprocal: u32,
    }
}

pub(super) fn launch(launcher: &Launcher<Map>) -> Result<()> {
    let (call, Tiling { threads, runs, .. }) = (launcher.call, launcher.pass.0.tiling);
    let width = call.params[call.traced.widths[0] as usize].max(1);
    // Of one long line, each thread has only one row.
    let max_rows =
        (launcher.max_groups() as usize * threads as usize).min(MAX_PIECE_ROWS / runs as usize);
    let faulted = || call.check();
    let walk = Walk { granule: 1, max_rows, ..launcher.tiles(call.rows, &faulted) };
    call.gpu.walk_in_runs(&walk, Some(1), &mut |piece| {
        let (rows, pitch) = (piece.rows as u32, width.min(piece.rows as u32));
        let columns = (rows.div_ceil(pitch * runs) * pitch).min(rows);
        let bands = Some(Columns { pitch, reciprocal: u32::MAX / pitch });
        launcher.dispatch(
            piece,
            0,
            columns.div_ceil(threads),
            &Shares { bands, ..Shares::default() },
        )
    })
}

pub(super) fn write<'s>(tile: &Tile<'s, '_>, ColumnVals { pitch, reciprocal }: ColumnVals<'s>) {
    let Tile { s, context, end, tiling: Tiling { runs: lines, .. }, .. } = *tile;
    context.rank_faults_by_run(1);
    let (band, x) = s.global_thread().div_rem(pitch, reciprocal);
    let top = band * (pitch * lines) + x;
    let edge_row = |top: Val<'s>, line: Val<'s>| {
        let item = top + line * pitch;
        s.when(item.lt(end), || one_row(context, item));
    };

    let is_done = s.var(top.ge(end));
    s.when((top + pitch * (lines - 1)).lt(end), || {
        let mut sources = vec![context.source(top, 1)];
        for line in 1..lines {
            sources.push(context.source(top + pitch * line, 1).below(&sources[0], line));
        }
        let (inside, sources): (Vec<_>, _) = sources
            .into_iter()
            .map(|source| source.interior().unwrap_or((s.bool(true), source)))
            .unzip();
        let inside = inside.into_iter().fold(s.bool(true), |all, inside| all & inside);
        s.when(inside, || compute(context, sources, false));
        is_done.set(inside);
    });
    edges::finish(tile, !is_done.get(), (top, lines), edge_row);
}
