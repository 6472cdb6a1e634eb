//! Bytes and characters.

use zipwise_macros::extension;

#[extension]
impl AsciiMethods for u8 {
    #[native]
    fn is_ascii(&self) -> bool {
        matches!(*self, ..0x80)
    }

    #[native]
    fn is_ascii_alphabetic(&self) -> bool {
        matches!(*self, b'A'..=b'Z' | b'a'..=b'z')
    }

    #[native]
    fn is_ascii_uppercase(&self) -> bool {
        matches!(*self, b'A'..=b'Z')
    }

    #[native]
    fn is_ascii_lowercase(&self) -> bool {
        matches!(*self, b'a'..=b'z')
    }

    #[native]
    fn is_ascii_alphanumeric(&self) -> bool {
        matches!(*self, b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z')
    }

    #[native]
    fn is_ascii_digit(&self) -> bool {
        matches!(*self, b'0'..=b'9')
    }

    #[native]
    fn is_ascii_hexdigit(&self) -> bool {
        matches!(*self, b'0'..=b'9' | b'A'..=b'F' | b'a'..=b'f')
    }

    #[native]
    fn is_ascii_punctuation(&self) -> bool {
        matches!(*self, b'!'..=b'/' | b':'..=b'@' | b'['..=b'`' | b'{'..=b'~')
    }

    #[native]
    fn is_ascii_graphic(&self) -> bool {
        matches!(*self, b'!'..=b'~')
    }

    #[native]
    fn is_ascii_whitespace(&self) -> bool {
        matches!(*self, b'\t' | b'\n' | 0x0c | b'\r' | b' ')
    }

    #[native]
    fn is_ascii_control(&self) -> bool {
        matches!(*self, ..b' ' | 0x7f)
    }

    #[native]
    fn to_ascii_uppercase(&self) -> u8 {
        *self ^ (self.is_ascii_lowercase() as u8) << 5
    }

    #[native]
    fn to_ascii_lowercase(&self) -> u8 {
        *self | (self.is_ascii_uppercase() as u8) << 5
    }

    #[native]
    fn make_ascii_uppercase(&mut self) {
        *self = self.to_ascii_uppercase();
    }

    #[native]
    fn make_ascii_lowercase(&mut self) {
        *self = self.to_ascii_lowercase();
    }

    #[native]
    fn eq_ignore_ascii_case(&self, other: &u8) -> bool {
        self.to_ascii_lowercase() == other.to_ascii_lowercase()
    }
}

#[extension]
impl CharMethods for char {
    /// Its byte if it is ASCII, and else one that is not.
    fn _byte(&self) -> u8 {
        (*self as u32).min(0x80) as u8
    }

    #[native]
    fn is_ascii(&self) -> bool {
        self._byte().is_ascii()
    }

    #[native]
    fn is_ascii_alphabetic(&self) -> bool {
        self._byte().is_ascii_alphabetic()
    }

    #[native]
    fn is_ascii_uppercase(&self) -> bool {
        self._byte().is_ascii_uppercase()
    }

    #[native]
    fn is_ascii_lowercase(&self) -> bool {
        self._byte().is_ascii_lowercase()
    }

    #[native]
    fn is_ascii_alphanumeric(&self) -> bool {
        self._byte().is_ascii_alphanumeric()
    }

    #[native]
    fn is_ascii_digit(&self) -> bool {
        self._byte().is_ascii_digit()
    }

    #[native]
    fn is_ascii_hexdigit(&self) -> bool {
        self._byte().is_ascii_hexdigit()
    }

    #[native]
    fn is_ascii_punctuation(&self) -> bool {
        self._byte().is_ascii_punctuation()
    }

    #[native]
    fn is_ascii_graphic(&self) -> bool {
        self._byte().is_ascii_graphic()
    }

    #[native]
    fn is_ascii_whitespace(&self) -> bool {
        self._byte().is_ascii_whitespace()
    }

    #[native]
    fn is_ascii_control(&self) -> bool {
        self._byte().is_ascii_control()
    }

    #[native]
    fn to_ascii_uppercase(&self) -> char {
        if self.is_ascii() { self._byte().to_ascii_uppercase() as char } else { *self }
    }

    #[native]
    fn to_ascii_lowercase(&self) -> char {
        if self.is_ascii() { self._byte().to_ascii_lowercase() as char } else { *self }
    }

    #[native]
    fn make_ascii_uppercase(&mut self) {
        *self = self.to_ascii_uppercase();
    }

    #[native]
    fn make_ascii_lowercase(&mut self) {
        *self = self.to_ascii_lowercase();
    }

    #[native]
    fn eq_ignore_ascii_case(&self, other: &char) -> bool {
        self.to_ascii_lowercase() == other.to_ascii_lowercase()
    }

    #[native]
    fn is_whitespace(self) -> bool {
        matches!(self as u32, 9..=13 | 32 | 0x85 | 0xa0 | 0x1680 | 0x2000..=0x200a)
            | matches!(self as u32, 0x2028 | 0x2029 | 0x202f | 0x205f | 0x3000)
    }

    #[native]
    fn is_control(self) -> bool {
        matches!(self as u32, 0..0x20 | 0x7f..0xa0)
    }

    #[native]
    fn len_utf8(self) -> usize {
        let code = self as u32;
        1 + (code >= 0x80) as usize + (code >= 0x800) as usize + (code >= 0x1_0000) as usize
    }

    #[native]
    fn len_utf16(self) -> usize {
        1 + (self as u32 >= 0x1_0000) as usize
    }

    #[native]
    fn from_u32(code: u32) -> Option<char> {
        (!matches!(code, 0xd800..0xe000 | 0x11_0000..)).then_some(code as char)
    }

    #[unchecked]
    fn to_digit(self, radix: u32) -> Option<u32> {
        if !(2..=36).contains(&radix) {
            panic!("to_digit: invalid radix -- radix must be in the range 2 to 36 inclusive");
        }
        let digit = match self {
            '0'..='9' => self as u32 - '0' as u32,
            'a'..='z' | 'A'..='Z' => (self as u32 | 0x20) - 'a' as u32 + 10,
            _ => 36,
        };
        (digit < radix).then_some(digit)
    }

    fn is_digit(self, radix: u32) -> bool {
        self.to_digit(radix).is_some()
    }

    #[unchecked]
    fn from_digit(digit: u32, radix: u32) -> Option<char> {
        if radix > 36 {
            panic!("from_digit: radix is too high (maximum 36)");
        }
        (digit < radix).then_some((digit as u8 + if digit < 10 { b'0' } else { b'a' - 10 }) as char)
    }
}

#[extension]
impl ByteSliceMethods for [u8] {
    fn is_ascii(&self) -> bool {
        self.iter().all(|byte| byte.is_ascii())
    }

    fn eq_ignore_ascii_case(&self, other: &[u8]) -> bool {
        self.len() == other.len() && self.iter().zip(other).all(|(a, b)| a.eq_ignore_ascii_case(b))
    }

    #[native]
    fn trim_ascii_start(&self) -> &[u8] {
        &self[self.iter().position(|byte| !byte.is_ascii_whitespace()).unwrap_or(self.len())..]
    }

    #[native]
    fn trim_ascii_end(&self) -> &[u8] {
        &self
            [..self.iter().rposition(|byte| !byte.is_ascii_whitespace()).map_or(0, |last| last + 1)]
    }

    fn trim_ascii(&self) -> &[u8] {
        self.trim_ascii_start().trim_ascii_end()
    }
}
