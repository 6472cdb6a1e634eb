//! The adaptors that leave items out by their position.

use zipwise_macros::{intrinsics, kernel_fn};

use super::protocol::{Backward, Exact, Iterate};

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
