//! The operators and methods of each integer type.

use zipwise::prelude::*;

use crate::operations::singles;

/// The tests of one type. The operations in brackets are those of its signedness.
macro_rules! integer {
    ($module:ident, $ty:ty, $other:ty, |$a:ident, $b:ident, $c:ident, $o:ident| [$($one:tt)*] [$($two:tt)*]) => {
        mod $module {
            use zipwise::prelude::*;

            use crate::operations::{amounts, pairs, singles};

            type T = $ty;

            #[test]
            fn one_operand() {
                operations!(singles(T::BITS),
                    [[$a, _, c] => let ($a, c) = ($a as T, c as usize % size_of::<T>());],
                    value !$a; value $a.count_ones(); value $a.count_zeros();
                    value $a.leading_zeros(); value $a.trailing_zeros(); value $a.leading_ones();
                    value $a.trailing_ones(); value $a.swap_bytes(); value $a.reverse_bits();
                    value $a.to_be(); value $a.to_le(); value $a.wrapping_neg();
                    value $a.strict_neg(); value $a.ilog2(); value $a.ilog10(); value $a.isqrt();
                    option $a.checked_neg(); option $a.checked_ilog2(); option $a.checked_ilog10();
                    pair $a.overflowing_neg(); value T::from_be($a); value T::from_le($a);
                    value $a.to_le_bytes()[c]; value $a.to_be_bytes()[c]; value $a.to_ne_bytes()[c];
                    value T::from_le_bytes($a.to_be_bytes());
                    value T::from_be_bytes($a.to_be_bytes());
                    value T::from_ne_bytes($a.to_le_bytes()); value $a.pow(2);
                    value $a.wrapping_pow(13); value $a / 7; value $a % 8; value T::MAX - $a;
                    value T::MIN + T::BITS as T;
                    $($one)*
                );
            }

            #[test]
            fn operators() {
                operations!(pairs(T::BITS), [[a, b, c] => let (a, b, c) = (a as T, b as T, c as T);],
                    value a + b; value a - b; value a * b; value a / b; value a % b; value a & b;
                    value a | b; value a ^ b; value a << b; value a >> b; value a == b;
                    value a != b; value a < b; value a <= b; value a > b; value a >= b;
                    value a.min(b); value a.max(b); value a.midpoint(b); value a.abs_diff(b);
                    value a.div_euclid(b); value a.rem_euclid(b); value a.ilog(b);
                    value a.clamp(b, c); value a.cmp(&b); option a.partial_cmp(&b);
                    option a.checked_ilog(b);
                );
            }

            #[test]
            fn kinds_of_overflow() {
                operations!(pairs(T::BITS), [[a, b, _] => let (a, b) = (a as T, b as T);],
                    value a.wrapping_add(b); value a.wrapping_sub(b); value a.wrapping_mul(b);
                    value a.wrapping_div(b); value a.wrapping_rem(b);
                    value a.wrapping_div_euclid(b); value a.wrapping_rem_euclid(b);
                    value a.strict_add(b); value a.strict_sub(b); value a.strict_mul(b);
                    value a.strict_div(b); value a.strict_rem(b); value a.strict_div_euclid(b);
                    value a.strict_rem_euclid(b); value a.saturating_add(b);
                    value a.saturating_sub(b); value a.saturating_mul(b); value a.saturating_div(b);
                    option a.checked_add(b); option a.checked_sub(b); option a.checked_mul(b);
                    option a.checked_div(b); option a.checked_rem(b);
                    option a.checked_div_euclid(b); option a.checked_rem_euclid(b);
                    pair a.overflowing_add(b); pair a.overflowing_sub(b); pair a.overflowing_mul(b);
                    pair a.overflowing_div(b); pair a.overflowing_rem(b);
                    pair a.overflowing_div_euclid(b); pair a.overflowing_rem_euclid(b);
                );
            }

            #[test]
            fn by_signedness() {
                operations!(pairs(T::BITS),
                    [[$a, $b, $c] => let ($a, $o, $b, $c) = ($a as T, $b as $other, $b as T, $c as T);],
                    value $a.max($b).min($c); $($two)*
                );
            }

            #[test]
            fn shifts_powers_and_assignments() {
                operations!(amounts(T::BITS), [[a, b, _] => let (a, n) = (a as T, b as u32);],
                    value a.rotate_left(n); value a.rotate_right(n); value a.unbounded_shl(n);
                    value a.unbounded_shr(n); value a.pow(n); value a.saturating_pow(n);
                    value a.wrapping_shl(n); value a.wrapping_shr(n); value a.wrapping_pow(n);
                    value a.strict_shl(n); value a.strict_shr(n); value a.strict_pow(n);
                    option a.checked_shl(n); option a.checked_shr(n); option a.checked_pow(n);
                    pair a.overflowing_shl(n); pair a.overflowing_shr(n); pair a.overflowing_pow(n);
                    value a << b as u8; value a >> b as u8; value a << b as i8; value a >> b as i8;
                    value a << b as u16; value a >> b as u16; value a << b as i16;
                    value a >> b as i16; value a << b as u32; value a >> b as u32;
                    value a << b as i32; value a >> b as i32; value a << b as u64;
                    value a >> b as u64; value a << b as i64; value a >> b as i64;
                    value a << b as usize; value a >> b as usize; value a << b as isize;
                    value a >> b as isize; value { let mut x = a; x += b as T; x };
                    value { let mut x = a; x -= b as T; x };
                    value { let mut x = a; x *= b as T; x };
                    value { let mut x = a; x /= b as T; x };
                    value { let mut x = a; x %= b as T; x };
                    value { let mut x = a; x &= b as T; x };
                    value { let mut x = a; x |= b as T; x };
                    value { let mut x = a; x ^= b as T; x };
                    value { let mut x = a; x <<= b as T; x };
                    value { let mut x = a; x >>= b as T; x };
                );
            }
        }
    };
}

