//! What a column can be borrowed from.

use crate::element::Element;
use crate::element::array::{Array, ArraySlice, ArraySliceMut, data_of, data_of_mut};
use crate::memory::bind::Data;

/// Elements one after another, on the host or on a device.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a column",
    note = "a column is a slice, a `Vec` or an `Array` of elements"
)]
pub trait Elements {
    /// Their type.
    type Item: Element;
    /// Borrows them.
    fn data(this: &Self) -> Data<'_>;
}

/// Elements that can be written.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be written",
    note = "pass `&mut` of a slice, a `Vec` or an `Array`, or `array.slice_mut(..)`"
)]
pub trait ElementsMut: Elements {
    /// Borrows them mutably.
    fn data_mut(this: &mut Self) -> Data<'_>;
}

macro_rules! elements {
    ($([$($params:tt)*] $ty:ty => $item:ty, |$this:ident| $data:expr;)*) => {$(
        impl<$($params)*> Elements for $ty {
            type Item = $item;
            #[inline]
            fn data($this: &Self) -> Data<'_> {
                $data
            }
        }
    )*};
}

macro_rules! elements_mut {
    ($([$($params:tt)*] $ty:ty, |$this:ident| $data:expr;)*) => {$(
        impl<$($params)*> ElementsMut for $ty {
            #[inline]
            fn data_mut($this: &mut Self) -> Data<'_> {
                $data
            }
        }
    )*};
}

elements! {
    [T: Element] [T] => T, |this| Data::of(this);
    [T: Element, const N: usize] [T; N] => T, |this| Data::of(this);
    [T: Element] Vec<T> => T, |this| Data::of(this);
    [T: Element] Array<T> => T, |this| data_of(this.whole());
    [T: Element] ArraySlice<'_, T> => T, |this| data_of(*this);
    [T: Element] ArraySliceMut<'_, T> => T, |this| data_of(this.whole());
    [E: Elements + ?Sized] &E => E::Item, |this| E::data(this);
    [E: Elements + ?Sized] &mut E => E::Item, |this| E::data(this);
    [E: Elements + ?Sized] Box<E> => E::Item, |this| E::data(this);
    [E: Elements + ?Sized] std::sync::Arc<E> => E::Item, |this| E::data(this);
}

elements_mut! {
    [T: Element] [T], |this| Data::of_mut(this);
    [T: Element, const N: usize] [T; N], |this| Data::of_mut(this);
    [T: Element] Vec<T>, |this| Data::of_mut(this);
    [T: Element] Array<T>, |this| data_of_mut(this.slice_mut(..));
    [T: Element] ArraySliceMut<'_, T>, |this| data_of_mut(this.slice_mut(..));
    [E: ElementsMut + ?Sized] &mut E, |this| E::data_mut(this);
    [E: ElementsMut + ?Sized] Box<E>, |this| E::data_mut(this);
}
