//! Rows of different lengths.

use std::fmt;

use frunk::HList;
use zipwise_core::error::error;
use zipwise_core::memory::byte_len;
use zipwise_core::plan::{Input, Position, Steps};

use crate::algorithms::segments::checked_offsets;
use crate::{Array, Capture, Device, Element, ErrorKind, Result, kernel_fn};

/// Rows of different lengths in one array on a device, for a kernel to capture.
///
/// In a kernel, `row(i)` gives row `i` as a slice, and faults if there is no such row. `len` and
/// `is_empty` work there too.
///
/// ```
/// use zipwise::prelude::*;
///
/// let dev = Device::best()?;
/// let baskets = Jagged::from_rows(&dev, &[vec![3, 4], vec![], vec![5]])?;
/// let totals = indices(baskets.len()).map(kernel!(|basket: usize| {
///     let mut total = 0_u32;
///     for price in baskets.row(basket) {
///         total += *price;
///     }
///     total
/// }));
/// assert_eq!(totals.to_vec(&dev)?, [7, 0, 5]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Capture)]
pub struct Jagged<T: Element> {
    items: Array<T>,
    /// Where each row starts, and then where the last one ends.
    starts: Array<usize>,
}

impl<T: Element> Jagged<T> {
    /// Copies `rows` to `dev`. There may be none, and any may be empty.
    ///
    /// # Errors
    ///
    /// If the host or the device has no room for them.
    pub fn from_rows(dev: &Device, rows: &[Vec<T>]) -> Result<Self> {
        let mut items = with_room(rows.iter().map(Vec::len).sum())?;
        let mut starts = with_room(rows.len() + 1)?;
        starts.push(0);
        for row in rows {
            items.extend_from_slice(row);
            starts.push(items.len());
        }
        Ok(Jagged { items: dev.upload(&items)?, starts: dev.upload(&starts)? })
    }

    /// The rows `items[offsets[i]..offsets[i + 1]]`, as in a CSR matrix. `items` is on `dev`, and stays
    /// where it is. `offsets` is as for [`Segments::from_offsets`](crate::Segments::from_offsets).
    ///
    /// # Errors
    ///
    /// If the offsets do not start at 0, fall, or do not end at the length of `items`.
    ///
    /// ```
    /// use zipwise::prelude::*;
    ///
    /// let dev = Device::best()?;
    /// let baskets = Jagged::from_offsets(&dev, dev.upload(&[3, 4, 5])?, &[0_u32, 2, 2, 3])?;
    /// let sizes = indices(baskets.len()).map(kernel!(|basket: usize| baskets.row(basket).len()));
    /// assert_eq!(sizes.to_vec(&dev)?, [2, 0, 1]);
    ///
    /// let error = Jagged::from_offsets(&dev, dev.upload(&[3, 4])?, &[0_u32, 3]).unwrap_err();
    /// assert_eq!(error.kind(), ErrorKind::LengthMismatch);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn from_offsets<O, I>(dev: &Device, items: Array<T>, offsets: O) -> Result<Self>
    where
        O: Input<Step: Steps<Columns = HList![I]>>,
        I: Position,
    {
        let starts = checked_offsets(dev, O::into_step(offsets))?;
        let (end, len) = (starts.slice(starts.len() - 1..).to_vec()?[0], items.len());
        if end != len {
            let message = format_args!("the offsets end at {end}, but there are {len} items");
            return Err(error(ErrorKind::LengthMismatch, message));
        }
        Ok(Jagged { items, starts })
    }
}

#[kernel_fn(kernel_only, __faults_at_caller)]
impl<T: Element> Jagged<T> {
    pub fn row(&self, at: usize) -> &[T] {
        let end = self.starts[1..][at];
        &self.items[self.starts[at]..end]
    }
}

#[kernel_fn]
impl<T: Element> Jagged<T> {
    /// The number of rows.
    pub fn len(&self) -> usize {
        self.starts.len().wrapping_sub(1)
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

fn with_room<T: Element>(len: usize) -> Result<Vec<T>> {
    let (bytes, mut items) = (byte_len(T::SHAPE, len)?, Vec::new());
    let message = format_args!("out of host memory: asked for {bytes} bytes");
    items.try_reserve_exact(len).map_err(|_| error(ErrorKind::OutOfMemory, message))?;
    Ok(items)
}

impl<T: Element> fmt::Debug for Jagged<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Jagged").field("rows", &self.len()).field("items", &self.items).finish()
    }
}
