//! The iterators over arrays, slices and options.

use std::ops::Range;

use zipwise_macros::{extension, intrinsics, kernel_fn};

use super::protocol::{Backward, Exact, IntoIterate, Iterate};
use crate::element::Element;
use crate::element::array::{Array, ArraySlice, ArraySliceMut};

/// A shared or a mutable slice, which is taken apart from both ends.
#[intrinsics]
pub trait Span: Sized {
    /// A reference to one item.
    type Item;

    fn _count(&self) -> usize;
    /// Takes off the first `len` items, or the last if not `front`. It has so many.
    fn _cut(&mut self, front: bool, len: usize) -> Self;
    /// `len` items from `start` on.
    fn _part(&mut self, start: usize, len: usize) -> Self;
    /// Its first item, which it has.
    fn _first(self) -> Self::Item;
}

macro_rules! span {
    ($split:ident $($mutable:ident)?) => {
        #[intrinsics]
        impl<'a, T> Span for &'a $($mutable)? [T] {
            type Item = &'a $($mutable)? T;

            #[native(<[T]>::len(self))]
            fn _count(&self) -> usize {
                (**self).len()
            }

            #[native({
                let middle = if front { len } else { <[T]>::len(self) - len };
                let (before, after) = std::mem::take(self).$split(middle);
                let (cut, rest) = if front { (before, after) } else { (after, before) };
                *self = rest;
                cut
            })]
            fn _cut(&mut self, front: bool, len: usize) -> Self {
                let left = self._count() - len;
                let cut = self._part(if front { 0 } else { left }, len);
                *self = self._part(if front { len } else { 0 }, left);
                cut
            }

            #[traced]
            fn _part(&mut self, start: usize, len: usize) -> Self {
                &$($mutable)? self[start..][..len]
            }

            #[native(&$($mutable)? self[0])]
            fn _first(self) -> Self::Item {
                &$($mutable)? self[0]
            }
        }
    };
}

span!(split_at);
span!(split_at_mut mut);

/// Each item of a slice.
#[kernel_fn]
#[derive(Clone, Copy)]
pub struct Each<S>(S);

#[intrinsics]
impl<S: Span> Iterate for Each<S> {
    type Item = S::Item;
    const PURE: bool = true;
    const INDEXED: bool = true;

    fn next(&mut self) -> Option<S::Item> {
        if self.0._count() == 0 { None } else { Some(self.0._cut(true, 1)._first()) }
    }

    fn nth(&mut self, n: usize) -> Option<S::Item> {
        self.0._cut(true, n.min(self.0._count()));
        self.next()
    }

    fn _extent(&self) -> (bool, u64) {
        (0..self.0._count())._extent()
    }

    #[traced]
    fn _at(&mut self, position: u64) -> Option<S::Item> {
        ((position as usize) < self.0._count())._assume();
        Some(self.0._part(position as usize, 1)._first())
    }
}

#[intrinsics]
impl<S: Span> Backward for Each<S> {
    fn next_back(&mut self) -> Option<S::Item> {
        if self.0._count() == 0 { None } else { Some(self.0._cut(false, 1)._first()) }
    }

    fn nth_back(&mut self, n: usize) -> Option<S::Item> {
        self.0._cut(false, n.min(self.0._count()));
        self.next_back()
    }
}

impl<S: Span> Exact for Each<S> {}

/// Runs of `size` items. Unless they are `EXACT`, the last may be shorter.
#[kernel_fn]
#[derive(Clone, Copy)]
pub struct Chunks<S, const EXACT: bool> {
    rest: S,
    size: usize,
    /// What exact ones leave over.
    remainder: S,
}

#[intrinsics]
impl<S: Span, const EXACT: bool> Iterate for Chunks<S, EXACT> {
    type Item = S;
    const PURE: bool = true;
    const INDEXED: bool = true;

    fn next(&mut self) -> Option<S> {
        let len = if EXACT { self.size } else { self.size.min(self.rest._count()) };
        if self.rest._count() < len.max(1) { None } else { Some(self.rest._cut(true, len)) }
    }

    #[unchecked]
    fn _extent(&self) -> (bool, u64) {
        (self.rest._count() != 0, (self.rest._count() - 1)._div(self.size.max(1)) as u64)
    }

