//! One rank's errors, as those of the whole plan.

use zipwise_core::error::{Error, error, row_error};

use super::Link;

impl Link {
    /// An error of this rank's rows, the first of which is row `start` of the whole plan. One without a
    /// row names the rank instead.
    pub(crate) fn blame(&self, met: Error, start: usize) -> Error {
        match met.row() {
            Some(row) => in_row(&met, start + row),
            None if self.size == 1 => met,
            None => error(met.kind(), format_args!("{met}, on rank {}", self.rank)),
        }
    }
}

/// The same fault in another `row`.
pub(crate) fn in_row(fault: &Error, row: usize) -> Error {
    let message = fault.to_string();
    let message = match fault.row().and_then(|old| message.rsplit_once(&format!("in row {old}"))) {
        Some((before, after)) => format!("{before}in row {row}{after}"),
        None => message,
    };
    row_error(fault.kind(), row, message)
}

/// The error to report: one without a row, else that of the lowest row. `left` wins ties.
pub(crate) fn first_of(left: Option<Error>, right: Option<Error>) -> Option<Error> {
    left.into_iter().chain(right).min_by_key(Error::row)
}
