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
}

#[derive(Default)]
struct Probed {
    lowerings: [OnceLock<Lowering>; 2],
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
                *lowering = match known.get() {
                    Some(&known) => known,
                    None => choose(gpu, ty, probed.forced.get().copied())
                        .map(|found| *known.get_or_init(|| found))?,
                };
            }
        }
        Ok(policy)
    }

    pub(super) fn uniform(lowering: Lowering) -> FloatPolicy {
        FloatPolicy { lowerings: [lowering; 2], guesses: false }
    }

    pub(super) fn lowering(self, ty: Ty) -> Lowering {
        self.lowerings[usize::from(ty == Ty::F64)]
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
    let native = probe::native(gpu, ty)?;
    let fusion = match ty {
        _ if native.fused => Fusion::Native,
        Ty::F32 if gpu.limits().f64 => Fusion::Widened,
        _ => Fusion::Integer,
    };
    // Only `f32` has few enough significands to try them all, and only on hardware.
    let worth_trying = native.fused && !(native.divide && native.root) && !gpu.limits().software;
    let [divide, root] =
        if ty == Ty::F32 && worth_trying { probe::refined(gpu)? } else { [false; 2] };
    let method = |is_native: bool, refines: bool| match forced {
        Some(method) => method,
        None if is_native => FloatMethod::Native,
        None if refines => FloatMethod::Refined,
        None if native.fused => FloatMethod::Verified,
        None => FloatMethod::Integer,
    };
    let lowering = Lowering {
        divide: method(native.divide, divide),
        root: method(native.root, root),
        fusion,
        signs: native.signs,
    };
    tracing::debug!(%ty, ?lowering, "probed float arithmetic");
    Ok(lowering)
}
