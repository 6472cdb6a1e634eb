//! What `try_fold` can stop at.

use zipwise_macros::intrinsics;

/// An `Option` or a `Result`.
#[intrinsics]
pub trait Attempt: Sized {
    /// The type of its value.
    type Output;

    fn _succeed(value: Self::Output) -> Self;
    /// Its value, or itself if it has none.
    fn _split(self) -> Result<Self::Output, Self>;
}

#[intrinsics]
impl<T> Attempt for Option<T> {
    type Output = T;

    fn _succeed(value: T) -> Self {
        Some(value)
    }

    fn _split(self) -> Result<T, Self> {
        self.ok_or(None)
    }
}

#[intrinsics]
impl<T, E> Attempt for Result<T, E> {
    type Output = T;

    fn _succeed(value: T) -> Self {
        Ok(value)
    }

    fn _split(self) -> Result<T, Self> {
        self.map_err(|error| Err(error))
    }
}
