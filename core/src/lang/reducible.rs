//! The numbers that `sum`, `min` and `max` take, and how two of them combine.

use half::{bf16, f16};

use super::key::Key;
use crate::element::Element;
use crate::ir::{Binary, Value};
use crate::memory::shape::Shape;

/// A type that has a `sum`, a `min` and a `max`.
#[diagnostic::on_unimplemented(
    message = "`sum`, `min` and `max` take one column of numbers, not `{Self}`",
    note = "`map` the rows to a number first, or use `reduce`"
)]
pub trait Reducible: Element + Default + Key {
    /// The values that change nothing in a sum, a least and a greatest.
    #[doc(hidden)]
    const NEUTRAL: [Self; 3];
    /// A float's `+`, or an integer's `wrapping_add`.
    #[doc(hidden)]
    fn __add(a: Self, b: Self) -> Self;
    /// The lesser. A NaN is ignored, and -0 is below +0.
    #[doc(hidden)]
    fn __min(a: Self, b: Self) -> Self;
    /// The greater, likewise.
    #[doc(hidden)]
    fn __max(a: Self, b: Self) -> Self;
    /// An integer's value. A float has none.
    #[doc(hidden)]
    fn __widen(a: Self) -> Option<i128>;
    /// The integer `wide`, if it fits.
    #[doc(hidden)]
    fn __narrow(wide: i128) -> Option<Self>;
    /// What holds a sum: the halves of an `i128` for an integer, and else the type itself.
    #[doc(hidden)]
    type __Sum: Sum<Self>;
}

/// A running sum of `T`s.
pub trait Sum<T>: Element {
    /// The sum of nothing.
    const ZERO: Self;
    /// The sum of one number.
    fn of(number: T) -> Self;
    /// The sum of two sums.
    fn plus(self, other: Self) -> Self;
    /// Its value, if that fits.
    fn value(self) -> Option<T>;
}

impl<T: Reducible> Sum<T> for [u64; 2] {
    const ZERO: Self = [0; 2];

    #[inline(always)]
    fn of(number: T) -> Self {
        let wide = T::__widen(number).unwrap_or(0);
        [wide as u64, (wide >> 64) as u64]
    }

    #[inline(always)]
    fn plus(self, [low, high]: Self) -> Self {
        let (low, carry) = self[0].overflowing_add(low);
        [low, self[1].wrapping_add(high).wrapping_add(carry.into())]
    }

    #[inline(always)]
    fn value(self) -> Option<T> {
        T::__narrow(i128::from(self[1] as i64) << 64 | i128::from(self[0]))
    }
}

macro_rules! reducible {
    ($ty:ty, $sum:ty, $neutral:expr, |$a:ident, $b:ident, $wide:ident| $add:expr, $min:expr, $max:expr, $widen:expr, $narrow:expr) => {
        impl Reducible for $ty {
            type __Sum = $sum;
            const NEUTRAL: [$ty; 3] = $neutral;
            #[inline]
            fn __add($a: $ty, $b: $ty) -> $ty {
                $add
            }
            #[inline]
            fn __min($a: $ty, $b: $ty) -> $ty {
                $min
            }
            #[inline]
            fn __max($a: $ty, $b: $ty) -> $ty {
                $max
            }
            #[inline]
            fn __widen($a: $ty) -> Option<i128> {
                $widen
            }
            #[inline]
            fn __narrow($wide: i128) -> Option<$ty> {
                $narrow
            }
        }
    };
}

macro_rules! integers {
    ($($ty:ty)*) => {$(
        reducible!($ty, [u64; 2], [0, <$ty>::MAX, <$ty>::MIN], |a, b, wide|
            a.wrapping_add(b), a.min(b), a.max(b), Some(a as i128), wide.try_into().ok());
    )*};
}

macro_rules! floats {
    ($($ty:ty: $negative_zero:expr),*) => {$(
        reducible!($ty, $ty, [$negative_zero, <$ty>::NAN, <$ty>::NAN], |_a, b, _wide|
            _a + b,
            if b.is_nan() | (_a < b) | ((_a == b) & _a.is_sign_negative()) { _a } else { b },
            if b.is_nan() | (_a > b) | ((_a == b) & b.is_sign_negative()) { _a } else { b },
            None, None);

        impl Sum<$ty> for $ty {
            const ZERO: $ty = <$ty>::from_bits(0);
            #[inline(always)]
            fn of(number: $ty) -> $ty {
                number
            }
            #[inline(always)]
            fn plus(self, other: $ty) -> $ty {
                self + other
            }
            #[inline(always)]
            fn value(self) -> Option<$ty> {
                Some(self)
            }
        }
    )*};
}

integers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);
floats!(f32: -0.0, f64: -0.0, f16: f16::NEG_ZERO, bf16: bf16::NEG_ZERO);

/// Records `a op b` on numbers or bools of `shape`. Integers wrap.
pub fn record(op: Binary, shape: &Shape, a: Value, b: Value) -> Value {
    super::operator::record(op, shape, a, b)
}
