//! Copying and comparing values, and the methods of `Ordering`.

use std::cmp::Ordering;
use std::ops::{Range, RangeFrom, RangeInclusive};

use zipwise_macros::extension;

use super::integer::basic::BasicMethods;
use crate::element::{Compound, Ordered, Total};
use crate::lang::trace::Sym;
use crate::lang::trace::flow::Flow;
use crate::lang::twin::function::Indirection;

/// The value behind one reference.
pub(crate) fn copy_of(reference: &Sym) -> Flow {
    reference.pointee().map_or_else(|| reference.clone(), |pointer| pointer.1).read().present()
}

/// A type whose `clone` is a copy, as std demands of every `Copy` type. `Why` keeps the impls apart.
#[diagnostic::on_unimplemented(
    message = "a kernel can clone only a range or what is `Copy`, not `{Self}`"
)]
pub trait Duplicable<Why>: Sized {
    /// A copy, whatever a hand-written `clone` would give.
    fn copy(value: &Self) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Copy> Duplicable<()> for T {
    #[inline(always)]
    fn copy(value: &T) -> T {
        *value
    }
}

macro_rules! ranges {
    ($($name:ident)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: BasicMethods> Duplicable<Range<()>> for $name<T> {
            #[inline(always)]
            fn copy(value: &Self) -> Self {
                value.clone()
            }
        }
    )*};
}

ranges!(Range RangeFrom RangeInclusive);

#[extension]
impl<T: Clone> CloneMethods for T {
    #[twin]
    #[native(<T as Duplicable<Why>>::copy(self))]
    #[is(T::clone)]
    fn clone<Why>(&self) -> T
    where
        T: Duplicable<Why>,
    {
        copy_of(this).map(|value| Indirection::of::<T>().fit(value))
    }
}

#[extension]
impl<T: Ord + ?Sized> OrdMethods for T {
    #[native]
    #[is(T::cmp)]
    fn cmp(&self, other: &T) -> Ordering
    where
        T: Total,
    {
        let unless_less = if *self == *other { Ordering::Equal } else { Ordering::Greater };
        if *self < *other { Ordering::Less } else { unless_less }
    }
}

#[extension]
impl<T: PartialOrd + ?Sized> PartialOrdMethods for T {
    #[native]
    #[is(T::partial_cmp)]
    fn partial_cmp(&self, other: &T) -> Option<Ordering>
    where
        T: Ordered,
    {
        let (at_most, at_least) = (*self <= *other, *self >= *other);
        let unless_less = if at_most { Ordering::Equal } else { Ordering::Greater };
        (at_most | at_least).then_some(if at_least { unless_less } else { Ordering::Less })
    }
}

/// Declares a trait with the methods that `Ord` provides, for each type that has a bound.
macro_rules! extremes {
    ($name:ident: $bound:ident) => {
        #[extension]
        impl<T: $bound + Ord> $name for T {
            #[is(T::min)]
            fn min(self, other: T) -> T
            where
                T: Total,
            {
                if other < self { other } else { self }
            }

            #[is(T::max)]
            fn max(self, other: T) -> T
            where
                T: Total,
            {
                if other < self { self } else { other }
            }

            #[is(T::clamp)]
            fn clamp(self, min: T, max: T) -> T
            where
                T: Total,
            {
                if T::IS_COUNTABLE && min > max {
                    panic!("min > max");
                }
                assert!(min <= max);
                if self < min {
                    min
                } else if self > max {
                    max
                } else {
                    self
                }
            }
        }
    };
}

extremes!(CompoundMethods: Compound);
// No body imports this one, which numbers have too. It is found through a bound alone.
extremes!(TotalMethods: Total);

#[extension]
impl OrderingMethods for Ordering {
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

    fn then_with<F: FnOnce() -> Ordering>(self, other: F) -> Ordering {
        if self == Ordering::Equal { other() } else { self }
    }
}
