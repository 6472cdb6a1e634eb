//! ndarray's arrays and views as inputs and outputs.

use ndarray::{ArrayBase, ArrayRef, ArrayView, ArrayViewMut, DataMut, Dimension};

use crate::element::Element;
use crate::memory::bind::{Binder, Data};
use crate::memory::foreign::Foreign;
use crate::plan::outputs::Destination;
use crate::plan::{Elements, ElementsMut, Input, Owning, Read, Update};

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

impl<'a, T: Element, D: Dimension> Input for ArrayView<'a, T, D> {
    type Step = Owning<Self, Read<'a, T>>;

    fn into_step(view: Self) -> Self::Step {
        Owning { view, column: Input::into_step(&[] as &[T]) }
    }
}

impl<'a, T: Element, D: Dimension> Input for ArrayViewMut<'a, T, D> {
    type Step = Owning<Self, Update<'a, T>>;

    fn into_step(view: Self) -> Self::Step {
        Owning { view, column: Input::into_step(&mut [] as &mut [T]) }
    }
}
