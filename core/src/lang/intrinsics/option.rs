//! The methods of `Option`, `Result` and `bool`. The macros rewrite those that take closures.

use zipwise_macros::extension;

use crate::element::Capture;
use crate::lang::trace::Node;
use crate::lang::trace::expr::{Expr, borrow_mut};
use crate::lang::trace::pattern::{is_some, payload};

#[extension]
impl BoolMethods for bool {
    /// Itself, even if it is called on a reference.
    fn _value(self) -> bool {
        self
    }

    #[twin]
    fn then_some<T>(self, value: T) -> Option<T> {
        let value = value.node().or_zero(T::SHAPE, this.value());
        Expr::new(Node::group([this.node(), value]))
    }
}

#[extension]
impl<T> OptionMethods<T> for Option<T> {
    /// Itself, even if it is called on a reference.
    fn _value(self) -> Option<T> {
        self
    }

    #[native]
    fn is_some(&self) -> bool {
        matches!(self, Some(_))
    }

    #[native]
    fn is_none(&self) -> bool {
        matches!(self, None)
    }

    /// The value, if there is one: what `expect` needs of an `Option` or a `Result`.
    fn _present(self) -> Option<T> {
        self
    }

    fn unwrap(self) -> T {
        self.expect("called `Option::unwrap()` on a `None` value")
    }

    #[native]
    fn unwrap_or(self, other: T) -> T {
        if let Some(value) = self { value } else { other }
    }

    #[native]
    fn unwrap_or_default(self) -> T
    where
        T: Default + Capture,
    {
        self.unwrap_or(T::default())
    }

    #[native]
    fn and<U>(self, other: Option<U>) -> Option<U> {
        if self.is_some() { other } else { None }
    }

    #[native]
    fn or(self, other: Option<T>) -> Option<T> {
        if self.is_some() { self } else { other }
    }

    #[native]
    fn xor(self, other: Option<T>) -> Option<T> {
        if self.is_some() == other.is_some() { None } else { self.or(other) }
    }

    #[native]
    fn zip<U>(self, other: Option<U>) -> Option<(T, U)> {
        Some((self?, other?))
    }

    #[native]
    fn take(&mut self) -> Option<T> {
        std::mem::replace(self, None)
    }

    #[native]
    fn replace(&mut self, value: T) -> Option<T> {
        std::mem::replace(self, Some(value))
    }

    #[native]
    fn as_ref(&self) -> Option<&T> {
        *self
    }

    #[twin]
    fn as_mut(&mut self) -> Option<&mut T> {
        Expr::new(Node::group([is_some(this).node(), borrow_mut(payload(this)).node()]))
    }
}

#[extension]
impl<'a, T: Copy> BorrowedOptionMethods<'a, T> for Option<&'a T> {
    #[native]
    fn copied(self) -> Option<T> {
        self
    }

    #[native]
    fn cloned(self) -> Option<T> {
        self
    }
}

#[extension]
impl<T> NestedOptionMethods<T> for Option<Option<T>> {
    #[native]
    fn flatten(self) -> Option<T> {
        self.unwrap_or(None)
    }
}

#[extension]
impl<A, B> PairOptionMethods<A, B> for Option<(A, B)> {
    #[native]
    fn unzip(self) -> (Option<A>, Option<B>) {
        if let Some((a, b)) = self { (Some(a), Some(b)) } else { (None, None) }
    }
}

#[extension]
impl<T, E> ResultMethods<T, E> for Result<T, E> {
    /// Itself, even if it is called on a reference.
    fn _value(self) -> Result<T, E> {
        self
    }

    #[native]
    fn is_ok(&self) -> bool {
        matches!(self, Ok(_))
    }

    #[native]
    fn is_err(&self) -> bool {
        matches!(self, Err(_))
    }

    #[native]
    fn ok(self) -> Option<T> {
        if let Ok(value) = self { Some(value) } else { None }
    }

    #[native]
    fn err(self) -> Option<E> {
        if let Err(error) = self { Some(error) } else { None }
    }

    fn _present(self) -> Option<T> {
        self.ok()
    }

    fn unwrap(self) -> T {
        self.expect("called `Result::unwrap()` on an `Err` value")
    }

    #[native]
    fn unwrap_or(self, other: T) -> T {
        if let Ok(value) = self { value } else { other }
    }

    #[native]
    fn unwrap_or_default(self) -> T
    where
        T: Default + Capture,
    {
        self.unwrap_or(T::default())
    }
}
