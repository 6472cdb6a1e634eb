//! Keys: values that order and compare by their bits.

use std::cmp::{Ordering, Reverse};

use half::{bf16, f16};

use crate::element::Element;
use crate::ir::{Binary, Op, Ty, Unary, Value};
use crate::lang::trace::build;

/// Keeps a trait to the types that the library knows. Nothing outside it can name this one.
pub trait Builtin {}

/// What rows can be sorted, grouped and joined by.
///
/// | Key | Its order |
/// | --- | --- |
/// | Integers, `bool`, `char` | Their own |
/// | Floats | By value, with -0 below +0. All NaNs are one key, which comes last |
/// | Fieldless enums that derive `Element` | By discriminant, as a derived `Ord` has it |
/// | Arrays and tuples of keys | By the first item, then by the second, and so on |
/// | `Option` of a key | `None` first |
/// | `Reverse` of a key | The other way round |
///
/// The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a key",
    note = "keys are numbers, bools, chars, fieldless enums, and arrays, tuples, `Option`s and `Reverse`s of keys",
    note = "in place of a struct, return a tuple of its fields"
)]
pub trait Key: Copy + Send + Sync + Builtin {
    /// How many scalars it has.
    #[doc(hidden)]
    const __SCALARS: usize;

    /// A number that orders as its scalar `at` does.
    #[doc(hidden)]
    fn __ordered(this: &Self, at: usize) -> u64;

    /// Replaces its scalars by unsigned integers that order as they do.
    #[doc(hidden)]
    fn __record(scalars: &mut [Value]);
}

macro_rules! scalars {
    (|$key:ident| $ordered:expr, |$scalar:ident| $record:expr; $($ty:ty)*) => {$(
        impl Builtin for $ty {}
        impl Key for $ty {
            const __SCALARS: usize = 1;

            #[inline(always)]
            fn __ordered(&$key: &$ty, _: usize) -> u64 {
                $ordered
            }

            fn __record(scalars: &mut [Value]) {
                let $scalar = scalars[0];
                scalars[0] = $record;
            }
        }
    )*};
}

scalars!(|key| key as u64, |key| record_integer(key); bool char u8 u16 u32 u64 usize);
scalars!(|key| key.abs_diff(Self::MIN) as u64, |key| record_integer(key); i8 i16 i32 isize);
scalars!(|key| key.abs_diff(i64::MIN), |key| record_integer(key); i64);
scalars!(|key| (key as i8).abs_diff(i8::MIN).into(), |key| record_integer(key); Ordering);
scalars!(
    |key| ordered_float(key.to_bits() as _, Self::INFINITY.to_bits() as _, size_of::<Self>()),
    |key| record_float(key, Self::INFINITY.to_bits() as _);
    f16 bf16 f32 f64
);

macro_rules! wide {
    ($($ty:ty: $high:ty),*) => {$(
        impl Builtin for $ty {}
        impl Key for $ty {
            const __SCALARS: usize = 2;

            #[inline(always)]
            fn __ordered(&key: &$ty, at: usize) -> u64 {
                if at == 0 { <$high>::__ordered(&((key >> 64) as $high), 0) } else { key as u64 }
            }

            fn __record(scalars: &mut [Value]) {
                let high = build(|b| b.cast(scalars[1], Ty::int(8, <$ty>::MIN != 0)));
                scalars.copy_from_slice(&[record_integer(high), scalars[0]]);
            }
        }
    )*};
}

wide!(u128: u64, i128: i64);

/// Flips every bit of a negative float, and the sign of any other. A NaN becomes all ones.
#[inline(always)]
fn ordered_float(bits: u64, infinity: u64, bytes: usize) -> u64 {
    let sign = 1 << (8 * bytes - 1);
    let all = sign | (sign - 1);
    if bits & !sign > infinity { all } else { bits ^ if bits & sign == 0 { sign } else { all } }
}

fn record_float(float: Value, infinity: u64) -> Value {
    build(|b| {
        let ty = Ty::int(b.ty(float).bytes() as usize, false);
        let bits = if b.ty(float) == ty { float } else { b.emit(ty, Op::Bitcast(float)) };
        let [sign, all] = [ty.mask() / 2 + 1, ty.mask()].map(|bits| b.constant(ty, bits));
        let (positive, size) =
            (b.binary(Binary::Lt, bits, sign), b.binary_const(Binary::And, bits, ty.mask() / 2));
        let (flipped, is_number) =
            (b.select(positive, sign, all), b.binary_const(Binary::Le, size, infinity));
        let ordered = b.binary(Binary::Xor, bits, flipped);
        b.select(is_number, ordered, all)
    })
}

