//! From what the probes find on a device to its policy, or to the reason that it is unusable.

use std::sync::OnceLock;

use parking_lot::Mutex;
use zipwise_core::error::{ErrorKind, Result, error};
use zipwise_core::ir::{Binary, Op, Program, Ty, Unary};

use super::probe::{self, Fidelity, Native};
use super::{FloatMethod, FloatPolicy, Fusion, Kept, Lowering};
use crate::runtime::{Gpu, Limits};

/// A question for a device, whose answer holds for the life of the process.
#[derive(Clone, Copy, PartialEq)]
enum Question {
    Native(Ty),
    /// The same for `f32`, where the driver is asked for no mode.
    Unasked,
}

#[derive(Default)]
struct Choices {
    forced: OnceLock<FloatMethod>,
    refines: OnceLock<[bool; 2]>,
}

impl Gpu {
    /// This device, if it builds a pipeline and its `f32`s can be exact. Else the reason.
    pub fn qualified(self) -> Result<Gpu> {
        let refuse = |why: &dyn std::fmt::Display| error(ErrorKind::NoDevice, why);
        let native = self.on_trial(|| ask(&self, Question::Native(Ty::F32)));
        let native =
            native.map_err(|cause| refuse(&format_args!("it cannot run a shader: {cause}")))?;
        flaw(self.limits(), Ty::F32, native).map_or(Ok(self), |flaw| Err(refuse(&flaw)))
    }

    /// For tests: uses `method` for `/` and `sqrt` whatever the probe finds. `Integer` emulates all
    /// that can be. A software driver then speculates, as hardware does. Call it once, before the
    /// device's first kernel.
    pub fn force_float_method(&self, method: FloatMethod) {
        assert!(self.state::<Choices>().forced.set(method).is_ok(), "the method is already chosen");
    }
}

impl FloatPolicy {
    /// The policy for `program`. The first one to need an answer has the device probed.
    pub(crate) fn of(gpu: &Gpu, program: &Program) -> Result<FloatPolicy> {
        let (limits, forced) = (gpu.limits(), gpu.state::<Choices>().forced.get().copied());
        let guesses = !limits.software || forced.is_some();
        let mut policy = FloatPolicy { guesses, may_flush: program.fast_math, ..Self::default() };
        let values = || program.all_functions().flat_map(|function| &function.values);
        // Without an answer for `f32` the device runs nothing, and there will be no other.
        let Some(single) = ask(gpu, Question::Native(Ty::F32))? else {
            policy.lowerings =
                [1, 2].map(|width| believed(limits.floats.subnormals.widths[width], forced));
            return Ok(policy);
        };
        let uses = |wanted: fn(Op) -> bool| {
            !program.fast_math && values().any(|&(ty, op)| ty == Ty::F32 && wanted(op))
        };
        // Only `f32` has few enough significands to try them all, and only on hardware.
        let worth_refining = single.fused != Fidelity::Wrong
            && !limits.software
            && (single.quotients == Fidelity::Wrong
                && uses(|op| matches!(op, Op::Binary(Binary::Div, ..)))
                || single.roots == Fidelity::Wrong
                    && uses(|op| matches!(op, Op::Unary(Unary::Sqrt, _))));
        let refines = if worth_refining { refines(gpu)? } else { [false; 2] };
        policy.lowerings[0] = Lowering {
            widens: limits.f64
                && single.conversions != Fidelity::Wrong
                && limits.floats.specials.widths[2],
            ..choose(single, refines, forced)
        };

        if limits.f64 && values().any(|&(ty, _)| ty == Ty::F64) {
            let double = ask(gpu, Question::Native(Ty::F64))?;
            let double = double.map(|double| Native { conversions: single.conversions, ..double });
            if let Some(flaw) = flaw(limits, Ty::F64, double) {
                let message =
                    format_args!("the kernel uses f64, but not on {}: {flaw}", gpu.name());
                return Err(error(ErrorKind::Unsupported, message));
            }
            policy.lowerings[1] =
                double.map_or_else(Lowering::default, |double| choose(double, [false; 2], forced));
        }
        if forced == Some(FloatMethod::Integer) {
            policy.lowerings = Default::default();
        }
        if program.fast_math && policy.lowering(Ty::F32).divide == FloatMethod::Native {
            policy.default_rounding = is_faster_unasked(gpu)?;
        }
        Ok(policy)
    }
}

