//! The first row of each run of equal keys.
//!
//! Each range of rows takes its first kept row for the start of a run. Where the range before it
//! ends in the same key, that row is dropped afterwards.

use std::sync::Mutex;

use zipwise_core::element::row::{self, Row};
use zipwise_core::error::Result;
use zipwise_core::lang::key::same_keys;
use zipwise_core::plan::{Columns, Keying, Steps};

use super::Work;
use super::compact::{Writer, collect};
use crate::block::Block;
use crate::schedule::{Failure, lock};

impl<P: Steps> Work<'_, P> {
    /// The kept rows whose keys differ from that of the kept row before.
    pub fn unique<K: Keying<P::Columns>>(&self, keying: &K) -> Result<Columns<P::Columns>> {
        let (source, ends) = (self.source(), Mutex::new(Vec::new()));
        let mut pieces = collect(self.rows, row::shapes::<P::Columns>(), &|range, writer| {
            let mut keys = None;
            // SAFETY: the ranges are disjoint and within the source's rows, which are the writer's kind.
            unsafe {
                source.blocks(range.clone(), &mut |block| {
                    unique_block::<P::Columns, K>(block, keying, writer, &mut keys)?;
                    writer.collector.has_room()
                })
            }?;
            lock(&ends).extend(keys.map(|keys| (range.start, keys)));
            Ok(())
        })?;
        let mut ends = lock(&ends);
        ends.sort_unstable_by_key(|&(origin, _)| origin);
        for [(_, [_, last]), (origin, [first, _])] in ends.array_windows() {
            if same_keys(last, first) {
                pieces.drop_first_from(*origin);
            }
        }
        pieces.into_columns(None)
    }
}

/// Writes the rows of `block` that start a run. `ends` are the keys of the first and of the latest
/// kept row.
///
/// # Safety
///
/// The block and the writer must be for rows of `R`.
unsafe fn unique_block<R: Row, K: Keying<R>>(
    block: &Block<'_>,
    keying: &K,
    writer: &mut Writer,
    ends: &mut Option<[K::Key; 2]>,
) -> Result<(), Failure> {
    let (mut local, mut keys, kept) = (*writer, *ends, block.kept());
    for at in (0..block.rows.len()).filter(|&at| kept.is_none_or(|kept| kept[at])) {
        // SAFETY: a kept row of the block is a valid `R`.
        let row = unsafe { R::load(block.columns(), at) };
        let own = keying.key(row).map_err(|fault| Failure(block.rows.start + at, fault))?;
        // SAFETY: the writer takes rows of `R`.
        unsafe { local.push(row, keys.is_none_or(|[_, last]| !same_keys(&last, &own))) };
        keys = Some([keys.map_or(own, |[first, _]| first), own]);
    }
    (*writer, *ends) = (local, keys);
    Ok(())
}
