//! The operations that make the inputs, and those that are timed.

use cubecl::prelude::*;
use massively::op::{ReductionOp, UnaryOp};

/// The attribute comes from the caller, so that the names it makes are in scope in the bodies.
macro_rules! unary {
    ($hash:tt $cube:tt $($name:ident($arg:ident: $input:ty) -> $output:ty { $($body:tt)* })*) => {$(
        pub struct $name;

        $hash $cube
        impl UnaryOp<$input> for $name {
            type Output = $output;

            fn apply($arg: $input) -> $output { $($body)* }
        }
    )*};
}

unary! {
    #[cubecl::cube]

    RandomBits(seed: (u32, u32)) -> u32 {
        let x = seed.1 + seed.0 * 0x9e37_79b9u32;
        let x = (x ^ (x >> 16u32)) * 0x7feb_352du32;
        let x = (x ^ (x >> 15u32)) * 0x846c_a68bu32;
        x ^ (x >> 16u32)
    }
    SignedF32(bits: u32) -> f32 { signed(bits) }
    SignedF64(bits: u32) -> f64 { f64::cast_from(signed(bits)) }
    Byte(bits: u32) -> u8 { u8::cast_from(bits & 255u32) }
    SmallI32(bits: u32) -> i32 { i32::cast_from(bits >> 24u32) - 128i32 }
    Price(bits: u32) -> f32 { 17.5f32 + 12.5f32 * signed(bits) }
    Strike(bits: u32) -> f32 { 50.5f32 + 49.5f32 * signed(bits) }
    Years(bits: u32) -> f32 { 5.125f32 + 4.875f32 * signed(bits) }
    ShipDay(bits: u32) -> i32 { i32::cast_from(8036u32 + bits % 2526u32) }
    Discount(bits: u32) -> u8 { u8::cast_from(bits % 11u32) }
    Quantity(bits: u32) -> u8 { u8::cast_from(1u32 + bits % 50u32) }
    Cents(bits: u32) -> i64 { i64::cast_from(90_000u32 + bits % 10_000_000u32) }

    TriadF32(row: (f32, f32)) -> f32 { row.0 + 0.4f32 * row.1 }
    TriadF64(row: (f64, f64)) -> f64 { row.0 + 0.4f64 * row.1 }
    AddBytes(row: (u8, u8)) -> u8 { row.0 + row.1 }
    Mixed(row: (f32, u8, f64, i32)) -> f32 {
        row.0 * f32::cast_from(row.1) + f32::cast_from(row.2) + f32::cast_from(row.3)
    }
    BlackScholes(row: (f32, f32, f32)) -> (f32, f32) {
        let spread = 0.3f32 * f32::sqrt(row.2);
        let d1 = (f32::ln(row.0 / row.1) + 0.065f32 * row.2) / spread;
        let (n1, n2) = (normal_cdf(d1), normal_cdf(d1 - spread));
        let discounted = row.1 * f32::exp(-0.02f32 * row.2);
        (row.0 * n1 - discounted * n2, discounted * (1.0f32 - n2) - row.0 * (1.0f32 - n1))
    }
    Product(row: (f32, f32)) -> f32 { row.0 * row.1 }
    Revenue(row: (i32, u8, u8, i64)) -> i64 {
        let shipped = row.0 >= 8766i32 && row.0 < 9131i32;
        let matches = shipped && row.1 >= 5u8 && row.1 <= 7u8 && row.2 < 24u8;
        select(matches, row.3 * i64::cast_from(row.1), 0i64)
    }
    Even(value: u32) -> u32 { 1u32 - (value & 1u32) }
    Increment(value: f32) -> f32 { value + 1.0f32 }
}

#[cubecl::cube]
fn signed(bits: u32) -> f32 {
    f32::cast_from(bits >> 8u32) / 8_388_608.0f32 - 1.0f32
}

#[cubecl::cube]
fn normal_cdf(d: f32) -> f32 {
    let k = 1.0f32 / (1.0f32 + 0.231_641_9f32 * f32::abs(d));
    let high = 1.781_478f32 + k * (-1.821_255_9f32 + k * 1.330_274_5f32);
    let series = k * (0.319_381_54f32 + k * (-0.356_563_78f32 + k * high));
    let tail = 0.398_942_3f32 * f32::exp(-0.5f32 * d * d) * series;
    select(d > 0.0f32, 1.0f32 - tail, tail)
}

pub struct Sum;

macro_rules! sums {
    ($($ty:ty),*) => {$(
        #[cubecl::cube]
        impl ReductionOp<$ty> for Sum {
            fn apply(left: $ty, right: $ty) -> $ty {
                left + right
            }
        }
    )*};
}

sums!(f32, i64, u32);
