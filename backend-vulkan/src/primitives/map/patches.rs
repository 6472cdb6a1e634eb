//! A map whose rows read tables by their position.
//!
//! The rows are seen as lines of one length, and a workgroup takes a rectangle of them. Neighbouring
//! threads have neighbouring rows, so their reads fall in the same cache lines. A thread has a row in
//! each of several lines, and all their reads are under way together.

use zipwise_core::error::Result;
use zipwise_core::ir::passes::Line;

use super::{Map, Shares, compute, one_row};
use crate::launch::{Launcher, MAX_PIECE_ROWS, Tile, arguments};
use crate::runtime::Walk;
use crate::tuning::Tiling;
use crate::tuning::map::{Patch, SQUAD};

arguments! {
    pub(crate) struct Lines => LinesVals {
        /// The rows of a line.
        pitch: u32,
        /// The workgroups along a line, and the reciprocal of that.
        across: u32,
        reciprocal: u32,
    }
}

pub(super) fn launch(launcher: &Launcher<Map>, patch: Patch) -> Result<()> {
    let (call, tiling) = (launcher.call, launcher.pass.0.tiling);
    let line = call.traced.pattern.line.map_or(0, |line| match line {
        Line::Param(word) => call.params[word as usize],
        Line::Fixed(length) => length.try_into().unwrap_or(0),
    });
    let max_rows = (launcher.max_groups() as usize * tiling.tile()).min(MAX_PIECE_ROWS);
    let faulted = || call.check();
    let walk = Walk { granule: 1, max_rows, ..launcher.tiles(call.rows, &faulted) };
    call.gpu.walk_in_runs(&walk, (patch.squad_width == SQUAD).then_some(1), &mut |piece| {
        let (pitch, [across, down]) =
            patch.cover(tiling, piece.rows as u32, line, call.gpu.limits());
        let patches = Some(Lines { pitch, across, reciprocal: u32::MAX / across });
        launcher.dispatch(piece, 0, across * down, &Shares { patches, ..Shares::default() })
    })
}

pub(super) fn write<'s>(tile: &Tile<'s, '_>, lines: LinesVals<'s>, patch: Patch) {
    let Tile { s, context, end, tiling: Tiling { runs: turns, .. }, .. } = *tile;
    let (LinesVals { pitch, across, reciprocal }, Patch { width, squad_width }) = (lines, patch);
    context.rank_faults_by_run(1);

    let (squad, member) = (s.thread() / SQUAD, s.thread() % SQUAD);
    let (squads_across, squad_height) = (width / squad_width, SQUAD / squad_width);
    let (down, along) = s.group().div_rem(across, reciprocal);
    let x = along * width + squad % squads_across * squad_width + member % squad_width;
    let y = down * patch.height(tile.tiling)
        + (squad / squads_across * squad_height + member / squad_width) * turns;
    let item = |turn| (y + turn) * pitch + x;

    let slowly = || {
        s.for_each_rolled(turns, |turn| {
            s.when(item(turn).lt(end), || one_row(context, item(turn)))
        });
    };
    s.when(x.lt(pitch), || {
        if turns == 1 && context.traced.interior.is_none() {
            return s.when(item(s.u32(0)).lt(end), || one_row(context, item(s.u32(0))));
        }
        let done = s.var(s.bool(false));
        s.when(item(s.u32(turns - 1)).lt(end), || {
            let sources = (0..turns).map(|turn| context.source(item(s.u32(turn)), 1));
            let (inside, sources): (Vec<_>, _) =
                sources.map(|source| source.interior().unwrap_or((s.bool(true), source))).unzip();
            let inside = inside.into_iter().fold(s.bool(true), |all, inside| all & inside);
            s.when(inside, || compute(context, sources, false));
            done.set(inside);
        });
        s.when(!done.get(), slowly);
    });
}
