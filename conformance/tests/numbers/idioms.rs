//! Arithmetic written by hand, in the forms that a driver's optimiser replaces by one instruction.

macro_rules! idioms {
    ($($test:ident: $unsigned:ty, $signed:ty;)*) => {$(
        #[test]
        fn $test() {
            use zipwise::prelude::*;

            type U = $unsigned;
            type S = $signed;
            const BITS: u32 = U::BITS;
            let rows = Vec::from_iter(crate::operations::pairs(BITS).into_iter().step_by(7));
            operations!(rows,
                [[x, y, _] => let (a, b, s, t) = (x as U, y as U, x as S, y as S);],
                value if a > b { a - b } else { 0 };
                value if a == 0 { 0 } else { a - 1 };
                value if a == U::MAX { a } else { a + 1 };
                value if a.wrapping_add(b) < a { U::MAX } else { a + b };
                value a.max(b) - b; value a - a.min(b); value a.min(!b) + b;
                value if a > 9 { a - 9 } else { 0 };
                value (a as u64).wrapping_add(b as u64).min(U::MAX as u64) as U;
                value (s as i64).wrapping_add(t as i64).clamp(S::MIN as i64, S::MAX as i64) as S;
                value (s as i64).wrapping_sub(t as i64).clamp(S::MIN as i64, S::MAX as i64) as S;
                value (s as i32).wrapping_add(t as i32).clamp(S::MIN as i32, S::MAX as u32 as i32 | 1) as S;
                value if s < 0 { s.wrapping_neg() } else { s };
                value if s > t { s.wrapping_sub(t) } else { t.wrapping_sub(s) };
                value (s > t) as i8 - (s < t) as i8;
                value b != 0 && a.wrapping_mul(b) / b != a;
                pair ((s as u32 as f32).to_bits(), (s as u32 as f64).to_bits());
                pair ((s as u16 as f32).to_bits(), (s as u64 as f32).to_bits());
                pair ((a as i8 as f32).to_bits(), (a as i16 as f64).to_bits());
                value (((s % 9) * (s & 7) + 3) as u32 as f32).to_bits();
                value a << 3 | a >> (BITS - 3); value a << 3 | b >> (BITS - 3);
                value a.rotate_left(b as u32) > 5; value a.swap_bytes() & 0x7f > 0x70;
                value if a.swap_bytes() & (U::MAX / 2) > U::MAX / 3 { 1 } else { a.swap_bytes() };
                value if a.reverse_bits() > b { 1 } else { a.reverse_bits() };
                value a.rotate_left(888); value a.wrapping_mul(1 << (8 % BITS)) | a >> (8 % BITS);
                value (s << 1).wrapping_add(s >> (BITS - 1));
                value (s << (BITS / 2)).wrapping_add(s >> (BITS / 2));
                value a.saturating_sub(U::MAX << (BITS / 2));
                value a.wrapping_add(b).checked_sub(1 << (BITS / 2)).unwrap_or(0) as u16;
                value (a.wrapping_add(b) & 1) * 11; value (a.wrapping_mul(b) % 2) as u32 * 11;
                value (1 ^ (a % 9 + 3) & 1).wrapping_mul(b);
                value (((s as i32 as i64).pow(2) >> 32) as i32 & 1) * 1_748_021_103;
                value s.wrapping_neg().wrapping_add(s.wrapping_neg()).wrapping_add(t);
                value a % 7 / (1 + a % 3); pair (s % 3 + 1, s % 7);
                value a as f32 as u64 as u32; value s as f64 as i64 as i32;
                value { let mut v = a; let mut n = 0; loop { v >>= BITS / 2 - 3; if b % 3 <= n { break } n += 1 } if t < 0 { 0 } else { v } };
                value { let mut n = 0; let mut v = a; while v != 0 { v &= v - 1; n += 1 } n };
                value { let mut n = 0; let mut v = a; while v != 0 { v >>= 1; n += 1 } n };
                value { let mut sum: U = 0; for i in 0..a % 50 { sum = sum.wrapping_add(i.wrapping_mul(i)) } sum };
            );
        }
    )*};
}

idioms! {
    of_8_bits: u8, i8;
    of_16_bits: u16, i16;
    of_32_bits: u32, i32;
    of_64_bits: u64, i64;
}

#[test]
fn a_widened_negative_number_is_divided_as_unsigned() {
    use zipwise::prelude::*;

    zipwise_conformance::agree!(|x: i8, y: u8, s: i16, t: u16| {
        let (y, t) = (u32::from(y | 1), u32::from(t | 1));
        let wide = u64::from(x as u32) % u64::from(y);
        (x as u32 / y, x as u32 % y, s as u32 % t, wide, y / (x | 1) as u32, 100 % (s | 1) as u32)
    });
}
