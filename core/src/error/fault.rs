//! Faults: the places where Rust would panic. Both backends word them here, so their errors match.

use std::panic::Location;

use crate::error::{Error, ErrorKind, row_error};

/// The words that a fault carries for its message.
pub const DETAILS: usize = 4;

/// Words a message from a fault's details. Without any, it leaves gaps.
pub type Wording = fn(Option<&[u64; DETAILS]>) -> String;

/// A reason to fault.
#[derive(Debug)]
pub struct Cause {
    /// The kind of the resulting error.
    pub kind: ErrorKind,
    /// Rust's wording. In an index fault, `{0}` and `{1}` stand for the fault's first details.
    pub text: &'static str,
    /// What stands for `text`, in a panic that shows values.
    pub(crate) wording: Option<Wording>,
}

impl Cause {
    /// That of a panic in the user's code.
    pub const fn assertion(text: &'static str) -> Cause {
        Cause { kind: ErrorKind::Assertion, text, wording: None }
    }

    /// Its message, for a fault with these details or for any.
    pub(crate) fn message(&self, details: Option<&[u64; DETAILS]>) -> String {
        match (self.wording, details) {
            (Some(wording), _) => wording(details),
            (None, Some([first, second, ..])) if self.kind == ErrorKind::IndexOutOfBounds => {
                self.text.replace("{0}", &first.to_string()).replace("{1}", &second.to_string())
            }
            (None, _) => self.text.to_owned(),
        }
    }
}

impl PartialEq for Cause {
    fn eq(&self, other: &Cause) -> bool {
        let identity =
            |cause: &Cause| (cause.kind, cause.text, cause.wording.map(|it| it as usize));
        identity(self) == identity(other)
    }
}

impl Eq for Cause {}

macro_rules! causes {
    ($($name:ident: $kind:ident, $text:literal;)*) => {
        impl Cause {$(
            #[doc = concat!("`", $text, "`")]
            pub const $name: &'static Cause = &Cause { kind: ErrorKind::$kind, text: $text, wording: None };
        )*}
    };
}

causes! {
    DIV_BY_ZERO: DivideByZero, "attempt to divide by zero";
    REM_BY_ZERO: DivideByZero, "attempt to calculate the remainder with a divisor of zero";
    ADD: Overflow, "attempt to add with overflow";
    SUB: Overflow, "attempt to subtract with overflow";
    MUL: Overflow, "attempt to multiply with overflow";
    DIV: Overflow, "attempt to divide with overflow";
    REM: Overflow, "attempt to calculate the remainder with overflow";
    NEG: Overflow, "attempt to negate with overflow";
    SHL: Overflow, "attempt to shift left with overflow";
    SHR: Overflow, "attempt to shift right with overflow";
    INDEX: IndexOutOfBounds, "index out of bounds: the len is {1} but the index is {0}";
    RANGE_START: IndexOutOfBounds, "range start index {0} out of range for slice of length {1}";
    RANGE_END: IndexOutOfBounds, "range end index {0} out of range for slice of length {1}";
    RANGE_ORDER: IndexOutOfBounds, "slice index starts at {0} but ends at {1}";
    SPLIT: IndexOutOfBounds, "mid > len";
    WINDOW: Assertion, "window size must be non-zero";
    CHUNK: Assertion, "chunk size must be non-zero";
    BIN: IndexOutOfBounds, "histogram index out of bounds: the len is {1} but the index is {0}";
    SCATTER: IndexOutOfBounds, "scatter index out of bounds: the len is {1} but the index is {0}";
    TOTAL: Overflow, "attempt to add with overflow: a total does not fit its type";
    FOUND: Assertion, "a search has found its row";
    STEP: Assertion, "assertion failed: step != 0";
}

impl Cause {
    /// The row of `error`, if that is a fault of this cause, which is one of the library's own.
    pub fn row_in(&'static self, error: &Error) -> Option<usize> {
        error.row().filter(|&row| *error == Fault::here(self).at_row(row))
    }
}

/// A place in the user's source that can fault, and why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site {
    /// Why it faults.
    pub cause: &'static Cause,
    /// Where it is.
    pub location: &'static Location<'static>,
}

impl Site {
    /// The site of the caller.
    #[inline(always)]
    #[track_caller]
    pub fn here(cause: &'static Cause) -> Site {
        Site { cause, location: Location::caller() }
    }
}

/// A fault that happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fault {
    /// Where and why.
    pub site: Site,
    /// Numbers for the message, such as an index and a length. Zero where there are none.
    pub details: [u64; DETAILS],
}

impl Fault {
    /// A fault without details at the caller's site.
    #[inline(always)]
    #[track_caller]
    pub fn here(cause: &'static Cause) -> Fault {
        Fault { site: Site::here(cause), details: [0; DETAILS] }
    }

    /// The same fault about a position and a length.
    #[inline(always)]
    pub(crate) fn about(self, first: u64, second: u64) -> Fault {
        Fault { details: [first, second, 0, 0], ..self }
    }

    /// The error for this fault in source row `row`.
    #[cold]
    pub fn at_row(self, row: usize) -> Error {
        let Site { cause, location } = self.site;
        let text = cause.message(Some(&self.details));
        // These are the terminal's own checks, which have no place in the user's source.
        if [Cause::BIN, Cause::SCATTER, Cause::TOTAL, Cause::FOUND].contains(&cause) {
            return row_error(cause.kind, row, format_args!("{text}, in row {row}"));
        }
        row_error(cause.kind, row, format_args!("{text}, in row {row}, at {location}"))
    }
}