    #[traced]
    fn _at(&mut self, position: u64) -> Option<S> {
        let start = position as usize * self.size;
        let len = if EXACT { self.size } else { self.size.min(self.rest._count() - start) };
        Some(self.rest._part(start, len))
    }
}

#[intrinsics]
impl<S: Span, const EXACT: bool> Backward for Chunks<S, EXACT> {
    #[unchecked]
    fn next_back(&mut self) -> Option<S> {
        let count = self.rest._count();
        let len = (count - 1)._rem(self.size.max(1)) + 1;
        if count == 0 { None } else { Some(self.rest._cut(false, len)) }
    }
}

impl<S: Span, const EXACT: bool> Exact for Chunks<S, EXACT> {}

#[extension]
impl<S: Span + Copy> RemainderMethods<S> for Chunks<S, true> {
    fn remainder(&self) -> S {
        self.remainder
    }
}

#[intrinsics]
#[unchecked]
fn _chunks<S: Span, const EXACT: bool>(mut rest: S, size: usize) -> Chunks<S, EXACT> {
    if size == 0 {
        fault!(CHUNK);
    }
    let over = if EXACT { rest._count()._rem(size) } else { 0 };
    Chunks { remainder: rest._cut(false, over), rest, size }
}

/// Each run of `size` items.
#[kernel_fn]
#[derive(Clone, Copy)]
pub struct Windows<S> {
    rest: S,
    size: usize,
}

#[intrinsics]
impl<S: Span + Copy> Iterate for Windows<S> {
    type Item = S;
    const PURE: bool = true;
    const INDEXED: bool = true;

    fn next(&mut self) -> Option<S> {
        if self.rest._count() < self.size {
            return None;
        }
        let mut all = self.rest;
        self.rest._cut(true, 1);
        Some(all._cut(true, self.size))
    }

    #[unchecked]
    fn _extent(&self) -> (bool, u64) {
        (self.size <= self.rest._count(), (self.rest._count() - self.size) as u64)
    }

    #[traced]
    fn _at(&mut self, position: u64) -> Option<S> {
        Some(self.rest._part(position as usize, self.size))
    }
}

#[intrinsics]
impl<S: Span + Copy> Backward for Windows<S> {
    fn next_back(&mut self) -> Option<S> {
        if self.rest._count() < self.size {
            return None;
        }
        let mut all = self.rest;
        self.rest._cut(false, 1);
        Some(all._cut(false, self.size))
    }
}

impl<S: Span + Copy> Exact for Windows<S> {}

/// The runs between the items that pass a test.
#[kernel_fn]
#[derive(Clone, Copy)]
pub struct Split<S, P> {
    rest: S,
    test: P,
    is_done: bool,
}

#[intrinsics]
impl<'a, T, P: FnMut(&T) -> bool> Iterate for Split<&'a [T], P> {
    type Item = &'a [T];

    fn next(&mut self) -> Option<&'a [T]> {
        if self.is_done {
            return None;
        }
        let end = self.rest.iter().position(|item| (self.test)(item));
        let run = self.rest._cut(true, end.unwrap_or(self.rest.len()));
        self.rest._cut(true, end.is_some() as usize);
        self.is_done = end.is_none();
        Some(run)
    }
}

#[extension(slices)]
impl IterMethods for [T] {
    fn split<P: FnMut(&T) -> bool>(&self, test: P) -> Split<&[T], P> {
        Split { rest: self, test, is_done: false }
    }

    fn iter(&self) -> Each<&[T]> {
        Each(self)
    }

    fn iter_mut(&mut self) -> Each<&mut [T]> {
        Each(self)
    }

    fn windows(&self, size: usize) -> Windows<&[T]> {
        if size == 0 {
            fault!(WINDOW);
        }
        Windows { rest: self, size }
    }

    fn chunks(&self, size: usize) -> Chunks<&[T], false> {
        _chunks(self, size)
    }

    fn chunks_mut(&mut self, size: usize) -> Chunks<&mut [T], false> {
        _chunks(self, size)
    }

    fn chunks_exact(&self, size: usize) -> Chunks<&[T], true> {
        _chunks(self, size)
    }

    fn chunks_exact_mut(&mut self, size: usize) -> Chunks<&mut [T], true> {
        _chunks(self, size)
    }
}

