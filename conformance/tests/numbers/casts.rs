//! `as` between every two number types, and `From` and `TryFrom`.

use zipwise::prelude::*;
use zipwise_conformance::{Rng, Sample};

use crate::operations::{Operands, singles};

/// Integers, with those that round to a float by their last bit.
fn integers(bits: u32) -> Vec<Operands> {
    let ties = (24..64).flat_map(|top| [24, 53].map(|kept| (1_u64 << top) + (1 << top >> kept)));
    let near = ties.flat_map(|tie| [tie - 1, tie, tie + 1, tie.wrapping_mul(3)]);
    [singles(bits), near.flat_map(|a| [[a, 0, 0], [a.wrapping_neg(), 0, 0]]).collect()].concat()
}

/// Floats around each integer type's ends, as the bits of an `f32` and of an `f64`.
fn floats() -> Vec<Operands> {
    let mut rng = Rng(3);
    let ends = [-1, 0, 7, 8, 15, 16, 31, 32, 63, 64, 127, 128].map(|power| 2f64.powi(power));
    let near = ends.into_iter().flat_map(|end| {
        let narrow = [(end as f32).next_down(), (end as f32).next_up()].map(f64::from);
        [end, end - 1.0, end - 0.5, end + 1.0, end.next_down(), end.next_up(), narrow[0], narrow[1]]
    });
    let all = near.chain((0..500).map(|_| f64::sample(&mut rng))).flat_map(|x| [x, -x]);
    all.map(|x| [(x as f32).to_bits().into(), x.to_bits(), 0]).collect()
}

#[kernel_fn]
fn narrow(x: f32) -> u32 {
    if x.is_nan() { 1 } else { x.to_bits() }
}

#[kernel_fn]
fn wide(x: f64) -> u64 {
    if x.is_nan() { 1 } else { x.to_bits() }
}

macro_rules! from_integers {
    ($($test:ident: $ty:ty => $($into:ty)*;)*) => {$(
        #[test]
        fn $test() {
            operations!(integers(<$ty>::BITS), [[a, _, _] => let a = a as $ty;],
                value a as u8; value a as i8; value a as u16; value a as i16; value a as u32;
                value a as i32; value a as u64; value a as i64; value a as usize; value a as isize;
                value narrow(a as f32); value wide(a as f64); option u8::try_from(a).ok();
                option i8::try_from(a).ok(); option u16::try_from(a).ok();
                option i16::try_from(a).ok(); option u32::try_from(a).ok();
                option i32::try_from(a).ok(); option u64::try_from(a).ok();
                option i64::try_from(a).ok(); option usize::try_from(a).ok();
                option isize::try_from(a).ok();
                $(value <$into>::from(a);)*
            );
        }
    )*};
}

from_integers! {
    from_u8: u8 => u8 u16 u32 u64 usize i16 i32 i64 isize f32 f64;
    from_i8: i8 => i8 i16 i32 i64 isize f32 f64;
    from_u16: u16 => u16 u32 u64 usize i32 i64 f32 f64;
    from_i16: i16 => i16 i32 i64 isize f32 f64;
    from_u32: u32 => u32 u64 i64 f64;
    from_i32: i32 => i32 i64 f64;
    from_u64: u64 => u64;
    from_i64: i64 => i64;
    from_usize: usize => usize;
    from_isize: isize => isize;
}

macro_rules! from_floats {
    ($($test:ident: $operands:pat => $a:ident = $value:expr;)*) => {$(
        #[test]
        fn $test() {
            operations!(floats(), [$operands => let $a = $value;],
                value $a as u8; value $a as i8; value $a as u16; value $a as i16; value $a as u32;
                value $a as i32; value $a as u64; value $a as i64; value $a as usize;
                value $a as isize; value narrow($a as f32); value wide($a as f64);
                value wide($a.into());
            );
        }
    )*};
}

from_floats! {
    from_f32: [bits, _, _] => a = f32::from_bits(bits as u32);
    from_f64: [_, bits, _] => a = f64::from_bits(bits);
}

#[test]
fn from_bool() {
    operations!([[0; 3], [1; 3]], [[a, _, _] => let a = a != 0;],
        value a as u8; value a as i8; value a as u16; value a as i16; value a as u32;
        value a as i32; value a as u64; value a as i64; value a as usize; value a as isize;
        value u8::from(a); value i8::from(a); value u16::from(a); value i16::from(a);
        value u32::from(a); value i32::from(a); value u64::from(a); value i64::from(a);
        value usize::from(a); value isize::from(a); value f32::from(a); value f64::from(a);
    );
}
