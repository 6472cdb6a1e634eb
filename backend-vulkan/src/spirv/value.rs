//! Typed scalars and their operators.

use rspirv::spirv::{Op, Word};
use zipwise_core::ir::{Binary, Ty, Unary};

use super::{Shader, ieee, int, opaque, wide};

/// A scalar in a shader. Integers of 8 and 16 bits are held extended to 32, by their sign if they
/// have one, and those of 64 as two words. Operators wrap, and none has undefined behaviour.
#[derive(Clone, Copy)]
pub(crate) struct Val<'s> {
    pub(crate) shader: &'s Shader<'s>,
    pub(super) id: Word,
    pub(crate) ty: Ty,
    /// The zero-extended bits of a constant.
    pub(crate) known: Option<u64>,
}

/// The right side of an operator: a value, or a number that takes the integer type it needs.
pub(crate) trait Operand<'s>: Copy {
    fn value(self, shader: &'s Shader<'s>, ty: Ty) -> Val<'s>;
}

impl<'s> Operand<'s> for Val<'s> {
    fn value(self, _: &'s Shader<'s>, _: Ty) -> Val<'s> {
        self
    }
}

impl<'s> Operand<'s> for u32 {
    fn value(self, shader: &'s Shader<'s>, ty: Ty) -> Val<'s> {
        debug_assert!(!ty.is_float());
        shader.constant(ty, self.into())
    }
}

impl<'s> Val<'s> {
    pub(crate) fn unary(self, op: Unary) -> Val<'s> {
        debug_assert!(op.result(self.ty).is_some(), "{op:?} of {}", self.ty);
        match (self.ty, self.known) {
            (Ty::Bool, Some(bits)) => self.shader.bool(bits == 0),
            (Ty::Bool, None) => self.shader.op(Op::LogicalNot, Ty::Bool, &[self]),
            (Ty::F32 | Ty::F64, _) => ieee::unary(op, self),
            _ => int::unary(op, self),
        }
    }

    pub(crate) fn binary(self, op: Binary, other: impl Operand<'s>) -> Val<'s> {
        let shift = matches!(op, Binary::Shl | Binary::Shr);
        let other = other.value(self.shader, if shift { Ty::U32 } else { self.ty });
        debug_assert!(op.result(self.ty, other.ty).is_some(), "{} {op:?} {}", self.ty, other.ty);
        if self.ty.is_float() {
            return ieee::binary(op, self, other);
        }
        shortcut(op, self, other).unwrap_or_else(|| match self.ty {
            Ty::Bool => logical(op, self, other),
            _ => int::binary(op, self, other),
        })
    }

    /// `if self { yes } else { no }`.
    pub(crate) fn select(self, yes: Val<'s>, no: impl Operand<'s>) -> Val<'s> {
        let no = no.value(self.shader, yes.ty);
        debug_assert!(self.ty == Ty::Bool && yes.ty == no.ty);
        match self.known {
            Some(0) => no,
            None if yes.id != no.id && yes.ty.is_wide_int() => wide::select(self, yes, no),
            None if yes.id != no.id => {
                self.shader.op(Op::Select, yes.ty, &[self, opaque::choice(yes), opaque::choice(no)])
            }
            _ => yes,
        }
    }

    pub(crate) fn gt(self, other: impl Operand<'s>) -> Val<'s> {
        other.value(self.shader, self.ty).lt(self)
    }

    pub(crate) fn ge(self, other: impl Operand<'s>) -> Val<'s> {
        other.value(self.shader, self.ty).le(self)
    }

    /// The constant of this value's type that has these bits.
    pub(crate) fn like(self, bits: u64) -> Val<'s> {
        self.shader.constant(self.ty, bits)
    }
}

macro_rules! methods {
    ($($method:ident $op:ident)*) => {
        impl<'s> Val<'s> {$(
            pub(crate) fn $method(self, other: impl Operand<'s>) -> Val<'s> {
                self.binary(Binary::$op, other)
            }
        )*}
    };
}
methods!(eq Eq ne Ne lt Lt le Le min Min);

macro_rules! operators {
    ($($name:ident $method:ident $op:ident,)*) => {$(
        impl<'s, T: Operand<'s>> std::ops::$name<T> for Val<'s> {
            type Output = Val<'s>;
            fn $method(self, other: T) -> Val<'s> {
                self.binary(Binary::$op, other)
            }
        }
    )*};
}
operators! {
    Add add Add, Sub sub Sub, Mul mul Mul, Div div Div, Rem rem Rem,
    BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor, Shl shl Shl, Shr shr Shr,
}

impl<'s> std::ops::Not for Val<'s> {
    type Output = Val<'s>;
    fn not(self) -> Val<'s> {
        self.unary(Unary::Not)
    }
}

/// The result where a constant operand decides it. This is what removes the code for a flag that
/// is known to be true.
fn shortcut<'s>(op: Binary, a: Val<'s>, b: Val<'s>) -> Option<Val<'s>> {
    use Binary::*;
    let ones = a.ty.mask();
    match (op, a.known, b.known) {
        (Add | Sub | Or | Xor | Shl | Shr, _, Some(0)) | (Mul | Div, _, Some(1)) => Some(a),
        (Add | Or | Xor, Some(0), _) | (And | Mul, _, Some(0)) => Some(b),
        (And | Mul | Shl | Shr, Some(0), _) => Some(a),
        (And, Some(x), Some(y)) => Some(a.like(x & y)),
        (And, _, Some(bits)) | (Or, Some(bits), _) if bits == ones => Some(a),
        (And, Some(bits), _) | (Or, _, Some(bits)) if bits == ones => Some(b),
        (Eq | Ne, Some(x), Some(y)) => Some(a.shader.bool((x == y) == (op == Eq))),
        _ => None,
    }
}

fn logical<'s>(op: Binary, a: Val<'s>, b: Val<'s>) -> Val<'s> {
    let op = match op {
        Binary::And => Op::LogicalAnd,
        Binary::Or => Op::LogicalOr,
        Binary::Eq => Op::LogicalEqual,
        Binary::Ne | Binary::Xor => Op::LogicalNotEqual,
        _ => unreachable!("{op:?} of bools"),
    };
    a.shader.op(op, Ty::Bool, &[a, b])
}
