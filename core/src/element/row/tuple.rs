//! HLists as tuples, which is how users write and read rows. Past 32 columns they stay HLists.

use frunk::{HCons, HList, HNil, hlist};

/// A tuple, or an HList that is too long to be one.
pub trait Tuple: Sized {
    /// The same with `H` in front.
    type With<H>: Tuple;
    /// Its only field if it has just one, else itself.
    type Lone;

    /// Puts `head` in front.
    fn with<H>(head: H, tail: Self) -> Self::With<H>;
    /// Undoes [`Tuple::with`].
    fn split<H>(whole: Self::With<H>) -> (H, Self);
    /// Takes an only field out.
    fn lone(this: Self) -> Self::Lone;
    /// Undoes [`Tuple::lone`].
    fn from_lone(lone: Self::Lone) -> Self;
}

macro_rules! lone {
    ($only:ident) => {
        type Lone = $only;
        #[inline]
        fn lone(this: Self) -> $only {
            this.0
        }
        #[inline]
        fn from_lone(lone: $only) -> Self {
            (lone,)
        }
    };
    ($($ty:ident)*) => {
        type Lone = Self;
        #[inline]
        fn lone(this: Self) -> Self {
            this
        }
        #[inline]
        fn from_lone(lone: Self) -> Self {
            lone
        }
    };
}

macro_rules! tuple {
    (@impl [$($ty:ident)*] $with:ty, $whole:expr, $pattern:pat, $head:ident) => {
        #[allow(non_snake_case, clippy::unused_unit, reason = "each field is named after its type")]
        impl<$($ty),*> Tuple for ($($ty,)*) {
            type With<H> = $with;
            lone!($($ty)*);

            #[inline]
            fn with<H>($head: H, ($($ty,)*): Self) -> $with {
                $whole
            }
            #[inline]
            fn split<H>($pattern: $with) -> (H, Self) {
                ($head, ($($ty,)*))
            }
        }
    };
    ($($ty:ident $at:tt)*) => { tuple!(@length [$($ty)*] $($at)*); };
    (@length [$($ty:ident)*] 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31) => {
        tuple!(@impl [$($ty)*] HList![H, $($ty),*], hlist![head, $($ty),*], frunk::hlist_pat![head, $($ty),*], head);
    };
    (@length [$($ty:ident)*] $($at:tt)*) => {
        tuple!(@impl [$($ty)*] (H, $($ty,)*), (head, $($ty,)*), (head, $($ty,)*), head);
    };
}

tuple!();
crate::for_each_tuple!(tuple);

impl<First, Rest> Tuple for HCons<First, Rest> {
    type With<H> = HCons<H, Self>;
    lone!();

    #[inline]
    fn with<H>(head: H, tail: Self) -> HCons<H, Self> {
        HCons { head, tail }
    }
    #[inline]
    fn split<H>(whole: HCons<H, Self>) -> (H, Self) {
        (whole.head, whole.tail)
    }
}

/// An HList.
pub trait List: Sized {
    /// Its items as a tuple.
    type Args: Tuple;
    /// Converts it.
    fn into_args(this: Self) -> Self::Args;
    /// Converts back.
    fn from_args(args: Self::Args) -> Self;
}

impl List for HNil {
    type Args = ();
    #[inline]
    fn into_args(_: HNil) {}
    #[inline]
    fn from_args((): ()) -> HNil {
        HNil
    }
}

impl<H, T: List> List for HCons<H, T> {
    type Args = <T::Args as Tuple>::With<H>;
    #[inline(always)]
    fn into_args(this: Self) -> Self::Args {
        T::Args::with(this.head, T::into_args(this.tail))
    }
    #[inline(always)]
    fn from_args(args: Self::Args) -> Self {
        let (head, tail) = T::Args::split(args);
        HCons { head, tail: T::from_args(tail) }
    }
}
