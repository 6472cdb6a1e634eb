//! Rows that an algorithm holds in memory: an array for each column.

use std::any::TypeId;
use std::marker::PhantomData;

use frunk::{HCons, HList, HNil};
use smallvec::SmallVec;

use super::View;
use super::outputs::Destinations;
use crate::element::array::{self, Array};
use crate::element::row::{self, Arrays, Row, Tuple, Vecs};
use crate::element::{Element, Typed};
use crate::error::Result;
use crate::memory::bind::Binder;
use crate::memory::{HostBuffer, RawArray};

/// An array for each column.
pub type RawArrays = SmallVec<[RawArray; 2]>;

/// Rows of `R` on one device.
pub struct Columns<R> {
    arrays: RawArrays,
    len: usize,
    row: PhantomData<R>,
}

impl<R: Row> Columns<R> {
    /// Gives `arrays` their types. Each must have been made for `len` elements of its column.
    ///
    /// # Safety
    ///
    /// An array in host memory must hold valid elements by the time that they are read.
    pub unsafe fn from_raw(arrays: RawArrays, len: usize) -> Self {
        row::assert_values::<R>();
        debug_assert!(arrays.iter().map(RawArray::shape).eq(row::shapes::<R>()));
        assert!(arrays.iter().all(|array| array.len() == len));
        Columns { arrays, len, row: PhantomData }
    }

    /// Its arrays, to be changed in ways that keep them so.
    ///
    /// # Safety
    ///
    /// They must be left with the same shapes and lengths, and with valid elements.
    pub unsafe fn raw_mut(&mut self) -> &mut [RawArray] {
        &mut self.arrays
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Its rows, as a plan and as a table.
    pub fn view(&self) -> View<'_, R> {
        // SAFETY: each array holds `len` elements of its column.
        unsafe { View::new(self.arrays.iter().map(RawArray::data).collect(), self.len) }
    }

    /// The first row, if it is on the CPU or a call that is running has it mirrored there.
    pub fn first_on_host(&self) -> Option<R> {
        let starts = self.arrays.iter().map(RawArray::host_start);
        let starts = starts.collect::<Option<SmallVec<[_; 4]>>>().filter(|_| self.len > 0)?;
        // SAFETY: each start is that of a valid element of its column.
        Some(unsafe { R::load(&starts, 0) })
    }

    /// An `Array` for one column, and a tuple of them for several.
    pub fn into_arrays(self) -> Arrays<R> {
        let mut arrays = self.arrays.into_iter();
        // SAFETY: there is a full array for each column, in order.
        Tuple::lone(unsafe { R::arrays(&mut || arrays.next().expect("one for each column")) })
    }

    /// Each column in host memory, which is copied only if it is not there.
    pub fn into_host(self) -> Result<Vec<HostBuffer>> {
        self.arrays.into_iter().map(RawArray::into_host).collect()
    }

    /// A `Vec` for one column, and a tuple of them for several. Host memory is not copied.
    pub fn into_vecs(self) -> Result<Vecs<R>> {
        let buffers = self.arrays.into_iter().map(RawArray::into_host);
        let mut buffers = buffers.collect::<Result<SmallVec<[_; 2]>>>()?.into_iter();
        // SAFETY: there is a full buffer for each column, in order.
        Ok(Tuple::lone(unsafe { R::vecs(&mut || buffers.next().expect("one for each column")) }))
    }

    /// The same rows as those of `T`, if that is the same type.
    #[expect(clippy::result_large_err, reason = "both sides are the same columns")]
    pub fn retyped<T: Row>(self) -> Result<Columns<T>, Self> {
        match TypeId::of::<R>() == TypeId::of::<T>() {
            true => Ok(Columns { arrays: self.arrays, len: self.len, row: PhantomData }),
            false => Err(self),
        }
    }

    /// The same rows, with `column` in front.
    pub fn behind<H: Element>(mut self, column: Array<H>) -> Columns<HCons<H, R>> {
        assert_eq!(column.len(), self.len);
        self.arrays.insert(0, array::untyped(column));
        Columns { arrays: self.arrays, len: self.len, row: PhantomData }
    }

    /// The same rows, followed by the columns of `rest`.
    pub fn then<T: Row>(mut self, rest: Columns<T>) -> Columns<R::Then<T>> {
        assert_eq!(rest.len, self.len);
        self.arrays.extend(rest.arrays);
        Columns { arrays: self.arrays, len: self.len, row: PhantomData }
    }
}

impl Columns<HNil> {
    /// `len` rows without a column.
    pub fn none(len: usize) -> Self {
        Columns { arrays: RawArrays::new(), len, row: PhantomData }
    }
}

impl<H: Element, T: Row> Columns<HCons<H, T>> {
    /// The first column, and the others.
    pub fn split(mut self) -> (Array<H>, Columns<T>) {
        // SAFETY: the first array is a full column of `H`.
        let first = unsafe { array::typed(self.arrays.remove(0)) };
        (first, Columns { arrays: self.arrays, len: self.len, row: PhantomData })
    }
}

impl<S: Element> Columns<HList![S]> {
    /// Each `N` rows as one array. They must come out even.
    pub fn into_chunks<const N: usize>(mut self) -> Columns<HList![[S; N]]> {
        let array = self.arrays.remove(0).into_chunks(<[S; N]>::SHAPE);
        Columns { len: array.len(), arrays: [array].into_iter().collect(), row: PhantomData }
    }
}

/// Consecutive rows of some [`Columns`], as the outputs of a call.
pub struct Part<'a, R>(&'a mut Columns<R>, std::ops::Range<usize>);

impl<R> Columns<R> {
    /// The rows in `range`, to be overwritten.
    pub fn part(&mut self, range: std::ops::Range<usize>) -> Part<'_, R> {
        Part(self, range)
    }
}

impl<R: Row> Destinations for Part<'_, R> {
    type Columns = R::Args;

    fn bind_all<'a>(this: &'a mut Self, binder: &mut dyn Binder<'a>) {
        this.0
            .arrays
            .iter()
            .for_each(|array| binder.column(array.data().slice(this.1.clone()), true));
    }
}
