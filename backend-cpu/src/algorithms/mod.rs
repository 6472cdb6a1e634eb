//! Compaction, scans, the sort, histograms and scatter.

mod histogram;
mod pieces;
mod prefix;
mod scan;
mod scatter;
mod sort;
mod unique;

pub use histogram::histogram;
pub use pieces::{Pieces, compact};
pub use scan::{PerRun, scan, scan_filtered, scan_runs};
pub use scatter::scatter;
pub use sort::sort;
pub use unique::unique;

/// The first element of each of some columns.
#[derive(Clone, Copy)]
struct Columns<'a>(&'a [*mut u8]);

// SAFETY: threads write disjoint rows, of elements that are `Send` and `Sync`.
unsafe impl Sync for Columns<'_> {}

impl<'a> Columns<'a> {
    fn starts(&self) -> &'a [*mut u8] {
        self.0
    }
}

/// For each pair of `moves`, copies the element at the first position in one column to the second
/// position in another. Elements have `size` bytes.
///
/// # Safety
///
/// Each source must be valid to read and each target to write, and they must not overlap.
unsafe fn move_elements(
    size: usize,
    (from, to): (*const u8, *mut u8),
    moves: impl Iterator<Item = (usize, usize)>,
) {
    // SAFETY: the caller's promise.
    let one = |size: usize, (source, target): (usize, usize)| unsafe {
        from.add(source * size).copy_to_nonoverlapping(to.add(target * size), size);
    };
    // A constant size makes each copy one instruction.
    match size {
        1 => moves.for_each(|pair| one(1, pair)),
        2 => moves.for_each(|pair| one(2, pair)),
        4 => moves.for_each(|pair| one(4, pair)),
        8 => moves.for_each(|pair| one(8, pair)),
        16 => moves.for_each(|pair| one(16, pair)),
        _ => moves.for_each(|pair| one(size, pair)),
    }
}
