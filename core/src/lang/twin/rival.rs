//! Finds a trait's method that Rust would call in place of a type's own.
//!
//! Rust tries a receiver as it is, then borrowed, then dereferenced. A trait without `#[kernel_fn]` has
//! no copies, so a kernel would pass its method by. The typed copy therefore calls the same name on
//! the types that Rust tried first, with a trait of that name in scope for every type. If Rust finds a
//! second method there, the call does not compile.

#![expect(clippy::empty_loop, reason = "nothing calls these")]

use std::marker::PhantomData;

use super::function::{Raised, Twin};
use super::note::Witness;

/// The [`Twin::Rival`] of a method of `T` that takes `self`.
pub struct TakesSelf<T: ?Sized>(PhantomData<T>);
/// The same for `&self`.
pub struct TakesRef<T: ?Sized>(PhantomData<T>);
/// The same for `&mut self`.
pub struct TakesMut<T: ?Sized>(PhantomData<T>);

/// What the methods of the macros' traits give.
pub struct PutKernelFnOnYourTraitOrRenameItsMethod;

/// A call on a `Receiver`.
pub struct Call<Rival, Receiver: ?Sized>(PhantomData<fn(Rival, &Receiver)>);

/// The call that two witnesses stand for.
pub fn call<O: Twin<M> + ?Sized, M, R: ?Sized>(
    _: Witness<Raised<O, M>>,
    _: Witness<R>,
) -> Call<O::Rival, R> {
    loop {}
}

/// Rust adjusted the receiver. It finds this method first, if it applies.
pub trait WhenAdjusted: Sized {
    /// The types that it tried before.
    type Tried;

    /// Values of those.
    fn __tried<D>(self, _: D) -> Self::Tried {
        loop {}
    }
}

/// Rust tried nothing else.
pub trait WhenDirect {
    /// Values whose own methods come before any other.
    fn __tried<D>(&self, _: D) -> (D, D, D) {
        loop {}
    }
}

impl<Rival, R: ?Sized> WhenDirect for Call<Rival, R> {}

/// For each kind of `self`, the receivers that Rust adjusts to it, and what it tries on the way. Behind
/// several references, those are the last types before the method's own.
macro_rules! adjusted {
    ($($bound:tt $takes:ty: $($receiver:ty),* => $tried:ty;)*) => {
        $($(adjusted!($bound, $takes, $receiver, $tried);)*)*
    };
    ([$($bound:tt)*], $takes:ty, $receiver:ty, $tried:ty) => {
        impl<'a, T: 'a + $($bound)*> WhenAdjusted for Call<$takes, $receiver> {
            type Tried = $tried;
        }
    };
}

adjusted! {
    [Sized] TakesSelf<T>: &'a T, &'a &'a T, &'a mut &'a T, &'a &'a &'a T, &'a &'a &'a &'a T
        => (&'a T, &'a &'a T, &'a mut &'a T);
    [Sized] TakesSelf<T>: &'a mut T, &'a &'a mut T, &'a mut &'a mut T
        => (&'a mut T, &'a &'a mut T, &'a mut &'a mut T);
    [Sized] TakesSelf<&'a T>: T => (T, T, T);
    [?Sized] TakesRef<T>: &'a &'a T, &'a &'a &'a T, &'a &'a &'a &'a T
        => (&'a &'a T, &'a &'a &'a T, &'a mut &'a &'a T);
    [Sized] TakesRef<T>: &'a mut T, &'a &'a mut T, &'a mut &'a mut T => (&'a mut T, &'a &'a mut T, T);
    [Sized] TakesMut<T>: &'a mut &'a mut T => (&'a mut &'a mut T, &'a &'a mut &'a mut T, &'a mut &'a mut &'a mut T);
}

impl<T> WhenAdjusted for Call<TakesRef<T>, T> {
    type Tried = (T, T, T);
}

impl<T: 'static> WhenAdjusted for Call<TakesMut<T>, T> {
    type Tried = (T, &'static T, T);
}
