//! One borrowed column: read, or updated in place.

use frunk::{HList, hlist};

use super::{Computed, Elements, ElementsMut, Input, Starts, Steps};
use crate::element::Element;
use crate::element::array::{Array, ArraySlice, ArraySliceMut, data_of, data_of_mut};
use crate::element::row::InPlace;
use crate::lang::trace::{self, Node};
use crate::memory::bind::{Bind, Binder, Data};

/// A column that is read.
#[derive(Clone, Copy)]
pub struct Read<'a, T> {
    data: Data<'a>,
    start: *const T,
}

/// A column that is updated in place.
pub struct Update<'a, T> {
    data: Data<'a>,
    start: *mut T,
}

/// A column that remembers where it was prepared.
pub trait Prepared {
    /// Its first element.
    fn start(&self) -> *mut u8;
}

macro_rules! column {
    ($name:ident, $in_place:literal, $column:ty, |$element:ident| $cell:expr) => {
        // SAFETY: it is a borrow of elements, which are `Send` and `Sync`.
        unsafe impl<T: Element> Send for $name<'_, T> {}
        // SAFETY: as above.
        unsafe impl<T: Element> Sync for $name<'_, T> {}

        impl<'a, T> $name<'a, T> {
            #[inline]
            pub(crate) fn new(data: Data<'a>) -> Self {
                $name { data, start: std::ptr::null_mut() }
            }
        }

        impl<T: Element> Bind for $name<'_, T> {
            #[inline]
            fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
                binder.column(self.data, $in_place);
                binder.prepared(self.start());
            }
        }

        impl<T> Prepared for $name<'_, T> {
            #[inline]
            fn start(&self) -> *mut u8 {
                self.start as *mut u8
            }
        }

        impl<T: Element> Steps for $name<'_, T> {
            type Columns = HList![$column];
            const FILTERED: bool = false;
            const FAST_MATH: bool = false;
            const IN_PLACE: bool = $in_place;
            const STORED: bool = !$in_place;

            #[inline]
            fn prepare(&mut self, starts: &mut Starts<'_>) {
                self.start = starts.next().expect("each column has a start").cast();
            }

            #[inline(always)]
            unsafe fn row(&self, at: usize) -> Computed<Self::Columns> {
                // SAFETY: the caller has prepared this column with an element `at`, which no other thread writes.
                Ok(Some(hlist![unsafe {
                    let $element = self.start.add(at);
                    $cell
                }]))
            }

            fn trace(&self, columns: &mut Vec<Node>) {
                columns.push(trace::column(T::SHAPE, $in_place));
            }
        }
    };
}

column!(Read, false, T, |element| *element);
column!(Update, true, InPlace<T>, |element| InPlace(element));

macro_rules! inputs {
    ($([$($params:tt)*] $ty:ty => $step:ident<$item:ty>, |$this:ident| $data:expr;)*) => {$(
        impl<'a, $($params)*> Input for $ty {
            type Step = $step<'a, $item>;
            #[inline]
            fn into_step($this: Self) -> Self::Step {
                $step::new($data)
            }
        }
    )*};
}

inputs! {
    [E: Elements + ?Sized] &'a E => Read<E::Item>, |this| E::data(this);
    [T: Element] ArraySlice<'a, T> => Read<T>, |this| data_of(this);
    [E: ElementsMut + ?Sized] &'a mut E => Update<E::Item>, |this| E::data_mut(this);
    [T: Element] ArraySliceMut<'a, T> => Update<T>, |this| data_of_mut(this);
}

/// An array or a view that was passed by value. `column` reads its elements.
#[derive(Clone, Copy)]
pub struct Owning<V, C> {
    pub(crate) view: V,
    pub(crate) column: C,
}

impl<V: Elements + Sync, C: Steps + Prepared> Bind for Owning<V, C> {
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        binder.column(V::data(&self.view), C::IN_PLACE);
        binder.prepared(self.column.start());
    }
}

impl<V: Elements + Sync, C: Steps + Prepared> Steps for Owning<V, C> {
    type Columns = C::Columns;
    const FILTERED: bool = false;
    const FAST_MATH: bool = false;
    const IN_PLACE: bool = C::IN_PLACE;
    const STORED: bool = C::STORED;

    fn prepare(&mut self, starts: &mut Starts<'_>) {
        self.column.prepare(starts);
    }

    #[inline(always)]
    unsafe fn row(&self, at: usize) -> Computed<C::Columns> {
        // SAFETY: the column was prepared with this plan's elements.
        unsafe { self.column.row(at) }
    }

    fn trace(&self, columns: &mut Vec<Node>) {
        self.column.trace(columns);
    }
}

impl<T: Element> Input for Array<T> {
    type Step = Owning<Self, Read<'static, T>>;

    fn into_step(view: Self) -> Self::Step {
        Owning { view, column: Read::new(Data::of::<T>(&[])) }
    }
}