macro_rules! signed {
    ($($module:ident: $ty:ty, $other:ty;)*) => {$(
        integer!($module, $ty, $other, |a, b, c, other| [
            value -a; value a.abs(); value a.wrapping_abs(); value a.saturating_abs();
            value a.strict_abs(); value a.unsigned_abs(); value a.saturating_neg();
            value a.signum(); value a.is_positive(); value a.is_negative(); value a.cast_unsigned();
            option a.checked_abs(); option a.checked_isqrt(); pair a.overflowing_abs();
        ] [
            value a.wrapping_add_unsigned(other); value a.wrapping_sub_unsigned(other);
            value a.strict_add_unsigned(other); value a.strict_sub_unsigned(other);
            value a.saturating_add_unsigned(other); value a.saturating_sub_unsigned(other);
            option a.checked_add_unsigned(other); option a.checked_sub_unsigned(other);
            pair a.overflowing_add_unsigned(other); pair a.overflowing_sub_unsigned(other);
        ]);
    )*};
}

macro_rules! unsigned {
    ($($module:ident: $ty:ty, $other:ty;)*) => {$(
        integer!($module, $ty, $other, |a, b, c, other| [
            value a.is_power_of_two(); value a.next_power_of_two(); value a.cast_signed();
            option a.checked_next_power_of_two();
        ] [
            value a.wrapping_add_signed(other); value a.wrapping_sub_signed(other);
            value a.strict_add_signed(other); value a.strict_sub_signed(other);
            value a.saturating_add_signed(other); value a.saturating_sub_signed(other);
            option a.checked_add_signed(other); option a.checked_sub_signed(other);
            pair a.overflowing_add_signed(other); pair a.overflowing_sub_signed(other);
            value a.div_ceil(b); value a.next_multiple_of(b); value a.is_multiple_of(b);
            option a.checked_next_multiple_of(b); option a.checked_signed_diff(b);
            pair a.carrying_add(b, c & 1 == 1); pair a.borrowing_sub(b, c & 1 == 1);
            pair a.carrying_mul(b, c); pair a.carrying_mul_add(b, c, !(c & a));
        ]);
    )*};
}

signed! {
    of_i8: i8, u8;
    of_i16: i16, u16;
    of_i32: i32, u32;
    of_i64: i64, u64;
    of_isize: isize, usize;
}

unsigned! {
    of_u8: u8, i8;
    of_u16: u16, i16;
    of_u32: u32, i32;
    of_u64: u64, i64;
    of_usize: usize, isize;
}

#[test]
fn ascii() {
    operations!(singles(8), [[a, _, _] => let a = a as u8;],
        value a.is_ascii(); value a.is_ascii_alphabetic(); value a.is_ascii_uppercase();
        value a.is_ascii_lowercase(); value a.is_ascii_alphanumeric(); value a.is_ascii_digit();
        value a.is_ascii_hexdigit(); value a.is_ascii_punctuation(); value a.is_ascii_graphic();
        value a.is_ascii_whitespace(); value a.is_ascii_control(); value a.to_ascii_uppercase();
        value a.to_ascii_lowercase(); value a.eq_ignore_ascii_case(&(a ^ 32));
        value { let mut x = a; x.make_ascii_uppercase(); x };
        value { let mut x = a; x.make_ascii_lowercase(); x };
    );
}

#[test]
fn bools() {
    let rows = Vec::from_iter((0..8).map(|bits| [bits & 1, bits & 2, bits & 4]));
    operations!(rows, [[a, b, c] => let (a, b, c) = (a != 0, b != 0, c != 0);],
        value !a; value a & b; value a | b; value a ^ b; value a && b; value a || b; value a == b;
        value a != b; value a < b; value a <= b; value a > b; value a >= b; value a.min(b);
        value a.max(b); value a.cmp(&b); option a.then_some(b); option a.then(|| b ^ c);
        value { let mut x = a; x &= b; x |= c; x ^= a; x };
    );
}
