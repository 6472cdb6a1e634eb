//! The float operations that drivers compute inexactly: `/`, `%`, `sqrt`, `mul_add`, and the
//! functions of fast math.

use rspirv::spirv::{GlslStd450Op as Glsl, Op};
use zipwise_core::error::Result;
use zipwise_core::ir::Approx;

use super::Val;
use crate::runtime::Gpu;

/// How a device computes these operations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct FloatPolicy;

impl FloatPolicy {
    /// The policy for `gpu`. It is asked for whenever a pipeline is built, with no lock held.
    pub(crate) fn of(_gpu: &Gpu) -> Result<FloatPolicy> {
        Ok(FloatPolicy)
    }
}

pub(super) fn div<'s>(a: Val<'s>, b: Val<'s>) -> Val<'s> {
    let FloatPolicy = a.shader.target.floats;
    a.shader.op(Op::FDiv, a.ty, &[a, b])
}

pub(super) fn rem<'s>(a: Val<'s>, b: Val<'s>) -> Val<'s> {
    a.shader.op(Op::FRem, a.ty, &[a, b])
}

pub(super) fn sqrt(a: Val<'_>) -> Val<'_> {
    a.shader.glsl(Glsl::Sqrt, &[a])
}

pub(super) fn mul_add<'s>(a: Val<'s>, b: Val<'s>, c: Val<'s>) -> Val<'s> {
    a.shader.glsl(Glsl::Fma, &[a, b, c])
}

pub(super) fn approx<'s>(function: Approx, a: Val<'s>, b: Val<'s>) -> Val<'s> {
    let (op, arity) = match function {
        Approx::Exp => (Glsl::Exp, 1),
        Approx::Exp2 => (Glsl::Exp2, 1),
        Approx::Ln => (Glsl::Log, 1),
        Approx::Log2 => (Glsl::Log2, 1),
        Approx::Powf => (Glsl::Pow, 2),
        Approx::Sin => (Glsl::Sin, 1),
        Approx::Cos => (Glsl::Cos, 1),
        Approx::Tan => (Glsl::Tan, 1),
        Approx::Asin => (Glsl::Asin, 1),
        Approx::Acos => (Glsl::Acos, 1),
        Approx::Atan => (Glsl::Atan, 1),
        Approx::Atan2 => (Glsl::Atan2, 2),
    };
    a.shader.glsl(op, &[a, b][..arity])
}
