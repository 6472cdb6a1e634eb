//! The methods of `str`. To the twin, a string is its bytes.

use std::str::Utf8Error;

use zipwise_macros::{extension, intrinsics};

use super::convert::_or_error;

/// What a string is searched for.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot search a string for `{Self}`",
    note = "it searches for a `char` or a `&str`; for anything else, go through `chars` or `bytes`"
)]
#[intrinsics]
pub trait Needle: Copy {
    /// Its number of bytes.
    fn _width(self) -> usize;

    /// One of those.
    fn _byte(self, at: usize) -> u8;

    /// Whether `bytes` has it at `start`, where there is room for it.
    #[unchecked]
    fn _is_at(self, bytes: &[u8], start: usize) -> bool {
        (0..self._width()).all(|at| bytes[start + at] == self._byte(at))
    }
}

#[intrinsics]
impl Needle for char {
    fn _width(self) -> usize {
        self.len_utf8()
    }

    #[unchecked]
    fn _byte(self, at: usize) -> u8 {
        let len = self.len_utf8();
        let bits = (self as u32 >> (6 * (len - 1 - at))) as u8;
        match (len, at) {
            (1, _) => bits,
            (_, 0) => bits | !(0xff_u8 >> len),
            _ => bits & 0x3f | 0x80,
        }
    }
}

#[intrinsics]
impl Needle for &str {
    fn _width(self) -> usize {
        self.len()
    }

    #[unchecked]
    fn _byte(self, at: usize) -> u8 {
        self.as_bytes()[at]
    }
}

#[intrinsics]
#[twin]
#[traced]
fn _as_text(bytes: &[u8]) -> &str {
    Ok(bytes.clone())
}

#[intrinsics]
#[native(std::str::from_utf8(bytes))]
#[is(std::str::from_utf8)]
fn from_utf8(bytes: &[u8]) -> Result<&str, Utf8Error> {
    // The bytes that the character still lacks, and the range of the next.
    let (mut left, mut low, mut high, mut is_valid) = (0_u32, 0x80_u8, 0xbf_u8, true);
    for &byte in bytes {
        let is_first = left == 0;
        is_valid &= match is_first {
            true => matches!(byte, 0..=0x7f | 0xc2..=0xf4),
            false => (low..=high).contains(&byte),
        };
        left = if is_first { byte.leading_ones().saturating_sub(1) } else { left - 1 };
        (low, high) = match byte {
            0xe0 => (0xa0, 0xbf),
            0xed => (0x80, 0x9f),
            0xf0 => (0x90, 0xbf),
            0xf4 => (0x80, 0x8f),
            _ => (0x80, 0xbf),
        };
    }
    _or_error((is_valid & (left == 0)).then_some(_as_text(bytes)))
}

#[extension]
impl TextMethods for str {
    #[twin]
    fn as_bytes(&self) -> &[u8] {
        Ok(this.clone())
    }

    fn from_utf8(bytes: &[u8]) -> Result<&str, Utf8Error> {
        std::str::from_utf8(bytes)
    }

    #[native]
    fn len(&self) -> usize {
        self.as_bytes().len()
    }

    #[native]
    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    fn is_ascii(&self) -> bool {
        self.as_bytes().is_ascii()
    }

    fn eq_ignore_ascii_case(&self, other: &str) -> bool {
        self.as_bytes().eq_ignore_ascii_case(other.as_bytes())
    }

    /// The part between two borders of characters.
    #[native(&self[start..end])]
    fn _part(&self, start: usize, end: usize) -> &str {
        _as_text(&self.as_bytes()[start..end])
    }

    #[native]
    fn trim_start(&self) -> &str {
        let blank = self.chars().take_while(|c| c.is_whitespace());
        self._part(blank.fold(0, |len, c| len + c.len_utf8()), self.len())
    }

    #[native]
    fn trim_end(&self) -> &str {
        let blank = self.chars().rev().take_while(|c| c.is_whitespace());
        self._part(0, blank.fold(self.len(), |len, c| len - c.len_utf8()))
    }

    fn trim(&self) -> &str {
        self.trim_start().trim_end()
    }

    fn find<N: Needle>(&self, needle: N) -> Option<usize> {
        (0..=self.len().checked_sub(needle._width())?)
            .find(|&at| needle._is_at(self.as_bytes(), at))
    }

    fn rfind<N: Needle>(&self, needle: N) -> Option<usize> {
        (0..=self.len().checked_sub(needle._width())?)
            .rfind(|&at| needle._is_at(self.as_bytes(), at))
    }

    fn contains<N: Needle>(&self, needle: N) -> bool {
        self.find(needle).is_some()
    }

    fn starts_with<N: Needle>(&self, needle: N) -> bool {
        needle._width() <= self.len() && needle._is_at(self.as_bytes(), 0)
    }

    fn ends_with<N: Needle>(&self, needle: N) -> bool {
        self.len().checked_sub(needle._width()).is_some_and(|at| needle._is_at(self.as_bytes(), at))
    }

    fn strip_prefix<N: Needle>(&self, needle: N) -> Option<&str> {
        self.starts_with(needle).then(|| self._part(needle._width(), self.len()))
    }

    #[unchecked]
    fn strip_suffix<N: Needle>(&self, needle: N) -> Option<&str> {
        self.ends_with(needle).then(|| self._part(0, self.len() - needle._width()))
    }

    #[unchecked]
    fn split_once<N: Needle>(&self, needle: N) -> Option<(&str, &str)> {
        self.find(needle)
            .map(|at| (self._part(0, at), self._part(at + needle._width(), self.len())))
    }

    #[unchecked]
    fn rsplit_once<N: Needle>(&self, needle: N) -> Option<(&str, &str)> {
        self.rfind(needle)
            .map(|at| (self._part(0, at), self._part(at + needle._width(), self.len())))
    }
}
