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

/// The [`Twin::Rival`] of a type's own method that takes `self`.
pub struct TakesSelf;
/// The same for `&self`.
pub struct TakesRef;
/// The same for `&mut self`.
pub struct TakesMut;

/// What the methods of the macros' traits give.
pub struct PutKernelFnOnYourTraitOrRenameItsMethod;

/// A call of a method of `Owner` on a `Receiver`.
pub struct Call<Takes, Owner: ?Sized, Receiver: ?Sized>(PhantomData<fn(Takes, &Owner, &Receiver)>);

/// The call that two witnesses stand for.
pub fn call<O: Twin<M> + ?Sized, M, R: ?Sized>(
    _: Witness<Raised<O, M>>,
    _: Witness<R>,
) -> Call<O::Rival, O, R> {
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
    /// Twice a value whose own methods come before any other.
    fn __tried<D>(&self, _: D) -> (D, D) {
        loop {}
    }
}

impl<Takes, O: ?Sized, R: ?Sized> WhenDirect for Call<Takes, O, R> {}

macro_rules! adjusted {
    ($($takes:ident $(?$sized:ident)?: $receiver:ty => $first:ty, $second:ty;)*) => {$(
        impl<'a, O: 'a $(+ ?$sized)?> WhenAdjusted for Call<$takes, O, $receiver> {
            type Tried = ($first, $second);
        }
    )*};
}

adjusted! {
    TakesSelf: &'a O => &'a O, &'a &'a O;
    TakesSelf: &'a &'a O => &'a O, &'a &'a O;
    TakesSelf: &'a &'a &'a O => &'a O, &'a &'a O;
    TakesSelf: &'a mut &'a O => &'a O, &'a &'a O;
    TakesSelf: &'a mut O => &'a mut O, &'a &'a mut O;
    TakesSelf: &'a &'a mut O => &'a mut O, &'a &'a mut O;
    TakesSelf: &'a mut &'a mut O => &'a mut O, &'a &'a mut O;
    TakesRef ?Sized: &'a &'a O => &'a &'a O, &'a &'a &'a O;
    TakesRef ?Sized: &'a &'a &'a O => &'a &'a O, &'a &'a &'a O;
    TakesRef: &'a mut O => &'a mut O, O;
}

impl<O> WhenAdjusted for Call<TakesRef, O, O> {
    type Tried = (O, O);
}

impl<O: 'static> WhenAdjusted for Call<TakesMut, O, O> {
    type Tried = (O, &'static O);
}
