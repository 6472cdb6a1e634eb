//! The adaptors that run closures, or hold an item.

use zipwise_macros::{extension, intrinsics, kernel_fn};

use super::adaptors::Fuse;
use super::protocol::{Backward, Exact, IntoIterate, Iterate};
use crate::element::Equal;

/// `map`.
#[kernel_fn]
#[derive(Clone, Copy)]
pub struct Map<I, F>(pub(super) I, pub(super) F);

#[intrinsics]
impl<B, I: Iterate, F: FnMut(I::Item) -> B> Iterate for Map<I, F> {
    type Item = B;
    const COUNTED: bool = I::COUNTED;
    const INDEXED: bool = I::INDEXED;
    const TRUSTED: bool = I::TRUSTED;

    fn _will_fold(&mut self) {
        self.0._will_fold();
    }

    fn next(&mut self) -> Option<B> {
        self.0.next().map(&mut self.1)
    }

    fn _extent(&self) -> (bool, u64) {
        self.0._extent()
    }

    #[traced]
    fn _at(&mut self, position: u64) -> Option<B> {
        self.0._at(position).map(&mut self.1)
    }
}

#[intrinsics]
impl<B, I: Backward, F: FnMut(I::Item) -> B> Backward for Map<I, F> {
    fn next_back(&mut self) -> Option<B> {
        self.0.next_back().map(&mut self.1)
    }
}

#[intrinsics]
impl<B, I: Exact, F: FnMut(I::Item) -> B> Exact for Map<I, F> {
    fn len(&self) -> usize {
        self.0.len()
    }
}

/// Defines an adaptor that passes each item through the method `$sift` of `Option`.
macro_rules! sieve {
    ($(#[$doc:meta])* $name:ident [$($params:tt)*] $item:ty, $sift:ident) => {
        $(#[$doc])*
        #[kernel_fn]
        #[derive(Clone, Copy)]
        pub struct $name<I, F>(pub(super) I, pub(super) F);

        #[intrinsics]
        impl<I: Iterate, $($params)*> Iterate for $name<I, F> {
            type Item = $item;
            const COUNTED: bool = I::COUNTED;

            fn _will_fold(&mut self) {
                self.0._will_fold();
            }

            fn next(&mut self) -> Option<$item> {
                loop {
                    let item = self.0.next();
                    let (is_over, kept) = (item.is_none(), item.$sift(&mut self.1));
                    if is_over | kept.is_some() {
                        return kept;
                    }
                }
            }

            fn _extent(&self) -> (bool, u64) {
                self.0._extent()
            }

            #[traced]
            fn _at(&mut self, position: u64) -> Option<$item> {
                self.0._at(position).$sift(&mut self.1)
            }
        }

        #[intrinsics]
        impl<I: Backward, $($params)*> Backward for $name<I, F> {
            fn next_back(&mut self) -> Option<$item> {
                loop {
                    let item = self.0.next_back();
                    let (is_over, kept) = (item.is_none(), item.$sift(&mut self.1));
                    if is_over | kept.is_some() {
                        return kept;
                    }
                }
            }
        }
    };
}

sieve! {
    /// `filter`.
    Filter [F: FnMut(&I::Item) -> bool] I::Item, filter
}

sieve! {
    /// `filter_map`.
    FilterMap [B, F: FnMut(I::Item) -> Option<B>] B, and_then
}

/// `take_while` if `TAKES`, and else `skip_while`.
#[kernel_fn]
#[derive(Clone, Copy)]
pub struct While<I, F, const TAKES: bool> {
    pub(super) source: I,
    pub(super) test: F,
    pub(super) has_failed: bool,
}

#[intrinsics]
impl<I: Iterate, F: FnMut(&I::Item) -> bool, const TAKES: bool> Iterate for While<I, F, TAKES> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        loop {
            if TAKES & self.has_failed {
                return None;
            }
            let Some(item) = self.source.next() else { return None };
            self.has_failed = self.has_failed || !(self.test)(&item);
            if self.has_failed != TAKES {
                return Some(item);
            }
        }
    }
}

