//! `Iterator`, `DoubleEndedIterator`, `ExactSizeIterator` and `IntoIterator`, in both copies.

use std::panic::Location;

use zipwise_macros::intrinsics;

use crate::lang::twin::function::Definition;
use crate::lang::twin::note::{Iteration, Note, Witness};

/// An iterator.
///
/// Where it can, the twin's `for` counts positions and asks for the item `_at` each. That keeps the
/// iterator out of variables, so its lengths stay known and the checks of indices fall away.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot iterate over `{Self}`",
    note = "it iterates over ranges, arrays, slices and options, and over adaptors of those"
)]
#[intrinsics]
pub trait Iterate: Sized {
    /// The type of its items.
    type Item;
    /// Whether it has `_extent` and `_at`.
    const COUNTED: bool = Self::PURE || Self::INDEXED;
    /// Whether each position has an item, and asking for it has no effect.
    const PURE: bool = false;
    /// Whether each position has an item, and std's `zip` asks only for those that it gives.
    const INDEXED: bool = false;
    /// Whether std trusts its length, which `_extent` then has. A `zip` of two such that is folded
    /// asks for no item that it does not give.
    const TRUSTED: bool = Self::INDEXED;
    /// Whether std's `count` and `last` know that it has no end.
    const ENDLESS: bool = false;

    fn next(&mut self) -> Option<Self::Item>;

    fn nth(&mut self, n: usize) -> Option<Self::Item> {
        let mut left = n;
        loop {
            let item = self.next();
            if (left == 0) | item.is_none() {
                return item;
            }
            left = left.wrapping_sub(1);
        }
    }

    /// Says that the rest is taken as std's `fold` takes it.
    fn _will_fold(&mut self) {}

    /// Whether it has any positions, and the last.
    fn _extent(&self) -> (bool, u64) {
        (false, 0)
    }

    /// The item at a position, unless a filter drops it. It changes only what closures hold.
    #[traced]
    fn _at(&mut self, position: u64) -> Option<Self::Item> {
        None
    }
}

/// An iterator that can start from its end.
#[diagnostic::on_unimplemented(message = "`{Self}` cannot run backwards")]
#[intrinsics]
pub trait Backward: Iterate {
    fn next_back(&mut self) -> Option<Self::Item>;

    #[unchecked]
    fn nth_back(&mut self, n: usize) -> Option<Self::Item> {
        let mut left = n;
        loop {
            let item = self.next_back();
            if (left == 0) | item.is_none() {
                return item;
            }
            left -= 1;
        }
    }
}

/// An iterator that knows its length.
#[diagnostic::on_unimplemented(message = "the length of `{Self}` is not known")]
#[intrinsics]
pub trait Exact: Iterate {
    #[unchecked]
    fn len(&self) -> usize {
        let (any, last) = self._extent();
        if any { last as usize + 1 } else { 0 }
    }
}

/// What `for` can run over.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot iterate over `{Self}`",
    note = "it iterates over ranges, arrays, slices and options, and over adaptors of those"
)]
#[intrinsics]
pub trait IntoIterate: Sized {
    /// The type of its items.
    type Item;
    /// Its iterator.
    type Iter: Iterate<Item = Self::Item>;

    fn into_iter(self) -> Self::Iter;
}

#[intrinsics]
#[diagnostic::do_not_recommend]
impl<I: Iterate> IntoIterate for I {
    type Item = I::Item;
    type Iter = I;

    fn into_iter(self) -> I {
        self
    }
}

#[intrinsics]
impl<I: Iterate> Iterate for &mut I {
    type Item = I::Item;
    const TRUSTED: bool = I::TRUSTED;

    fn next(&mut self) -> Option<I::Item> {
        (**self).next()
    }

    fn nth(&mut self, n: usize) -> Option<I::Item> {
        (**self).nth(n)
    }

    fn _extent(&self) -> (bool, u64) {
        (**self)._extent()
    }
}

#[intrinsics]
impl<I: Backward> Backward for &mut I {
    fn next_back(&mut self) -> Option<I::Item> {
        (**self).next_back()
    }

    fn nth_back(&mut self, n: usize) -> Option<I::Item> {
        (**self).nth_back(n)
    }
}

#[intrinsics]
impl<I: Exact> Exact for &mut I {
    fn len(&self) -> usize {
        (**self).len()
    }
}

/// The note of a `for` loop over a `T`.
#[track_caller]
pub const fn iteration<T: IntoIterate>(_: Witness<T>) -> Note {
    let iteration = const {
        let counted = [
            Definition::Lazy(T::Iter::__twin_of__extent),
            Definition::Lazy(T::Iter::__twin_of__at),
        ];
        &Iteration {
            start: Definition::Lazy(T::__twin_of_into_iter),
            next: Definition::Lazy(T::Iter::__twin_of_next),
            counted: if T::Iter::COUNTED { Some(counted) } else { None },
        }
    };
    Note::Iteration(iteration, Location::caller())
}