/// What the driver's own operations give, or `None` if it ran nothing. Logical devices with the
/// same hardware and features share the answer. A probe that fails is tried again next time.
fn ask(gpu: &Gpu, question: Question) -> Result<Option<Native>> {
    type Key = (usize, Limits, Question);
    static ANSWERS: Mutex<Vec<(Key, Option<Native>)>> = Mutex::new(Vec::new());
    let key = (gpu.description().index, gpu.limits().clone().lowered_to(&Limits::tiny()), question);
    if let Some(&(_, answer)) = ANSWERS.lock().iter().find(|known| known.0 == key) {
        return Ok(answer);
    }
    let answer = match question {
        Question::Native(ty) => probe::native(gpu, ty, false)?,
        Question::Unasked => probe::native(gpu, Ty::F32, true)?,
    };
    tracing::debug!(?answer, "probed float arithmetic");
    ANSWERS.lock().push((key, answer));
    Ok(answer)
}

fn refines(gpu: &Gpu) -> Result<[bool; 2]> {
    let known = &gpu.state::<Choices>().refines;
    match known.get() {
        Some(&known) => Ok(known),
        None => probe::refined(gpu).map(|found| *known.get_or_init(|| found)),
    }
}

/// Why a type cannot be exact on a device, if there is a reason. No probe can show that a compiler
/// keeps special values in all code, so the driver has to promise it.
fn flaw(limits: &Limits, ty: Ty, native: Option<Native>) -> Option<String> {
    if !limits.floats.specials.widths[if ty == Ty::F32 { 1 } else { 2 }] {
        let property = format!("shaderSignedZeroInfNanPreserveFloat{}", ty.bits());
        return Some(format!("it may lose NaN, infinity and -0 (it lacks {property})"));
    }
    let native = native?;
    let needed = [
        (native.sums, "sums"),
        (native.products, "products"),
        (native.comparisons, "comparisons"),
        (native.from_integers, "conversions from integers"),
        (if ty == Ty::F32 { Fidelity::Exact } else { native.conversions }, "conversions"),
    ];
    let (_, what) = needed.into_iter().find(|&(fidelity, _)| fidelity == Fidelity::Wrong)?;
    Some(format!("its {what} of {ty} do not give the results of IEEE 754"))
}

/// The fastest lowering that is exact, unless a method is forced. `refines` is whether the refined
/// `/` and `sqrt` are.
fn choose(native: Native, refines: [bool; 2], forced: Option<FloatMethod>) -> Lowering {
    let fused = native.fused != Fidelity::Wrong;
    let method = |fidelity, refines: bool| match forced {
        Some(method) => method,
        None if fidelity != Fidelity::Wrong => FloatMethod::Native,
        None if refines => FloatMethod::Refined,
        None if fused => FloatMethod::Verified,
        None => FloatMethod::Integer,
    };
    let keeps = |fidelity| fidelity == Fidelity::Exact;
    Lowering {
        divide: method(native.quotients, refines[0]),
        root: method(native.roots, refines[1]),
        fusion: if fused { Fusion::Native } else { Fusion::Emulated },
        widens: false,
        signs: keeps(native.signs),
        kept: Kept {
            sums: keeps(native.sums),
            products: keeps(native.products),
            quotients: keeps(native.quotients),
            roots: keeps(native.roots),
            fused: keeps(native.fused),
            comparisons: keeps(native.comparisons),
            rounding: keeps(native.rounding),
            conversions: keeps(native.conversions),
        },
    }
}

/// For a driver that only compiles: what its card is likely to get, unless a method is forced.
fn believed(keeps_subnormals: bool, forced: Option<FloatMethod>) -> Lowering {
    let method = forced.unwrap_or(FloatMethod::Verified);
    let kept = if keeps_subnormals && method != FloatMethod::Integer {
        Kept::ALL
    } else {
        Kept::default()
    };
    Lowering {
        divide: method,
        root: method,
        fusion: Fusion::Native,
        widens: false,
        signs: true,
        kept,
    }
}

/// Whether the driver rounds `f32`s to nearest even unasked, and only then divides approximately.
///
/// Once asked for a rounding mode, NVIDIA's driver divides exactly and keeps the subnormals of
/// arithmetic. Exact math wants both, but fast math should not pay for them.
fn is_faster_unasked(gpu: &Gpu) -> Result<bool> {
    if gpu.limits().software || !gpu.limits().floats.rounding.frees_single() {
        return Ok(false);
    }
    Ok(ask(gpu, Question::Unasked)?.is_some_and(|native| {
        let rounding = [native.sums, native.products, native.fused, native.from_integers];
        let converts = !gpu.limits().f64 || native.conversions != Fidelity::Wrong;
        !rounding.contains(&Fidelity::Wrong) && converts && native.quotients == Fidelity::Wrong
    }))
}
