//! Indexing in the native copy, alike for host and device arrays.

use std::convert::identity;
use std::marker::PhantomData;
use std::ops::{Index, Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};
use std::slice::SliceIndex;

use super::twin::function::{NoRival, Raised};
use crate::element::Element;
use crate::element::array::{Array, ArraySlice, ArraySliceMut};
use crate::error::fault::{Cause, Fault};

/// What a kernel reads as a slice.
#[diagnostic::on_unimplemented(message = "`{Self}` is not an array or a slice")]
pub trait Items {
    /// The type of its items.
    type Item;
    /// What indexes it, for a position `P` that is in bounds.
    type At<P: Clone>: Clone;
    /// A borrow if Rust calls a function to index it, and else `()`.
    type Loan<'a>: Copy + Default;
    /// The slice.
    fn items(this: &Self) -> &[Self::Item];
    /// Trusts a position.
    fn at<P: Clone>(position: P) -> Self::At<P>;
}

/// An array, a slice or a view that is no reference, and has the methods of a slice.
pub trait Sequence: Items {
    /// The type whose methods Rust tries before a slice's.
    type Rival;
}

/// One that a kernel can change.
#[diagnostic::on_unimplemented(message = "a kernel can change only local arrays, not `{Self}`")]
pub trait SequenceMut: Sequence {
    /// The slice.
    fn items_mut(this: &mut Self) -> &mut [Self::Item];
}

macro_rules! sequences {
    ($([$($params:tt)*] $ty:ty: $at:ty = $trust:path, $loan:ty, $rival:ty, |$this:ident| $slice:expr;)*) => {$(
        impl<$($params)*> Items for $ty {
            type Item = T;
            type At<P: Clone> = $at;
            type Loan<'a> = $loan;
            #[inline]
            fn items($this: &Self) -> &[T] {
                $slice
            }
            #[inline(always)]
            fn at<P: Clone>(position: P) -> $at {
                $trust(position)
            }
        }

        impl<$($params)*> Sequence for $ty {
            type Rival = $rival;
        }
    )*};
}

sequences! {
    [T] [T]: P = identity, (), NoRival, |this| this;
    [T, const N: usize] [T; N]: P = identity, (), Self, |this| this;
    [T] Vec<T>: P = identity, PhantomData<&'a ()>, Self, |this| this;
    [T: Element] Array<T>: At<P> = At, (), NoRival, |this| this.whole().on_host();
    [T: Element] ArraySlice<'_, T>: At<P> = At, (), NoRival, |this| this.on_host();
    [T: Element] ArraySliceMut<'_, T>: At<P> = At, (), NoRival, |this| this.whole().on_host();
}

impl<T> SequenceMut for [T] {
    #[inline(always)]
    fn items_mut(this: &mut Self) -> &mut [T] {
        this
    }
}

impl<T, const N: usize> SequenceMut for [T; N] {
    #[inline(always)]
    fn items_mut(this: &mut Self) -> &mut [T] {
        this
    }
}

macro_rules! pointers {
    ($($ty:ty: $loan:ty),*) => {$(
        impl<I: Items + ?Sized> Items for $ty {
            type Item = I::Item;
            type At<P: Clone> = I::At<P>;
            type Loan<'a> = $loan;
            #[inline]
            fn items(this: &Self) -> &[I::Item] {
                I::items(this)
            }
            #[inline(always)]
            fn at<P: Clone>(position: P) -> I::At<P> {
                <I as Items>::at(position)
            }
        }
    )*};
}

pointers!(&I: I::Loan<'a>, &mut I: I::Loan<'a>, Box<I>: I::Loan<'a>, std::sync::Arc<I>: PhantomData<&'a ()>);

/// The coercion to `&[T]`.
#[inline]
pub fn items<I: Items + ?Sized>(sequence: &I) -> &[I::Item] {
    I::items(sequence)
}

/// An index or a range that is in bounds. Only kernels can make one, so only they index arrays.
#[derive(Clone)]
pub struct At<P>(pub(crate) P);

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
    [T: Element] Array<T>;
    [T: Element] ArraySlice<'_, T>;
    [T: Element] ArraySliceMut<'_, T>;
}

/// Why a position does not fit, and the numbers for the message.
pub(crate) type Misfit = (&'static Cause, [usize; 2]);

/// An index or a range.
#[diagnostic::on_unimplemented(
    message = "an index must be a `usize` or a range of them, not `{Self}`",
    note = "convert it with `as usize`"
)]
pub trait Subscript: Clone {
    /// What it selects from a `[T]`.
    type Output<T>: ?Sized;
    /// A borrow for a range, and else the sequence's `Own` [loan](Items::Loan).
    type Loan<'a, Own: Copy + Default>: Copy + Default;
    /// Selects that, if it is there.
    fn get<T>(self, items: &[T]) -> Option<&Self::Output<T>>;
    /// Likewise.
    fn get_mut<T>(self, items: &mut [T]) -> Option<&mut Self::Output<T>>;
    /// Whether it does not fit `len` items.
    fn misfit(&self, len: usize) -> Option<Misfit>;
}

