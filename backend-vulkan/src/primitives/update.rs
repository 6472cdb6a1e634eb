//! Writes the columns that are updated in place. A primitive that may compute a row more than once
//! leaves this to the end.

use zipwise_core::error::Result;

use super::row_work;
use crate::launch::{Call, Pass, Tile};
use crate::tuning::Tiling;

pub(super) fn update(call: &Call) -> Result<()> {
    if call.program().row.updates.is_empty() || call.rows == 0 {
        return Ok(());
    }
    let tiling = Tiling { run: 1, ..row_work(call, 0).independent(1, call.gpu.limits()) };
    call.launcher(Update(tiling)).quiet().run(call.rows, &())?;
    call.check()
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Update(Tiling);

impl Pass for Update {
    const NAME: &'static str = "update";
    type Args<'a> = ();

    fn tiling(&self) -> Tiling {
        self.0
    }

    fn write<'s>(&self, tile: &Tile<'s, '_>, (): ()) {
        let item = tile.start + tile.s.thread();
        tile.s.when(item.lt(tile.end), || {
            let mut source = tile.context.source(item, 1);
            source.next_row();
            source.store_updates();
        });
    }
}
