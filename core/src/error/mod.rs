//! The one error type.

pub mod fault;

use std::fmt::Display;

/// The result of a zipwise call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, for code that reacts to it. The [`Error`]'s message has the details.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Inputs or outputs differ in length or shape.
    LengthMismatch,
    /// An array was used on a device other than its own.
    WrongDevice,
    /// No device answers the request: no loader, no driver, or a bad `ZIPWISE_DEVICE`.
    NoDevice,
    /// An argument is invalid, such as a grid of zero width.
    InvalidArgument,
    /// The device lacks something that the kernel needs, such as `f64`.
    Unsupported,
    /// Device or host memory ran out, or the memory budget did.
    OutOfMemory,
    /// The device was lost. Every later call on it fails too.
    DeviceLost,
    /// The driver failed in another way.
    Driver,
    /// A kernel divided by zero, or took a remainder with a divisor of zero.
    DivideByZero,
    /// Integer arithmetic, a shift or a sum overflowed.
    Overflow,
    /// An index or a range was out of bounds.
    IndexOutOfBounds,
    /// An `assert!` failed, or the kernel reached another panic such as `unwrap` on `None`.
    Assertion,
    /// The driver cut a loop short.
    LoopLimit,
}

/// The error of every zipwise call. Its message names the cause.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}", .0.message)]
pub struct Error(Box<Details>);

#[derive(Clone, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    row: Option<usize>,
    message: String,
}

impl Error {
    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The lowest failing source row, if a kernel faulted.
    pub fn row(&self) -> Option<usize> {
        self.0.row
    }
}

/// Shows the message, because `unwrap` and a `main` that returns an error print this form.
impl std::fmt::Debug for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:?}: {}", self.0.kind, self.0.message)
    }
}

/// Makes an error. It is no method, so that users of `zipwise` cannot reach it.
#[cold]
pub fn error(kind: ErrorKind, message: impl Display) -> Error {
    Error(Box::new(Details { kind, row: None, message: message.to_string() }))
}

/// Makes an error that belongs to a source row. The message should name the row too.
#[cold]
pub fn row_error(kind: ErrorKind, row: usize, message: impl Display) -> Error {
    Error(Box::new(Details { kind, row: Some(row), message: message.to_string() }))
}
