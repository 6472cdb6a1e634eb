//! `From`, `TryFrom`, `Default`, and numbers as bytes.

use std::array::TryFromSliceError;
use std::convert::Infallible;
use std::num::TryFromIntError;

use half::{bf16, f16};
use zipwise_macros::{extension, intrinsics};

use super::functions::array_of;
use crate::element::{Composite, Element, PlainDefault, Typed};
use crate::ir::{Binary, Op, Ty};
use crate::lang::operator::{narrowed, widened};
use crate::lang::trace::flow::{Flow, branch};
use crate::lang::trace::number::{Caller, Numeric};
use crate::lang::trace::{Node, Sym, binary, binary_const, build, cast, constant, declared, not};
use crate::lang::twin::function::{Definition, Raised};
use crate::lang::twin::note::refuse_drop;
use crate::memory::shape::Shape;

/// `From`, in both copies.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot convert `{Source}` into `{Self}`",
    note = "convert numbers with `as`, or put `#[kernel_fn]` on your `impl From`"
)]
pub trait Convert<Source>: From<Source> {
    /// Records the conversion.
    const TWIN: &'static Definition;

    /// Converts.
    #[inline(always)]
    fn convert(value: Source, _overflow: bool) -> Result<Self, Raised> {
        Ok(Self::from(value))
    }
}

/// `Default`, in both copies.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot use the `Default` of `{Self}`",
    note = "put `#[kernel_fn]` above the type's derives, or on its `impl Default`. An enum, and the item of an array or an option, must also be an element"
)]
pub trait Initial: Default {
    /// Records the value.
    const TWIN: &'static Definition;

    /// Gives it.
    #[inline(always)]
    fn initial(_overflow: bool) -> Result<Self, Raised> {
        const { refuse_drop::<Self>() };
        Ok(Self::default())
    }
}

/// Records the derived default of the struct `T`, from those of its `fields`.
pub fn fieldwise<T: Composite>(caller: Caller, fields: &[&Definition]) -> Flow {
    const { refuse_drop::<T>() };
    let values: Flow<Vec<_>> = fields.iter().map(|field| field.apply(caller, &[])).collect();
    Ok(Sym::shaped(T::OUTLINE, values?))
}

/// `TryFrom`, for the twin.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot try to convert `{Source}` into `{Self}`",
    note = "it can between integers, to `char`, and from a slice to an array"
)]
pub trait TryConvert<Source>: TryFrom<Source> {
    /// Records the conversion.
    fn record(value: &Sym) -> Flow;
}

/// The twin that runs `$record`.
macro_rules! recorded {
    ($record:expr) => {
        &Definition::Primitive($record, &[])
    };
}

#[diagnostic::do_not_recommend]
impl<T: PlainDefault> Initial for T {
    const TWIN: &'static Definition = recorded!(|_, _| Ok(declared(&T::default(), true)));
}

#[diagnostic::do_not_recommend]
impl<T> Convert<T> for T {
    const TWIN: &'static Definition = recorded!(|_, args| Ok(args[0].clone()));
}

macro_rules! lossless {
    ($($source:ty: $($target:ty),*;)*) => {$($(
        #[diagnostic::do_not_recommend]
        impl Convert<$source> for $target {
            const TWIN: &'static Definition =
                recorded!(|_, args| narrowed(widened(&args[0])?, Self::SHAPE));
        }
    )*)*};
}

lossless! {
    bool: u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, f32, f64;
    u8: u16, u32, u64, u128, usize, i16, i32, i64, i128, isize, f16, bf16, f32, f64, char;
    u16: u32, u64, u128, usize, i32, i64, i128, f32, f64;
    u32: u64, u128, i64, i128, f64;
    u64: u128, i128;
    i8: i16, i32, i64, i128, isize, f16, bf16, f32, f64;
    i16: i32, i64, i128, isize, f32, f64;
    i32: i64, i128, f64;
    i64: i128;
    char: u32, u64, u128;
    f16: f32, f64;
    bf16: f32, f64;
    f32: f64;
}

