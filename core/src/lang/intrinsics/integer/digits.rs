//! Integers from their digits.

use std::num::ParseIntError;

use zipwise_macros::{extension, intrinsics};

use super::overflow::OverflowMethods;
use crate::lang::intrinsics::convert::_or_error;

/// An integer, which can be parsed.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot parse `{Self}`",
    note = "it parses integers; for a type of your own, call its `from_str` by name"
)]
#[intrinsics(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize)]
pub trait DigitMethods: OverflowMethods {
    fn from_str_radix(text: &str, radix: u32) -> Result<Self, ParseIntError> {
        if !(2..=36).contains(&radix) {
            panic!("from_ascii_radix: radix must lie in the range `[2, 36]`");
        }
        Self::_in_radix(text, radix)
    }

    /// Likewise, in a radix that is valid.
    #[native(Self::from_str_radix(text, radix))]
    fn _in_radix(text: &str, radix: u32) -> Result<Self, ParseIntError> {
        let (bytes, is_signed) = (text.as_bytes(), Self::NIL.checked_sub(Self::UNIT).is_some());
        let is_negative = is_signed & text.starts_with('-');
        let digits = &bytes[(is_negative | text.starts_with('+')) as usize..];
        let value = digits.iter().try_fold(Self::NIL, |value, &byte| {
            let digit = Self::_from_u64((byte as char).to_digit(radix)? as u64);
            let shifted = value.checked_mul(Self::_from_u64(radix as u64))?;
            if is_negative { shifted.checked_sub(digit) } else { shifted.checked_add(digit) }
        });
        _or_error(value.filter(|_| !digits.is_empty()))
    }
}

#[extension]
impl ParseMethods for str {
    fn parse<T: DigitMethods>(&self) -> Result<T, ParseIntError> {
        T::_in_radix(self, 10)
    }
}
