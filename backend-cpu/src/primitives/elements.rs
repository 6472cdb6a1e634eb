//! Columns in host memory, as threads share them.

use zipwise_core::element::row::{self, Row};
use zipwise_core::error::Result;
use zipwise_core::memory::RawArray;
use zipwise_core::plan::Columns;

/// The first element of each of some columns.
#[derive(Clone, Copy)]
pub(super) struct Starts<'a>(pub(super) &'a [*mut u8]);

// SAFETY: threads write disjoint rows, of elements that are `Send` and `Sync`.
unsafe impl Sync for Starts<'_> {}

impl<'a> Starts<'a> {
    pub(super) fn get(&self) -> &'a [*mut u8] {
        self.0
    }
}

/// `len` new rows, which `write` fills.
///
/// # Safety
///
/// Unless it fails, `write` must write every row.
pub(super) unsafe fn new_columns<R: Row>(
    len: usize,
    write: impl FnOnce(Starts<'_>) -> Result<()>,
) -> Result<Columns<R>> {
    let arrays = row::shapes::<R>().into_iter().map(|shape| RawArray::on_host(shape, len));
    let arrays = arrays.collect::<Result<_>>()?;
    // SAFETY: the caller's `write` fills them, with valid rows.
    unsafe { Columns::written((arrays, len), false, |targets| write(Starts(&targets.starts()))) }
}

/// Writes `rows` to `columns`, from element `first` on. As parameters, the two are known not to alias.
///
/// # Safety
///
/// Those elements must be valid to write, in a column of each of the row's types.
#[inline(never)]
pub(super) unsafe fn store_rows<R: Row>(rows: &[R], columns: &[*mut u8], first: usize) {
    for (at, &row) in rows.iter().enumerate() {
        // SAFETY: the caller vouches for the element.
        unsafe { R::store(row, columns, first + at) };
    }
}

/// For each pair of `moves`, copies the element at the first position in one column to the second
/// position in another. Elements have `size` bytes.
///
/// # Safety
///
/// Each source must be valid to read and each target to write, and they must not overlap.
pub(super) unsafe fn move_elements(
    size: usize,
    (from, to): (*const u8, *mut u8),
    moves: impl Iterator<Item = (usize, usize)>,
) {
    // SAFETY: the caller vouches for both elements of each pair.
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
