//! Finds out which float operations a device computes exactly, by running them.

use rspirv::spirv::{GlslStd450Op as Glsl, Op};
use zipwise_core::error::Result;
use zipwise_core::ir::Ty;
use zipwise_core::math::{Routine, almost_halfway_quotient};
use zipwise_core::memory::Storage;

use super::{
    FloatMethod, FloatPolicy, Fusion, Lowering, call, div, driver_div, driver_recip, sqrt,
};
use crate::kernel::Kernel;
use crate::layout::BindingLayout;
use crate::runtime::{Access, Gpu, as_bytes};
use crate::spirv::{Branches, Shader, Target, Val};

/// Every device allows this many threads in a workgroup.
const THREADS: u32 = 128;
const CASES: usize = 1024;
/// Of a case: three operands, and the results.
const WORDS: usize = 16;
/// A driver may replace a division by a constant with a product.
const DIVISOR: f64 = 49.0;

/// Which of the driver's own operations are exact.
pub(super) struct Native {
    pub(super) divide: bool,
    pub(super) root: bool,
    pub(super) fused: bool,
    /// Negation and `abs`.
    pub(super) signs: bool,
    /// `+`, `-`, `*`, and conversions.
    pub(super) rounds: bool,
}

/// Runs `body` on a buffer that holds `data`, and gives what it then holds.
fn run<const N: usize>(
    gpu: &Gpu,
    floats: FloatPolicy,
    groups: u32,
    data: &[[u64; N]],
    body: impl for<'s> FnOnce(&'s Shader<'s>),
) -> Result<Vec<[u64; N]>> {
    let limits = gpu.limits();
    let target =
        Target { limits, floats, fast_math: false, threads: THREADS, branches: Branches::Plain };
    let layout = BindingLayout::new([Access::Update], 0, limits);
    let kernel = Kernel::build(gpu, "float probe", false, target, layout, body)?;
    let buffer = gpu.readback(size_of_val(data))?;
    buffer.write(0, as_bytes(data))?;
    kernel.launch(gpu, &[buffer.whole()], &[], &[], groups, true)?;
    (0..data.len()).map(|row| buffer.read_value(row * size_of::<[u64; N]>())).collect()
}

/// Tries the driver's operations on special values, and on results that are almost halfway between
/// two floats, all over the range. `default_rounding` is whether to leave the mode to the driver.
pub(super) fn native(gpu: &Gpu, ty: Ty, default_rounding: bool) -> Result<Native> {
    let (cases, controls) = match ty {
        Ty::F32 => (single_cases(), &gpu.limits().float32),
        _ => (double_cases(), &gpu.limits().float64),
    };
    let mut operands = cases.clone();
    operands.iter_mut().for_each(|case| case[3..].fill(0));
    let floats = FloatPolicy::uniform(Lowering::default(), default_rounding);
    let has_f64 = gpu.limits().f64;
    let found = run(gpu, floats, CASES as u32 / THREADS, &operands, |s| {
        let (buffer, row) = (s.buffer(0), s.global_thread() * WORDS as u32);
        let [x, y, z] = [0, 1, 2].map(|at| {
            let words = buffer.load(8, row + at);
            if ty == Ty::F32 { words[0] } else { Val::join(words[0], words[1]) }.bitcast(ty)
        });
        let results = [
            driver_div(x, y),
            driver_recip(y),
            driver_div(x, s.float(ty, DIVISOR)),
            call(Routine::GuardedRoot, &[x, s.glsl(Glsl::Sqrt, &[x])]),
            s.glsl(Glsl::Fma, &[x, y, z]),
            s.op(Op::FNegate, ty, &[x]),
            s.glsl(Glsl::FAbs, &[x]),
            x - y,
            x + x + x,
            x * y,
            s.glsl(Glsl::Fma, &[x, y, x]),
            x.bits().cast(Ty::U32).cast(ty),
            if has_f64 { (x.cast(Ty::F64) * s.float(Ty::F64, 0.1)).cast(ty) } else { x },
        ];
        for (at, result) in (3..).zip(results) {
            buffer.store(8, row + at, &result.bits().cast(Ty::U64).halves());
        }
    })?;

    let (least, infinity) = match ty {
        Ty::F32 => (f32::MIN_POSITIVE.to_bits().into(), f32::INFINITY.to_bits().into()),
        _ => (f64::MIN_POSITIVE.to_bits(), f64::INFINITY.to_bits()),
    };
    let size = |bits: u64| bits & ty.mask() >> 1;
    let may_flush = |bits: u64| !controls.keeps_subnormals && (1..=least).contains(&size(bits));
    let exact = |at: usize| {
        cases.iter().zip(&found).all(|(case, found)| {
            let excused = case[..3].iter().chain([&case[at]]).any(|&bits| may_flush(bits));
            found[at] == case[at] || size(found[at]).min(size(case[at])) > infinity || excused
        })
    };
    Ok(Native {
        divide: (3..6).all(exact),
        root: exact(6),
        fused: exact(7) && exact(13),
        signs: (8..10).all(exact),
        rounds: (10..15).all(exact) && (!has_f64 || exact(15)),
    })
}

