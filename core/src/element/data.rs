//! Borrows of typed elements, as the untyped [`Data`] that backends read.

use super::Element;
use crate::memory::bind::{Data, Home};
use crate::memory::foreign::Foreign;
use crate::memory::shape::Shape;

impl<'a> Data<'a> {
    /// Borrows a slice.
    #[inline]
    pub fn of<T: Element>(items: &'a [T]) -> Self {
        // SAFETY: the slice is such a borrow.
        unsafe { Data::host(sized_shape::<T>(), items.as_ptr().cast(), items.len()) }
    }

    /// Borrows a slice that may be written.
    #[inline]
    pub fn of_mut<T: Element>(items: &'a mut [T]) -> Self {
        // SAFETY: the slice is such a borrow.
        unsafe { Data::host(sized_shape::<T>(), items.as_mut_ptr().cast(), items.len()) }
    }

    /// Borrows one value.
    #[inline]
    pub fn one<T: Element>(value: &'a T) -> Self {
        Data::of(std::slice::from_ref(value))
    }

    /// Borrows `len` elements of another library's array.
    ///
    /// # Safety
    ///
    /// `place` must describe that many valid `T`s, which are borrowed for `'a`.
    pub unsafe fn foreign<T: Element>(place: Foreign<'a>, len: usize) -> Self {
        Data::placed(sized_shape::<T>(), len, Home::Foreign(place))
    }
}

/// The shape of an element that has a size.
pub(crate) const fn sized_shape<T: Element>() -> &'static Shape {
    const { assert!(size_of::<T>() != 0, "an element cannot have size zero") };
    T::SHAPE
}
