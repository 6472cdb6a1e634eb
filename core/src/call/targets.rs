//! Where a call writes.

use std::marker::PhantomData;

use smallvec::SmallVec;

use super::Operand;
use crate::element::row::Row;
use crate::error::{ErrorKind, Result, error};
use crate::memory::bind::{Binder, Data};
use crate::memory::shape::Shape;
use crate::plan::outputs::Destinations;
use crate::plan::{Columns, RawArrays, View};

/// How outputs stand to the rows of a plan.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    /// Each has an element for each source row, and the shape of the inputs.
    RowByRow,
    /// They may have any lengths.
    Freely,
}

/// A column for each column of `R`, on the host or the call's device, that nothing
/// else accesses.
pub struct Targets<'a, R> {
    pub(super) columns: SmallVec<[Data<'a>; 4]>,
    pub(super) len: usize,
    row: PhantomData<&'a mut R>,
}

impl<'a, R> Targets<'a, R> {
    /// # Safety
    ///
    /// `columns` must be such columns, of at least `len` consecutive elements.
    pub(super) unsafe fn new(columns: SmallVec<[Data<'a>; 4]>, len: usize) -> Self {
        Targets { columns, len, row: PhantomData }
    }

    /// The length that all columns share.
    pub fn common_len(&self) -> Result<usize> {
        let len = self.columns.first().map_or(0, Data::len);
        let other = self.columns.iter().map(Data::len).enumerate().find(|&(_, other)| other != len);
        other.map_or(Ok(len), |(at, other)| {
            let message =
                format_args!("output {at} has length {other}, but output 0 has length {len}");
            Err(error(ErrorKind::LengthMismatch, message))
        })
    }

    /// An error unless each column has an element for each of `rows` rows.
    pub fn expect_rows(&self, rows: usize) -> Result<()> {
        check_lengths(&self.columns, rows)
    }

    /// The first element of each column in host memory.
    #[inline]
    pub fn starts(&mut self) -> SmallVec<[*mut u8; 4]> {
        self.columns.iter().map(Data::host_start).collect()
    }

    /// The columns, for a GPU to write.
    pub fn operands(&mut self) -> SmallVec<[Operand<'_>; 4]> {
        // SAFETY: nothing else accesses the columns while `self` is borrowed mutably.
        self.columns.iter().map(|column: &Data<'_>| unsafe { column.operand() }).collect()
    }

    /// The structure of each column's elements.
    pub fn shapes(&self) -> impl Iterator<Item = &'static Shape> {
        self.columns.iter().map(Data::shape)
    }

    /// What they hold now.
    pub fn view(&self) -> View<'_, R>
    where
        R: Row,
    {
        // SAFETY: the columns are those of `R`, and are not written while `self` is borrowed.
        unsafe { View::new(SmallVec::from_slice(&self.columns), self.len) }
    }
}

impl<R: Row> Columns<R> {
    /// Has `write` fill `arrays`, which are new and made for `len` rows of `R`. If a GPU writes host
    /// memory, it is `repaired` afterwards.
    ///
    /// # Safety
    ///
    /// `write` must read no element, and write every one unless it fails.
    pub unsafe fn written(
        (arrays, len): (RawArrays, usize),
        repaired: bool,
        write: impl FnOnce(&mut Targets<'_, R>) -> Result<()>,
    ) -> Result<Self> {
        // SAFETY: the arrays are new, so nothing else has them.
        write(&mut unsafe { Targets::new(data_of_each(&arrays), len) })?;
        if repaired {
            // SAFETY: `write` has initialised every scalar.
            unsafe { repair_on_host(&arrays, len) };
        }
        // SAFETY: every element has been written, and is valid.
        Ok(unsafe { Columns::from_raw(arrays, len) })
    }
}

fn data_of_each(arrays: &RawArrays) -> SmallVec<[Data<'_>; 4]> {
    arrays.iter().map(|array| array.data()).collect()
}

/// # Safety
///
/// Nothing else may access the arrays, and the scalars of `len` elements of each must be initialised.
unsafe fn repair_on_host(arrays: &RawArrays, len: usize) {
    for array in arrays.iter().filter(|array| array.storage().is_none()) {
        // SAFETY: the caller vouches for these elements.
        unsafe { array.shape().repair(array.data().host_start(), len) };
    }
}

/// Checks that each output has one element for each of `len` rows.
fn check_lengths(outputs: &[Data<'_>], len: usize) -> Result<()> {
    let wrong = outputs.iter().map(Data::len).enumerate().find(|&(_, own)| own != len);
    wrong.map_or(Ok(()), |(at, own)| {
        let message = format_args!("output {at} has length {own}, but the plan has {len} rows");
        Err(error(ErrorKind::LengthMismatch, message))
    })
}

impl<R: Row> Destinations for &mut Targets<'_, R> {
    type Columns = R::Args;

    fn bind_all<'a>(this: &'a mut Self, binder: &mut dyn Binder<'a>) {
        this.columns.iter().for_each(|&column| binder.column(column, true));
    }
}
