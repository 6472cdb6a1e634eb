//! The methods of `Result`.

use zipwise_macros::{extension, kernel_fn};

use super::convert::{Convert, Initial};

/// What `?` leaves a function with, for an `Err`.
#[kernel_fn]
pub struct Failure<E>(E);

#[extension]
impl<E> FailureMethods<E> for Failure<E> {
    fn _escape<T, F: Convert<E>>(self) -> Result<T, F> {
        Err(F::from(self.0))
    }
}

#[extension]
impl<T, E> ResultMethods<T, E> for Result<T, E> {
    fn _branch(self) -> Result<T, Failure<E>> {
        self.map_err(|error| Failure(error))
    }

    fn _present(self) -> Option<T> {
        self.ok()
    }

    #[native]
    #[is(Self::is_ok)]
    fn is_ok(&self) -> bool {
        !self.is_err()
    }

    #[native]
    #[is(Self::is_err)]
    fn is_err(&self) -> bool {
        matches!(self, Err(_))
    }

    fn is_ok_and<F: FnOnce(T) -> bool>(self, test: F) -> bool {
        self.ok().is_some_and(test)
    }

    fn is_err_and<F: FnOnce(E) -> bool>(self, test: F) -> bool {
        self.err().is_some_and(test)
    }

    #[is(Self::ok)]
    fn ok(self) -> Option<T> {
        if let Ok(value) = self { Some(value) } else { None }
    }

    fn err(self) -> Option<E> {
        if let Err(error) = self { Some(error) } else { None }
    }

    fn unwrap(self) -> T {
        self.expect("called `Result::unwrap()` on an `Err` value")
    }

    fn unwrap_err(self) -> E {
        self.err().expect("called `Result::unwrap_err()` on an `Ok` value")
    }

    fn unwrap_or(self, other: T) -> T {
        self.ok().unwrap_or(other)
    }

    fn unwrap_or_else<F: FnOnce(E) -> T>(self, other: F) -> T {
        match self {
            Ok(value) => value,
            Err(error) => other(error),
        }
    }

    fn unwrap_or_default(self) -> T
    where
        T: Initial,
    {
        self.ok().unwrap_or_default()
    }

    fn map<U, F: FnOnce(T) -> U>(self, change: F) -> Result<U, E> {
        self.and_then(|value| Ok(change(value)))
    }

    fn map_err<G, F: FnOnce(E) -> G>(self, change: F) -> Result<T, G> {
        self.or_else(|error| Err(change(error)))
    }

    fn map_or<U, F: FnOnce(T) -> U>(self, other: U, change: F) -> U {
        self.ok().map_or(other, change)
    }

    fn map_or_else<U, D: FnOnce(E) -> U, F: FnOnce(T) -> U>(self, other: D, change: F) -> U {
        self.map(change).unwrap_or_else(other)
    }

    fn and<U>(self, other: Result<U, E>) -> Result<U, E> {
        self.and_then(|_| other)
    }

    fn and_then<U, F: FnOnce(T) -> Result<U, E>>(self, next: F) -> Result<U, E> {
        match self {
            Ok(value) => next(value),
            Err(error) => Err(error),
        }
    }

    fn or<G>(self, other: Result<T, G>) -> Result<T, G> {
        self.or_else(|_| other)
    }

    fn or_else<G, F: FnOnce(E) -> Result<T, G>>(self, other: F) -> Result<T, G> {
        match self {
            Ok(value) => Ok(value),
            Err(error) => other(error),
        }
    }
}
