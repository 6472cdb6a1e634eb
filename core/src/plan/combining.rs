//! How two rows become one: by a kernel, by a built-in operation, or by another such way.

use std::marker::PhantomData;

use frunk::{HCons, HList, hlist};

use super::{ByKernel, Keying, captures_its_field, value_node};
use crate::element::Typed;
use crate::element::row::{self, Row, Value, from_value, into_value};
use crate::error::fault::Fault;
use crate::ir::{self, Binary};
use crate::lang::kernel::Kernel;
use crate::lang::key::{is_before, record_is_before};
use crate::lang::reducible::{self, Reducible};
use crate::lang::trace::{self, Node, build};
use crate::memory::bind::{Bind, Binder};

/// Combines two rows of `R`, in both copies.
pub trait Combining<R>: Bind {
    /// Computes the combination. `left` stands for the earlier rows.
    fn combine(&self, left: R, right: R) -> Result<R, Fault>;

    /// Records it, from a node for each column of both rows to the scalars of the result.
    fn record_combine(&self, left: Vec<Node>, right: Vec<Node>) -> Vec<ir::Value>;
}

/// A kernel that combines two rows of `R`, each as one value.
pub trait Combines<R: Row>: Kernel<HList![Value<R>, Value<R>], Output = Value<R>> {}

impl<R: Row, K: Kernel<HList![Value<R>, Value<R>], Output = Value<R>>> Combines<R> for K {}

impl<R: Row, K: Combines<R>> Combining<R> for ByKernel<K> {
    #[inline(always)]
    fn combine(&self, left: R, right: R) -> Result<R, Fault> {
        self.0.call(hlist![into_value(left), into_value(right)]).map(from_value)
    }

    fn record_combine(&self, left: Vec<Node>, right: Vec<Node>) -> Vec<ir::Value> {
        let (result, shape) = self.0.trace(vec![value_node(left), value_node(right)]);
        result.copied(shape).leaves(shape)
    }
}

impl<R, C: Combining<R>> Combining<R> for &C {
    #[inline(always)]
    fn combine(&self, left: R, right: R) -> Result<R, Fault> {
        C::combine(self, left, right)
    }

    fn record_combine(&self, left: Vec<Node>, right: Vec<Node>) -> Vec<ir::Value> {
        C::record_combine(self, left, right)
    }
}

/// The scalars of a row of `R`.
pub(crate) fn scalars_of<R: Row>(row: &[Node]) -> Vec<ir::Value> {
    row.iter().zip(row::shapes::<R>()).flat_map(|(node, shape)| node.leaves(shape)).collect()
}

/// The columns of a row of `R` that has these scalars.
pub(crate) fn nodes_of<R: Row>(scalars: impl IntoIterator<Item = ir::Value>) -> Vec<Node> {
    let mut scalars = scalars.into_iter();
    let mut next = |_| scalars.next().expect("the row has all its scalars");
    row::shapes::<R>().iter().map(|shape| Node::assemble(shape, &mut next)).collect()
}

/// Records `if cond { then() } else { otherwise() }`, of scalars.
pub(crate) fn record_if(
    cond: ir::Value,
    then: impl FnOnce() -> Vec<ir::Value>,
    otherwise: impl FnOnce() -> Vec<ir::Value>,
) -> Vec<ir::Value> {
    build(|b| b.open_if(cond));
    let results = then();
    let places: Vec<_> = results.iter().map(|&value| build(|b| b.var(b.ty(value), 1))).collect();
    let keep = |values: Vec<_>| {
        places.iter().zip(values).for_each(|(&place, value)| build(|b| b.set(place, value)));
    };
    keep(results);
    build(ir::Builder::open_else);
    keep(otherwise());
    build(ir::Builder::close);
    places.iter().map(|&place| build(|b| b.get(place))).collect()
}

/// `+` of floats and `wrapping_add` of integers, as the `OP` of an [`Operation`].
pub const ADD: usize = 0;
/// The lesser of two numbers.
pub const MIN: usize = 1;
/// The greater of two numbers.
pub const MAX: usize = 2;

