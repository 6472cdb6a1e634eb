//! How a tile of a scan writes its outputs, which are the regions after the first.

use zipwise_core::ir::Ty;

use crate::algorithms::step::Tile;
use crate::algorithms::words::concatenate;
use crate::spirv::Val;

/// What one item writes.
pub(super) struct Output<'s> {
    pub(super) columns: Vec<Vec<Val<'s>>>,
    /// Its position among the tile's outputs, if those are compacted.
    pub(super) rank: Val<'s>,
    pub(super) exists: Val<'s>,
}

/// Writes each output at the position of its item, unless the `U64` `len` is 0.
pub(super) fn in_place<'s>(tile: &Tile<'s, '_>, outputs: &[Output<'s>], len: Val<'s>) {
    let (s, run) = (tile.s, tile.tiling.run);
    let write = |whole: bool| {
        for (item, outputs) in tile.items().step_by(run as usize).zip(outputs.chunks(run as usize))
        {
            for (column, view) in tile.views[1..].iter().enumerate() {
                let view = view.skip(tile.position(item));
                let elements = outputs.iter().map(|output| &output.columns[column][..]);
                if whole {
                    view.in_runs_of(run).store(s.u32(0), &concatenate(view.size, elements));
                    continue;
                }
                for (at, words) in (0..).zip(elements) {
                    s.when((item + at).lt(tile.end), || view.store(s.u32(at), words));
                }
            }
        }
    };
    let whole = (tile.start + tile.tiling.tile() as u32).le(tile.end) & s.bool(run > 1);
    s.when(len.ne(0), || s.branch(whole, || write(true), || write(false)));
}

/// Writes each output at `base` plus its rank, if that is in `0..len`. Both are `U64`s, and `base` may
/// be -1.
///
/// Each thread writes its own outputs. On an H200 that took 0.48 ms for 2^28 `u32`s of which half
/// were kept, and lining them up in shared memory first took 0.55 to 0.70 ms.
pub(super) fn compacted<'s>(
    tile: &Tile<'s, '_>,
    outputs: &[Output<'s>],
    base: Val<'s>,
    len: Val<'s>,
) {
    let skipped = (base + 1).eq(0).cast(Ty::U32);
    let room = len - (base + skipped.cast(Ty::U64)).min(len);
    let room = room.min(tile.tiling.tile() as u32).cast(Ty::U32);
    let views: Vec<_> = tile.views[1..].iter().map(|view| view.skip(base)).collect();
    for Output { columns, rank, exists } in outputs {
        tile.s.when(*exists & (*rank - skipped).lt(room), || {
            views.iter().zip(columns).for_each(|(view, words)| view.store(*rank, words));
        });
    }
}
