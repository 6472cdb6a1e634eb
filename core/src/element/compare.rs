//! Which of std's traits a type is known to derive. The twin does what the derive would.
//!
//! No bound tells a derived impl from one written by hand, and a derive cannot see the others beside
//! it. So `#[kernel_fn]` on the type reads them. Only `PartialEq` can do without: rustc takes a
//! constant as a pattern only if its type derives that.

use std::cmp::{Ordering, Reverse};
use std::marker::PhantomData;
use std::num::{FpCategory, TryFromIntError};

use half::{bf16, f16};

use super::Capture;

/// A type with a constant, in which each of its fields has a value.
pub trait Specimen: Sized {
    /// The constant.
    const VALUE: Self;
    /// A type whose constant holds this one's and `P`'s. `()` holds nothing.
    type And<P: Specimen>: Specimen;
}

/// A type whose `==` is the derived one, if the constant of its `Proof` can be a pattern.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot compare `{Self}`",
    note = "derive `PartialEq` and put `#[kernel_fn]` above the derives, or compare its parts"
)]
pub trait Compare {
    /// The type with every sequence a slice, and every reference shared. Both sides must have the same.
    type Plain: ?Sized;
    /// What a reference to it makes of the plain type `P`. std compares sequences through references too, and
    /// any other such comparison is written by hand.
    type Borrowed<P: ?Sized>: ?Sized;
    /// The types within it that are not yet known to derive `PartialEq`.
    type Proof: Specimen;
}

/// A type whose `==` is known to be the derived one.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot compare `{Self}` here",
    note = "derive `PartialEq` and put `#[kernel_fn]` above the derives, or compare its parts"
)]
pub trait Equal: Compare<Proof = ()> {}

#[diagnostic::do_not_recommend]
impl<T: Compare<Proof = ()> + ?Sized> Equal for T {}

/// A type whose `<` is the derived one.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot order `{Self}`",
    note = "derive `PartialEq` and `PartialOrd` and put `#[kernel_fn]` above the derives, or compare its parts"
)]
pub trait Ordered: Equal {}

/// A type whose `Ord` is the derived one.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot use the `Ord` of `{Self}`",
    note = "derive `Ord` and put `#[kernel_fn]` above the derives, or call a method of your own"
)]
pub trait Total: Ordered {
    /// Whether it is an integer or `char`, whose `clamp` has words of its own.
    const IS_COUNTABLE: bool = false;
}

/// A type that is no number, and so takes `min`, `max` and `clamp` from `Ord`.
pub trait Compound {}

/// A type whose `default()` is always the same.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot use the `Default` of `{Self}`",
    note = "put `#[kernel_fn]` above the type's derives, or on its `impl Default`"
)]
pub trait PlainDefault: Default + Capture {}

impl Specimen for () {
    const VALUE: () = ();
    type And<P: Specimen> = P;
}

macro_rules! samples {
    ($([$($params:tt)*] $ty:ty = $value:expr;)*) => {$(
        impl<$($params)*> Specimen for $ty {
            const VALUE: Self = $value;
            type And<P: Specimen> = (Self, P);
        }
    )*};
}

macro_rules! compared {
    ($($params:tt $ty:ty => $plain:ty, $proof:ty;)*) => {
        $(compared!(@with PhantomData<P>, $params $ty => $plain, $proof);)*
    };
    (@with $borrowed:ty, [$($params:tt)*] $ty:ty => $plain:ty, $proof:ty) => {
        #[diagnostic::do_not_recommend]
        impl<$($params)*> Compare for $ty {
            type Plain = $plain;
            type Borrowed<P: ?Sized> = $borrowed;
            type Proof = $proof;
        }
    };
}

macro_rules! marked {
    ($marker:ident: $($ty:ty),*) => { $(impl $marker for $ty {})* };
}

macro_rules! countable {
    ($($ty:ty)*) => { $(impl Total for $ty { const IS_COUNTABLE: bool = true; })* };
}

macro_rules! numbers {
    ($($ty:ty = $zero:expr),*) => {
        samples!($([] $ty = $zero;)*);
        compared!($([] $ty => $ty, ();)*);
        marked!(Ordered: $($ty),*);
        marked!(PlainDefault: $($ty),*);
    };
}

numbers!(u8 = 0, u16 = 0, u32 = 0, u64 = 0, u128 = 0, usize = 0, bool = false, char = '\0');
numbers!(i8 = 0, i16 = 0, i32 = 0, i64 = 0, i128 = 0, isize = 0);
numbers!(f32 = 0.0, f64 = 0.0, f16 = f16::ZERO, bf16 = bf16::ZERO);

marked!(Ordered: (), Ordering, str);
countable!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize char);
marked!(Total: (), bool, Ordering, str);
marked!(Compound: (), bool, char, Ordering);
marked!(PlainDefault: ());

samples! {
    [] Ordering = Ordering::Equal;
    [] FpCategory = FpCategory::Zero;
    [] &str = "";
    [T] &[T] = &[];
    [T: Specimen, const N: usize] [T; N] = [T::VALUE; N];
    [T: Specimen] Option<T> = Some(T::VALUE);
    [T: Specimen] Reverse<T> = Reverse(T::VALUE);
}

compared! {
    [] () => (), ();
    [] Ordering => Ordering, ();
    [] FpCategory => FpCategory, ();
    [] TryFromIntError => TryFromIntError, ();
    [T: Compare, E: Compare] Result<T, E> =>
        Result<PhantomData<T::Plain>, PhantomData<E::Plain>>, <T::Proof as Specimen>::And<E::Proof>;
}

compared!(@with P, [] str => str, ());

impl<T: Ordered, E: Ordered> Ordered for Result<T, E> {}
impl<T: Total, E: Total> Total for Result<T, E> {}
impl<T, E> Compound for Result<T, E> {}

/// Types that compare as their `T` does.
macro_rules! holders {
    ($([$($more:tt)*] $ty:ty => $plain:ty, $borrowed:ty;)*) => {$(
        compared!(@with $borrowed, [T: Compare $($more)*] $ty => $plain, T::Proof);
        impl<T: Ordered $($more)*> Ordered for $ty {}
        impl<T: Total $($more)*> Total for $ty {}
        impl<T: $($more)*> Compound for $ty {}
    )*};
}

holders! {
    [] Option<T> => Option<PhantomData<T::Plain>>, PhantomData<P>;
    [] Reverse<T> => Reverse<PhantomData<T::Plain>>, PhantomData<P>;
    [] [T] => [PhantomData<T::Plain>], P;
    [] Vec<T> => [PhantomData<T::Plain>], P;
    [, const N: usize] [T; N] => [PhantomData<T::Plain>], P;
}

macro_rules! references {
    ($($ty:ty),*) => {$(
        compared!(@with T::Borrowed<P>, [T: Compare + ?Sized] $ty => T::Borrowed<T::Plain>, T::Proof);
        impl<T: Ordered + ?Sized> Ordered for $ty {}
        impl<T: Total + ?Sized> Total for $ty {}
        impl<T: ?Sized> Compound for $ty {}
    )*};
}

references!(&T, &mut T);

impl<T: PlainDefault, const N: usize> PlainDefault for [T; N] where Self: Default {}
impl<T> PlainDefault for Option<T> where Self: Capture {}
