//! Where `write` puts each column.

use frunk::{HCons, HNil};

use crate::element::Element;
use crate::element::array::ArraySliceMut;
use crate::element::row::{List, Shaped, Tuple};
use crate::memory::bind::Binder;
use crate::plan::ElementsMut;

/// Where a plan's rows can be written: one output, or a tuple with one for each column.
///
/// An output is `&mut` of a slice, a `Vec` or an `Array`, or `array.slice_mut(..)`. `Row` is a
/// plan's `Row` or a kernel's `Output`. The trait is sealed.
pub trait Outputs<Row: Shaped>: Writes<Row::Row> {}

impl<R: Shaped, O: Writes<R::Row>> Outputs<R> for O {}

/// Outputs whose elements are the columns of the HList `R`.
pub trait Writes<R>: Destinations {}

impl<R: List, O: Destinations<Columns: Holds<R::Args>>> Writes<R> for O {}

/// The outputs' elements are the `Columns` of a row.
#[diagnostic::on_unimplemented(
    message = "the outputs hold `{Self}`, but the rows have the columns `{Columns}`",
    note = "give one output for each column, in order and of its type"
)]
pub trait Holds<Columns> {}

impl<T> Holds<T> for T {}

/// One output.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an output",
    note = "an output is `&mut` of a slice, a `Vec` or an `Array`, or `array.slice_mut(..)`"
)]
pub trait Destination {
    /// The type of its elements.
    type Item: Element;
    /// Passes it to `binder` as a column that is written.
    fn bind<'a>(this: &'a mut Self, binder: &mut dyn Binder<'a>);
}

impl<E: ElementsMut + ?Sized> Destination for &mut E {
    type Item = E::Item;

    #[inline]
    fn bind<'a>(this: &'a mut Self, binder: &mut dyn Binder<'a>) {
        binder.column(E::data_mut(this), true);
    }
}

impl<T: Element> Destination for ArraySliceMut<'_, T> {
    type Item = T;

    fn bind<'a>(this: &'a mut Self, binder: &mut dyn Binder<'a>) {
        binder.column(ElementsMut::data_mut(this), true);
    }
}

/// One output, or a list of them.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an output",
    note = "an output is `&mut` of a slice, a `Vec` or an `Array`, or `array.slice_mut(..)`; several are a tuple"
)]
pub trait Destinations {
    /// The types of their elements.
    #[doc(hidden)]
    type Columns: Tuple;
    /// Passes each to `binder`.
    #[doc(hidden)]
    fn bind_all<'a>(this: &'a mut Self, binder: &mut dyn Binder<'a>);
}

macro_rules! destinations {
    ([$($params:tt)*] $ty:ty => $columns:ty, |$this:pat_param, $binder:pat_param| $bind:block) => {
        impl<$($params)*> Destinations for $ty {
            type Columns = $columns;

            #[inline]
            fn bind_all<'a>($this: &'a mut Self, $binder: &mut dyn Binder<'a>) $bind
        }
    };
    ($($ty:ident $at:tt)*) => {
        destinations!([$($ty: Destination),*] ($($ty,)*) => ($($ty::Item,)*), |this, binder| {
            $($ty::bind(&mut this.$at, binder);)*
        });
    };
}

crate::for_each_tuple!(destinations);
destinations!([D: Destination] D => (D::Item,), |this, binder| { D::bind(this, binder) });
destinations!([] HNil => (), |_, _| {});
destinations!([H: Destination, T: Destinations] HCons<H, T> => <T::Columns as Tuple>::With<H::Item>, |this, binder| {
    H::bind(&mut this.head, binder);
    T::bind_all(&mut this.tail, binder);
});
