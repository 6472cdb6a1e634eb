//! Finds out which float operations a device computes exactly, by running them.

use rspirv::spirv::{GlslStd450Op as Glsl, Op};
use zipwise_core::error::Result;
use zipwise_core::ir::{Binary, Ty};
use zipwise_core::math::{Routine, almost_halfway_quotient};

use super::subnormal::least;
use super::{FloatMethod, FloatPolicy, Fusion, Kept, Leeway, Lowering};
use super::{call, div, driver, driver_recip, sqrt};
use crate::layout::BindingLayout;
use crate::runtime::{Access, Gpu};
use crate::spirv::{Branches, Shader, Target, Val, validate};

/// Every device allows this many threads in a workgroup.
const THREADS: u32 = 128;
const CASES: usize = 1024;
/// The cases of one dispatch, which fit a binding under the lowest limits.
const PIECE: usize = 512;
/// Of a case: three operands, and the results.
const WORDS: usize = 20;
/// A driver may replace a division by a constant with a product.
const DIVISOR: f64 = 49.0;

/// How close an operation of the driver is to IEEE 754.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fidelity {
    Wrong,
    /// It is exact unless an operand or the result is subnormal.
    Flushes,
    Exact,
}

/// The driver's own operations on one type.
#[derive(Clone, Copy, Debug)]
pub(super) struct Native {
    pub(super) quotients: Fidelity,
    pub(super) roots: Fidelity,
    pub(super) fused: Fidelity,
    /// Negation and `abs`.
    pub(super) signs: Fidelity,
    pub(super) sums: Fidelity,
    pub(super) products: Fidelity,
    pub(super) comparisons: Fidelity,
    /// `floor` and `ceil`.
    pub(super) rounding: Fidelity,
    pub(super) from_integers: Fidelity,
    /// To `f64` and back.
    pub(super) conversions: Fidelity,
}

/// Runs `body` on a buffer that holds `data`, and leaves there what it then holds.
fn run<'a>(
    gpu: &Gpu,
    floats: FloatPolicy,
    groups: u32,
    pieces: impl IntoIterator<Item = &'a mut [u64]>,
    body: impl for<'s> FnOnce(&'s Shader<'s>),
) -> Result<()> {
    const NAME: &str = "float probe";
    let limits = gpu.limits();
    let target =
        Target { limits, floats, fast_math: false, threads: THREADS, branches: Branches::Plain };
    let layout = BindingLayout::new([Access::Update], 0, limits);
    let shader = Shader::new(target, &layout);
    body(&shader);
    let spirv = shader.finish()?;
    if gpu.validates() {
        validate(&spirv, NAME)?;
    }
    gpu.run_on_each(NAME, &spirv, groups, pieces)
}

