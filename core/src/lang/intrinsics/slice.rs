//! The methods of arrays and slices that do not iterate.

use std::cmp::Ordering;

use zipwise_macros::extension;

use super::functions::{array_of, try_from_fn};
use super::range::Interval;
use crate::element::{Composite, Equal, Ordered, Total};
use crate::ir::Ty;
use crate::lang::native::{Subscript, checked_index};
use crate::lang::trace::flow::{Flow, branch};
use crate::lang::trace::{Sym, cast};
use crate::lang::twin::function::NoRival;
use crate::lang::twin::{fits, indexed, invoke, with_state_in_variables};

/// `sequence.get(at)`.
fn get(sequence: &Sym, at: &Sym, mutable: bool) -> Flow {
    let sequence = sequence.target();
    branch(fits(&sequence, at)?, &mut |fits| {
        let item =
            if fits { Sym::pointer(mutable, indexed(&sequence, at, None)?) } else { Sym::Absent };
        Ok(Sym::shaped(<Option<()>>::OUTLINE, [Sym::bool(fits), item]))
    })
}

#[extension(slices)]
impl SliceMethods for [T] {
    #[twin]
    #[rival(NoRival)]
    fn len(&self) -> usize {
        Ok(cast(this.target().len(), Ty::int(size_of::<usize>(), false)).into())
    }

    #[native]
    #[rival(NoRival)]
    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    fn as_slice(&self) -> &[T] {
        self
    }

    fn as_mut_slice(&mut self) -> &mut [T] {
        self
    }

    #[twin]
    #[native(at.get(self))]
    fn get<P: Subscript>(&self, at: P) -> Option<&P::Output<T>> {
        get(this, at, false)
    }

    #[twin]
    #[native(at.get_mut(self))]
    fn get_mut<P: Subscript>(&mut self, at: P) -> Option<&mut P::Output<T>> {
        get(this, at, true)
    }

    #[native]
    fn first(&self) -> Option<&T> {
        self.get(0)
    }

    #[native]
    fn last(&self) -> Option<&T> {
        self.get(self.len() - 1)
    }

    #[native]
    fn first_mut(&mut self) -> Option<&mut T> {
        self.get_mut(0)
    }

    #[native]
    fn last_mut(&mut self) -> Option<&mut T> {
        self.get_mut(self.len() - 1)
    }

    fn split_first(&self) -> Option<(&T, &[T])> {
        if let [first, rest @ ..] = self { Some((first, rest)) } else { None }
    }

    fn split_last(&self) -> Option<(&T, &[T])> {
        if let [rest @ .., last] = self { Some((last, rest)) } else { None }
    }

    fn split_first_mut(&mut self) -> Option<(&mut T, &mut [T])> {
        if let [first, rest @ ..] = self { Some((first, rest)) } else { None }
    }

    fn split_last_mut(&mut self) -> Option<(&mut T, &mut [T])> {
        if let [rest @ .., last] = self { Some((last, rest)) } else { None }
    }

    fn first_chunk<const N: usize>(&self) -> Option<&[T; N]> {
        self.get(..N)?.try_into().ok()
    }

    fn last_chunk<const N: usize>(&self) -> Option<&[T; N]> {
        self.get(self.len().checked_sub(N)?..)?.try_into().ok()
    }

    fn split_first_chunk<const N: usize>(&self) -> Option<(&[T; N], &[T])> {
        self.first_chunk::<N>().zip(self.get(N..))
    }

    fn split_last_chunk<const N: usize>(&self) -> Option<(&[T], &[T; N])> {
        self.get(..self.len().wrapping_sub(N)).zip(self.last_chunk::<N>())
    }

    #[native]
    fn split_at_checked(&self, middle: usize) -> Option<(&[T], &[T])> {
        (middle <= self.len()).then_some((&self[..middle], &self[middle..]))
    }

    #[native]
    fn split_at_mut_checked(&mut self, middle: usize) -> Option<(&mut [T], &mut [T])> {
        (middle <= self.len()).then_some((&mut self[..middle], &mut self[middle..]))
    }

    fn split_at(&self, middle: usize) -> (&[T], &[T]) {
        let Some(halves) = self.split_at_checked(middle) else { fault!(SPLIT) };
        halves
    }

