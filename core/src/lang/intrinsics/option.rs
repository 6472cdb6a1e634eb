//! The methods of `Option` and `bool`.

use zipwise_macros::{extension, kernel_fn};

use super::convert::Initial;
use crate::element::Composite;
use crate::lang::trace::Sym;

#[extension]
impl BoolMethods for bool {
    #[twin]
    fn then_some<T>(self, value: T) -> Option<T> {
        Ok(Sym::shaped(<Option<T>>::OUTLINE, [this.clone(), value.clone()]))
    }

    fn then<T, F: FnOnce() -> T>(self, make: F) -> Option<T> {
        if self { Some(make()) } else { None }
    }

    /// Tells the builder that it holds.
    #[twin]
    #[native(())]
    fn _assume(self) {
        let holds = this.scalar()?;
        crate::lang::trace::build(|b| b.assume(holds, true));
        Ok(Sym::unit())
    }
}

/// What `?` leaves a function with, for a `None`.
#[kernel_fn]
pub struct NoValue();

#[extension]
impl NoValueMethods for NoValue {
    fn _escape<T>(self) -> Option<T> {
        None
    }
}

#[extension]
impl<T> OptionMethods<T> for Option<T> {
    /// The two ways on from `?`.
    fn _branch(self) -> Result<T, NoValue> {
        self.ok_or(NoValue())
    }

    /// The value, if there is one: what `expect` needs of an `Option` or a `Result`.
    fn _present(self) -> Option<T> {
        self
    }

    #[native]
    #[is(Self::is_some)]
    fn is_some(&self) -> bool {
        matches!(self, Some(_))
    }

    #[native]
    #[is(Self::is_none)]
    fn is_none(&self) -> bool {
        !self.is_some()
    }

    fn is_some_and(self, test: impl FnOnce(T) -> bool) -> bool {
        if let Some(value) = self { test(value) } else { false }
    }

    fn is_none_or(self, test: impl FnOnce(T) -> bool) -> bool {
        if let Some(value) = self { test(value) } else { true }
    }

    #[is(Self::unwrap)]
    fn unwrap(self) -> T {
        self.expect("called `Option::unwrap()` on a `None` value")
    }

    fn unwrap_or(self, other: T) -> T {
        if let Some(value) = self { value } else { other }
    }

    fn unwrap_or_else<F: FnOnce() -> T>(self, other: F) -> T {
        if let Some(value) = self { value } else { other() }
    }

    fn unwrap_or_default(self) -> T
    where
        T: Initial,
    {
        if let Some(value) = self { value } else { T::default() }
    }

    fn map<U, F: FnOnce(T) -> U>(self, change: F) -> Option<U> {
        if let Some(value) = self { Some(change(value)) } else { None }
    }

    fn map_or<U, F: FnOnce(T) -> U>(self, other: U, change: F) -> U {
        if let Some(value) = self { change(value) } else { other }
    }

    fn map_or_else<U, D: FnOnce() -> U, F: FnOnce(T) -> U>(self, other: D, change: F) -> U {
        if let Some(value) = self { change(value) } else { other() }
    }

    fn inspect<F: FnOnce(&T)>(self, look: F) -> Option<T> {
        if let Some(value) = &self {
            look(value);
        }
        self
    }

    fn ok_or<E>(self, error: E) -> Result<T, E> {
        if let Some(value) = self { Ok(value) } else { Err(error) }
    }

    fn ok_or_else<E, F: FnOnce() -> E>(self, error: F) -> Result<T, E> {
        if let Some(value) = self { Ok(value) } else { Err(error()) }
    }

    fn and<U>(self, other: Option<U>) -> Option<U> {
        if self.is_some() { other } else { None }
    }

    fn and_then<U, F: FnOnce(T) -> Option<U>>(self, next: F) -> Option<U> {
        if let Some(value) = self { next(value) } else { None }
    }

    fn filter<P: FnOnce(&T) -> bool>(self, keep: P) -> Option<T> {
        if let Some(value) = self { keep(&value).then_some(value) } else { None }
    }

    fn or(self, other: Option<T>) -> Option<T> {
        if self.is_some() { self } else { other }
    }

    fn or_else<F: FnOnce() -> Option<T>>(self, other: F) -> Option<T> {
        if self.is_some() { self } else { other() }
    }

    fn xor(self, other: Option<T>) -> Option<T> {
        if self.is_some() == other.is_some() { None } else { self.or(other) }
    }

    fn zip<U>(self, other: Option<U>) -> Option<(T, U)> {
        if let (Some(a), Some(b)) = (self, other) { Some((a, b)) } else { None }
    }

    fn take(&mut self) -> Option<T> {
        std::mem::replace(self, None)
    }

    fn take_if<P: FnOnce(&mut T) -> bool>(&mut self, test: P) -> Option<T> {
        if self.as_mut().is_some_and(test) { self.take() } else { None }
    }

    fn replace(&mut self, value: T) -> Option<T> {
        std::mem::replace(self, Some(value))
    }

    fn insert(&mut self, value: T) -> &mut T {
        *self = Some(value);
        self.as_mut().unwrap()
    }

    fn get_or_insert(&mut self, value: T) -> &mut T {
        self.get_or_insert_with(|| value)
    }

    fn get_or_insert_with<F: FnOnce() -> T>(&mut self, make: F) -> &mut T {
        if self.is_none() {
            *self = Some(make());
        }
        self.as_mut().unwrap()
    }

    fn as_ref(&self) -> Option<&T> {
        if let Some(value) = self { Some(value) } else { None }
    }

    fn as_mut(&mut self) -> Option<&mut T> {
        if let Some(value) = self { Some(value) } else { None }
    }
}

#[extension]
impl<'a, T: Copy> BorrowedOptionMethods<T> for Option<&'a T> {
    fn copied(self) -> Option<T> {
        if let Some(value) = self { Some(*value) } else { None }
    }

    fn cloned(self) -> Option<T> {
        self.copied()
    }
}

#[extension]
impl<'a, T: Copy> LentOptionMethods<T> for Option<&'a mut T> {
    fn copied(self) -> Option<T> {
        if let Some(value) = self { Some(*value) } else { None }
    }

    fn cloned(self) -> Option<T> {
        self.copied()
    }
}

#[extension]
impl<T> NestedOptionMethods<T> for Option<Option<T>> {
    fn flatten(self) -> Option<T> {
        self.unwrap_or(None)
    }
}

#[extension]
impl<A, B> PairOptionMethods<A, B> for Option<(A, B)> {
    fn unzip(self) -> (Option<A>, Option<B>) {
        if let Some((a, b)) = self { (Some(a), Some(b)) } else { (None, None) }
    }
}
