//! The adaptors that take no closure and leave no item out.

use zipwise_macros::{intrinsics, kernel_fn};

use super::protocol::{Backward, Exact, Iterate};

/// `copied` and `cloned`.
#[kernel_fn]
#[derive(Clone, Copy)]
pub struct Copied<I>(pub(super) I);

#[intrinsics]
impl<'a, T: Copy + 'a, I: Iterate<Item = &'a T>> Iterate for Copied<I> {
    type Item = T;
    const COUNTED: bool = I::COUNTED;
    const PURE: bool = I::PURE;
    const INDEXED: bool = I::INDEXED;
    const TRUSTED: bool = I::TRUSTED;

    fn _will_fold(&mut self) {
        self.0._will_fold();
    }

    fn next(&mut self) -> Option<T> {
        self.0.next().copied()
    }

    fn nth(&mut self, n: usize) -> Option<T> {
        self.0.nth(n).copied()
    }

    fn _extent(&self) -> (bool, u64) {
        self.0._extent()
    }

    #[traced]
    fn _at(&mut self, position: u64) -> Option<T> {
        self.0._at(position).copied()
    }
}

#[intrinsics]
impl<'a, T: Copy + 'a, I: Backward<Item = &'a T>> Backward for Copied<I> {
    fn next_back(&mut self) -> Option<T> {
        self.0.next_back().copied()
    }
}

#[intrinsics]
impl<'a, T: Copy + 'a, I: Exact<Item = &'a T>> Exact for Copied<I> {
    fn len(&self) -> usize {
        self.0.len()
    }
}

/// `enumerate`.
#[kernel_fn]
#[derive(Clone, Copy)]
pub struct Enumerate<I> {
    pub(super) source: I,
    pub(super) count: usize,
}

#[intrinsics]
impl<I: Iterate> Iterate for Enumerate<I> {
    type Item = (usize, I::Item);
    const PURE: bool = I::PURE;
    const INDEXED: bool = I::INDEXED;
    const TRUSTED: bool = I::TRUSTED;

    fn _will_fold(&mut self) {
        self.source._will_fold();
    }

    fn next(&mut self) -> Option<Self::Item> {
        let Some(item) = self.source.next() else { return None };
        let at = self.count;
        self.count = at.wrapping_add(1);
        Some((at, item))
    }

    fn nth(&mut self, n: usize) -> Option<Self::Item> {
        let Some(item) = self.source.nth(n) else { return None };
        let at = self.count.wrapping_add(n);
        self.count = at.wrapping_add(1);
        Some((at, item))
    }

    fn _extent(&self) -> (bool, u64) {
        self.source._extent()
    }

    #[traced]
    fn _at(&mut self, position: u64) -> Option<Self::Item> {
        Some(self.count + position as usize).zip(self.source._at(position))
    }
}

#[intrinsics]
impl<I: Backward + Exact> Backward for Enumerate<I> {
    #[unchecked]
    fn next_back(&mut self) -> Option<Self::Item> {
        let Some(item) = self.source.next_back() else { return None };
        Some((self.count + self.source.len(), item))
    }
}

#[intrinsics]
impl<I: Exact> Exact for Enumerate<I> {
    fn len(&self) -> usize {
        self.source.len()
    }
}

/// `zip`, and whether it checks its length before each item.
#[kernel_fn]
#[derive(Clone, Copy)]
pub struct Zip<A, B>(pub(super) A, pub(super) B, pub(super) bool);

#[intrinsics]
impl<A: Iterate, B: Iterate> Iterate for Zip<A, B> {
    type Item = (A::Item, B::Item);
    const PURE: bool = A::PURE && B::PURE;
    const INDEXED: bool = A::INDEXED && B::INDEXED;
    const TRUSTED: bool = A::TRUSTED && B::TRUSTED;

    fn _will_fold(&mut self) {
        self.2 = Self::TRUSTED;
    }

    fn next(&mut self) -> Option<Self::Item> {
        if (Self::INDEXED || self.2) && !self._extent().0 {
            return None;
        }
        let Some(first) = self.0.next() else { return None };
        let Some(second) = self.1.next() else { return None };
        Some((first, second))
    }

    fn _extent(&self) -> (bool, u64) {
        let (first, second) = (self.0._extent(), self.1._extent());
        (first.0 & second.0, first.1.min(second.1))
    }

