//! Ranges of integers as iterators.

use std::ops::{Range, RangeFrom, RangeInclusive};

use zipwise_macros::intrinsics;

use super::protocol::{Backward, Exact, Iterate};
use crate::lang::intrinsics::integer::basic::BasicMethods;

#[intrinsics]
impl<T: BasicMethods> Iterate for Range<T> {
    type Item = T;
    const PURE: bool = T::WIDTH <= 64;
    const INDEXED: bool = Self::PURE;

    #[unchecked]
    fn next(&mut self) -> Option<T> {
        let item = self.start;
        if item < self.end {
            self.start = item + T::UNIT;
            Some(item)
        } else {
            None
        }
    }

    #[unchecked]
    fn nth(&mut self, n: usize) -> Option<T> {
        let (any, last) = self._extent();
        let skipped = self.start + T::_from_u64(n as u64);
        self.start = if any & (n as u64 <= last) { skipped } else { self.end };
        self.next()
    }

    #[unchecked]
    fn _extent(&self) -> (bool, u64) {
        (self.start < self.end, (self.end - T::UNIT)._above(self.start))
    }

    #[traced]
    fn _at(&mut self, position: u64) -> Option<T> {
        let item = self.start + T::_from_u64(position);
        (item < self.end)._assume();
        Some(item)
    }
}

#[intrinsics]
impl<T: BasicMethods> Backward for Range<T> {
    #[unchecked]
    fn next_back(&mut self) -> Option<T> {
        if self.start < self.end {
            self.end -= T::UNIT;
            Some(self.end)
        } else {
            None
        }
    }

    #[unchecked]
    fn nth_back(&mut self, n: usize) -> Option<T> {
        let (any, last) = self._extent();
        let skipped = self.end - T::_from_u64(n as u64);
        self.end = if any & (n as u64 <= last) { skipped } else { self.start };
        self.next_back()
    }
}

impl<T: BasicMethods> Exact for Range<T> {}

/// One that runs out becomes `1..=0`. Rust leaves those ends unspecified.
#[intrinsics]
impl<T: BasicMethods> Iterate for RangeInclusive<T> {
    type Item = T;
    const PURE: bool = T::WIDTH <= 64;
    const TRUSTED: bool = true;

    fn next(&mut self) -> Option<T> {
        self.nth(0)
    }

    #[unchecked]
    fn nth(&mut self, n: usize) -> Option<T> {
        let ((any, last), end) = (self._extent(), *self.end());
        let (item, is_there) = (*self.start() + T::_from_u64(n as u64), any & (n as u64 <= last));
        if any {
            *self = if is_there & (item < end) { item + T::UNIT..=end } else { T::UNIT..=T::NIL };
        }
        is_there.then_some(item)
    }

    fn _extent(&self) -> (bool, u64) {
        (*self.start() <= *self.end(), self.end()._above(*self.start()))
    }

    #[traced]
    fn _at(&mut self, position: u64) -> Option<T> {
        let item = *self.start() + T::_from_u64(position);
        (item <= *self.end())._assume();
        Some(item)
    }
}

#[intrinsics]
impl<T: BasicMethods> Backward for RangeInclusive<T> {
    fn next_back(&mut self) -> Option<T> {
        self.nth_back(0)
    }

    #[unchecked]
    fn nth_back(&mut self, n: usize) -> Option<T> {
        let ((any, last), start) = (self._extent(), *self.start());
        let (item, is_there) = (*self.end() - T::_from_u64(n as u64), any & (n as u64 <= last));
        if any {
            let goes_on = is_there & (start < item);
            *self = if goes_on { start..=item - T::UNIT } else { T::UNIT..=T::NIL };
        }
        is_there.then_some(item)
    }
}

impl<T: BasicMethods> Exact for RangeInclusive<T> {}

#[intrinsics]
impl<T: BasicMethods> Iterate for RangeFrom<T> {
    type Item = T;
    const TRUSTED: bool = true;

    fn _extent(&self) -> (bool, u64) {
        (true, u64::MAX)
    }

    fn next(&mut self) -> Option<T> {
        let item = self.start;
        self.start += T::UNIT;
        Some(item)
    }

    fn nth(&mut self, n: usize) -> Option<T> {
        if checks_overflow!() && n as u64 > T::GREATEST._above(self.start) {
            // The next step overflows, as one of those left out would.
            self.start = T::GREATEST;
        } else {
            self.start = self.start.wrapping_add(T::_from_u64(n as u64));
        }
        self.next()
    }
}
