//! How a tile of a scan writes its outputs, which are the regions after the first.

use zipwise_core::ir::Ty;

use crate::algorithms::exchange::{Exchange, padded, spread};
use crate::algorithms::step::Tile;
use crate::algorithms::words::concatenate;
use crate::spirv::{Array, Val};

/// Larger elements fill whole sectors of memory by themselves, and are not exchanged.
const LARGEST_EXCHANGED: u32 = 16;
/// Memory is fastest if this many neighbouring threads write from a multiple of it on.
const ALIGNMENT: u32 = 32;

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

/// The shared memory that [`compacted`] needs.
pub(super) fn shared_words(tile: &Tile) -> u32 {
    if tile.tiling.run > 1 { padded(tile.tiling.tile() as u32) } else { 1 }
}

/// Writes the tile's `total` outputs from `base` on, and drops those outside `0..len`. Both are
/// `U64`s, and `base` may be -1.
pub(super) fn compacted<'s>(
    tile: &Tile<'s, '_>,
    outputs: &[Output<'s>],
    shared: Array<'s>,
    base: Val<'s>,
    total: Val<'s>,
    len: Val<'s>,
) {
    let (s, threads, items) = (tile.s, tile.tiling.threads, tile.tiling.tile() as u32);
    let skipped = (base + 1).eq(0).cast(Ty::U32).min(total);
    let room = len - (base + skipped.cast(Ty::U64)).min(len);
    let written = (total - skipped).cast(Ty::U64).min(room).cast(Ty::U32);
    let fits = |rank: Val<'s>| (rank - skipped).lt(written);

    // After the exchange, this thread has every `threads`th rank. They are rotated for alignment, so
    // the first may wrap around. The others differ by constants, in memory too.
    let second = s.thread() + threads - (base.cast(Ty::U32) & (ALIGNMENT.min(threads) - 1));
    let first = (second - threads) & (items - 1);
    let steps = (0..outputs.len() as u32 - 1).map(|at| at * threads);
    let ranks: Vec<_> = [(first, 0)].into_iter().chain(steps.map(|step| (second, step))).collect();
    let slot = |&(rank, step): &(Val<'s>, u32)| match step % 32 {
        0 => spread(rank) + (step + step / 32),
        _ => spread(rank + step),
    };
    let exchange = Exchange {
        words: shared,
        sent: outputs.iter().map(|output| (spread(output.rank), output.exists)).collect(),
        received: ranks.iter().map(slot).collect(),
    };

    for (column, view) in tile.views[1..].iter().enumerate() {
        let view = view.skip(base);
        let elements: Vec<_> = outputs.iter().map(|row| row.columns[column].clone()).collect();
        if tile.tiling.run > 1 && view.size <= LARGEST_EXCHANGED {
            let [first, second] = [first, second].map(|rank| view.skip(rank));
            let views = [first].into_iter().chain(std::iter::repeat(second));
            for ((words, &(rank, step)), view) in
                exchange.pass(&elements).iter().zip(&ranks).zip(views)
            {
                s.when(fits(rank + step), || view.store(s.u32(step), words));
            }
        } else {
            for (words, output) in elements.iter().zip(outputs) {
                s.when(output.exists & fits(output.rank), || view.store(output.rank, words));
            }
        }
    }
}
