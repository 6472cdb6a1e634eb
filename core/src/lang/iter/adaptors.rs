//! The adaptors that take no closure.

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

/// `take`.
#[kernel_fn]
#[derive(Clone, Copy)]
pub struct Take<I> {
    pub(super) source: I,
    pub(super) left: usize,
}

#[intrinsics]
impl<I: Iterate> Iterate for Take<I> {
    type Item = I::Item;
    const COUNTED: bool = I::PURE || I::INDEXED;
    const PURE: bool = I::PURE;
    const TRUSTED: bool = I::TRUSTED;

    fn next(&mut self) -> Option<I::Item> {
        if self.left == 0 {
            return None;
        }
        self.left = self.left.wrapping_sub(1);
        self.source.next()
    }

    fn nth(&mut self, n: usize) -> Option<I::Item> {
        if self.left == 0 {
            return None;
        }
        let skipped = n.min(self.left.wrapping_sub(1));
        self.left = self.left.wrapping_sub(skipped).wrapping_sub(1);
        let item = self.source.nth(skipped);
        if skipped == n { item } else { None }
    }

    fn _extent(&self) -> (bool, u64) {
        let (own, source) = ((0..self.left)._extent(), self.source._extent());
        (own.0 & source.0, own.1.min(source.1))
    }

    #[traced]
    fn _at(&mut self, position: u64) -> Option<I::Item> {
        self.source._at(position)
    }
}

#[intrinsics]
impl<I: Backward + Exact> Backward for Take<I> {
    #[unchecked]
    fn next_back(&mut self) -> Option<I::Item> {
        if self.left == 0 {
            return None;
        }
        self.left -= 1;
        self.source.nth_back(self.source.len().saturating_sub(self.left + 1))
    }

    #[unchecked]
    fn nth_back(&mut self, n: usize) -> Option<I::Item> {
        let len = self.source.len();
        if self.left > n {
            let beyond = len.saturating_sub(self.left);
            self.left -= n + 1;
            return self.source.nth_back(beyond + n);
        }
        if len > 0 {
            self.source.nth_back(len - 1);
        }
        None
    }
}

#[intrinsics]
impl<I: Exact> Exact for Take<I> {
    fn len(&self) -> usize {
        self.source.len().min(self.left)
    }
}

/// `skip`.
#[kernel_fn]
#[derive(Clone, Copy)]
pub struct Skip<I> {
    pub(super) source: I,
    pub(super) left: usize,
}

#[intrinsics]
impl<I: Iterate> Iterate for Skip<I> {
    type Item = I::Item;
    const PURE: bool = I::PURE;
    const INDEXED: bool = I::PURE && I::INDEXED;
    const TRUSTED: bool = I::INDEXED;

    fn _will_fold(&mut self) {
        self.source._will_fold();
    }

    fn next(&mut self) -> Option<I::Item> {
        match std::mem::replace(&mut self.left, 0) {
            0 => self.source.next(),
            left => self.source.nth(left),
        }
    }

    fn nth(&mut self, n: usize) -> Option<I::Item> {
        let left = std::mem::replace(&mut self.left, 0);
        let is_beyond = left > usize::MAX.wrapping_sub(n);
        if is_beyond && self.source.nth(left.wrapping_sub(1)).is_none() {
            return None;
        }
        self.source.nth(if is_beyond { n } else { left.wrapping_add(n) })
    }

    #[unchecked]
    fn _extent(&self) -> (bool, u64) {
        let (any, last) = self.source._extent();
        (any & (self.left as u64 <= last), last - self.left as u64)
    }

    #[traced]
    fn _at(&mut self, position: u64) -> Option<I::Item> {
        self.source._at(position + self.left as u64)
    }
}

#[intrinsics]
impl<I: Backward + Exact> Backward for Skip<I> {
    fn next_back(&mut self) -> Option<I::Item> {
        if self.len() > 0 { self.source.next_back() } else { None }
    }
}

#[intrinsics]
impl<I: Exact> Exact for Skip<I> {
    fn len(&self) -> usize {
        self.source.len().saturating_sub(self.left)
    }
}

/// `step_by`.
#[kernel_fn]
#[derive(Clone, Copy)]
pub struct StepBy<I> {
    pub(super) source: I,
    /// One less than the step.
    pub(super) gap: usize,
    /// How many items come before the next that it gives.
    pub(super) ahead: usize,
    pub(super) has_begun: bool,
}

#[intrinsics]
impl<I: Iterate> Iterate for StepBy<I> {
    type Item = I::Item;
    const TRUSTED: bool = I::INDEXED;
    const PURE: bool = I::PURE;

    fn next(&mut self) -> Option<I::Item> {
        self.has_begun = true;
        self.source.nth(std::mem::replace(&mut self.ahead, self.gap))
    }

    fn nth(&mut self, n: usize) -> Option<I::Item> {
        let (mut steps, step) = (n, self.gap.wrapping_add(1));
        if !self.has_begun {
            let first = self.next();
            if n == 0 {
                return first;
            }
            steps = steps.wrapping_sub(1);
        }
        let most = usize::MAX.wrapping_sub(self.gap)._div(step.max(1));
        let furthest = most.wrapping_mul(step).wrapping_add(self.gap);
        while steps > most {
            let Some(_) = self.source.nth(furthest) else { return None };
            steps = steps.wrapping_sub(most).wrapping_sub(1);
        }
        self.source.nth(steps.wrapping_mul(step).wrapping_add(self.gap))
    }

    #[unchecked]
    fn _extent(&self) -> (bool, u64) {
        let ((any, last), ahead) = (self.source._extent(), self.ahead as u64);
        (any & (ahead <= last), (last - ahead)._div((self.gap as u64 + 1).max(1)))
    }

    #[traced]
    fn _at(&mut self, position: u64) -> Option<I::Item> {
        self.source._at(self.ahead as u64 + position * (self.gap as u64 + 1))
    }
}

#[intrinsics]
impl<I: Backward + Exact> Backward for StepBy<I> {
    #[unchecked]
    fn next_back(&mut self) -> Option<I::Item> {
        let len = self.source.len();
        let beyond = (len - self.ahead - 1)._rem((self.gap + 1).max(1));
        self.source.nth_back(if len > self.ahead { beyond } else { len })
    }
}

#[intrinsics]
impl<I: Exact> Exact for StepBy<I> {
    #[unchecked]
    fn len(&self) -> usize {
        self.source.len().saturating_sub(self.ahead).div_ceil((self.gap + 1).max(1))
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
