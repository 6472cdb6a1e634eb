//! Indexing and iteration in the native copy, alike for host and device arrays.

use std::ops::{
    Index, IndexMut, Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive,
};
use std::slice::SliceIndex;

use crate::element::Element;
use crate::element::array::{Array, ArraySlice, ArraySliceMut};
use crate::error::fault::{Cause, Fault, Site};

/// What a kernel reads as a slice.
#[diagnostic::on_unimplemented(message = "`{Self}` is not an array or a slice")]
pub trait Items {
    /// The type of its items.
    type Item;
    /// The slice.
    fn items(this: &Self) -> &[Self::Item];
}

macro_rules! impl_items {
    ($([$($params:tt)*] $ty:ty => $item:ty, |$this:ident| $slice:expr;)*) => {$(
        impl<$($params)*> Items for $ty {
            type Item = $item;
            #[inline]
            fn items($this: &Self) -> &[$item] {
                $slice
            }
        }
    )*};
}

impl_items! {
    [T] [T] => T, |this| this;
    [T, const N: usize] [T; N] => T, |this| this;
    [T] Vec<T> => T, |this| this;
    [T: Element] Array<T> => T, |this| this.whole().on_host();
    [T: Element] ArraySlice<'_, T> => T, |this| this.on_host();
    [T: Element] ArraySliceMut<'_, T> => T, |this| this.whole().on_host();
    [I: Items + ?Sized] Box<I> => I::Item, |this| I::items(this);
    [I: Items + ?Sized] std::sync::Arc<I> => I::Item, |this| I::items(this);
    [I: Items + ?Sized] &I => I::Item, |this| I::items(this);
    [I: Items + ?Sized] &mut I => I::Item, |this| I::items(this);
}

/// The coercion to `&[T]`.
#[inline]
pub fn items<I: Items + ?Sized>(sequence: &I) -> &[I::Item] {
    I::items(sequence)
}

/// An index or a range that is in bounds. Only kernels can make one, so only they index arrays.
#[derive(Clone)]
pub struct At<P>(P);

macro_rules! impl_index {
    ($([$($params:tt)*] $ty:ty;)*) => {$(
        #[doc(hidden)]
        impl<$($params)*, P: SliceIndex<[T]>> Index<At<P>> for $ty {
            type Output = P::Output;
            #[inline]
            fn index(&self, at: At<P>) -> &P::Output {
                &items(self)[at.0]
            }
        }
    )*};
}

impl_index! {
    [T] [T];
    [T] Vec<T>;
    [T: Element] Array<T>;
    [T: Element] ArraySlice<'_, T>;
    [T: Element] ArraySliceMut<'_, T>;
}

impl<T, P: SliceIndex<[T]>> IndexMut<At<P>> for [T] {
    #[inline]
    fn index_mut(&mut self, at: At<P>) -> &mut P::Output {
        &mut self[at.0]
    }
}

/// An index or a range.
#[diagnostic::on_unimplemented(
    message = "an index must be a `usize` or a range of them, not `{Self}`",
    note = "convert it with `as usize`"
)]
pub trait Position: Sized {
    /// Itself. After a wrong index it is unknown, which spares the user a second error.
    type Checked: From<Self>;
    /// Why it does not fit `len` items, and the numbers for the message.
    fn misfit(&self, len: usize) -> Option<(&'static Cause, [usize; 2])>;
}

#[inline]
fn range_misfit(
    start: usize,
    end: usize,
    closed: bool,
    len: usize,
) -> Option<(&'static Cause, [usize; 2])> {
    if start > len {
        Some((Cause::RANGE_START, [start, len]))
    } else if end > len || (closed && end == len) {
        Some((Cause::RANGE_END, [end, len]))
    } else {
        let end = end + usize::from(closed);
        (start > end).then_some((Cause::RANGE_ORDER, [start, end]))
    }
}

macro_rules! impl_position {
    ($($ty:ty: |$this:pat_param, $len:pat_param| $misfit:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Position for $ty {
            type Checked = Self;
            #[inline]
            fn misfit(&self, $len: usize) -> Option<(&'static Cause, [usize; 2])> {
                let $this = self;
                $misfit
            }
        }
    )*};
}

impl_position! {
    usize: |&at, len| (at >= len).then_some((Cause::INDEX, [at, len]));
    Range<usize>: |range, len| range_misfit(range.start, range.end, false, len);
    RangeFrom<usize>: |range, len| range_misfit(range.start, len, false, len);
    RangeTo<usize>: |range, len| range_misfit(0, range.end, false, len);
    RangeInclusive<usize>: |range, len| range_misfit(*range.start(), *range.end(), true, len);
    RangeToInclusive<usize>: |range, len| range_misfit(0, range.end, true, len);
    RangeFull: |_, _| None;
}

/// `at`, if it is in bounds.
#[inline]
#[track_caller]
pub fn checked_index<I: Items + ?Sized, P: Position>(
    sequence: &I,
    at: P,
) -> Result<At<P::Checked>, Fault> {
    match at.misfit(items(sequence).len()) {
        None => Ok(At(at.into())),
        Some((cause, [a, b])) => {
            Err(Fault { site: Site::here(cause), details: [a as u64, b as u64] })
        }
    }
}

/// An index that the library knows to be in bounds. The clamp shows the optimiser that it is.
#[inline]
pub fn trusted_index<I: Items + ?Sized>(sequence: &I, at: usize) -> At<usize> {
    At(at.min(items(sequence).len().wrapping_sub(1)))
}

/// The argument of `step_by` and its like, unless it is zero.
#[inline]
#[track_caller]
pub fn nonzero(count: usize, cause: &'static Cause) -> Result<usize, Fault> {
    if count == 0 { Err(Fault::here(cause)) } else { Ok(count) }
}

/// What a kernel's `for` runs over, ranges aside.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot loop over `{Self}`",
    note = "loop over a range written in the `for`, an array, or a reference to a slice"
)]
pub trait Iterable {
    /// Its iterator.
    type Iter: Iterator;
    /// Starts it.
    fn start(this: Self) -> Self::Iter;
}

macro_rules! impl_iterable {
    ($([$($params:tt)*] $ty:ty => $iter:ty, |$this:ident| $start:expr;)*) => {$(
        impl<$($params)*> Iterable for $ty {
            type Iter = $iter;
            #[inline]
            fn start($this: Self) -> $iter {
                $start
            }
        }
    )*};
}

impl_iterable! {
    ['a, I: Items + ?Sized] &'a I => std::slice::Iter<'a, I::Item>, |this| items(this).iter();
    ['a, T: Element] ArraySlice<'a, T> => std::slice::Iter<'a, T>, |this| this.on_host().iter();
    ['a, T] &'a mut [T] => std::slice::IterMut<'a, T>, |this| this.iter_mut();
    ['a, T, const N: usize] &'a mut [T; N] => std::slice::IterMut<'a, T>, |this| this.iter_mut();
    [T, const N: usize] [T; N] => std::array::IntoIter<T, N>, |this| this.into_iter();
}

/// `into_iter`.
#[inline]
pub fn iterate<I: Iterable>(iterable: I) -> I::Iter {
    I::start(iterable)
}
