//! How rows get their keys: from a kernel, or from another such way.

use std::cmp::Reverse;

use frunk::{HCons, HList};

use super::{First, OnRest, RowFn, captures_its_field, captures_nothing};
use crate::element::Element;
use crate::element::row::Row;
use crate::error::fault::Fault;
use crate::ir::{Binary, Value};
use crate::lang::kernel::Kernel;
use crate::lang::key::Key;
use crate::lang::reducible::Reducible;
use crate::lang::trace::{self, Node};
use crate::memory::bind::{Bind, Binder};

/// Gives the key of a row of `R`, in both copies.
pub trait Keying<R>: Bind {
    /// The type of the key.
    type Key: Key;

    /// Computes it.
    fn key(&self, row: R) -> Result<Self::Key, Fault>;

    /// Records it, as unsigned integers of which the first that differs decides the order.
    fn record_key(&self, row: Vec<Node>) -> Vec<Value>;
}

captures_its_field!(ByKernel, Descending, Probe);

/// A user's kernel, as a way to get keys or to combine rows.
#[derive(Clone, Copy)]
pub struct ByKernel<K>(pub K);

impl<R, K: Kernel<R, Output: Key>> Keying<R> for ByKernel<K> {
    type Key = K::Output;

    #[inline(always)]
    fn key(&self, row: R) -> Result<K::Output, Fault> {
        self.0.call(row)
    }

    fn record_key(&self, row: Vec<Node>) -> Vec<Value> {
        let (key, shape) = self.0.trace(row);
        let mut scalars = key.unfolded(shape);
        K::Output::__record(&mut scalars);
        scalars
    }
}

impl<R, K: Keying<R>> Keying<R> for &K {
    type Key = K::Key;

    #[inline(always)]
    fn key(&self, row: R) -> Result<K::Key, Fault> {
        K::key(self, row)
    }

    fn record_key(&self, row: Vec<Node>) -> Vec<Value> {
        K::record_key(self, row)
    }
}

impl<H: Element + Key, T> Keying<HCons<H, T>> for First {
    type Key = H;

    #[inline(always)]
    fn key(&self, row: HCons<H, T>) -> Result<H, Fault> {
        Ok(row.head)
    }

    fn record_key(&self, row: Vec<Node>) -> Vec<Value> {
        let mut scalars = row[0].unfolded(H::SHAPE);
        H::__record(&mut scalars);
        scalars
    }
}

impl<H, T, K: Keying<T>> Keying<HCons<H, T>> for OnRest<K> {
    type Key = K::Key;

    #[inline(always)]
    fn key(&self, row: HCons<H, T>) -> Result<K::Key, Fault> {
        self.0.key(row.tail)
    }

    fn record_key(&self, mut row: Vec<Node>) -> Vec<Value> {
        self.0.record_key(row.split_off(1))
    }
}

captures_nothing!(NanFirst);

/// One column of numbers in their own order, but with NaN below all others.
#[derive(Clone, Copy)]
pub struct NanFirst;

impl<T: Reducible> Keying<HList![T]> for NanFirst {
    type Key = u64;

    /// NaN's number is all ones, so adding one wraps it around.
    #[inline(always)]
    fn key(&self, row: HList![T]) -> Result<u64, Fault> {
        let ordered = T::__ordered(&row.head, 0).wrapping_add((!T::SHAPE.is_integer()).into());
        Ok(ordered & u64::MAX >> (64 - 8 * size_of::<T>()))
    }

    fn record_key(&self, row: Vec<Node>) -> Vec<Value> {
        let ordered = <First as Keying<HList![T]>>::record_key(&First, row)[0];
        vec![trace::binary_const(Binary::Add, ordered, (!T::SHAPE.is_integer()).into())]
    }
}

/// The other way round.
#[derive(Clone, Copy)]
pub struct Descending<K>(pub K);

impl<R, K: Keying<R>> Keying<R> for Descending<K> {
    type Key = Reverse<K::Key>;

    #[inline(always)]
    fn key(&self, row: R) -> Result<Self::Key, Fault> {
        self.0.key(row).map(Reverse)
    }

    fn record_key(&self, row: Vec<Node>) -> Vec<Value> {
        let mut scalars = self.0.record_key(row);
        scalars.chunks_mut(1).for_each(Reverse::<u64>::__record);
        scalars
    }
}

/// By one key, and where that is equal by another.
#[derive(Clone, Copy)]
pub struct ThenBy<A, B>(pub A, pub B);

impl<A: Bind, B: Bind> Bind for ThenBy<A, B> {
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        self.0.bind(binder);
        self.1.bind(binder);
    }
}

impl<R: Copy, A: Keying<R>, B: Keying<R>> Keying<R> for ThenBy<A, B> {
    type Key = (A::Key, B::Key);

    #[inline(always)]
    fn key(&self, row: R) -> Result<Self::Key, Fault> {
        Ok((self.0.key(row)?, self.1.key(row)?))
    }

    fn record_key(&self, row: Vec<Node>) -> Vec<Value> {
        [self.0.record_key(row.clone()), self.1.record_key(row)].concat()
    }
}

/// Passes on each row, but faults wherever its key does. An algorithm can then move the rows and
/// compute their keys again, without knowing their source rows.
#[derive(Clone, Copy)]
pub struct Probe<K>(pub K);

impl<R: Row, K: Keying<R>> RowFn<R> for Probe<K> {
    type Out = R;

    #[inline(always)]
    fn apply(&self, row: R) -> Result<R, Fault> {
        self.0.key(row).map(|_| row)
    }

    fn record(&self, row: Vec<Node>) -> Vec<Node> {
        self.0.record_key(row.clone());
        row
    }
}