/// Tries the driver's operations on special values, on subnormals, and on results that are almost
/// halfway between two floats, all over the range. `unasked` is whether to leave rounding and
/// subnormals to the driver. Gives `None` if the shader was built, but did not run.
pub(super) fn native(gpu: &Gpu, ty: Ty, unasked: bool) -> Result<Option<Native>> {
    let cases = if ty == Ty::F32 { single_cases() } else { double_cases() };
    let mut found = cases.clone();
    found.iter_mut().for_each(|case| case[3..].fill(0));
    // With these, comparisons and conversions are the driver's own.
    let lowerings = [Lowering { kept: Kept::ALL, ..Lowering::default() }; 2];
    let floats =
        FloatPolicy { lowerings, guesses: false, default_rounding: unasked, may_flush: unasked };
    let has_f64 = gpu.limits().f64;
    let pieces = found.chunks_mut(PIECE).map(<[_]>::as_flattened_mut);
    run(gpu, floats, PIECE as u32 / THREADS, pieces, |s| {
        let (buffer, row) = (s.buffer(0), s.global_thread() * WORDS as u32);
        let [x, y, z] = [0, 1, 2].map(|at| {
            let words = buffer.load(8, row + at);
            if ty == Ty::F32 { words[0] } else { Val::join(words[0], words[1]) }.bitcast(ty)
        });
        let orders = [x.lt(y), x.le(y), x.eq(y), x.ne(y), x.gt(x.like(0)), x.eq(x.like(0))];
        let orders = orders.into_iter().fold(s.u32(0), |all, one| all * 2 + one.cast(Ty::U32));
        let results = [
            driver(Binary::Div, x, y),
            driver_recip(y),
            driver(Binary::Div, x, s.float(ty, DIVISOR)),
            call(Routine::GuardedRoot, &[x, s.glsl(Glsl::Sqrt, &[x])]),
            s.glsl(Glsl::Fma, &[x, y, z]),
            s.glsl(Glsl::Fma, &[x, y, x]),
            s.op(Op::FNegate, ty, &[x]),
            s.glsl(Glsl::FAbs, &[x]),
            x - y,
            x + x + x,
            x * y,
            x * s.float(ty, 0.5),
            orders.cast(ty),
            s.glsl(Glsl::FAbs, &[s.glsl(Glsl::Floor, &[x])]),
            s.glsl(Glsl::FAbs, &[s.glsl(Glsl::Ceil, &[x])]),
            x.bits().cast(Ty::U32).cast(ty),
            if has_f64 { (x.cast(Ty::F64) * s.float(Ty::F64, 0.1)).cast(ty) } else { x },
        ];
        for (at, result) in (3..).zip(results) {
            buffer.store(8, row + at, &result.bits().cast(Ty::U64).halves());
        }
    })?;
    if found.iter().all(|case| case[3..] == [0; WORDS - 3]) {
        return Ok(None);
    }

    let size = |bits: u64| bits & ty.mask() >> 1;
    let infinity = size(ty.mask()) & !(least(ty) - 1);
    let judge = |case: &[u64; WORDS], found: u64, at: usize| {
        let mut involved = case[..3].iter().chain([&case[at]]);
        if found == case[at] || size(found).min(size(case[at])) > infinity {
            Fidelity::Exact
        } else if involved.any(|&bits| (1..=least(ty)).contains(&size(bits))) {
            Fidelity::Flushes
        } else {
            Fidelity::Wrong
        }
    };
    let mut columns = 3..WORDS;
    let mut worst_of = |count: usize| {
        let of_column =
            |at| cases.iter().zip(&found).map(move |(case, found)| judge(case, found[at], at));
        columns.by_ref().take(count).flat_map(of_column).fold(Fidelity::Exact, Ord::min)
    };
    Ok(Some(Native {
        quotients: worst_of(3),
        roots: worst_of(1),
        fused: worst_of(2),
        signs: worst_of(2),
        sums: worst_of(2),
        products: worst_of(2),
        comparisons: worst_of(1),
        rounding: worst_of(2),
        from_integers: worst_of(1),
        conversions: worst_of(1),
    }))
}

macro_rules! cases {
    ($name:ident, $float:ident) => {
        /// The operands, and the results that [`native`] should find for them.
        fn $name() -> Vec<[u64; WORDS]> {
            let (huge, tiny) = ($float::MAX, 2.0 * $float::MIN_POSITIVE);
            let edges: [&[$float]; 3] = [
                &[0.0, -0.0, -1.0, 3.0, huge, -0.3 * huge, tiny, 1.25 * tiny],
                &[0.1 * tiny, -0.3 * tiny, $float::from_bits(3), 0.3 * tiny.sqrt()],
                &[$float::INFINITY, $float::NEG_INFINITY, $float::NAN],
            ];
            let edges = edges.concat();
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
                let orders = [x < y, x <= y, x == y, x != y, x > 0.0, x == 0.0];
                let orders = orders.into_iter().fold(0, |all, one| all * 2 + u8::from(one));
                let groups: [&[$float]; 6] = [
                    &[x, y, z],
                    &[x / y, 1.0 / y, x / DIVISOR as $float, x.sqrt()],
                    &[x.mul_add(y, z), x.mul_add(y, x), -x, x.abs()],
                    &[x - y, x + x + x, x * y, x * 0.5],
                    &[orders.into(), x.floor().abs(), x.ceil().abs()],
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
    let lowering = Lowering { divide, root, fusion, kept: Kept::ALL, ..Lowering::default() };
    let floats = FloatPolicy { lowerings: [lowering; 2], ..FloatPolicy::default() };
    let groups = 1 << gpu.limits().max_groups[0].min(1024).ilog2();
    let steps = (4f32.to_bits() - 1f32.to_bits()) / (groups * THREADS);
    let mut wrong = [0; 2];
    run(gpu, floats, groups, [&mut wrong[..]], |s| {
        let (one, first) = (s.float(Ty::F32, 1.0), s.global_thread() * steps + 1f32.to_bits());
        s.for_each(s.u32(steps), |step| {
            let x = (first + step).bitcast(Ty::F32);
            let exact = [call(Routine::IntegerDivide, &[one, x]), call(Routine::IntegerRoot, &[x])];
            let found = [div(one, x, Leeway::default()), sqrt(x, Leeway::default())];
            for (at, (found, exact)) in (0..).zip(found.into_iter().zip(exact)) {
                s.when(found.ne(exact), || s.buffer(0).word(s.u32(2 * at)).set(s.u32(1)));
            }
        });
    })?;
    Ok(wrong.map(|wrong| wrong == 0))
}
