//! Stored rows, borrowed: as a plan that goes through them, and as a table to take any of them from.

use std::marker::PhantomData;
use std::ops::Range;

use frunk::{HCons, HList};
use smallvec::SmallVec;

use super::{Addressed, Computed, RowFn, Starts, Steps};
use crate::element::row::Row;
use crate::element::{Element, Typed};
use crate::error::Result;
use crate::error::fault::Fault;
use crate::ir::{Binary, Ty, Value};
use crate::lang::trace::{self, Node};
use crate::memory::bind::{Bind, Binder, Data, columns_of};

/// Borrowed rows of `R`, with each column's elements one after another.
#[derive(Clone)]
pub struct View<'a, R> {
    columns: SmallVec<[Data<'a>; 4]>,
    /// The first element of each column in host memory, or null.
    starts: SmallVec<[*mut u8; 4]>,
    len: usize,
    row: PhantomData<R>,
}

// SAFETY: the pointers stand for shared borrows of elements, which are `Send` and `Sync`.
unsafe impl<R: Row> Send for View<'_, R> {}
// SAFETY: the pointers stand for shared borrows of elements, which are `Sync`.
unsafe impl<R: Row> Sync for View<'_, R> {}

impl<'a, R: Row> View<'a, R> {
    /// # Safety
    ///
    /// Each of `columns` must be `len` consecutive elements of its column of `R`, which do not change
    /// while the view is read.
    pub(crate) unsafe fn new(columns: SmallVec<[Data<'a>; 4]>, len: usize) -> Self {
        let on_host = |column: &Data<'_>| match column.on_device() {
            None => column.host_start(),
            Some(_) => std::ptr::null_mut(),
        };
        View { starts: columns.iter().map(on_host).collect(), columns, len, row: PhantomData }
    }

    /// The rows of `plan`, if they are stored as they stand on the device with this identity.
    pub fn of<P: Steps<Columns = R>>(plan: &'a P, device: u64) -> Option<Self> {
        let columns = P::STORED.then(|| columns_of(plan))?;
        let len = columns.first()?.len();
        let is_there = |column: &Data<'_>| {
            let home = column.array().map_or(0, |array| array.device().0);
            home == device && column.as_foreign().is_none() && column.len() == len
        };
        // SAFETY: the columns of a stored plan are its rows' own, and it only reads them.
        columns.iter().all(is_there).then(|| unsafe { View::new(columns, len) })
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The rows in `range`, which it must have.
    pub fn slice(&self, range: Range<usize>) -> View<'_, R> {
        let columns = self.columns.iter().map(|column: &Data<'_>| column.slice(range.clone()));
        // SAFETY: these are parts of the same columns.
        unsafe { View::new(columns.collect(), range.len()) }
    }

    /// Copies the row at `at` to the host.
    pub fn read(&self, at: usize) -> Result<R> {
        let copies = self.columns.iter().map(|column| column.slice(at..at + 1).copy_to_host());
        let copies = copies.collect::<Result<SmallVec<[_; 4]>>>()?;
        let starts: SmallVec<[_; 4]> = copies.iter().map(|copy| copy.start()).collect();
        // SAFETY: each copy holds one valid element of its column.
        Ok(unsafe { R::load(&starts, 0) })
    }

    /// Its columns.
    pub fn columns(&self) -> &[Data<'a>] {
        &self.columns
    }

    /// The function from a position to the row there. A position past the end gives the last row.
    ///
    /// # Panics
    ///
    /// When a row is taken and there is none, or on the CPU from another device's arrays.
    pub fn gather(&self) -> Gather<'_, R> {
        let is_on_host = self.starts.iter().all(|start| !start.is_null());
        let last = self.len.checked_sub(1).filter(|_| is_on_host);
        Gather { columns: &self.columns, starts: &self.starts, last, row: PhantomData }
    }
}

impl<'a, H: Element, T: Row> View<'a, HCons<H, T>> {
    /// The first column, and the others.
    pub fn split(&self) -> (View<'a, HList![H]>, View<'a, T>) {
        let (first, rest) = self.columns.split_at(1);
        // SAFETY: these are the same columns, with the same types.
        unsafe { (View::new(first.into(), self.len), View::new(rest.into(), self.len)) }
    }
}

