//! ndarray's arrays and views, of any dimension and with any strides, in logical order.

use ndarray::{ArrayBase, ArrayRef, ArrayView, ArrayViewMut, DataMut, Dimension};

use crate::element::Element;
use crate::lang::trace::Node;
use crate::memory::bind::{Bind, Binder, Data};
use crate::memory::foreign::Foreign;
use crate::plan::outputs::Destination;
use crate::plan::{Computed, Elements, ElementsMut, Input, Prepared, Read, Starts, Steps, Update};

impl<T: Element, D: Dimension> Elements for ArrayRef<T, D> {
    type Item = T;

    fn data(this: &Self) -> Data<'_> {
        let start = this.as_ptr().cast_mut().cast();
        let place = Foreign::Strided { start, dims: this.shape(), strides: this.strides() };
        // SAFETY: these are the array's own elements, and they stay borrowed.
        unsafe { Data::foreign::<T>(place, this.len()) }
    }
}

/// `as_ptr` gives the pointer that the array holds, which may write if the array may.
impl<T: Element, D: Dimension> ElementsMut for ArrayRef<T, D> {
    fn data_mut(this: &mut Self) -> Data<'_> {
        Elements::data(this)
    }
}

impl<T: Element, S: ndarray::Data<Elem = T>, D: Dimension> Elements for ArrayBase<S, D, T> {
    type Item = T;

    fn data(this: &Self) -> Data<'_> {
        ArrayRef::data(this)
    }
}

impl<T: Element, S: DataMut<Elem = T>, D: Dimension> ElementsMut for ArrayBase<S, D, T> {
    fn data_mut(this: &mut Self) -> Data<'_> {
        // The mutable dereference copies shared data first.
        ArrayRef::data_mut(this)
    }
}

impl<T: Element, D: Dimension> Destination for ArrayViewMut<'_, T, D> {
    type Item = T;

    fn bind<'a>(this: &'a mut Self, binder: &mut dyn Binder<'a>) {
        binder.column(ElementsMut::data_mut(this), true);
    }
}

/// A view that was passed by value. It holds the shape, and `column` reads the elements.
#[derive(Clone, Copy)]
pub struct Viewed<V, C> {
    view: V,
    column: C,
}

impl<'a, T: Element, D: Dimension> Input for ArrayView<'a, T, D> {
    type Step = Viewed<Self, Read<'a, T>>;

    fn into_step(view: Self) -> Self::Step {
        Viewed { view, column: Input::into_step(&[] as &[T]) }
    }
}

impl<'a, T: Element, D: Dimension> Input for ArrayViewMut<'a, T, D> {
    type Step = Viewed<Self, Update<'a, T>>;

    fn into_step(view: Self) -> Self::Step {
        Viewed { view, column: Input::into_step(&mut [] as &mut [T]) }
    }
}

impl<V: Elements + Sync, C: Steps + Prepared> Bind for Viewed<V, C> {
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        binder.column(V::data(&self.view), C::IN_PLACE);
        binder.prepared(self.column.start());
    }
}

impl<V: Elements + Sync, C: Steps + Prepared> Steps for Viewed<V, C> {
    type Columns = C::Columns;
    const FILTERED: bool = false;
    const FAST_MATH: bool = false;
    const IN_PLACE: bool = C::IN_PLACE;

    fn prepare(&mut self, starts: &mut Starts<'_>) {
        self.column.prepare(starts);
    }

    #[inline(always)]
    unsafe fn row(&self, at: usize) -> Computed<C::Columns> {
        // SAFETY: the caller's promise.
        unsafe { self.column.row(at) }
    }

    fn trace(&self, columns: &mut Vec<Node>) {
        self.column.trace(columns);
    }
}
