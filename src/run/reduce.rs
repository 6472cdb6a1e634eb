//! The reductions that follow the balanced tree.

use std::any::TypeId;

use frunk::{HList, hlist};
use zipwise_core::element::Element;
use zipwise_core::element::row::{self, List, OneColumn, Row, Value, from_value, into_value};
use zipwise_core::error::Result;
use zipwise_core::ir::{Binary, Role};
use zipwise_core::lang::kernel::Kernel;
use zipwise_core::lang::reducible::{self, Reducible};
use zipwise_core::lang::trace::{self, Node};
use zipwise_core::memory::bind::Bind;
use zipwise_core::memory::shape::Shape;
use zipwise_core::plan::{Steps, trace_row, value_node};
use zipwise_vulkan::Gpu;

use super::Setup;
use crate::device::{Backend, Device};

/// Runs the reduction that `record` traces, and gives the bits of its result.
pub(super) fn on_gpu(
    gpu: &Gpu,
    setup: &Setup<'_>,
    (key, parts): (TypeId, &[&dyn Bind]),
    fast_math: bool,
    record: &dyn Fn(),
) -> Result<Option<Vec<u64>>> {
    gpu.reduce(&setup.job(key, parts, &|| trace::program(fast_math, record)))
}

/// Records a function of two rows of `shapes`, which `combine` takes as two values.
pub(crate) fn trace_combine(
    shapes: &[&'static Shape],
    combine: &dyn Fn(Vec<Node>) -> (Node, &'static Shape),
) {
    trace::function(Role::Combine, &[shapes, shapes].concat(), |mut left| {
        let right = left.split_off(shapes.len());
        combine(vec![value_node(left), value_node(right)])
    });
}

pub(crate) fn reduce<P: Steps, K>(
    dev: &Device,
    mut plan: P,
    kernel: K,
) -> Result<Option<Value<P::Columns>>>
where
    K: Kernel<HList![Value<P::Columns>, Value<P::Columns>], Output = Value<P::Columns>>,
{
    row::assert_values::<P::Columns>();
    let setup = Setup::open(dev, &mut plan, &[&kernel])?;
    let root = match dev.backend() {
        Backend::Cpu => {
            let combine = |left: P::Columns, right: P::Columns| {
                kernel.call(hlist![into_value(left), into_value(right)]).map(from_value)
            };
            // SAFETY: the setup has prepared the plan.
            unsafe { zipwise_cpu::reduce(&plan, setup.rows(), combine) }?
        }
        Backend::Vulkan(gpu) => {
            let record = || {
                trace_row(&plan);
                trace_combine(&row::shapes::<P::Columns>(), &|values| kernel.trace(values));
            };
            let job = (typeid::of::<(P, K)>(), &[&plan as &dyn Bind, &kernel][..]);
            let bits = on_gpu(gpu, &setup, job, P::FAST_MATH, &record)?;
            // SAFETY: no column is a place.
            bits.map(|bits| unsafe { P::Columns::from_bits(&mut bits.into_iter()) })
        }
    };
    Ok(root.map(into_value))
}

/// The operations of `sum`, `min` and `max`, in the order of `Reducible::NEUTRAL`.
pub(crate) struct Builtin;

impl Builtin {
    pub(crate) const SUM: usize = 0;
    pub(crate) const MIN: usize = 1;
    pub(crate) const MAX: usize = 2;
}

/// Reduces one column of numbers with the [`Builtin`] `OP`.
pub(crate) fn builtin<const OP: usize, T: Reducible, P: Steps>(
    dev: &Device,
    plan: P,
) -> Result<Option<T>>
where
    <P::Columns as List>::Args: OneColumn<T>,
{
    let combine = |a, b| match OP {
        Builtin::SUM => T::__add(a, b),
        Builtin::MIN => T::__min(a, b),
        _ => T::__max(a, b),
    };
    one_column(dev, plan, [Binary::Add, Binary::Min, Binary::Max][OP], T::NEUTRAL[OP], combine)
}

/// Whether `ALL` rows of one `bool` column are true, or else whether any is.
pub(crate) fn decide<const ALL: bool, P: Steps>(dev: &Device, plan: P) -> Result<bool>
where
    <P::Columns as List>::Args: OneColumn<bool>,
{
    let op = if ALL { Binary::And } else { Binary::Or };
    Ok(one_column(dev, plan, op, ALL, |a, b| if ALL { a & b } else { a | b })?.unwrap_or(ALL))
}

/// `combine` is the native copy of `op`, and its type tells one operation from another.
fn one_column<T: Element, P: Steps, C: Fn(T, T) -> T + Sync>(
    dev: &Device,
    mut plan: P,
    op: Binary,
    neutral: T,
    combine: C,
) -> Result<Option<T>>
where
    <P::Columns as List>::Args: OneColumn<T>,
{
    let setup = Setup::open(dev, &mut plan, &[])?;
    let Backend::Vulkan(gpu) = dev.backend() else {
        // SAFETY: the setup has prepared the plan, whose one column is a `T`.
        return unsafe { zipwise_cpu::reduce_with_neutral(&plan, setup.rows(), neutral, combine) };
    };
    let record = || {
        trace_row(&plan);
        trace_operation(op, T::SHAPE);
    };
    let bits = on_gpu(gpu, &setup, (typeid::of::<(P, C)>(), &[&plan]), P::FAST_MATH, &record)?;
    // SAFETY: an element is no place.
    Ok(bits.map(|bits| unsafe { <HList![T]>::from_bits(&mut bits.into_iter()) }.head))
}

/// Records `op` on two scalars as the function that combines rows.
pub(super) fn trace_operation(op: Binary, shape: &'static Shape) {
    trace::function(Role::Combine, &[shape; 2], |nodes| {
        let result = reducible::record(op, shape, nodes[0].scalar(shape), nodes[1].scalar(shape));
        (Node::Scalar(result), shape)
    });
}