macro_rules! cases {
    ($name:ident, $float:ident) => {
        /// The operands, and the results that [`native`] should find for them.
        fn $name() -> Vec<[u64; WORDS]> {
            let (huge, tiny) = ($float::MAX, 2.0 * $float::MIN_POSITIVE);
            let edges = [0.0, -0.0, -1.0, 3.0, huge, -0.3 * huge, tiny, 0.1 * tiny];
            let edges =
                [&edges[..], &[$float::INFINITY, $float::NEG_INFINITY, $float::NAN]].concat();
            let special = edges.iter().flat_map(|&x| edges.iter().map(move |&y| (x, y)));
            let beside_one = (1..64).map(|step| step as $float * $float::EPSILON);
            let beside_one = beside_one.flat_map(|d| [1.0 + d, 1.0 - d / 2.0]).map(|x| (x, x));
            let halfway = (1u64..).map(|index| {
                let seed = index.wrapping_mul(0x9e37_79b9_7f4a_7c15);
                let (x, y) = almost_halfway_quotient($float::MANTISSA_DIGITS, seed);
                let scaled = |n: u64, by: u64| {
                    let octaves = (by % (2 * $float::MAX_EXP as u64 - 2)) as i32 - $float::MAX_EXP;
                    n as $float * $float::EPSILON * (2.0 as $float).powi(octaves + 2)
                };
                (scaled(x, seed >> 16), scaled(y, seed >> 32))
            });
            let case = |(x, y): ($float, $float)| {
                let z = if (x * y).is_finite() { -(x * y) } else { -x };
                let divisor = DIVISOR as $float;
                let groups: [&[$float]; 4] = [
                    &[x, y, z],
                    &[x / y, 1.0 / y, x / divisor, x.sqrt(), x.mul_add(y, z), -x, x.abs()],
                    &[x - y, x + x + x, x * y, x.mul_add(y, x)],
                    &[x.to_bits() as u32 as $float, (x as f64 * 0.1) as $float],
                ];
                let values = groups.concat();
                std::array::from_fn(|at| values[at].to_bits().into())
            };
            special.chain(beside_one).chain(halfway).take(CASES).map(case).collect()
        }
    };
}

cases!(single_cases, f32);
cases!(double_cases, f64);

/// Whether the refined reciprocal and square root are exact for every `f32` from 1 to 4. Other
/// numbers differ from those only by a scale.
pub(super) fn refined(gpu: &Gpu) -> Result<[bool; 2]> {
    let (divide, root, fusion) = (FloatMethod::Refined, FloatMethod::Refined, Fusion::Native);
    let floats = FloatPolicy::uniform(Lowering { divide, root, fusion, signs: false }, false);
    let groups = 1 << gpu.limits().max_groups[0].min(1024).ilog2();
    let steps = (4f32.to_bits() - 1f32.to_bits()) / (groups * THREADS);
    let found = run(gpu, floats, groups, &[[0; 2]], |s| {
        let (one, first) = (s.float(Ty::F32, 1.0), s.global_thread() * steps + 1f32.to_bits());
        s.for_each(s.u32(steps), |step| {
            let x = (first + step).bitcast(Ty::F32);
            let exact = [call(Routine::IntegerDivide, &[one, x]), call(Routine::IntegerRoot, &[x])];
            for (at, (found, exact)) in
                (0..).zip([div(one, x, None), sqrt(x, None)].into_iter().zip(exact))
            {
                s.when(found.ne(exact), || s.buffer(0).word(s.u32(2 * at)).set(s.u32(1)));
            }
        });
    })?;
    Ok(found[0].map(|wrong| wrong == 0))
}
