//! The operators of glam's types.

use glam::*;

use super::formulas::{combination, matrix_product, quaternion_product, rotated};
use super::types::Parts;
use crate::error::fault::Fault;
use crate::interop::lanes::{operators, sure};
use crate::lang::operator::{Primitive, op};

/// The operators that work on each number by itself, between two values and with one number.
macro_rules! of_floats {
    ($lane:ty: [$($ty:ty),*] $ops:tt) => { $(of_floats!(@for $lane, $ty, $ops);)* };
    (@for $lane:ty, $ty:ty, [$($op:ident $sign:tt)*]) => {$(
        operators! {
            $op($ty): |a, b, _| sure(a $sign b), |a, b| a $sign b;
            $op($ty, $lane) -> $ty: |a, b, _| sure(a $sign b), |a, b| a $sign b;
            $op($lane, $ty) -> $ty: |a, b, _| sure(a $sign b), |a, b| a $sign b;
        }
    )*};
}

of_floats!(f32: [Vec2, Vec3, Vec3A, Vec4] [Add + Sub - Mul * Div /]);
of_floats!(f64: [DVec2, DVec3, DVec4] [Add + Sub - Mul * Div / Rem %]);
of_floats!(f32: [Vec2, Vec3] [Rem %]);

/// An operator on integers, with a fault where glam would panic.
#[inline(always)]
#[track_caller]
fn checked<Op, V, T, const N: usize>(a: V, b: V, overflow: bool) -> Result<V, Fault>
where
    V: Parts<Array = [T; N]> + From<[T; N]> + Into<[T; N]>,
    T: Primitive<Op>,
{
    let (mut lanes, others): ([T; N], [T; N]) = (a.into(), b.into());
    for (lane, other) in lanes.iter_mut().zip(others) {
        *lane = T::apply(*lane, other, overflow)?;
    }
    Ok(lanes.into())
}

macro_rules! of_integers {
    ($lane:ty: $($ty:ty),*) => { $(of_integers!(@for $lane, $ty, Add + Sub - Mul * Div / Rem % BitAnd & BitOr |);)* };
    (@for $lane:ty, $ty:ty, $($op:ident $sign:tt)*) => {$(
        operators! {
            $op($ty): |a, b, overflow| checked::<op::$op, _, _, _>(a, b, overflow), |a, b| a $sign b;
            $op($ty, $lane) -> $ty:
                |a, b, overflow| checked::<op::$op, _, _, _>(a, <$ty>::splat(b), overflow), |a, b| a $sign b;
        }
    )*
        operators! {
            Mul($lane, $ty) -> $ty:
                |a, b, overflow| checked::<op::Mul, _, _, _>(<$ty>::splat(a), b, overflow), |a, b| a * b;
        }
    };
}

of_integers!(i32: IVec2, IVec3, IVec4);
of_integers!(u32: UVec2, UVec3, UVec4);

macro_rules! negations {
    ($($ty:ty),*; $($whole:ty),*) => {
        $(operators!(Neg($ty): |a, _, _| sure(-a), |a, _| -a;);)*
        $(operators!(Neg($whole): |a, b, overflow| checked::<op::Neg, _, _, _>(a, b, overflow), |a, _| -a;);)*
    };
}

negations!(Vec2, Vec3, Vec3A, Vec4, DVec2, DVec3, DVec4; IVec2, IVec3, IVec4);

/// The operators of a matrix or a quaternion, given how it multiplies its own kind and its vectors.
macro_rules! of_transforms {
    ($($ty:ty: $lane:ty, $product:ident, $apply:ident $($vector:ty),*;)*) => {$(
        operators! {
            Add($ty): |a, b, _| sure(a + b), |a, b| a + b;
            Sub($ty): |a, b, _| sure(a - b), |a, b| a - b;
            Neg($ty): |a, _, _| sure(-a), |a, _| -a;
            Mul($ty): |a, b, _| sure(a * b), |a, b| $product::<$ty>(a, b);
            Mul($ty, $lane) -> $ty: |a, b, _| sure(a * b), |a, b| a * b;
            Div($ty, $lane) -> $ty: |a, b, _| sure(a / b), |a, b| a / b;
        }
        $(operators!(Mul($ty, $vector) -> $vector: |a, b, _| sure(a * b), |a, b| $apply::<$ty>(a, b););)*
    )*};
}

of_transforms! {
    Mat2: f32, matrix_product, combination Vec2;
    Mat3: f32, matrix_product, combination Vec3, Vec3A;
    Mat3A: f32, matrix_product, combination Vec3, Vec3A;
    Mat4: f32, matrix_product, combination Vec4;
    DMat2: f64, matrix_product, combination DVec2;
    DMat3: f64, matrix_product, combination DVec3;
    DMat4: f64, matrix_product, combination DVec4;
    Quat: f32, quaternion_product, rotated Vec3, Vec3A;
    DQuat: f64, quaternion_product, rotated DVec3;
}

macro_rules! scalings {
    ($lane:ty: $($ty:ty),*) => { $(operators!(Mul($lane, $ty) -> $ty: |a, b, _| sure(a * b), |a, b| b * a;);)* };
}

scalings!(f32: Mat2, Mat3, Mat3A, Mat4);
scalings!(f64: DMat2, DMat3, DMat4);
