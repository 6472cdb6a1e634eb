//! Tells whether the two functions in a [`Same`] are one, as a type.

use super::function::Same;

/// They are.
pub struct Unhidden;
/// They are not.
pub struct Hidden;

/// Rust finds this method first, if it applies.
pub trait WhenSame {
    /// They are the same.
    fn sameness(&self) -> Unhidden {
        Unhidden
    }
}

impl<F> WhenSame for Same<F, F> {}

/// Rust finds this method otherwise.
pub trait WhenOther {
    /// They differ.
    fn sameness(&self) -> Hidden {
        Hidden
    }
}

impl<A, B> WhenOther for &Same<A, B> {}

/// A pair of answers that are the same.
#[diagnostic::on_unimplemented(
    message = "a method of this type hides one of a trait, such as a derived `max`: put \
               `#[kernel_fn]` on its `impl` block, or rename it"
)]
pub trait Agrees {}

#[diagnostic::do_not_recommend]
impl Agrees for (Hidden, Hidden) {}
#[diagnostic::do_not_recommend]
impl Agrees for (Unhidden, Unhidden) {}

/// Demands that both are the same.
pub fn agree(_: impl Agrees) {}

/// A type that derives what kernels need, so that its methods are the user's.
pub trait Own {}

/// A type whose methods are in question.
pub struct Type<T: ?Sized>(pub std::marker::PhantomData<T>);

/// Rust finds this method first, if it applies.
pub trait WhenOwn {
    /// Demands that both are the same.
    fn agree(&self, _: impl Agrees) {}
}

impl<T: Own> WhenOwn for Type<T> {}

/// Rust finds this method otherwise.
pub trait WhenForeign {
    /// Demands nothing.
    fn agree(&self, _: impl Sized) {}
}

impl<T: ?Sized> WhenForeign for &Type<T> {}
