//! `From`, `TryFrom` and their reverses, and numbers as bytes.

use std::num::TryFromIntError;

use half::{bf16, f16};
use zipwise_macros::intrinsics;

use super::HalfMethods;
use crate::element::{Element, Typed};
use crate::error::fault::Fault;
use crate::ir::{Binary, Ty, Value};
use crate::lang::lookup::Key;
use crate::lang::number::Integer;
use crate::lang::trace::arithmetic::bitcast;
use crate::lang::trace::expr::{Expr, Method, key, receive};
use crate::lang::trace::{Node, binary, binary_const, build, cast, constant};
use crate::memory::shape::Shape;

/// `From`, in both copies.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot convert `{Source}` into `{Self}`",
    note = "convert numbers with `as`, or put `#[kernel_fn]` on your `impl From`"
)]
pub trait Convert<Source>: Sized {
    /// Converts.
    fn __kernel_fn_from(value: Source, overflow: bool) -> Result<Self, Fault>;
    /// Records the conversion.
    fn __kernel_twin_from(value: Expr<Source>, overflow: bool) -> Expr<Self>;
}

/// A number or a bool.
pub trait Simple: Element {}

impl Simple for bool {}

impl<T: Simple + From<Source>, Source: Simple> Convert<Source> for T {
    #[inline]
    fn __kernel_fn_from(value: Source, _: bool) -> Result<T, Fault> {
        Ok(T::from(value))
    }

    fn __kernel_twin_from(value: Expr<Source>, _: bool) -> Expr<T> {
        Expr::of(convert(value.value(), Source::SHAPE, T::SHAPE))
    }
}

fn convert(value: Value, from: &Shape, to: &Shape) -> Value {
    let single = || Expr::of(cast(value, Ty::F32));
    match (from, to) {
        _ if from == to => value,
        (Shape::Half { brain }, _) => convert(widen(value, *brain), f32::SHAPE, to),
        (_, Shape::Half { brain: true }) => bf16::__kernel_twin_from_f32(single(), false).value(),
        (_, Shape::Half { brain: false }) => f16::__kernel_twin_from_f32(single(), false).value(),
        _ => cast(value, to.scalar().expect("it is a number")),
    }
}

/// A half's bits as an `F32`.
pub(crate) fn widen(half: Value, brain: bool) -> Value {
    match brain {
        true => bf16::__kernel_twin_to_f32(Expr::of(half), false).value(),
        false => f16::__kernel_twin_to_f32(Expr::of(half), false).value(),
    }
}

/// `TryFrom` between integers, in both copies.
pub trait TryConvert: Integer {
    /// Converts.
    #[inline]
    fn __kernel_fn_try_from<Source: TryInto<Self>>(
        value: Source,
        _: bool,
    ) -> Result<Result<Self, Source::Error>, Fault> {
        Ok(value.try_into())
    }

    /// Records the conversion.
    fn __kernel_twin_try_from<Source: Integer>(
        value: Expr<Source>,
        _: bool,
    ) -> Expr<Result<Self, TryFromIntError>> {
        Expr::new(narrow(value.value(), Self::SHAPE))
    }
}

impl<T: Integer> TryConvert for T {}

fn narrow(value: Value, to: &Shape) -> Node {
    let (from, ty) = (build(|b| b.ty(value)), to.scalar().expect("it is an integer"));
    let (least, greatest) = (ty.range().0.max(from.range().0), ty.range().1.min(from.range().1));
    let above = binary(Binary::Le, constant(from, least as u64), value);
    let fits = binary(Binary::And, above, binary_const(Binary::Le, value, greatest as u64));
    let narrowed = Node::Scalar(cast(value, ty)).or_zero(to, fits);
    Node::group([Node::Scalar(fits), narrowed, Node::group([])])
}

/// The native copies of `into` and `try_into`.
pub trait IntoMethods: Sized {
    /// `into`.
    #[inline]
    fn __kernel_fn_into<T: Convert<Self>>(self, overflow: bool) -> Result<T, Fault> {
        T::__kernel_fn_from(self, overflow)
    }

    /// `try_into`.
    #[inline]
    fn __kernel_fn_try_into<T: TryFrom<Self>>(self, _: bool) -> Result<Result<T, T::Error>, Fault> {
        Ok(T::try_from(self))
    }
}

impl<T> IntoMethods for T {}

impl<S: Typed, T: Convert<S>> Method<{ key("into") }, Key<0>, (), T> for S {
    fn call(this: Expr<S>, (): (), overflow: bool) -> Expr<T> {
        T::__kernel_twin_from(receive(this), overflow)
    }
}

impl<S: Integer, T: Integer> Method<{ key("try_into") }, Key<0>, (), Result<T, TryFromIntError>>
    for S
{
    fn call(this: Expr<S>, (): (), overflow: bool) -> Expr<Result<T, TryFromIntError>> {
        T::__kernel_twin_try_from(receive(this), overflow)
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
        impl Simple for $ty {}
        impl HasBytes for $ty {
            type Bytes = [u8; size_of::<$ty>()];
        }
    )*};
}

numbers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize f16 bf16 f32 f64);

/// How far up in a `ty` each of its bytes lies, in order.
fn shifts(ty: Ty, big_endian: bool) -> impl Iterator<Item = u64> {
    (0..ty.bytes()).map(move |at| 8 * u64::from(if big_endian { ty.bytes() - 1 - at } else { at }))
}

fn split(value: Value, big_endian: bool) -> Node {
    let ty = build(|b| b.ty(value)).unsigned();
    let bits = bitcast(value, ty);
    let byte = |shift| Node::Scalar(cast(binary_const(Binary::Shr, bits, shift), Ty::U8));
    Node::group(shifts(ty, big_endian).map(byte))
}

fn join<T: HasBytes>(bytes: Expr<Bytes<T>>, big_endian: bool) -> Expr<T> {
    let ty = T::SHAPE.scalar().expect("it is a number");
    let placed = bytes.node().leaves(Bytes::<T>::SHAPE).into_iter().zip(shifts(ty, big_endian));
    let bits = placed.fold(constant(ty.unsigned(), 0), |bits, (byte, shift)| {
        binary(Binary::Or, bits, binary_const(Binary::Shl, cast(byte, ty.unsigned()), shift))
    });
    Expr::of(bitcast(bits, ty))
}

/// The conversions between a number and its bytes.
#[intrinsics(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, f16, bf16, f32, f64)]
pub trait ByteMethods: HasBytes {
    #[twin]
    fn to_le_bytes(self) -> Bytes<Self> {
        Expr::new(split(this.value(), false))
    }

    #[twin]
    fn from_le_bytes(bytes: Bytes<Self>) -> Self {
        join(bytes, false)
    }

    #[twin]
    fn to_be_bytes(self) -> Bytes<Self> {
        Expr::new(split(this.value(), true))
    }

    #[twin]
    fn from_be_bytes(bytes: Bytes<Self>) -> Self {
        join(bytes, true)
    }

    #[twin]
    fn to_ne_bytes(self) -> Bytes<Self> {
        Expr::new(split(this.value(), cfg!(target_endian = "big")))
    }

    #[twin]
    fn from_ne_bytes(bytes: Bytes<Self>) -> Self {
        join(bytes, cfg!(target_endian = "big"))
    }
}
