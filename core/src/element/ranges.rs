//! Ranges, as kernels hold and capture them.

use std::ops::{Bound, Range, RangeBounds, RangeInclusive};

use super::composite::field;
use super::{Capture, Sealed, Typed};
use crate::error::{ErrorKind, error};
use crate::memory::bind::Binder;
use crate::memory::shape::Shape;

/// The outline of `a..b`. An end that is left out is absent.
pub(crate) const RANGE: &Shape = <Range<()>>::SHAPE;
/// The outline of `a..=b`.
pub(crate) const RANGE_INCLUSIVE: &Shape = <RangeInclusive<()>>::SHAPE;

impl<T: Typed> Typed for Range<T> {
    const SHAPE: &'static Shape =
        &Shape::record::<Self>("..", &[field::<T>("start"), field::<T>("end")]);
}

impl<T: Capture> Sealed for Range<T> {}

impl<T: Capture> Capture for Range<T> {
    type Target = Range<T::Target>;

    fn bind<'a>(this: &'a Self, binder: &mut dyn Binder<'a>) {
        bind_ends([&this.start, &this.end], binder);
    }
}

impl<T: Typed> Typed for RangeInclusive<T> {
    const SHAPE: &'static Shape =
        &Shape::record::<Self>(Shape::CLOSED_RANGE, &[field::<T>("start"), field::<T>("end")]);
}

impl<T: Capture> Sealed for RangeInclusive<T> {}

impl<T: Capture> Capture for RangeInclusive<T> {
    type Target = RangeInclusive<T::Target>;

    fn bind<'a>(this: &'a Self, binder: &mut dyn Binder<'a>) {
        // Its ends do not show that, and a kernel has nothing else.
        if let Bound::Excluded(_) = this.end_bound() {
            let message =
                "a kernel cannot capture a `..=` that has been iterated to its end: use `1..=0`";
            binder.refuse(error(ErrorKind::InvalidArgument, message));
        }
        bind_ends([this.start(), this.end()], binder);
    }
}

fn bind_ends<'a, T: Capture>(ends: [&'a T; 2], binder: &mut dyn Binder<'a>) {
    ends.into_iter().for_each(|end| T::bind(end, binder));
    binder.group(2);
}
