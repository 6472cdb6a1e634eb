//! The library's own steps: functions from row to row, which the algorithms put together.
//!
//! Unlike a kernel, such a function may take and give rows whose columns it does not know.

use std::marker::PhantomData;

use frunk::{HCons, HList, HNil, hlist};

use super::map::push_output;
use super::{Computed, Flagged, Map, Numbered, Starts, Steps};
use crate::element::row::{List, OneColumn, Row, Shaped};
use crate::element::{Element, Typed};
use crate::error::fault::{Cause, Fault};
use crate::lang::kernel::Kernel;
use crate::lang::trace::{self, Node};
use crate::memory::bind::{Bind, Binder};

/// A function of a row of `R`, in both copies.
pub trait RowFn<R>: Bind {
    /// The row that it gives.
    type Out: Row;

    /// Computes it.
    fn apply(&self, row: R) -> Result<Self::Out, Fault>;

    /// Records it, from a node for each column to a node for each column.
    fn record(&self, row: Vec<Node>) -> Vec<Node>;
}

/// The steps of a plan, for code that cannot see the public trait.
pub trait Compose: Steps {
    /// Replaces each row with what `function` gives for it.
    fn apply<F: RowFn<Self::Columns>>(self, function: F) -> Apply<Self, F> {
        Apply { source: self, function }
    }

    /// `map`.
    fn through<K: Kernel<Self::Columns>>(self, kernel: K) -> Map<Self, K> {
        Map::__new(self, kernel)
    }

    /// Keeps the rows whose first column is `WANTED`, without that column.
    fn flagged<const WANTED: bool>(self) -> Flagged<Self, WANTED> {
        Flagged(self)
    }

    /// Puts each row's source row in front.
    fn numbered(self) -> Numbered<Self> {
        Numbered(self)
    }
}

impl<P: Steps> Compose for P {}

/// The plan that [`Compose::apply`] makes.
#[derive(Clone, Copy)]
pub struct Apply<P, F> {
    source: P,
    function: F,
}

impl<P: Bind, F: Bind> Bind for Apply<P, F> {
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        self.source.bind(binder);
        self.function.bind(binder);
    }
}

impl<P: Steps, F: RowFn<P::Columns>> Steps for Apply<P, F> {
    type Columns = F::Out;
    const FILTERED: bool = P::FILTERED;
    const FAST_MATH: bool = P::FAST_MATH;
    const IN_PLACE: bool = P::IN_PLACE;

    #[inline]
    fn prepare(&mut self, starts: &mut Starts<'_>) {
        self.source.prepare(starts);
    }

    #[inline(always)]
    unsafe fn row(&self, at: usize) -> Computed<F::Out> {
        // SAFETY: the source was prepared with this plan, and has the same rows.
        match unsafe { self.source.row(at) }? {
            Some(row) => self.function.apply(row).map(Some),
            None => Ok(None),
        }
    }

    fn trace(&self, columns: &mut Vec<Node>) {
        let mut row = Vec::new();
        self.source.trace(&mut row);
        columns.extend(self.function.record(row));
    }
}

/// Implements [`Bind`] for types that capture nothing.
macro_rules! captures_nothing {
    ($($name:ident $(<$($param:ident),*>)?),*) => {$(
        impl$(<$($param),*>)? $crate::memory::bind::Bind for $name$(<$($param),*>)? {
            fn bind<'a>(&'a self, _: &mut dyn $crate::memory::bind::Binder<'a>) {}
        }
    )*};
}

/// Implements [`Bind`] for types that capture what their only field does.
macro_rules! captures_its_field {
    ($($name:ident),*) => {$(
        impl<F: $crate::memory::bind::Bind> $crate::memory::bind::Bind for $name<F> {
            fn bind<'a>(&'a self, binder: &mut dyn $crate::memory::bind::Binder<'a>) {
                self.0.bind(binder);
            }
        }
    )*};
}

pub(crate) use {captures_its_field, captures_nothing};

captures_nothing!(Only<T>, First, Rest, Nothing, Find);
captures_its_field!(OnFirst, OnRest, Prepend);

/// The same row, which is known to be one column of `T`.
pub struct Only<T>(PhantomData<fn(T)>);

impl<T> Only<T> {
    /// The function.
    pub const IT: Self = Only(PhantomData);
}

impl<T: Element, R: List<Args: OneColumn<T>>> RowFn<R> for Only<T> {
    type Out = HList![T];

