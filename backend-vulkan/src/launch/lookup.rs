//! Fills the table in which a program looks up a costly function of a narrow number.

use zipwise_core::error::Result;

use super::{Call, Launcher, Pass, Tile};
use crate::runtime::{Access, Buffer, Lane};
use crate::tuning::Tiling;

/// Writes the rows of `call`, which has one output and cannot fault, to `table`.
pub(super) fn fill(call: &Call, table: &Buffer) -> Result<()> {
    let lanes = &[Lane::device(table, 0, call.program().outputs[0].size as usize, Access::Write)];
    Launcher { lanes, ..call.launcher(Fill) }.awaited().run(call.rows, &())
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Fill;

impl Pass for Fill {
    const NAME: &'static str = "fill lookup table";
    type Args<'a> = ();

    /// Every device has workgroups of this size.
    fn tiling(&self) -> Tiling {
        Tiling { threads: 128, run: 1, runs: 1 }
    }

    fn write<'s>(&self, tile: &Tile<'s, '_>, (): ()) {
        let (context, item) = (tile.context, tile.start + tile.s.thread());
        tile.s.when(item.lt(tile.end), || {
            let (results, _) = context.source(item, 1).next_row();
            context.lane(0, &context.program().outputs[0], item, 1).store([results]);
        });
    }
}