macro_rules! references {
    ($([$($params:tt)*] $ty:ty => $span:ty, $method:ident;)*) => {$(
        #[intrinsics]
        impl<'a, $($params)*> IntoIterate for $ty {
            type Item = <$span as Span>::Item;
            type Iter = Each<$span>;

            fn into_iter(self) -> Self::Iter {
                self.$method()
            }
        }
    )*};
}

references! {
    [T] &'a [T] => &'a [T], iter;
    [T, const N: usize] &'a [T; N] => &'a [T], iter;
    [T] &'a Vec<T> => &'a [T], iter;
    [T] &'a Box<[T]> => &'a [T], iter;
    [T: Element] &'a Array<T> => &'a [T], iter;
    [T: Element] &'a ArraySlice<'_, T> => &'a [T], iter;
    [T: Element] &'a ArraySliceMut<'_, T> => &'a [T], iter;
    [T] &'a mut [T] => &'a mut [T], iter_mut;
    [T, const N: usize] &'a mut [T; N] => &'a mut [T], iter_mut;
}

#[intrinsics]
impl<'a, T: Element> IntoIterate for ArraySlice<'a, T> {
    type Item = &'a T;
    type Iter = Each<&'a [T]>;

    #[native(Each(self.on_host()))]
    fn into_iter(self) -> Self::Iter {
        self.iter()
    }
}

/// The items of an array, by value.
#[kernel_fn]
#[derive(Clone)]
pub struct Owned<T, const N: usize> {
    items: [T; N],
    left: Range<usize>,
}

#[intrinsics]
impl<T: Copy, const N: usize> IntoIterate for [T; N] {
    type Item = T;
    type Iter = Owned<T, N>;

    fn into_iter(self) -> Owned<T, N> {
        Owned { items: self, left: 0..N }
    }
}

#[intrinsics]
impl<T: Copy, const N: usize> Iterate for Owned<T, N> {
    type Item = T;
    const PURE: bool = true;
    const INDEXED: bool = true;

    #[unchecked]
    fn next(&mut self) -> Option<T> {
        if let Some(at) = self.left.next() { Some(self.items[at]) } else { None }
    }

    fn _extent(&self) -> (bool, u64) {
        self.left._extent()
    }

    #[traced]
    fn _at(&mut self, position: u64) -> Option<T> {
        Some(self.items[self.left.start + position as usize])
    }
}

#[intrinsics]
impl<T: Copy, const N: usize> Backward for Owned<T, N> {
    #[unchecked]
    fn next_back(&mut self) -> Option<T> {
        if let Some(at) = self.left.next_back() { Some(self.items[at]) } else { None }
    }
}

impl<T: Copy, const N: usize> Exact for Owned<T, N> {}

/// The value of an option.
#[kernel_fn]
#[derive(Clone, Copy)]
pub struct Once<T>(Option<T>);

#[intrinsics]
impl<T> IntoIterate for Option<T> {
    type Item = T;
    type Iter = Once<T>;

    fn into_iter(self) -> Once<T> {
        Once(self)
    }
}

#[intrinsics]
impl<'a, T> IntoIterate for &'a Option<T> {
    type Item = &'a T;
    type Iter = Once<&'a T>;

    fn into_iter(self) -> Once<&'a T> {
        self.iter()
    }
}

#[intrinsics]
impl<'a, T> IntoIterate for &'a mut Option<T> {
    type Item = &'a mut T;
    type Iter = Once<&'a mut T>;

    fn into_iter(self) -> Once<&'a mut T> {
        Once(self.as_mut())
    }
}

#[extension]
impl<T> OptionIterMethods<T> for Option<T> {
    fn iter(&self) -> Once<&T> {
        Once(self.as_ref())
    }
}

#[intrinsics]
#[is(std::iter::once::<T>)]
fn once<T>(item: T) -> Once<T> {
    Once(Some(item))
}

#[intrinsics]
impl<T> Iterate for Once<T> {
    type Item = T;
    const TRUSTED: bool = true;

    fn next(&mut self) -> Option<T> {
        self.0.take()
    }

    fn _extent(&self) -> (bool, u64) {
        (self.0.is_some(), 0)
    }
}

#[intrinsics]
impl<T> Backward for Once<T> {
    fn next_back(&mut self) -> Option<T> {
        self.next()
    }
}

impl<T> Exact for Once<T> {}
