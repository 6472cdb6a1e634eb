//! Bytes as ASCII.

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