/// `Ok(value)` if it `fits`, and else an error without fields.
fn outcome(fits: crate::ir::Value, value: Sym) -> Sym {
    Sym::shaped(<Result<(), ()>>::OUTLINE, [not(fits).into(), value, Sym::unit()])
}

/// `value.ok_or(..)`, with an error of std's whose fields kernels cannot read.
#[intrinsics]
#[twin]
#[traced]
pub(super) fn _or_error<T, E>(value: Option<T>) -> Result<T, E> {
    let fields = value.record()?.1;
    Ok(outcome(fields[0].scalar()?, fields[1].clone()))
}

/// An integer, and its least and greatest value.
pub trait Bounded: Typed {
    /// The range.
    const RANGE: (i128, u128);
}

macro_rules! bounded {
    ($($ty:ty)*) => {$(
        impl Bounded for $ty {
            const RANGE: (i128, u128) = (<$ty>::MIN as i128, <$ty>::MAX as u128);
        }
    )*};
}

bounded!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

/// The errors of std's conversions between integers.
pub trait IntegerError {
    /// Whether there can be one.
    const HAS_VALUES: bool;
}

impl IntegerError for TryFromIntError {
    const HAS_VALUES: bool = true;
}

impl IntegerError for Infallible {
    const HAS_VALUES: bool = false;
}

#[diagnostic::do_not_recommend]
impl<T: Bounded + TryFrom<S, Error: IntegerError>, S: Bounded> TryConvert<S> for T {
    fn record(value: &Sym) -> Flow {
        let (value, end) = (Numeric::of(value)?, |bits| Numeric::constant(S::SHAPE, bits));
        let above = end(T::RANGE.0.max(S::RANGE.0) as u128).test(Binary::Le, value);
        let below = value.test(Binary::Le, end(T::RANGE.1.min(S::RANGE.1)));
        let (fits, value) = (binary(Binary::And, above, below), value.cast(T::SHAPE).into());
        Ok(match T::Error::HAS_VALUES {
            true => outcome(fits, value),
            false => Sym::shaped(<Result<(), ()>>::OUTLINE, [Sym::bool(false), value, Sym::Absent]),
        })
    }
}

impl TryConvert<u32> for char {
    fn record(value: &Sym) -> Flow {
        // This moves the surrogates to just below the numbers that are too large.
        let moved =
            binary_const(Binary::Sub, binary_const(Binary::Xor, value.scalar()?, 0xd800), 0x800);
        Ok(outcome(binary_const(Binary::Lt, moved, 0x11_0000 - 0x800), value.clone()))
    }
}

impl<'a, T, const N: usize> TryConvert<&'a [T]> for &'a [T; N] {
    fn record(value: &Sym) -> Flow {
        let (kind, parts) = <[(); N] as TryConvert<&[()]>>::record(value)?.record()?;
        let array = Sym::pointer(false, parts[1].clone());
        Ok(Sym::Record(kind, [parts[0].clone(), array, parts[2].clone()].into()))
    }
}

impl<'a, T: Copy, const N: usize> TryConvert<&'a [T]> for [T; N]
where
    Self: TryFrom<&'a [T], Error = TryFromSliceError>,
{
    fn record(value: &Sym) -> Flow {
        let items = value.target();
        branch(binary_const(Binary::Eq, items.len(), N as u64), &mut |fits| {
            let array = if fits {
                array_of(N, &|at| items.item(at).read().present())?
            } else {
                Sym::Absent
            };
            Ok(outcome(constant(Ty::Bool, fits.into()), array))
        })
    }
}

#[extension]
impl<T> ConversionMethods for T {
    #[twin]
    #[fallible(T::convert(value, overflow))]
    #[is(<T as From<S>>::from)]
    fn from<S>(value: S) -> T
    where
        T: Convert<S>,
    {
        <T as Convert<S>>::TWIN.apply(caller, std::slice::from_ref(value))
    }

