//! The iterators over strings.

use zipwise_macros::{extension, intrinsics, kernel_fn};

use super::adaptors::Copied;
use super::protocol::{Backward, Iterate};
use super::slices::{Each, Span};

/// The characters of valid UTF-8.
#[kernel_fn]
#[derive(Clone, Copy)]
pub struct Chars<S>(S);

#[intrinsics]
#[unchecked]
fn _decoded(bytes: &[u8]) -> Option<char> {
    let first = bytes[0] & (0x7f_u8 >> bytes[0].leading_ones());
    char::from_u32(
        bytes.iter().skip(1).fold(first as u32, |code, byte| code << 6_u32 | (byte & 0x3f) as u32),
    )
}

#[intrinsics]
impl Iterate for Chars<&[u8]> {
    type Item = char;

    fn next(&mut self) -> Option<char> {
        let len = self.0.first()?.leading_ones().max(1);
        _decoded(self.0._cut(true, len as usize))
    }
}

#[intrinsics]
impl Backward for Chars<&[u8]> {
    fn next_back(&mut self) -> Option<char> {
        let start = self.0.iter().rposition(|byte| byte.leading_ones() != 1)?;
        _decoded(self.0._cut(false, self.0.len().wrapping_sub(start)))
    }
}

/// The parts of a string between the places of a character.
#[kernel_fn]
#[derive(Clone, Copy)]
pub struct Parts<S> {
    rest: S,
    border: char,
    is_done: bool,
}

#[intrinsics]
impl<'a> Iterate for Parts<&'a str> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        if self.is_done {
            return None;
        }
        let len = self.rest.len();
        let end = self.rest.find(self.border).unwrap_or(len);
        let part = self.rest._part(0, end);
        self.rest = self.rest._part(len.min(end.wrapping_add(self.border.len_utf8())), len);
        self.is_done = end == len;
        Some(part)
    }
}

#[extension]
impl TextIterMethods for str {
    fn split(&self, border: char) -> Parts<&str> {
        Parts { rest: self, border, is_done: false }
    }

    fn bytes(&self) -> Copied<Each<&[u8]>> {
        self.as_bytes().iter().copied()
    }

    fn chars(&self) -> Chars<&[u8]> {
        Chars(self.as_bytes())
    }
}
