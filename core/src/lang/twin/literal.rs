//! The type that rustc falls back to for a literal that could also be of another.

use std::marker::PhantomData;

/// Its constant `FALLBACK` chooses the [`FallsBack`] of `T`.
pub struct Literal<T: ?Sized>(PhantomData<T>);

/// Rust finds this constant if the type has none of its own.
pub trait WhenOther {
    /// No literal falls back from this type.
    const FALLBACK: u8 = 0;
}

impl<T: ?Sized> WhenOther for Literal<T> {}

/// Gives the type that `FALLBACK` stands for.
pub trait FallsBack<const FALLBACK: u8> {
    /// That type.
    type To: ?Sized;
}

impl<T: ?Sized> FallsBack<0> for T {
    type To = T;
}

macro_rules! literals {
    ($($fallback:literal, $to:ty: $($ty:ty)*;)*) => {$($(
        impl Literal<$ty> {
            /// A literal falls back from this type.
            pub const FALLBACK: u8 = $fallback;
        }

        impl FallsBack<$fallback> for $ty {
            type To = $to;
        }
    )*)*};
}

literals! {
    1, f64: f32;
    2, i32: u8 u16 u32 u64 u128 usize i8 i16 i64 i128 isize;
}
