//! Conversions between `f16` and `f32` by the device's own instructions.

use rspirv::dr::Operand;
use rspirv::spirv::{Capability, Decoration, Op};
use zipwise_core::ir::Ty;

use super::module::ids;
use super::{FloatPolicy, Val, float, opaque};
use crate::runtime::Limits;

/// Whether those are exact: shaders declare rounding to even, subnormals and special values for 16
/// bits. Fast math does without the subnormals.
pub(crate) fn converts_halves(limits: &Limits, floats: FloatPolicy, fast_math: bool) -> bool {
    let modes = float::modes(&limits.floats, floats);
    let declares = |wanted| modes.iter().any(|&(mode, _, bits)| (mode, bits) == (wanted, 16));
    limits.f16
        && !limits.software
        && declares(Capability::RoundingModeRTE)
        && declares(Capability::SignedZeroInfNanPreserve)
        && (fast_math || declares(Capability::DenormPreserve))
}

/// The `F32` for the bits of an `f16`, or the bits of the `f16` nearest to an `F32`.
pub(super) fn convert(a: Val<'_>) -> Val<'_> {
    let (s, mut module) = (a.shader, a.shader.module());
    module.require(Capability::Float16);
    let half = module.intern(Op::TypeFloat, None, vec![16_u32.into()]);
    let pair = module.intern(Op::TypeVector, None, vec![Operand::IdRef(half), 2_u32.into()]);
    if a.ty == Ty::U16 {
        let halves = module.compute(Op::Bitcast, pair, ids(&[a.id]));
        let low =
            module.compute(Op::CompositeExtract, half, vec![Operand::IdRef(halves), 0_u32.into()]);
        drop(module);
        return s.emit(Op::FConvert, Ty::F32, ids(&[low]));
    }
    let low = module.compute(Op::FConvert, half, ids(&[a.id]));
    module.decorate(low, Decoration::NoContraction, None);
    let zero = module.intern(Op::ConstantNull, Some(half), Vec::new());
    let halves = module.compute(Op::CompositeConstruct, pair, ids(&[low, zero]));
    drop(module);
    opaque::narrowed(s.emit(Op::Bitcast, Ty::U16, ids(&[halves])))
}
