//! The methods of arrays and slices.

use zipwise_macros::extension;

use crate::element::array::{Array, ArraySlice, ArraySliceMut};
use crate::element::{Compare, Ordered};
use crate::lang::trace::expr::{Expr, cast};

#[extension(Array<T>, ArraySlice<'_, T>, ArraySliceMut<'_, T>)]
impl<T> SliceMethods<T> for [T] {
    #[twin]
    fn len(&self) -> usize {
        cast(Expr::<u64>::of(this.node().len()))
    }

    #[native]
    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[native(self)]
    fn as_slice(&self) -> &[T] {
        self
    }

    #[native]
    fn get(&self, at: usize) -> Option<&T> {
        if at < self.len() { Some(&self[at]) } else { None }
    }

    /// `get` of a range, whose end is the slice's if it is `None`.
    #[native(if closed { self.get(start..=end.unwrap_or(0)) } else { self.get(start..end.unwrap_or(self.len())) })]
    fn _get_range(&self, start: usize, end: Option<usize>, closed: bool) -> Option<&[T]> {
        let named = end.unwrap_or(self.len());
        let end = named + closed as usize;
        let fits = (start <= end) & (named <= end) & (end <= self.len());
        let (start, end) = if fits { (start, end) } else { (0, 0) };
        fits.then_some(&self[start..end])
    }

    /// An item that is known to be there.
    #[unchecked]
    fn _item(&self, at: usize) -> &T {
        &self[at]
    }

    #[native]
    fn first(&self) -> Option<&T> {
        self.get(0)
    }

    #[native]
    fn last(&self) -> Option<&T> {
        self.get(self.len() - 1)
    }

    fn split_at(&self, middle: usize) -> (&[T], &[T]) {
        if middle > self.len() {
            fault!(SPLIT);
        }
        (&self[..middle], &self[middle..])
    }

    #[native]
    fn contains(&self, wanted: &T) -> bool
    where
        T: PartialEq + Compare,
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
        T: PartialEq + Compare,
    {
        for (item, wanted) in self.iter().zip(part) {
            if item != wanted {
                return false;
            }
        }
        part.len() <= self.len()
    }

    #[native]
    fn ends_with(&self, part: &[T]) -> bool
    where
        T: PartialEq + Compare,
    {
        self[self.len().saturating_sub(part.len())..].starts_with(part)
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

    /// Of several equal items, it finds the last.
    #[unchecked]
    fn binary_search(&self, wanted: &T) -> Result<usize, usize>
    where
        T: Ord + Ordered,
    {
        let after = self.partition_point(|item| item <= wanted);
        if after > 0 && self._item(after - 1) == wanted { Ok(after - 1) } else { Err(after) }
    }
}

#[extension]
impl<T: Copy> MutableSliceMethods<T> for [T] {
    #[native(self)]
    fn as_mut_slice(&mut self) -> &mut [T] {
        self
    }

    #[native]
    fn get_mut(&mut self, at: usize) -> Option<&mut T> {
        let fits = at < self.len();
        fits.then_some(&mut self[if fits { at } else { 0 }])
    }

    fn swap(&mut self, a: usize, b: usize) {
        (self[b], self[a]) = (self[a], self[b]);
    }

    #[native]
    fn reverse(&mut self) {
        for at in 0..self.len() / 2 {
            let other = self.len() - 1 - at;
            (self[other], self[at]) = (self[at], self[other]);
        }
    }

    #[native]
    fn fill(&mut self, value: T) {
        for item in self.iter_mut() {
            *item = value;
        }
    }

    fn copy_from_slice(&mut self, source: &[T]) {
        if source.len() != self.len() {
            panic!("copy_from_slice: source slice length does not match destination slice length");
        }
        for (item, value) in self.iter_mut().zip(source) {
            *item = *value;
        }
    }

    #[native]
    fn sort_unstable(&mut self)
    where
        T: Ord + Ordered,
    {
        for next in 1..self.len() {
            let (item, mut at) = (self[next], next);
            while at > 0 && item < self[at - 1] {
                self[at] = self[at - 1];
                at -= 1;
            }
            self[at] = item;
        }
    }

    /// Equal items cannot be told apart, so any sort is stable.
    fn sort(&mut self)
    where
        T: Ord + Ordered,
    {
        self.sort_unstable();
    }
}

#[extension]
impl<T, const N: usize> ArrayMethods<T, N> for [T; N] {
    /// Itself, even if it is called on a reference.
    fn _value(self) -> [T; N] {
        self
    }
}
