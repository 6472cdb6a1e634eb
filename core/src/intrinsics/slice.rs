//! The methods of arrays and slices.

use crate::fault::Fault;
use crate::items::{Items, items};
use crate::trace::arithmetic::Relation;
use crate::trace::control::Slot;
use crate::trace::expr::{
    Expr, Method, Sequence, as_slice, cast, compare, index, key, literal, none, read, some,
};

/// The native copies.
pub trait SliceMethods: Items {
    /// `len`.
    #[inline]
    fn __kernel_fn_len(&self, _: bool) -> Result<usize, Fault> {
        Ok(items(self).len())
    }

    /// `is_empty`.
    #[inline]
    fn __kernel_fn_is_empty(&self, _: bool) -> Result<bool, Fault> {
        Ok(items(self).is_empty())
    }

    /// `get`.
    #[inline]
    fn __kernel_fn_get(&self, at: usize, _: bool) -> Result<Option<&Self::Item>, Fault> {
        Ok(items(self).get(at))
    }
}

impl<I: Items + ?Sized> SliceMethods for I {}

fn len<S: Sequence>(sequence: Expr<S>) -> Expr<usize> {
    cast(Expr::<u64>::of(as_slice(sequence).node().len()))
}

impl<S: Sequence> Method<{ key("len") }, (), (), usize> for S {
    fn call(this: Expr<S>, (): (), _: bool) -> Expr<usize> {
        len(this)
    }
}

impl<S: Sequence> Method<{ key("is_empty") }, (), (), bool> for S {
    fn call(this: Expr<S>, (): (), _: bool) -> Expr<bool> {
        compare(Relation::Eq, len(this), literal(0))
    }
}

impl<S: Sequence> Method<{ key("get") }, (), (Expr<usize>,), Option<S::Item>> for S {
    fn call(this: Expr<S>, (at,): (Expr<usize>,), _: bool) -> Expr<Option<S::Item>> {
        let found = Slot::open_if(compare(Relation::Lt, at, len(this)));
        found.or_else(some(read(index(this, at, false)))).close(none())
    }
}
