//! Each operator on each primitive type, with a fault where Rust would panic.

use half::{bf16, f16};

use super::op;
use crate::element::Element;
use crate::error::fault::{Cause, Fault};
use crate::lang::twin::function::Definition;

/// A primitive type that has the operator `Op`.
#[diagnostic::on_unimplemented(
    message = "a kernel has no operator `{Op}` for `{Self}`",
    note = "for a type of your own, put `#[kernel_fn]` on the operator's `impl` block"
)]
pub trait Primitive<Op>: Element {
    /// What records it, unless it is one number.
    const TWIN: Option<&'static Definition> = None;

    /// `a Op b`. A unary operator ignores `b`.
    #[track_caller]
    fn apply(a: Self, b: Self, overflow: bool) -> Result<Self, Fault>;
}

/// An integer's wrapping shifts.
pub trait Shift: Element {
    /// `wrapping_shl`.
    fn shift_left(a: Self, bits: u32) -> Self;
    /// `wrapping_shr`.
    fn shift_right(a: Self, bits: u32) -> Self;
}

/// The right side of a shift.
#[diagnostic::on_unimplemented(message = "a shift takes an integer, not `{Self}`")]
pub trait Amount {
    /// Its bits, with the sign extended.
    fn bits(amount: Self) -> u128;
}

/// A type for which Rust evaluates the right side of `+=` first, in code that is not generic.
#[diagnostic::on_unimplemented(
    message = "both sides of this assignment use one variable: bind the right side with `let` first"
)]
pub trait RightFirst {}

macro_rules! primitive {
    ($ty:ty: $($op:ident |$a:pat_param, $b:pat_param, $overflow:pat_param| $result:expr;)*) => {$(
        impl Primitive<op::$op> for $ty {
            #[inline]
            fn apply($a: $ty, $b: $ty, $overflow: bool) -> Result<$ty, Fault> {
                $result
            }
        }
    )*};
}

/// The result of an `overflowing_` method, or a fault if it wrapped and that is `checked`.
macro_rules! unless_wrapped {
    ($result:expr, $checked:expr, $cause:ident) => {
        match $result {
            (_, true) if $checked => Err(Fault::here(Cause::$cause)),
            (value, _) => Ok(value),
        }
    };
}

macro_rules! bits {
    ($ty:ty) => {
        impl RightFirst for $ty {}
        primitive! { $ty:
            BitAnd |a, b, _| Ok(a & b);
            BitOr |a, b, _| Ok(a | b);
            BitXor |a, b, _| Ok(a ^ b);
            Not |a, _, _| Ok(!a);
        }
    };
}

macro_rules! integers {
    ($($ty:ty)*) => {$(
        bits!($ty);
        primitive! { $ty:
            Add |a, b, overflow| unless_wrapped!(a.overflowing_add(b), overflow, ADD);
            Sub |a, b, overflow| unless_wrapped!(a.overflowing_sub(b), overflow, SUB);
            Mul |a, b, overflow| unless_wrapped!(a.overflowing_mul(b), overflow, MUL);
            Div |a, b, _| match b {
                0 => Err(Fault::here(Cause::DIV_BY_ZERO)),
                _ => unless_wrapped!(a.overflowing_div(b), true, DIV),
            };
            Rem |a, b, _| match b {
                0 => Err(Fault::here(Cause::REM_BY_ZERO)),
                _ => unless_wrapped!(a.overflowing_rem(b), true, REM),
            };
        }

        impl Shift for $ty {
            #[inline]
            fn shift_left(a: $ty, bits: u32) -> $ty {
                a.wrapping_shl(bits)
            }
            #[inline]
            fn shift_right(a: $ty, bits: u32) -> $ty {
                a.wrapping_shr(bits)
            }
        }

        impl Amount for $ty {
            #[inline]
            fn bits(amount: $ty) -> u128 {
                amount as u128
            }
        }

        impl Amount for &$ty {
            #[inline]
            fn bits(amount: &$ty) -> u128 {
                *amount as u128
            }
        }
    )*};
}

macro_rules! signed {
    ($($ty:ty)*) => {$(
        primitive! { $ty: Neg |a, _, overflow| unless_wrapped!(a.overflowing_neg(), overflow, NEG); }
    )*};
}

macro_rules! floats {
    ($($ty:ty)*) => {$(
        primitive! { $ty:
            Add |a, b, _| Ok(a + b);
            Sub |a, b, _| Ok(a - b);
            Mul |a, b, _| Ok(a * b);
            Div |a, b, _| Ok(a / b);
            Rem |a, b, _| Ok(a % b);
            Neg |a, _, _| Ok(-a);
        }
    )*};
}

impl RightFirst for f32 {}
impl RightFirst for f64 {}

bits!(bool);
integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
signed!(i8 i16 i32 i64 i128 isize);
floats!(f32 f64 f16 bf16);