    #[inline(always)]
    fn apply(&self, row: R) -> Result<Self::Out, Fault> {
        Ok(hlist![OneColumn::only(R::into_args(row))])
    }

    fn record(&self, row: Vec<Node>) -> Vec<Node> {
        row
    }
}

/// Keeps the first column.
#[derive(Clone, Copy)]
pub struct First;

impl<H: Element, T> RowFn<HCons<H, T>> for First {
    type Out = HList![H];

    #[inline(always)]
    fn apply(&self, row: HCons<H, T>) -> Result<Self::Out, Fault> {
        Ok(hlist![row.head])
    }

    fn record(&self, mut row: Vec<Node>) -> Vec<Node> {
        row.truncate(1);
        row
    }
}

/// Drops the first column.
#[derive(Clone, Copy)]
pub struct Rest;

impl<H, T: Row> RowFn<HCons<H, T>> for Rest {
    type Out = T;

    #[inline(always)]
    fn apply(&self, row: HCons<H, T>) -> Result<T, Fault> {
        Ok(row.tail)
    }

    fn record(&self, mut row: Vec<Node>) -> Vec<Node> {
        row.split_off(1)
    }
}

/// Drops every column.
#[derive(Clone, Copy)]
pub struct Nothing;

impl<R> RowFn<R> for Nothing {
    type Out = HNil;

    #[inline(always)]
    fn apply(&self, _: R) -> Result<HNil, Fault> {
        Ok(HNil)
    }

    fn record(&self, _: Vec<Node>) -> Vec<Node> {
        Vec::new()
    }
}

/// Replaces the first column by the columns that a kernel gives for it.
#[derive(Clone, Copy)]
pub struct OnFirst<K>(pub K);

impl<H, T: Row, K: Kernel<HList![H]>> RowFn<HCons<H, T>> for OnFirst<K> {
    type Out = <<K::Output as Shaped>::Row as Row>::Then<T>;

    #[inline(always)]
    fn apply(&self, row: HCons<H, T>) -> Result<Self::Out, Fault> {
        Ok(Row::then(Shaped::__into_row(self.0.call(hlist![row.head])?), row.tail))
    }

    fn record(&self, mut row: Vec<Node>) -> Vec<Node> {
        let (rest, mut columns) = (row.split_off(1), Vec::new());
        push_output(self.0.trace(row), K::Output::__LONE, &mut columns);
        [columns, rest].concat()
    }
}

/// Keeps the first column, and applies a function to the others.
#[derive(Clone, Copy)]
pub struct OnRest<F>(pub F);

impl<H: Element, T, F: RowFn<T>> RowFn<HCons<H, T>> for OnRest<F> {
    type Out = HCons<H, F::Out>;

    #[inline(always)]
    fn apply(&self, row: HCons<H, T>) -> Result<Self::Out, Fault> {
        Ok(HCons { head: row.head, tail: self.0.apply(row.tail)? })
    }

    fn record(&self, mut row: Vec<Node>) -> Vec<Node> {
        let rest = self.0.record(row.split_off(1));
        [row, rest].concat()
    }
}

/// Puts what a kernel gives for a row in front of it.
#[derive(Clone, Copy)]
pub struct Prepend<K>(pub K);

impl<R: Row, K: Kernel<R, Output: Element>> RowFn<R> for Prepend<K> {
    type Out = HCons<K::Output, R>;

    #[inline(always)]
    fn apply(&self, row: R) -> Result<Self::Out, Fault> {
        Ok(HCons { head: self.0.call(row)?, tail: row })
    }

    fn record(&self, row: Vec<Node>) -> Vec<Node> {
        let (head, shape) = self.0.trace(row.clone());
        [vec![head.copied(shape)], row].concat()
    }
}

/// Faults with [`Cause::FOUND`] in a row that is true. Both backends stop soon after a fault and
/// report the lowest, which makes this a search.
#[derive(Clone, Copy)]
pub struct Find;

impl RowFn<HList![bool]> for Find {
    type Out = HNil;

    #[inline(always)]
    fn apply(&self, row: HList![bool]) -> Result<HNil, Fault> {
        if row.head { Err(Fault::here(Cause::FOUND)) } else { Ok(HNil) }
    }

    fn record(&self, row: Vec<Node>) -> Vec<Node> {
        trace::check(row[0].scalar(bool::SHAPE), Cause::FOUND, None);
        Vec::new()
    }
}