    #[is(<T as Into<U>>::into)]
    fn into<U: Convert<T>>(self) -> U {
        U::from(self)
    }

    #[twin]
    #[is(<T as TryFrom<S>>::try_from)]
    fn try_from<S>(value: S) -> Result<T, <T as TryFrom<S>>::Error>
    where
        T: TryConvert<S>,
    {
        T::record(value)
    }

    #[is(<T as TryInto<U>>::try_into)]
    fn try_into<U: TryConvert<T>>(self) -> Result<U, <U as TryFrom<T>>::Error> {
        U::try_from(self)
    }

    #[twin]
    #[fallible(T::initial(overflow))]
    #[is(<T as Default>::default)]
    fn default() -> T
    where
        T: Initial,
    {
        <T as Initial>::TWIN.apply(caller, &[])
    }
}

/// A number's bytes.
pub trait HasBytes: Element {
    /// An array of its size.
    type Bytes: Element;
}

type Bytes<T> = <T as HasBytes>::Bytes;

macro_rules! numbers {
    ($($ty:ty)*) => {$(
        impl HasBytes for $ty {
            type Bytes = [u8; size_of::<$ty>()];
        }
    )*};
}

numbers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f16 bf16 f32 f64);

fn split(number: &Sym, shape: &Shape, big_endian: bool) -> Flow {
    let mut bytes = Vec::new();
    for word in Node::Held(number.clone()).leaves(shape) {
        let ty = build(|b| b.ty(word)).unsigned();
        let bits = build(|b| b.emit(ty, Op::Bitcast(word)));
        let byte = |at| cast(binary_const(Binary::Shr, bits, 8 * u64::from(at)), Ty::U8).into();
        bytes.extend((0..ty.bytes()).map(byte));
    }
    if big_endian {
        bytes.reverse();
    }
    Ok(Sym::array(bytes))
}

fn join(bytes: &Sym, shape: &'static Shape, big_endian: bool) -> Flow {
    let mut bytes = (0..shape.size()).map(|at| bytes.nth(at).scalar()).collect::<Flow<Vec<_>>>()?;
    if big_endian {
        bytes.reverse();
    }
    let mut bytes = bytes.into_iter();
    let number = Node::assemble(shape, &mut |ty| {
        let placed = (0..u64::from(ty.bytes())).zip(&mut bytes);
        let bits = placed.fold(constant(ty.unsigned(), 0), |bits, (at, byte)| {
            binary(Binary::Or, bits, binary_const(Binary::Shl, cast(byte, ty.unsigned()), 8 * at))
        });
        build(|b| b.emit(ty, Op::Bitcast(bits)))
    });
    Ok(number.typed(shape))
}

/// The conversions between a number and its bytes.
#[intrinsics(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, f16, bf16, f32, f64)]
pub trait ByteMethods: HasBytes {
    #[twin]
    fn to_le_bytes(self) -> Bytes<Self> {
        split(this, Self::SHAPE, false)
    }

    #[twin]
    fn from_le_bytes(bytes: Bytes<Self>) -> Self {
        join(bytes, Self::SHAPE, false)
    }

    #[twin]
    fn to_be_bytes(self) -> Bytes<Self> {
        split(this, Self::SHAPE, true)
    }

    #[twin]
    fn from_be_bytes(bytes: Bytes<Self>) -> Self {
        join(bytes, Self::SHAPE, true)
    }

    #[twin]
    fn to_ne_bytes(self) -> Bytes<Self> {
        split(this, Self::SHAPE, cfg!(target_endian = "big"))
    }

    #[twin]
    fn from_ne_bytes(bytes: Bytes<Self>) -> Self {
        join(bytes, Self::SHAPE, cfg!(target_endian = "big"))
    }
}