    fn split_at_mut(&mut self, middle: usize) -> (&mut [T], &mut [T]) {
        let Some(halves) = self.split_at_mut_checked(middle) else { fault!(SPLIT) };
        halves
    }

    #[native]
    fn contains(&self, wanted: &T) -> bool
    where
        T: PartialEq + Equal,
    {
        for item in self {
            if item == wanted {
                return true;
            }
        }
        false
    }

    #[native]
    fn starts_with(&self, part: &[T]) -> bool
    where
        T: PartialEq + Equal,
    {
        part.len() <= self.len() && self[..part.len()] == *part
    }

    #[native]
    fn ends_with(&self, part: &[T]) -> bool
    where
        T: PartialEq + Equal,
    {
        part.len() <= self.len() && self[self.len() - part.len()..] == *part
    }

    #[native(self.strip_prefix(part))]
    fn strip_prefix(&self, part: &[T]) -> Option<&[T]>
    where
        T: PartialEq + Equal,
    {
        self.starts_with(part).then_some(&self[part.len()..])
    }

    #[native(self.strip_suffix(part))]
    fn strip_suffix(&self, part: &[T]) -> Option<&[T]>
    where
        T: PartialEq + Equal,
    {
        self.ends_with(part).then_some(&self[..self.len() - part.len()])
    }

    #[native]
    fn is_sorted(&self) -> bool
    where
        T: PartialOrd + Ordered,
    {
        for at in 1..self.len() {
            if !(self[at - 1] <= self[at]) {
                return false;
            }
        }
        true
    }

    /// Every row makes the same number of rounds, and tries the items that std tries.
    #[unchecked]
    fn binary_search_by<'a, F: FnMut(&'a T) -> Ordering>(
        &'a self,
        mut compare: F,
    ) -> Result<usize, usize>
    where
        T: 'a,
    {
        let (mut base, mut size) = (0_usize, self.len());
        if size == 0 {
            return Err(0);
        }
        while size > 1 {
            let half = size >> 1_u32;
            base += half * compare(&self[base + half]).is_le() as usize;
            size -= half;
        }
        let last = compare(&self[base]);
        if last.is_eq() { Ok(base) } else { Err(base + last.is_lt() as usize) }
    }

    fn binary_search(&self, wanted: &T) -> Result<usize, usize>
    where
        T: Ord + Total,
    {
        self.binary_search_by(|item| item.cmp(wanted))
    }

    fn binary_search_by_key<'a, B: Ord + Total, F: FnMut(&'a T) -> B>(
        &'a self,
        wanted: &B,
        mut key: F,
    ) -> Result<usize, usize>
    where
        T: 'a,
    {
        self.binary_search_by(|item| key(item).cmp(wanted))
    }

    #[unchecked]
    fn partition_point<P: FnMut(&T) -> bool>(&self, mut is_before: P) -> usize {
        let (mut base, mut size) = (0_usize, self.len());
        while size > 1 {
            let half = size >> 1_u32;
            base += half * is_before(&self[base + half]) as usize;
            size -= half;
        }
        base + (size != 0 && is_before(&self[base])) as usize
    }

    #[native(self.swap(a, b))]
    fn _swap(&mut self, a: usize, b: usize) {
        (self[b], self[a]) = (self[a], self[b]);
    }

    fn swap(&mut self, a: usize, b: usize) {
        let (_, _) = (&self[a], &self[b]);
        self._swap(a, b);
    }

    #[native]
    fn reverse(&mut self) {
        for at in 0..self.len() / 2 {
            self._swap(at, self.len() - 1 - at);
        }
    }

    fn rotate_left(&mut self, mid: usize) {
        assert!(mid <= self.len());
        self[..mid].reverse();
        self[mid..].reverse();
        self.reverse();
    }

    fn rotate_right(&mut self, k: usize) {
        assert!(k <= self.len());
        self.rotate_left(self.len().wrapping_sub(k));
    }

    fn fill(&mut self, value: T)
    where
        T: Copy,
    {
        for item in self {
            *item = value;
        }
    }

    fn fill_with<F: FnMut() -> T>(&mut self, mut make: F) {
        for item in self {
            *item = make();
        }
    }

    fn swap_with_slice(&mut self, other: &mut [T]) {
        if other.len() != self.len() {
            panic!("destination and source slices have different lengths");
        }
        for (item, value) in self.iter_mut().zip(other) {
            std::mem::swap(item, value);
        }
    }

    /// The length of `self[at]`.
    #[twin]
    #[fallible(checked_index(self, at).map(|at| at.get(self).map_or(0, <[T]>::len)))]
    fn _counted<P: Subscript<Output<T> = [T]>>(&self, at: P) -> usize {
        let run = indexed(&this.target(), at, Some(caller))?;
        Ok(cast(run.len(), Ty::int(size_of::<usize>(), false)).into())
    }

    fn copy_within<P: Interval<End = usize> + Subscript<Output<T> = [T]>>(
        &mut self,
        source: P,
        to: usize,
    ) where
        T: Copy,
    {
        // Unlike an index, it checks the end first.
        match source._last() {
            (end, true) => self._counted(..=end),
            (end, false) => self._counted(..end),
        };
        let (from, count) = (source._first(), self._counted(source));
        if to > self.len().wrapping_sub(count) {
            panic!("dest is out of bounds");
        }
        for step in 0..count {
            let at = if to <= from { step } else { count.wrapping_sub(step).wrapping_sub(1) };
            self[to.wrapping_add(at)] = self[from.wrapping_add(at)];
        }
    }

    fn copy_from_slice(&mut self, source: &[T])
    where
        T: Copy,
    {
        if source.len() != self.len() {
            panic!("copy_from_slice: source slice length does not match destination slice length");
        }
        for (item, value) in self.iter_mut().zip(source) {
            *item = *value;
        }
    }
}

