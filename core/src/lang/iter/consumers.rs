//! The methods of every iterator, with std's laziness, order and ties.

use std::cmp::Ordering;

use zipwise_macros::{extension, intrinsics};

use super::adaptors::{Chain, Copied, Cycle, Enumerate, Fuse, Rev, Zip};
use super::closures::{Filter, FilterMap, Flatten, Map, MapWhile, Peekable, Scan, While};
use super::jumps::{Skip, StepBy, Take};
use super::protocol::{Backward, Exact, IntoIterate, Iterate};
use super::repeatable::Repeatable;
use crate::element::{Equal, Ordered, Total};
use crate::lang::arithmetic::Accumulator;
use crate::lang::intrinsics::attempt::Attempt;
use crate::lang::intrinsics::order::copy_of;
use crate::lang::operator::{narrowed, widened};
use crate::lang::trace::Sym;
use crate::memory::shape::Shape;

#[intrinsics]
#[is(std::iter::zip::<[(); 0], [(); 0]>)]
fn zip<A: IntoIterate, B: IntoIterate>(first: A, second: B) -> Zip<A::Iter, B::Iter> {
    first.into_iter().zip(second)
}

#[extension]
impl<T, I: Iterate<Item = T>> IteratorMethods<T> for I {
    #[twin]
    #[native(Clone::clone(self))]
    fn _duplicate(&self) -> I
    where
        I: Clone,
    {
        copy_of(this)
    }

    fn by_ref(&mut self) -> &mut I {
        self
    }

    fn enumerate(self) -> Enumerate<I> {
        Enumerate { source: self, count: 0 }
    }

    fn zip<U: IntoIterate>(self, other: U) -> Zip<I, U::Iter> {
        Zip(self, other.into_iter(), false)
    }

    fn chain<U: IntoIterate<Item = T>>(self, other: U) -> Chain<I, U::Iter> {
        Chain { first: self, second: other.into_iter(), open: (true, true) }
    }

    fn rev(self) -> Rev<I>
    where
        I: Backward,
    {
        Rev(self)
    }

    fn take(self, n: usize) -> Take<I> {
        Take { source: self, left: n }
    }

    fn skip(self, n: usize) -> Skip<I> {
        Skip { source: self, left: n }
    }

    #[unchecked]
    fn step_by(self, step: usize) -> StepBy<I> {
        if step == 0 {
            fault!(STEP);
        }
        StepBy { source: self, gap: step - 1, ahead: 0, has_begun: false }
    }

    fn cycle(self) -> Cycle<I>
    where
        I: Repeatable,
    {
        Cycle { rest: self._duplicate(), whole: self }
    }

    fn fuse(self) -> Fuse<I> {
        Fuse { source: self, is_open: true }
    }

    fn peekable(self) -> Peekable<I, T> {
        Peekable(self, None)
    }

    fn map<B, F: FnMut(T) -> B>(self, change: F) -> Map<I, F> {
        Map(self, change)
    }

    fn filter<P: FnMut(&T) -> bool>(self, keep: P) -> Filter<I, P> {
        Filter(self, keep)
    }

    fn filter_map<B, F: FnMut(T) -> Option<B>>(self, change: F) -> FilterMap<I, F> {
        FilterMap(self, change)
    }

    fn take_while<P: FnMut(&T) -> bool>(self, test: P) -> While<I, P, true> {
        While { source: self, test, has_failed: false }
    }

    fn skip_while<P: FnMut(&T) -> bool>(self, test: P) -> While<I, P, false> {
        While { source: self, test, has_failed: false }
    }

    fn map_while<B, F: FnMut(T) -> Option<B>>(self, change: F) -> MapWhile<I, F> {
        MapWhile(self, change)
    }

    fn scan<S, B, F: FnMut(&mut S, T) -> Option<B>>(self, state: S, step: F) -> Scan<I, S, F> {
        Scan(self, state, step)
    }

    fn flatten(self) -> Flatten<I, <T as IntoIterate>::Iter>
    where
        T: IntoIterate,
    {
        Flatten(self.fuse(), None)
    }

    fn flat_map<U: IntoIterate, F: FnMut(T) -> U>(self, expand: F) -> Flatten<Map<I, F>, U::Iter> {
        Flatten(Map(self, expand).fuse(), None)
    }
}

#[extension]
impl<'a, T: Copy + 'a, I: Iterate<Item = &'a T>> CopyMethods<'a, T> for I {
    fn copied(self) -> Copied<I> {
        Copied(self)
    }

    fn cloned(self) -> Copied<I> {
        Copied(self)
    }
}

/// A number `N`, or a reference to one.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot sum or multiply `{Self}`s into `{N}`",
    note = "`sum` and `product` take numbers of one type: use `fold` for anything else"
)]
pub trait Term<N> {
    /// The number.
    fn number(this: Self) -> N;
}

impl<N: Accumulator> Term<N> for N {
    #[inline(always)]
    fn number(this: N) -> N {
        this
    }
}

impl<N: Accumulator> Term<N> for &N {
    #[inline(always)]
    fn number(this: &N) -> N {
        *this
    }
}

#[zipwise_macros::intrinsics]
#[twin]
#[native(N::__running(T::number(term)))]
fn _running<N: Accumulator, T: Term<N>>(term: T) -> <N as Accumulator>::Running {
    match N::SHAPE {
        Shape::Half { .. } => widened(term).map(Sym::from),
        _ => term.target().read().present(),
    }
}

#[zipwise_macros::intrinsics]
#[twin]
#[native(N::__rounded(total))]
fn _rounded<N: Accumulator>(total: <N as Accumulator>::Running) -> N {
    match N::SHAPE {
        Shape::Half { .. } => narrowed(widened(total)?, N::SHAPE),
        _ => Ok(total.clone()),
    }
}

