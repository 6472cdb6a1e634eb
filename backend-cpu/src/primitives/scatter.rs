//! The scatter. Each thread owns a share of the outputs, and goes through all the rows in order, so
//! that the highest source row wins a collision.

use std::ops::Range;

use frunk::HCons;
use rayon::prelude::*;
use zipwise_core::call::Targets;
use zipwise_core::element::row::Row;
use zipwise_core::error::Result;
use zipwise_core::plan::Steps;

use super::Work;
use super::compact::Pieces;
use super::elements::{Starts, move_elements};

/// Fewer rows are not worth waking threads for.
const PARALLEL_ROWS: usize = 1 << 16;
/// Every thread reads every index, so more threads gain nothing.
const MOST_SHARES: usize = 16;

impl<V: Row, P: Steps<Columns = HCons<u64, V>>> Work<'_, P> {
    /// Writes each kept row to the position that its first column names. One that names none is dropped.
    pub fn scatter(&self, targets: &mut Targets<'_, V>) -> Result<()> {
        let (rows, len) = (self.kept_pieces()?, targets.common_len()?);
        // SAFETY: the targets are the other columns' alone, and have `len` elements.
        unsafe { scatter(&rows, Starts(&targets.starts()), len) };
        Ok(())
    }
}

unsafe fn scatter(rows: &Pieces, outputs: Starts<'_>, len: usize) {
    let shares = match rows.rows() < PARALLEL_ROWS {
        true => 1,
        false => rayon::current_num_threads().min(MOST_SHARES),
    };
    let share = len.div_ceil(shares);
    // SAFETY: the shares are disjoint, and within the outputs.
    let write = |at: usize| unsafe { write(rows, outputs, at * share..len.min((at + 1) * share)) };
    if shares == 1 { write(0) } else { (0..shares).into_par_iter().for_each(write) }
}

/// Writes the rows that fall in `share`, which nothing else may access.
unsafe fn write(rows: &Pieces, outputs: Starts<'_>, share: Range<usize>) {
    let mut moves = Vec::new();
    for piece in &rows.list {
        let mut columns = rows.columns(piece);
        let Some((8, indices)) = columns.next() else { panic!("the first column is a `u64`") };
        let mut own = 0;
        moves.resize(moves.len().max(piece.len), (0, 0));
        for (row, index) in indices.as_chunks::<8>().0.iter().enumerate() {
            // SAFETY: a `u64` has no padding.
            let index =
                u64::from_ne_bytes(index.map(|byte| unsafe { byte.assume_init() })) as usize;
            moves[own] = (row, index);
            own += usize::from(index.wrapping_sub(share.start) < share.len());
        }
        for ((size, bytes), &start) in columns.zip(outputs.get()) {
            let moves = moves[..own].iter().copied();
            // SAFETY: the rows are the piece's, and the positions are within the share.
            unsafe { move_elements(size, (bytes.as_ptr().cast(), start), moves) };
        }
    }
}