/// A sort by insertion is stable. std's unstable sorts are too, up to 20 items.
#[extension(slices)]
impl SortMethods for [T] {
    /// A few items take a fixed number of rounds, which unroll, so that the items stay in registers. If
    /// `is_less` is a total order `without_effects`, each round makes its comparison.
    #[unchecked]
    fn _sort<F: FnMut(&T, &T) -> bool>(&mut self, without_effects: bool, mut is_less: F) {
        for next in 1..self.len() {
            let mut sinks = true;
            for at in (0..next).rev() {
                sinks = (sinks | without_effects) && is_less(&self[at + 1], &self[at]);
                if sinks {
                    self._swap(at, at + 1);
                } else if self.len() > 16 {
                    break;
                }
            }
        }
    }

    #[native]
    fn sort(&mut self)
    where
        T: Ord + Total,
    {
        self._sort(true, |a, b| a < b);
    }

    fn sort_unstable(&mut self)
    where
        T: Ord + Total,
    {
        self.sort();
    }

    fn sort_by<F: FnMut(&T, &T) -> Ordering>(&mut self, mut compare: F) {
        self._sort(false, |a, b| compare(a, b).is_lt());
    }

    fn sort_unstable_by<F: FnMut(&T, &T) -> Ordering>(&mut self, compare: F) {
        self.sort_by(compare);
    }

    fn sort_by_key<K: Ord + Total, F: FnMut(&T) -> K>(&mut self, mut key: F) {
        self._sort(false, |a, b| key(a) < key(b));
    }

    fn sort_unstable_by_key<K: Ord + Total, F: FnMut(&T) -> K>(&mut self, key: F) {
        self.sort_by_key(key);
    }
}

#[extension]
impl<T, const N: usize> BorrowedArrayMethods<T, N> for [T; N] {
    #[native]
    fn each_ref(&self) -> [&T; N] {
        std::array::from_fn(|at| &self[at])
    }
}

#[extension]
impl<T: Copy, const N: usize> ArrayMethods<T, N> for [T; N] {
    #[twin]
    #[fallible({ let mut change = change; try_from_fn(|at| change(self[at])) })]
    fn map<F: FnMut(T) -> U, U>(self, change: F) -> [U; N] {
        let (items, change) = (this.indexable(), with_state_in_variables(change));
        array_of(N, &|at| invoke(caller, &change, &[items.item(at).read().present()?]))
    }
}