#[extension]
impl<T, I: Iterate<Item = T>> ConsumerMethods<T> for I {
    fn fold<B, F: FnMut(B, T) -> B>(mut self, first: B, mut step: F) -> B {
        self._will_fold();
        let mut total = first;
        for item in self {
            total = step(total, item);
        }
        total
    }

    fn try_fold<B, F: FnMut(B, T) -> R, R: Attempt<Output = B>>(
        &mut self,
        first: B,
        mut step: F,
    ) -> R {
        let mut total = first;
        for item in self {
            match step(total, item)._split() {
                Ok(next) => total = next,
                Err(failure) => return failure,
            }
        }
        R::_succeed(total)
    }

    fn try_for_each<F: FnMut(T) -> R, R: Attempt<Output = ()>>(&mut self, mut step: F) -> R {
        self.try_fold((), |(), item| step(item))
    }

    fn for_each<F: FnMut(T)>(self, mut step: F) {
        self.fold((), |(), item| step(item));
    }

    fn reduce<F: FnMut(T, T) -> T>(mut self, step: F) -> Option<T> {
        if let Some(first) = self.next() { Some(self.fold(first, step)) } else { None }
    }

    fn sum<N: Accumulator>(mut self) -> N
    where
        T: Term<N>,
    {
        self._will_fold();
        let mut total = N::EMPTY_SUM;
        for item in self {
            total = total + _running::<N, T>(item);
        }
        _rounded::<N>(total)
    }

    fn product<N: Accumulator>(mut self) -> N
    where
        T: Term<N>,
    {
        self._will_fold();
        let mut total = N::EMPTY_PRODUCT;
        for item in self {
            total = total * _running::<N, T>(item);
        }
        _rounded::<N>(total)
    }

    fn count(self) -> usize {
        if I::ENDLESS {
            panic!("iterator is infinite");
        }
        if I::PURE {
            let (any, last) = self._extent();
            if any & (last == u64::MAX) {
                panic!("count overflowed usize");
            }
            return if any { last.wrapping_add(1) as usize } else { 0 };
        }
        self.fold(0_usize, |count, _| count.wrapping_add(1))
    }

    fn last(self) -> Option<T> {
        if I::ENDLESS {
            panic!("iterator is infinite");
        }
        self.fold(None, |_, item| Some(item))
    }

    fn min(self) -> Option<T>
    where
        T: Ord + Total,
    {
        self.reduce(|least, item| std::cmp::min(least, item))
    }

    fn max(self) -> Option<T>
    where
        T: Ord + Total,
    {
        self.reduce(|greatest, item| std::cmp::max(greatest, item))
    }

    fn min_by<F: FnMut(&T, &T) -> Ordering>(self, mut compare: F) -> Option<T> {
        self.reduce(|least, item| if compare(&least, &item).is_gt() { item } else { least })
    }

    fn max_by<F: FnMut(&T, &T) -> Ordering>(self, mut compare: F) -> Option<T> {
        self.reduce(
            |greatest, item| if compare(&greatest, &item).is_gt() { greatest } else { item },
        )
    }

    fn min_by_key<B: Ord + Total, F: FnMut(&T) -> B>(self, mut key: F) -> Option<T> {
        let keyed = self.map(|item| (key(&item), item));
        keyed.reduce(|least, next| if next.0 < least.0 { next } else { least }).map(|found| found.1)
    }

    fn max_by_key<B: Ord + Total, F: FnMut(&T) -> B>(self, mut key: F) -> Option<T> {
        let keyed = self.map(|item| (key(&item), item));
        keyed.reduce(|most, next| if next.0 < most.0 { most } else { next }).map(|found| found.1)
    }

    fn find_map<B, F: FnMut(T) -> Option<B>>(&mut self, mut change: F) -> Option<B> {
        for item in self {
            if let Some(found) = change(item) {
                return Some(found);
            }
        }
        None
    }

    fn find<P: FnMut(&T) -> bool>(&mut self, mut test: P) -> Option<T> {
        self.find_map(|item| test(&item).then_some(item))
    }

    fn rfind<P: FnMut(&T) -> bool>(&mut self, test: P) -> Option<T>
    where
        I: Backward,
    {
        Rev(self).find(test)
    }

    fn any<F: FnMut(T) -> bool>(&mut self, mut test: F) -> bool {
        self.find_map(|item| test(item).then_some(())).is_some()
    }

    fn all<F: FnMut(T) -> bool>(&mut self, mut test: F) -> bool {
        !self.any(|item| !test(item))
    }

    fn position<P: FnMut(T) -> bool>(&mut self, mut test: P) -> Option<usize> {
        Enumerate { source: self, count: 0 }.find_map(|(at, item)| test(item).then_some(at))
    }

    fn rposition<P: FnMut(T) -> bool>(&mut self, test: P) -> Option<usize>
    where
        I: Backward + Exact,
    {
        Rev(&mut *self).any(test).then_some(self.len())
    }

    fn rfold<B, F: FnMut(B, T) -> B>(self, first: B, step: F) -> B
    where
        I: Backward,
    {
        Rev(self).fold(first, step)
    }

    fn is_sorted(mut self) -> bool
    where
        T: PartialOrd + Ordered,
    {
        let Some(mut last) = self.next() else { return true };
        for item in self {
            if !(last <= item) {
                return false;
            }
            last = item;
        }
        true
    }

    fn eq<U: IntoIterate<Item = T>>(self, other: U) -> bool
    where
        T: PartialEq + Equal,
    {
        let mut other = other.into_iter();
        for item in self {
            if other.next() != Some(item) {
                return false;
            }
        }
        other.next().is_none()
    }
}