#[inline]
fn range_misfit(start: usize, end: usize, closed: bool, len: usize) -> Option<Misfit> {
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
    ($($ty:ty, $loan:ty: |$this:pat_param, $len:pat_param| $misfit:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Subscript for $ty {
            type Output<T> = <Self as SliceIndex<[T]>>::Output;
            type Loan<'a, Own: Copy + Default> = $loan;
            #[inline]
            fn get<T>(self, items: &[T]) -> Option<&Self::Output<T>> {
                items.get(self)
            }
            #[inline]
            fn get_mut<T>(self, items: &mut [T]) -> Option<&mut Self::Output<T>> {
                items.get_mut(self)
            }
            #[inline]
            fn misfit(&self, $len: usize) -> Option<Misfit> {
                let $this = self;
                $misfit
            }
        }
    )*};
}

impl_position! {
    usize, Own: |&at, len| (at >= len).then_some((Cause::INDEX, [at, len]));
    Range<usize>, PhantomData<&'a ()>: |range, len| range_misfit(range.start, range.end, false, len);
    RangeFrom<usize>, PhantomData<&'a ()>: |range, len| range_misfit(range.start, len, false, len);
    RangeTo<usize>, PhantomData<&'a ()>: |range, len| range_misfit(0, range.end, false, len);
    RangeInclusive<usize>, PhantomData<&'a ()>: |range, len| range_misfit(*range.start(), *range.end(), true, len);
    RangeToInclusive<usize>, PhantomData<&'a ()>: |range, len| range_misfit(0, range.end, true, len);
    RangeFull, PhantomData<&'a ()>: |_, _| None;
}

/// What a kernel can index by a `P`.
#[diagnostic::on_unimplemented(message = "a kernel cannot index `{Self}` by `{P}`")]
pub trait Indexed<P> {
    /// What Rust indexes it by, for a position that is in bounds.
    type At: Clone;
    /// What a position selects.
    type Output: ?Sized;
    /// What Rust holds of it while the position is computed.
    type Loan<'a>: Copy + Default;
    /// Whether `position` does not fit.
    fn misfit(this: &Self, position: &P) -> Option<Misfit>;
    /// Trusts a position.
    fn at(position: P) -> Self::At;
    /// What a position that fits selects.
    fn select(this: &Self, position: P) -> &Self::Output;
}

impl<I: Items + ?Sized, P: Subscript> Indexed<P> for I {
    type At = I::At<P>;
    type Output = P::Output<I::Item>;
    type Loan<'a> = P::Loan<'a, I::Loan<'a>>;

    #[inline(always)]
    fn misfit(this: &I, position: &P) -> Option<Misfit> {
        position.misfit(items(this).len())
    }

    #[inline(always)]
    fn at(position: P) -> I::At<P> {
        <I as Items>::at(position)
    }

    #[inline(always)]
    fn select(this: &I, position: P) -> &Self::Output {
        position.get(items(this)).expect("the index was checked")
    }
}

/// Borrows a place, or the target of a shared reference in it.
pub trait Whole {
    /// Does so.
    #[inline(always)]
    fn __whole(&self) -> &Self {
        self
    }
}

impl<T: ?Sized> Whole for T {}

/// Keeps `sequence` borrowed for as long as it is used, if Rust borrows that to index it by a `P`.
#[inline(always)]
pub fn loan<I: Indexed<P> + ?Sized, P>(_sequence: &I, _: PhantomData<P>) -> I::Loan<'_> {
    Default::default()
}

/// `at`, if it is in bounds.
#[inline]
#[track_caller]
pub fn checked_index<I: Indexed<P> + ?Sized, P>(
    sequence: &I,
    at: P,
) -> Result<I::At, Raised<I, P>> {
    match I::misfit(sequence, &at) {
        None => Ok(I::at(at)),
        Some((cause, [a, b])) => {
            Err(Raised(Fault::here(cause).about(a as u64, b as u64), PhantomData))
        }
    }
}

/// An index that the library knows to be in bounds. The clamp shows the optimiser that it is.
#[inline]
pub fn trusted_index<I: Items + ?Sized>(sequence: &I, at: usize) -> I::At<usize> {
    <I as Items>::at(at.min(items(sequence).len().wrapping_sub(1)))
}

/// What a checked index selects from a sequence that is no place.
#[inline]
pub fn select<I: Indexed<P> + ?Sized, P>((sequence, at): (&I, P)) -> &I::Output {
    I::select(sequence, at)
}

/// [`checked_index`], for [`select`].
#[inline]
#[track_caller]
pub fn checked_pair<I: Indexed<P> + ?Sized, P: Clone>(
    sequence: &I,
    at: P,
) -> Result<(&I, P), Raised<I, P>> {
    match checked_index(sequence, at.clone()) {
        Ok(_) => Ok((sequence, at)),
        Err(fault) => Err(fault),
    }
}

/// What an index selects, in the copy that never runs.
pub fn selected<'a, R, I: Indexed<P> + ?Sized, P>(_: Result<R, Raised<I, P>>) -> &'a I::Output {
    unreachable!()
}
