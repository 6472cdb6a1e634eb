//! Arrays that stay on a device, and views of them.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Range, RangeBounds};

use crate::element::{Capture, Element, Sealed, Slice};
use crate::error::{ErrorKind, Result, error};
use crate::memory::RawArray;
use crate::memory::bind::{Binder, Data};

/// Elements that stay on one device between calls.
///
/// `Device::upload`, `Device::filled` and a plan's `collect` make one. Pass `&array` to `zip`,
/// `&mut array` as an output, or capture it in a kernel to read it at any index.
pub struct Array<T> {
    raw: RawArray,
    element: PhantomData<T>,
}

/// Part of an [`Array`], from [`Array::slice`]. It is an input of `zip`, or a capture.
#[derive(Clone, Copy)]
pub struct ArraySlice<'a, T> {
    raw: &'a RawArray,
    start: usize,
    len: usize,
    element: PhantomData<T>,
}

/// Part of an [`Array`], from [`Array::slice_mut`]. It is an output, or a `&mut` input of `zip`.
pub struct ArraySliceMut<'a, T> {
    /// Shared with the other side of a split. Nothing else accesses this view's own elements.
    raw: &'a RawArray,
    start: usize,
    len: usize,
    element: PhantomData<&'a mut T>,
}

/// Gives `raw` its element type.
///
/// # Safety
///
/// It must have been made for `T`, and every element must have been written.
pub unsafe fn typed<T>(raw: RawArray) -> Array<T> {
    Array { raw, element: PhantomData }
}

/// The reverse of [`typed`].
pub(crate) fn untyped<T>(array: Array<T>) -> RawArray {
    array.raw
}

/// The same memory as numbers of another type, if that is stored alike, as `u64` and `usize` may be.
pub fn retyped<T: Element, U: Element>(array: Array<T>) -> Result<Array<U>, Array<T>> {
    match T::SHAPE.is_integer() && T::SHAPE == U::SHAPE {
        true => Ok(Array { raw: array.raw, element: PhantomData }),
        false => Err(array),
    }
}

/// Writes `items` into `raw`, which must have been made for them.
pub fn holding<T: Element>(raw: RawArray, items: &[T]) -> Result<Array<T>> {
    assert!(raw.shape() == T::SHAPE && raw.len() == items.len());
    // SAFETY: it has the shape of `T`, and is owned here.
    unsafe { raw.write(0, items) }?;
    Ok(Array { raw, element: PhantomData })
}

