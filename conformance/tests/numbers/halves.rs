//! `f16` and `bf16` mean what they do in the `half` crate.

use zipwise_conformance::Rng;

use crate::operations::Operands;

/// Every half as the first operand. The second is an `f32` at or beside a tie between two halves.
fn every(to_f32: fn(u16) -> f32) -> Vec<Operands> {
    let row = |bits: u16| {
        let tie = to_f32(bits) / 2.0 + to_f32(bits.wrapping_add(1)) / 2.0;
        [bits.into(), tie.to_bits().wrapping_add(u32::from(bits) % 3).wrapping_sub(1).into(), 0]
    };
    // A device may flush an `f32` that is subnormal.
    (0..=u16::MAX).filter(|&bits| !to_f32(bits).is_subnormal()).map(row).collect()
}

/// Halves whose products and quotients are not subnormal as `f32`s.
fn triples(to_f32: fn(u16) -> f32) -> Vec<Operands> {
    let mut rng = Rng(4);
    let mut half = || loop {
        let bits = match rng.chance(30) {
            true => rng.pick(&[0, 0x8000, 1, 0x3c00, 0x7bff, 0x7c00, 0xfc00, 0x7f80, 0x7fc0]),
            false => rng.word() as u16,
        };
        let size = to_f32(bits).abs();
        if size == 0.0 || !size.is_finite() || (1e-15..1e15).contains(&size) {
            break u64::from(bits);
        }
    };
    (0..4000).map(|_| [half(), half(), half()]).collect()
}

macro_rules! halves {
    ($($module:ident: $ty:ident;)*) => {$(
        mod $module {
            use zipwise::prelude::*;

            type T = $ty;

            fn to_f32(bits: u16) -> f32 {
                T::from_bits(bits).to_f32()
            }

            #[kernel_fn]
            fn bits(x: T) -> u16 {
                if x.is_nan() { 1 } else { x.to_bits() }
            }

            #[kernel_fn]
            fn wide(x: f64) -> u64 {
                if x.is_nan() { 1 } else { x.to_bits() }
            }

            #[test]
            fn conversions_and_classes() {
                operations!(super::every(to_f32),
                    [[n, x, _] => let (a, x) = (T::from_bits(n as u16), f32::from_bits(x as u32));],
                    pair (wide(a.to_f32() as f64), wide(a.to_f64()));
                    pair (wide(f32::from(a) as f64), wide(a.into()));
                    pair (bits(T::from_f32(x)), bits(T::from_f64(if x.is_normal() { x } else { 0.0 } as f64)));
                    pair (bits(T::from(n as u8)), bits(T::from(n as i8)));
                    pair (a.is_nan(), a.is_infinite()); pair (a.is_finite(), a.is_normal());
                    pair (a.is_sign_positive(), a.is_sign_negative());
                    pair (a.classify(), bits(a.signum()));
                    pair (bits(-a), bits(T::from_be_bytes(a.to_le_bytes())));
                );
            }

            #[test]
            fn arithmetic() {
                operations!(super::triples(to_f32),
                    [[a, b, c] =>
                        let (a, b) = (T::from_bits(a as u16), T::from_bits(b as u16));
                        let c = T::from_bits(c as u16);
                    ],
                    value bits(a + b); value bits(a - b); value bits(a * b); value bits(a / b);
                    value bits(a % b); value bits({ let mut x = a; x += b; x *= T::PI; x });
                    pair (a == b, a != b); pair (a < b, a <= b); pair (a > b, a >= b);
                    pair (bits(a.min(b) + T::ZERO), bits(a.max(b) + T::ZERO));
                    value bits(if b <= c { a.clamp(b, c) } else { a });
                    value bits(a.copysign(b)); value a.total_cmp(&b); option a.partial_cmp(&b);
                );
            }
        }
    )*};
}

halves! {
    of_f16: f16;
    of_bf16: bf16;
}