    #[traced]
    fn _at(&mut self, position: u64) -> Option<Self::Item> {
        self.0._at(position).zip(self.1._at(position))
    }
}

#[intrinsics]
impl<A: Backward + Exact, B: Backward + Exact> Backward for Zip<A, B> {
    #[unchecked]
    fn next_back(&mut self) -> Option<Self::Item> {
        let (first, second) = (self.0.len(), self.1.len());
        if first > second {
            self.0.nth_back(first - second - 1);
        } else if second > first {
            self.1.nth_back(second - first - 1);
        }
        self.0.next_back().zip(self.1.next_back())
    }
}

#[intrinsics]
impl<A: Exact, B: Exact> Exact for Zip<A, B> {
    fn len(&self) -> usize {
        self.0.len().min(self.1.len())
    }
}

/// `rev`.
#[kernel_fn]
#[derive(Clone, Copy)]
pub struct Rev<I>(pub(super) I);

#[intrinsics]
impl<I: Backward> Iterate for Rev<I> {
    type Item = I::Item;
    const PURE: bool = I::PURE;
    const TRUSTED: bool = I::TRUSTED;

    fn next(&mut self) -> Option<I::Item> {
        self.0.next_back()
    }

    fn nth(&mut self, n: usize) -> Option<I::Item> {
        self.0.nth_back(n)
    }

    fn _extent(&self) -> (bool, u64) {
        self.0._extent()
    }

    #[traced]
    fn _at(&mut self, position: u64) -> Option<I::Item> {
        self.0._at(self._extent().1 - position)
    }
}

#[intrinsics]
impl<I: Backward> Backward for Rev<I> {
    fn next_back(&mut self) -> Option<I::Item> {
        self.0.next()
    }

    fn nth_back(&mut self, n: usize) -> Option<I::Item> {
        self.0.nth(n)
    }
}

#[intrinsics]
impl<I: Backward + Exact> Exact for Rev<I> {
    fn len(&self) -> usize {
        self.0.len()
    }
}

/// `chain`.
#[kernel_fn]
#[derive(Clone, Copy)]
pub struct Chain<A, B> {
    pub(super) first: A,
    pub(super) second: B,
    /// Whether each has not yet run out.
    pub(super) open: (bool, bool),
}

#[intrinsics]
impl<A: Iterate, B: Iterate<Item = A::Item>> Iterate for Chain<A, B> {
    type Item = A::Item;
    const TRUSTED: bool = A::TRUSTED && B::TRUSTED;

    fn _will_fold(&mut self) {
        self.first._will_fold();
        self.second._will_fold();
    }

    #[unchecked]
    fn _extent(&self) -> (bool, u64) {
        let (first, second) = (self.first._extent(), self.second._extent());
        match (first.0, second.0) {
            (true, true) => (true, first.1.saturating_add(second.1).saturating_add(1)),
            (true, false) => first,
            _ => second,
        }
    }

    fn next(&mut self) -> Option<A::Item> {
        let item = if self.open.0 { self.first.next() } else { None };
        self.open.0 = item.is_some();
        if self.open.0 | !self.open.1 { item } else { self.second.next() }
    }
}

#[intrinsics]
impl<A: Backward, B: Backward<Item = A::Item>> Backward for Chain<A, B> {
    fn next_back(&mut self) -> Option<A::Item> {
        let item = if self.open.1 { self.second.next_back() } else { None };
        self.open.1 = item.is_some();
        if self.open.1 | !self.open.0 { item } else { self.first.next_back() }
    }
}

/// `cycle`.
#[kernel_fn]
#[derive(Clone, Copy)]
pub struct Cycle<I> {
    pub(super) whole: I,
    pub(super) rest: I,
}

#[intrinsics]
impl<I: Iterate + Clone> Iterate for Cycle<I> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        let item = self.rest.next();
        if item.is_some() {
            return item;
        }
        self.rest = self.whole._duplicate();
        self.rest.next()
    }
}

/// `fuse`.
#[kernel_fn]
#[derive(Clone, Copy)]
pub struct Fuse<I> {
    pub(super) source: I,
    pub(super) is_open: bool,
}

#[intrinsics]
impl<I: Iterate> Iterate for Fuse<I> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        let item = if self.is_open { self.source.next() } else { None };
        self.is_open = item.is_some();
        item
    }
}
