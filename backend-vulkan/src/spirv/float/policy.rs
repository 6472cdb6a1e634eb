//! Which lowering of each inexact operation a device gets.

use std::sync::OnceLock;

use zipwise_core::error::Result;
use zipwise_core::ir::{Binary, Op, Program, Ty, Unary};

use super::probe;
use crate::runtime::Gpu;

/// A way to compute `/` or `sqrt` exactly, from the fastest to the slowest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FloatMethod {
    /// The driver's own operation.
    Native,
    /// The driver's estimate, corrected with fused multiply-adds.
    Refined,
    /// The same, with a check of each result that makes it exact for any estimate.
    Verified,
    /// Integer arithmetic, which is exact on any device.
    #[default]
    Integer,
}

/// A way to compute `mul_add` exactly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Fusion {
    Native,
    /// For `f32`, through `f64`.
    Widened,
    #[default]
    Integer,
}

/// How a device computes with one float type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Lowering {
    pub(super) divide: FloatMethod,
    pub(super) root: FloatMethod,
    pub(super) fusion: Fusion,
    /// Whether the driver's negation and `abs` are exact. Unlike bit operations, they are free.
    pub(super) signs: bool,
}

/// The lowerings for `f32` and `f64`. The default is exact on any device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct FloatPolicy {
    lowerings: [Lowering; 2],
    /// Whether functions may be speculated. A software driver would only compile twice as long.
    pub(super) guesses: bool,
    /// Whether shaders leave the rounding mode of `f32` to the driver.
    default_rounding: bool,
}

#[derive(Default)]
struct Probed {
    lowerings: [OnceLock<Lowering>; 2],
    default_rounding: OnceLock<bool>,
    forced: OnceLock<FloatMethod>,
}

impl Gpu {
    /// For tests: uses `method` for `/` and `sqrt` whatever the probe finds, and with `Integer` for
    /// `%` and `mul_add` too. A software driver then speculates, as hardware does. Call it once,
    /// before the device's first kernel.
    pub fn force_float_method(&self, method: FloatMethod) {
        let probed = self.state::<Probed>();
        let unused = probed.lowerings.iter().all(|lowering| lowering.get().is_none());
        assert!(unused && probed.forced.set(method).is_ok(), "the method is already chosen");
    }
}

const TYPES: [Ty; 2] = [Ty::F32, Ty::F64];

impl FloatPolicy {
    /// The policy for `program`. The first one to need a type's lowering has the device probed.
    pub(crate) fn of(gpu: &Gpu, program: &Program) -> Result<FloatPolicy> {
        let probed = gpu.state::<Probed>();
        let guesses = !gpu.limits().software || probed.forced.get().is_some();
        let mut policy = FloatPolicy { guesses, ..FloatPolicy::default() };
        for ((ty, known), lowering) in
            TYPES.into_iter().zip(&probed.lowerings).zip(&mut policy.lowerings)
        {
            if needs_lowering(program, ty) && (ty == Ty::F32 || gpu.limits().f64) {
                *lowering = once(known, || choose(gpu, ty, probed.forced.get().copied()))?;
            }
        }
        if program.fast_math && policy.lowering(Ty::F32).divide == FloatMethod::Native {
            policy.default_rounding = once(&probed.default_rounding, || is_faster_unasked(gpu))?;
        }
        Ok(policy)
    }

    /// For a probe: the default, with this lowering of both types.
    pub(super) fn uniform(lowering: Lowering, default_rounding: bool) -> FloatPolicy {
        FloatPolicy { lowerings: [lowering; 2], guesses: false, default_rounding }
    }

    /// Whether a shader should ask for rounding to nearest even, if the device offers that.
    pub(crate) fn asks_for_rounding(self, ty: Ty) -> bool {
        !(self.default_rounding && ty == Ty::F32)
    }

    pub(super) fn lowering(self, ty: Ty) -> Lowering {
        self.lowerings[usize::from(ty == Ty::F64)]
    }
}

/// What `known` holds, after a `probe` if it is empty. One that fails is tried again next time.
fn once<T: Copy>(known: &OnceLock<T>, probe: impl FnOnce() -> Result<T>) -> Result<T> {
    match known.get() {
        Some(&known) => Ok(known),
        None => probe().map(|found| *known.get_or_init(|| found)),
    }
}

fn needs_lowering(program: &Program, ty: Ty) -> bool {
    program.all_functions().flat_map(|function| &function.values).any(|&(of, op)| {
        let inexact = matches!(
            op,
            Op::Binary(Binary::Div | Binary::Rem, ..) | Op::Unary(Unary::Sqrt, _) | Op::MulAdd(..)
        );
        of == ty && (inexact || program.fast_math)
    })
}

/// The fastest lowering that is exact on `gpu`, unless a method is forced.
fn choose(gpu: &Gpu, ty: Ty, forced: Option<FloatMethod>) -> Result<Lowering> {
    if forced == Some(FloatMethod::Integer) {
        return Ok(Lowering::default());
    }
    let native = probe::native(gpu, ty, false)?;
    // Only `f32` has few enough significands to try them all, and only on hardware.
    let may_refine = ty == Ty::F32 && native.fused && !gpu.limits().software;
    let worth_trying = may_refine && !(native.divide && native.root);
    let refines = if worth_trying { probe::refined(gpu)? } else { [false; 2] };
    let fusion = match ty {
        _ if native.fused => Fusion::Native,
        Ty::F32 if gpu.limits().f64 => Fusion::Widened,
        _ => Fusion::Integer,
    };
    let method = |is_native: bool, refines: bool| match forced {
        Some(method) => method,
        None if is_native => FloatMethod::Native,
        None if refines => FloatMethod::Refined,
        None if native.fused => FloatMethod::Verified,
        None => FloatMethod::Integer,
    };
    let (divide, root) = (method(native.divide, refines[0]), method(native.root, refines[1]));
    let lowering = Lowering { divide, root, fusion, signs: native.signs };
    tracing::debug!(%ty, ?lowering, "probed float arithmetic");
    Ok(lowering)
}

/// Whether the driver rounds `f32`s to nearest even unasked, and only then divides approximately.
///
/// Once asked for a rounding mode, NVIDIA's driver divides exactly and keeps the subnormals of
/// arithmetic. Exact math wants both, but fast math should not pay for them.
fn is_faster_unasked(gpu: &Gpu) -> Result<bool> {
    if gpu.limits().software || !gpu.limits().independent_rounding {
        return Ok(false);
    }
    let native = probe::native(gpu, Ty::F32, true)?;
    Ok(native.rounds && native.fused && !native.divide)
}
