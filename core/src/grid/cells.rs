//! The data that a grid holds.

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::Index;
use std::rc::Rc;
use std::sync::Arc;

use crate::element::array::{Array, ArraySlice, ArraySliceMut, data_of};
use crate::element::{Capture, Element, Sealed, Slice};
use crate::lang::native::{At, Items, items};
use crate::memory::bind::{Binder, Data};

/// What a grid can be made of: an `Array`, a view of one, a `Vec`, a slice, or a pointer to any
/// of these. The trait is sealed.
#[diagnostic::on_unimplemented(message = "a grid cannot be made of `{Self}`")]
pub trait AsCells {
    /// The type of each cell.
    type Cell: Element;

    #[doc(hidden)]
    fn cells(this: &Self) -> Cells<'_, Self::Cell>;
}

macro_rules! sequences {
    ($([$($params:tt)*] $ty:ty: |$this:ident| $data:expr;)*) => {$(
        impl<T: Element, $($params)*> AsCells for $ty {
            type Cell = T;

            fn cells($this: &Self) -> Cells<'_, T> {
                Cells($data, PhantomData)
            }
        }
    )*};
}

sequences! {
    [] [T]: |this| Data::of(this);
    [const N: usize] [T; N]: |this| Data::of(this);
    [] Vec<T>: |this| Data::of(this);
    [] Array<T>: |this| data_of(this.whole());
    [] ArraySlice<'_, T>: |this| data_of(this.whole());
    [] ArraySliceMut<'_, T>: |this| data_of(this.whole());
}

macro_rules! pointers {
    ($($ty:ty),*) => {$(
        impl<C: AsCells + ?Sized> AsCells for $ty {
            type Cell = C::Cell;

            fn cells(this: &Self) -> Cells<'_, C::Cell> {
                C::cells(this)
            }
        }
    )*};
}

pointers!(&C, &mut C, Box<C>, Rc<C>, Arc<C>);

/// Borrowed elements on the host or on a device, which a kernel reads as a slice.
#[derive(Clone, Copy)]
pub struct Cells<'a, T>(Data<'a>, PhantomData<T>);

impl<'a, T: Element> Cells<'a, T> {
    pub(super) fn of(cells: &'a (impl AsCells<Cell = T> + ?Sized)) -> Self {
        AsCells::cells(cells)
    }

    pub(super) fn count(&self) -> usize {
        self.0.len()
    }
}

impl<T: Element> Items for Cells<'_, T> {
    type Item = T;
    type At<P: Clone> = At<P>;
    type Loan<'a> = ();

    #[inline(always)]
    fn at<P: Clone>(position: P) -> At<P> {
        At(position)
    }

    #[inline]
    fn items(this: &Self) -> &[T] {
        let start = this.0.host_start().cast::<T>();
        if start.is_null() {
            return &[];
        }
        // SAFETY: a slice, a host array or a mirror holds valid `T`s while a kernel borrows it.
        unsafe { std::slice::from_raw_parts(start, this.0.len()) }
    }
}

impl<T: Element> Index<At<usize>> for Cells<'_, T> {
    type Output = T;

    #[inline]
    fn index(&self, at: At<usize>) -> &T {
        &items(self)[at.0]
    }
}

impl<T: Element> Sealed for Cells<'_, T> {}

#[diagnostic::do_not_recommend]
impl<T: Element> Capture for Cells<'_, T> {
    type Target = Slice<T>;

    fn bind<'a>(this: &'a Self, binder: &mut dyn Binder<'a>) {
        binder.slice(this.0);
    }
}

/// An element of any size, or none. A kernel reads it as an array of one, if it is there.
#[derive(Clone, Copy)]
pub struct Filler<T: Copy> {
    /// Zeros if it is not there.
    value: MaybeUninit<T>,
    present: bool,
}

impl<T: Element> Filler<T> {
    pub(super) fn new(value: Option<T>) -> Self {
        Filler {
            value: value.map_or(MaybeUninit::zeroed(), MaybeUninit::new),
            present: value.is_some(),
        }
    }
}

impl<T: Element> Items for Filler<T> {
    type Item = T;
    type At<P: Clone> = At<P>;
    type Loan<'a> = ();

    #[inline(always)]
    fn at<P: Clone>(position: P) -> At<P> {
        At(position)
    }

    #[inline]
    fn items(this: &Self) -> &[T] {
        // SAFETY: a value that is present is initialised.
        unsafe { std::slice::from_raw_parts(this.value.as_ptr(), this.present.into()) }
    }
}

impl<T: Element> Index<At<usize>> for Filler<T> {
    type Output = T;

    #[inline]
    fn index(&self, at: At<usize>) -> &T {
        &items(self)[at.0]
    }
}

impl<T: Element> Sealed for Filler<T> {}

#[diagnostic::do_not_recommend]
impl<T: Element> Capture for Filler<T> {
    type Target = [T; 1];

    fn bind<'a>(this: &'a Self, binder: &mut dyn Binder<'a>) {
        // SAFETY: its scalars are initialised, and a captured value is only ever copied as bits.
        binder.value(unsafe { Data::host(T::SHAPE, this.value.as_ptr().cast(), 1) });
        binder.group(1);
    }
}