/// `scan`.
#[kernel_fn]
#[derive(Clone, Copy)]
pub struct Scan<I, S, F>(pub(super) I, pub(super) S, pub(super) F);

#[intrinsics]
impl<B, I: Iterate, S, F: FnMut(&mut S, I::Item) -> Option<B>> Iterate for Scan<I, S, F> {
    type Item = B;

    fn next(&mut self) -> Option<B> {
        if let Some(item) = self.0.next() { (self.2)(&mut self.1, item) } else { None }
    }
}

/// `map_while`.
#[kernel_fn]
#[derive(Clone, Copy)]
pub struct MapWhile<I, F>(pub(super) I, pub(super) F);

#[intrinsics]
impl<B, I: Iterate, F: FnMut(I::Item) -> Option<B>> Iterate for MapWhile<I, F> {
    type Item = B;

    fn next(&mut self) -> Option<B> {
        self.0.next().and_then(&mut self.1)
    }
}

/// `flatten` and `flat_map`.
#[kernel_fn]
#[derive(Clone, Copy)]
pub struct Flatten<I, J>(pub(super) Fuse<I>, pub(super) Option<J>);

#[intrinsics]
impl<I: Iterate<Item: IntoIterate<Iter = J>>, J: Iterate> Iterate for Flatten<I, J> {
    type Item = J::Item;

    fn next(&mut self) -> Option<J::Item> {
        loop {
            if let Some(inner) = &mut self.1
                && let Some(item) = inner.next()
            {
                return Some(item);
            }
            self.1 = None;
            let Some(next) = self.0.next() else { return None };
            self.1 = Some(next.into_iter());
        }
    }
}

/// `peekable`.
#[kernel_fn]
#[derive(Clone, Copy)]
pub struct Peekable<I, T>(pub(super) I, pub(super) Option<Option<T>>);

#[intrinsics]
impl<T, I: Iterate<Item = T>> Iterate for Peekable<I, T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        if let Some(peeked) = self.1.take() { peeked } else { self.0.next() }
    }
}

#[extension]
impl<T, I: Iterate<Item = T>> PeekMethods<T> for Peekable<I, T> {
    fn peek(&mut self) -> Option<&T> {
        self.1 = Some(self.next());
        if let Some(Some(item)) = &self.1 { Some(item) } else { None }
    }

    fn next_if(&mut self, test: impl FnOnce(&T) -> bool) -> Option<T> {
        if self.peek().is_some_and(test) { self.next() } else { None }
    }

    fn next_if_eq(&mut self, wanted: &T) -> Option<T>
    where
        T: PartialEq + Equal,
    {
        self.next_if(|item| item == wanted)
    }
}

/// `iter::successors`.
#[kernel_fn]
#[derive(Clone, Copy)]
pub struct Successors<T, F>(Option<T>, F);

#[intrinsics]
#[is(std::iter::successors::<T, fn(&T) -> Option<T>>)]
fn successors<T, F: FnMut(&T) -> Option<T>>(first: Option<T>, next: F) -> Successors<T, F> {
    Successors(first, next)
}

#[intrinsics]
impl<T, F: FnMut(&T) -> Option<T>> Iterate for Successors<T, F> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        let Some(item) = self.0.take() else { return None };
        self.0 = (self.1)(&item);
        Some(item)
    }
}

/// `iter::repeat`.
#[kernel_fn]
#[derive(Clone, Copy)]
pub struct Repeat<T>(T);

#[intrinsics]
#[is(std::iter::repeat::<T>)]
fn repeat<T: Copy>(item: T) -> Repeat<T> {
    Repeat(item)
}

#[intrinsics]
impl<T: Copy> Iterate for Repeat<T> {
    type Item = T;
    const ENDLESS: bool = true;
    const TRUSTED: bool = true;

    fn _extent(&self) -> (bool, u64) {
        (true, u64::MAX)
    }

    fn next(&mut self) -> Option<T> {
        Some(self.0)
    }
}
