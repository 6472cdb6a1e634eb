//! `sum` and `count`. Integers add up in an accumulator that is wide enough never to overflow.

use zipwise_core::element::Typed;
use zipwise_core::element::row::{List, OneColumn};
use zipwise_core::error::{ErrorKind, Result, error};
use zipwise_core::ir::{Binary, Role, Ty, Value};
use zipwise_core::lang::reducible::Reducible;
use zipwise_core::lang::trace::{self, Node, build};
use zipwise_core::memory::bind::Bind;
use zipwise_core::memory::shape::Shape;
use zipwise_core::plan::{Steps, traced_columns};

use super::Setup;
use super::reduce::{Builtin, builtin, on_gpu, trace_operation};
use crate::device::{Backend, Device};

/// Up to this many integers of 32 bits add up within an `i64`.
const NARROW_ROWS: usize = 1 << 31;

/// Gives the number in the bits of an accumulator.
type Read = fn(Option<Vec<u64>>) -> i128;

/// The programs of a plan, as parts of their keys.
struct Count;
struct NarrowSum;
struct SplitSum;
struct WideSum;

const fn is_integer(shape: &Shape) -> bool {
    matches!(shape, Shape::Scalar(ty) if ty.is_int())
}

pub(crate) fn sum<T: Reducible, P: Steps>(dev: &Device, mut plan: P) -> Result<T>
where
    <P::Columns as List>::Args: OneColumn<T>,
{
    if const { !is_integer(T::SHAPE) } {
        return Ok(builtin::<{ Builtin::SUM }, T, P>(dev, plan)?.unwrap_or_default());
    }
    let setup = Setup::open(dev, &mut plan, &[])?;
    let total = match dev.backend() {
        Backend::Cpu => {
            let value = |row| T::__widen(OneColumn::only(P::Columns::into_args(row))).unwrap_or(0);
            let sparse = if P::FILTERED { setup.columns(&plan) } else { Default::default() };
            // SAFETY: the setup has prepared the plan.
            unsafe { zipwise_cpu::sum_exact(&plan, setup.rows(), &sparse, value) }?
        }
        Backend::Vulkan(gpu) => {
            let (key, trace, read): (_, fn(Value), Read) = match size_of::<T>() {
                _ if setup.len() > NARROW_ROWS => {
                    (typeid::of::<(P, WideSum)>(), trace_wide, number)
                }
                ..=4 => (typeid::of::<(P, NarrowSum)>(), trace_narrow, number),
                _ => (typeid::of::<(P, SplitSum)>(), trace_split, split_number),
            };
            let record = || trace(traced_columns(&plan)[0].0.scalar(T::SHAPE));
            read(on_gpu(gpu, &setup, (key, &[&plan]), P::FAST_MATH, &record)?)
        }
    };
    T::__narrow(total).ok_or_else(|| {
        let ty = std::any::type_name::<T>();
        let message = format_args!(
            "attempt to add with overflow: the sum is {total}, which does not fit in `{ty}`"
        );
        error(ErrorKind::Overflow, message)
    })
}

pub(crate) fn count<P: Steps>(dev: &Device, mut plan: P) -> Result<usize> {
    let setup = Setup::open(dev, &mut plan, &[])?;
    let total = match dev.backend() {
        // SAFETY: the setup has prepared the plan.
        Backend::Cpu => unsafe { zipwise_cpu::count(&plan, setup.rows()) }? as i128,
        Backend::Vulkan(gpu) => {
            let record = || {
                traced_columns(&plan);
                trace_narrow(build(|b| b.constant(Ty::I64, 1)));
            };
            let job = (typeid::of::<(P, Count)>(), &[&plan as &dyn Bind][..]);
            number(on_gpu(gpu, &setup, job, P::FAST_MATH, &record)?)
        }
    };
    Ok(total as usize)
}

/// The number in a narrow or a wide accumulator.
fn number(bits: Option<Vec<u64>>) -> i128 {
    match bits.as_deref() {
        Some(&[narrow]) => (narrow as i64).into(),
        Some(&[low, high]) => i128::from(high as i64) << 64 | i128::from(low),
        _ => 0,
    }
}

/// The number in the accumulator of [`trace_split`].
fn split_number(bits: Option<Vec<u64>>) -> i128 {
    let Some(&[wrapped, high]) = bits.as_deref() else { return 0 };
    (i128::from(high as i64) << 32) + i128::from(wrapped.wrapping_sub(high << 32))
}

/// Ends the row with a 64-bit `number` and its high half, and adds each. Neither sum needs a carry
/// from the other, and the sum of the low halves follows from the two.
fn trace_split(number: Value) {
    let parts =
        build(|b| [number, b.binary_const(Binary::Shr, number, 32)].map(|x| b.cast(x, Ty::U64)));
    trace::row_or_zeros(parts.map(|part| (Node::Scalar(part), u64::SHAPE)).into());
    trace::function(Role::Combine, &[u64::SHAPE; 4], |nodes| {
        let sums = [0, 1].map(|at| {
            let [left, right] = [at, at + 2].map(|at| nodes[at].scalar(u64::SHAPE));
            Node::Scalar(build(|b| b.binary(Binary::Add, left, right)))
        });
        (Node::group(sums), <[u64; 2]>::SHAPE)
    });
}

/// Ends the row with `number` as an `i64`, and adds those.
fn trace_narrow(number: Value) {
    trace::row_or_zeros(vec![(Node::Scalar(build(|b| b.cast(number, Ty::I64))), i64::SHAPE)]);
    trace_operation(Binary::Add, i64::SHAPE);
}

/// Ends the row with `number` as the halves of an `i128`, and adds those.
fn trace_wide(number: Value) {
    let halves = build(|b| {
        let wide = b.cast(number, Ty::I64);
        let sign = match b.ty(number).is_signed() {
            true => b.binary_const(Binary::Shr, wide, 63),
            false => b.constant(Ty::I64, 0),
        };
        [b.cast(number, Ty::U64), b.cast(sign, Ty::U64)]
    });
    trace::row_or_zeros(halves.map(|half| (Node::Scalar(half), u64::SHAPE)).into());
    trace::function(Role::Combine, &[u64::SHAPE; 4], |nodes| {
        let [low, high, other_low, other_high] =
            [0, 1, 2, 3].map(|at| nodes[at].scalar(u64::SHAPE));
        let halves = build(|b| {
            let sum = b.binary(Binary::Add, low, other_low);
            let wrapped = b.binary(Binary::Lt, sum, low);
            let (carry, high) = (b.cast(wrapped, Ty::U64), b.binary(Binary::Add, high, other_high));
            [sum, b.binary(Binary::Add, high, carry)]
        });
        (Node::group(halves.map(Node::Scalar)), <[u64; 2]>::SHAPE)
    });
}
