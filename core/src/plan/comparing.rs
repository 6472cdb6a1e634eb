//! How two rows are put in order: by a kernel, or by their keys.

use std::cmp::Ordering;

use frunk::{HCons, HList, hlist};

use super::{ByKernel, Keying, OnRest, value_node};
use crate::element::row::{Row, Value, into_value};
use crate::error::fault::Fault;
use crate::ir::{self, Binary};
use crate::lang::kernel::Kernel;
use crate::lang::key::{is_before, record_is_before};
use crate::lang::trace::{self, Node};
use crate::memory::bind::{Bind, Binder};

/// The outputs that one thread of a merge makes.
///
/// Both backends make the same comparisons, so that even one that is no order gives the same rows on
/// every device. This and [`TILE`] are therefore no choice of a backend's.
pub const SHARE: usize = 16;

/// The outputs that a merge makes together.
pub const TILE: usize = 128 * SHARE;

/// Orders two rows of `R`, in both copies.
pub trait Comparing<R>: Bind {
    /// Whether `first` belongs strictly before `second`.
    fn precedes(&self, first: R, second: R) -> Result<bool, Fault>;

    /// Records it, from a node for each column of both rows.
    fn record_precedes(&self, first: Vec<Node>, second: Vec<Node>) -> ir::Value;
}

impl<R: Row, K: Kernel<HList![Value<R>, Value<R>], Output = Ordering>> Comparing<R>
    for ByKernel<K>
{
    #[inline(always)]
    fn precedes(&self, first: R, second: R) -> Result<bool, Fault> {
        self.0.call(hlist![into_value(first), into_value(second)]).map(Ordering::is_lt)
    }

    fn record_precedes(&self, first: Vec<Node>, second: Vec<Node>) -> ir::Value {
        let (order, shape) = self.0.trace(vec![value_node(first), value_node(second)]);
        trace::binary_const(Binary::Lt, order.copied(shape).scalar(shape), 0)
    }
}

impl<R, C: Comparing<R>> Comparing<R> for &C {
    #[inline(always)]
    fn precedes(&self, first: R, second: R) -> Result<bool, Fault> {
        C::precedes(self, first, second)
    }

    fn record_precedes(&self, first: Vec<Node>, second: Vec<Node>) -> ir::Value {
        C::record_precedes(self, first, second)
    }
}

/// In ascending order of keys.
pub struct ByKeys<K>(pub K);

impl<K: Bind> Bind for ByKeys<K> {
    /// It records the key twice.
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        self.0.bind(binder);
        self.0.bind(binder);
    }
}

impl<R, K: Keying<R>> Comparing<R> for ByKeys<K> {
    #[inline(always)]
    fn precedes(&self, first: R, second: R) -> Result<bool, Fault> {
        Ok(is_before(&self.0.key(first)?, &self.0.key(second)?))
    }

    fn record_precedes(&self, first: Vec<Node>, second: Vec<Node>) -> ir::Value {
        record_is_before(&self.0.record_key(first), &self.0.record_key(second))
    }
}

impl<H, T, C: Comparing<T>> Comparing<HCons<H, T>> for OnRest<C> {
    #[inline(always)]
    fn precedes(&self, first: HCons<H, T>, second: HCons<H, T>) -> Result<bool, Fault> {
        self.0.precedes(first.tail, second.tail)
    }

    fn record_precedes(&self, mut first: Vec<Node>, mut second: Vec<Node>) -> ir::Value {
        self.0.record_precedes(first.split_off(1), second.split_off(1))
    }
}
