//! Comparing values, and the methods of `Ordering`.

use std::cmp::Ordering;

use zipwise_macros::extension;

use crate::element::{Compound, Ordered};

#[extension]
impl<T: Copy> ValueMethods<T> for T {
    fn clone(&self) -> T {
        *self
    }

    fn cmp(&self, other: &T) -> Ordering
    where
        T: Ord + Ordered,
    {
        let unless_less = if *self == *other { Ordering::Equal } else { Ordering::Greater };
        if *self < *other { Ordering::Less } else { unless_less }
    }

    fn partial_cmp(&self, other: &T) -> Option<Ordering>
    where
        T: PartialOrd + Ordered,
    {
        let (at_most, at_least) = (*self <= *other, *self >= *other);
        let unless_less = if at_most { Ordering::Equal } else { Ordering::Greater };
        (at_most | at_least).then_some(if at_least { unless_less } else { Ordering::Less })
    }
}

#[extension]
impl<T: Compound + Ord> CompoundMethods<T> for T {
    fn min(self, other: T) -> T {
        if other < self { other } else { self }
    }

    fn max(self, other: T) -> T {
        if other < self { self } else { other }
    }

    fn clamp(self, min: T, max: T) -> T {
        assert!(min <= max);
        self.max(min).min(max)
    }
}

#[extension]
impl OrderingMethods for Ordering {
    /// Itself, even if it is called on a reference.
    fn _value(self) -> Ordering {
        self
    }

    #[native]
    fn is_eq(self) -> bool {
        self == Ordering::Equal
    }

    #[native]
    fn is_ne(self) -> bool {
        self != Ordering::Equal
    }

    #[native]
    fn is_lt(self) -> bool {
        self < Ordering::Equal
    }

    #[native]
    fn is_gt(self) -> bool {
        self > Ordering::Equal
    }

    #[native]
    fn is_le(self) -> bool {
        self <= Ordering::Equal
    }

    #[native]
    fn is_ge(self) -> bool {
        self >= Ordering::Equal
    }

    #[native]
    fn reverse(self) -> Ordering {
        Ordering::Equal.cmp(&self)
    }

    #[native]
    fn then(self, other: Ordering) -> Ordering {
        if self == Ordering::Equal { other } else { self }
    }
}