impl<'a, R: Addressed> View<'a, R> {
    /// The columns after its positions.
    pub fn values(&self) -> View<'a, R::Values> {
        // SAFETY: these are the same columns, with the same types.
        unsafe { View::new(self.columns[1..].into(), self.len) }
    }
}

impl<'a, S: Element, const N: usize> View<'a, HList![[S; N]]> {
    /// The items of its arrays, one after another.
    pub fn flatten(&self) -> View<'a, HList![S]> {
        // SAFETY: an array is its items, one after another.
        unsafe { View::new([self.columns[0].items()].into_iter().collect(), self.len * N) }
    }
}

impl<R: Row> Bind for View<'_, R> {
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        binder.rows(self.len);
        for (&column, &start) in self.columns.iter().zip(&self.starts) {
            binder.column(column, false);
            binder.prepared(start);
        }
    }
}

impl<R: Row> Steps for View<'_, R> {
    type Columns = R;
    const FILTERED: bool = false;
    const FAST_MATH: bool = false;
    const IN_PLACE: bool = false;
    const STORED: bool = true;

    fn prepare(&mut self, starts: &mut Starts<'_>) {
        self.starts = starts.take(self.columns.len()).copied().collect();
    }

    #[inline(always)]
    unsafe fn row(&self, at: usize) -> Computed<R> {
        // SAFETY: it was prepared with a start for each column, all of which have this row.
        Ok(Some(unsafe { R::load(&self.starts, at) }))
    }

    fn trace(&self, columns: &mut Vec<Node>) {
        columns.extend(self.columns.iter().map(|column| trace::column(column.shape(), false)));
    }
}

/// What [`View::gather`] gives.
pub struct Gather<'a, R> {
    columns: &'a [Data<'a>],
    starts: &'a [*mut u8],
    /// The position of the last row, if there is one in host memory.
    last: Option<usize>,
    row: PhantomData<R>,
}

impl<R> Clone for Gather<'_, R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R> Copy for Gather<'_, R> {}

// SAFETY: it is a shared borrow of a `View`, which is `Sync`.
unsafe impl<R: Row> Sync for Gather<'_, R> {}

impl<R: Row> Gather<'_, R> {
    /// The row at `at`.
    #[inline(always)]
    pub fn get(&self, at: usize) -> R {
        let last = self.last.expect("there are rows in host memory");
        // SAFETY: each start is that of a column in host memory, whose elements reach to `last`.
        unsafe { R::load(self.starts, at.min(last)) }
    }

    /// The rows in `range`, which it has.
    #[inline(always)]
    pub fn rows(&self, range: Range<usize>) -> impl Iterator<Item = R> {
        assert!(range.is_empty() || self.last.is_some_and(|last| range.end <= last + 1));
        let starts = self.starts;
        // SAFETY: each start is that of a column in host memory, whose elements reach to `last`.
        range.map(move |at| unsafe { R::load(starts, at) })
    }

    /// Records [`Gather::get`].
    pub fn record_get(&self, at: Value) -> Vec<Node> {
        let (at, tables) = (trace::cast(at, Ty::U64), self.record_tables());
        let Some(first) = tables.first() else { return Vec::new() };
        let len = trace::binary_const(Binary::Max, first.len(), 1);
        let last = trace::binary_const(Binary::Sub, len, 1);
        self.record_within(&tables, trace::binary(Binary::Min, at, last))
    }

    /// Declares its columns.
    pub(super) fn record_tables(&self) -> Vec<Node> {
        trace::bound(&mut |binder| self.bind(binder))
    }

    /// The row of its `tables` at the `U64` position `at`, which they have.
    pub(super) fn record_within(&self, tables: &[Node], at: Value) -> Vec<Node> {
        let item = |(table, column): (&Node, &Data<'_>)| table.item(column.shape(), at);
        tables.iter().zip(self.columns).map(item).collect()
    }
}

impl<R: Row> Bind for Gather<'_, R> {
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        self.columns.iter().for_each(|&column| binder.slice(column));
    }
}

impl<R: Row> RowFn<HList![usize]> for Gather<'_, R> {
    type Out = R;

    #[inline(always)]
    fn apply(&self, row: HList![usize]) -> Result<R, Fault> {
        Ok(self.get(row.head))
    }

    fn record(&self, row: Vec<Node>) -> Vec<Node> {
        self.record_get(row[0].scalar(usize::SHAPE))
    }
}