/// The elements of a view.
#[inline]
pub fn data_of<T>(slice: ArraySlice<'_, T>) -> Data<'_> {
    Data::within(slice.raw, slice.start, slice.len)
}

/// The elements of a view, which may be written.
pub fn data_of_mut<T>(slice: ArraySliceMut<'_, T>) -> Data<'_> {
    Data::within(slice.raw, slice.start, slice.len)
}

/// Resolves `range`, and panics as a slice of `len` elements does.
#[track_caller]
fn resolve(range: impl RangeBounds<usize>, len: usize) -> Range<usize> {
    let units = vec![(); len];
    let bounds = (range.start_bound().cloned(), range.end_bound().cloned());
    let (count, from_start) = (units[bounds].len(), &units[(bounds.0, std::ops::Bound::Unbounded)]);
    let start = len - from_start.len();
    start..start + count
}

fn same_len(array: usize, slice: usize) -> Result<()> {
    if array == slice {
        return Ok(());
    }
    let message = format_args!("the array has {array} elements, but the slice has {slice}");
    Err(error(ErrorKind::LengthMismatch, message))
}

/// The methods that read, which arrays and both views share.
macro_rules! readers {
    ($life:lifetime) => {
        /// The number of elements.
        pub fn len(&self) -> usize {
            self.whole().len
        }

        /// Whether there are no elements.
        pub fn is_empty(&self) -> bool {
            self.len() == 0
        }

        /// Copies the elements to the host, after any queued work on them.
        pub fn to_vec(&self) -> Result<Vec<T>> {
            let ArraySlice { raw, start, len, .. } = self.whole();
            // SAFETY: the array holds `T`s, and the download has repaired them.
            raw.download(start, len).map(|buffer| unsafe { buffer.into_vec() })
        }

        /// Copies the elements into `out`, which must be as long.
        pub fn copy_to(&self, out: &mut [T]) -> Result<()> {
            self.whole().read(out)
        }

        /// Copies the elements into a new array on the same device, without passing through the host.
        ///
        /// # Errors
        ///
        /// If the device has no room for it.
        pub fn to_array(&self) -> Result<Array<T>> {
            let ArraySlice { raw, start, len, element } = self.whole();
            Ok(Array { raw: raw.duplicate(start, len)?, element })
        }

        /// A view of the elements in `range`.
        ///
        /// # Panics
        ///
        /// If `range` is out of bounds, as for a slice.
        #[track_caller]
        pub fn slice(&self, range: impl RangeBounds<usize>) -> ArraySlice<$life, T> {
            let whole = self.whole();
            let range = resolve(range, whole.len);
            ArraySlice { start: whole.start + range.start, len: range.len(), ..whole }
        }
    };
}

/// The methods that write, which arrays and mutable views share.
macro_rules! writers {
    () => {
        /// Overwrites the elements with `items`, which must be as many.
        pub fn copy_from(&mut self, items: &[T]) -> Result<()> {
            let ArraySliceMut { raw, start, len, .. } = self.slice_mut(..);
            same_len(len, items.len())?;
            // SAFETY: the array holds `T`s, and a mutable view has its elements to itself.
            unsafe { raw.write(start, items) }
        }

        /// A mutable view of the elements in `range`.
        ///
        /// # Panics
        ///
        /// If `range` is out of bounds, as for a slice.
        #[track_caller]
        pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> ArraySliceMut<'_, T> {
            let ArraySlice { raw, start, len, .. } = self.slice(range);
            ArraySliceMut { raw, start, len, element: PhantomData }
        }

        /// Mutable views of the elements before `mid`, and of the others. One call may read one of
        /// them and write the other.
        ///
        /// # Panics
        ///
        /// If `mid` is past the end, as for a slice.
        #[track_caller]
        pub fn split_at_mut(&mut self, mid: usize) -> (ArraySliceMut<'_, T>, ArraySliceMut<'_, T>) {
            assert!(mid <= self.len(), "mid > len");
            let mutable = |ArraySlice { raw, start, len, .. }| ArraySliceMut {
                raw,
                start,
                len,
                element: PhantomData,
            };
            (mutable(self.slice(..mid)), mutable(self.slice(mid..)))
        }
    };
}

impl<T: Element> Array<T> {
    readers!('_);
    writers!();

    #[inline]
    pub(crate) fn whole(&self) -> ArraySlice<'_, T> {
        ArraySlice { raw: &self.raw, start: 0, len: self.raw.len(), element: PhantomData }
    }
}

impl<T: Element> Clone for Array<T> {
    /// [`Array::to_array`], which panics if the device has no room or is lost.
    fn clone(&self) -> Self {
        self.to_array().unwrap_or_else(|error| panic!("cannot clone an array: {error}"))
    }
}

impl<'a, T: Element> ArraySlice<'a, T> {
    readers!('a);

    #[inline]
    pub(crate) fn whole(&self) -> ArraySlice<'a, T> {
        *self
    }

    /// The elements as the CPU backend reads them.
    #[inline]
    pub(crate) fn on_host(self) -> &'a [T] {
        // SAFETY: a host array or a mirror holds valid `T`s for as long as a kernel borrows it.
        let items = |all: *mut u8| unsafe {
            std::slice::from_raw_parts(all.cast::<T>().add(self.start), self.len)
        };
        self.raw.host_start().map_or(&[], items)
    }

    fn read(self, out: &mut [T]) -> Result<()> {
        same_len(self.len, out.len())?;
        let start = out.as_mut_ptr().cast::<u8>();
        // SAFETY: these are the bytes of `out`, which is not used until they have been repaired.
        let bytes =
            unsafe { std::slice::from_raw_parts_mut(start.cast(), size_of::<T>() * self.len) };
        let result = self.raw.read(self.start, bytes);
        // SAFETY: each element is the caller's own, or was copied from the array.
        unsafe { T::SHAPE.repair(start, self.len) };
        result
    }
}

impl<T: Element> ArraySliceMut<'_, T> {
    readers!('_);
    writers!();

    pub(crate) fn whole(&self) -> ArraySlice<'_, T> {
        ArraySlice { raw: self.raw, start: self.start, len: self.len, element: PhantomData }
    }
}

macro_rules! views {
    ($($name:ident $(<$life:lifetime>)?),*) => {$(
        impl<T: Element> fmt::Debug for $name<$($life,)? T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($name))
                    .field("element", &format_args!("{}", std::any::type_name::<T>()))
                    .field("len", &self.len())
                    .field("device", &self.raw.device().1)
                    .finish()
            }
        }

        impl<T: Element> Sealed for $name<$($life,)? T> {}

        impl<T: Element> Capture for $name<$($life,)? T> {
            type Target = Slice<T>;

            fn bind<'a>(this: &'a Self, binder: &mut dyn Binder<'a>) {
                binder.slice(data_of(this.whole()));
            }
        }
    )*};
}

views!(Array, ArraySlice<'_>, ArraySliceMut<'_>);