/// An operation on one column of numbers. It cannot fault, and has a value that changes nothing.
pub struct Operation<T, const OP: usize>(PhantomData<T>);

impl<T: Reducible, const OP: usize> Operation<T, OP> {
    /// The operation.
    pub const IT: Self = Operation(PhantomData);
    /// The value that changes nothing.
    pub const NEUTRAL: T = T::NEUTRAL[OP];

    /// Computes it.
    #[inline(always)]
    pub fn of(a: T, b: T) -> T {
        match OP {
            ADD => T::__add(a, b),
            MIN => T::__min(a, b),
            _ => T::__max(a, b),
        }
    }
}

impl<T: Sync, const OP: usize> Bind for Operation<T, OP> {
    fn bind<'a>(&'a self, _: &mut dyn Binder<'a>) {}
}

impl<T: Reducible, const OP: usize> Combining<HList![T]> for Operation<T, OP> {
    #[inline(always)]
    fn combine(&self, left: HList![T], right: HList![T]) -> Result<HList![T], Fault> {
        Ok(hlist![Self::of(left.head, right.head)])
    }

    fn record_combine(&self, left: Vec<Node>, right: Vec<Node>) -> Vec<ir::Value> {
        let [left, right] = [left, right].map(|row| row[0].scalar(T::SHAPE));
        vec![reducible::record([Binary::Add, Binary::Min, Binary::Max][OP], T::SHAPE, left, right)]
    }
}

/// The row with the lesser key. Of two with equal keys it is the earlier, or the later if `LAST`.
pub struct Least<K, const LAST: bool>(pub K);

impl<K: Bind, const LAST: bool> Bind for Least<K, LAST> {
    /// It records the key twice.
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        self.0.bind(binder);
        self.0.bind(binder);
    }
}

impl<R: Row, K: Keying<R>, const LAST: bool> Combining<R> for Least<K, LAST> {
    #[inline(always)]
    fn combine(&self, left: R, right: R) -> Result<R, Fault> {
        let (a, b) = (self.0.key(left)?, self.0.key(right)?);
        let takes_right = if LAST { !is_before(&a, &b) } else { is_before(&b, &a) };
        Ok(std::hint::select_unpredictable(takes_right, right, left))
    }

    fn record_combine(&self, left: Vec<Node>, right: Vec<Node>) -> Vec<ir::Value> {
        let [a, b] = [&left, &right].map(|row| self.0.record_key(row.clone()));
        let takes_right = match LAST {
            true => trace::not(record_is_before(&a, &b)),
            false => record_is_before(&b, &a),
        };
        let sides = scalars_of::<R>(&left).into_iter().zip(scalars_of::<R>(&right));
        sides.map(|(left, right)| build(|b| b.select(takes_right, right, left))).collect()
    }
}

captures_its_field!(Restarting);

/// Combines rows behind a flag. A row whose flag is set starts afresh: nothing before it counts.
pub struct Restarting<C>(pub C);

impl<R: Row, C: Combining<R>> Combining<HCons<bool, R>> for Restarting<C> {
    #[inline(always)]
    fn combine(
        &self,
        left: HCons<bool, R>,
        right: HCons<bool, R>,
    ) -> Result<HCons<bool, R>, Fault> {
        let tail = if right.head { right.tail } else { self.0.combine(left.tail, right.tail)? };
        Ok(HCons { head: left.head | right.head, tail })
    }

    fn record_combine(&self, mut left: Vec<Node>, mut right: Vec<Node>) -> Vec<ir::Value> {
        let flags = [&mut left, &mut right].map(|row| row.remove(0).scalar(bool::SHAPE));
        let alone = scalars_of::<R>(&right);
        let tail = record_if(flags[1], || alone, || self.0.record_combine(left, right));
        [vec![build(|b| b.binary(Binary::Or, flags[0], flags[1]))], tail].concat()
    }
}
