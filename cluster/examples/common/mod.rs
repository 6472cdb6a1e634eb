//! What the programs share.

use std::str::FromStr;

pub(crate) type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The command line's argument at `place`, or `default` if there is none.
pub(crate) fn argument<T: FromStr>(place: usize, name: &str, default: T) -> Result<T> {
    let Some(text) = std::env::args().nth(place) else { return Ok(default) };
    text.parse().map_err(|_| format!("`{text}` is not a valid {name}").into())
}