fn record_integer(integer: Value) -> Value {
    build(|b| {
        let ty = Ty::int(b.ty(integer).bytes() as usize, false);
        let (bits, is_signed) = (b.cast(integer, ty), b.ty(integer).is_signed());
        if is_signed { b.binary_const(Binary::Xor, bits, ty.mask() / 2 + 1) } else { bits }
    })
}

/// An enum without fields. `#[derive(Element)]` implements it.
pub trait Fieldless: Copy + Send + Sync {
    /// Its discriminant.
    fn discriminant(this: Self) -> i128;
}

#[diagnostic::do_not_recommend]
impl<E: Fieldless> Builtin for E {}

#[diagnostic::do_not_recommend]
impl<E: Fieldless + Element> Key for E {
    const __SCALARS: usize = 1;

    #[inline(always)]
    fn __ordered(this: &E, _: usize) -> u64 {
        let least = const { E::SHAPE.scalar().expect("a fieldless enum is its tag").range().0 };
        (E::discriminant(*this) - least) as u64
    }

    fn __record(scalars: &mut [Value]) {
        scalars[0] = record_integer(scalars[0]);
    }
}

impl<K: Key> Builtin for Reverse<K> {}

impl<K: Key> Key for Reverse<K> {
    const __SCALARS: usize = K::__SCALARS;

    #[inline(always)]
    fn __ordered(this: &Self, at: usize) -> u64 {
        !K::__ordered(&this.0, at)
    }

    fn __record(scalars: &mut [Value]) {
        K::__record(scalars);
        scalars.iter_mut().for_each(|scalar| *scalar = build(|b| b.unary(Unary::Not, *scalar)));
    }
}

impl<K: Key> Builtin for Option<K> {}

impl<K: Key> Key for Option<K> {
    const __SCALARS: usize = 1 + K::__SCALARS;

    #[inline(always)]
    fn __ordered(this: &Self, at: usize) -> u64 {
        this.as_ref().map_or(0, |key| at.checked_sub(1).map_or(1, |at| K::__ordered(key, at)))
    }

    /// The scalars of `None` are zeros, so all of them become the same numbers.
    fn __record(scalars: &mut [Value]) {
        bool::__record(&mut scalars[..1]);
        K::__record(&mut scalars[1..]);
    }
}

impl<K: Key, const N: usize> Builtin for [K; N] {}

impl<K: Key, const N: usize> Key for [K; N] {
    const __SCALARS: usize = {
        assert!(N > 0, "a key cannot be an empty array");
        N * K::__SCALARS
    };

    #[inline(always)]
    fn __ordered(this: &Self, at: usize) -> u64 {
        K::__ordered(&this[at / K::__SCALARS], at % K::__SCALARS)
    }

    fn __record(scalars: &mut [Value]) {
        scalars.chunks_mut(K::__SCALARS).for_each(K::__record);
    }
}

macro_rules! tuples {
    ($($ty:ident $field:tt)*) => {
        impl<$($ty: Key),*> Builtin for ($($ty,)*) {}
        impl<$($ty: Key),*> Key for ($($ty,)*) {
            const __SCALARS: usize = 0 $(+ $ty::__SCALARS)*;

            #[inline(always)]
            fn __ordered(this: &Self, at: usize) -> u64 {
                let rest = at;
                $(let Some(rest) = rest.checked_sub($ty::__SCALARS) else {
                    return $ty::__ordered(&this.$field, rest);
                };)*
                unreachable!("scalar {at} is {rest} past the end of the key")
            }

            fn __record(mut scalars: &mut [Value]) {
                $($ty::__record(scalars.split_off_mut(..$ty::__SCALARS).expect("the key has them"));)*
            }
        }
    };
}

crate::for_each_tuple!(tuples);

/// Whether two keys are equal.
#[inline(always)]
pub fn same_keys<K: Key>(a: &K, b: &K) -> bool {
    (0..K::__SCALARS).all(|at| K::__ordered(a, at) == K::__ordered(b, at))
}

/// Whether `a` comes before `b`.
#[inline(always)]
pub fn is_before<K: Key>(a: &K, b: &K) -> bool {
    (0..K::__SCALARS).rfold(false, |later_decide, at| {
        let (a, b) = (K::__ordered(a, at), K::__ordered(b, at));
        (a < b) | ((a == b) & later_decide)
    })
}

/// Records [`is_before`], for the scalars that [`Key::__record`] left.
pub fn record_is_before(a: &[Value], b: &[Value]) -> Value {
    build(|builder| {
        let never = builder.constant(Ty::Bool, 0);
        a.iter().zip(b).rfold(never, |later_decide, (&a, &b)| {
            let (less, same) = (builder.binary(Binary::Lt, a, b), builder.binary(Binary::Eq, a, b));
            let undecided = builder.binary(Binary::And, same, later_decide);
            builder.binary(Binary::Or, less, undecided)
        })
    })
}
